"""A shot that lies on an older one from end to end. The network sees no new ink there, but the line has more of it."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.model.curves import Array
from referee.model.shapes import LONGEST_DASH_MM, Marks, StrokeEnd
from referee.vision.compare import Comparison
from referee.vision.ink.masks import across, at_points
from referee.vision.marks.unexplained import WITNESSES
from referee.vision.sheet import Sheet

EVERY, STRETCH = 5, 50  # of a stroke's points, so that one is taken each mm; and of those
ACROSS_MM, BESIDE = np.arange(-2, 2.01, 0.25), 3  # the outermost on each side are paper
FAINTEST_LINE = 0.3  # of summed density, so that a tail's noise makes no large ratio
# In log, beyond the other marks. A second flick gains 0.3 or more; an unchanged line up to 0.07 in one look.
LEAST_GAIN, SPREADS = 0.2, 3
ERROR_MM, END = 0.4, StrokeEnd(10.0)  # it may lie anywhere on the older line, and a thin tail adds little
CONFIDENCE = 0.3  # feeble, so that its call is never sure


def _gains(line_mm: Array, now: Comparison, sheet: Sheet) -> Array:
    """Per point, the log of how much more ink lies across the line. Blur and a slight slip leave that as it was."""
    band = across(line_mm[::EVERY], ACROSS_MM)
    density = -np.log1p(-np.minimum([at_points(dark, band) for dark in (now.flat.dark, sheet.look_dark)], 0.9))
    paper = np.minimum(density[..., :BESIDE].mean(axis=2), density[..., -BESIDE:].mean(axis=2))
    ink = np.maximum((density[..., BESIDE:-BESIDE] - paper[..., None]).sum(axis=2), 0) + FAINTEST_LINE
    gains: Array = np.log(ink[0] / ink[1]) * at_points(now.clear, line_mm[::EVERY])
    return gains


def _most_by_chance(gains: list[float]) -> float:
    """Light and filters change every mark, and unevenly."""
    usual = np.median(gains)
    return float(usual + SPREADS * np.percentile(np.abs(np.subtract(gains, usual)), 80))


def with_second_coat(marks: Marks, now: Comparison, sheet: Sheet) -> Marks:
    """If they have no shot: with one along the older stroke that alone has grown darker or broader.

    The latest stroke is passed over, since its player may go over it to make it plainer.
    """
    older = [stroke.fading() for stroke in sheet.strokes if len(stroke.path_mm) > EVERY * STRETCH]
    if len(older) < 2 or any(stroke.length_mm > LONGEST_DASH_MM for stroke in marks.strokes):
        return marks
    if older[-1].confidence == CONFIDENCE:  # a repeat leaves the sheet's picture as it was, without that coat
        return marks
    gains = {s: np.median(sliding_window_view(_gains(s.path_mm, now, sheet), STRETCH), axis=1) for s in older}
    along = gains.pop(darkest := max(older[:-1], key=lambda stroke: gains[stroke].max()))
    of_outlines = [np.median(_gains(outline.points_mm, now, sheet)) for outline in sheet.outlines[:WITNESSES]]
    least = LEAST_GAIN + max(_most_by_chance([*map(np.max, gains.values())]), _most_by_chance(of_outlines or [0]), 0)
    if along.max() < least:
        return marks
    reach = np.flatnonzero(along > least / 2)[-1] + (STRETCH if along[-1] > least / 2 else STRETCH // 2)
    coat = darkest.part(slice(EVERY * reach), (StrokeEnd(), END))
    outlines, strokes = sheet.outlines + marks.circles + marks.rocks, sheet.strokes + marks.strokes
    number = 1 + max(*(outline.id for outline in outlines), *(stroke.id for stroke in strokes))
    errors = np.hypot(coat.errors_mm, ERROR_MM)
    return replace(marks, strokes=(*marks.strokes, replace(coat, id=number, errors_mm=errors, confidence=CONFIDENCE)))
