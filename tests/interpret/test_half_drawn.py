"""Moves that are photographed while they are being drawn."""

from dataclasses import replace
from itertools import pairwise

import pytest

from referee.model.correcting import Correcting
from referee.model.shapes import InkBox
from referee.replay import replay
from referee.report.account import photo_in_words
from tests.shapes import WIDE, circle, filled_fires, flags, game, open_fires, opposed, readings, stroke, trail


def in_photos(marks, *cuts):
    return [marks[start:stop] for start, stop in pairwise((0, *cuts, None))]


def turns(record):
    return [(turn.side, [len(move.dashes_mm) for move in turn.moves], bool(turn.shot)) for turn in record.turns]


@pytest.mark.parametrize("cuts", [(1,), (1, 2, 3), (2,), (2, 3), (3,)])
def test_a_move_is_the_same_wherever_the_photos_fall(cuts):
    record = game(opposed(), *in_photos([*trail(150, 30), open_fires(WIDE)], *cuts))
    assert (turns(record), flags(record), record.shots[0].sure) == ([("open", [3], True)], [], True)
    assert not any(photo.no_call for photo in record.photos)


@pytest.mark.parametrize("cuts", [(1,), (1, 2, 5), (2, 3, 5, 6)])
def test_a_sixth_dash_is_flagged_wherever_the_photos_fall(cuts):
    assert flags(game(opposed(), *in_photos(trail(150, 30, (5,) * 6), *cuts))) == ["too_many_dashes"]


@pytest.mark.parametrize(
    "moved", [trail(150, 30, (15, 5)), [stroke((150, 34), (150, 64), fade=0), circle(150, 68)]], ids=["dash", "line"]
)
def test_a_long_dash_by_itself_in_a_photo_is_no_shot_once_its_tank_is_drawn(moved):
    record = game(opposed(), *in_photos(moved, 1), [open_fires(WIDE)])
    assert (flags(record), len(record.shots)) == (["long_dash"], 1)


def test_a_trail_that_goes_on_after_the_others_turn_is_a_new_move():
    first, second = in_photos(trail(150, 30, (5,) * 7), 4)
    record = game(opposed(), first, [filled_fires(WIDE)], second)
    assert (turns(record), flags(record)) == ([("open", [4], False), ("filled", [], True), ("open", [3], False)], [])


def test_a_short_shot_stays_one_though_an_enemy_then_moves_to_its_end():
    tanks = circle(50, 100), circle(50, 170, "filled")
    flick = replace(stroke((50, 103), (50, 137)), fade=0.0)
    record = game(opposed(*tanks), [flick], trail(50, 170, way=(0, -1), style="filled"))
    assert [len(photo.turns) for photo in record.photos] == [0, 1, 1] and record.photos[1].turns[0].shot


@pytest.mark.parametrize("cuts", [(1,), (1, 2, 3, 4, 5, 6)])
def test_a_tank_that_is_drawn_before_its_dashes_is_no_new_one(cuts):
    *dashes, tank = trail(150, 30, (5,) * 6)
    record = game(opposed(), [filled_fires(WIDE)], *in_photos([tank, *dashes], *cuts))
    assert (turns(record)[1:], flags(record)) == ([("open", [6], False)], ["too_many_dashes"])


def test_a_foul_that_was_allowed_half_way_through_its_move_stays_allowed():
    seen = readings(opposed(), *in_photos(trail(150, 30, (5,) * 6), 6))
    half = replay(seen[:2])
    word = Correcting(half, seen[:2]).dismissal(half.photos[1], half.turns[0].flags[0])
    record = replay(seen, [word])
    assert (flags(replay(seen)), flags(record), record.unmatched_corrections) == (["too_many_dashes"], [], [])


def test_the_earlier_photo_is_said_to_show_part_of_a_move():
    the_map, half, rest = readings(opposed(), *in_photos(trail(150, 30), 1))
    record = replay([the_map, replace(half, new_ink=(InkBox("dash", (149, 35, 151, 40)),)), rest])
    assert [*photo_in_words(record, record.photos[1])] == ["Part of a move. New ink: dash (1)"]


def test_a_move_with_a_lost_dash_does_not_wait_for_the_others_dashes():
    first, _, *rest = trail(50, 30, (5,) * 4)
    across = trail(25.5, 44.5, (5,) * 5, way=(1, 0), style="filled")
    record = game(opposed(circle(25.5, 44.5, "filled"), circle(100, 30)), [first, *rest], across)
    assert [[turn.side for turn in photo.turns] for photo in record.photos] == [[], ["open"], ["filled"]]
