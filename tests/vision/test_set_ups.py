"""Armies that are drawn with a stencil, and that stand otherwise than in two close rows."""

from collections import Counter

import numpy as np
import pytest

from tests.vision.sketch import BLUE, Sketch, plain

A4, LANDSCAPE = (210, 297), (297, 210)


def tanks_a_side(army, size_mm=A4, is_solid=(False, True)):
    """The other army stands opposite."""
    sketch = Sketch(size_mm=size_mm)
    for place in army:
        sketch.tank(*place, ink=BLUE, solid=is_solid[0])
        sketch.tank(*np.subtract(size_mm, place), ink=BLUE, solid=is_solid[1])
    sketch.read()
    return list(Counter(tank.side for tank in sketch.match.record().photos[0].tanks).values())


@pytest.mark.parametrize(
    ("army", "size_mm"),
    [
        ([(35, 33), (105, 33), (175, 33)], A4),
        ([(32, 21), (69, 48), (105, 73), (141, 48), (178, 21)], A4),
        ([(x, 19) for x in range(28, 270, 60)], LANDSCAPE),
        ([(13, 40), (75, 54), (135, 54), (197, 40)], A4),
    ],
    ids=["three", "wedge", "along the long sides", "in the corners"],
)
def test_perfect_discs_that_stand_as_far_apart_as_a_binders_holes_are_tanks(army, size_mm):
    assert tanks_a_side(army, size_mm, (True, True)) == [len(army)] * 2


def test_a_tank_far_from_its_comrades_counts_if_both_armies_are_then_whole():
    assert tanks_a_side([(22, 40), (115, 30), (150, 45), (182, 35), (160, 80)]) == [5, 5]


def test_equal_armies_that_look_alike_are_two_sides_across_the_width_of_a_sheet():
    assert tanks_a_side([(x, 65) for x in range(60, 240, 40)], LANDSCAPE, (False, False)) == [5, 5]


def test_a_map_of_one_tank_a_side_is_not_refused_as_no_paper():
    assert tanks_a_side([(105, 30)]) == [1, 1]


def test_a_row_of_discs_by_an_edge_is_an_army_if_one_of_squares_faces_it():
    sketch = Sketch(size_mm=A4)
    for x in range(45, 170, 30):
        sketch.tank(x, 14, 4, solid=True)
        sketch.tank(x, 283, 5, sides=4, ink=BLUE, solid=True)
    assert len(plain(sketch.read().circles)) == 10


def test_a_round_shaded_rock_that_is_not_twice_as_large_as_the_tanks_blocks_a_shot():
    sketch = Sketch(size_mm=A4)
    for x in range(45, 170, 30):
        sketch.tank(x, 35, 5.2, ink=BLUE)
        sketch.tank(x, 262, 5.2, solid=True)
    sketch.tank(105, 150, 9.3, ink=(190, 190, 190), solid=True)
    sketch.tank(105, 150, 9.3)
    sketch.read()
    sketch.line((105, 40.5), (107, 280), ink=BLUE)
    sketch.read()
    assert [(shot.verdict, shot.sure) for shot in sketch.match.record().shots] == [("blocked", True)]


@pytest.mark.parametrize("holes_mm", [(108.5, 188.5), (28.5, 108.5, 188.5, 268.5), (40.5, 148.5, 256.5)])
def test_punched_holes_join_no_army_of_discs_that_look_just_like_them(holes_mm):
    sketch = Sketch(size_mm=A4)
    for x in range(45, 190, 33):
        sketch.tank(x, 40, ink=BLUE)
        sketch.tank(x, 250, solid=True)
    for y in holes_mm:
        sketch.tank(12, y, solid=True)
    sketch.read()
    tanks = sketch.match.record().photos[0].tanks
    assert (len(tanks), min(tank.at_mm[0] for tank in tanks)) == (10, pytest.approx(45, abs=1))
