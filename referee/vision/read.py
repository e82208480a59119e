"""A photo that has been laid on the sheet, into its reading and the sheet after it."""

from collections.abc import Callable
from dataclasses import replace

from referee.model.shapes import InkBox, Marks, Reading
from referee.vision.close_up import measured_again
from referee.vision.ink.segment import Layers
from referee.vision.laying import Laid
from referee.vision.measuring import Before, Measure, Now
from referee.vision.page.flatten import Flat
from referee.vision.sheet import Sheet

Watcher = Callable[[Flat, Layers], None]  # shown each stage's pictures


def _reading(laid: Laid, marks: Marks, new_ink: tuple[InkBox, ...] = ()) -> Reading:
    picture, source, straight = laid.prepared.picture, laid.prepared.source, laid.prepared.straight
    page = replace(laid.page, warp=straight.to_photo(laid.page.warp).followed_by(picture.to_full_size))
    warnings = straight.warnings + ((laid.warning,) if laid.warning else ())
    return Reading(picture.id, source.name, page, marks, new_ink, None, warnings, source.time_s, laid.is_close_up)


def _history(sheet: Sheet) -> Before:
    last_id = max([0, *(outline.id for outline in sheet.outlines), *(stroke.id for stroke in sheet.strokes)])
    return Before(sheet.look, sheet.look_dark, sheet.ink, sheet.seen, sheet.outlines, last_id + 1)


def read(laid: Laid, before: Sheet | None, measure: Measure) -> tuple[Reading, Sheet]:
    assert laid.sheet is not None
    if before and laid.is_close_up:
        return _reading(laid, Marks(strokes=measured_again(laid, before))), before
    photo, error_mm = laid.prepared.photo, laid.placement.error_mm
    now = Now(photo, laid.page.warp, error_mm, laid.flat, laid.layers, laid.clear, laid.sheet.has_edges)
    marks, new_ink = measure(now, _history(before) if before else None)
    outlines, strokes = (before.outlines, before.strokes) if before else ((), ())
    after = replace(laid.sheet, outlines=outlines + marks.circles + marks.rocks, strokes=strokes + marks.strokes)
    return _reading(laid, marks, new_ink), after
