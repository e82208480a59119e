"""Strokes as they were drawn, where seeing gave them in pieces or took them for dashes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, product

import numpy as np
import shapely

from referee.interpret.ink import long_strokes
from referee.interpret.skips import skipping_shots
from referee.model.curves import Array, resampled, sharpest_kink, unit
from referee.model.house_rules import HouseRules
from referee.model.memo import photo_by_photo
from referee.model.shapes import (
    LONGEST_DASH_MM,
    SAME_LINE_MM,
    UNVOUCHED,
    Blot,
    Circle,
    Dash,
    Marks,
    Stroke,
    StrokeEnd,
    beside,
    share_along,
)

WIDEST_BREAK_MM, HOOK_MM = 15.0, 2.0  # pieces that nearly touch may meet at a sharper angle
STRAIGHT_ON, ROUND_A_HOOK = np.cos(np.radians(14)), np.cos(np.radians(60))
CORNER_RADIANS = np.radians(20)
AT_A_CIRCLE_MM = 2.0
MOST_PIECES = 6  # of one turn: a photo with more lines is noisy, and trying each pair would be slow
STEP_MM, END_POINTS = 0.2, 30
ROUGH_HALF_WIDTH_MM, ROUGH_ERROR_MM = 0.25, 0.25  # of a line that was traced but not measured


def _outward(path: Array) -> Array:
    return unit(path[-1] - path[-min(END_POINTS, len(path))])


def _goes_on_as(first: Stroke, second: Stroke) -> bool:
    way, onward = _outward(first.path_mm), -_outward(second.path_mm[::-1])
    step = second.path_mm[0] - first.path_mm[-1]
    if step @ way < 0 and first.rough_line.dwithin(shapely.Point(second.path_mm[0]), 2 * SAME_LINE_MM):  # they overlap
        return bool(way @ onward > STRAIGHT_ON and (second.path_mm[-1] - first.path_mm[-1]) @ way > 0)
    if (gap_mm := float(np.hypot(*step))) < HOOK_MM:
        return bool(way @ onward > ROUND_A_HOOK)
    least = ROUND_A_HOOK if first.ends[1].ink_goes_on and second.ends[0].ink_goes_on else STRAIGHT_ON
    return gap_mm < WIDEST_BREAK_MM and min(way @ unit(step), onward @ unit(step)) > least


def joined(first: Stroke, second: Stroke) -> Stroke:
    while (second.path_mm[0] - first.path_mm[-1]) @ _outward(first.path_mm) < STEP_MM and len(second.path_mm) > 2:
        second = second.part(slice(1, None), second.ends)
    between = resampled(np.array([first.path_mm[-1], second.path_mm[0]]), STEP_MM)[1:-1]
    longer = max(first, second, key=lambda stroke: stroke.length_mm)

    def through(before: Array, filler: float, after: Array) -> Array:
        return np.concatenate([before, np.full(len(between), filler, before.dtype), after])

    return replace(
        longer,
        path_mm=np.vstack([first.path_mm, between, second.path_mm]),
        half_widths_mm=through(first.half_widths_mm, first.half_widths_mm[-1], second.half_widths_mm),
        errors_mm=through(first.errors_mm, ROUGH_ERROR_MM, second.errors_mm),
        inked=through(first.inked, False, second.inked),
        ends=(first.ends[0], second.ends[1]),
        nearby={**first.nearby, **second.nearby},
    )


def _over_a_break(circles: Sequence[Circle], first: Stroke, second: Stroke) -> Stroke | None:
    ends = shapely.MultiPoint([first.path_mm[-1], second.path_mm[0]])
    return joined(first, second) if _goes_on_as(first, second) and not beside(circles, ends, AT_A_CIRCLE_MM) else None


def _through_a_tank(older: Sequence[Circle], first: Stroke, second: Stroke) -> Stroke | None:
    """A line cannot be followed in a filled one. What leaves its far side as a shot arrives is that shot."""
    ends, step = shapely.points([first.path_mm[-1], second.path_mm[0]]), unit(second.path_mm[0] - first.path_mm[-1])
    is_onward = min(_outward(first.path_mm) @ step, -_outward(second.path_mm[::-1]) @ step) > ROUND_A_HOOK
    is_hidden = any(c.style == "filled" and shapely.dwithin(c.area, ends, AT_A_CIRCLE_MM / 2).all() for c in older)
    if not (is_onward and is_hidden and max(first.length_mm, second.length_mm) > LONGEST_DASH_MM):
        return None
    return replace(
        whole := joined(first, second),
        inked=whole.inked | shapely.dwithin(shapely.LineString(ends), shapely.points(whole.path_mm), STEP_MM),
    )


def _along_an_older_shot(older: Sequence[Stroke], first: Stroke, second: Stroke) -> Stroke | None:
    """Return fire may show only where it runs onto the shot that it answers, and where it leaves that again."""
    ends_mm, ways = (first.path_mm[-1], second.path_mm[0]), (_outward(first.path_mm), -_outward(second.path_mm[::-1]))
    near = (old for old in older if shapely.dwithin(old.rough_line, shapely.points(ends_mm), AT_A_CIRCLE_MM).all())
    for old in (way for one in near for way in (one, one.reversed())):
        start, stop = (int(np.hypot(*(old.path_mm - end).T).argmin()) for end in ends_mm)
        is_in_line = min(old.tangents[start] @ ways[0], old.tangents[stop] @ ways[1]) > STRAIGHT_ON
        if is_in_line and (stop - start) * STEP_MM > WIDEST_BREAK_MM and first.length_mm > LONGEST_DASH_MM:
            hidden = old.part(slice(start, stop), old.ends)
            hidden = replace(hidden, errors_mm=hidden.errors_mm + SAME_LINE_MM, nearby={})
            whole = joined(joined(first, hidden), second)
            return replace(whole, id=first.id, colour=first.colour, confidence=first.confidence, fade=0.0)
    return None


def _all_joined(
    strokes: list[Stroke], as_one: Callable[[Stroke, Stroke], Stroke | None], within_mm: float = WIDEST_BREAK_MM
) -> list[Stroke]:
    for one, other in combinations(strokes, 2):
        if one.rough_line.distance(other.rough_line) <= within_mm:
            for first, second in product((one, one.reversed()), (other, other.reversed())):
                if whole := as_one(first, second):
                    rest = (stroke for stroke in strokes if stroke not in (one, other))
                    return _all_joined([*rest, whole], as_one, within_mm)
    return strokes


def _with_return_fire_joined(strokes: list[Stroke], older: Sequence[Stroke]) -> list[Stroke]:
    traced = [stroke for stroke in strokes if stroke.id > 0]  # the rest are long dashes
    if len(traced) > MOST_PIECES:
        return strokes
    whole = _all_joined(traced, partial(_along_an_older_shot, older), np.inf)
    return strokes if whole == traced else [*whole, *(stroke for stroke in strokes if stroke not in traced)]


def _parted_at_a_corner(stroke: Stroke, circles: Sequence[Circle], dashes: Sequence[Dash]) -> list[Stroke]:
    """A shot seems to turn one at its tank, where it is traced on along an older line or the dashes to there."""
    if (at := sharpest_kink(stroke.path_mm, END_POINTS, CORNER_RADIANS)) is None:
        return [stroke]
    first, last = stroke.ends
    parts = [stroke.part(slice(at), (first, StrokeEnd())), stroke.part(slice(at, None), (StrokeEnd(), last))]
    is_dashed = any(sum(map(part.runs_over, dashes)) > 2 for part in parts)
    return parts if is_dashed or beside(circles, shapely.Point(stroke.path_mm[at]), AT_A_CIRCLE_MM) else [stroke]


def _with_tail_hidden(stroke: Stroke, blots: Sequence[Blot]) -> Stroke:
    """A scribble in the stroke's own photo hides its tail, just as older ink would."""
    way = stroke.fading()
    (start, tail), tip = way.ends, shapely.Point(way.path_mm[-1])
    over = [blot.area for blot in blots if blot.kind == "scribble" and blot.area.dwithin(tip, AT_A_CIRCLE_MM)]
    hidden_mm = max((shapely.hausdorff_distance(tip, area) for area in over), default=0)
    return replace(way, ends=(start, replace(tail, overrun_mm=hidden_mm))) if hidden_mm > tail.overrun_mm else stroke


