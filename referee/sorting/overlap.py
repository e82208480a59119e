"""Lays the ink of one ink_map on that of a fuller one, and says how much of it is there."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import UNIT_SQUARE, fitted_homography, projected
from referee.sorting.ink_map import BARE, FAINT, INK_MAP_PX_PER_MM, PLAIN, InkMap, points_where
from referee.vision.page.light import PX_PER_MM
from referee.vision.registration import search

SAME_INK_MM = 1.0  # once fitted, the same mark lies this near in both
ROUGH_MM = 5.0  # and this near by the sheets' corners alone
FITTED_POINTS = 500
LEAST_IN_VIEW = 0.3  # of the ink; any few marks can be made to fit
# Affine, then quadratic for perspective, then cubic for curl; each with how far away ink still pulls, in mm.
STAGES = ((3, 5.0), (3, 3.0), (6, 2.5), (6, 1.5), (10, 1.2), (10, 0.7))
STEPS_PER_STAGE = 4
TERM_SIZES_MM = np.array([10, 10, 10, 3, 3, 3, 1, 1, 1, 1.0])
CROSS_MM = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])  # a point, and where its slope is taken
STEPS_PER_MM = 10  # distances are kept in bytes


@dataclass(frozen=True, eq=False)
class Mapping:
    """From one ink_map's millimetres to another's: a homography, and a gentle bend on top."""

    homography: Array
    size_mm: Array
    bend_mm: Array

    def terms(self, points_mm: Array) -> Array:
        x, y = np.clip(2 * points_mm / self.size_mm - 1, -1.1, 1.1).T
        return np.column_stack([x**0, x, y, x * x, x * y, y * y, x**3, x * x * y, x * y * y, y**3])

    def __call__(self, points_mm: Array) -> Array:
        moved: Array = projected(points_mm, self.homography) + self.terms(points_mm) @ self.bend_mm
        return moved

    def inverse(self, size_mm: Array) -> "Mapping":
        here = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), axis=-1).reshape(-1, 2) * self.size_mm
        there = self(here)
        plain = Mapping(fitted_homography(there, here), size_mm, np.zeros_like(self.bend_mm))
        terms = plain.terms(there)
        bend = np.linalg.solve(terms.T @ terms + np.diag(0.1 / TERM_SIZES_MM**2), terms.T @ (here - plain(there)))
        return Mapping(plain.homography, size_mm, bend)


@dataclass(frozen=True, eq=False)
class Overlap:
    mapping: Mapping
    share: float  # of the ink that should be there, beyond what chance would find
    missing_mm: int


def some_ink(ink_map: InkMap) -> Array:
    points = points_where(ink_map.levels == PLAIN)
    chosen: Array = points[np.random.default_rng(0).permutation(len(points))[:FITTED_POINTS]]
    return chosen


class Target:
    """A ink_map that others are laid on."""

    def __init__(self, ink_map: InkMap) -> None:
        self.ink_map, levels = ink_map, np.pad(ink_map.levels, 2)
        distances = cv2.distanceTransform((levels < FAINT).view(np.uint8), cv2.DIST_L2, 5) / INK_MAP_PX_PER_MM
        self._distances = np.minimum(distances * STEPS_PER_MM, 254).astype(np.uint8)
        self._distances[levels < BARE] = 255
        in_view = distances[levels >= BARE]
        self._chance = float((in_view <= SAME_INK_MM).mean())
        self._usual_mm = float(np.minimum(in_view, ROUGH_MM).mean())

    def _distance_mm(self, points_mm: Array) -> Array:
        """To the nearest ink; not a number where the paper was not seen."""
        places = np.nan_to_num(points_mm * INK_MAP_PX_PER_MM + 2.5)
        columns, rows = np.clip(places, 0, np.array(self._distances.shape[::-1]) - 1).astype(int).T
        steps = self._distances[rows, columns]
        return np.where(steps == 255, np.nan, steps / STEPS_PER_MM)

    def by_corners(self, ink_map: InkMap) -> Iterator[Array]:
        """The ways that one sheet's frame can lie on the other's."""
        here, there = ink_map.size_mm, self.ink_map.size_mm
        for turns in range(4):
            turned = here[::-1] if turns % 2 else here
            if abs(np.log(turned[0] * there[1] / turned[1] / there[0])) < 0.3:
                corners = np.roll(UNIT_SQUARE * there, turns, axis=0)
                yield cv2.getPerspectiveTransform((UNIT_SQUARE * here).astype(np.float32), corners.astype(np.float32))

    def by_search(self, ink_map: InkMap, sweeping: bool) -> Iterator[Array]:
        """From the ink alone: for a close-up, a cropped sheet, or one whose corners were mistaken."""

        def enlarged(mask: Array) -> Array:
            factor = PX_PER_MM / INK_MAP_PX_PER_MM
            larger: Array = cv2.resize(mask.astype(np.float32), None, fx=factor, fy=factor)
            return larger

        known, ink = enlarged(self.ink_map.levels == PLAIN), enlarged(ink_map.levels == PLAIN)
        view = enlarged(ink_map.levels >= BARE) > 0.5
        for guess in search.by_sweeping(known, ink, view) if sweeping else search.by_features(known, ink):
            if np.isfinite(guess).all() and np.linalg.det(guess) > 1e-3:
                yield np.linalg.inv(guess)

    def promise(self, points_mm: Array, guess: Array) -> float:
        distances = np.fmin(self._distance_mm(projected(points_mm, guess)), ROUGH_MM)
        return 1 - float(distances.mean()) / max(self._usual_mm, 0.1)

    def overlap(self, ink_map: InkMap, points_mm: Array, guess: Array) -> Overlap:
        """`points_mm` are some of the ink_map's ink. They slide down the distances to this one's."""
        mapping = Mapping(guess, ink_map.size_mm, np.zeros((len(TERM_SIZES_MM), 2)))
        start, terms, bend = mapping(points_mm), mapping.terms(points_mm), mapping.bend_mm
        for count, reach_mm in STAGES:
            prior = np.diag(np.tile(10 * reach_mm / TERM_SIZES_MM[:count] ** 2, 2))
            for _ in range(STEPS_PER_STAGE):
                at = start + terms @ bend
                near = self._distance_mm((at + CROSS_MM[:, None]).reshape(-1, 2)).reshape(len(CROSS_MM), -1)
                distance, right, left, below, above = np.nan_to_num(near)
                weights = np.isfinite(near).all(axis=0) / (1 + (distance / reach_mm) ** 2) ** 2
                slopes = np.hstack([terms[:, :count] * slope[:, None] for slope in (right - left, below - above)])
                pull = slopes.T @ (weights * distance) + prior @ bend[:count].T.ravel()
                bend[:count] -= np.linalg.solve((slopes.T * weights) @ slopes + prior, pull).reshape(2, count).T
        distances = self._distance_mm(at := mapping(points_mm))
        seen, found = np.isfinite(distances), distances <= SAME_INK_MM
        if seen.mean() < LEAST_IN_VIEW or not _is_gentle(points_mm[seen], at[seen]):
            return Overlap(mapping, 0.0, ink_map.amount_mm)
        chance = max(self._chance, self._chance_beside(at[seen]))
        share = (found.sum() / seen.sum() - chance) / max(1 - chance, 0.1)
        return Overlap(mapping, float(share), round((seen & ~found).mean() * ink_map.amount_mm))

    def _chance_beside(self, points_mm: Array) -> float:
        """Ink laid on a thicket of other ink is found wherever it is put."""
        shifts = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * ROUGH_MM
        return float((self._distance_mm((points_mm + shifts[:, None]).reshape(-1, 2)) <= SAME_INK_MM).mean())


def _is_gentle(before_mm: Array, after_mm: Array) -> bool:
    """Ink can be made to fit anything by squashing it on to a line or a dot."""
    linear = np.linalg.lstsq(before_mm - before_mm.mean(axis=0), after_mm - after_mm.mean(axis=0))[0]
    most, least = np.linalg.svd(linear, compute_uv=False)
    return bool(np.linalg.det(linear) > 0 and most < 2 * least and least > 0.15)
