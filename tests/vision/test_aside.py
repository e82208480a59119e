import os

import cv2
import pytest

import referee
from referee.runtime.cores import usable_cores
from referee.vision import measuring
from referee.vision.aside import Aside
from tests import samples

pytestmark = pytest.mark.skipif(os.name != "posix" or usable_cores() < 2, reason="there is no second process here")


def photos_read(aside):
    match = referee.Match(name="webcam")
    match.aside = aside
    assert len([*match.add_each(samples.photos("webcam")[:3])]) == 3
    return match.record().photos


def test_the_second_process_measures_just_as_this_one_does(monkeypatch):
    expected, threads = samples.match("webcam").record().photos[:3], cv2.getNumThreads()
    monkeypatch.setattr(measuring, "find_marks", None)
    with Aside() as aside:
        process = aside._process
        assert photos_read(aside) == expected
    assert process.returncode is not None
    assert cv2.getNumThreads() == threads


def test_the_game_is_read_all_the_same_if_the_second_process_dies():
    with Aside() as aside:
        aside._process.kill()
        assert photos_read(aside) == samples.match("webcam").record().photos[:3]


def test_the_second_process_ends_when_its_input_does():
    with Aside() as aside:
        aside._process.stdin.close()
        assert aside._process.wait(60) == 0
