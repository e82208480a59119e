from dataclasses import replace

import numpy as np
import pytest

from referee.model.correcting import Correcting
from referee.model.shapes import InkBox
from referee.replay import replay
from tests.shapes import (
    WIDE,
    circle,
    cross,
    filled_fires,
    flags,
    game,
    open_fires,
    opposed,
    readings,
    scribble,
    stroke,
    trail,
)


def fell_short():
    return opposed(), [stroke((50, 33), (50, 200))], [filled_fires(WIDE)]


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (stroke((50, 201), (50, 285)), "destroyed"),
        (stroke((50, 190), (50, 285)).reversed(), "destroyed"),
        (stroke((50.5, 120), (65, 285)), "missed"),
    ],
)
def test_ink_that_goes_on_from_an_older_stroke_is_a_new_shot_along_it(new, verdict):
    record = game(*fell_short(), [new])
    shot = record.shots[-1]
    assert (len(record.shots), shot.shooter, shot.verdict, shot.sure) == (3, "O1", verdict, True)
    assert (shot.path_mm[0], flags(record), record.notes) == ((50, 33), [], [])


@pytest.mark.parametrize(
    "more",
    [
        stroke((50, 201), (50, 240), confidence=0.6),
        stroke((50, 33), (50, 240)),
        stroke((53, 31), (120, 90), confidence=0.2),
    ],
)
def test_more_of_an_older_line_or_a_very_weak_one_is_no_second_shot_beside_a_plain_one(more):
    turns = [stroke((50, 33), (50, 200))], [filled_fires(WIDE), more]
    assert [shot.shooter for shot in game(opposed(), *turns).shots] == ["O1", "F2"]


def test_such_a_shot_can_be_struck_out():
    seen = readings(*fell_short(), [stroke((50, 201), (50, 285))])
    assert len(replay(seen, [Correcting(replay(seen), seen).verdict(3, "none")]).shots) == 2


def test_it_is_no_shot_of_a_tank_that_has_left():
    record = game(*fell_short(), trail(50, 30, way=(1, 0)), [filled_fires(-WIDE)], [stroke((50, 201), (50, 285))])
    assert not any(shot.hits and shot.sure for shot in record.shots)
    assert record.photos[-1].turns or record.photos[-1].notes


@pytest.mark.parametrize(
    "marks",
    [[stroke((90, 120), (120, 150), fade=0)], [circle(70, 235, "filled")], trail(100, 150)[:1], [scribble(99, 99)]],
)
def test_new_ink_that_yields_no_call_is_said(marks):
    record = game(opposed(), [open_fires(WIDE)], marks)
    assert (record.photos[-1].no_call, len(record.photos[-1].notes), "2.jpg" in record.notes[0]) == ("unread", 1, True)


def test_so_is_ink_of_which_no_mark_was_made():
    seen = readings(opposed(), [open_fires(WIDE)], [])
    assert replay([*seen[:2], replace(seen[2], new_ink=(InkBox("other", (0, 0, 9, 9)),))]).notes


def test_ink_that_needs_no_call_gets_no_note():
    assert not game(
        opposed(), [open_fires()], [scribble(50, 260)], [], trail(150, 260, way=(0, -1)), [cross(150, 260)]
    ).notes


def test_a_short_line_beside_a_move_that_nobody_is_seen_to_have_fired_is_said():
    record = game(opposed(), [*trail(150, 30, (5, 5)), stroke((90, 120), (90, 141))])
    assert ([len(turn.moves) for turn in record.turns], record.shots, record.photos[1].no_call) == ([1], [], "unread")


def test_a_move_that_is_seen_late_does_not_make_the_next_one_a_foul():
    record = game(opposed(), [circle(150, 70), *trail(150, 70, (5, 5, 5, 5)), open_fires()])
    assert ([len(move.dashes_mm) for turn in record.turns for move in turn.moves], flags(record)) == ([0, 4], [])


def test_nobody_is_accused_if_a_missed_photo_may_hide_whose_turn_it_is():
    three_turns = [*trail(150, 30), filled_fires(WIDE, 50), open_fires(WIDE)]  # a move, their shot, and a shot
    assert flags(game(opposed(), [filled_fires(WIDE)], three_turns, [filled_fires(-WIDE)])) == []
    both_first = [open_fires(WIDE), filled_fires(WIDE)]
    assert flags(game(opposed(), both_first, [open_fires(-WIDE)])) == []
    assert flags(game(opposed(), both_first, [filled_fires(-WIDE)])) == []


def test_a_hit_is_unsure_if_its_tank_may_have_come_there_a_turn_later():
    moved = trail(150, 30, way=(-0.6, 0.8))
    through_it = stroke((50, 33), moved[-1].centre_mm + np.array([40, 10]))
    record = game(opposed(), [filled_fires(WIDE)], [*moved, through_it, filled_fires(-WIDE), open_fires(WIDE)])
    assert [shot.sure for shot in record.shots if shot.hits] == [False]


def test_a_side_that_moved_and_now_only_fires_is_finishing_its_turn():
    record = game(opposed(), trail(150, 30), [filled_fires(WIDE, 50), open_fires(WIDE)])
    assert [turn.side for turn in record.photos[2].turns] == ["open", "filled"]


def test_a_graze_that_hangs_on_who_went_first_does_not_make_that_tanks_next_move_a_foul():
    moved = trail(150, 30)
    x, y = moved[-1].centre_mm
    both = [*moved, open_fires(WIDE), stroke((150, 257), (153, 230), (153, y - 8))]
    record = game(opposed(), both, trail(x, y, way=(-1, 0)))
    assert [(shot.verdict, shot.sure) for shot in record.shots if shot.hits] == [("disabled", False)]
    assert flags(record) == []
