"""A second, closer look at each figure on a first photo, where a hole, a letter or a wreck may pass for a tank."""

from dataclasses import replace

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.shapes import Circle
from referee.model.warp import Warp
from referee.runtime import networks
from referee.vision.page.flatten import Pyramid, rescaled
from referee.vision.page.light import LOG_LEVELS, PAPER_LEVEL

SIDE_PX, DIAMETERS = 80, 3.2  # enough of its surroundings to show the next letter
TANK, ROUND, WRECK = range(3)  # what the portrait network says, as logits
NO_OBJECTION, WEIGHT = 2.0, 0.75  # in log-odds: nine tanks in ten get more; and how much any shortfall counts
PLAINLY_CROSSED = 1.0  # in log-odds
_CORNERS = np.array([[0, 0], [1, 0], [0, 1]], np.float32)


def frame_of(middle: Array, diameter: float) -> Array:
    """Three corners of a figure's portrait, in the figure's own units."""
    corners: Array = middle + (_CORNERS - 0.5) * DIAMETERS * diameter
    return corners


def portrait(photo: Pyramid, frame_px: Array) -> Array:
    """That square of the photo, with its paper brought to a level."""
    image, scale = photo.at(float(np.hypot(*(frame_px[1] - frame_px[0]))) / SIDE_PX)
    to_photo = cv2.getAffineTransform(_CORNERS * SIDE_PX - 0.5, rescaled(frame_px, scale).astype(np.float32))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(image, to_photo, (SIDE_PX, SIDE_PX), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    paper = np.maximum(np.percentile(square[::4, ::4], 80, axis=(0, 1)), 12)
    return np.asarray(cv2.convertScaleAbs(square * (PAPER_LEVEL / paper)))


def looked_at(circle: Circle, photo: Pyramid, warp: Warp) -> Circle:
    """The second look can only take odds away, and a figure that was plain at first has the most to spare."""
    picture = portrait(photo, warp.to_px(frame_of(circle.centre_mm, circle.diameter_mm)))
    planes = LOG_LEVELS[picture].transpose(2, 0, 1)
    said, crossed = networks.run("portrait", planes).ravel(), networks.run("cross", planes).item()
    kept = circle.confidence * np.exp(WEIGHT * min(0.0, said[TANK] - NO_OBJECTION))
    chance = float(kept / (kept + 1 - circle.confidence))
    is_round = circle.is_round or bool(said[[ROUND, WRECK]].max() > 0)  # nobody can say what shape a wreck had
    wreck_odds, is_crossed = float(said[WRECK]), bool(crossed > PLAINLY_CROSSED)
    return replace(circle, confidence=chance, is_round=is_round, wreck_odds=wreck_odds, looks_crossed=is_crossed)
