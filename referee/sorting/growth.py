"""Ink only ever grows: the order of a sheet's photos is the one in which least of it has to vanish."""

from collections.abc import Mapping

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import fitted_homography
from referee.sorting.ink_map import BARE, FAINT, INK_MAP_PX_PER_MM, PLAIN, InkMap
from referee.sorting.sheets import SheetPhotos

# Ink is looked for twice: loosely, which no slip in the alignment can fool, and then closely, which alone tells a
# shot from the earlier one that it runs beside.
LOOSELY, CLOSELY = np.ones((7, 7), np.uint8), np.ones((2, 2), np.uint8)
CLOSE_WEIGHT = 0.3
TELLING_MM = 15.0  # of line: less is no reason to doubt the order that names or times give
PART_OF_THE_SHEET = 0.5


def _laid(sheet: SheetPhotos, number: int, ink_map: InkMap) -> tuple[Array, Array, Array]:
    """In the sheet's frame: the middles of this photo's plain lines, all of its ink, and where it saw the paper."""
    rows, columns = sheet.target.ink_map.shape

    def carried(points_px: Array) -> Array:
        points_mm = points_px / INK_MAP_PX_PER_MM
        for mapping in sheet.ways[number]:
            points_mm = mapping(points_mm)
        return points_mm * INK_MAP_PX_PER_MM

    def drawn(mask: Array) -> Array:
        places = np.round(carried(np.argwhere(mask)[:, ::-1])).astype(int)
        places = places[((places >= 0) & (places < (columns, rows))).all(axis=1)]
        picture = np.zeros((rows, columns), np.uint8)
        picture[places[:, 1], places[:, 0]] = 1
        return picture

    levels = ink_map.levels
    depth = cv2.distanceTransform((levels == PLAIN).view(np.uint8), cv2.DIST_L2, 3)
    middles = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)) - 0.1)
    lattice = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), axis=-1).reshape(-1, 2) * levels.shape[::-1]
    to_sheet = fitted_homography(lattice, carried(lattice))
    seen = cv2.warpPerspective((levels >= BARE).view(np.uint8), to_sheet, (columns, rows), flags=cv2.INTER_NEAREST)
    return drawn(middles), drawn(levels >= FAINT), cv2.erode(seen, np.ones((9, 9), np.uint8))


class Growth:
    """Each place was inked at some moment. An order costs the photos that disagree with the best such moment."""

    def __init__(self, sheet: SheetPhotos, ink_maps: Mapping[int, InkMap]) -> None:
        self.numbers = sorted(sheet.ways)
        laid = [_laid(sheet, number, ink_maps[number]) for number in self.numbers]
        self._is_part = [seen.mean() < PART_OF_THE_SHEET for _, _, seen in laid]
        claims = np.sum([middles for middles, _, _ in laid], axis=0)
        inked = claims > 0
        # Per photo and place: 1 if there is ink, -1 if there is none, 0 if it cannot say.
        loose, close = (
            np.array(
                [np.where(cv2.dilate(ink, reach)[inked], 1, -seen[inked].astype(np.int8)) for _, ink, seen in laid]
            )
            for reach in (LOOSELY, CLOSELY)
        )
        # A line falls on other pixels from photo to photo; this keeps its weight near its length.
        lengths_mm = claims[inked] / np.maximum((loose > 0).sum(axis=0), 1) / INK_MAP_PX_PER_MM
        self._loose = _Evidence(loose, lengths_mm)
        self._both = _Evidence(np.hstack([loose, close]), np.concatenate([lengths_mm, CLOSE_WEIGHT * lengths_mm]))

    def order(self) -> list[int]:
        """The photos' numbers. They stay in order unless the ink says otherwise."""
        claimed = list(range(len(self.numbers)))
        if self._loose.improved(claimed, TELLING_MM) == claimed:
            return self.numbers
        fullness = self._both.says @ self._both.weights_mm
        order = self._both.improved(sorted((i for i in claimed if not self._is_part[i]), key=fullness.__getitem__))
        for photo in (i for i in claimed if self._is_part[i]):
            # A close-up goes as late as it can, so that it is never the first to show a mark.
            costs = self._loose.costs_of_places(photo, order)
            order.insert(int(np.flatnonzero(costs <= costs.min() + TELLING_MM)[-1]), photo)
        return [self.numbers[photo] for photo in order]


class _Evidence:
    """What each photo says of each place. Places of which all say the same are counted together."""

    def __init__(self, says: Array, weights_mm: Array) -> None:
        telling = (says < 0).any(axis=0)
        self.says, kinds = np.unique(says[:, telling].astype(np.int16), axis=1, return_inverse=True)
        self.weights_mm = np.bincount(kinds.ravel(), weights_mm[telling], self.says.shape[1])

    def costs_of_places(self, photo: int, others: list[int]) -> Array:
        """For each place among the others, up to a constant."""
        totals = np.cumsum(np.pad(self.says[others], ((1, 0), (0, 0))), axis=0)
        before, after = np.minimum.accumulate(totals), np.minimum.accumulate(totals[::-1])[::-1]
        costs: Array = np.minimum(before, after + self.says[photo]) @ self.weights_mm
        return costs

    def improved(self, order: list[int], least_gain_mm: float = 0.01) -> list[int]:
        """Moves one photo at a time, for as long as that helps."""
        order, moved = list(order), True
        while moved:
            moved = False
            for photo in list(order):
                place = order.index(photo)
                order.remove(photo)
                costs = self.costs_of_places(photo, order)
                if costs[place] - costs.min() > least_gain_mm:
                    place, moved = int(costs.argmin()), True
                order.insert(place, photo)
        return order
