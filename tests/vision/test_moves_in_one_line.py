"""A move that is one line is one dash, however it is drawn."""

import numpy as np
import pytest

from tests.vision.sketch import BLUE
from tests.vision.test_landscapes import five_a_side


def turn_after(lines, down_mm):
    """The middle tank goes by these lines, and fires straight on."""
    sketch = five_a_side()
    sketch.read()
    for line in lines:
        sketch.line(*line, ink=BLUE)
    sketch.tank(50, down_mm, 3.4, ink=BLUE)
    sketch.line((50, down_mm + 3.6), (50.4, 134), ink=BLUE)
    sketch.read()
    (turn,) = sketch.match.record().turns
    assert (turn.shot.verdict, turn.shot.shooter) == ("destroyed", turn.moves[0].tank)
    return turn


@pytest.mark.parametrize("length_mm", [16, 32])
@pytest.mark.parametrize("sway_mm, wave_mm", [(0, 1), (1.8, 12), (1.4, 6)], ids=["straight", "wavy", "like smoke"])
def test_it_is_flagged_though_the_shot_goes_straight_on(length_mm, sway_mm, wave_mm):
    along = np.linspace(0, length_mm, 100)
    line = np.column_stack([50 + sway_mm * np.sin(2 * np.pi * along / wave_mm), 22 + along])
    turn = turn_after([line], 26.2 + length_mm)
    assert [flag.kind for flag in turn.flags] == ["long_dash"]
    assert turn.moves[0].dashes_mm == [pytest.approx(np.hypot(*np.diff(line.T)).sum(), rel=0.25)]


def test_dashes_that_all_but_touch_are_no_such_line():
    turn = turn_after([[(50, top), (50, top + 5)] for top in (22.5, 28.7, 34.9, 41.1)], 50.5)
    assert not turn.flags and len(turn.moves[0].dashes_mm) == 4
