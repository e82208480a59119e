"""Ink only ever grows: the order of a sheet's photos is the one in which least of it has to vanish."""

from collections.abc import Mapping

import cv2
import numpy as np

from referee.curves import Array
from referee.sequence.glance import BARE, FAINT, GLANCE_PX_PER_MM, PLAIN, Glance, points_where
from referee.sequence.sheets import SheetPhotos
from referee.warp import fitted_homography

NEAR = np.ones((5, 5), np.uint8)  # in cells of 1 mm: ink this close is the same ink
TELLING_MM = 15.0  # of line: less is no reason to doubt the order that names or times give
PART_OF_THE_SHEET = 0.5


def _cells(sheet: SheetPhotos, number: int, glance: Glance) -> tuple[Array, Array]:
    """Per square mm of the sheet: where this photo plainly has ink; and 1 near any, -1 if bare, 0 if unseen."""
    columns, rows = np.ceil(sheet.target.glance.size_mm).astype(int).tolist()

    def carried(points: Array) -> Array:
        for mapping in sheet.ways[number]:
            points = mapping(points)
        return points

    def drawn(mask: Array) -> Array:
        places = np.round(carried(points_where(mask))).astype(int)
        places = places[((places >= 0) & (places < (columns, rows))).all(axis=1)]
        cells = np.zeros((rows, columns), np.uint8)
        cells[places[:, 1], places[:, 0]] = 1
        return cells

    levels = glance.levels
    lattice = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), axis=-1).reshape(-1, 2) * glance.size_mm
    to_cells = fitted_homography(lattice * GLANCE_PX_PER_MM, carried(lattice))
    seen = cv2.warpPerspective((levels >= BARE).view(np.uint8), to_cells, (columns, rows), flags=cv2.INTER_NEAREST)
    says = np.where(cv2.dilate(drawn(levels >= FAINT), NEAR), 1, -cv2.erode(seen, NEAR).astype(np.int8))
    return drawn(levels == PLAIN).ravel(), says.astype(np.int8).ravel()


class Growth:
    """Each place was inked at some moment. An order costs the photos that disagree with the best such moment."""

    def __init__(self, sheet: SheetPhotos, glances: Mapping[int, Glance]) -> None:
        self.numbers = sorted(sheet.ways)
        plain, says = map(np.array, zip(*(_cells(sheet, n, glances[n]) for n in self.numbers), strict=True))
        self._is_part = (says != 0).mean(axis=1) < PART_OF_THE_SHEET
        telling = plain.any(axis=0) & (says < 0).any(axis=0)
        self._says = says[:, telling].astype(np.int16)
        # A line falls in other cells from photo to photo; this keeps its weight at its length.
        self._weights = plain[:, telling].sum(axis=0) / (self._says > 0).sum(axis=0)

    def _costs_of_places(self, photo: int, others: list[int]) -> Array:
        """For each place among the others, up to a constant."""
        totals = np.cumsum(np.pad(self._says[others], ((1, 0), (0, 0))), axis=0)
        before, after = np.minimum.accumulate(totals), np.minimum.accumulate(totals[::-1])[::-1]
        costs: Array = np.minimum(before, after + self._says[photo]) @ self._weights
        return costs

    def _improved(self, order: list[int], least_gain_mm: float) -> list[int]:
        """Moves one photo at a time, for as long as that helps."""
        order, moved = list(order), True
        while moved:
            moved = False
            for photo in list(order):
                place = order.index(photo)
                order.remove(photo)
                costs = self._costs_of_places(photo, order)
                if costs[place] - costs.min() > least_gain_mm:
                    place, moved = int(costs.argmin()), True
                order.insert(place, photo)
        return order

    def order(self) -> list[int]:
        """The photos' numbers. They stay in order unless the ink says otherwise."""
        claimed = list(range(len(self.numbers)))
        if self._improved(claimed, TELLING_MM) == claimed:
            return self.numbers
        fullness = self._says @ self._weights
        order = self._improved(sorted((i for i in claimed if not self._is_part[i]), key=lambda i: fullness[i]), 0.01)
        for photo in (i for i in claimed if self._is_part[i]):
            # A close-up goes as late as it can, so that it is never the first to show a mark.
            costs = self._costs_of_places(photo, order)
            order.insert(int(np.flatnonzero(costs <= costs.min() + TELLING_MM)[-1]), photo)
        return [self.numbers[photo] for photo in order]
