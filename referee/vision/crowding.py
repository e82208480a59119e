"""The most that a page may hold. Tracing takes time that grows with the crossings, so this is checked before it."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import patches
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

# A game of 40 turns leaves some 75 circles, and its lines enclose some 220 patches of paper.
MOST_CIRCLES, MOST_ENCLOSED = 300, 1000
LEAST_PATCH_PX = PX_PER_MM**2
SPARSE_SHARE = 0.08  # of the page: less ink cannot enclose so many


def _enclosed(ink: Array) -> int:
    """How many patches of paper the ink encloses; 0 if they are plainly few, which is far quicker to tell."""
    if np.count_nonzero(ink) <= SPARSE_SHARE * ink.size:
        return 0
    count, labels = cv2.connectedComponents((~ink).view(np.uint8), connectivity=4)
    return int(np.count_nonzero(np.bincount(labels.ravel())[1:] > LEAST_PATCH_PX)) if count > MOST_ENCLOSED else 0


def check_crowding(layers: Layers, ink: Array) -> None:
    """Raises UnusablePhoto if the page holds far more than any game draws."""
    if (enclosed := _enclosed(ink)) > MOST_ENCLOSED:
        raise UnusablePhoto(
            f"The page is too densely scribbled to be a game: its lines enclose {enclosed} patches of paper, and the"
            f" limit is {MOST_ENCLOSED}. Go on on a fresh sheet."
        )
    if (circles := len(patches(layers[Layer.TANK_CORE] > 0.5))) > MOST_CIRCLES:
        raise UnusablePhoto(f"The page has {circles} new circles, too many for a game; the limit is {MOST_CIRCLES}.")
