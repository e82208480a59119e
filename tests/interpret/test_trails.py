"""Trails that are not straight, and marks that make none."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from referee.model.curves import heading, unit
from referee.model.shapes import Dash
from tests.shapes import circle, five_a_side, flags, game, open_fires, stroke

HOME = np.array([100.0, 30.0])


def trail_by(degrees, start=None):
    """A dash of 5 mm each of these ways, with gaps of 2; then the new circle."""
    ways, dashes = heading(np.radians(degrees)), []
    at = HOME + 4.5 * ways[0] if start is None else np.array(start, float)
    for way, onward in pairwise([*ways, ways[-1]]):
        dashes.append(Dash(np.linspace(at, at + 5 * way, 20)))
        at = at + 5 * way + 2 * unit(way + onward)
    return [*dashes, circle(*(at + 3 * ways[-1]))]


def dash_counts(record):
    return [len(move.dashes_mm) for turn in record.turns for move in turn.moves]


@pytest.mark.parametrize(
    "degrees",
    [[150, 150, 150, 30, 30], [35, 145, 35, 145, 35]],
    ids=["one corner", "zigzag"],
)
def test_a_trail_that_turns_corners_is_one_move(degrees):
    record = game(five_a_side(), trail_by(degrees))
    assert (dash_counts(record), flags(record)) == ([5], [])


def test_a_corner_hides_no_sixth_dash():
    assert flags(game(five_a_side(), trail_by([40] * 3 + [140] * 3))) == ["too_many_dashes"]


def test_a_trail_may_set_out_from_the_side_of_its_tank():
    assert dash_counts(game(five_a_side(), trail_by([90] * 4, start=(104.5, 29.5)))) == [4]


def test_a_tank_may_go_back_to_the_circle_that_it_left_and_fire_from_there():
    back = [Dash(np.linspace((102, y), (102, y - 5), 20)) for y in (53.5, 46.5, 39.5)]
    out = [*trail_by([90] * 3), stroke((97, 58), (50, 150))]
    record = game(
        five_a_side(), out, [stroke((170, 262), (190, 100))], [*back, stroke((103, 31), (135, 100), (135, 290))]
    )
    assert (dash_counts(record), flags(record)) == ([3, 3], [])
    assert record.shots[-1].shooter == record.shots[0].shooter


def test_a_first_move_in_faint_dashes_is_no_addition_to_the_map():
    *dashes, tank = trail_by([90] * 3)
    assert dash_counts(game(five_a_side(), [*(replace(dash, confidence=0.6) for dash in dashes), tank])) == [3]


def test_a_scanners_specks_are_no_dots_however_many_lie_in_rows():
    places = np.random.default_rng(0).uniform((20, 35), (190, 120), (200, 2))
    specks = [Dash(at + np.outer([-0.1, 0, 0.1], (1, 0)), confidence=0.9) for at in places]
    record = game(five_a_side(), [*specks, open_fires(15, x=30)])
    assert (dash_counts(record), flags(record), len(record.shots)) == ([], [], 1)
