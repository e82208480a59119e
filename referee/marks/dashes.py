"""Dashes, each measured along its curve."""

from collections.abc import Iterator

import numpy as np

from referee.curves import Array, heading, length, runs, unit
from referee.marks.layers import DASH_TRIM_MM
from referee.marks.segment import at_points, patches
from referee.shapes import Dash

ONE_LINE_MM = 0.55  # pixels further than this from a fitted curve belong to another dash
SHORTEST_MM = 1.3
FAINT, CLEAR = 0.35, 0.6


class _Curve:
    """A cubic, or for a short dash a parabola, through some pixels."""

    def __init__(self, points_mm: Array) -> None:
        self._middle = points_mm.mean(axis=0)
        self._axes = np.linalg.svd(points_mm - self._middle, full_matrices=False)[2]
        along, across = ((points_mm - self._middle) @ self._axes.T).T
        self.extent = float(along.min()), float(along.max())
        degree = int(np.digitize(np.ptp(along), [0, 3.5, 9]))
        self._shape = np.linalg.lstsq(np.vander(along, degree + 1), across, rcond=None)[0]
        self.misfit_mm = float(np.percentile(np.abs(across - np.polyval(self._shape, along)), 97))

    def path(self, beyond_mm: float) -> Array:
        along = np.arange(self.extent[0] - beyond_mm, self.extent[1] + beyond_mm, 0.05)
        path: Array = np.column_stack([along, np.polyval(self._shape, along)]) @ self._axes + self._middle
        return path


def _untangled(points_mm: Array) -> Iterator[Array]:
    """Dashes that cross or touch, taken apart by finding the fullest straight band again and again."""
    free, ways = np.ones(len(points_mm), bool), heading(np.linspace(0, np.pi, 60, endpoint=False))
    while free.sum() >= 10:
        across = points_mm @ ways.T
        inside = np.abs(across[:, None] - across[free][:: max(1, int(free.sum()) // 60)]) < 0.42
        through, way = np.unravel_index(inside[free].sum(axis=0).argmax(), inside.shape[1:])
        band = inside[:, through, way]
        if (band & free).sum() < 10:
            return
        yield points_mm[band]
        free &= np.abs(across[:, way] - across[band, way].mean()) > 0.6


def _dash(curve: _Curve, chance: Array) -> Dash | None:
    path = curve.path(0.6)
    profile = at_points(chance, path)
    stretches = runs(profile > max(FAINT * 0.8, 0.5 * float(np.percentile(profile, 80))))
    if not stretches or stretches[-1][1] - stretches[0][0] < 8:
        return None
    kept = slice(stretches[0][0], stretches[-1][1])
    core = path[kept]
    ends = core[[0, -1]] + DASH_TRIM_MM * unit(core[[0, -1]] - core[[4, -5]])
    whole, confidence = np.vstack([ends[0], core[2:-2:5], ends[1]]), float(np.median(profile[kept]))
    vague_mm = 0.05 * float((np.abs(profile - 0.5) < 0.3).sum())
    return Dash(whole, 0.2 + 0.2 * vague_mm, confidence) if length(whole) > SHORTEST_MM else None


def dashes_in(chance: Array) -> tuple[Dash, ...]:
    dashes = []
    for patch in patches(chance > FAINT, 0.3):
        if patch.values(chance).max() > CLEAR and patch.area_mm2 < 60:
            whole = _Curve(patch.points_mm)
            curves = [whole] if whole.misfit_mm < ONE_LINE_MM else map(_Curve, _untangled(patch.points_mm))
            dashes += [dash for curve in curves if (dash := _dash(curve, chance))]
    return tuple(dashes)
