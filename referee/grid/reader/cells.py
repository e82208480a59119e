"""The ink in each cell of a straightened board, including the ring of cells beyond its outermost lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.grid.board import Cell
from referee.grid.reader.ruling import without_ruling
from referee.grid.reader.straighten import CELL_PX, Straightened
from referee.grid.reader.symbols import symbol_in

FAINTEST_MARK = 0.05  # any fainter is the paper's grain
STROKE_SHARE = 0.45  # of a mark's darkness: the edge of its strokes, which leaves out a ghost beneath
SMALLEST_MARK_PX = 0.2 * CELL_PX
CORE_PIXELS = round(0.7 * CELL_PX)  # even the smallest mark has this many pixels along the middle of its strokes
WIDEST_SKIP_PX = 9  # pieces this near each other are one mark
LONGEST_SPILL_PX = 0.3 * CELL_PX  # of a neighbour's mark, over the line
OUTER_REACH = 1.35  # in cells: how far beyond the last line the middle of a mark may lie


@dataclass(frozen=True, eq=False)
class Ink:
    symbol: str | None  # None if it is no X, O or crater
    darkness: float
    centre_px: Array
    size_px: float
    touches_line: bool


def _crossed_count(paths: list[Array], shape: tuple[int, ...]) -> Array:
    """How many of the lines lie above each pixel. Past its ends a line runs on at its overall slope."""
    xs, count = np.arange(shape[1]), np.zeros(shape, np.int16)
    for path in paths:
        slope = np.polyfit(*path.T, 1)[0]
        beyond = xs - np.clip(xs, path[0, 0], path[-1, 0])
        count += np.arange(shape[0])[:, None] > np.interp(xs, *path.T) + slope * beyond
    return count


def _pieces(mask: Array) -> list[Array]:
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    return [labels == label for label in range(1, count)]


def _extent_px(mask: Array) -> float:
    return float(max(cv2.boundingRect(mask.astype(np.uint8))[2:]))


def _core_darkness(values: Array) -> float:
    return float(np.sort(values)[-min(CORE_PIXELS, len(values)) :].mean(dtype=float)) if len(values) else 0.0


def _mark_among(ink: Array, dark: Array, beside_line: Array, nearness: Array) -> Array | None:
    """The cell's main cluster of ink, without specks and without what spills in from next door."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    touching = np.bincount(labels[beside_line], minlength=count) > 0
    inward = np.bincount(labels[~beside_line], minlength=count) > boxes[:, 4] * 0.4
    keep = (boxes[:, 4] > 5) & (~touching | inward & (boxes[:, 2:4].max(axis=1) > LONGEST_SPILL_PX))
    kept = keep[labels] & ink
    joined = cv2.dilate(kept.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (WIDEST_SKIP_PX,) * 2))
    clusters = [cluster for piece in _pieces(joined) if _extent_px(cluster := piece & kept) >= SMALLEST_MARK_PX]
    return max(clusters, key=lambda cluster: float((dark * nearness)[cluster].sum()), default=None)


def _ink_in(dark: Array, beside_line: Array, nearness: Array, origin_px: Array) -> Ink | None:
    level = _core_darkness(dark[~beside_line & (nearness > 0.5)])
    if level < FAINTEST_MARK:
        return None
    mark = _mark_among(dark > STROKE_SHARE * level, dark, beside_line, nearness)
    if mark is None or np.median(nearness[mark]) < 0.5:
        return None
    centre = np.argwhere(mark).mean(axis=0)[::-1] + origin_px
    symbol_in.last = None  # DBG
    ink = Ink(symbol_in(mark), _core_darkness(dark[mark]), centre, _extent_px(mark), bool(mark[beside_line].any()))
    object.__setattr__(ink, "dbg", (symbol_in.last, mark, origin_px))  # DBG
    return ink


def ink_by_cell(board: Straightened) -> dict[Cell, Ink]:
    """Row 0 lies above the first line, and column 0 to the left of it."""
    shape = board.dark.shape
    rows = _crossed_count(board.across, shape)
    columns = _crossed_count([path[:, ::-1] for path in board.down], shape[::-1]).T
    dark = without_ruling(board.dark, board.on_lines) * ~board.on_lines
    beside_line = cv2.dilate(board.on_lines.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    inner = cv2.convexHull(np.rint(board.nodes_px).astype(np.int32).reshape(-1, 2))
    outside = cv2.distanceTransform(cv2.fillConvexPoly(np.ones(shape, np.uint8), inner, 0), cv2.DIST_C, 3)
    nearness = np.clip(0.5 + 2 * (OUTER_REACH - outside / CELL_PX), 0, 1)
    found = {}
    for row, column in np.ndindex(len(board.across) + 1, len(board.down) + 1):
        inside = (rows == row) & (columns == column)
        left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
        window = slice(top, top + height), slice(left, left + width)
        if ink := _ink_in(dark[window] * inside[window], beside_line[window], nearness[window], np.array([left, top])):
            found[Cell(row, column)] = ink
    return found
