"""Whether a picture shows paper at all. A sheet's four edges settle it; without them, two networks are asked."""

import cv2
import numpy as np

from referee.vision.framing import whole_picture
from referee.vision.ink.cover import shade_among
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import dilated
from referee.vision.ink.segment import segment
from referee.vision.page.flatten import flattened
from referee.vision.page.light import PX_PER_MM
from referee.vision.page.prepared import Prepared

ALL_PAPER, PLENTY_OF_PAPER, SOME_PAPER, NO_PAPER = 0.9, 0.3, 0.1, 0.02  # shares of the picture
SOME_DOUBT = 0.06  # likewise
GLANCE_MM = 150.0  # the picture's length, between a whole sheet's and a close-up's
# Of a picture that is paper all over: in one of other things it is seldom under 0.2. And where both networks see paper.
MOST_COVERED = 0.15, 0.33
PLAIN_INK, CLEAR_OF_THINGS_MM = 0.65, 3.0
SOME_DRAWING_MM2 = 20.0, 5.0  # a few circles; and two, where all the rest is plainly bare
MAYBE_COVERED = 0.25  # a chance
BRIGHTER = 1.5  # than all round it, as a sheet on a table is


def shows_paper(prepared: Prepared) -> bool:
    """True for a whole sheet, for most of a picture that looks like paper, and for a part of a sheet with ink on it."""
    if prepared.corners_px is not None:
        return True
    photo = prepared.photo
    flat = flattened(photo, whole_picture(photo, GLANCE_MM), False)
    layers, size = segment(flat.image), flat.in_view.shape[::-1]
    said, covered = cv2.resize(prepared.paper, size) > 0.5, layers[Layer.HIDDEN] > 0.5
    is_agreed = said.mean() > SOME_PAPER and covered[said].mean() < 0.5
    if is_agreed and said.mean() > PLENTY_OF_PAPER:
        return True
    doubted = (layers[Layer.HIDDEN] > MAYBE_COVERED).mean()
    if said.mean() < NO_PAPER and doubted > SOME_DOUBT:
        return False  # the marks network half takes a plain table for paper, so alone it must have no doubt
    ink = (layers[Layer.INK] > PLAIN_INK) & ~dilated(covered, CLEAR_OF_THINGS_MM)
    things = covered & ~shade_among(covered, flat) if is_agreed else covered
    if things.mean() > MOST_COVERED[bool(is_agreed)] and said.mean() < ALL_PAPER:  # coloured light may pass for a hand
        grey = cv2.resize(photo.grey_at(max(photo.size_px) / max(size))[0], size)
        if not is_agreed or np.median(grey[said]) < BRIGHTER * np.median(grey[~said]):
            return False
        ink &= said
    return bool(np.count_nonzero(ink) > SOME_DRAWING_MM2[not doubted] * PX_PER_MM**2)
