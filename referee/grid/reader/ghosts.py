"""Which marks still count, and which were rubbed out."""

from collections.abc import Sequence

from referee.grid.reader.marks import Mark

# Darkness against the board's firm marks. Rubbing leaves up to about a third; a light hand gives over a half.
GHOST_SHARE = 0.45
DOUBTFUL_SHARES = (0.38, 0.52)
PALE_PEN_SHARE = 0.2  # a symbol that is nowhere darker than this is all ghosts, however many there are
CLEAR_MARK = 0.5  # the chance above which a mark may set the standard


def _firm(marks: Sequence[Mark]) -> float:
    """The upper end of their darkness, but not one mark that was gone over twice."""
    ordered = sorted((mark.darkness for mark in marks), reverse=True)
    return max(ordered[min(max(1, len(ordered) // 5), len(ordered) - 1)], 0.65 * ordered[0]) if ordered else 0.0


def strengths(marks: Sequence[Mark]) -> list[float]:
    """How dark each mark is against a firm one of the same pen. Each side may have a pen of its own."""
    clear = [mark for mark in marks if mark.chance > CLEAR_MARK] or marks
    kinds = {mark.symbol: _firm([other for other in clear if other.symbol == mark.symbol]) for mark in marks}
    firmest = max([*kinds.values(), 1e-3])
    standards = {symbol: firm if firm > PALE_PEN_SHARE * firmest else firmest for symbol, firm in kinds.items()}
    return [mark.darkness / standards[mark.symbol] for mark in marks]
