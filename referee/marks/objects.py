"""Hands, pens and the table: whatever keeps the paper from being seen."""

import cv2
import numpy as np

from referee.curves import Array
from referee.marks.layers import Layer
from referee.marks.segment import Layers, disc, patches

SMALLEST_OBJECT_MM2 = 60.0  # anything less that seems to hide the paper is ink or a punched hole
THINNEST_OBJECT_MM = 2.5
PLAINLY_HIDDEN = 0.8
PARTLY_HIDDEN = 0.15  # a clear pen's barrel looks like two new lines, but not all the way along


def hidden_in(layers: Layers) -> Array:
    said = layers[Layer.HIDDEN] > 0.5
    hidden = np.zeros(said.shape, bool)
    if np.count_nonzero(said) < SMALLEST_OBJECT_MM2:
        return hidden
    for patch in patches(said, SMALLEST_OBJECT_MM2):
        if np.percentile(patch.values(layers[Layer.HIDDEN]), 80) > PLAINLY_HIDDEN:
            hidden[patch.window] |= patch.mask
    lines = (layers[Layer.NEW_INK] > 0.4) & (
        layers[Layer.ROCK] + layers[Layer.FILLED_TANK] + layers[Layer.SCRIBBLE] < 0.5
    )
    solid = cv2.morphologyEx((lines | (layers[Layer.HIDDEN] > 0.3)).view(np.uint8), cv2.MORPH_CLOSE, disc(1.5))
    for patch in patches(
        cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(THINNEST_OBJECT_MM / 2)).view(bool), SMALLEST_OBJECT_MM2
    ):
        width, length = sorted(cv2.minAreaRect(patch.contour_mm().astype(np.float32))[1])
        if length > 8 * width and patch.values(said).mean() > PARTLY_HIDDEN:
            hidden[patch.window] |= patch.mask
    return hidden
