from dataclasses import replace

import pytest

from referee.model.house_rules import HouseRules
from tests.shapes import (
    GRAZE,
    WIDE,
    circle,
    cross,
    filled_fires,
    flags,
    game,
    open_fires,
    opposed,
    rock,
    states,
    stroke,
    trail,
    whys,
)


def place(record, tank_id):
    return next(tank.at_mm for tank in record.photos[-1].tanks if tank.id == tank_id)


def test_a_move_vacates_its_circle_and_keeps_the_id():
    record = game(opposed(), [*trail(50, 30, (5, 4, 6)), cross(50, 30)])
    assert [(move.tank, move.dashes_mm) for move in record.turns[0].moves] == [("O1", [5, 4, 6])]
    assert (place(record, "O1"), record.photos[-1].vacated[0].at_mm, flags(record)) == ((50, 59), (50, 30), [])


def test_a_tank_keeps_its_side_however_it_is_redrawn():
    record = game(opposed(), trail(50, 30, style="filled"))
    assert [(tank.side, tank.style) for tank in record.photos[-1].tanks if tank.id == "O1"] == [("open", "open")]


def test_trails_that_cross_stay_apart():
    marks = trail(50, 30, (5,) * 5, way=(0.6, 0.8)) + trail(80, 30, (5,) * 5, way=(-0.6, 0.8))
    record = game(opposed(circle(80, 30)), marks[::-1])
    assert place(record, "O1")[0] > 70 > 60 > place(record, "O2")[0]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        (trail(50, 30, (5, 11, 5)), ["long_dash"]),
        (trail(50, 30, (5, 8.2, 5)), []),  # over the limit by less than its error
        (trail(50, 30, (5,), gap=11), ["long_gap", "long_gap"]),
        (trail(50, 30, (4,) * 6), ["too_many_dashes"]),
        (trail(50, 30, (5,) * 5, way=(1, 0)), ["through_rock"]),
        ([stroke((50, 39), (60, 200))], ["bad_origin"]),
        ([stroke((50, 35), (60, 200))], []),
    ],
)
def test_flags(marks, expected):
    assert flags(game(opposed(rock(72, 30, 8)), marks)) == expected


def test_a_stretched_dash_that_looks_like_a_stroke_is_still_a_dash():
    first, _, last, redrawn = trail(50, 30, (5, 16, 5))
    record = game(opposed(), [first, stroke((50, 42), (50, 58), fade=0), last, redrawn])
    assert (flags(record), record.shots) == (["long_dash"], [])


def test_a_dash_lost_under_an_older_stroke_is_no_long_gap():
    marks = trail(50, 30)
    del marks[1]
    assert flags(game(opposed(), marks)) == ["long_gap"]
    assert flags(game(opposed(), [stroke((50, 33), (50, 90))], [filled_fires(WIDE)], marks)) == []


def test_a_flag_undoes_nothing():
    record = game(opposed(), [open_fires(GRAZE)], trail(50, 260, way=(0, -1), style="filled"))
    assert (flags(record), states(record)["F1"], place(record, "F1")) == (
        ["disabled_tank_moved"],
        "disabled",
        (50, 231),
    )


def test_a_vacated_circle_cannot_fire():
    assert flags(game(opposed(), trail(50, 30, way=(1, 0)), [filled_fires(WIDE)], [open_fires(WIDE)])) == ["bad_origin"]


def test_a_tank_that_is_not_redrawn_stands_at_its_trails_end_and_calls_on_it_are_unsure():
    record = game(opposed(), trail(50, 30, redrawn=False), [filled_fires(x=50)])
    assert place(record, "O1") == (50, 54)
    assert (record.shots[0].verdict, record.shots[0].sure) == ("destroyed", False)


def test_a_shot_past_the_end_of_one_dash_with_no_new_circle_is_no_sure_miss():
    dash = replace(trail(50, 30, (6,), way=(1, 0))[0], confidence=0.8)
    (shot,) = game(opposed(), [dash], [stroke((50, 257), (62, 60), (62, 8))]).shots
    assert (shot.verdict, whys(shot)) == ("missed", ["not_redrawn"])


@pytest.mark.parametrize(("lengths", "moves"), [((5,), 1), ((2,), 0), ((15,), 0)])
def test_with_no_new_circle_one_plain_dash_is_a_move_but_not_a_scrap_or_a_feeble_shot(lengths, moves):
    record = game(opposed(), trail(50, 30, lengths, redrawn=False))
    assert sum(len(turn.moves) for turn in record.turns) == moves


def test_a_trail_with_no_new_circle_is_a_move_though_its_last_dashes_also_look_like_a_fading_line():
    *first, fourth, fifth = trail(50, 30, (5,) * 5, redrawn=False)
    line = stroke(fourth.path_mm[0], fifth.path_mm[-1])
    record = game(opposed(), [*first, *(replace(dash, confidence=0.0) for dash in (fourth, fifth)), line])
    assert (place(record, "O1"), record.shots) == ((50, 68), [])


@pytest.mark.parametrize(("redrawn", "numbers"), [(False, [1, 1]), (True, [1])])
def test_dashes_add_up_over_a_turn_that_spans_photos(redrawn, numbers):
    marks = trail(50, 30, (4,) * 6, redrawn=redrawn)
    record = game(opposed(), marks[:3], marks[3:])
    assert ([turn.number for turn in record.turns], flags(record)) == (numbers, ["too_many_dashes"])
    assert len(record.photos[-1].vacated) == 1


def test_moving_by_flick():
    record = game(opposed(), [stroke((50, 33), (50, 100)), circle(50, 102)], rules=HouseRules(move_by_flick=True))
    assert (place(record, "O1"), record.shots, flags(record)) == ((50, 102), [], [])
