"""A bare bulb, the sun or a flash: shadows with hard edges, and glare."""

import cv2
import numpy as np

from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.table import filled, hand_mask
from referee.model.curves import Array, heading, rotated

BURNT_OUT = 0.85  # under this much glare no ink shows


def with_hard_shadow(rng: Rng, scene: Array, px_per_mm: float, hand_share: float = 0.3) -> Array:
    """Of a hand, a phone, a pen or a window's bars."""
    at, angle = rng.uniform(0.1, 0.9, 2) * scene.shape[1::-1], any_angle(rng)
    if rng.random() < hand_share:
        shade = hand_mask(rng, scene.shape, at + heading(angle) * 60 * px_per_mm, px_per_mm)
    else:
        width_mm, length_mm = pick(rng, [log_uniform(rng, 4, 12), rng.uniform(40, 150)]), pick(rng, [140, 600])
        slab = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) - (0, pick(rng, [0, 0.5]))) * (width_mm, length_mm)
        shade = filled(scene.shape, at + rotated(slab, angle) * px_per_mm)
    shade = cv2.blur(shade, (int(log_uniform(rng, 0.3, 2.5) * px_per_mm) | 1,) * 2)
    shaded: Array = scene * (1 - tinted(shade, rng.uniform(0.2, 0.68) * np.clip(rng.normal(1, 0.07, 3), 0, 1.15)))
    return shaded


def with_glare(rng: Rng, scene: Array, px_per_mm: float, strength: float) -> tuple[Array, Array]:
    """The scene with a lamp reflected in it, and where that leaves nothing to see. `strength` 1 is wholly white."""
    at, radii = rng.uniform(0.1, 0.9, 2) * scene.shape[1::-1], log_uniform(rng, 7, 40) * rng.uniform(0.6, 1.4, 2)
    across, down = (
        np.exp(-(((np.arange(count, dtype=np.float32) - middle) / radius / px_per_mm) ** 2)).astype(np.float32)
        for count, middle, radius in zip(scene.shape[1::-1], at, radii, strict=True)
    )
    sparkle = 1 + rng.uniform(0, 0.06) * clouds(rng, scene.shape, max(1.5, 0.4 * px_per_mm))
    glare = np.clip(strength * np.outer(down, across) * sparkle, 0, 1)
    lit = scene + (np.float32(rng.uniform(1.05, 1.5)) - scene) * tinted(glare, np.ones(3))
    return lit, (glare > BURNT_OUT).astype(np.float32)
