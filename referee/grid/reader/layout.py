"""How far a board extends: which of its edges are boxed and which are open, and where each cell lies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from referee.grid.board import FEWEST_CELLS, Cell
from referee.grid.reader.lattice import Lattice
from referee.model.curves import Array

# How far the lines run on past the last one that they cross, in cells.
LEAST_OPEN = 0.25  # less is the overshoot of a box, whatever is written beyond it
USUALLY_OPEN = 0.45
SURELY_OPEN = 0.7
STRAY_CELLS = 0.35  # the middle of a mark may lie this far beyond an open edge's cell
TELLING_MARKS = 4  # with this many, and none beyond the outer lines, those lines are probably a box


def _index_among(paths: Sequence[Array], along: float, aside: float, cell_px: float) -> float:
    """0 on the first line, 1 on the next, and so on; beyond the outer ones, in cells."""
    places = np.sort([np.interp(along, *path.T) for path in paths])
    beyond = aside - np.clip(aside, places[0], places[-1])
    return float(np.interp(aside, places, np.arange(len(places))) + beyond / cell_px)


def place_of(lattice: Lattice, point_px: Array) -> Array:
    """(row, column), counted in lines. The lattice is upright."""
    (x, y), (width, height) = point_px, lattice.cell_px
    row = _index_among([line.path_px for line in lattice.across], x, y, height)
    return np.array([row, _index_among([line.path_px[:, ::-1] for line in lattice.down], y, x, width)])


@dataclass(frozen=True, eq=False)
class Layout:
    lattice: Lattice
    is_open: Array  # as the lattice's overhangs

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = np.add(self.lattice.nodes_px.shape[:2], self.is_open.sum(axis=0) - 1).tolist()
        return rows, columns

    def cell_at(self, place: Array) -> Cell | None:
        last = np.subtract(self.lattice.nodes_px.shape[:2], 1)
        reach = self.is_open * (np.maximum(self.lattice.overhangs, 1) + STRAY_CELLS)
        if (place < -reach[0]).any() or (place > last + reach[1]).any():
            return None
        row, column = np.clip(np.floor(place) + self.is_open[0], 0, np.subtract(self.shape, 1)).astype(int).tolist()
        return Cell(row, column)

    @property
    def corners_px(self) -> Array:
        """Of every cell, by (row, column). An open edge is closed about where its lines end."""
        corners = self.lattice.nodes_px
        reach = np.clip(self.lattice.overhangs, 0.7, 1.5) * self.lattice.cell_px[::-1]
        for end, axis in np.argwhere(self.is_open):
            outward = np.eye(2)[1 - axis] * reach[end, axis] * (1 if end else -1)
            rim = np.take(corners, [-end], axis) + outward
            corners = np.concatenate([corners, rim] if end else [rim, corners], axis)
        return corners


def layout_of(lattice: Lattice, marked_places: Sequence[Array]) -> Layout:
    counts = np.array(lattice.nodes_px.shape[:2])
    places = np.reshape(marked_places, (-1, 2))
    beyond = np.stack([-places, places - (counts - 1)], axis=1)
    beyond = beyond[beyond.max(axis=(1, 2), initial=0) < 1 + STRAY_CELLS]
    has_mark, reach = (beyond > 0.1).any(axis=0), lattice.overhangs
    looks_boxed = len(beyond) >= TELLING_MARKS and not has_mark.any()
    like_the_rest = np.median(reach) > (SURELY_OPEN if looks_boxed else USUALLY_OPEN)
    is_open = (reach > SURELY_OPEN) | (reach > LEAST_OPEN) & (has_mark | like_the_rest) | has_mark & like_the_rest
    for axis in (0, 1):  # a board has at least three cells each way, so too few lines cannot be a box
        for end in np.argsort(-reach[:, axis]):
            is_open[end, axis] |= counts[axis] - 1 + is_open[:, axis].sum() < FEWEST_CELLS
    return Layout(lattice, is_open)
