"""A dash need not be straight."""

import numpy as np
import pytest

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
