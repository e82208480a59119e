"""The most that a page may hold. Tracing takes time that grows with the crossings, so this is checked before it."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

# A game of 40 turns leaves some 75 circles, and its lines enclose some 220 patches of paper.
MOST_CIRCLES, MOST_ENCLOSED = 300, 1000
LEAST_PATCH_PX = PX_PER_MM**2
SPARSE_SHARE = 0.08  # of the page: less ink cannot enclose so many


def _contours(mask: Array, which: int) -> Sequence[Array]:
    contours: Sequence[Array] = cv2.findContours(mask.view(np.uint8), which, cv2.CHAIN_APPROX_SIMPLE)[0]
    return contours


def _enclosed(ink: Array) -> int:
    """How many patches of paper the ink encloses; 0 if they are plainly few, which is far quicker to tell."""
    if np.count_nonzero(ink) <= SPARSE_SHARE * ink.size:
        return 0
    if sum(cv2.contourArea(contour) > LEAST_PATCH_PX for contour in _contours(ink, cv2.RETR_LIST)) < MOST_ENCLOSED / 2:
        return 0
    areas = cv2.connectedComponentsWithStats((~ink).view(np.uint8), connectivity=4)[2][1:, cv2.CC_STAT_AREA]
    return int(np.count_nonzero(areas > LEAST_PATCH_PX))


def check_crowding(layers: Layers, ink: Array) -> None:
    """Raises UnusablePhoto if the page holds far more than any game draws."""
    if (enclosed := _enclosed(ink)) > MOST_ENCLOSED:
        raise UnusablePhoto(
            f"The page is too densely scribbled to be a game: its lines enclose {enclosed} patches of paper, and the"
            f" limit is {MOST_ENCLOSED}. Go on on a fresh sheet."
        )
    if (circles := len(_contours(layers[Layer.TANK_CORE] > 0.5, cv2.RETR_EXTERNAL))) > MOST_CIRCLES:
        raise UnusablePhoto(f"The page has {circles} new circles, too many for a game; the limit is {MOST_CIRCLES}.")
