"""Measures edges to a fraction of a pixel, in the original photo, along curves that are already roughly known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, interpolated, nearest_of, normals, ring_resampled, smoothed
from referee.model.shapes import AnyOutline, Stroke
from referee.model.warp import Warp
from referee.runtime import networks
from referee.vision.marks.strips import ACROSS_MM, ALONG_MM, OFFSETS_MM, sampled_strip, strip_points
from referee.vision.page.flatten import Pyramid, rescaled
from referee.vision.page.light import LOG_LEVELS, PX_PER_MM

WRAP_COLUMNS = 24
ERROR_PER_SPREAD = 1.3  # the network states a mean absolute error; this makes it a standard deviation
LEAST_ERROR_MM = 0.025  # what no simulation knows about real ink
UNMEASURED_ERROR_MM = 0.2  # of a stroke that is only traced
ASTRAY_MM = 0.55  # an outline that moves further than this is measured once more, from where it has got to
MISLED_MM = 0.3  # an edge this doubtful may follow the wrong ink, as measuring again from it would
ALIKE_COLUMNS = 12  # neighbouring columns share their errors
HALO_MM = 0.7  # how far blur spreads a stroke past its edge
PROFILE_COLUMNS = 50  # of a stroke, 10 mm: enough to see past ink that crosses it
BLACKEST = -1.9  # log level; the network has seen no broad ink blacker, and its answers there are wild


@dataclass(frozen=True, eq=False)
class Gauged:
    """Per point of the rough curve. Offsets are along its normal."""

    offsets_mm: Array
    half_widths_mm: Array
    offset_errors_mm: Array
    width_errors_mm: Array
    within: Array  # the chance that the stroke has begun and not yet ended
    inked: Array

    @classmethod
    def of(cls, said: Array) -> "Gauged":
        errors = ERROR_PER_SPREAD * np.exp(np.clip(said[2:4], -4.6, 1))
        return cls(said[0], said[1], errors[0], errors[1], networks.chances(said[4]), networks.chances(said[5]))


class Gauge:
    def __init__(self, photo: Pyramid, warp: Warp, earlier: Array | None, unseen: Sequence[Stroke] = ()) -> None:
        """`earlier` is the flat page as it was before, which tells a new mark from the older ink that it touches."""
        self.photo, self.warp, self.earlier, self._unseen = photo, warp, earlier, unseen

    def blind_to(self, strokes: Sequence[Stroke]) -> "Gauge":
        """One that measures outlines as if these had not been drawn: the network takes their ink for an edge."""
        return Gauge(self.photo, self.warp, self.earlier, strokes)

    def _levels(self, points_mm: Array) -> Array:
        """The photo along a strip, as logarithms, in which one ink adds to another."""
        image, scale = self.photo.at(self.warp.px_per_mm(points_mm[0, points_mm.shape[1] // 2]) * ACROSS_MM)
        sides = rescaled(self.warp.to_px(points_mm[[0, -1]]), scale)
        levels: Array = cv2.LUT(sampled_strip(image, np.linspace(sides[0], sides[1], len(points_mm))), LOG_LEVELS)
        return levels

    def _ink_of(self, stroke: Stroke, points_mm: Array) -> Array:
        """What the stroke adds at each point of an outline's strip, going by how it looks just before and after."""
        ring = points_mm[len(points_mm) // 2]
        apart_mm = np.hypot(*(stroke.path_mm - ring[::3][nearest_of(stroke.path_mm, ring[::3])]).T)
        is_inside = shapely.contains_xy(shapely.Polygon(ring).convex_hull, stroke.path_mm)
        reach_mm = float(np.median(stroke.half_widths_mm[apart_mm < apart_mm.min() + 2])) + HALO_MM
        alone = np.flatnonzero((apart_mm > reach_mm + 0.3) & ~is_inside & stroke.inked)
        alone = np.sort(alone[np.argsort(apart_mm[alone])[:PROFILE_COLUMNS]])
        ink = np.zeros((*points_mm.shape[:2], 3), np.float32)
        if len(alone) < PROFILE_COLUMNS / 3:
            return ink
        across = normals(stroke.path_mm)
        profile = np.median(self._levels(strip_points(stroke.path_mm[alone], across[alone])), axis=1)
        profile = np.minimum(profile - np.percentile(profile, 75, axis=0), 0)
        profile *= np.clip((reach_mm - np.abs(OFFSETS_MM)) / 0.3 + 0.5, 0, 1)[:, None]
        beside = np.flatnonzero(apart_mm < OFFSETS_MM[-1] + reach_mm + 1)[::4]
        line = stroke.path_mm[beside]
        crossed = np.hypot(*(ring - line[nearest_of(ring, line)]).T) < OFFSETS_MM[-1] + reach_mm + 1
        nearest = beside[nearest_of(points_mm[:, crossed], line)]
        relative = points_mm[:, crossed] - stroke.path_mm[nearest]
        along, offsets = (np.einsum("rca,rca->rc", relative, ways[nearest]) for ways in (stroke.tangents, across))
        along += stroke.along_mm[nearest]
        offsets[(along < 0) | (along > stroke.length_mm)] = np.inf
        ink[:, crossed] = np.stack([np.interp(offsets, OFFSETS_MM, channel, 0, 0) for channel in profile.T], axis=-1)
        return ink

    def _planes(self, path_mm: Array, across: Array, is_stroke: bool) -> Array:
        points = strip_points(path_mm, across)
        now, planes = self._levels(points), np.zeros((7, *points.shape[:2]), np.float32)
        for stroke in () if is_stroke else self._unseen:
            now = np.minimum(now - self._ink_of(stroke, points), np.maximum(now, 0))
        planes[:3] = now.transpose(2, 0, 1)
        planes[6] = is_stroke
        if self.earlier is not None:
            planes[3:6] = cv2.LUT(sampled_strip(self.earlier, points * PX_PER_MM), LOG_LEVELS).transpose(2, 0, 1)
        planes[:6] *= BLACKEST / min(BLACKEST, float(np.percentile(planes[:3, ::4, ::4], 10)))
        return planes

    def along_stroke(self, path_mm: Array, wanted: Array) -> Gauged:
        """`path_mm` has a point every ALONG_MM. Straightened, a stroke with stretches cut out is still a stroke."""
        shown, everywhere = np.flatnonzero(wanted), np.arange(len(wanted))
        said = networks.run("gauge", self._planes(path_mm[shown], normals(path_mm)[shown], True))[:, 0]
        said = interpolated(said.T, shown, everywhere).T
        said[2:4, ~wanted] = np.log(UNMEASURED_ERROR_MM)
        return Gauged.of(said)

    def along_dashes(self, path_mm: Array) -> Array:
        """Two chances for each point, as the dash network has them: that it is on a dash, and that one begins there."""
        return networks.chances(networks.run("dash", self._planes(path_mm, normals(path_mm), True)[:6])[:, 0])

    def around(self, ring_mm: Array) -> tuple[Array, Array, Gauged]:
        """The evened ring, its outward normals, and where the ink's outer edge lies along them."""
        ring = ring_resampled(smoothed(ring_resampled(ring_mm, ALONG_MM), 2, closed=True), ALONG_MM)
        out = normals(smoothed(ring, 3, closed=True), closed=True)
        wrapped = np.arange(-WRAP_COLUMNS, len(ring) + WRAP_COLUMNS) % len(ring)
        said = networks.run("gauge", self._planes(ring[wrapped], out[wrapped], False))
        return ring, out, Gauged.of(said[:, 0, WRAP_COLUMNS:-WRAP_COLUMNS])

    def measured(self, rough: AnyOutline) -> AnyOutline:
        ring, out, gauged = self.around(rough.points_mm)
        edge, variances = ring + out * gauged.offsets_mm[:, None], gauged.offset_errors_mm**2
        if np.abs(gauged.offsets_mm).max() > ASTRAY_MM:
            ring, out, gauged = self.around(edge)
            # The network is too sure of an edge that it has chosen itself, so its first doubt counts too.
            variances = (variances[nearest_of(ring, edge)] + gauged.offset_errors_mm**2) / 2 + gauged.offsets_mm**2 / 4
            edge = ring + out * gauged.offsets_mm[:, None]
        return replace(rough, points_mm=edge, errors_mm=np.sqrt(variances + LEAST_ERROR_MM**2))

    def relocated(self, known: AnyOutline, alignment_error_mm: float) -> AnyOutline:
        """An outline from an earlier photo, moved to where this photo shows it; or measured anew, if far sharper."""
        fresh = Gauge(self.photo, self.warp, None, self._unseen).measured(known)
        nearest = nearest_of(fresh.points_mm, known.points_mm)
        out = normals(smoothed(known.points_mm, 2, closed=True), closed=True)[nearest]
        offsets = ((fresh.points_mm - known.points_mm[nearest]) * out).sum(axis=1)
        errors = np.hypot(fresh.errors_mm, known.errors_mm[nearest])
        # The third term is a swelling all round, which a difference in focus can cause.
        design, fit = np.column_stack([out, np.ones(len(out))]), np.zeros(3)
        prior = np.diag(1 / np.array([alignment_error_mm + 0.05, alignment_error_mm + 0.05, 0.05]) ** 2)
        for _ in range(4):
            weights = 1 / (ALIKE_COLUMNS * errors**2 * (1 + ((offsets - design @ fit) / (3 * errors)) ** 2))
            covariance = np.linalg.inv(design.T @ (design * weights[:, None]) + prior)
            fit = covariance @ design.T @ (weights * offsets)
        moved_errors = np.hypot(known.errors_mm, np.sqrt(np.trace(covariance[:2, :2]) / 2))
        sharper = (fresh.errors_mm < 0.7 * moved_errors[nearest]) & (known.errors_mm[nearest] < MISLED_MM)
        if sharper.mean() > 0.7:
            points = np.where(sharper[:, None], fresh.points_mm, known.points_mm[nearest] + fit[:2])
            return replace(known, points_mm=points, errors_mm=np.where(sharper, fresh.errors_mm, moved_errors[nearest]))
        return replace(known, points_mm=known.points_mm + fit[:2], errors_mm=moved_errors)


def smooth_fit(along_mm: Array, values: Array, errors: Array, sway: float, reach_mm: float) -> tuple[Array, Array]:
    """A robust fit of a cubic plus ripples of size `sway` and length `reach_mm`; and the error of the fit."""
    span = max(float(np.ptp(along_mm)), 1.0)
    share = 2 * (along_mm - along_mm[0]) / span - 1
    knots = np.arange(along_mm[0] - reach_mm, along_mm[-1] + 2 * reach_mm, reach_mm)
    ripples = np.exp(-0.5 * ((along_mm[:, None] - knots) / reach_mm) ** 2) * sway * 0.75
    trend = np.polynomial.legendre.legvander(share, 3) * (1 + 10 * sway) * np.minimum(1, span / 150) ** np.arange(4)
    design, fitted = np.column_stack([trend, ripples]), np.full(len(values), np.median(values))
    for leniency in (8, 4, 2.5, 2.5):
        weights = 1 / (ALIKE_COLUMNS * errors**2 * (1 + ((values - fitted) / (leniency * errors)) ** 2))
        covariance = np.linalg.inv(design.T @ (design * weights[:, None]) + np.eye(design.shape[1]))
        fitted = design @ (covariance @ (design.T @ (weights * values)))
    return fitted, np.sqrt(((design @ covariance) * design).sum(axis=1))
