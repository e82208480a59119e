"""What has been seen of one sheet so far."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.marks.segment import grown
from referee.page.align import Anchor
from referee.page.flatten import Flat
from referee.shapes import Outline, PageView, Stroke

FAINTEST_INK = (
    0.2  # off the ink, darkness is capped here, so that ruling helps alignment and a shadow's corner does not lead it
)


@dataclass(frozen=True, eq=False)
class Sheet:
    """All pictures are flat pages in the game's one frame. A refused photo leaves the sheet unchanged."""

    page: PageView  # of the latest photo
    has_edges: bool  # whether the frame is the sheet itself, or only what the first photo showed
    look: Array  # each part as it was last seen clearly
    ink: Array
    seen: Array  # unseen is not blank
    anchor: Anchor
    outlines: tuple[Outline, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    next_id: int = 1
    camera_is_still: bool = False


def anchor_of(flat: Flat, ink: Array, clear: Array) -> Array:
    dark: Array = np.where(grown(ink, 0.75), flat.dark, np.minimum(flat.dark, FAINTEST_INK)) * clear
    return dark


def updated_pictures(
    sheet: Sheet, flat: Flat, ink: Array, new_ink: Array, clear: Array
) -> tuple[Array, Array, Array, Anchor]:
    """The sheet's look, ink, seen and anchor, after one more photo."""
    # Old ink that glare has washed out is still there, and must not come back as new.
    washed_out = cv2.blur((sheet.ink & ~grown(ink, 0.75)).astype(np.float32), (13, 13)) > 0.06
    fresh = clear & ~grown(washed_out & sheet.ink, 1.5)
    weight = np.where(sheet.seen, cv2.blur(cv2.erode(fresh.astype(np.float32), np.ones((5, 5))), (5, 5)), clear).astype(
        np.float32
    )
    weight[grown(new_ink, 1.0) & clear] = 1
    look = cv2.blendLinear(flat.image, sheet.look, weight, 1 - weight)
    settled = (grown(sheet.ink, 1.0) & ~grown(new_ink, 0.75)) | ~clear
    anchor = np.where(settled, sheet.anchor.dark, anchor_of(flat, ink, clear))
    return (
        look,
        sheet.ink | new_ink | (ink & clear & ~sheet.seen),
        sheet.seen | clear,
        Anchor(anchor, sheet.anchor.size_mm),
    )
