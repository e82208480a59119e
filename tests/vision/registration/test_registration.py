"""Each stage of registration, on drawn arrays whose true movement is known."""

import cv2
import numpy as np
import pytest

from referee.model.warp import Warp, projected
from referee.vision.page.light import PX_PER_MM
from referee.vision.registration import search
from referee.vision.registration.align import Anchor, aligned
from referee.vision.registration.chamfer import InkField, polished
from referee.vision.registration.tracking import followed, landmarks

SIDE_PX = 600
PLACES_MM = np.array([[50.0, 50], [100, 90], [60, 105]])


def ink(seed=0, marks=14):
    rng, picture = np.random.default_rng(seed), np.zeros((SIDE_PX, SIDE_PX), np.float32)
    for x1, y1, x2, y2 in rng.integers(120, 480, (marks, 4)).tolist():
        cv2.line(picture, (x1, y1), ((x1 + x2) // 2, (y1 + y2) // 2), 1, 2)
        cv2.circle(picture, (x2, y2), 12, 1, 2)
    return picture


def moved(picture, degrees, zoom=1.0):
    matrix = np.vstack([cv2.getRotationMatrix2D((290, 310), degrees, zoom), [0, 0, 1]])
    return cv2.warpPerspective(picture, matrix, picture.shape), projected(PLACES_MM * PX_PER_MM, matrix) / PX_PER_MM


def off_mm(homography, true_mm):
    return np.abs(projected(PLACES_MM, homography) - true_mm).max()


def test_features_find_a_sheet_that_is_turned_and_nearer():
    new, true_mm = moved(old := ink(), 130, 1.15)
    assert off_mm(next(search.by_features(old, new)), true_mm) < 1


def test_sweeping_finds_a_sheet_with_few_marks():
    new, true_mm = moved(old := ink(marks=4), 200, 0.9)
    assert min(off_mm(guess, true_mm) for guess in search.by_sweeping(old, new, new >= 0)) < 6


def test_a_blank_sheet_gives_no_guess():
    blank = ink(marks=0)
    assert [*search.by_features(ink(), blank), *search.by_sweeping(ink(), blank, blank >= 0)] == []


def test_another_sheets_ink_fits_badly():
    fields = [InkField(picture, picture >= 0) for picture in (ink(), ink(1))]
    assert polished(*fields, np.eye(3))[0] < 0.4


def test_alignment_follows_a_curl_to_a_tenth_of_a_millimetre_in_dimmer_light():
    old, (xs, ys) = cv2.GaussianBlur(ink(), (0, 0), 1), np.meshgrid(*[np.arange(SIDE_PX, dtype=np.float32)] * 2)
    new = 0.6 * cv2.remap(old, xs - 6 * np.sin(ys / 200), ys - 5, cv2.INTER_LINEAR)
    size_mm = (SIDE_PX / PX_PER_MM,) * 2
    found = aligned(Anchor(old, size_mm), new, new >= 0, Warp(size_mm, np.eye(3)))
    points = np.argwhere(old > 0.5)[::50, ::-1].astype(float)
    true = points + np.column_stack([6 * np.sin((points[:, 1] + 5) / 200), np.full(len(points), 5)])
    assert np.abs(found.warp.to_px(points / PX_PER_MM) - true / PX_PER_MM).max() < 0.1
    assert found.error_mm(points[0] / PX_PER_MM) < found.error_mm(np.array([2.0, 2.0]))  # where there is no ink


@pytest.mark.parametrize("marks", [0, 14])
def test_tracking_follows_a_small_slide_if_there_is_anything_to_follow(marks):
    old = cv2.convertScaleAbs(cv2.GaussianBlur(ink(marks=marks), (0, 0), 1.5), alpha=400)
    new, true_mm = moved(old, 1.5)
    found = followed(old, new, landmarks(old), 1.0)
    assert np.abs(projected(PLACES_MM * PX_PER_MM, found) - true_mm * PX_PER_MM).max() < 0.5 if marks else found is None


def test_old_ink_is_found_again_among_as_much_new():
    old = np.zeros((600, 600), np.float32)
    for x1, y1, x2, y2 in np.random.default_rng(2).integers(100, 500, (5, 4)).tolist():
        cv2.line(old, (x1, y1), (x2, y2), 1, 2)
    matrix = np.vstack([cv2.getRotationMatrix2D((300, 300), 6, 1.04), [0, 0, 1]])
    new = cv2.warpPerspective(old, matrix, (600, 600))
    for x, y in np.random.default_rng(3).integers(100, 500, (8, 2)).tolist():
        cv2.circle(new, (x, y), 25, 1, 2)
    fit, found = polished(InkField(old, old >= 0), InkField(new, new >= 0), np.eye(3))
    points_mm = np.array([[50.0, 50], [100, 90]])
    assert fit > 0.7
    assert np.allclose(projected(points_mm, found), projected(points_mm * 4, matrix) / 4, atol=0.6)


def test_pale_ink_holds_its_place_when_the_noise_of_a_shadow_moves():
    pale, across = 0.15 * cv2.GaussianBlur(ink(marks=8), (0, 0), 1), np.arange(SIDE_PX, dtype=np.float32)
    old, new = (pale + 0.08 * np.exp(-(((across - middle) / 70) ** 2)) for middle in (260, 340))
    size_mm = (SIDE_PX / PX_PER_MM,) * 2
    found = aligned(Anchor(old, size_mm), new, new >= 0, Warp(size_mm, np.eye(3)))
    assert np.abs(found.warp.to_px(PLACES_MM) - PLACES_MM).max() < 0.3
