"""Scrap paper. Unshown, its stains pass for rocks, and a stretch of it with no ink for the table."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from calibration.simulator.chance import Rng, clouds, log_uniform, pick, tinted
from referee.model.curves import Array

GRID_PX = 128  # all of these are broad, so they are made small and enlarged


def _crumpled(rng: Rng, px_per_mm: float) -> Array:
    """Smoothed out again. Each facet lies at its own slope to the light."""
    places, light = np.indices((GRID_PX, GRID_PX)).reshape(2, -1).T, np.ones(GRID_PX**2)
    for facet_mm in log_uniform(rng, 20, 60), log_uniform(rng, 7, 20):
        middles = rng.uniform(0, GRID_PX, (2 + round((GRID_PX / px_per_mm / facet_mm) ** 2), 2))
        light *= rng.normal(1, rng.uniform(0.015, 0.06), len(middles))[KDTree(middles).query(places)[1]]
    return tinted((light / light.max()).reshape(GRID_PX, GRID_PX).astype(np.float32), np.ones(3))


def _stained(rng: Rng, px_per_mm: float) -> Array:
    """By tea, juice or grease."""
    wet = clouds(rng, (GRID_PX, GRID_PX), log_uniform(rng, 12, 45) * px_per_mm)
    wet += rng.uniform(0, 0.2) * clouds(rng, wet.shape, 4 * px_per_mm)
    stain = np.clip((wet - rng.uniform(0.3, 1)) * log_uniform(rng, 3, 30), 0, 1)
    return 1 - tinted(stain, rng.uniform(0.08, 0.28) * pick(rng, [np.array([1, 0.55, 0.3]), rng.uniform(0.5, 1, 3)]))


def _smudged(rng: Rng, px_per_mm: float) -> Array:
    """By a hand that has rested on pencil."""
    dirt = clouds(rng, (GRID_PX, GRID_PX), log_uniform(rng, 6, 25) * px_per_mm, rng.uniform(0.5, 2))
    return 1 - tinted(np.clip(dirt - rng.uniform(0, 0.8), 0, 1.5), np.full(3, rng.uniform(0.04, 0.14)))


def with_wear(rng: Rng, sheet: Array, px_per_mm: float) -> Array:
    wear = pick(rng, [_crumpled, _crumpled, _stained, _smudged])(rng, px_per_mm * GRID_PX / max(sheet.shape))
    worn: Array = sheet * cv2.resize(wear, sheet.shape[1::-1])
    return worn
