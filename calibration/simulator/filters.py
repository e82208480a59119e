"""What scanner apps, chat apps and copiers do to a photo."""

from collections.abc import Callable

import cv2
import numpy as np

from calibration.simulator.chance import Rng, clouds, pick
from referee.model.curves import Array
from referee.vision.page.light import darkness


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


def _vivid(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Bleached, with the colours raised and pale haloes round the ink."""
    soft, amount = cv2.GaussianBlur(photo, (0, 0), rng.uniform(0.2, 0.7) * px_per_mm), rng.uniform(0.4, 1.8)
    sharp = cv2.addWeighted(photo, 1 + amount, soft, -amount, 0)
    grey, gain = cv2.cvtColor(cv2.cvtColor(sharp, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), rng.uniform(0, 1.5)
    return _bleached(rng, cv2.addWeighted(sharp, 1 + gain, grey, -gain, 0), px_per_mm)


def _greyed(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    curve = 255 * (np.arange(256) / 255) ** rng.uniform(0.7, 1.8)
    grey = cv2.LUT(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), curve.astype(np.uint8))
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))


def _washed_out(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Scanned hard, then printed or shown with no true black, so that every filled shape is one even grey."""
    scan, black = _bleached(rng, photo, px_per_mm), rng.uniform(15, 110)
    curve = np.interp(np.arange(256), (rng.uniform(20, 110), 255), (black, rng.uniform(225, 255)))
    return np.asarray(
        cv2.LUT(cv2.cvtColor(cv2.cvtColor(scan, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), np.uint8(curve))
    )


def photocopied(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Toner takes or does not, in grains, and the drum leaves streaks."""
    dark = darkness(photo, round(15 * px_per_mm))
    dark += 0.04 * clouds(rng, dark.shape, 1.3) + 0.02 * clouds(rng, dark.shape, 2, 60)
    toner = cv2.GaussianBlur((dark > rng.uniform(0.12, 0.18)).astype(np.float32), (0, 0), 0.6)
    return np.asarray(cv2.cvtColor((240 - rng.uniform(150, 220) * toner).astype(np.uint8), cv2.COLOR_GRAY2BGR))


def dithered(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Saved with a small palette."""
    pattern = np.tile([[0.125, 0.625], [0.875, 0.375]], np.add(photo.shape[:2], 1) // 2)
    step = 255 / rng.integers(3, 7)
    levels = np.floor(photo / step + pattern[: photo.shape[0], : photo.shape[1], None])
    return np.asarray(np.clip(levels * step, 0, 255), np.uint8)


def off_a_screen(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Coloured bands, where the screen's pixels beat against the camera's."""
    down, across = np.indices(photo.shape[:2])
    phase = (across * rng.normal(0, 0.5) + down * rng.normal(0, 0.5)) + 3 * clouds(rng, photo.shape, 30 * px_per_mm)
    bands = 1 + rng.uniform(0.03, 0.08) * np.sin(phase[..., None] + np.arange(3) * 2.1)
    return np.asarray(np.clip(photo * bands * 0.85 + 20, 0, 255), np.uint8)


def cartooned(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """Flattened to patches of a few tones."""
    step = int(rng.integers(14, 30))
    return np.asarray(cv2.bilateralFilter(photo, 7, 25, 3) // step * step)


Filter = Callable[[Rng, Array, float], Array]  # given the pixels to a mm; 8-bit BGR in and out
SCANNERS: tuple[Filter, ...] = (_bleached, _bleached, _thresholded, _without_shadows, _vivid, _greyed)
COPIERS: tuple[Filter, ...] = (_washed_out,)


def scanned(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    return pick(rng, SCANNERS)(rng, photo, px_per_mm)


def recompressed(rng: Rng, photo: Array) -> Array:
    """Smoothed as a phone does in poor light, and saved again."""
    smooth = cv2.bilateralFilter(photo, 5, rng.uniform(10, 40), 2)
    saved = cv2.imencode(".jpg", smooth, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 80))])[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR))