def _is_part_of(stroke: Stroke, other: Stroke) -> bool:
    """Whether it is the same ink, traced twice."""
    points = shapely.get_coordinates(stroke.rough_line)
    return stroke.length_mm < other.length_mm and share_along(points, other.rough_line, 2 * SAME_LINE_MM) == 1


def as_stroke(dash: Dash, number: int) -> Stroke:
    path = resampled(dash.path_mm, STEP_MM)
    ones = np.ones(len(path))
    stroke = Stroke(-number, path, ones * ROUGH_HALF_WIDTH_MM, ones * ROUGH_ERROR_MM, ones > 0)
    return replace(stroke, confidence=dash.confidence) if dash.confidence else stroke  # none: it is more like a stroke


def _with_skips_joined(marks: Marks, older: Sequence[Circle], rules: HouseRules) -> Marks:
    """In a photo with no plain shot."""
    has_a_shot = any(s.length_mm > LONGEST_DASH_MM and s.confidence > UNVOUCHED for s in marks.strokes)
    if has_a_shot or not (row := next(skipping_shots(marks, older, rules.max_dash_mm), None)):
        return marks
    whole = reduce(joined, (as_stroke(Dash(path), len(marks.dashes) + 1) for path in row.values()))
    others = tuple(stroke for stroke in marks.strokes if not whole.runs_over(Dash(stroke.path_mm)))
    return replace(marks, strokes=(*others, whole), dashes=tuple(dash for dash in marks.dashes if dash not in row))


