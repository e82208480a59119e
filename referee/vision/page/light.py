"""Ink is darkness relative to the paper right there."""

import cv2
import numpy as np

from referee.model.curves import Array

PX_PER_MM = 4.0  # the flat page: about what a 1080p webcam sees, and enough to find every mark
PAPER_LEVEL = 200  # where bare paper sits in a levelled picture, with room above for noise and glare
BURNT_LEVEL = 251  # of a photo as it was taken
BLACK_OFFSET = 8.0  # keeps the logarithm of the darkest ink from amplifying noise
WIDEST_INK_MM = 9.0
GLINT = 1.12  # a small thing that is so much brighter than the paper round it is no paper
LOG_LEVELS = np.log((np.arange(256) + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET)).astype(np.float32)


def levelled(image: Array) -> Array:
    """Paper brought to one neutral level, on a scale so broad that shaded rocks, hands and shadows all stay."""
    small, reach = halved(halved(halved(image))), np.ones((21, 21), np.uint8)
    # A glint, or the white digits of a clock, must not put the paper round it in the shade.
    brightest = cv2.convertScaleAbs(cv2.dilate(cv2.medianBlur(small, 9), reach), alpha=GLINT)
    white = cv2.blur(cv2.min(cv2.dilate(small, reach), brightest), (15, 15))
    level: Array = cv2.divide(image, cv2.resize(np.maximum(white, 12), image.shape[1::-1]), scale=PAPER_LEVEL)
    return level


def halved(image: Array) -> Array:
    """Each pixel the mean of four. OpenCV halves far more quickly than it shrinks by any other factor."""
    even = image[: max(2, image.shape[0] // 2 * 2), : max(2, image.shape[1] // 2 * 2)]
    size = max(1, even.shape[1] // 2), max(1, even.shape[0] // 2)
    half: Array = cv2.resize(even, size, interpolation=cv2.INTER_AREA)
    return half


def ink_grey(image: Array) -> Array:
    """A grey in which ink of any colour is dark."""
    blue, green, red = cv2.split(image)
    grey: Array = cv2.addWeighted(cv2.min(cv2.min(blue, green), red), 0.5, green, 0.5, 0)
    return grey


def bare_paper(image: Array, widest_px: int) -> Array:
    """The picture without its ink. Anything broader than `widest_px`, such as a shadow, counts as paper."""
    paper: Array = cv2.morphologyEx(cv2.blur(image, (3, 3)), cv2.MORPH_CLOSE, np.ones((widest_px | 1,) * 2, np.uint8))
    return paper


def darkness_against(image: Array, paper: Array) -> Array:
    """0 where the picture is as light as the paper, to 1 for black."""
    dark: Array = cv2.divide(image, cv2.max(paper, 8), dtype=cv2.CV_32F)
    np.subtract(1, dark, out=dark)
    return dark


def darkness(page: Array, widest_px: int = round(WIDEST_INK_MM * PX_PER_MM)) -> Array:
    """0 for paper to 1 for black, for ink of any colour up to `widest_px` broad."""
    grey = ink_grey(page) if page.ndim == 3 else page
    return darkness_against(grey, bare_paper(grey, widest_px))
