"""Bends a roughly placed photo until its ink lies on the ink that was seen before."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import CURL_KNOTS, Warp, knot_weights, projected
from referee.vision.page.light import PX_PER_MM, WIDEST_INK_MM

COARSE_TO_FINE_MM = (3.0, 1.5, 0.7, 0.3)  # each blur draws ink together from about twice as far
POINTS_PER_LEVEL = (700, 3000)  # at the coarsest blur and at the finest
MOST_CANDIDATES = 20_000  # for those points; ruling makes most of a page steep
PLACEMENT_MM = 20.0  # how far off a first guess may be as a whole
CURL_MM, CURL_REACH = 0.9, 0.33  # how far paper bends, and over what share of the sheet
RIPPLE_MM = 0.2  # creases and cockles, from one knot to the next
RIM_MM = 3.5  # a curled edge shows the table here, and differently in every photo
PROJECTIVE_TERMS = 8
SETTLED = 0.14  # of the blur: no point moved further in the last step
HALVE_ABOVE_PX = 2.4  # of blur


def _prior_precision() -> Array:
    knots = np.stack(np.meshgrid(*[np.linspace(0, 1, CURL_KNOTS)] * 2), axis=-1).reshape(-1, 2)
    apart = np.linalg.norm(knots[:, None] - knots[None], axis=2)
    bend = np.linalg.inv(CURL_MM**2 * np.exp(-0.5 * (apart / CURL_REACH) ** 2) + RIPPLE_MM**2 * np.eye(len(knots)))
    precision = np.eye(PROJECTIVE_TERMS + 2 * len(knots)) / PLACEMENT_MM**2
    precision[PROJECTIVE_TERMS:, PROJECTIVE_TERMS:] = np.kron(np.eye(2), bend)
    return precision


PRIOR_PRECISION = _prior_precision()


def _knots(shares: Array) -> Array:
    across, down = knot_weights(shares.T).astype(np.float32)
    weights: Array = np.einsum("pr,pc->prc", down, across).reshape(len(shares), -1)
    return weights


class _Basis:
    """How the fit's terms move some points: a perspective's eight, then each knot's in x, then each knot's in y."""

    def __init__(self, shares: Array) -> None:
        x, y = (2 * shares - 1).T
        ones, zeros = np.ones(len(x)), np.zeros(len(x))
        in_x, in_y = [ones, x, y, zeros, zeros, zeros, x * x, x * y], [zeros, zeros, zeros, ones, x, y, x * y, y * y]
        self._projective, self._knots = np.array([in_x, in_y], np.float32), _knots(shares)

    def moves(self, terms: Array) -> Array:
        terms = terms.astype(np.float32)
        bend = self._knots @ terms[PROJECTIVE_TERMS:].reshape(2, -1).T
        moves: Array = (terms[:PROJECTIVE_TERMS] @ self._projective).T + bend
        return moves

    def along(self, ways: Array) -> Array:
        """(points, terms): how far each term moves each point in its own one of these directions."""
        projective = np.einsum("atp,pa->pt", self._projective, ways)
        return np.hstack([projective, self._knots * ways[:, :1], self._knots * ways[:, 1:]])


def softened(dark: Array, blur_mm: float, px_per_mm: float = PX_PER_MM) -> tuple[Array, float]:
    """A blurred copy, no larger than it need be, and its pixels per mm."""
    while blur_mm * px_per_mm > HALVE_ABOVE_PX:
        dark, px_per_mm = cv2.pyrDown(dark), px_per_mm / 2
    return cv2.GaussianBlur(dark, (0, 0), blur_mm * px_per_mm * (1 if px_per_mm == PX_PER_MM else 0.9)), px_per_mm


def _without_haze(dark: Array, blur_mm: float, px_per_mm: float) -> tuple[Array, float]:
    """As `softened`. Blurred noise and ruling make a haze that follows the light, and would outweigh pale ink."""
    soft, px_per_mm = softened(dark, blur_mm, px_per_mm)
    if blur_mm > COARSE_TO_FINE_MM[-1]:
        side = round((WIDEST_INK_MM + 3 * blur_mm) * px_per_mm) | 1
        soft = cv2.morphologyEx(soft, cv2.MORPH_TOPHAT, np.ones((side, side), np.uint8))
    return soft, px_per_mm


def _sampled(image: Array, points_px: Array) -> Array:
    values: Array = cv2.remap(image, points_px.astype(np.float32)[None], None, cv2.INTER_LINEAR)[0]
    return values


@dataclass(frozen=True, eq=False)
class _Level:
    """The steepest points of the known ink at one blur."""

    points_mm: Array
    values: Array
    basis: _Basis
    jacobian: Array
    independence: float  # neighbouring points say the same thing; this is the share that counts


class Anchor:
    """The ink seen so far, each mark where it was first placed, so that alignment never drifts."""

    def __init__(self, dark: Array, size_mm: tuple[float, float]) -> None:
        self.dark, self.size_mm = dark, size_mm
        self._levels: dict[float, _Level | None] = {}

    @cached_property
    def halved(self) -> Array:
        half: Array = cv2.pyrDown(self.dark)
        return half

    def level(self, blur_mm: float) -> _Level | None:
        if blur_mm not in self._levels:
            self._levels[blur_mm] = self._steepest(blur_mm)
        return self._levels[blur_mm]

    def get_ready(self) -> None:
        for blur_mm in COARSE_TO_FINE_MM:
            self.level(blur_mm)

    def _steepest(self, blur_mm: float) -> _Level | None:
        is_fine = blur_mm * PX_PER_MM <= HALVE_ABOVE_PX
        dark, px_per_mm = (self.dark, PX_PER_MM) if is_fine else (self.halved, PX_PER_MM / 2)
        soft, px_per_mm = _without_haze(dark, blur_mm, px_per_mm)
        slope_x, slope_y = (cv2.Sobel(soft, -1, *order, scale=px_per_mm / 8) for order in ((1, 0), (0, 1)))
        # The last digit of OpenCV's `magnitude` depends on where the arrays lie in memory.
        steepness, rim = np.sqrt(slope_x**2 + slope_y**2), round((RIM_MM + 1.5 * blur_mm) * px_per_mm)
        steepness[:rim] = steepness[-rim:] = steepness[:, :rim] = steepness[:, -rim:] = 0
        steepness = steepness.ravel()
        steep = np.flatnonzero(steepness > max(0.012 / blur_mm * min(1, 0.5 / blur_mm), 0.06 * float(steepness.max())))
        if len(steep) < 30:
            return None
        area, steep = len(steep), steep[:: (len(steep) // MOST_CANDIDATES) | 1]
        # Evenly through the running total, so that strong ink is sampled more densely than ruling.
        total = np.cumsum(np.minimum(steepness[steep], np.percentile(steepness[steep[::5]], 90)))
        count = max(POINTS_PER_LEVEL[0], round(POINTS_PER_LEVEL[1] * COARSE_TO_FINE_MM[-1] / blur_mm))
        picks = np.searchsorted(total, np.linspace(0, total[-1], count, endpoint=False, dtype=np.float32))
        chosen = steep[picks[np.diff(picks, prepend=-1) > 0]]
        points = np.column_stack(np.unravel_index(chosen, soft.shape)[::-1]) / px_per_mm
        basis = _Basis(points / self.size_mm)
        jacobian = basis.along(np.column_stack([slope_x.ravel()[chosen], slope_y.ravel()[chosen]]))
        independence = min(1.0, area / len(chosen) / (4 * np.pi * (blur_mm * px_per_mm) ** 2 + 4))
        # A coarse level starts far out, where its errors are all alike. Trusted as much, it would fold the page to fit.
        independence *= COARSE_TO_FINE_MM[-1] / blur_mm
        return _Level(points, soft.ravel()[chosen], basis, jacobian, independence)


@dataclass(frozen=True, eq=False)
class Alignment:
    warp: Warp
    precision: Array

    @cached_property
    def _covariance(self) -> Array:
        return np.linalg.inv(self.precision)

    def error_mm(self, at_mm: Array) -> float:
        basis = _Basis(np.array([at_mm, at_mm]) / self.warp.size_mm).along(np.eye(2))
        return float(np.sqrt(np.linalg.eigvalsh(basis @ self._covariance @ basis.T).max()))


@cache
def _curl_fitter() -> Array:
    """From the shifts of a lattice twice as fine as the knots, to the knots' own."""
    knots = _knots(Warp((1.0, 1.0), np.eye(3)).lattice(2 * CURL_KNOTS - 1)).astype(float)
    return np.linalg.solve(knots.T @ knots + 1e-5 * np.eye(CURL_KNOTS**2), knots.T)


