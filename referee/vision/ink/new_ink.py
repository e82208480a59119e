"""New ink is darkness where bare paper was seen before, whatever it looks like. It is named afterwards."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.shapes import InkBox, InkKind
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, at_points, clusters, from_the_edge_mm, patches
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat

KINDS: dict[Layer, InkKind] = {
    Layer.SHOT: "shot", Layer.DASH: "dash", Layer.OPEN_TANK: "tank", Layer.FILLED_TANK: "tank",
    Layer.SCRIBBLE: "scribble", Layer.SMOKE: "smoke", Layer.CROSS: "cross",
}  # fmt: skip
NAMED_SHARE = 0.25  # of a mark; with less of any one kind it is "other"
FRINGE_MM = 20.0  # a smaller mark that touches a pen or the frame is most likely a part of it
RIM_MM = 5.0  # a mark that mostly keeps this near the edge is the table, showing where the sheet is not square
LEAST_MARK_MM2 = 0.9  # less is a speck, or the fringe of older ink
SLIP_PX = 9  # a misalignment moves old ink less than half of this
PLAINLY_DARK = 0.4  # no crease, ruling or pen's shadow gains this much
LEAST_PLAIN_MM2 = 3.0


def was_bare(dark: Array, earlier_dark: Array) -> Array:
    """Per pixel: nothing nearly as dark lay close by, so that a slip in the alignment makes no new ink."""
    bare: Array = cv2.dilate(earlier_dark, np.ones((SLIP_PX, SLIP_PX), np.uint8)) < 0.6 * dark
    return bare


def new_ink_chances(layers: Layers, flat: Flat, bare: Array, earlier_dark: Array) -> Array:
    """The network's, made certain wherever bare paper has turned plainly dark and nothing lies on it."""
    chances = layers[Layer.NEW_INK].copy()
    for patch in patches(bare & (flat.dark > PLAINLY_DARK + earlier_dark), LEAST_PLAIN_MM2):
        if from_the_edge_mm(patch.points_mm, bare).min() > RIM_MM and patch.values(layers[Layer.HIDDEN]).mean() < 0.5:
            chances[patch.window][patch.mask] = 1
    return chances


def _is_fringe(patch: Patch, clear: Array, has_edges: bool) -> bool:
    is_small = np.ptp(patch.points_mm, axis=0).max() < FRINGE_MM
    if has_edges and np.percentile(from_the_edge_mm(patch.points_mm, clear), 0 if is_small else 75) < RIM_MM:
        return True
    round_about = patch.contour_mm()[::3, None] + np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])
    return bool(is_small and not at_points(clear, round_about).all())


def new_patches(chances: Array, bare: Array, clear: Array, has_edges: bool) -> list[Patch]:
    """Each new mark: pieces that lie close together count as one."""
    found = []
    for patch in clusters(chances > 0.4, 1.0):
        fresh = Patch(patch.window, patch.mask & bare[patch.window])
        is_plain = fresh.area_mm2 >= LEAST_MARK_MM2 and np.percentile(fresh.values(chances), 80) > 0.55
        if is_plain and not _is_fringe(patch, clear, has_edges):
            found.append(patch)
    return found


def named(patch: Patch, layers: Layers) -> InkBox:
    share, kind = max((float(patch.values(layers[layer]).mean()), kind) for layer, kind in KINDS.items())
    left, top = (patch.points_mm.min(axis=0) - 0.25).tolist()
    right, bottom = (patch.points_mm.max(axis=0) + 0.25).tolist()
    return InkBox(kind if share > NAMED_SHARE else "other", (left, top, right, bottom))
