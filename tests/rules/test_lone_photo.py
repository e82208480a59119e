from dataclasses import replace

import pytest

from referee.model.doubts import Why
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.shapes import Scale, StrokeEnd
from referee.replay import replay
from tests.shapes import (
    GRAZE,
    WIDE,
    circle,
    cross,
    filled_fires,
    flags,
    open_fires,
    opposed,
    readings,
    scribble,
    stroke,
    trail,
    whys,
)


def judged(marks, rules=None, **pick):
    return replay(readings(marks), (), rules, dispute=Dispute(**pick))


def calls(record):
    return [(shot.verdict, shot.sure) for shot in record.shots]


def test_every_shot_is_numbered_and_one_can_be_picked():
    page = opposed(filled_fires(WIDE), open_fires(GRAZE).reversed())
    assert calls(judged(page)) == [("disabled", True), ("missed", True)]
    assert [turn.number for turn in judged(page, shot=2).turns] == [2]
    assert judged(page, at_px=(555, 1500)).shots[0].shooter == "O1"


@pytest.mark.parametrize("pick", [{"shot": 2}, {"shot": 0}, {"at_px": (1000, 1500)}])
def test_picking_what_is_not_there_is_a_wrong_call(pick):
    with pytest.raises(BadRequest, match=r"0\.jpg"):
        judged(opposed(open_fires()), **pick)


def test_a_scribbled_tank_cannot_be_settled():
    page = opposed(open_fires(), scribble(50, 260))
    assert calls(judged(page)) == [(None, False)]
    assert calls(judged(page, shot=1)) == [(None, False)]
    assert "miss" not in judged(page, shot=1).shots[0].reason


def test_a_tank_may_have_arrived_after_a_stroke_unless_that_is_the_latest():
    page = opposed(stroke((50, 33), (67, 200), (67, 285)), *trail(50, 260, way=(0.6, -0.8), style="filled"))
    assert calls(judged(page)) == [("destroyed", False)]
    assert whys(judged(page).shots[0]) == [Why.MAY_BE_ELSEWHERE]
    assert calls(judged(page, shot=1)) == [("destroyed", True)]


def test_the_latest_shot_passes_through_a_vacated_circle():
    page = opposed(open_fires(), *trail(50, 260, way=(0.6, -0.8), style="filled"))
    assert (calls(judged(page, shot=1)), calls(judged(page))) == ([("missed", True)], [("missed", False)])


def test_a_stroke_from_out_of_frame_is_ruled_on_what_shows():
    entering = stroke((53, 200), (53, 285), ends=(StrokeEnd(cut_off=True), StrokeEnd()))
    shot = judged([circle(50, 260, "filled"), entering], shot=1).shots[0]
    assert (shot.shooter, shot.verdict, "outside the photo" in shot.reason) == (None, "disabled", True)


def test_dashes_are_measured():
    record = judged(opposed(*trail(50, 30, (5, 12))))
    assert (record.turns[0].moves[0].dashes_mm, flags(record)) == ([5, 12], ["long_dash"])


def test_a_dispute_keeps_to_the_houses_limit_on_where_a_shot_starts():
    short, long = (opposed(stroke((50, 38), (50, y)), filled_fires(WIDE)) for y in (55, 200))
    assert [len(judged(short, rules).shots) for rules in (None, HouseRules(max_origin_mm=6))] == [1, 2]
    strict, lenient = (judged(long, rules, shot=1) for rules in (None, HouseRules(max_origin_mm=6)))
    assert (flags(strict), calls(strict)) == (["bad_origin"], [("missed", False)])
    assert (flags(lenient), calls(lenient)) == ([], [("missed", True)])


def test_a_stretched_sheet_makes_a_dispute_as_unsure_as_a_game():
    tanks = [replace(t, points_mm=t.centre_mm + (t.points_mm - t.centre_mm) * (1.7, 1)) for t in opposed()]
    (photo,) = readings([*tanks, open_fires()])
    record = replay([replace(photo, page=replace(photo.page, scale=Scale("paper", 0.25)))], dispute=Dispute(1))
    assert whys(record.shots[0]) == [Why.STRETCHED_SHEET]


def test_an_x_on_a_tank_that_a_stroke_goes_through_is_a_kill():
    (photo,) = replay(readings(opposed(open_fires(), cross(50, 260)))).photos
    assert [(tank.id, tank.sure) for tank in photo.tanks if tank.state == "destroyed"] == [("F1", True)]


def test_an_x_on_a_circle_that_a_trail_leaves_is_no_kill():
    page = opposed(open_fires(), cross(50, 260), *trail(50, 260, way=(0.6, -0.8), style="filled"))
    assert [tank.state for tank in replay(readings(page)).photos[0].tanks] == ["alive"] * 4


@pytest.mark.parametrize(("other_x", "is_merged"), [(56, True), (150, False)])
def test_a_line_that_runs_together_with_another_for_a_while_is_unsure(other_x, is_merged):
    other = stroke((other_x, 33), *[(50, 110)] * is_merged, (50, 140), (20, 180))
    marks = [*opposed(*[circle(56.5, 30)] * is_merged), open_fires(), other]
    (shot,) = judged(marks, at_px=(500, 2000)).shots
    assert (Why.MERGED_LINES in whys(shot)) == is_merged
