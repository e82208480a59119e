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
from tests.shapes import HAIRLINE_GRAZE, THROUGH, circle, game, open_fires, opposed, stroke, whys


def call(*marks, line=None):
    (shot,) = game(opposed(*marks), [line or open_fires(THROUGH)]).shots
    return shot


def test_the_chance_rises_with_the_margin_and_a_call_is_sure_from_one_chance_on():
    shots = [call(line=open_fires(aside)) for aside in np.arange(3.21, 3.4, 0.01)]
    chances, are_sure = [shot.chance for shot in shots], [shot.sure for shot in shots]
    assert (chances, are_sure) == (sorted(chances), sorted(are_sure))
    assert chances[0] < 0.9 < SURE_CHANCE < chances[are_sure.index(True)]
    assert all(shot.sure == (not shot.doubts) for shot in shots)


def test_a_plain_hit_by_a_line_that_is_hard_to_read_is_unsure_and_says_why():
    plain = open_fires(THROUGH)
    shots = [call(line=line) for line in (plain, replace(plain, confidence=0.2, errors_mm=plain.errors_mm + 0.1))]
    assert [(shot.verdict, shot.sure) for shot in shots] == [("destroyed", True), ("destroyed", False)]
    assert whys(shots[1]) == [Why.HARD_TO_READ]
    assert "hard to read" in shots[1].reason


def test_each_near_miss_takes_from_the_chance():
    others = [*(circle(50, y, "filled") for y in (200, 220)), *(circle(x, 30) for x in (80, 100))]
    one, three = (call(*marks, line=open_fires(3.23)).chance for marks in ((), others))
    assert three == pytest.approx(one**3, abs=0.03)


def test_a_persons_word_has_no_chance():
    word = Correction(kind="verdict", photo="photo1", at_px=(532, 2600), value="missed")
    (shot,) = game(opposed(), [open_fires(HAIRLINE_GRAZE)], corrections=[word]).shots
    assert (shot.decided_by, shot.sure, shot.chance) == ("person", True, None)


@pytest.mark.parametrize("why", Why)
def test_every_doubt_has_a_risk_that_no_sure_call_has(why):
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
    found = fitted([Call("game", "", one, rng.random() < true.chance(one), True, None) for one in clues])
    assert max(abs(found.chance(one) - true.chance(one)) for one in clues) < 0.07
