"""Tanks and rocks are easier to outline with the strokes that cross and skirt them painted out."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.model.shapes import Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import grown
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import Layers, widened
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM

BLUR_MM = 0.35  # a stroke's darkness spreads this far beyond its edges
BODIES = (Layer.ROCK, Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.SCRIBBLE)


def without_strokes(layers: Layers, flat: Flat, strokes: Sequence[Stroke]) -> Layers:
    ink = np.zeros(flat.in_view.shape, np.uint8)
    for stroke in strokes:
        width = round(2 * (float(np.median(stroke.half_widths_mm)) + BLUR_MM) * PX_PER_MM)
        cv2.polylines(ink, [np.rint(stroke.path_mm[::4] * PX_PER_MM * 16).astype(np.int32)], False, 1, width, shift=4)
    beside = grown(ink.view(bool), 2.0)
    others = (layers[Layer.NEW_INK] > 0.5) & (layers[Layer.DASH] < 0.3) & ~grown(ink.view(bool), 0.5)
    for layer in BODIES:
        others |= layers[layer] > 0.3
    crowded = widened(cells_of(beside & others), 1)
    return (
        layers.with_other_picture(cv2.inpaint(flat.image, ink, 2, cv2.INPAINT_NS), crowded) if crowded.any() else layers
    )
