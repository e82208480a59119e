"""What a card says, and that its picture can be read."""

import re
from dataclasses import replace

import numpy as np
import pytest

from referee.io.source import as_source
from referee.model.doubts import Cause, Why
from referee.model.play import Dispute
from referee.replay import replay
from referee.report import words
from referee.report.account import dispute_lines
from referee.report.cards import WIDTH, shot_card, shot_wording
from referee.report.drawing import YELLOW, can_be_written
from referee.report.overlay import NUMBER_PX, number_places
from tests.shapes import (
    GRAZE,
    HAIRLINE_MISS,
    THROUGH,
    WIDE,
    circle,
    open_fires,
    opposed,
    readings,
    rock,
    scribble,
    stroke,
)

RED = (0.7, 0.15, 0.15)
TANK = "Filled's tank 1"


def wording(*marks, more=(), names=None):
    record = replay(readings(opposed(*more), marks), side_names=names)
    return shot_wording(record, record.turns[0], record.shots[0], record.photos[1].page)


def all_of(card):
    return " ".join([card.title, card.subtitle, *card.plain, card.figure, *card.small_print, *(k[2] for k in card.key)])


@pytest.mark.parametrize(
    ("aside", "title", "plain", "figure"),
    [
        (THROUGH, f"{TANK} is destroyed", f"The line goes through {TANK}, which shows on both sides of it.", "2.8 mm"),
        (GRAZE, f"{TANK} is disabled", f"The line touches {TANK} but does not go through it.", "0.20 mm"),
        (4.0, "Missed", f"The line passes {TANK} without touching it.", "0.80 mm"),
    ],
)
def test_a_sure_call_is_a_verdict_and_one_plain_sentence_with_the_millimetres_below(aside, title, plain, figure):
    card = wording(open_fires(aside))
    assert (card.title, card.plain, card.sure) == (title, [plain], True)
    assert card.subtitle == "Turn 1: Open fired from tank 1"
    assert re.findall(r"[\d.]+ mm", card.figure)[0] == figure


def test_an_unsure_call_says_what_is_certain_quotes_the_rule_and_gives_a_ruling():
    card = wording(open_fires(2.62))
    assert (card.title, card.sure) == ("Filled's tank 1 is probably disabled", False)
    assert card.plain[0].startswith("It touched Filled's tank 1.")
    assert card.plain[1].startswith("Play it as disabled.")
    assert "0.2 mm of it shows on both sides" in card.small_print[0]


def test_a_close_up_is_advised_only_where_it_could_help():
    assert "close-up" in all_of(wording(open_fires(HAIRLINE_MISS)))
    assert "close-up" not in all_of(wording(open_fires(3.1, skip=(258.6, 261.4))))
    assert "close-up" not in all_of(wording(open_fires(WIDE), more=[rock(51.81, 150)]))


def test_a_miss_shows_the_tank_that_it_missed_and_not_a_nearer_rock():
    card = wording(open_fires(6), more=[rock(44, 100)])
    assert card.key[0][2] == "the edge of Filled's tank 1"


def test_a_rock_that_stops_the_line_is_cited():
    card = wording(open_fires(), more=[rock(50, 150)])
    assert (card.plain, card.key[0][2]) == (["The line hits a rock, which stops it."], "the edge of a rock")


def test_a_scribbled_wreck_is_not_measured_as_a_target():
    page = opposed(stroke((150, 33), (45, 272)), open_fires(GRAZE), scribble(50, 260))
    (shot,) = replay(readings(page), dispute=Dispute(at_px=(530, 1500))).shots
    assert (shot.verdict, shot.sure) == ("missed", True)
    assert "tank 1" not in shot.reason


@pytest.mark.parametrize(("name", "shown"), [("Zoë", "Zoë"), ("Ελένη", "Ελένη"), ("Юрій", "Юрій"), ("小明", "Red")])
def test_a_card_has_the_players_name_or_else_the_sides_colour(name, shown):
    page = [replace(tank, colour=RED) if tank.style == "open" else tank for tank in opposed()]
    record = replay(readings(page, [open_fires(colour=RED)]), side_names={"open": name})
    card = shot_wording(record, record.turns[0], record.shots[0], record.photos[1].page)
    assert card.subtitle == f"Turn 1: {shown} fired from tank 1"
    assert can_be_written(all_of(card))


def test_every_doubt_and_cause_has_words_and_none_is_jargon():
    assert (set(words.DOUBTS), set(words.CAUSES)) == (set(Why), set(Cause))
    assert not re.search("vacated|runner-up", " ".join([*words.DOUBTS.values(), *words.CAUSES.values()]))


def test_an_unsure_card_has_a_yellow_banner():
    record = replay(readings(opposed(), [open_fires(HAIRLINE_MISS)]))
    picture = as_source(np.full((2970, 2100, 3), 230, np.uint8), 0).load()
    card = shot_card(record, record.turns[0], record.shots[0], picture, record.photos[1].page).whole()
    assert (card.width, card.getpixel((5, 5))) == (WIDTH, YELLOW)


def test_the_card_of_a_line_deep_in_a_rock_shows_where_it_went_in():
    record = replay(readings(opposed(rock(50, 150, 20)), [open_fires(THROUGH)]))
    picture = as_source(np.full((2970, 2100, 3), 230, np.uint8), 0).load()
    card = shot_card(record, record.turns[0], record.shots[0], picture, record.photos[1].page)
    assert (card.loupe.centre_mm, card.wording.figure) == (pytest.approx((50, 130), abs=0.5), "")


def test_with_no_pick_the_few_shots_near_a_tank_lead_in_a_dozen_lines():
    shooters = [circle(x, 30) for x in range(20, 200, 12)]
    targets = [circle(x, 260, "filled") for x in range(20, 200, 12)]
    shots = [open_fires(4 if x % 24 == 8 else 6.05, x) for x in range(20, 200, 12)]
    lines = list(dispute_lines(replay(readings([*shooters, *targets, *shots]), dispute=Dispute())))
    assert len(lines) <= 12
    assert all("0.80 mm" in line for line in lines[1:8])
    assert "browser" in lines[-1]


def test_the_numbers_of_shots_along_one_line_do_not_cover_each_other():
    paths = [np.linspace((0, aside), (900, aside), 90) for aside in range(6)]
    places = np.array(number_places(paths, np.array([[450.0, 0]])))
    apart = np.linalg.norm(places[:, None] - places, axis=2) + 1000 * np.eye(6)
    assert apart.min() > 2 * NUMBER_PX
