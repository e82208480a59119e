"""The position that a straightened board shows, and how well its marks bear that out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.grid.board import CRATER, FREE, SIDES, Board, Cell
from referee.grid.reader import ghosts
from referee.grid.reader.lattice import Lattice
from referee.grid.reader.layout import Layout, layout_of, place_of
from referee.grid.reader.marks import Mark, marks_in
from referee.grid.reader.view import View
from referee.model.curves import Array

PRESENT = 0.4  # the chance from which a mark is taken to be there
SURELY_PRESENT = 0.6
SURE_SYMBOL = 0.75  # its share among the symbols
FIRM_LINES = 0.7  # the network's mean chance along them
ON_A_LINE_CELLS = 0.1  # a mark whose middle is this near a line is in neither cell
USUAL_OVERHANG_CELLS = 1.6
LONGEST_OVERHANG_CELLS = 1.9  # lines that run further have lost a crossing line, or are the paper's own


@dataclass(frozen=True, eq=False)
class Reading:
    board: Board
    alternatives: dict[Cell, str]  # the second-best reading of each doubtful cell
    rubbed_out: list[Cell]
    support: float  # about the number of marks that sit well in their cells, less those that do not
    view: View
    layout: Layout

    @property
    def merit(self) -> float:
        """Among readings with the same marks, the one with firm lines, and then the one with more."""
        lattice = self.layout.lattice
        lines = sum(line.firmness - 0.6 for line in lattice.lines)
        unexplained = lattice.lacks_a_line + (lattice.overhangs > LONGEST_OVERHANG_CELLS).sum()
        return float(self.support + 2 * lattice.firmness + np.tanh(lines / 8) - 0.7 * unexplained)

    @property
    def is_clean(self) -> bool:
        """Whether another look at the same lines could add nothing."""
        lattice, marks = self.layout.lattice, sum(symbol != FREE for symbol in "".join(self.board.rows))
        is_whole = not lattice.lacks_a_line and lattice.overhangs.max() < USUAL_OVERHANG_CELLS
        return bool(is_whole and lattice.firmness > FIRM_LINES and self.support > 0.7 * marks)

    @cached_property
    def outline_in_photo_px(self) -> Array:
        return self.view.in_the_photo(self.layout.corners_px[[0, 0, -1, -1], [0, -1, -1, 0]]).astype(np.float32)


def _best_two(mark: Mark, strength: float) -> tuple[str, str | None]:
    """What the cell holds, and what else it might if that is not sure."""
    palest, darkest = ghosts.DOUBTFUL_SHARES
    if strength < ghosts.GHOST_SHARE or mark.presence < PRESENT:
        return FREE, mark.symbol if strength > palest else None
    if mark.shares[-1] > SURE_SYMBOL:
        return FREE, mark.symbol
    if mark.shares[:-1].max() < SURE_SYMBOL * mark.shares[:-1].sum():
        return mark.symbol, mark.ranked[1]
    is_sure = strength > darkest and mark.presence > SURELY_PRESENT and mark.shares[-1] < 1 - SURE_SYMBOL
    return mark.symbol, None if is_sure else FREE


def _is_on_a_line(place: Array, lattice: Lattice) -> bool:
    nearest = np.clip(np.rint(place), 0, np.subtract(lattice.nodes_px.shape[:2], 1))
    return bool(np.abs(place - nearest).min() < ON_A_LINE_CELLS)


def reading_of(view: View, lattice: Lattice) -> Reading:
    places = {mark: place_of(lattice, mark.centre_px) for mark in marks_in(view)}
    layout = layout_of(lattice, [place for mark, place in places.items() if mark.chance > SURELY_PRESENT])
    cells = {mark: cell for mark, place in places.items() if (cell := layout.cell_at(place)) is not None}
    strengths = dict(zip(cells, ghosts.strengths(list(cells)), strict=True))
    symbols, alternatives, rubbed_out, support = dict[Cell, str](), dict[Cell, str](), [], 0.0
    for mark in sorted(cells, key=lambda mark: -mark.chance * min(strengths[mark], 0.7)):
        cell, (symbol, other) = cells[mark], _best_two(mark, strengths[mark])
        if cell in symbols:
            if symbol != FREE and mark.chance > SURELY_PRESENT:
                support -= mark.chance
                alternatives[cell] = symbol if symbol != symbols[cell] else FREE
            continue
        symbols[cell] = symbol
        if other:
            alternatives[cell] = other
        if symbol != FREE:
            support += mark.chance * (-0.5 if _is_on_a_line(places[mark], lattice) else 1)
        elif strengths[mark] < ghosts.GHOST_SHARE and mark.chance > PRESENT:
            rubbed_out.append(cell)
    craters = [cell for cell, symbol in symbols.items() if symbol == CRATER]
    if all(alternatives.get(cell) in SIDES for cell in craters):  # with no clear crater about, a tank is likelier
        for cell in craters:
            symbols[cell], alternatives[cell] = alternatives[cell], CRATER
    rows, columns = layout.shape
    board = Board((FREE * columns,) * rows).changed(symbols)
    return Reading(board, dict(sorted(alternatives.items())), rubbed_out, support, view, layout)
