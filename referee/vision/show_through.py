"""Ink from the back of the sheet, and marks that were rubbed out.

By itself such a mark is like one in hard pencil. It is told by being far paler than the armies at both ends.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.shapes import Circle
from referee.model.warp import Warp
from referee.vision.ink.masks import as_polyline, dilated, disc, patches
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import Layers, dilated_cells
from referee.vision.marks.bodies import PLAIN_TANK, ROUGH_MM, darkness_round
from referee.vision.marks.colour import outline_colour
from referee.vision.marks.detect import LEAST_CHANCE, detect_tanks
from referee.vision.marks.holes import HOLE_INSET_MM
from referee.vision.marks.portraits import looked_at
from referee.vision.page.flatten import Flat, Pyramid
from referee.vision.page.light import PX_PER_MM, WIDEST_INK_MM, bare_paper

HOME = 0.25  # of the sheet's length, at each end
FILLED_GAIN = 1.6  # blur pales an open tank's thin line, so one pen's filled tanks are this much darker
PALE, SPARED = 0.5, 0.7  # of the paler army's ink: a tank under the first is a ghost, and no ink over the second is
ABOVE_GHOSTS = 1.3  # where two of their lines cross, they are darker
LEAST_PALE_SIDE = 3  # so many may be a side in pencil, unless both sides are accounted for
PALE_IF_FILLED = 0.6  # likewise, among many ghosts: blur pales a disc less than a line
A_GHOST = 0.2  # a confidence, too low for a short army alone to vouch for: a tank may be rubbed out as a handicap
BESIDE_INK_MM, SPECK_MM2 = 1.0, 12.0


def _over(tanks: Iterable[Circle], flat: Flat, beyond_mm: float) -> Array:
    discs = np.zeros(flat.in_view.shape, np.uint8)
    for outline in as_polyline(*(tank.points_mm for tank in tanks)):
        cv2.fillPoly(discs, [outline], 1)
    return dilated(discs.view(bool), beyond_mm)


def without_show_through(layers: Layers, flat: Flat, photo: Pyramid, warp: Warp) -> tuple[Layers, tuple[Circle, ...]]:
    """A first photo's layers, read again with any such ink painted out; and what in that ink looked like a tank."""
    size_mm = np.divide(flat.in_view.shape[::-1], PX_PER_MM)
    along, across = np.argsort(size_mm)[::-1]
    tanks = [tank for tank in detect_tanks(layers) if tank.confidence > LEAST_CHANCE]
    places = np.array([tank.centre_mm for tank in tanks]).reshape(-1, 2)
    dark = np.array([np.median(darkness_round(tank, flat, ROUGH_MM)) for tank in tanks])
    is_filled = np.array([tank.style == "filled" for tank in tanks], bool)
    inks = dark / np.where(is_filled, FILLED_GAIN, 1)
    is_no_hole = np.minimum(places, size_mm - places)[:, across] > HOLE_INSET_MM
    if not tanks or inks.min() >= PALE * inks.max():
        return layers, ()
    is_plain = is_no_hole & [looked_at(tank, photo, warp).confidence > PLAIN_TANK for tank in tanks]  # so no letter
    ends = (inks[is_plain & (np.abs(places[:, along] / size_mm[along] - end) < HOME)] for end in (0, 1))
    armies = [np.sort(end)[-2] for end in ends if len(end) > 1]  # the darkest alone may be a wreck
    is_ghost = inks < PALE * min(armies, default=0)
    are_many = bool(is_ghost.sum() >= LEAST_PALE_SIDE)
    if not is_ghost.any() or (are_many and len(armies) < 2):
        return layers, ()
    limit = min(ABOVE_GHOSTS * dark[is_ghost].max(), SPARED * min(armies))
    is_pale = cv2.dilate(flat.dark, disc(BESIDE_INK_MM)) < limit
    if are_many:  # a filled one may be darker than the limit, and so may a speck where pale lines cross
        is_ghost |= is_filled & (inks < PALE_IF_FILLED * min(armies))
        is_pale |= _over(compress(tanks, is_ghost & is_filled), flat, 1.5) & ~_over(compress(tanks, ~is_ghost), flat, 1)
        for speck in (patch for patch in patches(~is_pale) if patch.area_mm2 < SPECK_MM2):
            is_pale[speck.window] |= speck.mask & (speck.values(flat.dark).max() < min(armies))
    else:  # one rubbing out says nothing of the other pale ink
        is_pale &= _over(compress(tanks, is_ghost), flat, 2 * BESIDE_INK_MM)
    paper = bare_paper(flat.image, round(WIDEST_INK_MM * PX_PER_MM))
    changed = dilated_cells(cells_of(dilated(is_pale & (flat.dark > limit / 3), BESIDE_INK_MM)), 2)
    retouched = np.where(is_pale[..., None], paper, flat.image)
    pale = compress(tanks, is_ghost)
    ghosts = tuple(replace(tank, id=-1, colour=outline_colour(flat, tank), confidence=A_GHOST) for tank in pale)
    return layers.with_other_picture(retouched, changed), ghosts
