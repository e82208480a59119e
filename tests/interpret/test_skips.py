"""Rows of dashes that end at no circle: a move with no new circle, or a shot that skipped."""

from dataclasses import replace

import numpy as np
import pytest

from referee.model.shapes import Dash
from tests.shapes import circle, game, opposed, stroke, trail


def pieces(*spans, x=50):
    return [Dash(np.linspace((x, start), (x, stop), 30)) for start, stop in spans]


SKIPPING = pieces((33, 44), (46, 50), (51, 61), (63, 67))


def test_uneven_pieces_in_a_line_from_a_tanks_rim_are_a_shot():
    (turn,) = game(opposed(), SKIPPING).turns
    assert (turn.moves, turn.flags, turn.shot.shooter, turn.shot.verdict) == ([], [], "O1", "missed")


def test_such_a_shot_may_come_from_a_tank_that_has_just_moved():
    *dashes, there = trail(50, 30, way=(1, 0))
    (turn,) = game(opposed(), [*dashes, there, *pieces((33, 44), (46, 50), (51, 61), x=there.centre_mm[0])]).turns
    assert ([len(move.dashes_mm) for move in turn.moves], turn.shot.shooter) == ([3], "O1")


@pytest.mark.parametrize("marks", [[*SKIPPING, circle(50, 72)], pieces((33.5, 44), (46, 56), (58, 69))])
def test_stretched_dashes_are_a_foul_if_they_are_alike_or_bring_the_tank_to_a_new_circle(marks):
    (turn,) = game(opposed(), marks).turns
    assert turn.shot is None
    assert {flag.kind for flag in turn.flags} == {"long_dash"}


def test_the_first_piece_of_a_shot_from_a_new_circle_is_no_second_move():
    *dashes, there = trail(50, 30, way=(1, 0))
    x = there.centre_mm[0]
    record = game(opposed(), [*dashes, there, *pieces((33.7, 39), x=x), stroke((x, 40.5), (x, 250))])
    assert [tank.at_mm for tank in record.photos[-1].tanks if tank.id == "O1"] == [pytest.approx((x, 30))]


def test_a_tank_that_is_not_drawn_again_keeps_its_own_size():
    large = [replace(one, points_mm=2 * one.points_mm - one.centre_mm) for one in opposed()[:2]]
    small = [circle(x, 260, "filled") for x in (52, 100, 150)]
    record = game(large + small, pieces((38, 43), (45, 50), (52, 57)), [stroke((52, 257), (55, 100), (55, 45))])
    assert record.shots[0].verdict == "destroyed"


@pytest.mark.parametrize("moves", [True, False])
def test_more_of_an_old_tail_is_no_sure_shot_in_the_other_sides_turn(moves):
    first, more = stroke((50, 33), (60, 140)), stroke((60, 140), (66, 204))
    theirs = trail(150, 260, way=(0, -1), style="filled")
    record = game(opposed(), [first], *([[*theirs, more]] if moves else [theirs, [more]]))
    assert record.shots[-1].sure is not moves


def test_a_shot_through_a_circle_that_its_tank_left_by_no_visible_dashes_is_no_sure_miss():
    leap = [circle(65, 250, "filled"), stroke((65, 247), (90, 50))]
    shot = game(opposed(), [stroke((50, 33), (30, 200))], leap, [stroke((50, 33), (50, 285))]).shots[-1]
    assert (shot.verdict, shot.sure) == ("missed", False)


def test_a_short_shot_that_looks_like_a_dash_is_unsure():
    as_a_dash, as_a_flick = (game(opposed(), marks) for marks in (pieces((33, 53)), [stroke((50, 33), (50, 53))]))
    assert [shot.sure for shot in (*as_a_dash.shots, *as_a_flick.shots)] == [False, True]


@pytest.mark.parametrize(("confidence", "shots"), [(0.3, 1), (1.0, 2)])
def test_a_feeble_scrap_at_a_tank_is_no_answer_to_the_shot_in_its_photo(confidence, shots):
    scrap = stroke((150, 257), (150, 243), confidence=confidence)
    assert len(game(opposed(), [stroke((50, 33), (80, 250)), scrap]).shots) == shots
