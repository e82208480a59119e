"""Strokes as they were drawn, where seeing gave them in pieces or took them for dashes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import shapely

from referee.model.curves import Array, resampled, unit
from referee.model.house_rules import HouseRules
from referee.model.shapes import SAME_LINE_MM, Circle, Dash, Marks, Stroke, beside, share_along

WIDEST_BREAK_MM, HOOK_MM = 15.0, 2.0  # pieces that nearly touch may meet at a sharper angle
STRAIGHT_ON, ROUND_A_HOOK = np.cos(np.radians(14)), np.cos(np.radians(60))
AT_A_CIRCLE_MM = 2.0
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
    return gap_mm < WIDEST_BREAK_MM and min(way @ unit(step), onward @ unit(step)) > STRAIGHT_ON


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


def _first_join(strokes: Sequence[Stroke], circles: Sequence[Circle]) -> tuple[Stroke, Stroke, Stroke] | None:
    for one, other in combinations(strokes, 2):
        if one.rough_line.dwithin(other.rough_line, WIDEST_BREAK_MM):
            for first, second in product((one, one.reversed()), (other, other.reversed())):
                ends = first.path_mm[-1], second.path_mm[0]
                if _goes_on_as(first, second) and not beside(circles, shapely.MultiPoint(ends), AT_A_CIRCLE_MM):
                    return one, other, joined(first, second)
    return None


def _is_part_of(stroke: Stroke, other: Stroke) -> bool:
    """Whether it is the same ink, traced twice."""
    points = shapely.get_coordinates(stroke.rough_line)
    return stroke.length_mm < other.length_mm and share_along(points, other.rough_line, 2 * SAME_LINE_MM) == 1


def as_stroke(dash: Dash, number: int) -> Stroke:
    path = resampled(dash.path_mm, STEP_MM)
    ones = np.ones(len(path))
    return Stroke(-number, path, ones * ROUGH_HALF_WIDTH_MM, ones * ROUGH_ERROR_MM, ones > 0)


def with_strokes_whole(photos: Sequence[Marks], rules: HouseRules) -> list[Marks]:
    """Pieces that run on from each other, away from any circle, are one. A dash too long for one may be a shot."""
    whole, circles = [], list[Circle]()
    for number, marks in enumerate(photos):
        strokes, circles = list(marks.strokes), [*circles, *marks.circles]
        strokes = [s for s in strokes if not any(_is_part_of(s, other) for other in strokes)] if number else strokes
        while number and (found := _first_join(strokes, circles)):
            strokes = [*(stroke for stroke in strokes if stroke not in found), found[2]]
        long = (dash for dash in marks.dashes if dash.length_mm > rules.max_dash_mm)
        strokes += [
            as_stroke(dash, n)
            for n, dash in enumerate(long, 1)
            if not any(stroke.runs_over(dash) for stroke in strokes)
        ]
        whole.append(replace(marks, strokes=tuple(strokes)))
    return whole
