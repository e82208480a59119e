"""Rectangles of a flat page for the marks network to read. Its time goes by area, and a turn touches little."""

from dataclasses import dataclass

import numpy as np

from referee.model.curves import Array

CELL_PX = 16
BLOCK_PX = 32  # the network halves its picture five times
LARGEST_PX = 600 * 600  # a larger area is read in pieces, to bound the memory
WORTH_HALVING_PX = 320 * 320
COST_OF_A_RUN_PX = 5000  # starting the network takes as long as reading this many pixels

Window = tuple[slice, slice]
Box = tuple[int, int, int, int]  # top, bottom, left and right, in cells


@dataclass(frozen=True)
class Region:
    """The network is shown `shown`, and believed within `own`."""

    own: Window
    shown: Window

    @property
    def own_within_shown(self) -> Window:
        rows, columns = (
            slice(own.start - shown.start, own.stop - shown.start)
            for own, shown in zip(self.own, self.shown, strict=True)
        )
        return rows, columns


def _shown_px(cells: Array | int, context_px: int) -> Array:
    extent: Array = -(-(np.asarray(cells) * CELL_PX + 2 * context_px) // BLOCK_PX) * BLOCK_PX
    return extent


def _costs_of_first_rows(wanted: Array, context_px: int) -> Array:
    """Of reading the first row, the first two, and so on. The first row has a wanted cell."""
    so_far = np.logical_or.accumulate(wanted, axis=0)
    widths = so_far.shape[1] - so_far[:, ::-1].argmax(axis=1) - so_far.argmax(axis=1)
    heights = np.maximum.accumulate(wanted.any(axis=1) * np.arange(1, len(wanted) + 1))
    costs: Array = _shown_px(widths, context_px) * _shown_px(heights, context_px) + COST_OF_A_RUN_PX
    return costs


def _boxes(wanted: Array, top: int, left: int, context_px: int) -> tuple[int, list[Box]]:
    """The cost of reading some boxes, and the boxes. One is cut in two for as long as that leaves less to read."""
    rows, columns = np.flatnonzero(wanted.any(axis=1)), np.flatnonzero(wanted.any(axis=0))
    wanted = wanted[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    top, left = top + int(rows[0]), left + int(columns[0])
    whole = int(_shown_px(len(wanted), context_px) * _shown_px(wanted.shape[1], context_px)) + COST_OF_A_RUN_PX
    uncut, cuts = (whole, [(top, top + len(wanted), left, left + wanted.shape[1])]), []
    for axis, cells in enumerate((wanted, wanted.T)):
        if len(cells) > 1:
            costs = _costs_of_first_rows(cells, context_px)[:-1] + _costs_of_first_rows(cells[::-1], context_px)[-2::-1]
            cuts.append((int(costs.min()), axis, int(costs.argmin()) + 1))
    cost, axis, at = min(cuts, default=(whole, 0, 0))
    if cost >= whole:
        if whole < WORTH_HALVING_PX:
            return uncut
        axis = int(np.argmax(wanted.shape))  # one cut gains nothing, but the cuts after it may
        at = wanted.shape[axis] // 2
    first, second = np.split(wanted, [at], axis)
    first_cost, first_boxes = _boxes(first, top, left, context_px)
    second_cost, second_boxes = _boxes(second, top + at * (axis == 0), left + at * (axis == 1), context_px)
    is_better = first_cost + second_cost < whole or whole > LARGEST_PX
    return (first_cost + second_cost, first_boxes + second_boxes) if is_better else uncut


def count_per_cell(mask: Array) -> Array:
    rows, columns = mask.shape
    padded = np.pad(mask.view(np.uint8), ((0, -rows % CELL_PX), (0, -columns % CELL_PX)))
    bands = padded.reshape(-1, CELL_PX, padded.shape[1]).sum(axis=1, dtype=np.uint8)
    return np.asarray(bands.reshape(len(bands), -1, CELL_PX).sum(axis=2, dtype=np.uint16))


def cells_of(mask: Array) -> Array:
    """Which cells hold any of a mask."""
    return count_per_cell(mask) > 0


def regions_over(wanted: Array, shape: tuple[int, ...], context_px: int) -> list[Region]:
    """Regions whose own parts cover the wanted cells of a page, and do not overlap."""

    def span(first: int, stop: int, extent: int) -> tuple[slice, slice]:
        own = slice(first * CELL_PX, min(stop * CELL_PX, extent))
        whole = extent + -extent % BLOCK_PX
        shown = min(int(_shown_px(stop - first, context_px)), whole)
        start = int(np.clip(own.start - (shown - (stop - first) * CELL_PX) // 2, 0, whole - shown))
        return own, slice(start, start + shown)

    regions = []
    for top, bottom, left, right in _boxes(wanted, 0, 0, context_px)[1] if wanted.any() else ():
        rows, columns = span(top, bottom, shape[0]), span(left, right, shape[1])
        regions.append(Region((rows[0], columns[0]), (rows[1], columns[1])))
    return regions
