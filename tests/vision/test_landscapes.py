"""What children draw on the map besides rocks and tanks."""

import numpy as np
import pytest

from referee.model.curves import heading
from tests.vision.sketch import BLUE, Sketch, ring

MIDDLE = np.array([50, 70])
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])


def five_a_side(sides=48, columns=(10, 30, 50, 70, 90), **how):
    sketch = Sketch(**how)
    for x in columns:
        sketch.tank(x, 18, 3.4, sides, ink=BLUE)
        sketch.tank(x, 122, 3.4, sides, solid=True)
    return sketch


def shot_across(*lines, **how):
    sketch = five_a_side()
    for line in lines:
        sketch.line(*line, **how)
    sketch.read()
    sketch.line((50.3, 21.8), (49.7, 134), ink=BLUE)
    sketch.read()
    record = sketch.match.record()
    assert len(record.photos[0].tanks) == 10
    (shot,) = record.shots
    return shot


@pytest.mark.parametrize("left_open", [0, 2])
def test_a_lake_that_takes_a_third_of_the_sheet_blocks_a_shot(left_open):
    shore = ring(0, 0, 1, 80)[left_open:] * (44, 35) + MIDDLE
    shot = shot_across(shore, ink=BLUE)
    assert (shot.verdict, shot.sure) == ("blocked", True)


def test_a_border_round_the_sheet_is_no_rock():
    assert shot_across(SQUARE * (47, 66) + MIDDLE).verdict == "destroyed"


@pytest.mark.parametrize("size_mm", [7, 9, 12])
def test_a_hut_in_a_fence_blocks_a_shot(size_mm):
    fences = [np.array([(side * size_mm, 0), (side * 46, 4)]) + MIDDLE for side in (-1, 1)]
    assert shot_across(SQUARE * (size_mm, 6) + MIDDLE, *fences, ink=BLUE, width_mm=0.35).verdict == "blocked"


@pytest.mark.parametrize("width_mm", [2.2, 3])
def test_no_shot_is_sure_to_pass_through_a_wall_that_is_inked_in(width_mm):
    shot = shot_across([(32, 70), (68, 70.5)], width_mm=width_mm)
    assert shot.verdict == "blocked" or not shot.sure


def test_the_windows_and_door_of_a_house_are_no_tanks():
    house = [SQUARE * (16, 10), [(-18, -10), (0, -22), (18, -10)], SQUARE * (2.5, 4.5) + (0, 5.5)]
    house += [SQUARE * 2.7 + (x, -2) for x in (-9, 9)]
    assert shot_across(*(line + MIDDLE for line in house), ink=BLUE).verdict == "blocked"


def test_a_flag_beside_each_army_of_squares_is_no_tank():
    sketch = five_a_side(4, (26, 42, 58, 74, 90))
    for y, how in ((12, {"ink": BLUE}), (116, {"solid": True})):
        sketch.line(*SQUARE * (3.5, 2.6) + (11.5, y + 2.6), **how)
        sketch.line((8, y), (8, y + 12), **how)
    sketch.read()
    assert len(sketch.match.record().photos[0].tanks) == 10


def shine(sketch, x, y, radius_mm):
    for way in heading(np.arange(8) * np.pi / 4 + 0.4):
        sketch.line(*np.outer([radius_mm + 1.5, radius_mm + 6], way) + np.array([x, y]), ink=BLUE)


@pytest.mark.parametrize("is_on_the_map", [True, False])
def test_a_sun_is_neither_a_tank_nor_a_move(is_on_the_map):
    sketch = five_a_side()
    if not is_on_the_map:
        sketch.read()
    sketch.tank(18, 48, 3.6, ink=BLUE)
    shine(sketch, 18, 48, 3.6)
    if is_on_the_map:
        sketch.read()
    sketch.line((50.3, 21.8), (49.7, 134), ink=BLUE)
    sketch.read()
    record = sketch.match.record()
    assert [(turn.moves, turn.flags) for turn in record.turns] == [([], [])]
    assert len(record.photos[-1].tanks) == 10


def test_the_rays_of_an_explosion_are_no_move_of_the_tank_that_was_hit():
    sketch = five_a_side()
    sketch.read()
    sketch.line((50.3, 21.8), (49.7, 134), ink=BLUE)
    shine(sketch, 50, 122, 3.4)
    sketch.read()
    (turn,) = sketch.match.record().turns
    assert (turn.shot.verdict, turn.shot.sure, turn.moves) == ("destroyed", True, [])


@pytest.mark.parametrize(("inset_mm", "count"), [(6, 10), (18, 12)], ids=["a key", "a tank's name"])
def test_a_labelled_circle_is_a_tank_only_in_its_armys_row(inset_mm, count):
    sketch = five_a_side(columns=(8, 20, 32, 44, 56))
    for y, how in ((inset_mm, {"ink": BLUE}), (140 - inset_mm, {"solid": True})):
        sketch.tank(70, y, 3.4, **how)
        sketch.write("= Sam", 85, y, 6)
    sketch.read()
    assert len(sketch.match.record().photos[0].tanks) == count


@pytest.mark.parametrize("width_mm", [0.7, 1])
def test_a_river_between_two_bridges_blocks_no_shot(width_mm):
    across = np.arange(-2.0, 103)
    banks = [np.column_stack([across, y + 4 * np.sin(across / 19)]) for y in (63, 77)]
    rails = [[(x, 58), (x, 84)] for x in (19, 27, 73, 81)]
    planks = [[(x, y), (x + 8, y)] for x in (19, 73) for y in range(58, 84, 3)]
    assert shot_across(*banks, *rails, *planks, width_mm=width_mm).verdict == "destroyed"


def test_no_shot_is_sure_to_cross_a_lake_that_a_river_runs_through():
    shore = ring(0, 0, 1, 80) * (33, 36) + MIDDLE
    banks = [[shore[n], (50 + 54 * side, shore[n, 1] + 5)] for n, side in ((2, 1), (77, 1), (37, -1), (42, -1))]
    shot = shot_across(shore, *banks, ink=BLUE)
    assert shot.verdict == "blocked" or not shot.sure
