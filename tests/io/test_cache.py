from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from referee.io import cache
from referee.model.shapes import Circle
from referee.replay import replay
from tests import samples


def test_readings_come_back_to_give_the_same_record():
    readings = [*samples.match("webcam").readings]
    cache.keep("key", readings)
    assert replay(cache.fetch("key")) == replay(readings)


def test_a_damaged_entry_is_as_none():
    cache.keep("key", circle := Circle(1, np.ones((50, 2)), np.ones(50)))
    assert np.array_equal(cache.fetch("key").points_mm, replace(circle).points_mm)
    (path,) = cache.folder().iterdir()
    whole = path.read_bytes()
    for damaged in (whole[:400] + bytes(64) + whole[464:], whole[:-1], b""):
        path.write_bytes(damaged)
        assert cache.fetch("key") is None


def test_only_the_models_values_are_kept_or_made():
    with pytest.raises(TypeError):
        cache.keep("key", Path())
    with pytest.raises(TypeError):
        cache._from_data(["pathlib:Path", ["dict"]])