def _bent(warp: Warp, terms: Array) -> Warp:
    """The warp that first moves each page point by the fitted field, and then applies `warp`."""
    points = warp.lattice(2 * CURL_KNOTS - 1)
    pixels = warp.to_px(points + _Basis(points / warp.size_mm).moves(terms))
    plain = Warp.through(warp.size_mm, points, pixels)
    curl = _curl_fitter() @ (projected(pixels, np.linalg.inv(plain.homography)) - points)
    return Warp(warp.size_mm, plain.homography, curl.reshape(CURL_KNOTS, CURL_KNOTS, 2))


def aligned(
    anchor: Anchor,
    dark: Array,
    usable: Array,
    warp: Warp,
    blurs_mm: tuple[float, ...] = COARSE_TO_FINE_MM,
) -> Alignment:
    """Robust Gauss-Newton on darkness. `dark` and `usable` are the photo as flattened by `warp`, at any scale."""
    given_px_per_mm = PX_PER_MM / round(len(anchor.dark) / len(dark))
    terms = np.zeros(len(PRIOR_PRECISION))
    # The prior is on the whole bend. On each step alone, a corner with no ink in it would wander from photo to photo.
    bend_so_far = np.concatenate([np.zeros(PROJECTIVE_TERMS), warp.curl_mm.transpose(2, 0, 1).ravel()])
    precision, mask = PRIOR_PRECISION.copy(), usable.view(np.uint8)
    for blur_mm in blurs_mm:
        if (level := anchor.level(blur_mm)) is None:
            continue
        soft, px_per_mm = _without_haze(dark, blur_mm, given_px_per_mm)
        jacobian, sizes = level.jacobian, level.values + np.median(level.values)
        moves = level.basis.moves(terms)
        for _ in range(8):
            places = level.points_mm + moves
            seen, counts = _sampled(soft, places * px_per_mm), _sampled(mask, places * given_px_per_mm) > 0
            if counts.sum() < 20:
                break
            gain = np.clip(np.median(seen[counts] / np.maximum(level.values[counts], 1e-3)), 0.4, 2.5)
            residual = seen / gain - level.values
            relative = residual / sizes
            spread = max(1.5 * float(np.median(np.abs(relative[counts]))), 0.03)
            weights = counts * level.independence / (1 + (relative / (2 * spread)) ** 2) ** 2
            weights /= (spread * sizes) ** 2
            roots = np.sqrt(weights).astype(np.float32)
            weighted = jacobian * roots[:, None]
            precision = weighted.T @ weighted + PRIOR_PRECISION
            pull = (residual * roots).astype(np.float32) @ weighted + PRIOR_PRECISION @ (terms + bend_so_far)
            terms -= np.linalg.solve(precision, pull)
            earlier, moves = moves, level.basis.moves(terms)
            if np.abs(moves - earlier)[::20].max() < SETTLED * blur_mm:
                break
    return Alignment(_bent(warp, terms), precision)
