"""Which marks still count, and which were rubbed out."""

from collections.abc import Sequence

import numpy as np

from referee.grid.board import CRATER, SIDES
from referee.grid.reader.marks import Mark

# Darkness against a firm mark. Rubbing leaves up to about a third; a light hand gives over a half.
GHOST_SHARE = 0.48
DOUBTFUL_SHARES = (0.38, 0.58)
PALEST_PEN = 0.4  # against the darkest: the standard for a mark made with another pen goes no lower
OTHER_HUE = 0.4  # two inks are different pens if one colour's share of their darkness differs by this much
CLEAR_MARK = 0.5  # the chance above which a mark may set the standard


def _firm(marks: Sequence[Mark]) -> float:
    """The upper end of their darkness, but not one mark that was gone over twice."""
    ordered = sorted((mark.darkness for mark in marks), reverse=True)
    return max(ordered[min(max(1, len(ordered) // 8), len(ordered) - 1)], 0.85 * ordered[0]) if ordered else 0.0


def _are_alike(first: Mark, second: Mark) -> bool:
    return bool(np.abs(first.ink / first.darkness - second.ink / second.darkness).max() < OTHER_HUE)


def _has_a_paler_pen(side: str, clear: Sequence[Mark], firmest: float) -> bool:
    """A side that is pale throughout has lost all its tanks only if the rest of the board shows signs of play."""
    own = [mark for mark in clear if mark.symbol == side]
    if _firm(own) > DOUBTFUL_SHARES[1] * firmest:
        return True
    others = (mark for mark in clear if mark.symbol != side)
    return len(own) > 1 and not any(mark.symbol == CRATER or mark.darkness < GHOST_SHARE * firmest for mark in others)


def strengths(marks: Sequence[Mark]) -> list[float]:
    """How dark each mark is against a firm one of the same pen."""
    clear = [mark for mark in marks if mark.chance > CLEAR_MARK] or marks
    firmest = _firm(clear)
    own_pens = [side for side in SIDES if _has_a_paler_pen(side, clear, firmest)]

    def standard(mark: Mark) -> float:
        peers = [other for other in clear if mark.symbol not in own_pens or other.symbol == mark.symbol]
        if mark.chance > CLEAR_MARK and mark.is_traced:
            peers = [other for other in peers if _are_alike(mark, other)]
        return max(_firm(peers), PALEST_PEN * firmest)

    return [mark.darkness / standard(mark) for mark in marks]
