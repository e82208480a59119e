"""Hands, pens and the table: whatever keeps the paper from being seen."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, dilated, disc, mask_of, patches
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import Layers, dilated_cells
from referee.vision.page.flatten import Flat
from referee.vision.page.light import LOG_LEVELS, PAPER_LEVEL, PX_PER_MM, bare_paper

SMALLEST_OBJECT_MM2 = 60.0  # anything less that seems to hide the paper is ink or a punched hole
THINNEST_OBJECT_MM = 2.5
WIDEST_MARK_MM = 14.0  # a large filled tank; anything broader is evened out as shade
LEAST_INK_PX = 30  # under a patch, to tell anything by
PLAINLY_HIDDEN, SURELY_HIDDEN = 0.8, 0.96  # chances: in a fifth of a patch, and in half
VAGUE_END_MM = 4.0  # the network loses faith toward the end of a pen, whose cap may then pass for a tank
AS_PAPER, GREY, DEEPEST_SHADOW = 0.08, 0.25, -1.3  # in log colour
SAME_SHADE = 0.2  # likewise
PLAIN_LINE, LEAST_LINE_PX = 0.1, 150  # of darkness; and about 20 mm of line
SHARP_STEP = 0.15  # of the paper's level, within a millimetre
SHOWS_THROUGH = 0.6  # a correlation
PARTLY_HIDDEN = 0.15  # a clear pen's barrel looks like two new lines, but not all the way along


def _log_colour(patch: Patch, image: Array) -> Array:
    levels: Array = np.log(np.median(patch.values(image), axis=0) + 8) - np.log(PAPER_LEVEL + 8)
    return levels


def shade_among(hidden: Array, flat: Flat, deepest: float = DEEPEST_SHADOW) -> Array:
    """The patches that are grey and have no edge, and so are paper: bare, or in a shadow no deeper than this."""
    colours = {patch: _log_colour(patch, flat.image) for patch in patches(hidden)}
    grey = (p for p, own in colours.items() if np.ptp(own) < GREY and deepest < own.min() and own.max() < AS_PAPER)
    return mask_of((patch for patch in grey if not _is_sharp_edged(patch, flat)), hidden.shape)


def _goes_on_over_lines(patch: Patch, layers: Layers, flat: Flat, hidden: Array) -> bool:
    """Whether its colour does. However deep and hard, it is then a shadow."""
    levels = LOG_LEVELS[bare_paper(flat.image, round(THINNEST_OBJECT_MM * PX_PER_MM))]
    ink = layers[Layer.INK] > 0.5  # a fingertip may pass for a painted rock, but that is no line
    lines = ink & (flat.dark > PLAIN_LINE) & ~dilated(hidden | ~dilated(~ink, 1.5), VAGUE_END_MM)
    own, whole = np.median(patch.values(levels), axis=0), mask_of([patch], hidden.shape)
    alike = cv2.erode(cv2.inRange(levels, own - SAME_SHADE, own + SAME_SHADE), disc(THINNEST_OBJECT_MM)) > 0
    inked = (area for area in patches(alike) if area.values(lines).sum() > LEAST_LINE_PX)
    return own.max() < -2 * SAME_SHADE and any(area.values(whole).sum() > patch.mask.sum() / 3 for area in inked)


def things_among(hidden: Array, layers: Layers, flat: Flat) -> Array:
    """On a first photo, the patches that are no shadows. Levelled, a hand on coloured paper may be nearly grey."""
    shade = shade_among(hidden, flat)

    def is_a_thing(patch: Patch) -> bool:
        if not patch.values(shade).any():
            return not _goes_on_over_lines(patch, layers, flat, hidden)
        tint = np.median(np.ptp(LOG_LEVELS[patch.values(flat.image)], axis=1))
        return bool(np.median(patch.values(layers[Layer.HIDDEN])) > SURELY_HIDDEN and tint > AS_PAPER)

    return mask_of(filter(is_a_thing, patches(hidden)), hidden.shape)


def with_shadows_lifted(layers: Layers, flat: Flat) -> Layers:
    """Where a shadow was taken for a thing, the page is read again in even light."""
    if not (shade := shade_among(hidden_in(layers), flat)).any():
        return layers
    paper = bare_paper(flat.image, round(WIDEST_MARK_MM * PX_PER_MM))
    even = cv2.divide(flat.image, cv2.max(paper, 8), scale=PAPER_LEVEL)
    return layers.with_other_picture(even, dilated_cells(cells_of(shade), 2))


def _is_sharp_edged(patch: Patch, flat: Flat) -> bool:
    grey = cv2.blur(flat.image[patch.window][..., 1], (3, 3))
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    rim = patch.mask & ~cv2.erode(patch.mask.astype(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
    return bool(rim.any() and np.median(steps[rim]) > SHARP_STEP * PAPER_LEVEL)


def solid_among(hidden: Array, flat: Flat, ink: Array) -> Array:
    """A patch with a soft edge that hides no ink may be only coloured light."""
    solid = (
        patch for patch in patches(hidden) if patch.values(ink).sum() > LEAST_INK_PX or _is_sharp_edged(patch, flat)
    )
    return mask_of(solid, hidden.shape)


def shows_through(now: Array, before: Array, inked: float = 0.2) -> bool:
    """Whether the old ink is still to be seen among these pixels, given their darkness now and before."""
    has_ink = np.count_nonzero(before > inked) > LEAST_INK_PX and np.ptp(before) > 0 and np.ptp(now) > 0
    return bool(has_ink and np.corrcoef(now, before)[0, 1] > SHOWS_THROUGH)


def without_see_through(hidden: Array, dark: Array, earlier_dark: Array) -> Array:
    """`hidden`, less whatever the old ink shows through: that is a shadow, or is that ink itself."""
    solid = hidden.copy()
    for patch in patches(dilated(hidden, 1.0)) if hidden.any() else ():
        if shows_through(patch.values(dark), patch.values(earlier_dark)):
            solid[patch.window] &= ~patch.mask
    return solid


def unchanged_among(hidden: Array, flat: Flat, before: Array) -> Array:
    """The patches that have the colour that they had, and not paper's: they are drawn there."""
    unchanged = np.zeros_like(hidden)
    for patch in patches(hidden):
        now, was = (_log_colour(patch, image) for image in (flat.image, before))
        unchanged[patch.window] |= patch.mask & (np.abs(now - was).max() < -now.min() / 4)
    return unchanged


