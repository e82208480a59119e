"""The most that a page may hold. Tracing takes time that grows with the crossings, so this is checked before it."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

# A game of 40 turns leaves some 75 circles, and its lines enclose some 220 patches of paper.
MOST_CIRCLES, MOST_ENCLOSED = 300, 1000
SPARSE_SHARE = 0.08  # of the page: less ink cannot enclose so many


def _count(mask: Array, least_mm2: float) -> int:
    areas = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)[2][1:, cv2.CC_STAT_AREA]
    return int(np.count_nonzero(areas > least_mm2 * PX_PER_MM**2))


def _may_enclose_too_many(ink: Array) -> bool:
    """Counting contours is far quicker than measuring patches."""
    if np.count_nonzero(ink) <= SPARSE_SHARE * ink.size:
        return False
    return len(cv2.findContours(ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]) > MOST_ENCLOSED / 2


def check_crowding(layers: Layers, ink: Array) -> None:
    """Raises UnusablePhoto if the page holds far more than any game draws."""
    if _may_enclose_too_many(ink) and (enclosed := _count(~ink, 1.0)) > MOST_ENCLOSED:
        raise UnusablePhoto(
            f"The page is too densely scribbled to be a game: its lines enclose {enclosed} patches of paper, and the"
            f" limit is {MOST_ENCLOSED}. Go on on a fresh sheet."
        )
    cores = layers[Layer.TANK_CORE] > 0.5
    if np.count_nonzero(cores) > MOST_CIRCLES and (circles := _count(cores, 0.0)) > MOST_CIRCLES:
        raise UnusablePhoto(f"The page has {circles} new circles, too many for a game; the limit is {MOST_CIRCLES}.")
