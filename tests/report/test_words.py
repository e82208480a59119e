"""What players are told: names that they know, no figures unasked, and nothing of the command line."""

import html
import re
from dataclasses import replace

import numpy as np
import pytest

from referee.model.correcting import Correcting
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.record import Move, Photo, Record, Tank
from referee.replay import replay
from referee.report.account import story
from referee.report.gallery import Gallery
from referee.report.labels import placed
from referee.report.naming import short_name
from referee.report.summary import summary_of
from referee.report.web import game_page
from referee.report.words import move_in_words
from referee.web.calls import calls_of
from referee.web.presets import rules_from
from tests.shapes import THROUGH, WIDE, circle, filled_fires, game, open_fires, opposed, readings, trail

NAMES = {"open": "Zoe", "filled": "Sam"}
FOR_PROGRAMMERS = re.compile(r"\b[OFR]\d\b|--\w|\w_\w")
SEEN = readings(opposed(), [*trail(150, 30, (5, 16)), open_fires(THROUGH)], [filled_fires(2.62, x=150)])


def test_a_call_names_the_player_and_keeps_its_figures_back():
    calls = [*calls_of(replay(SEEN, side_names=NAMES), SEEN)]
    moved, foul, shot = calls[:3]
    assert moved.detail == "Zoe's tank 2 moved 2 dashes."
    assert (foul.detail, foul.figure) == ("Dash 2 of Zoe's tank 2 is too long.", "It is 16.0 mm; the limit is 8 mm.")
    assert shot.detail == "Zoe fired from tank 1. Sam's tank 1 is destroyed."
    assert shot.speech == "Destroyed! Scribble out Sam's tank 1."
    said = " ".join(f"{c.title} {c.detail} {c.to_do} {c.speech} {getattr(c, 'reason', '')}" for c in calls)
    assert not FOR_PROGRAMMERS.search(said) and " mm" not in said


def test_calls_that_were_worded_before_follow_a_new_name_and_the_next_turn():
    seen = readings(opposed(), trail(150, 30, (5, 5)), [filled_fires(WIDE)])

    def first_call(photos, names):
        call = next(calls_of(replay(seen[:photos], side_names=names), seen[:photos]))
        return call.detail, call.to_do

    assert first_call(2, NAMES) == ("Zoe's tank 2 moved 2 dashes.", "Now fire.")
    assert first_call(3, NAMES) == ("Zoe's tank 2 moved 2 dashes.", "")
    assert first_call(3, NAMES | {"open": "Ada"}) == ("Ada's tank 2 moved 2 dashes.", "")


def test_a_game_that_could_not_be_scored_has_no_calls():
    photo = Photo(id="a", file="0.jpg", role="map", problem="It is damaged.")
    assert not [*calls_of(Record(house_rules=HouseRules(), photos=[photo]), ())]


def test_the_record_keeps_its_ids_and_a_correction_takes_either_name():
    record = replay(SEEN, side_names=NAMES)
    assert [hit.tank for hit in record.shots[0].hits] == ["F1"]
    said = {Correcting(record, SEEN).circle(name, "disabled") for name in ("F2", "sam 2", "Sam's tank 2")}
    assert len(said) == 1
    with pytest.raises(BadRequest, match="no tank"):
        Correcting(replay(SEEN, side_names=dict.fromkeys(NAMES, "Sam")), SEEN).circle("Sam 2", "disabled")


def test_a_move_with_no_dashes_counts_none():
    move = Move(tank="O1", dashes_mm=[], paths_mm=[])
    assert move_in_words(move, game(opposed())) == "Open's tank 1 moved to a new place"


def test_options_are_named_in_the_terminal_and_on_no_page():
    rules = HouseRules(fouls="long_dashes", friendly_fire=False, turn_order=("pink",))
    record = game(opposed(circle(100, 30), open_fires(WIDE)), rules=rules)
    page = game_page(record, summary_of(record), Gallery()).decode()
    text = html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", page))
    assert "Which fouls are called: long dashes" in text and "different numbers of tanks" in text
    assert not FOR_PROGRAMMERS.search(text)
    assert "--tanks N" in "".join(story(record))


@pytest.mark.parametrize("form", [{"max_dash_mm": "far"}, {"min_tank_mm": "9", "max_tank_mm": "8"}, {"sides": "9"}])
def test_the_form_of_house_rules_refuses_in_its_own_words(form):
    with pytest.raises(BadRequest) as refusal:
        rules_from(form)
    assert not FOR_PROGRAMMERS.search(str(refusal.value))


def test_long_names_are_cut_short_only_while_they_differ():
    def labels(*names):
        record = replay(SEEN[:1], side_names=dict(zip(NAMES, names, strict=True)))
        return [short_name(record, tank) for tank in ("O1", "F1")]

    assert labels("Bartholomew", "Sam") == ["Bartholo… 1", "Sam 1"]
    assert labels("Alexandra Day", "Alexandra Fox") == ["Alexandra Day 1", "Alexandra Fox 1"]


@pytest.mark.parametrize("size_mm", [(9, 9), (22, 5)])
@pytest.mark.parametrize(
    "places",
    [
        [(x, 7) for x in range(30, 100, 14)],  # along the sheet's edge
        [(7, y) for y in range(30, 80, 10)],
        [(100, 100), (100, 90), (110, 95), (90, 96), (103, 110)],  # in a huddle
    ],
)
def test_no_label_covers_a_tank_or_leaves_the_sheet(places, size_mm):
    tanks = [Tank(id="O1", side="open", style="open", state="alive", at_mm=at, diameter_mm=7) for at in places]
    middles = np.array([label.middle_mm for label in placed(tanks, [size_mm] * len(tanks), (210, 297))])
    gaps = np.maximum(np.abs(middles[:, None] - places) - np.divide(size_mm, 2), 0)
    assert np.linalg.norm(gaps, axis=2).min() >= 3.5
    assert (middles >= np.divide(size_mm, 2)).all()


@pytest.mark.parametrize(
    ("ink", "order", "name", "looks"),
    [
        ((0.15, 0.2, 0.6), (), "Blue", "blue"),
        ((0.2, 0.15, 0.33), (), "Open", "dark ink"),
        ((0.2, 0.15, 0.33), ("blue", "black"), "Blue", "dark ink"),
    ],
)
def test_ink_that_looks_black_is_not_called_blue_unless_the_players_do(ink, order, name, looks):
    page = [replace(tank, colour=ink if tank.style == "open" else (0.12, 0.12, 0.1)) for tank in opposed()]
    side = summary_of(game(page, rules=HouseRules(turn_order=order))).sides[0]
    assert (side.id, side.name, side.looks) == ("open", name, f"open circles in {looks}")
