"""The lens that makes every sighting of the board flat.

Only the bending is fitted, not the focal length, so sliding the sheet about under a fixed webcam is enough.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.lens import Lens
from referee.model.warp import fitted_homography, projected
from referee.setup.board import Sighting
from referee.setup.least_squares import least_squares, soft_l1

NOMINAL_FOCAL = 0.6  # of the long side; any other would give the same bending, with other coefficients
USUAL_SIZES = np.array([0.02, 0.02, 0.5, 0.05, 0.5])  # the centre's offset as a share of the frame; k1, k2, k4
LEAST_SIGHTINGS = 3
LEAST_COVERAGE, GOOD_COVERAGE = 0.35, 0.65  # of the frame; beyond what the board reached, the model is a guess
WORST_FIT_MM = 0.35
ODD_SIGHTING = 3.0  # times the usual error: the sheet was bent, or moving


class CannotFit(Exception):
    """Why these pictures give no lens, and what to do about it."""


@dataclass(frozen=True)
class Fitted:
    lens: Lens
    used: int
    coverage: float
    before_mm: float  # the root mean square error of the board's corners, without the lens
    after_mm: float
    notes: list[str]


def _lens(size_px: tuple[int, int], values: Array) -> Lens:
    x, y = ((np.subtract(size_px, 1) / 2) + values[:2] * size_px).tolist()
    k1, k2, k4 = values[2:].tolist()
    return Lens(size_px=size_px, focal_px=NOMINAL_FOCAL * max(size_px), centre_px=(x, y), k1=k1, k2=k2, k4=k4)


def _misses_px(lens: Lens, seen: Sighting) -> Array:
    board = seen.points_mm - seen.points_mm.mean(axis=0)
    flat = fitted_homography(board, lens.straight(seen.points_px) - lens.centre_px)
    misses: Array = lens.bent(projected(board, flat) + lens.centre_px) - seen.points_px
    return misses


def error_mm(lens: Lens | None, seen: Sighting) -> float:
    """How far the corners lie from their true places, once the perspective is taken out."""
    straight = lens.straight(seen.points_px) if lens else seen.points_px
    straight = straight - straight.mean(axis=0)
    misses = projected(straight, fitted_homography(straight, seen.points_mm)) - seen.points_mm
    return float(np.sqrt((misses**2).sum(axis=1).mean()))


def _solved(sightings: Sequence[Sighting]) -> Lens:
    size_px = sightings[0].size_px
    noise_px = max(size_px) / 4000

    def residuals(values: Array) -> Array:
        lens = _lens(size_px, values)
        # A model that folds back on itself short of the frame's corners could not be undone there.
        folded = max(0.0, 0.55 * float(np.hypot(*size_px)) - lens.reach_px)
        misses = [_misses_px(lens, seen).ravel() / noise_px for seen in sightings]
        return np.concatenate([*misses, values / USUAL_SIZES, [folded]])

    limits = np.array([[-0.15, -0.15, -2, -1, 0], [0.15, 0.15, 3, 1, 4]])
    rough = least_squares(residuals, np.array([0, 0, 0.3, 0, 0.3]), limits, USUAL_SIZES)
    fine = least_squares(lambda values: soft_l1(residuals(values)), rough, limits, USUAL_SIZES)
    return _lens(size_px, fine.round(6))


def _coverage(sightings: Sequence[Sighting]) -> float:
    hull = cv2.convexHull(np.vstack([seen.points_px for seen in sightings]).astype(np.float32))
    return float(cv2.contourArea(hull) / np.prod(sightings[0].size_px))


def _check_enough(sightings: Sequence[Sighting]) -> None:
    if len(sightings) < LEAST_SIGHTINGS:
        raise CannotFit(
            f"The lens sheet shows in {len(sightings)} usable pictures, and {LEAST_SIGHTINGS} are needed."
            " Print it with `referee calibrate sheets`, and move it between pictures."
        )
    if (coverage := _coverage(sightings)) < LEAST_COVERAGE:
        raise CannotFit(f"The board reached only {coverage:.0%} of the frame. Show it at the edges and corners too.")


def fit_lens(sightings: Sequence[Sighting]) -> Fitted:
    notes = []
    for size_px, _ in Counter(seen.size_px for seen in sightings).most_common(1):
        wanted = f"{size_px[0]} by {size_px[1]} pixels"
        notes += [
            f"{s.name}: left out, as it is not {wanted} like the rest." for s in sightings if s.size_px != size_px
        ]
        sightings = [seen for seen in sightings if seen.size_px == size_px]
    _check_enough(sightings)
    lens = _solved(sightings)
    errors = {seen: error_mm(lens, seen) for seen in sightings}
    limit = max(ODD_SIGHTING * float(np.median(list(errors.values()))), WORST_FIT_MM / 2)
    if odd := [seen for seen in sightings if errors[seen] > limit]:
        notes += [f"{seen.name}: left out, as the sheet seems bent or blurred." for seen in odd]
        _check_enough(sightings := [seen for seen in sightings if seen not in odd])
        lens = _solved(sightings)
    before, after = (float(np.sqrt(np.mean([error_mm(way, s) ** 2 for s in sightings]))) for way in (None, lens))
    if after > WORST_FIT_MM:
        raise CannotFit(
            f"No one lens fits these pictures: {after:.1f} mm of error is left. Keep the sheet flat, and use one camera"
            " at one zoom, with its stabiliser off."
        )
    if (coverage := _coverage(sightings)) < GOOD_COVERAGE:
        notes.append(f"The board reached only {coverage:.0%} of the frame, so the profile is less sure at its corners.")
    return Fitted(lens, len(sightings), coverage, before, after, notes)
