"""Which marks still count, and which were rubbed out."""

from referee.grid.board import Cell
from referee.grid.reader.cells import Ink

GHOST_SHARE = 0.45  # of the board's firm marks: rubbing leaves up to about a third, a light hand gives over a half
PALE_PEN_SHARE = 0.3  # a side that is this dark throughout has a paler pen
DARKEST_GHOST = 0.27  # no eraser leaves more, however black the other marks are
LINE_SHARE = 0.3  # pencil beside the lines of a pen; it sets the standard on a board with no firm mark


def _firm(darknesses: list[float]) -> float:
    """The upper end, but not one mark that was gone over twice."""
    ordered = sorted(darknesses, reverse=True)
    return max(ordered[min(1, len(ordered) - 1)], 0.8 * ordered[0]) if ordered else 0.0


def without_ghosts(inks: dict[Cell, Ink], line_darkness: float) -> dict[Cell, Ink]:
    firm = max(_firm([ink.darkness for ink in inks.values() if ink.symbol]), LINE_SHARE * line_darkness)

    def counts(ink: Ink) -> bool:
        if ink.darkness > GHOST_SHARE * firm:
            return True
        own_kind = _firm([other.darkness for other in inks.values() if other.symbol == ink.symbol])
        is_pale_pen = ink.darkness > 0.6 * own_kind and own_kind > PALE_PEN_SHARE * firm
        return ink.symbol is not None and (is_pale_pen or ink.darkness > DARKEST_GHOST)

    return {cell: ink for cell, ink in inks.items() if counts(ink)}
