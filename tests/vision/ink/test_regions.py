import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.vision.ink.changes import changed_cells
from referee.vision.ink.regions import BLOCK_PX, cells_of, regions_over
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL

SHAPE = (1188, 840)


def area(regions):
    return sum(
        (rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in (r.shown for r in regions)
    )


@given(st.lists(st.tuples(st.integers(0, SHAPE[0] - 1), st.integers(0, SHAPE[1] - 1)), max_size=40))
def test_every_change_is_read_once_in_a_shape_that_the_network_takes(changes):
    changed, read = np.zeros(SHAPE, bool), np.zeros(SHAPE, int)
    for place in changes:
        changed[place] = True
    for region in regions_over(cells_of(changed), SHAPE, 24):
        read[region.own] += 1
        assert all((span.stop - span.start) % BLOCK_PX == 0 for span in region.shown)
    assert (read[changed] == 1).all()


def test_a_stroke_across_the_page_costs_a_fraction_of_the_page():
    changed = np.zeros(SHAPE, bool)
    changed[np.arange(840) + 100, np.arange(840)] = True
    assert area(regions_over(cells_of(changed), SHAPE, 24)) < 0.3 * changed.size


@pytest.mark.parametrize(
    ("colour", "blur_px", "is_read"), [((120,) * 3, 30, False), ((120,) * 3, 2, True), ((110, 140, 190), 30, True)]
)
def test_a_soft_grey_shadow_is_not_read_and_a_grey_thing_or_a_blurred_hand_is(colour, blur_px, is_read):
    before = np.full((640, 480, 3), PAPER_LEVEL, np.uint8)
    now = cv2.GaussianBlur(cv2.rectangle(before.copy(), (0, 200), (300, 440), colour, -1), (0, 0), blur_px)
    nowhere = np.zeros((640, 480), bool)
    assert changed_cells(Flat(now, ~nowhere), before, np.float32(nowhere), nowhere).any() == is_read
