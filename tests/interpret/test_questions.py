"""What the page leaves open is asked once, and the answer is a correction."""

from dataclasses import replace

import numpy as np
import pytest

from referee.model.correcting import Correcting
from referee.model.doubts import Why
from referee.model.errors import BadRequest
from referee.model.shapes import InkBox
from referee.replay import replay
from tests.interpret.test_scenery import GREEN, armies, figure, rounds
from tests.shapes import WIDE, flags, open_fires, opposed, readings, states, stroke, trail, whys

TREES = [figure(x, y, 1.3, colour=GREEN) for x, y in ((50, 190), (120, 90), (20, 210), (190, 90))]
WOOD = [figure(x, 150, colour=GREEN) for x in (40, 50, 60)]


def answered(seen, value):
    return replay(seen, [Correcting(replay(seen), seen).answer(value)])


@pytest.mark.parametrize("figures", [TREES, WOOD], ids=["scattered", "in a row like a third side"])
@pytest.mark.parametrize(("value", "verdict"), [("tanks", "destroyed"), ("rocks", "blocked"), ("drawing", "missed")])
def test_one_answer_settles_all_the_doubtful_figures(figures, value, verdict):
    seen = readings(armies(*figures), [stroke((50, 33), (50, 220))])
    (question,) = replay(seen).questions
    assert sorted(question.at_mm) == sorted(tuple(one.centre_mm.round(2)) for one in figures)
    record = answered(seen, value)
    assert (record.questions, record.unmatched_corrections) == ([], [])
    assert (len(states(record)) - 10, len(record.rocks)) == tuple(
        len(figures) * (value == v) for v in ("tanks", "rocks")
    )
    assert (record.shots[0].verdict, record.shots[0].sure) == (verdict, True)


def test_nothing_is_asked_of_a_plain_map_or_of_small_letters():
    seen = readings(armies(*(figure(x, 12, 0.6) for x in (15, 20, 25))), *rounds(1))
    assert replay(seen).questions == []
    with pytest.raises(BadRequest, match="None is open"):
        answered(seen, "rocks")


def test_the_papers_size_settles_the_dashes_and_every_other_length():
    long = (9.5, 9.5)
    seen = readings(opposed(), [*trail(50, 30, long)], trail(50, 260, long, way=(0, -1), style="filled"))
    assert [question.kind for question in replay(seen).questions] == ["paper"]
    a4, a5 = answered(seen, "A4"), answered(seen, "a5")
    assert [flag.sure for turn in a4.turns for flag in turn.flags] == [True] * 4
    assert (flags(a5), a5.turns[0].moves[0].dashes_mm, a5.photos[0].page.size_mm[1]) == ([], [6.7, 6.7], 210)
    assert not any(record.questions or record.notes or record.unmatched_corrections for record in (a4, a5))
    assert np.allclose(a5.photos[0].page.corners_px, a4.photos[0].page.corners_px, atol=0.1)
    fix = Correcting(a5, seen).circle("F2", "disabled")
    assert states(replay(seen, [*a5.corrections, fix]))["F2"] == "disabled"


def test_a_missing_army_is_said():
    first, second = readings(armies()[:5], [open_fires(WIDE)])
    assert replay([first]).notes == []
    assert "Only one army" in replay([first, replace(second, new_ink=(InkBox("shot", (50, 33, 62, 285)),))]).notes[0]


@pytest.mark.parametrize("is_short", [True, False])
def test_a_shot_through_ink_that_may_be_a_short_armys_tank_is_unsure(is_short):
    first, second = readings(
        [*armies()[:5], *armies()[6:], *[figure(175, 260, style="filled")] * (not is_short)], [open_fires()]
    )
    (shot,) = replay([replace(first, new_ink=(InkBox("other", (45, 256, 55, 264)),)), second]).shots
    assert whys(shot) == [Why.UNEXPLAINED_INK] * is_short
