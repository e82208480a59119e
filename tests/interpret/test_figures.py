from dataclasses import replace

import numpy as np
import pytest

from referee.model.shapes import Dash
from tests.shapes import THROUGH, circle, flags, game, open_fires, opposed, states


def square(x, y, style="open"):
    return replace(circle(x, y, style), is_round=False)


def dot(x, y, angle):
    return Dash(np.array([x, y]) + np.outer([-0.1, 0, 0.1], (np.cos(angle), np.sin(angle))))


@pytest.mark.parametrize("count", [2, 5])
def test_armies_of_squares_play_as_circles_do(count):
    tanks = [square(50 + 30 * i, y, style) for i in range(count) for y, style in ((30, "open"), (260, "filled"))]
    record = game(tanks, [open_fires(THROUGH)])
    assert len(states(record)) == 2 * count
    assert [shot.verdict for shot in record.shots] == ["destroyed"]


@pytest.mark.parametrize(("faint", "tanks"), [(4, 8), (1, 4)])
def test_faint_figures_are_tanks_where_they_make_an_army(faint, tanks):
    army = [replace(circle(50 + 30 * i, 260, "filled"), confidence=0.1) for i in range(faint)]
    assert len(states(game([*(circle(50 + 30 * i, 30) for i in range(4)), *army]))) == tanks


def test_a_lone_square_among_circles_is_no_tank():
    assert len(states(game(opposed(square(100, 30))))) == 4


@pytest.mark.parametrize(("count", "expected"), [(1, []), (4, []), (5, []), (7, ["too_many_dashes"])])
def test_a_dot_is_a_dash_whichever_way_its_ink_points(count, expected):
    angles = np.random.default_rng(count).uniform(0, np.pi, count)
    dots = [dot(50, 33 + 6 * i, angle) for i, angle in enumerate(angles, 1)]
    record = game(opposed(), [*dots, circle(50, 42 + 6 * count)])
    ((move,),) = [turn.moves for turn in record.turns]
    assert (len(move.dashes_mm), flags(record)) == (count, expected)


def test_a_stray_dot_beside_a_tank_is_no_move():
    assert not game(opposed(), [dot(50, 37, 0)]).turns


def test_specks_all_over_a_photocopy_are_no_move_where_three_fall_in_a_row():
    specks = [dot(x, y, 0) for x in range(80, 200, 30) for y in range(70, 220, 30)]
    assert not game(opposed(), [*specks, *(dot(50, y, 0) for y in (38, 44, 50))]).turns
