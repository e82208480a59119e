"""What a frame shows where the page is not yet known, or cannot be found."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.outline import find_outline
from referee.watching.changes import is_no_shadow
from referee.watching.frames import Frame

SOME_PAPER = 0.25  # of the frame
UNDER_A_HAND = 0.07  # of the paper: more than a pen and two thumbs
BROADER_THAN_INK = np.ones((5, 5), np.uint8)  # of a thumbnail, and than the table that shows beside a curled edge


@dataclass(frozen=True, eq=False)
class Glance:
    obstacle: str
    quad: Array | None = None  # the corners of whatever sheet is in view, in shares of the frame


def _covered_share(frame: Frame, paper: Array) -> float:
    """Of the paper, and of the bites that are taken out of it."""
    hull = cv2.fillConvexPoly(np.zeros_like(paper), cv2.convexHull(cv2.findNonZero(paper)), 1)
    colours = frame.thumbnail.astype(np.float32) + 6
    against_paper = cv2.log(colours / np.median(colours[paper > 0], axis=0))
    solid = cv2.morphologyEx(is_no_shadow(against_paper).view(np.uint8) & hull, cv2.MORPH_OPEN, BROADER_THAN_INK)
    return float(solid[hull > 0].mean())


def glance_at(frame: Frame) -> Glance:
    found = find_outline(frame.work, thorough=False)
    if found.corners_px is not None:
        quad, obstacle = (found.corners_px + 0.5) / frame.work.shape[1::-1], "other sheet"
        paper = frame.region(quad)
    elif found.paper.mean() > SOME_PAPER:
        quad, obstacle, chances = None, "bare paper", cv2.resize(found.paper, frame.thumbnail.shape[1::-1])
        paper = (chances >= chances.max() / 2).view(np.uint8)
    else:
        return Glance("no paper")
    return Glance("hand" if _covered_share(frame, paper) > UNDER_A_HAND else obstacle, quad)
