from dataclasses import replace

import numpy as np
import pytest

from referee.interpret.figures import with_figures_judged
from referee.model.shapes import Dash
from tests.shapes import (
    PAGE,
    THROUGH,
    circle,
    five_a_side,
    flags,
    game,
    open_fires,
    opposed,
    readings,
    rock,
    states,
    stroke,
    trail,
)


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


def test_a_river_on_the_map_does_not_stop_faint_figures_making_an_army():
    army = [replace(circle(50 + 30 * i, 260, "filled"), confidence=0.1) for i in range(4)]
    river = stroke((0, 140), (100, 150), (210, 140), fade=0)
    assert len(states(game([*(circle(50 + 30 * i, 30) for i in range(4)), *army, river]))) == 8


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


def sized(figure, times, **fields):
    return replace(figure, points_mm=figure.centre_mm + times * (figure.points_mm - figure.centre_mm), **fields)


def armies(**fields):
    rows = ((30, "open"), (260, "filled"))
    return [replace(circle(35 + 35 * i, y, style), **fields) for y, style in rows for i in range(5)]


def sides(record):
    return sorted(sum(tank.side == side.id for tank in record.photos[0].tanks) for side in record.sides)


def test_faint_specks_beside_a_plain_army_make_no_side_of_their_own():
    specks = [replace(circle(40 + 40 * i, 280, colour=(0.8, 0.2, 0.2)), confidence=0.1) for i in range(4)]
    assert sides(game(armies() + specks)) == [5, 5]


def test_little_pictures_are_an_army_though_one_is_far_larger_and_one_passes_for_filled():
    pictures = armies(is_round=False)
    pictures[0], pictures[2], pictures[7] = (
        sized(pictures[0], 1.6),
        sized(pictures[2], 1, style="filled"),
        sized(pictures[7], 1.6),
    )
    assert sides(game(pictures)) == [5, 5]


def test_an_army_that_lacks_a_tank_keeps_those_that_pass_for_filled():
    tanks = armies()[1:]
    assert sides(game([replace(tank, style="filled") for tank in tanks[:3]] + tanks[3:])) == [4, 5]


@pytest.mark.parametrize("order", [1, -1])
def test_the_plainer_of_two_odd_figures_makes_up_a_short_army(order):
    lumpy, blot = (replace(one, is_round=False) for one in (circle(35, 30), circle(20, 45)))
    record = game([replace(blot, confidence=0.5), lumpy][::order] + armies()[1:])
    assert [35, 30] in [list(tank.at_mm) for tank in record.photos[0].tanks]
    assert sides(record) == [5, 5]


def pictures(*styles):
    """Of unlike sizes, in a row at each end."""
    sizes = (1.0, 1.5, 0.9, 1.4, 1.15)
    return [
        sized(square(35 + 35 * i, y, "open" if style == "o" else "filled"), sizes[i])
        for y, row in zip((30, 260), styles, strict=True)
        for i, style in enumerate(row)
    ]


@pytest.mark.parametrize("styles", [("ofofo", "fffff"), ("ofofo", "fffof")])
def test_little_pictures_are_two_armies_by_their_ends_though_some_pass_for_the_other_style(styles):
    tanks = game(pictures(*styles)).photos[0].tanks
    assert sorted((tank.side, round(tank.at_mm[1])) for tank in tanks) == [("filled", 260)] * 5 + [("open", 30)] * 5


def test_two_whole_rows_do_not_vouch_for_a_blank_and_a_letter_beside_them():
    blank, letter = replace(circle(15, 265, "filled"), confidence=0.0), replace(circle(190, 22), confidence=0.3)
    assert sides(game([*five_a_side(), blank, letter])) == [5, 5]


@pytest.mark.parametrize(("missing", "at", "rocks"), [(1, (30, 30), 0), (0, (15, 30), 1), (1, (30, 60), 1)])
def test_a_tank_sized_rock_is_a_tank_only_in_the_row_of_a_short_army(missing, at, rocks):
    record = game([*five_a_side()[missing:], rock(*at, radius=3.5)])
    assert (len(record.rocks), len(states(record))) == (rocks, 11 - missing - rocks)


@pytest.mark.parametrize(("aside", "is_sure"), [(6, False), (-6, True)])
def test_a_shot_across_a_gun_that_was_read_as_a_dash_is_no_sure_miss(aside, is_sure):
    tanks = [square(50 + 30 * i, y, style) for i in range(3) for y, style in ((30, "open"), (260, "filled"))]
    (shot,) = game([*tanks, Dash(np.linspace((53, 260), (58, 260), 20))], [open_fires(aside)]).shots
    assert (shot.verdict, shot.sure) == ("missed", is_sure)


def test_a_shot_across_a_new_tanks_gun_that_was_read_as_a_line_is_no_sure_miss():
    tanks = [square(50 + 30 * i, y, style) for i in range(3) for y, style in ((30, "open"), (260, "filled"))]
    moved = [
        *trail(50, 260, way=(0, -1), redrawn=False),
        square(50, 231, "filled"),
        stroke((53, 231), (58, 231), fade=0),
    ]
    shot = game(tanks, moved, [open_fires(6)]).shots[-1]
    assert (shot.verdict, shot.sure) == ("missed", False)


def test_trails_that_cross_at_a_new_circle_are_no_rays():
    ways = [(0, 1), (0, -1), (1, 0), (-1, 0)]
    dashes = [dash for way in ways for dash in trail(80, 100, way=way, redrawn=False)]
    drawn = [reading.marks for reading in readings(five_a_side(), [circle(80, 100), *dashes])]
    judged = with_figures_judged(drawn, PAGE)[1]
    assert (len(judged.dashes), [one.confidence for one in judged.circles]) == (12, [1])
