"""What the board network is shown, and what it answers."""

from enum import IntEnum

import cv2
import numpy as np

from referee.model.curves import Array
from referee.runtime import networks
from referee.vision.page.light import bare_paper

WIDEST_STROKE_PX = 13  # anything broader is a shadow or the table
NEIGHBOURHOOD_PX = 72  # ink is shown against the darkest within about a cell, so that no pen is too pale
STRIDE_PX = 16  # the network's coarsest step, which a picture's sides must be multiples of
FIRM_INK = 0.2  # a thin line, much reduced, falls well short of this
MOST_DARKENING = 3.0
PAPER_GRAIN = 0.04  # keeps bare paper from being stretched into ink


class Plane(IntEnum):
    """The answers, at half size. The last four are discs at the middle of a mark."""

    LINE = 0
    MARK_INK = 1
    X = 2
    NOUGHT = 3
    CRATER = 4
    OTHER = 5


def absorbed(image: Array, widest_px: int = WIDEST_STROKE_PX) -> Array:
    """The share of each colour that ink takes from the paper right there."""
    paper = bare_paper(image, widest_px)
    share: Array = cv2.subtract(paper, image, dtype=cv2.CV_32F) / (paper.astype(np.float32) + 12)
    return share


def shown(image: Array, firm_ink: float = 0.0) -> Array:
    """Four planes, channels last: ink in colour against its neighbourhood, and how dark it is outright.

    If the ink in the middle of the picture is paler than `firm_ink`, all of it is darkened.
    """
    ink = absorbed(image)
    middle = ink[len(ink) // 4 : -len(ink) // 4, ink.shape[1] // 4 : -ink.shape[1] // 4]
    ink *= np.float32(np.clip(firm_ink / max(np.percentile(middle.mean(axis=2), 99), 1e-3), 1, MOST_DARKENING))
    grey = cv2.transform(ink, np.full((1, 3), 1 / 3))
    blocks = cv2.dilate(cv2.blur(grey, (2, 2)), np.ones((8, 8), np.uint8))[4::8, 4::8]
    reach = (NEIGHBOURHOOD_PX // 8,) * 2
    darkest = cv2.resize(cv2.blur(cv2.dilate(blocks, np.ones(reach, np.uint8)), reach), grey.shape[::-1])
    relative = ink / (np.maximum(darkest, 0) + PAPER_GRAIN)[..., None]
    return np.dstack([np.clip(relative, -1, 2), 2 * np.sqrt(np.maximum(grey, 0))])


def answers_for(image: Array, ways: int = 1) -> Array:
    """The chance of each plane, by (plane, y, x), averaged over up to four quarter turns of the picture."""
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 0, -height % STRIDE_PX, 0, -width % STRIDE_PX, cv2.BORDER_REPLICATE)
    planes = shown(padded, FIRM_INK).transpose(2, 0, 1)
    views = (
        np.rot90(networks.chances(networks.run("board", np.rot90(planes, turns, (1, 2)))), -turns, (1, 2))
        for turns in range(ways)
    )
    return np.ascontiguousarray(np.mean(list(views), axis=0)[:, : height // 2, : width // 2])


def sampled(plane: Array, points_px: Array) -> Array:
    """A half-size plane, at points of the picture."""
    places = ((points_px - 0.5) / 2).astype(np.float32).reshape(1, -1, 2)
    values: Array = cv2.remap(plane, places, None, cv2.INTER_LINEAR).reshape(points_px.shape[:-1])
    return values
