"""Where each point of the page falls in one photo."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from referee.model.curves import Array
from referee.model.lens import Lens

UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
CURL_KNOTS = 9  # along each side: one about every 30 mm, as tight as paper bends when it lies on a table


def projected(points: Array, homography: Array) -> Array:
    lifted = homography[:, :2] @ points.reshape(-1, 2).T + homography[:, 2:]
    return np.stack([lifted[0] / lifted[2], lifted[1] / lifted[2]], axis=-1).reshape(points.shape)


def fitted_homography(source: Array, target: Array) -> Array:
    """The least-squares map between four or more pairs of points."""
    scale_in, scale_out = np.abs(source).max(), np.abs(target).max()
    known, wanted = np.column_stack([source / scale_in, np.ones(len(source))]), target / scale_out
    zeros = np.zeros_like(known)
    rows = np.block([[known, zeros, -wanted[:, :1] * known], [zeros, known, -wanted[:, 1:] * known]])
    matrix = np.linalg.svd(rows.T @ rows)[2][-1].reshape(3, 3)
    homography: Array = np.diag([scale_out, scale_out, 1]) @ matrix @ np.diag([1 / scale_in, 1 / scale_in, 1])
    return homography / float(homography[2, 2])


def knot_weights(shares: Array) -> Array:
    """How much each knot along a side counts, at places from 0 to 1 along it."""
    apart = np.clip(shares, -0.1, 1.1)[..., None] * (CURL_KNOTS - 1) - np.arange(CURL_KNOTS)
    weights = np.exp(np.maximum(-0.5 * (apart / 0.8) ** 2, -18))  # tinier numbers only slow the arithmetic
    normalised: Array = weights / weights.sum(axis=-1, keepdims=True)
    return normalised


@dataclass(frozen=True, eq=False)
class Warp:
    """A smooth displacement on the page, for paper that is not flat, then a homography, then any lens."""

    size_mm: tuple[float, float]
    homography: Array
    curl_mm: Array = field(default_factory=lambda: np.zeros((CURL_KNOTS, CURL_KNOTS, 2)))  # row, column, (x, y)
    lens: Lens | None = None

    @classmethod
    def through(cls, size_mm: tuple[float, float], points_mm: Array, points_px: Array) -> "Warp":
        return cls(size_mm, fitted_homography(points_mm, points_px))

    @classmethod
    def from_corners(cls, size_mm: tuple[float, float], corners_px: Array) -> "Warp":
        return cls.through(size_mm, UNIT_SQUARE * size_mm, corners_px)

    def _displacement(self, points_mm: Array) -> Array:
        across, down = (knot_weights(points_mm[..., axis] / self.size_mm[axis]) for axis in (0, 1))
        rows = (down @ self.curl_mm.reshape(CURL_KNOTS, -1)).reshape(*down.shape, 2)
        shift: Array = (across[..., None, :] @ rows)[..., 0, :]
        return shift

    def _seen(self, lifted_mm: Array) -> Array:
        straight = projected(lifted_mm, self.homography)
        return self.lens.bent(straight) if self.lens else straight

    def to_px(self, points_mm: Array) -> Array:
        return self._seen(points_mm + self._displacement(points_mm))

    def grid_to_px(self, xs_mm: Array, ys_mm: Array) -> Array:
        """`to_px` of every (x, y), as (rows, columns, 2), and much quicker."""
        across, down = knot_weights(xs_mm / self.size_mm[0]), knot_weights(ys_mm / self.size_mm[1])
        shift = np.stack([down @ self.curl_mm[..., axis] @ across.T for axis in (0, 1)], axis=-1)
        return self._seen(np.stack(np.meshgrid(xs_mm, ys_mm), axis=-1) + shift)

    def to_mm(self, points_px: Array) -> Array:
        straight = self.lens.straight(points_px) if self.lens else points_px
        lifted = points = projected(straight, np.linalg.inv(self.homography))
        for _ in range(4):
            points = lifted - self._displacement(points)
        return points

    def lattice(self, count: int) -> Array:
        """Points spread evenly over the page, in mm."""
        points: Array = np.stack(np.meshgrid(*(np.linspace(0, side, count) for side in self.size_mm)), axis=-1)
        return points.reshape(-1, 2)

    def flat(self) -> "Warp":
        """The plain homography that comes nearest to this warp, behind the same lens."""
        points = self.lattice(7)
        return replace(Warp.through(self.size_mm, points, replace(self, lens=None).to_px(points)), lens=self.lens)

    def resized(self, size_mm: tuple[float, float]) -> "Warp":
        """Of the same sheet, if it is really this size."""
        factor = size_mm[0] / self.size_mm[0]
        return Warp(size_mm, self.homography @ np.diag([1 / factor, 1 / factor, 1]), self.curl_mm * factor, self.lens)

    def followed_by(self, homography: Array) -> "Warp":
        """Behind a lens, `homography` may only resize the photo."""
        lens = self.lens and self.lens.scaled(float(homography[0, 0]))
        return replace(self, homography=homography @ self.homography, lens=lens)

    @cached_property
    def corners_px(self) -> Array:
        return self.flat().to_px(UNIT_SQUARE * self.size_mm)

    @property
    def is_mirrored(self) -> bool:
        origin, *steps = self._seen(np.divide(self.size_mm, 2) + np.array([[0, 0], [1, 0], [0, 1]]))
        return bool(np.linalg.det(np.array(steps) - origin) < 0)

    def px_per_mm(self, at_mm: Array | None = None) -> float:
        at = np.divide(self.size_mm, 2) if at_mm is None else at_mm
        origin, *steps = self._seen(at + np.array([[0, 0], [1, 0], [0, 1]]))
        return float(np.sqrt(abs(np.linalg.det(np.array(steps) - origin))))
