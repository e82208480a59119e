import multiprocessing

import pytest

import referee
from referee.reading.ahead import read_ahead
from referee.runtime import cores
from referee.runtime.second_process import SecondProcess
from referee.vision import measuring
from tests import samples

pytestmark = pytest.mark.skipif(cores.usable_cores() < 2, reason="there is no second process here")
PHOTOS = samples.photos("webcam")[:3]


@pytest.fixture(scope="module")
def one_by_one():
    match = referee.Match()
    assert len([*map(match.add, PHOTOS)]) == 3
    return match.record()


def record_with(second):
    match = referee.Match()
    assert len([*read_ahead(match, PHOTOS, second)]) == 3
    return match.record()


def test_reading_ahead_in_a_second_process_changes_nothing(one_by_one, monkeypatch):
    threads = cores.threads()
    monkeypatch.setattr(measuring, "find_marks", None)  # so that this process cannot be the one that measures
    with SecondProcess(measuring.__name__) as second:
        assert record_with(second) == one_by_one
    assert not multiprocessing.active_children() and cores.threads() == threads


def test_the_game_is_read_all_the_same_if_the_second_process_dies(one_by_one):
    with SecondProcess(measuring.__name__) as second:
        (process,) = multiprocessing.active_children()
        process.kill()
        assert record_with(second) == one_by_one
