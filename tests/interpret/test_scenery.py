"""Scenery is no army, and casts no doubt."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from referee.model.correcting import Correcting
from referee.model.doubts import Why
from referee.model.shapes import Scale
from referee.replay import replay
from tests.shapes import (
    WIDE,
    circle,
    filled_fires,
    flags,
    game,
    open_fires,
    opposed,
    readings,
    rock,
    scribble,
    states,
    stroke,
    trail,
    whys,
)

GREEN, BLUE = (0.1, 0.55, 0.2), (0.1, 0.2, 0.7)


def figure(x, y, size=1.0, style="open", colour=(0.1, 0.1, 0.1)):
    drawn = circle(x, y, style, colour)
    return replace(drawn, points_mm=drawn.centre_mm + (drawn.points_mm - drawn.centre_mm) * size)


def armies(*more):
    return [*(circle(x, y, style) for y, style in ((30, "open"), (260, "filled")) for x in range(50, 160, 25)), *more]


def rounds(count):
    return [[fires(WIDE + 3 * number)] for number in range(count) for fires in (open_fires, filled_fires)]


@pytest.mark.parametrize(
    "scenery",
    [[figure(x, y, size, colour=GREEN) for x, y in ((50, 190), (120, 90), (20, 210), (190, 90))] for size in (1.0, 1.5)]
    + [
        [figure(50, y, 1.6) for y in (100, 170)],
        [figure(x, y, 1.6, "filled") for x, y in ((50, 150), (70, 160), (90, 150))],
        [replace(figure(50, 150, 1.9), is_round=False)],
    ],
)
def test_trees_and_pebbles_are_rocks(scenery):
    record = game(armies(*scenery), [open_fires()])
    assert (len(record.sides), len(states(record)), len(record.rocks)) == (2, 10, len(scenery))
    assert (record.shots[0].verdict, record.shots[0].sure, record.doubts) == ("blocked", True, [])


def test_a_person_can_say_that_a_tree_is_a_tank_or_a_rock():
    seen = readings(armies(figure(100, 150, 1.5, colour=GREEN)))
    tank, stone = (replay(seen, [Correcting(replay(seen), seen).circle((100, 150), said)]) for said in ("open", "rock"))
    assert (len(states(tank)), tank.rocks, len(stone.rocks), stone.unmatched_corrections) == (11, [], 1, [])


def test_letters_in_the_margins_are_no_tanks():
    record = game(armies(*(figure(x, y, 0.6) for x in (15, 20, 25, 30) for y in (12, 285))))
    assert (len(states(record)), record.rocks, record.doubts) == (10, [], [])


@pytest.mark.parametrize("odd", [figure(175, 30, 1.6), figure(100, 140)])
def test_an_odd_figure_is_a_tank_if_an_army_is_short_of_one(odd):
    assert len(states(game(armies(odd)))) == 10
    record = game(armies(odd)[1:])
    assert (len(states(record)), record.rocks) == (10, [])


def test_a_wood_that_never_plays_is_no_side_and_nobody_waits_for_it():
    wood = armies(*(figure(x, 150, colour=GREEN) for x in (90, 100, 110)))
    early, late = (game(wood, *rounds(count)) for count in (2, 3))
    assert (flags(early), flags(late), len(late.sides), len(late.rocks)) == ([], [], 2, 3)


def test_a_third_side_that_plays_is_a_side():
    third = [figure(x, 150, 1.4, colour=GREEN) for x in (90, 102, 114)]
    record = game(armies(*third), [stroke((86, 150), (20, 120), colour=GREEN)], *rounds(3))
    assert (len(record.sides), record.rocks) == (3, [])


def test_rivers_and_fold_lines_cast_no_doubt():
    across = np.linspace(2, 208, 60)
    river = stroke(*np.c_[across, 100 + 7 * np.sin(across / 15)], fade=0)
    from_a_pond = stroke((110, 150), (60, 155), (2, 150), fade=0)
    photos = readings(armies(river, from_a_pond, rock(120, 150)), [open_fires(WIDE)])
    fold = shapely.LineString([(3, 200), (207, 201)]).buffer(0.5)
    photos[0] = replace(photos[0], marks=replace(photos[0].marks, unexplained=(fold,)))
    assert [(shot.verdict, shot.sure) for shot in replay(photos).shots] == [("missed", True)]


def test_two_lines_on_the_map_that_nearly_close_may_be_a_rock():
    along = np.linspace(-1, 1, 30)
    halves = [stroke(*np.c_[55 + 26 * along, 150 + way * (9 - 7 * along**2)], fade=0) for way in (-1, 1)]
    assert [shot.sure for shot in game(armies(*halves), [open_fires(WIDE)]).shots] == [False]
    assert [shot.sure for shot in game(armies(halves[0]), [open_fires(WIDE)]).shots] == [True]


def test_the_circles_of_a_sheet_that_is_no_game_are_all_reported():
    sizes = (0.7, 1, 1, 1, 1.6, 2)
    assert (
        len(states(game([figure(30 + 25 * i, 100, size, ("open", "filled")[i % 2]) for i, size in enumerate(sizes)])))
        == 6
    )


def test_in_part_of_a_sheet_no_figure_is_taken_for_scenery():
    (seen,) = readings(armies(figure(100, 150, 1.6))[1:])  # a tank is out of the picture
    part = replace(seen, page=replace(seen.page, edges_found=False, scale=Scale("tanks", 0.3)))
    assert replay([part]).rocks == []


def test_nobody_wins_on_a_sheet_where_nobody_fired():
    assert game([circle(50, 30), circle(50, 260, "filled"), scribble(50, 260)]).outcome is None


def test_two_whole_armies_make_a_pebble_a_rock_in_a_picture_with_no_edges():
    seen = readings(armies(figure(50, 150, 1.5)), [open_fires()])
    page = replace(seen[0].page, edges_found=False, scale=Scale("tanks", 0.3))
    record = replay([replace(reading, page=page) for reading in seen])
    assert (len(states(record)), record.shots[0].verdict) == (10, "blocked")


def test_a_key_out_in_the_field_adds_no_tank_to_whole_armies():
    record = game(armies(figure(160, 190), figure(160, 202, style="filled")))
    assert (len(states(record)), [question.kind for question in record.questions]) == (10, ["figures"])


def test_a_worksheets_letters_are_no_side_and_its_dashed_lines_no_moves():
    letters = [figure(x, y, 0.5, "filled", GREEN) for x, y in ((30, 90), (30, 115), (71.5, 90))]
    record = game(armies(*letters, *trail(29, 90, [4] * 6, way=(1, 0), redrawn=False)))
    assert (len(record.sides), len(states(record)), record.photos[0].vacated) == (2, 10, [])


@pytest.mark.parametrize(("size", "rows"), [(0.4, range(90, 135, 9)), (0.8, range(60, 240, 10))])
def test_bullets_and_a_border_of_spots_are_no_side(size, rows):
    record = game(armies(*(figure(10, y, size, "filled", GREEN) for y in rows)))
    assert (len(record.sides), len(states(record))) == (2, 10)


def test_the_dashed_lines_of_handwriting_paper_are_no_moves():
    guides = [dash for y in range(30, 280, 23) for dash in trail(0, y, [4] * 33, way=(1, 0), redrawn=False)]
    tanks = armies()
    bare = [dash for dash in guides if all(tank.distance_mm(dash.middle_mm) > 2 for tank in tanks)]
    record = game([*tanks, *bare])
    assert (len(states(record)), record.photos[0].vacated) == (10, [])


@pytest.mark.parametrize(("has_edges", "tanks"), [(True, 10), (False, 11)])
def test_a_played_sheets_armies_need_be_less_equal_if_part_of_it_may_be_out_of_the_picture(has_edges, tanks):
    rows = [circle(35 + 30 * i, y, style) for y, style in ((30, "open"), (260, "filled")) for i in range(5)]
    (seen,) = readings([*rows, replace(circle(185, 260, "filled"), confidence=0.8), stroke((35, 33), (50, 280))])
    assert len(states(replay([replace(seen, page=replace(seen.page, edges_found=has_edges))]))) == tanks


@pytest.mark.parametrize(
    "odd_ones",
    [
        [figure(105, 285, colour=BLUE)],
        [figure(30 + 18 * n, 10, 1.3, "filled", ink) for n, ink in enumerate([(0.1,) * 3, GREEN, BLUE] * 2)],
    ],
    ids=["a page number", "an app's buttons"],
)
def test_odd_figures_beside_a_whole_army_are_no_tanks(odd_ones):
    record = game(armies(*odd_ones))
    assert sorted(tank.at_mm[1] for tank in record.photos[0].tanks) == [30] * 5 + [260] * 5


def test_a_shot_across_the_pieces_of_a_thin_crescent_is_unsure():
    pieces = [
        stroke((25, 120), (70, 121), fade=0),
        stroke((72, 123), (74, 150), fade=0),
        stroke((72, 152), (30, 170), fade=0),
    ]
    (shot,) = game([*opposed(), *pieces], [open_fires(WIDE)]).shots
    assert whys(shot) == [Why.UNEXPLAINED_INK] * 2


@pytest.mark.parametrize(("strays", "tanks"), [(["open"], 8), (["open", "filled"], 10)])
def test_a_figure_in_the_field_is_no_tank_if_only_it_makes_armies_of_four_unequal(strays, tanks):
    rows = {"open": (30, 90), "filled": (260, 200)}
    four_a_side = [circle(x, home, style) for style, (home, _) in rows.items() for x in range(60, 140, 25)]
    assert len(states(game([*four_a_side, *(circle(100, rows[style][1], style) for style in strays)]))) == tanks
