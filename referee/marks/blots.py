"""Scribbles, smoke and crosses; and a box round every new mark, whatever it is."""

from collections.abc import Iterator

import numpy as np
import shapely

from referee.curves import Array
from referee.marks.layers import Layer
from referee.marks.segment import Layers, Patch, grown, patches
from referee.shapes import Blot, InkBox, InkKind

LEAST_BLOT_MM2: dict[InkKind, tuple[Layer, float]] = {
    "scribble": (Layer.SCRIBBLE, 12.0),
    "smoke": (Layer.SMOKE, 6.0),
    "cross": (Layer.CROSS, 3.0),
}
KINDS: dict[Layer, InkKind] = {
    Layer.SHOT: "shot", Layer.DASH: "dash", Layer.OPEN_TANK: "tank", Layer.FILLED_TANK: "tank",
    Layer.SCRIBBLE: "scribble", Layer.SMOKE: "smoke", Layer.CROSS: "cross",
}  # fmt: skip
LEAST_MARK_MM2 = 0.9  # less is a speck, or the fringe of older ink


def _gathered(mask: Array, within_mm: float) -> Iterator[Patch]:
    """Pieces of a mask, those that lie close together counted as one."""
    for near in patches(grown(mask, within_mm / 2)):
        yield Patch(near.window, near.mask & mask[near.window])


def blots_in(layers: Layers) -> tuple[Blot, ...]:
    blots = []
    for kind, (layer, least_mm2) in LEAST_BLOT_MM2.items():
        for patch in _gathered(layers[layer] > 0.5, 0.5 if kind == "scribble" else 2):
            if patch.area_mm2 >= least_mm2:
                confidence = float(np.percentile(patch.values(layers[layer]), 70))
                blots.append(Blot(kind, shapely.MultiPoint(patch.points_mm).convex_hull, confidence))
    return tuple(blots)


def new_ink_in(layers: Layers, was_bare: Array) -> tuple[InkBox, ...]:
    boxes, new = [], layers[Layer.NEW_INK]
    for patch in _gathered(new > 0.4, 1.0):
        fresh = Patch(patch.window, patch.mask & was_bare[patch.window])
        if fresh.area_mm2 >= LEAST_MARK_MM2 and np.percentile(fresh.values(new), 80) > 0.7:
            share, kind = max((float(patch.values(layers[layer]).mean()), kind) for layer, kind in KINDS.items())
            (left, top), (right, bottom) = (
                (patch.points_mm.min(axis=0) - 0.25).tolist(),
                (patch.points_mm.max(axis=0) + 0.25).tolist(),
            )
            boxes.append(InkBox(kind if share > 0.25 else "other", (left, top, right, bottom)))
    return tuple(boxes)
