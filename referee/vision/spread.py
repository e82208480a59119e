"""An open notebook looks like one folded sheet. It is two pages if one of them holds a whole game by itself."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.shapes import UNVOUCHED
from referee.model.warp import UNIT_SQUARE, Warp
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers, shots_in
from referee.vision.marks.detect import detect_tanks
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM
from referee.vision.show_through import HOME

MIDDLE = 0.06  # of the spread's length: the gutter lies this near its middle
GUTTER_DEPTH, GUTTER_MM = 0.05, 20.0  # it is darker than the paper by this share, and narrower than this
BESIDE_GUTTER_MM = 8.0
LEAST_ROW, ROW_SPAN = 3, 0.12  # so many tanks stand across so much of their page, as a row along the fold would not
MANY_SHOTS = 8  # in a game across the fold, one of these would have crossed it


def _gutter_mm(grey: Array) -> float | None:
    """How far down this picture a dark band runs right across it."""
    shades = np.percentile(grey[:, ::16], 85, axis=1).astype(np.float32)[:, None]
    paper = cv2.morphologyEx(shades, cv2.MORPH_CLOSE, np.ones((round(GUTTER_MM * PX_PER_MM), 1), np.uint8))
    depths = (1 - shades / np.maximum(paper, 1)).ravel() * (np.abs(np.linspace(-0.5, 0.5, len(shades))) < MIDDLE)
    return float(depths.argmax()) / PX_PER_MM if depths.max() > GUTTER_DEPTH else None


def _has_both_armies(shares: Array) -> bool:
    """`shares` are its tanks' places: across the page, and along the gutter."""
    rows = (shares[np.abs(shares[:, 1] - end) < HOME, 0] for end in (0, 1))
    return all(len(row) >= LEAST_ROW and np.ptp(row) > ROW_SPAN for row in rows)


def page_in_play(warp: Warp, flat: Flat, layers: Layers) -> Array | None:
    """Its corners in the photo; None unless this is a spread. Of two games, the less played is the one in play."""
    order = np.argsort(warp.size_mm)[::-1]  # across the gutter, and along it
    length_mm, height_mm = np.array(warp.size_mm)[order]
    grey, shots = (plane if order[0] else plane.T for plane in (flat.image[..., 1], layers[Layer.SHOT]))
    if (gutter_mm := _gutter_mm(grey)) is None:
        return None
    before, at, after = (round((gutter_mm + step * BESIDE_GUTTER_MM) * PX_PER_MM) for step in (-1, 0, 1))
    if shots[before].max() > 0.5 and shots[after].max() > 0.5:
        return None
    tanks = np.reshape([tank.centre_mm[order] for tank in detect_tanks(layers) if tank.confidence > UNVOUCHED], (-1, 2))
    boxes = [np.array([(low, 0), (high - low, height_mm)]) for low, high in ((0, gutter_mm), (gutter_mm, length_mm))]
    shares = [((tanks - corner) / size)[(tanks[:, 0] > gutter_mm) == side] for side, (corner, size) in enumerate(boxes)]
    fired = shots_in(shots[:at]), shots_in(shots[at:])
    if not (sides := [side for side in (1, 0) if _has_both_armies(shares[side])]):
        return None
    side = min(sides, key=fired.__getitem__)
    # On a folded sheet, early on, one army may stand at both ends of its half. But then it stands in the middle too.
    is_a_map = (np.abs(shares[side][:, 1] - 0.5) > HOME / 2).all()
    if len(shares[1 - side]) >= LEAST_ROW and sum(fired) < (1 if is_a_map else MANY_SHOTS):
        return None
    corner, size = boxes[side]
    return warp.to_px(corner[order] + UNIT_SQUARE * size[order])


def halves(corners_px: Array) -> list[Array]:
    """Where either page would lie, if these are the corners of a spread."""
    whole = Warp.from_corners((2, 2), corners_px)
    sides = np.hypot(*np.diff(corners_px[:3], axis=0).T)
    step = np.eye(2)[int(sides.argmax())]
    return [whole.to_px(UNIT_SQUARE * (2 - step) + step * page) for page in (0, 1)]
