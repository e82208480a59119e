"""What scanner apps and chat apps do to a photo."""

from collections.abc import Callable

import cv2
import numpy as np

from calibration.simulator.chance import Rng, pick
from referee.model.curves import Array


def _bleached(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """The paper bleached and the ink deepened; at the extreme, plain black and white."""
    reach = round(rng.uniform(6, 20) * px_per_mm) | 1
    paper = cv2.blur(cv2.dilate(cv2.blur(photo, (3, 3)), np.ones((reach, reach), np.uint8)), (reach, reach))
    level = cv2.divide(photo, cv2.max(paper, 8), scale=255)
    if rng.random() < 0.4:
        level = cv2.cvtColor(cv2.cvtColor(level, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    white = rng.uniform(0.86, 0.97)
    black = white - rng.uniform(0.18, 0.85)
    curve = np.clip((np.arange(256) / 255 - black) / (white - black), 0, 1)
    return np.asarray(cv2.LUT(level, np.rint(255 * curve).astype(np.uint8)))


def _thresholded(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Black where darker than the mean close by, so that a filled tank keeps only a thick rim."""
    zoom = max(1.0, rng.uniform(6, 12) / px_per_mm)  # an app works at 150 to 300 dots an inch
    grey = cv2.resize(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    reach, step = round(rng.uniform(2.5, 8) * px_per_mm * zoom) | 1, rng.uniform(0.04, 0.1) * float(np.median(grey))
    two_tone = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, max(3, reach), step)
    shrunk = cv2.resize(two_tone, photo.shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(shrunk, cv2.COLOR_GRAY2BGR))


def _without_shadows(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Whatever is broader than a few millimetres is taken for shade and lifted, the middle of a filled tank too."""
    thin, broad = (max(3, round(rng.uniform(*mm) * px_per_mm) | 1) for mm in ((0.7, 1.6), (2.2, 7)))
    paper = cv2.medianBlur(cv2.dilate(photo, np.ones((thin, thin), np.uint8)), broad)
    return np.asarray(255 - cv2.absdiff(photo, paper))


Filter = Callable[[Rng, Array, float], Array]  # given the pixels to a mm; 8-bit BGR in and out


def any_scanner(rng: Rng) -> Filter:
    scanner: Filter = pick(rng, [_bleached, _bleached, _thresholded, _without_shadows])
    return scanner


def scanned(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    return any_scanner(rng)(rng, photo, px_per_mm)


def recompressed(rng: Rng, photo: Array) -> Array:
    """Smoothed as a phone does in poor light, and saved again."""
    smooth = cv2.bilateralFilter(photo, 5, rng.uniform(10, 40), 2)
    saved = cv2.imencode(".jpg", smooth, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 80))])[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR))
