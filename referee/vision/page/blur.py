"""How sharp the ink's edges are."""

import cv2
import numpy as np

from referee.model.curves import Array, heading

MOST_POINTS = 400  # the median of more is no steadier
HEIGHT_PER_SLOPE = 1.7  # in blurs, for a line
SAMPLING_BLUR_PX2 = 0.5  # the variance that sampling adds by itself
WAYS = heading(np.arange(4) * np.pi / 4)  # one of them crosses any line
RAYS_PX = WAYS[:, None] * np.arange(-8, 9)[:, None]


def _profiles(grey: Array, points_px: Array, step_px: float) -> Array:
    """By step, ray and point."""
    points = np.tile(points_px, RAYS_PX.size // 2) + step_px * RAYS_PX.ravel()
    points = points.reshape(-1, *RAYS_PX.shape[1:]).astype(np.float32)
    profiles = cv2.remap(grey, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    profiles = cv2.blur(profiles, (2, 1)).reshape(len(points_px), *RAYS_PX.shape[:2])
    return np.ascontiguousarray(profiles.T)  # numpy is slow along a short last axis


def slopes_at(grey: Array, points_px: Array) -> Array:
    """The steepest slope in each of WAYS, round each point."""
    slopes: Array = np.abs(np.diff(_profiles(grey, points_px, 1.0), axis=0)).max(axis=0)
    return slopes


def edges_at(grey: Array, points_px: Array, step_px: float = 1.0) -> tuple[Array, Array, Array]:
    """Round each point: the height of the ink's edge, its steepest slope per step, and the lightest value."""
    profiles = _profiles(grey, points_px, step_px)
    slopes = np.abs(np.diff(profiles, axis=0))
    return np.ptp(profiles, axis=0).max(axis=0), slopes.max(axis=(0, 1)), profiles.max(axis=(0, 1))


def blur_px(grey: Array, points_px: Array, step_px: float = 1.0) -> float:
    """The blur's standard deviation at these points of ink. It is height over slope, which pens hardly change."""
    heights, slopes, _ = edges_at(grey, points_px[:: max(1, len(points_px) // MOST_POINTS)], step_px)
    strong = heights >= np.median(heights)
    blur = np.median(heights[strong] / np.maximum(slopes[strong], 1e-4)) / HEIGHT_PER_SLOPE
    return float(np.sqrt(max(blur**2 - SAMPLING_BLUR_PX2, 0))) * step_px


def steepness(grey: Array, points_px: Array) -> Array:
    """The ink's slope at each point, as a share of the paper's level: for comparing two frames of the same ink."""
    _, slopes, paper = edges_at(grey, points_px)
    steep: Array = slopes / (paper + 4)
    return steep
