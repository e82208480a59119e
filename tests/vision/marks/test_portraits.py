"""What passes for a tank at a first look."""

import numpy as np
import pytest
from PIL import ImageDraw

from tests.vision.sketch import BLUE, FINE, Sketch, places, plain

HUDDLED = [(20, 20), (27.5, 20), (35, 20.5), (60, 20), (80, 20)]


@pytest.fixture
def sketch():
    sketch = Sketch()
    for at in HUDDLED:
        sketch.tank(*at, ink=BLUE)
    return sketch


def test_tanks_that_huddle_are_no_word(sketch):
    assert places(plain(sketch.read().circles)) == pytest.approx(np.array(HUDDLED), abs=0.5)


@pytest.mark.parametrize("table", [(200, 160, 110), (150, 110, 70), (215, 200, 170)])
def test_a_hole_that_shows_the_table_and_its_own_shadow_is_no_tank_wherever_it_lies(sketch, table):
    pen = ImageDraw.Draw(sketch.picture)
    pen.circle((50 * FINE, 80 * FINE), 3 * FINE, tuple(level // 2 for level in table))
    pen.circle((50.3 * FINE, 80.3 * FINE), 2.6 * FINE, table)
    assert len(plain(sketch.read().circles)) == len(HUDDLED)


@pytest.mark.parametrize("word", ["Order", "Go", "Oslo", "no"])
def test_a_letter_at_the_end_of_a_word_is_no_tank(sketch, word):
    sketch.write(word, 50, 80, 9)
    assert len(plain(sketch.read().circles)) == len(HUDDLED)
