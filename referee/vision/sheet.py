"""What has been seen of one sheet so far."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.shapes import Outline, PageView, Stroke, Unseen
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import clusters, dilated, disc, from_the_edge_mm, mask_of, patches
from referee.vision.ink.new_ink import PLAINLY_DARK, RIM_MM
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM, WIDEST_INK_MM, bare_paper, ink_grey
from referee.vision.registration.align import Anchor

FAINTEST_INK, PALE_INK, DARKEST_RULING = 0.05, 0.1, 0.2  # of darkness
BAND_MM = 3.0
LEAST_BOLD_MM2 = 20.0
TAKEN_FOR_INK = 0.2  # of a shadow. Under any other, new marks are still worth aligning to
BROADER_THAN_A_PEN, LONGEST_BLOT_MM = np.ones((13, 13), np.uint8), 45.0
DIMMEST_PAPER = 0.8 * PAPER_LEVEL
WIDEST_RULING = np.ones((7, 7), np.uint8)
BROKEN_MM = 3.0  # a new line is not new where it crosses an old one
NEAR_PX, BROAD = 15, 0.8  # the side of a square round a pixel; a share of it that is more than a line would ink


@dataclass(frozen=True, eq=False)
class Sheet:
    """All pictures are flat pages in the game's one frame. A refused photo leaves the sheet unchanged."""

    page: PageView  # of the latest photo
    has_edges: bool  # whether the frame is the sheet itself, or only what the first photo showed
    look: Array  # each part as it was last seen clearly
    look_dark: Array
    ink: Array
    lasting: Array  # the part of it that was still there when last in view: not rubbed out, and no shadow
    seen: Array  # unseen is not blank
    anchor: Anchor
    latest: Flat  # the last photo that changed it
    outlines: tuple[Outline, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    unexplained: tuple[BaseGeometry, ...] = ()
    camera_is_still: bool = False
    unseen: tuple[Unseen, ...] = ()  # in `latest`
    has_facing_page: bool = False
    paper_level: float = 0.0  # in the first photo, as it was taken
    newest: Array | None = None  # the ink that only the last photo has shown, unless that was the first

    @cached_property
    def landmarks(self) -> Array:
        """What the sheet is known by: its lines. Specks may be noise, and the inside of a broad patch a shadow."""
        inked_px = cv2.boxFilter(self.lasting.view(np.uint8), -1, (NEAR_PX, NEAR_PX), normalize=False)
        lines: Array = self.lasting & (inked_px > NEAR_PX) & (inked_px < BROAD * NEAR_PX**2)
        return lines


def inked(layers: Layers, flat: Flat) -> Array:
    """The network is shy of pale ink."""
    chance = layers[Layer.INK]
    ink: Array = (chance > 0.5) | ((chance > 0.1) & (flat.dark > PALE_INK))
    return ink if layers.has_history else ink & ~is_bare(flat)


def likely_to_last(ink: Array, layers: Layers, flat: Flat) -> Array:
    """Of a first photo's ink. A shadow may pass for a painted rock; and its rim, in a scan, for a band or specks."""
    bodies = layers[Layer.FILLED_TANK] + layers[Layer.OPEN_TANK] + layers[Layer.SCRIBBLE] > 0.5
    middles = cv2.erode(ink.view(np.uint8), disc(BAND_MM / 2)).view(bool) & ~dilated(bodies, 1.0)
    on_a_wash = cv2.morphologyEx(flat.dark, cv2.MORPH_TOPHAT, WIDEST_RULING) > 1.5 * DARKEST_RULING  # pen over crayon
    lines = ink & (bodies | on_a_wash | ~dilated(middles, BAND_MM))
    play = lines & dilated(bodies | (layers[Layer.SHOT] + layers[Layer.DASH] + layers[Layer.ROCK] > 0.5), 1.5)
    # A shadow comes in from the edge. What is bold and keeps clear of it is a marker's line.
    bold = (one for one in clusters(flat.dark > PLAINLY_DARK, BROKEN_MM) if one.area_mm2 > LEAST_BOLD_MM2)
    inland = ink & mask_of((one for one in bold if from_the_edge_mm(one.points_mm, ink).min() > RIM_MM), ink.shape)
    lasting: Array = inland | (play if 2 * np.count_nonzero(play) > np.count_nonzero(lines) else lines)
    return lasting


def is_bare(flat: Flat) -> Array:
    """Paper with nothing darker near it. With no photo before, the network may take an empty rock for a painted one."""
    is_even = cv2.dilate(cv2.blur(flat.dark, (2, 2)), disc(1.0)) < FAINTEST_INK
    bare: Array = is_even & (ink_grey(flat.image) > DIMMEST_PAPER)
    return bare


def anchor_of(flat: Flat, ink: Array, clear: Array, earlier_dark: Array | None = None) -> Array:
    """The ink and the ruling, which every photo shows. One photo's grain or shadows would lead the next astray."""
    in_both = flat.dark if earlier_dark is None else cv2.min(flat.dark, earlier_dark)
    ruling = cv2.min(cv2.morphologyEx(in_both, cv2.MORPH_TOPHAT, WIDEST_RULING), DARKEST_RULING)
    anchor: Array = cv2.copyTo(flat.dark, dilated(ink, 0.75).view(np.uint8), ruling)
    np.copyto(anchor, 0, where=~clear)
    return anchor


def _blended(new: Array, old: Array, weight: Array) -> Array:
    """`weight` is out of 255, and seldom between."""
    blend: Array = cv2.copyTo(old, (weight == 0).view(np.uint8), new.copy())
    between = np.divmod(np.flatnonzero((weight > 0) & (weight < 255)), weight.shape[1])
    share = weight[between][:, None] / np.float32(255)
    blend[between] = np.rint(share * new[between] + (1 - share) * old[between])
    return blend


def _relit(old: Array, new: Array, where: Array) -> Array:
    """These parts in the new picture's light. Kept as they were, they would be pale blots in its shadows."""
    relit, reach = old.copy(), round(WIDEST_INK_MM * PX_PER_MM)
    for patch in patches(where):
        window = tuple(slice(max(0, span.start - reach // 2), span.stop + reach // 2) for span in patch.window)
        was, now = (bare_paper(image[window], reach) for image in (old, new))
        lit = cv2.multiply(old[window], cv2.divide(now, cv2.max(was, 8), dtype=cv2.CV_32F), dtype=cv2.CV_8U)
        np.copyto(relit[window], lit, where=where[window][..., None])
    return relit


def _from_edge_to_edge(ink: Array) -> Array:
    """No shot runs so, but the shadow of a cable does, and the next photo would be bent to fit it."""
    on_the_rim, rim = ink.copy(), round(RIM_MM * PX_PER_MM)
    on_the_rim[rim:-rim, rim:-rim] = False

    def spans(mask: Array) -> bool:
        return bool(np.hypot(*cv2.boundingRect(mask.view(np.uint8))[2:]) > min(ink.shape) / 2)

    lines = clusters(ink, BROKEN_MM) if spans(on_the_rim) else []
    return mask_of((line for line in lines if spans(line.mask & on_the_rim[line.window])), ink.shape)


def _bars(darkened: Array, ink: Array) -> Array:
    """No mark is both broad and long, but a pen's shadow is. These are the ones that were taken for ink."""
    middles = clusters(cv2.erode(darkened.view(np.uint8), BROADER_THAN_A_PEN).view(bool), 2 * BAND_MM)
    long = (middle for middle in middles if np.hypot(*middle.mask.shape) > LONGEST_BLOT_MM * PX_PER_MM)
    return dilated(
        mask_of((one for one in long if one.values(ink).mean() > TAKEN_FOR_INK), darkened.shape), 2 * BAND_MM
    )


def with_photo(sheet: Sheet, flat: Flat, layers: Layers, clear: Array) -> Sheet:
    """The sheet's pictures after one more photo."""
    ink, known, new_ink = inked(layers, flat) & clear, sheet.ink, layers[Layer.NEW_INK] > 0.5
    # Old ink that glare has washed out is still there, and must not come back as new.
    gone = known & ~dilated(ink, 0.75)
    washed_out = cv2.blur(gone.view(np.uint8) * np.uint8(255), (13, 13)) > 15
    beside_new = dilated(new_ink, 0.75)
    fresh = clear & (~(kept := dilated(washed_out & known, 1.5)) | beside_new)
    weight = cv2.blur(cv2.erode(fresh.view(np.uint8), np.ones((5, 5), np.uint8)) * np.uint8(255), (5, 5))
    np.copyto(weight, 255, where=clear & (beside_new | ~sheet.seen))
    look_dark = cv2.copyTo(sheet.look_dark, (weight < 128).view(np.uint8), flat.dark.copy())
    # The network may take one stretch of a shadow for ink, and the next for a thing.
    darkened = (layers[Layer.INK] + layers[Layer.HIDDEN] > 0.3) & (flat.dark > sheet.look_dark + PALE_INK)
    passing = _from_edge_to_edge(new_ink | darkened) | _bars(flat.dark > sheet.anchor.dark + PALE_INK, ink & ~known)
    settled = (dilated(known, 1.0) & ~beside_new) | ~clear | dilated(passing, 2.0)
    anchor = cv2.copyTo(sheet.anchor.dark, settled.view(np.uint8), anchor_of(flat, ink, clear, sheet.look_dark))
    return replace(
        sheet,
        look=_blended(flat.image, _relit(sheet.look, flat.image, dilated(kept, 1.0) & clear), weight),
        look_dark=look_dark,
        ink=known | (added := new_ink | (ink & ~sheet.seen)),
        lasting=(known & ~gone) | (sheet.lasting & ~clear) | (added & ~passing),
        seen=sheet.seen | clear,
        newest=added & ~known,
        anchor=Anchor(anchor, sheet.anchor.size_mm),
        latest=flat,
    )
