"""Light that lays a pattern over the whole scene: a flickering lamp, or the sun through blinds or leaves."""

import cv2
import numpy as np

from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from referee.model.curves import Array, heading


def waves(shape: tuple[int, ...], period_px: float, angle: float, phase: float) -> Array:
    """From -1 to 1, with their crests square to this angle."""
    across, down = heading(angle) * 2 * np.pi / period_px
    phases = np.add.outer(np.arange(shape[0]) * down, np.arange(shape[1]) * across + phase)
    return np.asarray(np.sin(phases.astype(np.float32)))


def _flicker(rng: Rng, shape: tuple[int, ...], px_per_mm: float, phase: float) -> Array:
    """A camera exposes its rows one after another, and a cheap lamp goes on and off meanwhile."""
    angle = pick(rng, [0, np.pi / 2]) + rng.normal(0, 0.05)
    bands = waves(shape, log_uniform(rng, 10, 70) * px_per_mm, angle, phase)
    shade: Array = (0.5 + 0.5 * np.clip(bands * rng.uniform(1, 2), -1, 1)) * rng.uniform(0.1, 0.4)
    return shade


def _cast(rng: Rng, in_shade: Array, px_per_mm: float) -> Array:
    soft = cv2.GaussianBlur(in_shade.astype(np.float32), (0, 0), max(0.5, log_uniform(rng, 0.6, 3) * px_per_mm))
    return np.asarray(soft * rng.uniform(0.15, 0.55))


def _blinds(rng: Rng, shape: tuple[int, ...], px_per_mm: float, phase: float) -> Array:
    slats = waves(shape, log_uniform(rng, 14, 60) * px_per_mm, any_angle(rng), phase)
    return _cast(rng, slats > rng.uniform(-0.7, 0.6), px_per_mm)


def _leaves(rng: Rng, shape: tuple[int, ...], px_per_mm: float, phase: float) -> Array:
    size_px = log_uniform(rng, 8, 35) * px_per_mm
    canopy = sum(share * clouds(rng, shape, size_px) for share in heading(phase)) + 0.3 * clouds(
        rng, shape, size_px / 2
    )
    return _cast(rng, canopy > rng.uniform(-0.7, 0.7), px_per_mm)


def in_patterned_light(rng: Rng, scene: Array, px_per_mm: float, phase: float) -> Array:
    """The pattern moves with `phase`, as it does from one photo to the next."""
    shade = pick(rng, [_flicker, _blinds, _leaves])(rng, scene.shape, px_per_mm, phase)
    shaded: Array = scene * (1 - tinted(shade, rng.normal(1, 0.06, 3)))
    return shaded
