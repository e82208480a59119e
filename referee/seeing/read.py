"""One photo, read against the sheet so far."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from referee.curves import Array
from referee.errors import UnusablePhoto
from referee.marks.blots import new_ink_in
from referee.marks.bodies import SOLID
from referee.marks.changes import changed_cells
from referee.marks.find import find_marks, with_nearby
from referee.marks.gauge import Gauge
from referee.marks.layers import Layer
from referee.marks.segment import Layers, grown, patches, segment, segment_changes
from referee.marks.strokes import Surroundings
from referee.page import quality
from referee.page.align import Anchor
from referee.page.flatten import Flat, flattened
from referee.seeing.framing import Hints, first_frame
from referee.seeing.placing import Placement, place
from referee.seeing.prepared import Prepared as Prepared
from referee.seeing.prepared import prepare as prepare
from referee.seeing.sheet import Sheet, anchor_of, updated_pictures
from referee.shapes import PageView, Reading

SAME_SHEET = 0.7  # the share of the old ink in plain view that must still be there
WHOLE_SHEET = 0.9  # with this much in view, so are its edges
SMALLEST_OBJECT_MM2 = 60.0  # anything less that seems to hide the paper is ink or a punched hole
ANOTHER_SHEET = (
    "This is not the same sheet as the earlier photos, or too little of it shows. Photograph the whole sheet."
)
COVERED = "A hand or something else covers part of the play. Move it away and take the photo again."

Watcher = Callable[[Flat, Layers], None]  # shown each stage's pictures


def hidden_in(layers: Layers) -> Array:
    hidden = np.zeros(layers[Layer.HIDDEN].shape, bool)
    for patch in patches(layers[Layer.HIDDEN] > 0.5, SMALLEST_OBJECT_MM2):
        hidden[patch.window] |= patch.mask
    return hidden


def reading_of(prepared: Prepared, page: PageView) -> Reading:
    full_size = replace(page, warp=prepared.straight.to_photo(page.warp).followed_by(prepared.picture.to_full_size))
    source, warnings = prepared.source, prepared.straight.warnings
    return Reading(prepared.picture.id, source.name, full_size, warnings=warnings, time_s=source.time_s)


def _sharpness_problem(page: PageView, flat: Flat, ink: Array) -> str | None:
    px_per_mm = page.warp.px_per_mm() if page.scale.error < 0.2 else np.inf
    return quality.sharpness_problem(px_per_mm, quality.blur_mm(flat.dark, grown(ink, 0.75) & flat.in_view))


def read_first(
    prepared: Prepared, hints: Hints, lenient: bool = False, watcher: Watcher | None = None
) -> tuple[Reading, Sheet]:
    """A `lenient` reading, which nothing will be ruled from, warns where another would refuse."""
    page = first_frame(prepared.photo, prepared.corners_px, hints)
    flat = flattened(prepared.photo, page.warp, page.edges_found)
    layers = segment(flat.image)
    hidden = hidden_in(layers)
    clear = flat.in_view & ~grown(hidden, 1.5)
    layers.limit_new_to(clear)
    ink = ((layers[Layer.INK] > 0.5) | (flat.dark > SOLID)) & clear
    if watcher:
        watcher(flat, layers)
    problem = _sharpness_problem(page, flat, ink | (flat.dark > 0.15) & clear)
    if page.edges_found and quality.covers_play(hidden, ink):
        problem = problem or COVERED
    if not page.edges_found and not ink.any():
        problem = problem or "No sheet and no ink can be seen. Point the camera at the paper."
    if problem and not lenient:
        raise UnusablePhoto(problem)
    ids = count(1)
    marks = find_marks(
        layers, Gauge(prepared.photo, page.warp, None), Surroundings(flat, ink, ~clear, page.edges_found), (), ids, True
    )
    anchor = Anchor(anchor_of(flat, ink, clear), page.warp.size_mm)
    sheet = Sheet(
        page, page.edges_found, flat.image, ink, clear, anchor, marks.circles + marks.rocks, marks.strokes, next(ids)
    )
    warnings = prepared.straight.warnings + ((problem,) if problem else ())
    return replace(reading_of(prepared, page), marks=marks, new_ink=new_ink_in(layers, clear), warnings=warnings), sheet


@dataclass(frozen=True, eq=False)
class Compared:
    """A later photo, laid on the sheet."""

    page: PageView
    flat: Flat
    layers: Layers
    clear: Array
    placement: Placement


def compare(prepared: Prepared, sheet: Sheet, watcher: Watcher | None = None) -> Compared:
    placement = place(prepared, sheet)
    flat = flattened(prepared.photo, placement.warp, sheet.has_edges)
    page = PageView(placement.warp, sheet.has_edges and bool(flat.in_view.mean() > WHOLE_SHEET), sheet.page.scale)
    before = Flat(cv2.copyTo(sheet.look, flat.in_view.view(np.uint8), flat.image.copy()), flat.in_view)
    layers = segment_changes(flat.image, before.image, sheet.ink, changed_cells(flat, before, sheet.ink))
    hidden = hidden_in(layers) & flat.in_view
    clear = flat.in_view & ~grown(hidden, 1.5)
    layers.limit_new_to(clear & ~grown(~sheet.seen, 0.75))
    if watcher:
        watcher(flat, layers)
    expected = sheet.ink & clear
    found = float(
        (expected & grown((layers[Layer.INK] > 0.3) | (flat.dark > SOLID), 0.5)).sum() / max(expected.sum(), 1)
    )
    blurred = _sharpness_problem(page, flat, expected)
    if sheet.ink.any() and (placement.fit < 0.4 or found < SAME_SHEET or expected.sum() < 0.02 * sheet.ink.sum()):
        # Blur fades the ink but leaves a smudge where it was; another sheet has nothing there.
        smudged = expected.any() and np.median(flat.dark[expected]) > 2 * np.median(np.abs(flat.dark[clear])) + 0.01
        is_covered = placement.fit > 0.25 and quality.covers_play(hidden, sheet.ink)
        raise UnusablePhoto(blurred if blurred and smudged else COVERED if is_covered else ANOTHER_SHEET)
    if blurred or quality.covers_play(hidden & sheet.seen, sheet.ink):
        raise UnusablePhoto(blurred or COVERED)
    return Compared(page, flat, layers, clear, placement)


def read_next(prepared: Prepared, now: Compared, sheet: Sheet) -> tuple[Reading, Sheet]:
    page, layers, clear = now.page, now.layers, now.clear
    gauge, ids = Gauge(prepared.photo, page.warp, sheet.look), count(sheet.next_id)
    around = Surroundings(now.flat, grown(sheet.ink, 0.25), ~clear | ~sheet.seen, sheet.has_edges)
    marks = find_marks(layers, gauge, around, sheet.outlines, ids, False)
    strokes = tuple(
        with_nearby(stroke, sheet.outlines, marks.blots, gauge, now.placement.error_mm) for stroke in marks.strokes
    )
    ink, new_ink = (layers[Layer.INK] > 0.4) & clear, layers[Layer.NEW_INK] > 0.5
    new_ink |= (now.flat.dark > SOLID) & layers.was_blank
    look, all_ink, seen, anchor = updated_pictures(sheet, now.flat, ink, new_ink, clear)
    outlines = sheet.outlines + marks.circles + marks.rocks
    after = Sheet(
        page,
        sheet.has_edges,
        look,
        all_ink,
        seen,
        anchor,
        outlines,
        sheet.strokes + strokes,
        next(ids),
        now.placement.camera_is_still,
    )
    boxes = new_ink_in(layers, ~grown(sheet.ink, 0.5))
    return replace(reading_of(prepared, page), marks=replace(marks, strokes=strokes), new_ink=boxes), after
