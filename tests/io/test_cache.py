import os
import time
from pathlib import Path

import numpy as np
import pytest

from referee.io import cache, cache_folder
from referee.model.shapes import Circle, Reading
from referee.replay import replay
from tests import samples


@pytest.mark.parametrize("game", ["webcam", "phone"])
def test_readings_come_back_to_give_the_same_record(game):
    cache.keep("key", readings := samples.match(game).readings, [])
    assert replay(cache.fetch("key", list[Reading])).to_json() == replay(readings).to_json()


def test_a_damaged_entry_is_as_none():
    cache.keep("key", circle := Circle(1, np.ones((50, 2)), np.ones(50)), [])
    assert np.array_equal(cache.fetch("key", Circle).points_mm, circle.points_mm)
    (path,) = cache_folder.folder().iterdir()
    whole = path.read_bytes()
    for damaged in (whole[:400] + bytes(64) + whole[464:], whole[:-1], b""):
        path.write_bytes(damaged)
        assert cache.fetch("key", Circle) is None


def test_only_plain_values_are_kept_and_only_those_asked_for_are_made():
    with pytest.raises(TypeError):
        cache.keep("key", Path(), [])
    cache.keep("key", Reading("id", "0.jpg"), [])
    assert cache.fetch("key", Circle) is None


@pytest.mark.parametrize("words", [("rules",), ("desk", "--help"), ("live", "--help"), ("score", "gone")])
def test_every_command_drops_what_is_old_or_belongs_to_a_deleted_game(referee, tmp_path, words):
    photos = [tmp_path / "Zoë\n0.jpg", tmp_path / "1.jpg"]
    for photo in photos:
        photo.touch()
    for key, made_from in {"fresh": photos[:1], "old": photos[:1], "deleted": photos}.items():
        cache.keep(key, key, made_from)
    folder = cache_folder.folder()
    os.utime(folder / "old.data", (time.time() - 31 * 86400,) * 2)
    photos[1].unlink()
    for name in ("released.data", "released.pickle", ".killed.partial", "mine.txt"):
        (folder / name).write_bytes(np.random.default_rng(0).bytes(2000))
    referee(*words)
    assert sorted(path.name for path in folder.iterdir()) == ["fresh.data", "mine.txt"]
    assert cache.fetch("fresh", str) == "fresh"
