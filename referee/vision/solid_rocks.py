"""Rocks in one even colour with no outline, as a paint program or a broad marker leaves them.

The network takes them for things that lie on the paper. But a thing casts a shadow, and a hand comes from the edge.
"""

from dataclasses import replace

import cv2
import numpy as np

from referee.model.curves import Array, normals
from referee.model.shapes import Marks, Rock
from referee.vision.ink.cover import SMALLEST_OBJECT_MM2
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, at_points, dilated, disc, patches
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import Layers, dilated_cells
from referee.vision.marks.closed_figures import LEAST_LONE_MM2
from referee.vision.marks.rocks import casts_a_shadow, edge_of
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM, ink_grey

LIGHTEST = (0.87 * PAPER_LEVEL, 0.65 * PAPER_LEVEL)  # for a pale fill, and for a dark one on shaded paper
NO_LINE = np.ones((11, 11), np.uint8)  # broader than any pen
EVEN = 0.06 * PAPER_LEVEL  # how far its fill may vary
KNOWN = (Layer.ROCK, Layer.FILLED_TANK, Layer.SCRIBBLE)
PLAINLY_KNOWN, MAY_BE_A_TANK = 0.9, 0.2  # chances
LEAST_CORE = 0.2  # of its area: a marker's lines have a core only where they cross
SHORTEST_PEN_MM = 80.0
OUTLINE_LEVEL = PAPER_LEVEL // 2
INSIDE_MM, OUTSIDE_MM, OUTLINE_MM = 1.5, 1.0, 0.5
AS_A_STAIN = 0.72  # of the paper's level: tea, smudges and watermarks are no darker, and a felt pen is
NO_GRAIN = 0.7  # of a page is at exactly one level


def _is_drawn(patch: Patch, grey: Array, flat: Flat, is_taken_for_a_thing: bool) -> bool:
    edge, is_short = edge_of(patch)[0], max(patch.mask.shape) < SHORTEST_PEN_MM * PX_PER_MM
    inside_mm = INSIDE_MM / 2 if is_taken_for_a_thing and is_short else INSIDE_MM  # a wall may be thin
    inside, outside = (edge + mm * normals(edge, closed=True) for mm in (-inside_mm, OUTSIDE_MM))
    core = Patch(patch.window, cv2.erode(patch.mask.view(np.uint8), disc(inside_mm), borderValue=0).view(bool))
    if core.area_mm2 < LEAST_CORE * patch.area_mm2 or not at_points(flat.in_view, outside).all():
        return False
    darker, fill, lighter = np.percentile(core.values(grey), (15, 50, 85))
    stands_out = np.percentile(at_points(grey, outside), 20) > fill + 2 * EVEN
    is_even = lighter - darker < EVEN and np.median(at_points(grey, inside)) < fill + EVEN
    rim = at_points(flat.image, (edge + inside) / 2)  # a shadow may be as dark as the thing, but not of its colour
    is_one_colour = np.ptp(np.percentile(rim, (20, 80), axis=0), axis=0).max() < 2 * EVEN
    return bool(is_even and is_one_colour and stands_out and not casts_a_shadow(edge, flat.image))


def with_solid_rocks(layers: Layers, flat: Flat, shows_through: bool) -> tuple[Layers, Flat, Array]:
    """A first photo's layers and picture, with only the outline of each such rock left; and where those rocks are."""
    grey, fills = cv2.blur(ink_grey(flat.image), (3, 3)), np.zeros_like(flat.in_view)
    for lightest in LIGHTEST[shows_through:]:  # then a pale fill is on the back
        broad = cv2.morphologyEx((grey < lightest).view(np.uint8), cv2.MORPH_OPEN, NO_LINE).view(bool)
        for patch in patches(broad, SMALLEST_OBJECT_MM2):
            hidden, *known = (patch.values(layers[layer]).mean() for layer in (Layer.HIDDEN, *KNOWN))
            is_known = sum(known) - hidden > (PLAINLY_KNOWN if patch.area_mm2 > LEAST_LONE_MM2 else MAY_BE_A_TANK)
            fills[patch.window] |= patch.mask & (not is_known and _is_drawn(patch, grey, flat, hidden > 0.5))
    if not fills.any():
        return layers, flat, fills
    hollow = flat.image.copy()
    hollow[fills] = np.minimum(hollow[fills], OUTLINE_LEVEL)
    hollow[fills & ~dilated(~fills, OUTLINE_MM)] = PAPER_LEVEL
    return layers.with_other_picture(hollow, dilated_cells(cells_of(fills), 2)), Flat(hollow, flat.in_view), fills


def _is_pale_and_unlined(rock: Rock, page: Array) -> bool:
    levels = ink_grey(at_points(page, across(rock.points_mm, np.linspace(-2, 2, 17), closed=True), PAPER_LEVEL))
    darkest, fill, paper = np.median([levels.min(axis=1), levels[:, 0], levels[:, -1]], axis=1)
    return bool(darkest > max(fill - EVEN, AS_A_STAIN * paper))


def with_stains_doubted(marks: Marks, page: Array) -> Marks:
    """`page` is as it was taken. One that has no grain is from a paint program, and nothing was spilt on it."""
    if not marks.rocks or np.mean(page[::8, ::8] == PAPER_LEVEL) > NO_GRAIN:
        return marks
    rocks = (replace(rock, may_be_a_stain=_is_pale_and_unlined(rock, page)) for rock in marks.rocks)
    return replace(marks, rocks=tuple(rocks))
