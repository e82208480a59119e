"""Wrecks on a finished sheet that do not look scribbled, and scribbles that are no wrecks."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from referee.model.curves import heading
from referee.model.play import Dispute
from referee.model.shapes import Circle
from referee.replay import replay
from tests.shapes import circle, cross, five_a_side, game, opposed, readings, rock, scribble, states, stroke, trail

KILL = (150, 257), (40, 39)  # through the end of a trail from (50, 30)


def states_with(marks, *unexplained):
    (reading,) = readings(marks)
    return states(replay([replace(reading, marks=replace(reading.marks, unexplained=unexplained))]))


@pytest.mark.parametrize(("radius_mm", "state", "rocks"), [(5, "destroyed", 0), (9, "alive", 1)])
def test_a_small_round_rock_at_the_end_of_a_trail_is_a_wreck_in_loops(radius_mm, state, rocks):
    record = game(opposed(*trail(50, 30, redrawn=False), rock(50, 56 + radius_mm, radius_mm), stroke(*KILL)))
    assert (states(record)["O1"], len(record.rocks)) == (state, rocks)


def test_so_is_a_round_tangle_of_unread_ink():
    marks = opposed(*trail(50, 30, redrawn=False), stroke(*KILL))
    assert states_with(marks, shapely.Point(50, 60).buffer(4.5))["O1"] == "destroyed"


def test_loops_of_unread_ink_round_a_tank_are_its_scribble():
    marks, loops = opposed(*trail(50, 30), stroke(*KILL)), shapely.Point(50, 59).buffer(4.5).exterior.buffer(0.4)
    assert [states_with(marks, *ink)["O1"] for ink in ([], [loops])] == ["alive", "destroyed"]


def test_a_crossed_tank_with_no_trail_from_it_is_never_surely_alive():
    record = game(opposed(cross(50, 30), stroke((150, 257), (120, 20))))
    (tank,) = (tank for tank in record.photos[0].tanks if tank.id == "O1")
    assert tank.state == "destroyed" or not tank.sure


def test_an_arm_of_the_cross_on_a_wreck_is_no_move():
    (arm,) = trail(30, 30, (5.5,), gap=1, way=(0.7, 0.7), redrawn=False)
    record = game([*five_a_side(), cross(30, 30), arm, stroke((135, 262), (120, 20))])
    assert record.photos[0].tanks[0].at_mm == (30, 30)


def test_a_disputed_shot_from_a_circle_that_its_tank_has_left_is_unsure():
    def is_sure(*moves):
        marks = opposed(circle(100, 30), circle(100, 260, "filled"), *moves, stroke((50, 33), (20, 200)))
        return replay(readings(marks), dispute=Dispute(1)).shots[0].sure

    assert (is_sure(), is_sure(*trail(50, 30, way=(0.6, 0.8)))) == (True, False)


def test_a_hit_tank_with_rays_round_it_is_a_wreck_and_no_sun():
    rays = [trail(100, 265, (4,), way=way, redrawn=False)[0] for way in heading(np.arange(8) * np.pi / 4 + 0.4)]
    record = game([*five_a_side(), *rays, stroke((100, 33), (100, 290))])
    assert [tank.at_mm for tank in record.photos[0].tanks if tank.state == "destroyed"] == [(100, 265)]


def test_players_may_scribble_out_each_circle_that_they_leave():
    marks, left = [*five_a_side(), stroke((135, 33), (135, 290))], []
    for x, y, way, style in ((30, 30, 1, "open"), (65, 30, 1, "open"), (100, 265, -1, "filled")):
        for start in (y, y + 29 * way):
            marks += trail(x, start, way=(0, way), style=style)
            left.append(scribble(x, start))
    scribbles = [*left, scribble(135, 265)]
    under = [one for one in marks if type(one) is Circle and any(blot.area.covers(one.area) for blot in scribbles)]
    marks = [replace(one, style="filled", wreck_odds=6) if one in under else one for one in marks]
    tanks = game([*marks, *scribbles]).photos[0].tanks
    assert (len(tanks), [tank.at_mm for tank in tanks if tank.state == "destroyed"]) == (10, [(135, 265)])
