"""The first of the three steps: a photo and the sheet so far in; its reading and the sheet after it out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from referee.io.source import Source
from referee.model.errors import UnusablePhoto
from referee.model.shapes import LONGEST_DASH_MM, InkBox, Marks, Reading
from referee.vision.close_up import measured_again
from referee.vision.compare import OTHER_FILTER, Comparison, compare_first, compare_next
from referee.vision.framing import Hints
from referee.vision.ink.masks import dilated
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.observation import Observation
from referee.vision.measuring import Measurer, measure_marks
from referee.vision.page.prepared import Prepared, prepare
from referee.vision.second_coat import with_second_coat
from referee.vision.sheet import Sheet, inked
from referee.vision.solid_rocks import with_stains_doubted

FILTER_ERROR_MM = 0.1  # a filter that whitens the paper also eats the soft edge of the ink
UNREAD_LINE = "Some new ink could not be read as a move or a shot. If it is one, check this turn."


@dataclass(frozen=True, eq=False)
class Sight:
    """All that one photo gave."""

    source: Source
    reading: Reading
    sheet: Sheet | None = None  # after this photo
    comparison: Comparison | None = None  # None if it could not even be looked at


def refused(source: Source, problem: str, sheet: Sheet | None, close_up: bool = False) -> Sight:
    reading = Reading(source.id(), source.name, problem=problem, time_s=source.time_s, close_up=close_up)
    return Sight(source, reading, sheet)


def compared(
    prepared: Callable[[], Prepared], sheet: Sheet | None, hints: Hints, lenient: bool = False, close_up: bool = False
) -> Comparison | str:
    """The first half of `see`, or why the photo cannot be looked at. It needs the sheet's pictures, not its marks."""
    try:
        if sheet is None:
            return compare_first(prepared().with_corners(hints.corners_px), hints, lenient)
        return compare_next(prepared(), sheet, close_up)
    except UnusablePhoto as refusal:
        return str(refusal)


def _reading(seen: Comparison, marks: Marks, new_ink: tuple[InkBox, ...] = ()) -> Reading:
    picture, source, page = seen.prepared.picture, seen.prepared.source, seen.page_in_photo
    warnings = seen.prepared.straight.warnings + ((seen.warning,) if seen.warning else ())
    if seen.layers.has_history and any(patch.length > 2 * LONGEST_DASH_MM for patch in marks.unexplained):
        warnings += (UNREAD_LINE,)
    marks = replace(marks, unseen=seen.unseen, ghosts=marks.ghosts + seen.ghosts)
    return Reading(picture.id, source.name, page, marks, new_ink, None, warnings, source.time_s, seen.is_close_up)


def _observed(seen: Comparison, has_edges: bool, before: Sheet | None) -> Observation:
    flat, layers, gauge = seen.flat, seen.layers, partial(Gauge, seen.prepared.photo, seen.page.warp)
    if before is None:
        return Observation(flat, layers, gauge(None), seen.clear, inked(layers, flat) & seen.clear, has_edges)
    now = Observation(flat, layers, gauge(before.look), seen.clear & before.seen, dilated(before.ink, 0.25), has_edges)
    return replace(
        now,
        earlier_dark=before.look_dark,
        outlines=before.outlines,
        unexplained=before.unexplained,
        next_id=1 + max([0, *(outline.id for outline in before.outlines), *(stroke.id for stroke in before.strokes)]),
        alignment_error_mm=seen.registration.error_mm,
    )


def sight_of(
    source: Source,
    seen: Comparison | str,
    before: Sheet | None,
    measure: Measurer = measure_marks,
    close_up: bool = False,
) -> Sight:
    """The second half of `see`: the marks, measured."""
    if isinstance(seen, str):
        return refused(source, seen, before, close_up)
    if seen.problem:
        return replace(refused(source, seen.problem, before, close_up), comparison=seen)
    assert seen.sheet is not None
    if before and seen.is_repeat:
        marks = with_second_coat(Marks(), seen, before)
        return Sight(source, _reading(seen, marks), replace(before, strokes=before.strokes + marks.strokes), seen)
    if before and seen.is_close_up:
        return Sight(source, _reading(seen, Marks(strokes=measured_again(seen, before))), before, seen)
    marks, new_ink = measure(_observed(seen, seen.sheet.has_edges, before))
    marks = with_stains_doubted(with_second_coat(marks, seen, before) if before else marks, seen.sheet.latest.image)
    if seen.warning == OTHER_FILTER:
        wider = (replace(stroke, errors_mm=np.hypot(stroke.errors_mm, FILTER_ERROR_MM)) for stroke in marks.strokes)
        marks = replace(marks, strokes=tuple(wider))
    old = before or seen.sheet
    after = replace(
        seen.sheet,
        outlines=marks.outlines_after(old.outlines),
        strokes=old.strokes + marks.strokes,
        unexplained=tuple(patch for patch in old.unexplained if patch not in marks.vanished) + marks.unexplained,
    )
    return Sight(source, _reading(seen, marks, new_ink), after, seen)


def see(source: Source, sheet: Sheet | None, hints: Hints, lenient: bool = False, close_up: bool = False) -> Sight:
    """A photo that cannot be used gives a reading with a `problem`, and the sheet as it was."""
    seen = compared(partial(prepare, source, hints.lens), sheet, hints, lenient, close_up)
    return sight_of(source, seen, sheet, close_up=close_up)
