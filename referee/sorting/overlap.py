"""Registers one ink map on a fuller one, and says how much of its ink is there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import UNIT_SQUARE, Warp, fitted_homography, projected
from referee.sorting.ink_map import BARE, FAINT, INK_MAP_PX_PER_MM, PLAIN, InkMap, points_where
from referee.vision.page.light import PX_PER_MM
from referee.vision.registration import search
from referee.vision.registration.align import Anchor, aligned
from referee.vision.registration.chamfer import InkField, polished

SAME_INK_MM = 1.0  # once fitted, the same mark lies this near in both
ROUGH_MM = 5.0  # and this near by the sheets' corners alone
ROUGH_POINTS = 500
LEAST_IN_VIEW = 0.3  # of the ink; any few marks can be made to fit
WORTH_BENDING = 0.4  # the share that a flat fit must find; curl hides no more than the rest
BENDING_BLURS_MM = (1.5, 0.7)
OTHER_SHAPE = 0.3  # in the logarithm of a frame's proportions
STEPS_PER_MM, UNSEEN_STEPS = 10, 255  # distances are kept in bytes
FIELDS_KEPT = 12  # of 6 MB each


@dataclass(frozen=True, eq=False)
class Overlap:
    warp: Warp  # from the millimetres of one map to those of the other
    share: float  # of the ink that should be there, beyond what chance would find
    missing_mm: int


def _ink(ink_map: InkMap) -> Array:
    """At the flat page's scale, which registration works in."""
    factor = PX_PER_MM / INK_MAP_PX_PER_MM
    ink: Array = cv2.resize((ink_map.levels == PLAIN).astype(np.float32), None, fx=factor, fy=factor)
    return ink


@lru_cache(maxsize=FIELDS_KEPT)
def _field(ink_map: InkMap) -> InkField:
    levels = ink_map.levels
    return InkField((levels == PLAIN).astype(np.float32), levels >= BARE, INK_MAP_PX_PER_MM)


@lru_cache(maxsize=1)
def _anchor(ink_map: InkMap) -> Anchor:
    return Anchor(_ink(ink_map), ink_map.size_mm)


@lru_cache(maxsize=FIELDS_KEPT)
def _points(ink_map: InkMap) -> Array:
    """All of its ink, in mm, shuffled."""
    return np.random.default_rng(0).permutation(points_where(ink_map.levels == PLAIN))


class Target:
    """An ink map that others are registered on."""

    def __init__(self, ink_map: InkMap) -> None:
        self.ink_map, levels = ink_map, np.pad(ink_map.levels, 2)
        distances = cv2.distanceTransform((levels < FAINT).view(np.uint8), cv2.DIST_L2, 5) / INK_MAP_PX_PER_MM
        self._distances = np.minimum(distances * STEPS_PER_MM, UNSEEN_STEPS - 1).astype(np.uint8)
        self._distances[levels < BARE] = UNSEEN_STEPS
        in_view = distances[levels >= BARE]
        self._chance = float((in_view <= SAME_INK_MM).mean())
        self._usual_mm = float(np.minimum(in_view, ROUGH_MM).mean())

    def _distance_mm(self, points_mm: Array) -> Array:
        """To the nearest ink; not a number where the paper was not seen."""
        places = np.nan_to_num(points_mm * INK_MAP_PX_PER_MM + 2.5)
        columns, rows = np.clip(places, 0, np.array(self._distances.shape[::-1]) - 1).astype(int).T
        steps = self._distances[rows, columns]
        return np.where(steps == UNSEEN_STEPS, np.nan, steps / STEPS_PER_MM)

    def by_corners(self, part: InkMap) -> Iterator[Array]:
        """A homography for each way that the part's frame can lie on this one's."""
        here, there = part.size_mm, self.ink_map.size_mm
        for turns in range(4):
            turned = here[::-1] if turns % 2 else here
            if abs(np.log(turned[0] * there[1] / turned[1] / there[0])) < OTHER_SHAPE:
                yield fitted_homography(UNIT_SQUARE * here, np.roll(UNIT_SQUARE * there, turns, axis=0))

    def by_search(self, part: InkMap, sweeping: bool) -> Iterator[Array]:
        """Homographies from the ink alone: for a close-up, a cropped sheet, or one whose corners were mistaken."""
        known, ink = _ink(self.ink_map), _ink(part)
        view = cv2.resize((part.levels >= BARE).view(np.uint8), ink.shape[::-1]) > 0
        for guess in search.by_sweeping(known, ink, view) if sweeping else search.by_features(known, ink):
            if np.isfinite(guess).all() and np.linalg.det(guess) > 1e-3:
                yield np.linalg.inv(guess)

    def promise(self, part: InkMap, guess: Array) -> float:
        """Up to 1 if the guess puts the part's ink near this one's, and about 0 by chance."""
        distances = np.fmin(self._distance_mm(projected(_points(part)[:ROUGH_POINTS], guess)), ROUGH_MM)
        return 1 - float(distances.mean()) / max(self._usual_mm, 0.1)

    def overlap(self, part: InkMap, guess: Array) -> Overlap:
        """How the part lies on this map, once the guess has been refined as a game's photos are."""
        flat = self._measured(part, Warp(part.size_mm, polished(_field(part), _field(self.ink_map), guess)[1]))
        if flat.share < WORTH_BENDING:
            return flat
        to_px = np.diag([INK_MAP_PX_PER_MM, INK_MAP_PX_PER_MM, 1.0])
        matrix, flags = to_px @ flat.warp.homography @ np.linalg.inv(to_px), cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        levels = cv2.warpPerspective(self.ink_map.levels, matrix, part.shape[::-1], flags=flags)
        bent = aligned(_anchor(part), (levels == PLAIN).astype(np.float32), levels >= BARE, flat.warp, BENDING_BLURS_MM)
        return max(flat, self._measured(part, bent.warp), key=lambda found: found.share)

    def _measured(self, part: InkMap, warp: Warp) -> Overlap:
        distances = self._distance_mm(at := warp.to_px(points := _points(part)))
        seen, found = np.isfinite(distances), distances <= SAME_INK_MM
        if seen.mean() < LEAST_IN_VIEW or not _is_gentle(points[seen], at[seen]):
            return Overlap(warp, 0.0, part.amount_mm)
        # Ink laid on a thicket of other ink is found wherever it is put.
        beside = at[seen] + (2 * UNIT_SQUARE[:, None] - 1) * ROUGH_MM
        chance = max(self._chance, float((self._distance_mm(beside.reshape(-1, 2)) <= SAME_INK_MM).mean()))
        share = (found.sum() / seen.sum() - chance) / max(1 - chance, 0.1)
        return Overlap(warp, float(share), int((seen & ~found).sum()))


def _is_gentle(before_mm: Array, after_mm: Array) -> bool:
    """Ink can be made to fit anything by squashing it on to a line or a dot."""
    linear = np.linalg.lstsq(before_mm - before_mm.mean(axis=0), after_mm - after_mm.mean(axis=0))[0]
    most, least = np.linalg.svd(linear, compute_uv=False)
    return bool(np.linalg.det(linear) > 0 and most < 2 * least and least > 0.15)
