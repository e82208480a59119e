"""Ink is darkness relative to the paper right there."""

import cv2
import numpy as np

from referee.curves import Array

PX_PER_MM = 4.0  # the flat page: about what a 1080p webcam sees, and enough to find every mark
PAPER_LEVEL = 200  # where bare paper sits in a levelled picture, with room above for noise and glare
BLACK_OFFSET = 8.0  # keeps the logarithm of the darkest ink from amplifying noise
WIDEST_INK_MM = 9.0
LOG_LEVELS = np.log((np.arange(256) + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET)).astype(np.float32)


def levelled(image: Array) -> Array:
    """Paper brought to one neutral level, on a scale so broad that shaded rocks, hands and shadows all stay."""
    height, width = image.shape[:2]
    small = cv2.resize(image, (max(1, width // 8), max(1, height // 8)), interpolation=cv2.INTER_AREA)
    white = cv2.blur(cv2.dilate(small, np.ones((21, 21), np.uint8)), (15, 15))
    level: Array = cv2.divide(image, cv2.resize(np.maximum(white, 12), (width, height)), scale=PAPER_LEVEL)
    return level


def darkness(page: Array, widest_px: int = round(WIDEST_INK_MM * PX_PER_MM)) -> Array:
    """0 for paper to 1 for black. Anything broader than `widest_px`, such as a shadow, counts as paper."""
    blue, green, red = cv2.split(page)
    grey = cv2.addWeighted(cv2.min(cv2.min(blue, green), red), 0.5, green, 0.5, 0)
    paper = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, np.ones((widest_px | 1,) * 2, np.uint8))
    dark: Array = 1 - cv2.divide(grey, cv2.max(paper, 8), dtype=cv2.CV_32F)
    return dark
