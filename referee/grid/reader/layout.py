"""How far a board extends: which of its edges are boxed and which are open, and whether all of it shows."""

from collections.abc import Collection

import cv2
import numpy as np

from referee.curves import Array
from referee.grid.board import FEWEST_CELLS, Cell
from referee.grid.reader.lines import sampled
from referee.grid.reader.straighten import CELL_PX, Straightened

# How far the lines run on past the last one that they cross, in cells.
LEAST_OPEN = 0.25  # less is the overshoot of a box, whatever is written beyond it
USUALLY_OPEN = 0.45
SURELY_OPEN = 0.65
LONGEST_OVERHANG = 2.4  # further, and a line was missed, or these lines are the paper's own
UNSEEN_EDGE = 0.35  # the side of a cell counts as unseen if less of it shows than this


def overhangs(board: Straightened) -> Array:
    """At the top, bottom, left and right."""
    nodes = board.nodes_px
    reaches = (
        nodes[0, :, 1] - [path[0, 1] for path in board.down],
        [path[-1, 1] for path in board.down] - nodes[-1, :, 1],
        nodes[:, 0, 0] - [path[0, 0] for path in board.across],
        [path[-1, 0] for path in board.across] - nodes[:, -1, 0],
    )
    return np.array([np.median(reach) for reach in reaches]) / CELL_PX


def extent(board: Straightened, marked: Collection[Cell]) -> tuple[range, range]:
    """The rows and columns that belong to the board, numbered as in `ink_by_cell`."""
    last_row, last_column = len(board.across), len(board.down)
    rows, columns = {cell.row for cell in marked}, {cell.column for cell in marked}
    has_mark = np.array([0 in rows, last_row in rows, 0 in columns, last_column in columns])
    reach = overhangs(board)
    like_the_rest = np.median(reach) > USUALLY_OPEN
    is_open = (reach > SURELY_OPEN) | (reach > LEAST_OPEN) & (has_mark | like_the_rest)
    is_open |= has_mark & like_the_rest
    is_open |= np.repeat([last_row < FEWEST_CELLS, last_column < FEWEST_CELLS], 2)  # two lines box no board
    top, bottom, left, right = is_open.tolist()
    return range(1 - top, last_row + bottom), range(1 - left, last_column + right)


def unseen_sides(board: Straightened, line_darkness: float) -> int:
    """How many sides of cells are missing from lines that should pass there."""
    darkest_near = cv2.dilate(board.dark, np.ones((5, 5), np.uint8))
    unseen = 0
    for paths, nodes, axis in ((board.across, board.nodes_px, 0), (board.down, board.nodes_px.swapaxes(0, 1), 1)):
        for path, crossings in zip(paths, nodes[..., axis], strict=True):
            inked = path[sampled(darkest_near, path) > 0.25 * line_darkness, axis]
            step = np.ptp(path[:, axis]) / len(path)
            ordered = np.sort(crossings)
            unseen += int((np.histogram(inked, ordered)[0] * step < UNSEEN_EDGE * np.diff(ordered)).sum())
    return unseen
