"""The marks of one photo, measured once it is laid on the sheet."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from referee.curves import Array
from referee.marks.blots import new_ink_in
from referee.marks.find import find_marks, with_nearby
from referee.marks.gauge import Gauge
from referee.marks.segment import Layers, grown
from referee.marks.strokes import Surroundings
from referee.page.flatten import Flat
from referee.seeing.close_up import measured_again
from referee.seeing.laying import Laid
from referee.seeing.sheet import Sheet
from referee.shapes import InkBox, Marks, Reading

Watcher = Callable[[Flat, Layers], None]  # shown each stage's pictures


def _reading(laid: Laid, marks: Marks, new_ink: tuple[InkBox, ...] = ()) -> Reading:
    picture, source, straight = laid.prepared.picture, laid.prepared.source, laid.prepared.straight
    page = replace(laid.page, warp=straight.to_photo(laid.page.warp).followed_by(picture.to_full_size))
    warnings = straight.warnings + ((laid.warning,) if laid.warning else ())
    return Reading(picture.id, source.name, page, marks, new_ink, None, warnings, source.time_s, laid.is_close_up)


def _was_bare(laid: Laid, before: Sheet) -> Array:
    """Where nothing nearly as dark lay close by, so that a slip in the alignment makes no new ink."""
    bare: Array = cv2.dilate(before.look_dark, np.ones((9, 9), np.uint8)) < 0.6 * laid.flat.dark
    return bare & ~grown(~(laid.clear & before.seen), 1.5)


def read(laid: Laid, before: Sheet | None) -> tuple[Reading, Sheet]:
    assert laid.sheet is not None
    page, layers, clear, has_edges = laid.page, laid.layers, laid.clear, laid.sheet.has_edges
    if before is None:
        ids, around = count(1), Surroundings(laid.flat, laid.sheet.ink, ~clear, has_edges)
        marks = find_marks(layers, Gauge(laid.prepared.photo, page.warp, None), around, (), ids, True)
        after = replace(laid.sheet, outlines=marks.circles + marks.rocks, strokes=marks.strokes, next_id=next(ids))
        return _reading(laid, marks, new_ink_in(layers, clear, clear, has_edges)), after
    if laid.is_close_up:
        return _reading(laid, Marks(strokes=measured_again(laid, before))), before
    gauge, ids = Gauge(laid.prepared.photo, page.warp, before.look), count(before.next_id)
    around = Surroundings(laid.flat, grown(before.ink, 0.25), ~(clear & before.seen), has_edges)
    marks = find_marks(layers, gauge, around, before.outlines, ids, False)
    strokes = tuple(with_nearby(s, before.outlines, marks.blots, gauge, laid.placement.error_mm) for s in marks.strokes)
    outlines = before.outlines + marks.circles + marks.rocks
    after = replace(laid.sheet, outlines=outlines, strokes=before.strokes + strokes, next_id=next(ids))
    return _reading(
        laid,
        replace(marks, strokes=strokes),
        new_ink_in(layers, _was_bare(laid, before), clear & before.seen, has_edges),
    ), after
