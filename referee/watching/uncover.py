"""Where a pen or a thumb hides the page, shows it as it last was: the reader might take the pen for ink."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import UNIT_SQUARE, fitted_homography, projected
from referee.watching.scene import SCENE_PX_PER_MM, KnownPage, Scene

FEATHER_MM = 1.0
LIGHT_REACHES_MM = 3.0, 25.0  # the light under an object is taken from just beside it, or else from further off


def _relighting(known: Scene, now: Scene, hidden: Array) -> Array:
    coarse = now.dark.shape[1] // SCENE_PX_PER_MM, now.dark.shape[0] // SCENE_PX_PER_MM
    new, old = (cv2.resize(scene.tone, coarse).astype(np.float32) + 1 for scene in (now, known))
    seen = (cv2.resize((now.in_view & known.in_view & ~hidden).astype(np.float32), coarse) > 0.99).astype(np.float32)
    sums = [
        sum(cv2.GaussianBlur(image * seen[..., None], (0, 0), reach) / reach**3 for reach in LIGHT_REACHES_MM) + 1e-12
        for image in (new, old)
    ]
    gain: Array = cv2.resize(sums[0] / sums[1], now.dark.shape[::-1])
    return gain


def uncovered(pixels: Array, now: Scene, page: KnownPage, hidden: Array) -> Array:
    """`now` is the scene of `pixels`, and `hidden` a mask on it."""
    corners = UNIT_SQUARE * hidden.shape[::-1] - 0.5
    to_now, to_known = (
        fitted_homography(corners, scene.quad * image.shape[1::-1] - 0.5)
        for scene, image in ((now, pixels), (page.scene, page.frame.pixels))
    )
    share = cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), FEATHER_MM * SCENE_PX_PER_MM)
    left, top, width, height = cv2.boundingRect((share > 0.01).view(np.uint8))
    box = projected(UNIT_SQUARE * (width, height) + (left, top), to_now)
    (x0, y0), (x1, y1) = np.clip([box.min(axis=0), box.max(axis=0) + 1], 0, pixels.shape[1::-1]).astype(int).tolist()
    if x1 <= x0 or y1 <= y0:
        return pixels
    to_window, size = np.array([[1, 0, -x0], [0, 1, -y0], [0, 0, 1]]) @ to_now, (x1 - x0, y1 - y0)
    old = cv2.warpPerspective(page.frame.pixels, to_window @ np.linalg.inv(to_known), size, flags=cv2.INTER_CUBIC)
    gain = cv2.warpPerspective(_relighting(page.scene, now, hidden), to_window, size, borderMode=cv2.BORDER_REPLICATE)
    share, whole = cv2.warpPerspective(share, to_window, size), pixels.copy()
    relit = cv2.multiply(old, gain, dtype=cv2.CV_8U)
    whole[y0:y1, x0:x1] = cv2.blendLinear(relit, whole[y0:y1, x0:x1], share, 1 - share)
    return whole
