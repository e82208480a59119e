"""A picture of each stage of seeing, to show what went wrong."""

import numpy as np

from referee.model.curves import Array
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat

LAYER_COLOURS = {  # BGR
    Layer.SHOT: (0, 140, 240), Layer.DASH: (60, 170, 0),
    Layer.OPEN_TANK: (220, 134, 0), Layer.FILLED_TANK: (140, 40, 0),
    Layer.ROCK: (90, 110, 130), Layer.SCRIBBLE: (167, 80, 204), Layer.SMOKE: (200, 200, 0),
    Layer.CROSS: (0, 220, 255), Layer.HIDDEN: (0, 0, 120),
}  # fmt: skip


def stage_pictures(flat: Flat, layers: Layers) -> dict[str, Array]:
    """By name; RGB or grey."""
    kinds = np.repeat(255 - 70 * layers[Layer.INK][..., None], 3, axis=2)
    for layer, colour in LAYER_COLOURS.items():
        kinds += (np.array(colour, np.float32) - kinds) * layers[layer][..., None]
    stages = {
        "2-flat": flat.image[..., ::-1],
        "3-ink": 255 * (1 - layers[Layer.INK]),
        "4-new-ink": 255 * (1 - layers[Layer.NEW_INK]),
        "5-kinds": kinds[..., ::-1],
    }
    return {name: image.astype(np.uint8) for name, image in stages.items()}
