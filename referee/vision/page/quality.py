"""Whether a photo is good enough to rule from. Each refusal says what to do about it."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.vision.page.blur import blur_px
from referee.vision.page.light import PX_PER_MM, halved

SMALLEST_SIDE_PX = 320
DARKEST_PAPER = 28  # of 255; below this, ink is lost in the sensor's noise
COARSEST_PX_PER_MM = 1.5  # a dash's gap is then three pixels
WORST_BLUR_MM = 0.75  # a dash's gap then closes, and a graze looks like a hit
RIM_MM = 6.0  # what passes for ink this near the edge may be the table, or a fingertip
HAND_MM = 8.0  # half the width of anything thicker than a pen
BAND_PX, BAND_DARK, MANY_BANDS = 11, 0.15, 0.12  # broader than a pen; its least darkness; and a share of the page
STRIPED = "Narrow shadows lie all over the sheet. Move it into even light, and take the photo again."
BLURRED = "The photo is too blurred to rule from. Hold the camera still, let it focus, and take it again."


def check_exposure(pixels: Array) -> None:
    height, width = pixels.shape[:2]
    if max(height, width) < SMALLEST_SIDE_PX or min(height, width) < SMALLEST_SIDE_PX / 4:
        raise UnusablePhoto(f"The picture is only {width} by {height} pixels. Send the original, not a thumbnail.")
    sample = halved(cv2.resize(pixels, (128, 128)))
    if np.percentile(np.maximum.reduce(cv2.split(sample)), 97) < DARKEST_PAPER:
        raise UnusablePhoto("The photo is too dark to read. Uncover the lens or turn on a light, and take it again.")


def blur_mm(dark: Array, ink: Array) -> float:
    """The blur of a flat page's ink; 0 if there is too little to tell by."""
    rows, columns = np.divmod(np.flatnonzero(ink[::2]), ink.shape[1])
    return blur_px(dark, np.column_stack([columns, 2 * rows])) / PX_PER_MM if len(rows) >= 50 else 0.0


def sharpness_problem(px_per_mm: float, blur: float) -> str | None:
    if px_per_mm < COARSEST_PX_PER_MM:
        return "The sheet is too small in the picture. Move closer, or send the original."
    if blur > WORST_BLUR_MM:
        return BLURRED
    return None


def is_striped(dark: Array) -> bool:
    """As by the sun through blinds. Shadows that are narrower than a tank count as ink, and mislead the alignment."""
    return bool((cv2.erode(dark, np.ones((BAND_PX, BAND_PX), np.uint8)) > BAND_DARK).mean() > MANY_BANDS)


def covers_play(hidden: Array, ink: Array, rim_mm: float = RIM_MM, least_share: float = 0.0) -> bool:
    """Whether something as thick as a hand lies among the ink that is further than `rim_mm` from the edge."""
    if not hidden.any() or not ink.any():
        return False
    thick = cv2.distanceTransform(hidden.astype(np.uint8), cv2.DIST_L2, 3) > HAND_MM * PX_PER_MM
    if not thick.any():
        return False
    reach = cv2.distanceTransform((~thick).astype(np.uint8), cv2.DIST_L2, 3) <= HAND_MM * PX_PER_MM
    rim, play = round(rim_mm * PX_PER_MM), np.zeros(ink.shape, np.uint8)
    if (inked := cv2.findNonZero(ink[rim:-rim, rim:-rim].astype(np.uint8))) is not None:
        cv2.fillConvexPoly(play, cv2.convexHull(inked) + rim, 1)
    return bool((reach & (play > 0)).sum() > max((HAND_MM * PX_PER_MM) ** 2, least_share * np.count_nonzero(play)))