@photo_by_photo
def with_strokes_whole(marks: Marks, earlier: Sequence[Marks], rules: HouseRules) -> Marks:
    """Pieces that run on from each other, away from any circle, are one. A dash too long for one may be a shot."""
    older = [circle for photo in earlier for circle in photo.circles]
    marks = _with_skips_joined(marks, older, rules) if earlier else marks
    strokes = [s for s in marks.strokes if not (earlier and any(_is_part_of(s, other) for other in marks.strokes))]
    long = (dash for dash in marks.dashes if dash.length_mm > rules.max_dash_mm and not dash.joins_tanks)
    for number, dash in enumerate(long, 1):
        line = as_stroke(dash, number)
        is_plain = earlier or line.confidence > UNVOUCHED  # with no photo before, a scrap of ruling passes for one
        if is_plain and not any(one.runs_over(dash) or _is_part_of(line, one) for one in strokes):
            strokes.append(line)
    if not earlier:
        return replace(marks, strokes=tuple(strokes))
    circles = [*older, *marks.circles]
    strokes = _all_joined(strokes, partial(_over_a_break, circles))
    strokes = _with_return_fire_joined(strokes, [shot for photo in earlier for shot in long_strokes(photo)])
    through = _all_joined(strokes, partial(_through_a_tank, older))
    tails = [stroke for stroke in strokes if stroke not in through]
    dashes = tuple(dash for dash in marks.dashes if not any(tail.runs_over(dash) for tail in tails))
    parts = (part for stroke in through for part in _parted_at_a_corner(stroke, circles, dashes))
    return replace(marks, strokes=tuple(_with_tail_hidden(part, marks.blots) for part in parts), dashes=dashes)
