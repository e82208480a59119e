"""Smoke that is drawn as little figures, which look like tanks."""

from dataclasses import replace

import numpy as np
import pytest

from tests.shapes import circle, five_a_side, flags, game, states, stroke, trail

GRAZE, ANSWER = stroke((30, 33), (27, 60), (27, 290)), stroke((170, 262), (190, 100))
ONE_DISABLED = ["alive"] * 9 + ["disabled"]


def puff(x, y, size=1.0, billows=0.0):
    plain = circle(x, y)
    swell = size * (1 + billows * np.sin(np.linspace(0, 14 * np.pi, len(plain.points_mm), endpoint=False)))
    return replace(plain, points_mm=plain.centre_mm + (plain.points_mm - plain.centre_mm) * swell[:, None])


SMOKE = {
    "a ring": [circle(22, 259)],
    "a spiral": [circle(22, 259, "filled")],
    "a cloud on the line": [puff(26.5, 258, billows=0.1)],
    "a row of puffs": [puff(23, 262, 0.5), puff(18, 259.5, 0.7)],
}


@pytest.mark.parametrize("is_in_its_photo", [True, False])
@pytest.mark.parametrize("smoke", SMOKE.values(), ids=SMOKE)
def test_smoke_beside_a_graze_is_no_new_tank(is_in_its_photo, smoke):
    record = game(five_a_side(), [GRAZE, *smoke * is_in_its_photo], [ANSWER, *smoke * (not is_in_its_photo)])
    assert sorted(states(record).values()) == ONE_DISABLED
    assert (flags(record), [shot.sure for shot in record.shots]) == ([], [True, True])
    assert not any(turn.moves for turn in record.turns)
    assert not any(photo.notes for photo in record.photos)


@pytest.mark.parametrize("name", ["a cloud on the line", "a row of puffs"])
def test_nor_is_it_one_on_a_finished_sheet(name):
    record = game([*five_a_side(), GRAZE, ANSWER, *SMOKE[name]])
    assert sorted(states(record).values()) == ONE_DISABLED


def test_a_tank_that_comes_by_dashes_to_stand_beside_a_graze_is_no_smoke():
    record = game(five_a_side(), [GRAZE], trail(65, 265, way=(-1, 0), lengths=(4, 5, 5), style="filled"))
    assert [len(move.dashes_mm) for turn in record.turns for move in turn.moves] == [3]
