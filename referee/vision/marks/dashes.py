"""Dashes, each measured along its curve."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from referee.model.curves import (
    Array,
    distances_along,
    heading,
    interpolated,
    length,
    normals,
    resampled,
    runs,
    unit,
)
from referee.model.shapes import Dash
from referee.vision.ink.layers import DASH_TRIM_MM
from referee.vision.ink.masks import at_points, patches
from referee.vision.marks.necks import USUAL_DASH_MM, parted_at_necks
from referee.vision.marks.strokes import Surroundings

ONE_LINE_MM = 0.55  # pixels further than this from a fitted curve belong to another dash
SHARPEST_TURN = math.radians(65)  # more is the corner where two dashes meet
OVERSHOOT_MM = 0.15  # the network runs about this far past each trimmed end, on simulated dashes
TRIM_STEP_MM, ON_OLDER_INK = 0.1, 0.35  # the second, of its darkness
SHORTEST_MM = 2.25
LEAST_GAP_MM = 1.05  # between two dashes, as people draw them
WIDEST_CROSSING_MM = 3.5
IN_LINE = 0.87  # the cosine of 30 degrees
FAINT, CLEAR = 0.35, 0.5  # chances
BARE, UNBROKEN = 0.3, 0.72  # shares of a dash's own darkness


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
        self.turn = float(np.ptp(np.arctan(np.polyval(np.polyder(self._shape), self.extent)))) if degree > 1 else 0.0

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


def _darkness_along(path_mm: Array, dark: Array) -> Array:
    across = np.array([-0.25, 0, 0.25])[:, None] * normals(path_mm)[:, None]
    darkest: Array = at_points(dark, path_mm[:, None] + across).max(axis=1)
    return darkest


def _pieces(curve: _Curve, chance: Array, dark: Array) -> Iterator[Dash]:
    path = curve.path(0.6)
    profile, darkness = at_points(chance, path), _darkness_along(path, dark)
    on_line = profile > max(FAINT * 0.8, 0.5 * float(np.percentile(profile, 80)))
    if not on_line.any():
        return
    for start, stop in runs(on_line & (darkness > BARE * np.median(darkness[on_line]))):
        if stop - start >= 10:
            core = path[start:stop]
            ends = core[[0, -1]] + DASH_TRIM_MM * unit(core[[0, -1]] - core[[4, -5]])
            vague_mm = 0.05 * float((np.abs(profile[max(0, start - 12) : stop + 12] - 0.5) < 0.3).sum())
            whole = np.vstack([ends[0], core[2:-2:5], ends[1]])
            yield Dash(whole, 0.2 + 0.2 * vague_mm, float(np.median(profile[start:stop])))


def _joined(first: Dash, second: Dash, least_gap_mm: float, around: Surroundings) -> Dash | None:
    """Two pieces as one dash, if they are in line and the ink runs on from one to the other."""
    apart = np.linalg.norm(first.path_mm[[0, -1], None] - second.path_mm[[0, -1]], axis=2)
    leaves, enters = np.unravel_index(apart.argmin(), apart.shape)
    head, tail = first.path_mm[:: 1 if leaves else -1], second.path_mm[:: -1 if enters else 1]
    before, after = head[-min(len(head), 10)], tail[min(len(tail) - 1, 9)]
    way, gap = unit(after - before), tail[0] - head[-1]
    if min(unit(head[-1] - before) @ way, unit(after - tail[0]) @ way) < IN_LINE or gap @ way < -1.2:
        return None
    if abs(gap @ (way[::-1] * (1, -1))) > ONE_LINE_MM or apart.min() > WIDEST_CROSSING_MM:
        return None
    bridge = np.linspace(head[-1] - 0.4 * way, tail[0] + 0.4 * way + max(0, -gap @ way) * way, 12)
    usual = min(float(np.median(_darkness_along(path, around.flat.dark))) for path in (head, tail))
    if _darkness_along(bridge, around.flat.dark).min() < UNBROKEN * usual:
        return None
    whole = np.vstack([head[:-1], tail[1:]])
    whole = whole[np.maximum.accumulate(along := whole @ way) <= along] if gap @ way < 0 else whole
    # Another line may fill a true gap. Then the pieces are one only if they are too close, or of odd lengths.
    if gap @ way > least_gap_mm and length(whole) > USUAL_DASH_MM[1]:
        beside = bridge[:, None] + np.array([-1.0, 1.0])[:, None] * (way[::-1] * (1, -1))
        is_crossed = (at_points(around.flat.dark, beside) > 0.5 * usual).any()
        if is_crossed and all(USUAL_DASH_MM[0] < piece.length_mm < USUAL_DASH_MM[1] for piece in (first, second)):
            return None
    return Dash(whole, max(first.error_mm, second.error_mm), max(first.confidence, second.confidence))


def _least_gap_mm(pieces: list[Dash]) -> float:
    """Much less than this hand's usual gap is no gap."""
    if len(pieces) < 4:
        return LEAST_GAP_MM
    ends, owner = np.vstack([piece.path_mm[[0, -1]] for piece in pieces]), np.arange(2 * len(pieces)) // 2
    apart = np.where(owner[:, None] == owner, np.inf, np.linalg.norm(ends[:, None] - ends, axis=2))
    return float(np.clip(0.75 * np.percentile(apart.min(axis=1), 40), LEAST_GAP_MM, 1.7))


