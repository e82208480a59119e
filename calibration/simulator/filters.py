"""What scanner apps and chat apps do to a photo."""

import cv2
import numpy as np

from calibration.simulator.chance import Rng
from referee.model.curves import Array


def scanned(rng: Rng, photo: Array, px_per_mm: float) -> Array:
    """The paper bleached and the ink deepened; at the extreme, plain black and white. 8-bit BGR in and out."""
    reach = round(rng.uniform(6, 20) * px_per_mm) | 1
    paper = cv2.blur(cv2.dilate(cv2.blur(photo, (3, 3)), np.ones((reach, reach), np.uint8)), (reach, reach))
    level = cv2.divide(photo, cv2.max(paper, 8), scale=255)
    if rng.random() < 0.4:
        level = cv2.cvtColor(cv2.cvtColor(level, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    white = rng.uniform(0.86, 0.97)
    black = white - rng.uniform(0.18, 0.85)
    curve = np.clip((np.arange(256) / 255 - black) / (white - black), 0, 1)
    return np.asarray(cv2.LUT(level, np.rint(255 * curve).astype(np.uint8)))


def recompressed(rng: Rng, photo: Array) -> Array:
    """Smoothed as a phone does in poor light, and saved again."""
    smooth = cv2.bilateralFilter(photo, 5, rng.uniform(10, 40), 2)
    saved = cv2.imencode(".jpg", smooth, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 80))])[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR))
