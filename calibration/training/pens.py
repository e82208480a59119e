"""The end of a pen that lies on the page. Its plug is the size of a tank, and a clear barrel looks like lines."""

import cv2
import numpy as np

from calibration.simulator import table
from calibration.simulator.chance import Rng, any_angle, pick
from referee.model.curves import Array, rotated

LENGTH_MM = 140.0
FACETS = 24  # streaks of light and shade across a clear barrel


def with_pens_end(rng: Rng, image: Array, end_px: Array, px_per_mm: float) -> tuple[Array, Array]:
    """The picture with it, and what it covers."""
    angle, half, cone_mm = any_angle(rng), rng.uniform(3, 5), pick(rng, [1.0, 1.0, rng.uniform(10, 20)])
    tip = half - 1 if cone_mm == 1 else 0.4

    def placed(*corners: tuple[float, float]) -> Array:
        points: Array = end_px + rotated(np.array(corners), angle) * px_per_mm
        return points

    def paint(start: float, end: float, top: float, bottom: float, colour: Array) -> None:
        corners = placed((start, top), (end, top), (end, bottom), (start, bottom))
        cv2.fillPoly(barrel, [np.rint(corners).astype(np.int32)], colour.tolist())

    mask = table.filled(
        image.shape,
        placed((0, -tip), (cone_mm, -half), (LENGTH_MM, -half), (LENGTH_MM, half), (cone_mm, half), (0, tip)),
    )
    barrel, is_clear = np.ones_like(image), rng.random() < 0.65
    plastic = 1 - table.any_colour(rng) * pick(rng, [0.05, 0.05, 0.5]) if is_clear else table.any_colour(rng)
    for top in np.sort([-half - 1, *rng.uniform(-half, half, FACETS)]):
        paint(-1, LENGTH_MM, top, half + 1, plastic * (rng.uniform(0.35, 1.05) if is_clear else rng.uniform(0.85, 1)))
    ink = pick(rng, [table.any_colour(rng), rng.uniform(0.03, 0.2, 3), np.array([0.6, 0.2, 0.1])])
    paint(rng.uniform(0, 60), LENGTH_MM, -1, 1, ink if is_clear else plastic)
    paint(-1, pick(rng, [2.0, *rng.uniform(4, 10, 3), 40.0]), -half - 1, half + 1, ink)
    shaded = table.cast_shadow(rng, image, mask * (0.5 if is_clear else 1), rng.uniform(0.5, 3) * px_per_mm)
    return table.lay_over(shaded, mask, barrel * shaded if is_clear else barrel), mask
