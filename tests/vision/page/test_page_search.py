"""Finding the sheet, on drawn arrays."""

import cv2
import numpy as np
import pytest

from referee.model.errors import BadRequest
from referee.vision.page.outline import find_outline, rough_corners
from referee.vision.page.quads import best_quad, clockwise
from tests.vision.sketch import Sketch, webcam

QUAD = np.array([[60.0, 40], [205, 55], [215, 220], [35, 200]])


def filled(quad, side=256):
    return cv2.fillConvexPoly(np.zeros((side, side), np.uint8), np.rint(quad).astype(np.int32), 1).astype(np.float32)


def searched(paper):
    edge = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    return best_quad(cv2.merge([cv2.GaussianBlur(paper, (0, 0), 0.7) - 1] * 3), paper, edge)


def worst_px(found, true):
    return np.linalg.norm(found[:, None] - true, axis=2).min(axis=0).max()


def test_the_four_sides_are_found_though_a_thumb_hides_a_corner():
    paper = cv2.circle(filled(QUAD), (215, 220), 25, 0, cv2.FILLED)
    assert worst_px(searched(paper), QUAD) < 3


@pytest.mark.parametrize("quad", [QUAD * 0, QUAD * 0.15 + 100, QUAD * 4 - 400], ids=["none", "a speck", "all paper"])
def test_no_sheet_is_made_up(quad):
    assert searched(filled(quad)) is None


def test_corners_are_exact_in_a_larger_picture_and_the_rough_ones_near():
    share = cv2.GaussianBlur(filled(QUAD * 4, 1024), (0, 0), 1)[..., None]
    noise = np.random.default_rng(0).normal(0, 2, (1024, 1024, 1))
    photo = (share * (225, 230, 232) + (1 - share) * (50, 80, 120) + noise).astype(np.uint8)
    assert worst_px(find_outline(photo).corners_px, QUAD * 4) < 2.5
    assert worst_px(rough_corners(photo), QUAD * 4) < 25


def test_given_corners_may_come_in_any_order_but_must_outline_something():
    assert clockwise(QUAD[[2, 0, 3, 1]]).tolist() == QUAD.tolist()
    with pytest.raises(BadRequest, match="four different"):
        clockwise(QUAD[[0, 0, 1, 2]])


def test_a_block_of_print_on_a_page_that_fills_the_picture_is_no_sheet():
    sketch = Sketch()
    for y in range(30, 111, 6):
        sketch.write("some notes here too", 50, y, 5)
    assert find_outline(np.asarray(webcam(sketch.picture.reduce(3)))).corners_px is None


def test_squared_paper_on_a_speckled_table_is_found_in_black_and_white():
    speckles = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(720, 1280)), (0, 0), 1.2) > 0.4
    speckles[80:640, 240:1032] = (np.indices((560, 792)) % 13 < 2).any(axis=0)
    photo = cv2.GaussianBlur(np.dstack([np.where(speckles, 70, 238).astype(np.uint8)] * 3), (0, 0), 0.6)
    assert worst_px(find_outline(photo).corners_px, np.array([[240, 80], [1032, 80], [1032, 640], [240, 640]])) < 20
