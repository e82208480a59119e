"""Pale ink on a dark ground, as a drawing app's dark mode or black paper gives, made into dark ink on a pale one."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.outline import shrunk

DARK_GROUND, PLAIN_STEP, NOISE = 80, 50, 5  # of 255
INKED = 0.8  # of the ground's level
MOSTLY = 85  # per cent of the picture's middle
SIDE_PX, AROUND_PX = 600, 31  # a line still shows at the first, and the second is broader than a tank
FAR_MORE = 2  # pale marks than dark ones: a dim sheet on a speckled table has some of each
LEAST_SPREAD = 0.35  # of the picture, each way: a clock on a black frame is no drawing


def _lines(mask: Array) -> Array:
    """Without what is broader, such as the corner of a sheet."""
    lines: Array = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8))
    return lines


def is_pale_on_dark(pixels: Array) -> bool:
    height, width = pixels.shape[:2]
    middle = cv2.resize(pixels[height // 4 : -height // 4, width // 4 : -width // 4], (32, 32))
    if np.percentile(middle.max(axis=2), MOSTLY) > DARK_GROUND:
        return False
    light = shrunk(pixels, SIDE_PX).max(axis=2)
    ground = cv2.medianBlur(light, AROUND_PX).astype(int)
    pale = _lines((light > ground + PLAIN_STEP) & (ground < DARK_GROUND))
    dark = _lines(light < INKED * ground - NOISE)
    spread = np.divide(cv2.boundingRect(pale)[2:], light.shape[::-1])
    return bool(pale.sum() > FAR_MORE * dark.sum() and spread.min() > LEAST_SPREAD)


def negative(pixels: Array) -> Array:
    """Light and dark change places, but each ink keeps its hue."""
    hue, lightness, saturation = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_BGR2HLS_FULL))
    turned: Array = cv2.cvtColor(cv2.merge([hue, ~lightness, saturation]), cv2.COLOR_HLS2BGR_FULL)
    return turned