def hidden_in(layers: Layers) -> Array:
    said = layers[Layer.HIDDEN] > 0.5
    if np.count_nonzero(said) < SMALLEST_OBJECT_MM2:
        return np.zeros_like(said)
    large = patches(said, SMALLEST_OBJECT_MM2)
    hidden = mask_of(
        (p for p in large if np.percentile(p.values(layers[Layer.HIDDEN]), 80) > PLAINLY_HIDDEN), said.shape
    )
    hidden |= dilated(hidden, VAGUE_END_MM) & (layers[Layer.HIDDEN] > 0.3)
    lines = (layers[Layer.INK] > 0.4) & (layers[Layer.ROCK] + layers[Layer.FILLED_TANK] + layers[Layer.SCRIBBLE] < 0.5)
    solid = cv2.morphologyEx((lines | (layers[Layer.HIDDEN] > 0.3)).view(np.uint8), cv2.MORPH_CLOSE, disc(1.5))
    for patch in patches(
        cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(THINNEST_OBJECT_MM / 2)).view(bool), SMALLEST_OBJECT_MM2
    ):
        width, length = sorted(cv2.minAreaRect(patch.contour_mm().astype(np.float32))[1])
        if length > 8 * width and patch.values(said).mean() > PARTLY_HIDDEN:
            hidden[patch.window] |= patch.mask
    return hidden
