"""A narrow band of a photo, straightened along a rough curve: what the gauge measures in."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.light import PAPER_LEVEL

ALONG_MM = 0.2
ACROSS_MM = 0.1
ROWS = 48
OFFSETS_MM = (np.arange(ROWS) - (ROWS - 1) / 2) * ACROSS_MM


def strip_points(path_mm: Array, normals: Array) -> Array:
    """(rows, columns, 2): column i runs across the curve at its point i."""
    points: Array = path_mm[None] + OFFSETS_MM[:, None, None] * normals[None]
    return points


def sampled_strip(image: Array, points_px: Array) -> Array:
    """The picture at these pixels, with the paper beside the curve brought to a level."""
    strip = cv2.remap(image, points_px.astype(np.float32), None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    white = cv2.blur(strip, (5, 5)).max(axis=0, keepdims=True)
    white = cv2.blur(cv2.dilate(white, np.ones((1, 61), np.uint8)), (41, 1))
    level: Array = cv2.divide(strip, np.repeat(np.maximum(white, 12), ROWS, axis=0), scale=PAPER_LEVEL)
    return level
