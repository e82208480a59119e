"""The chance that a call is right, and its fit."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from calibration.chance.calls import Call
from calibration.chance.fit import fitted
from referee.model.doubts import Why
from referee.model.record import Correction
from referee.rules.chance import RISKS, SURE_CHANCE, Clues, Signs
from tests.shapes import HAIRLINE_GRAZE, THROUGH, circle, game, open_fires, opposed, rock, stroke, whys


def call(*marks, line=None):
    (shot,) = game(opposed(*marks), [line or open_fires(THROUGH)]).shots
    return shot


def test_the_chance_rises_with_the_margin_and_a_call_is_sure_from_one_chance_on():
    shots = [call(line=open_fires(aside)) for aside in np.arange(3.21, 3.4, 0.01)]
    chances = [shot.chance for shot in shots]
    assert chances == sorted(chances)
    assert chances[0] < 0.9 < SURE_CHANCE < chances[-1]
    assert all(shot.sure == (shot.chance >= SURE_CHANCE) == (not shot.doubts) for shot in shots)


def test_a_plain_block_by_a_rock_with_no_sharp_edge_is_unsure_and_says_why():
    sharp = rock(50, 150)
    shots = [call(one) for one in (sharp, replace(sharp, errors_mm=sharp.errors_mm + 0.8))]
    assert [(shot.verdict, shot.sure) for shot in shots] == [("blocked", True), ("blocked", False)]
    assert whys(shots[1]) == [Why.HARD_TO_READ]
    assert "hard to read" in shots[1].reason


def test_near_misses_that_are_each_sure_add_up_to_an_unsure_call():
    aside = next(aside for aside in np.arange(3.21, 3.5, 0.002) if call(line=open_fires(aside)).sure) + 0.002
    others = [circle(50, y, "filled") for y in (200, 220, 240)]
    shot = call(*others, *(circle(x, 30) for x in (80, 100, 120)), line=open_fires(aside))
    assert (shot.verdict, shot.sure, whys(shot)) == ("missed", False, [Why.HAIRLINE])


def test_a_persons_word_has_no_chance():
    word = Correction(kind="verdict", photo="photo1", at_px=(532, 2600), value="missed")
    (shot,) = game(opposed(), [open_fires(HAIRLINE_GRAZE)], corrections=[word]).shots
    assert (shot.decided_by, shot.sure, shot.chance) == ("person", True, None)


@pytest.mark.parametrize("why", Why)
def test_no_call_with_a_doubt_is_sure(why):
    assert RISKS.chance(Clues((), frozenset({why}), Signs())) < SURE_CHANCE


def test_a_clean_short_shot_is_sure():
    assert call(line=stroke((50, 33), (52, 75))).sure


def test_the_fit_finds_the_risks_that_made_its_calls():
    rng, signs = np.random.default_rng(0), dict.fromkeys(Signs._fields, 0.0) | {"weak_tank": 3.0}
    doubts = {**RISKS.doubts, Why.SLIVER: 0.5}
    true = msgspec.structs.replace(RISKS, margins={"edge": (1.2, 1.0), "end": (2, 1)}, misreading=-4, signs=signs)
    true = msgspec.structs.replace(true, doubts=doubts)
    clues = [
        Clues((("edge", rng.uniform(0, 6)),), frozenset([Why.SLIVER][: n % 10 == 0]), Signs(weak_tank=n % 3 / 2))
        for n in range(3000)
    ]
    found = fitted([Call("game", 0, "", 0, one, rng.random() < true.chance(one), True, None) for one in clues])
    assert max(abs(found.chance(one) - true.chance(one)) for one in clues) < 0.07
