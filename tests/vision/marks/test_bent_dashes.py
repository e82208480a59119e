"""A dash need not be straight."""

import numpy as np
import pytest

from referee.model.curves import heading
from referee.model.shapes import Dash
from referee.vision.marks.dashes import _with_bent_ones_whole
from tests.vision.sketch import BLUE
from tests.vision.test_landscapes import five_a_side


@pytest.mark.parametrize("sides", [(1, 1, 1, 1), (1, -1, 1, -1)], ids=["hops", "waves"])
def test_each_bent_dash_counts_once(sides):
    sketch, shares = five_a_side(), np.linspace(0, 1, 12)
    sketch.read()
    for top, side in zip((23, 30, 37, 44), sides, strict=True):
        sketch.line(*np.column_stack([50 + 1.4 * side * np.sin(np.pi * shares), top + 5 * shares]), ink=BLUE)
    sketch.tank(50, 54, 3.4, ink=BLUE)
    sketch.read()
    (turn,) = sketch.match.record().turns
    assert len(turn.moves[0].dashes_mm) == 4 and not turn.flags


@pytest.mark.parametrize(("degrees", "confidence", "count"), [(30, 0.8, 1), (75, 0.8, 2), (30, 0.97, 2)])
def test_dashes_that_cross_near_their_ends_are_one_only_if_ill_fitted_and_nearly_in_line(degrees, confidence, count):
    along = np.linspace(-2.6, 0.7, 12)[:, None]
    dashes = [Dash(along * way, confidence=confidence) for way in heading(np.radians([0, 180 + degrees]))]
    assert len(_with_bent_ones_whole(dashes)) == count
