"""A person has the last word."""

import pytest

from referee.model.correcting import Correcting
from referee.model.errors import BadRequest
from referee.replay import replay
from referee.report.account import story
from referee.report.corrections import NO_CHANGE, effect_of
from tests.shapes import (
    GRAZE,
    THROUGH,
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
    smoke,
    states,
    stroke,
    trail,
)


def corrected(photos, *words):
    """Each word is a function of the game as it then stands."""
    seen, said = readings(*photos), []
    for word in words:
        said.append(word(Correcting(replay(seen, said), seen)))
    return replay(seen, said)


def verdict(*said):
    return lambda game: game.verdict(*said)


@pytest.mark.parametrize("delay", [0, 1, 2])
@pytest.mark.parametrize(
    ("aside", "mark", "said", "state"),
    [
        (GRAZE, smoke, "destroyed", "destroyed"),
        (THROUGH, scribble, "missed", "alive"),
        (THROUGH, scribble, "disabled", "disabled"),
    ],
)
def test_an_overrule_beats_the_mark_that_answered_the_shot_whenever_it_was_drawn(aside, mark, said, state, delay):
    photos = [opposed(), [open_fires(aside)], [filled_fires(WIDE)], [open_fires(-4.5)]]
    photos[1 + delay].append(mark(50, 260))
    record = corrected(photos, verdict(1, said))
    assert (states(record)["F1"], flags(record)) == (state, [])


def test_a_scribbled_winning_shot_overruled_to_a_miss_wins_no_more():
    photos = [[circle(50, 30), circle(50, 260, "filled")], [open_fires(), scribble(50, 260)]]
    assert game(*photos).outcome and corrected(photos, verdict(1, "missed")).outcome is None


def test_a_later_shot_is_answered_as_usual():
    photos = [
        opposed(),
        [open_fires(GRAZE), smoke(50, 260)],
        [filled_fires(WIDE)],
        [open_fires(-4.5), scribble(50, 260)],
    ]
    assert states(corrected(photos, verdict(1, "missed")))["F1"] == "destroyed"


@pytest.mark.parametrize("said", ["destroyed", "disabled"])
def test_the_game_follows_players_who_move_a_tank_against_the_word(said):
    photos = [opposed(), [open_fires(4.5)], trail(50, 260, way=(-0.6, -0.8), style="filled")]
    record = corrected(photos, verdict(1, said))
    assert (states(record)["F1"], flags(record)) == ("alive", ["played_differently"])


@pytest.mark.parametrize(
    ("first", "second"), [("disabled", "disabled"), ("destroyed", "missed"), ("missed", "disabled")]
)
def test_each_tank_along_a_stroke_has_its_own_word(first, second):
    photos = [opposed(circle(50, 245, "filled"), circle(100, 30)), [open_fires()]]
    near, far = (hit.tank for hit in game(*photos).shots[0].hits)
    record = corrected(photos, verdict(1, first, near), verdict(1, second, far))
    expected = [(tank, said) for tank, said in ((near, first), (far, second)) if said != "missed"]
    assert [(hit.tank, hit.result) for hit in record.shots[0].hits] == expected


def test_a_stroke_near_no_tank_asks_which_and_takes_the_answer():
    photos = [opposed(), [stroke((50, 33), (90, 140))]]
    with pytest.raises(BadRequest, match=r"Which was destroyed: .*F2"):
        corrected(photos, verdict(1, "destroyed"))
    assert states(corrected(photos, verdict(1, "destroyed", "F2")))["F2"] == "destroyed"


def test_a_tank_taken_for_a_rock_is_shot_again_once_it_is_fixed():
    photos = [opposed(circle(100, 30), rock(50, 235, 4)), [stroke((50, 33), (50, 250))]]
    assert game(*photos).shots[0].verdict == "blocked"
    fix = lambda game: game.circle((50, 235), "filled")  # noqa: E731
    record = corrected(photos, fix)
    assert (record.shots[0].verdict, record.rocks) == ("destroyed", [])
    assert corrected(photos, fix, verdict(1, "disabled")).shots[0].verdict == "disabled"


@pytest.mark.parametrize(
    ("aside", "said", "winner"),
    [
        (WIDE, "time", None),
        (GRAZE, "time", "open"),
        (THROUGH, "time", "open"),
        (THROUGH, "FILLED", "filled"),
        (THROUGH, "draw", None),
    ],
)
def test_a_person_names_the_winner_or_calls_time(aside, said, winner):
    record = corrected([opposed(), [open_fires(aside)]], lambda game: game.ending(said))
    assert (record.outcome.winner, record.next_side, record.unmatched_corrections) == (winner, None, [])


def test_play_after_a_named_winner_reopens_the_game():
    photos = [opposed(), [open_fires()]]
    said = corrected(photos, lambda game: game.ending("open")).corrections
    assert game(*photos, [scribble(50, 260)], corrections=said).outcome
    assert game(*photos, [filled_fires(WIDE)], corrections=said).outcome is None


@pytest.mark.parametrize("late", [[filled_fires()], [scribble(50, 30)], trail(50, 260, way=(0, -1), style="filled")])
def test_ink_after_time_is_called_changes_nothing_until_that_is_taken_back(late):
    photos = [opposed(), [open_fires()]]
    ended = corrected(photos, lambda game: game.ending("time"))
    record = game(*photos, late, corrections=ended.corrections)
    assert (record.outcome, record.turns, states(record)) == (ended.outcome, ended.turns, states(ended))
    assert "Time had been called" in record.photos[-1].notes[0] and "2.jpg" in record.notes[0]
    assert states(game(*photos, late)) != states(ended)


def test_a_person_still_has_the_last_word_after_time_is_called():
    photos = [opposed(), [open_fires()], [filled_fires()]]
    said, seen = corrected(photos[:2], lambda game: game.ending("time")).corrections, readings(*photos)
    now = Correcting(replay(seen, said), seen)
    words = now.verdict(1, "missed"), now.ending("filled"), now.ending("time")
    assert [replay(seen, [*said, word]).outcome.winner for word in words] == [None, "filled", "open"]


def test_a_turn_can_end_without_a_shot():
    def ends(side):
        return lambda game: game.end_of_turn(side)

    assert corrected([opposed(), trail(50, 30)], ends("open")).next_side == "filled"
    photos = [opposed(), [open_fires(WIDE)]]
    assert corrected(photos, ends("filled"), ends("open"), ends("filled")).next_side == "open"
    again, said = [open_fires(WIDE, x=150)], corrected(photos, ends("filled")).corrections
    assert flags(game(*photos, again)) == ["out_of_turn"] and flags(game(*photos, again, corrections=said)) == []


def test_every_correction_is_told_and_one_that_changes_nothing_says_so():
    photos = [opposed(), [open_fires()]]
    same, struck = corrected(photos, verdict(1, "destroyed")), corrected(photos, verdict(1, "none"))
    assert [effect_of(after.corrections[0], game(*photos), after) for after in (same, struck)] == [NO_CHANGE, ""]
    assert "  A person decided: It was no shot." in story(struck)
