"""Whether a photo is good enough to rule from. Each refusal says what to do about it."""

import cv2
import numpy as np

from referee.curves import Array
from referee.errors import UnusablePhoto
from referee.page.light import PX_PER_MM
from referee.page.outline import shrunk

SMALLEST_SIDE_PX = 320
DARKEST_PAPER = 28  # of 255; below this, ink is lost in the sensor's noise
COARSEST_PX_PER_MM = 1.5  # a dash's gap is then three pixels
WORST_BLUR_MM = 0.75  # a dash's gap then closes, and a graze looks like a hit
HAND_MM = 8.0  # half the width of anything thicker than a pen


def check_exposure(pixels: Array) -> None:
    height, width = pixels.shape[:2]
    if max(height, width) < SMALLEST_SIDE_PX or min(height, width) < SMALLEST_SIDE_PX / 4:
        raise UnusablePhoto(f"The picture is only {width} by {height} pixels. Send the original, not a thumbnail.")
    if np.percentile(shrunk(pixels[::4, ::4], 128).max(axis=2), 97) < DARKEST_PAPER:
        raise UnusablePhoto("The photo is too dark to read. Uncover the lens or turn on a light, and take it again.")


def blur_mm(dark: Array, ink: Array) -> float:
    """How blurred the ink is: a sharp edge loses much of its slope when blurred again, and a soft one little."""
    extra_px, slopes = 2.0, []
    for image in (cv2.GaussianBlur(dark, (0, 0), 0.7), cv2.GaussianBlur(dark, (0, 0), np.hypot(0.7, extra_px))):
        slopes.append(cv2.magnitude(cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1))[ink])
    if len(slopes[0]) < 100:
        return 0.0
    ratio = np.percentile(slopes[0], 90) / max(np.percentile(slopes[1], 90), 1e-6)
    # A thin line's steepest slope falls with the square of the blur.
    return float(np.sqrt(max(extra_px**2 / max(ratio - 1, 0.02) - 1.0, 0)) / PX_PER_MM)


def sharpness_problem(px_per_mm: float, blur: float) -> str | None:
    if px_per_mm < COARSEST_PX_PER_MM:
        return (
            f"The sheet is too small in the picture ({px_per_mm:.1f} pixels per mm). Move closer, or send the original."
        )
    if blur > WORST_BLUR_MM:
        return "The photo is too blurred to rule from. Hold the camera still, let it focus, and take it again."
    return None


def covers_play(hidden: Array, ink: Array) -> bool:
    """Whether something as thick as a hand lies among the ink."""
    if not hidden.any() or not ink.any():
        return False
    thick = cv2.distanceTransform(hidden.astype(np.uint8), cv2.DIST_L2, 3) > HAND_MM * PX_PER_MM
    if not thick.any():
        return False
    reach = cv2.distanceTransform((~thick).astype(np.uint8), cv2.DIST_L2, 3) <= HAND_MM * PX_PER_MM
    play = cv2.fillConvexPoly(np.zeros(ink.shape, np.uint8), cv2.convexHull(cv2.findNonZero(ink.astype(np.uint8))), 1)
    return bool((reach & (play > 0)).sum() > (HAND_MM * PX_PER_MM) ** 2)
