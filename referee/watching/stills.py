"""Several frames of one still moment, made into one picture with less noise."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import projected
from referee.vision.page.blur import steepness
from referee.vision.registration.tracking import LEAST_POINTS, followed, landmarks
from referee.watching.frames import Frame

AS_SHARP = 0.92  # a frame softer than this share of the best would blur the picture more than it cleans it
IN_PLACE_PX = 0.15  # of the full frame; a smaller shift does less harm than resampling


def _laid_on(base: Frame, other: Frame, points: Array) -> Array | None:
    homography = followed(base.grey, other.grey, points, 0.5)
    if homography is None:
        return None
    scale = base.pixels.shape[1] / base.grey.shape[1]
    shifts = (projected(points, homography) - points) * scale
    if np.percentile(np.hypot(*shifts.T), 90) < IN_PLACE_PX:
        return other.pixels
    to_full = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
    laid: Array = cv2.warpPerspective(
        other.pixels,
        to_full @ homography @ np.linalg.inv(to_full),
        base.pixels.shape[1::-1],
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return laid


def combined(frames: Sequence[Frame], quad: Array) -> Array:
    """The sharpest frame, averaged with those that match it. `quad` outlines the page, in shares of the frame."""
    last = frames[-1]
    page = cv2.erode(cv2.resize(last.region(quad), last.grey.shape[::-1]), np.ones((15, 15), np.uint8))
    points = landmarks(last.grey, page)
    if len(points) < LEAST_POINTS:
        return last.pixels
    sharpness = {frame: float(steepness(frame.grey, points).mean()) for frame in frames}
    base = max(reversed(frames), key=sharpness.__getitem__)
    picture, count = base.pixels, 1
    for frame in frames:
        usable = frame is not base and sharpness[frame] >= AS_SHARP * sharpness[base]
        if usable and frame.pixels.shape == picture.shape and (laid := _laid_on(base, frame, points)) is not None:
            count += 1
            picture = cv2.addWeighted(picture, 1 - 1 / count, laid, 1 / count, 0)
    return picture
