"""One stroke may be traced twice, or in two halves where it is lost under older ink; and two may be traced as one."""

import numpy as np
import shapely

from referee.model.curves import Array, length, resampled, runs, sharpest_kink, unit
from referee.model.shapes import Stroke, share_along
from referee.vision.ink.masks import at_points
from referee.vision.marks.tracing import STEP_MM

SAME_LINE_MM = 0.6
SHARED = 0.9  # of a line: with so much of it along another, it is that one
SHARED_IN_A_TURN = 0.5  # likewise. On a whole sheet, two shots may share as much
STRAYING_MM = 8.0
LONGEST_SKIP_MM = 5.0
TIGHTEST_BEND = 0.012  # per mm
ONE_CURVE_MM = 0.45  # the furthest that a flick strays from a cubic
CORNER, ARM_STEPS = 0.96, 10  # the cosine of 16 degrees, between stretches that are longer than a hook
KINK, KINK_STEPS = np.radians(12), 4  # over what the line turns by nearby; on either side


def _as_one(first: Array, second: Array, covered: Array, widest_gap_mm: float) -> Array | None:
    """If a single smooth curve runs through both."""
    way = unit(first[-1] - first[0])
    second = second if (second[-1] - second[0]) @ way > 0 else second[::-1]
    if second[0] @ way < first[0] @ way:
        first, second = second, first
    if (second[0] - first[-1]) @ way > widest_gap_mm or unit(second[-1] - second[0]) @ way < 0.8:
        return None
    way = unit(second[-1] - first[0])
    aside, lost = way[::-1] * (1, -1), sorted((first[-1] @ way, second[0] @ way))
    # Where each half was lost, it may have strayed onto the ink that hid it.
    head, tail = (
        part[trusted] if trusted.sum() >= 4 else part
        for part, trusted in (
            (first, first @ way < lost[0] - STRAYING_MM),
            (second, second @ way > lost[1] + STRAYING_MM),
        )
    )
    points = np.vstack([head, tail])
    terms = np.linalg.lstsq(np.vander(points @ way - lost[0], 4), points @ aside)[0]

    def curve(along_mm: Array, derivative: int = 0) -> Array:
        return np.polyval(np.polyder(terms, derivative), along_mm - lost[0])

    misfits = (np.abs(part @ aside - curve(part @ way)) for part in (np.vstack([first, second]), points))
    if next(misfits).max() > 4 * ONE_CURVE_MM or np.percentile(next(misfits), 96) > ONE_CURVE_MM:
        return None
    tail, between = (
        tail[tail @ way > head[-1] @ way + 1],
        np.arange(head[-1] @ way + STEP_MM, tail[0] @ way - 1, STEP_MM),
    )
    bridge = np.outer(between, way) + np.outer(curve(between), aside)
    if len(bridge) and STEP_MM * (at_points(covered, bridge) == 0).sum() > LONGEST_SKIP_MM:
        return None
    is_gentle = np.abs(curve(points @ way, 2)).max() < TIGHTEST_BEND
    return resampled(np.vstack([head, bridge, tail]), STEP_MM) if is_gentle else None


def merged(lines: list[Array], covered: Array, widest_gap_mm: float) -> list[Array]:
    """`covered` is where there is ink, or where none could be seen."""
    kept: list[Array] = []
    for line in sorted(lines, key=length, reverse=True):
        for i, longer in enumerate(kept):
            if share_along(line, shapely.LineString(longer), SAME_LINE_MM) > SHARED:
                break
            if (whole := _as_one(longer, line, covered, widest_gap_mm)) is not None:
                kept[i] = whole
                break
        else:
            kept.append(line)
    return kept


def split_at_corners(line: Array, is_blot: Array) -> list[Array]:
    """A line that turns a corner inside a tank is two, such as two shots that were fired from there."""
    for first, last in runs(at_points(is_blot, line) > 0):
        if first > ARM_STEPS and last < len(line) - ARM_STEPS:
            coming, going = unit(line[[first - 1, last + ARM_STEPS // 2]] - line[[first - 1 - ARM_STEPS // 2, last]])
            if coming @ going < CORNER:
                return [line[:first], *split_at_corners(line[last:], is_blot)]
    return [line]


def split_at_kinks(line: Array) -> list[Array]:
    """Two shots whose tails meet may be traced as one. No flick kinks midway, and a river bends gradually."""
    at = sharpest_kink(line, KINK_STEPS, KINK)
    return [line] if at is None else [*split_at_kinks(line[:at]), *split_at_kinks(line[at + 1 :])]


def distinct(strokes: list[Stroke], least_share: float) -> tuple[Stroke, ...]:
    """Without each that runs for so much of its length in the ink of a better one.

    A broad line may be traced along either side, and any line a second time onto another that it crosses.
    """

    def lies_in(stroke: Stroke, other: Stroke) -> bool:
        reach_mm = max(SAME_LINE_MM, sum(float(np.median(one.half_widths_mm)) for one in (stroke, other)))
        return share_along(stroke.path_mm[::10], other.rough_line, reach_mm) > least_share

    ranked = sorted(strokes, key=lambda stroke: stroke.length_mm * stroke.confidence, reverse=True)
    return tuple(s for s in strokes if not any(lies_in(s, longer) for longer in ranked[: ranked.index(s)]))
