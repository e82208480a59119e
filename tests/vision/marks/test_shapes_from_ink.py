import cv2
import numpy as np
import pytest

from referee.model.curves import length, resampled, ring_resampled
from referee.model.shapes import Circle
from referee.vision.marks.holes import is_punched
from referee.vision.marks.merging import merged, split_at_corners, split_at_kinks
from referee.vision.marks.stationery import is_printed
from referee.vision.marks.tracing import STEP_MM, trace_lines
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

SHAPE = (800, 560)
NOWHERE = np.zeros(SHAPE, bool)


def drawn(*paths_mm, width_px=2):
    image = np.zeros(SHAPE, np.uint8)
    paths = [np.rint(np.array(path) * PX_PER_MM * 16).astype(np.int32) for path in paths_mm]
    return cv2.polylines(image, paths, False, 255, width_px, cv2.LINE_AA, 4).astype(np.float32) / 255


def page(*paths_mm):
    grey = (PAPER_LEVEL * (1 - 0.7 * drawn(*paths_mm))).astype(np.uint8)
    return Flat(cv2.merge([grey] * 3), ~NOWHERE)


def arc(start, end, bow_mm=3.0, part=slice(None)):
    share = np.linspace(0, 1, 100)[:, None]
    return (np.multiply(start, 1 - share) + np.multiply(end, share) + 4 * share * (1 - share) * (bow_mm, 0))[part]


def ring(centre, radius=3.0):
    angles = np.linspace(0, 2 * np.pi, 60)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre


def test_strokes_that_cross_at_a_shallow_angle_keep_their_own_ends():
    lines = trace_lines(drawn(arc((50, 20), (75, 180)), arc((75, 20), (50, 180))), NOWHERE, 3.5)
    ends = sorted(tuple(line[np.argsort(line[:, 1])][[0, -1], 0]) for line in lines)
    assert np.allclose(ends, [(50, 75), (75, 50)], atol=1)


def test_halves_of_one_stroke_are_joined_under_ink_but_not_across_bare_paper():
    first, second = (arc((40, 20), (60, 180), part=part) for part in (slice(45), slice(55, None)))
    (whole,) = merged([first, second[::-1]], ~NOWHERE, 30)
    assert length(whole) == pytest.approx(161, abs=2)
    assert len(merged([first, second + np.array([4, 0])], ~NOWHERE, 30)) == 2
    assert len(merged([first, second], NOWHERE, 30)) == 2


def test_a_margin_is_printed_and_a_shot_along_it_is_not():
    margin, shot = arc((30, 0), (30, 200), 0), arc((60, 50), (60, 150), 0)
    flat = page(margin, shot)
    assert is_printed(margin[30:60], flat, True)
    assert not is_printed(shot, flat, True)


def test_a_long_dark_stretch_of_a_paler_printed_line_is_printed_too():
    line = arc((30, 0), (30, 200), 0)
    grey = PAPER_LEVEL * (1 - np.maximum(0.3 * drawn(line), 0.7 * drawn(line[25:75])))
    flat = Flat(cv2.merge([grey.astype(np.uint8)] * 3), ~NOWHERE)
    assert is_printed(line[25:75], flat, True)


def test_punched_holes_are_told_from_a_tank_near_the_edge():
    places = [(12, 60), (12, 140), (128, 50)]
    flat = page(*map(ring, places))
    assert [is_punched(Circle(0, ring(at, 3.2)[:-1], np.zeros(59)), flat, True) for at in places] == [True, True, False]


def test_a_line_is_followed_round_a_hook():
    hook = ring((58, 120), 8)[30:15:-1]
    (line,) = trace_lines(drawn([(50, 20), (50, 120), *hook]), NOWHERE, 3.5)
    assert np.hypot(*(line[[0, -1]] - hook[-1]).T).min() < 2


@pytest.mark.parametrize(("x_mm", "spacing_mm", "are_holes"), [(20, 75, True), (20, 25, False), (60, 75, False)])
def test_with_no_edges_in_view_holes_are_told_from_tanks_by_their_place_and_spacing(x_mm, spacing_mm, are_holes):
    grey = np.full(SHAPE, PAPER_LEVEL, np.uint8)
    for y in 30 + spacing_mm * np.arange(3):
        cv2.circle(grey, (round(x_mm * PX_PER_MM), round(y * PX_PER_MM)), 12, 30, -1)
    first = Circle(0, ring((x_mm, 30))[:-1], np.zeros(59), "filled")
    assert is_punched(first, Flat(cv2.merge([grey] * 3), ~NOWHERE), False) == are_holes


@pytest.mark.parametrize(("aside_mm", "tank_mm", "parts"), [(25, 60, 2), (5, 60, 1), (25, 30, 1)])
def test_a_line_that_turns_a_corner_inside_a_tank_is_two(aside_mm, tank_mm, parts):
    line = resampled(np.array([(10.0, 100), (60, 100), (110, 100 + aside_mm)]), STEP_MM)
    is_blot = cv2.circle(np.zeros(SHAPE, np.uint8), (4 * tank_mm, 400), 20, 1, -1).view(bool)
    assert len(split_at_corners(line, is_blot)) == parts


def test_an_outline_that_has_shrunk_to_a_speck_is_still_a_shape():
    points = ring_resampled(np.array([(0, 0), (0.1, 0), (0.1, 0.1), (0, 0.1)]), 0.2)
    assert Circle(0, points, np.ones(len(points))).centre_mm == pytest.approx((0.05, 0.05))


def test_two_lines_that_meet_tail_to_tail_are_parted_but_a_river_is_not():
    kinked, across = resampled(np.array([(10.0, 100), (60, 100), (110, 125)]), STEP_MM), np.arange(0, 140.0)
    assert [part[-1].round(-1).tolist() for part in split_at_kinks(kinked)] == [[60, 100], [110, 120]]
    assert len(split_at_kinks(resampled(np.c_[across, 100 + 7 * np.sin(across / 10)], STEP_MM))) == 1


def test_holes_are_still_holes_on_a_page_that_is_stretched():
    holes = [(ring((0, 0), 3.2) * (1, 1.12) + at) for at in ((12, 60), (12, 140))]
    assert is_punched(Circle(0, holes[0][:-1], np.zeros(59)), page(*holes), True)