def _mended(pieces: list[Dash], around: Surroundings) -> list[Dash]:
    """A dash that crosses other ink is often found in pieces."""
    dashes, least_gap_mm = list[Dash](), _least_gap_mm(pieces)
    for piece in pieces:
        for other in list(dashes):
            apart = math.dist(piece.path_mm.mean(axis=0), other.path_mm.mean(axis=0))
            near = apart < (piece.length_mm + other.length_mm) * 0.6 + WIDEST_CROSSING_MM
            if near and (whole := _joined(other, piece, least_gap_mm, around)):
                dashes.remove(other)
                piece = whole
        dashes.append(piece)
    return dashes


def _overshoots_mm(dash: Dash, around: Surroundings) -> Array:
    """At each end. Along an older line, the network runs on to where that has not darkened."""
    if around.earlier_dark is None:
        return np.full(2, OVERSHOOT_MM)
    path = resampled(dash.path_mm, TRIM_STEP_MM)
    now, before = (_darkness_along(path, dark) for dark in (around.flat.dark, around.earlier_dark))
    if np.median(before) < ON_OLDER_INK * np.median(now):
        return np.full(2, OVERSHOOT_MM)
    has_darkened = now - before > np.median(now - before) / 2
    reaches = TRIM_STEP_MM * np.array([has_darkened.argmax(), has_darkened[::-1].argmax()])
    return np.asarray(np.clip(reaches, OVERSHOOT_MM, dash.length_mm / 4))


def _trimmed(dash: Dash, around: Surroundings) -> Dash:
    first_mm, last_mm = _overshoots_mm(dash, around)
    places = np.linspace(first_mm, dash.length_mm - last_mm, len(dash.path_mm))
    return replace(dash, path_mm=interpolated(dash.path_mm, distances_along(dash.path_mm), places))


def dashes_in(chance: Array, around: Surroundings) -> list[Dash]:
    pieces = []
    for patch in patches(chance > FAINT, 0.3):
        if patch.area_mm2 < 60:
            whole = _Curve(patch.points_mm)
            is_one = whole.misfit_mm < ONE_LINE_MM and whole.turn < SHARPEST_TURN
            curves = [whole] if is_one else map(_Curve, _untangled(patch.points_mm))
            pieces += [piece for curve in curves for piece in _pieces(curve, chance, around.flat.dark)]
    dashes = (dash for dash in _mended(pieces, around) if dash.length_mm > SHORTEST_MM and dash.confidence > CLEAR)
    return [piece for dash in dashes for piece in parted_at_necks(_trimmed(dash, around), around)]
