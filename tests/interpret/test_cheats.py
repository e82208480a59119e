"""Fouls that a story could explain away, and honest play that looks like them."""

from dataclasses import replace

import numpy as np
import pytest

from referee.model.shapes import Dash
from tests.shapes import (
    WIDE,
    circle,
    filled_fires,
    five_a_side,
    flags,
    game,
    opposed,
    states,
    stroke,
    trail,
)


def _traced_back(last_mm, flick_mm):
    """A move, and a shot from its end that was traced on back through the tank and along the last dash."""
    *dashes, last, tank = trail(50, 30, (5, 5, last_mm))
    line = stroke(last.path_mm[0], tank.centre_mm + np.array([0, 3 + flick_mm]))
    return [*dashes, replace(last, confidence=0.0), tank, line]


def test_a_stretched_last_dash_is_flagged_though_the_shot_was_traced_back_along_it():
    record = game(opposed(), _traced_back(12, 120))
    assert flags(record) == ["long_dash"] and len(record.shots) == 1


def test_a_short_flick_in_line_with_its_tanks_trail_is_a_shot():
    (turn,) = game(opposed(), _traced_back(5, 18)).turns
    assert len(turn.moves[0].dashes_mm) == 3 and turn.shot.shooter == turn.moves[0].tank


@pytest.mark.parametrize("gap_mm, is_sure", [(11, False), (17, True)])
def test_a_gap_that_one_faint_dash_would_fill_is_no_sure_foul(gap_mm, is_sure):
    first, *_ = trail(50, 30, (5,))
    (turn,) = game(opposed(), [first, *trail(50, 35 + gap_mm)]).turns
    assert [(flag.kind, flag.sure) for flag in turn.flags] == [("long_gap", is_sure)]


@pytest.mark.parametrize("earlier", [[], [[filled_fires(WIDE)]]], ids=["first turn", "later"])
@pytest.mark.parametrize(
    "moved, foul",
    [
        (trail(50, 30, gap=19), "long_gap"),
        (trail(50, 55), "long_gap"),
        ([*trail(50, 30, (5,), redrawn=False), *trail(50, 70)], "long_gap"),
        ([*trail(50, 30, redrawn=False), circle(50, 90)], "long_gap"),
        (
            [*trail(50, 30, (5, 5), redrawn=False), stroke((50, 49), (50, 99), fade=0), *trail(50, 96, (5,))],
            "long_dash",
        ),
        ([stroke((50, 35), (50, 81), fade=0), circle(50, 86)], "long_dash"),
    ],
)
def test_no_cheats_move_gets_through(earlier, moved, foul):
    record = game(opposed(), *earlier, moved)
    assert set(flags(record)) == {foul} and len(states(record)) == 4 and len(record.shots) == len(earlier)


@pytest.mark.parametrize("ahead_mm", [8, 17, 30, 70])
def test_a_shot_that_starts_out_in_the_field_is_called_and_flagged(ahead_mm):
    (turn,) = game(five_a_side(), [stroke((100, 33 + ahead_mm), (100, 290))]).turns
    assert (turn.shot.verdict, turn.shot.sure) == ("destroyed", False)
    assert [(flag.kind, flag.distance_mm) for flag in turn.flags] == [("bad_origin", pytest.approx(ahead_mm, abs=0.1))]


def test_a_shot_from_a_circle_that_was_left_does_not_give_its_trail_to_a_neighbour():
    moved = trail(30, 30, (6.3, 4.3), way=(-0.64, 0.77))
    record = game(five_a_side(), moved, [stroke((30, 262), (10, 100))], [stroke((30, 33.2), (82, 290))])
    assert flags(record) == ["bad_origin"]


@pytest.mark.parametrize("length_mm", [14, 30, 120])
def test_a_move_in_one_line_is_flagged_though_the_shot_was_traced_back_along_it(length_mm):
    line = stroke((100, 34), (100, 290), skip=(34 + length_mm, 40 + length_mm))
    (turn,) = game(five_a_side(), [line, circle(100, 37 + length_mm)]).turns
    assert [flag.kind for flag in turn.flags] == ["long_dash"]
    assert (turn.shot.verdict, turn.shot.shooter) == ("destroyed", turn.moves[0].tank)


def test_a_shot_right_across_a_comrade_whose_trail_it_hides_is_no_long_dash():
    assert "long_dash" not in flags(game(five_a_side(), [stroke((100, 33), (100, 290)), circle(100, 60)]))


def test_long_dashes_are_flagged_though_they_may_as_well_be_one_line():
    dashes = [Dash(np.linspace((100, top), (100, top + 22), 80)) for top in (34, 60)]
    (turn,) = game(five_a_side(), [*dashes, circle(100, 86)]).turns
    assert [flag.kind for flag in turn.flags] == ["long_dash"] * 2


@pytest.mark.parametrize("length_mm", [17, 21, 24])
def test_a_short_line_from_circle_to_circle_is_no_shot_that_hides_a_move(length_mm):
    line = stroke((100, 33.5), (100, 33.5 + length_mm), fade=0)
    (turn,) = game(five_a_side(), [line, circle(100, 36.6 + length_mm)]).turns
    assert ([flag.kind for flag in turn.flags], turn.shot) == (["long_dash"], None)
