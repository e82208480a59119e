"""Random numbers, curves and textures."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from referee.model.curves import Array

Rng = np.random.Generator
T = TypeVar("T")


def pick(rng: Rng, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def any_angle(rng: Rng) -> float:
    return rng.uniform(0, 2 * np.pi)


def wander(rng: Rng, count: int, period: float) -> Array:
    """A smooth series of about unit size that changes its mind every `period` samples."""
    knots = rng.normal(size=(1, int(count / max(period, 1)) + 3))
    series: Array = cv2.resize(knots, (count, 1), interpolation=cv2.INTER_CUBIC)[0]
    return series


def clouds(rng: Rng, shape: tuple[int, ...], size_px: float, stretch: float = 1.0) -> Array:
    """Smooth noise of about unit size, with blobs `size_px` high and `stretch` times as wide."""
    knots = rng.standard_normal((int(shape[0] / size_px) + 2, int(shape[1] / size_px / stretch) + 2), np.float32)
    noise: Array = cv2.resize(knots, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    return noise


def tinted(layer: Array, colour: Array) -> Array:
    """A one-channel layer times a colour."""
    product: Array = cv2.merge([layer * np.float32(channel) for channel in colour])
    return product
