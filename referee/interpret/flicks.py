"""Moving by flick, a house rule: a stroke is a move, not a shot, if its tank is drawn again where it ends."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.interpret.hues import alike
from referee.interpret.trails import Trail, trails_of
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Dash, Marks, Reading, Stroke, StrokeEnd

LANDING_MM = 4.0  # how far short of the new circle a flick's faint tail may seem to end
PLAINLY_BACKWARDS = -0.25  # a stroke that fades this much toward its start ran the other way
COST_OF_BACKWARDS_MM = 12.0
COST_OF_UNLIKE_MM = 3.0


def _lands_in(stroke: Stroke, circle: Circle) -> bool:
    return stroke.fade > PLAINLY_BACKWARDS and circle.distance_mm(stroke.path_mm[-1]) < LANDING_MM


def flicks_among(
    strokes: Sequence[Stroke], old: Collection[Circle], new: Collection[Circle], rules: HouseRules
) -> dict[Stroke, Trail]:
    """The strokes that lead from any circle to a `new` one. No circle is left twice, or reached twice."""
    readings = []
    for stroke in strokes if rules.move_by_flick else ():
        for way in (stroke, stroke.reversed()):
            for end in (circle for circle in new if _lands_in(way, circle)):
                for start in (circle for circle in (*old, *new) if circle is not end):
                    # The limit for a shot's origin is no limit here: a sloppy move is still a move.
                    if (gap := start.distance_mm(way.path_mm[0])) < max(rules.max_origin_mm, LANDING_MM):
                        cost = max(gap, 0) + max(end.distance_mm(way.path_mm[-1]), 0) - COST_OF_BACKWARDS_MM * way.fade
                        trail = Trail(start, (Dash(way.path_mm),), end)
                        readings.append((cost + COST_OF_UNLIKE_MM * (not alike(start, end)), stroke, trail))
    flicks: dict[Stroke, Trail] = {}
    for _, stroke, trail in sorted(readings, key=lambda reading: reading[0]):
        if stroke not in flicks and all(t.start is not trail.start and t.end is not trail.end for t in flicks.values()):
            flicks[stroke] = trail
    return flicks


def _unreached(marks: Marks, old: Collection[Circle], rules: HouseRules) -> list[Circle]:
    """The new circles that no trail and no flick leads to."""
    circles = marks.circles
    trails = trails_of(marks.dashes, dict.fromkeys(circles, 0.2), dict.fromkeys(circles, 1))
    reached = {end for trail in trails if len(trail.dashes) > 1 for end in (trail.start, trail.end)}
    reached |= {flick.end for flick in flicks_among(marks.strokes, old, circles, rules).values()}
    return [circle for circle in circles if circle not in reached]


def _part(stroke: Stroke, kept: slice, ends: tuple[StrokeEnd, StrokeEnd]) -> Stroke:
    path, widths, errors = stroke.path_mm[kept], stroke.half_widths_mm[kept], stroke.errors_mm[kept]
    return replace(stroke, path_mm=path, half_widths_mm=widths, errors_mm=errors, inked=stroke.inked[kept], ends=ends)


def _cut_at(marks: Marks, circle: Circle, old: Collection[Circle]) -> Marks:
    """A flick and a shot straight on from where it landed look like one line through the new circle."""
    for stroke in marks.strokes:
        for way in sorted((stroke, stroke.reversed()), key=lambda way: -way.fade):
            inside = np.flatnonzero(shapely.contains_xy(circle.area, *way.path_mm.T))
            from_its_like = any(c.distance_mm(way.path_mm[0]) < LANDING_MM and alike(c, circle) for c in old)
            if from_its_like and len(inside) and 2 < inside[0] <= inside[-1] < len(way.path_mm) - 3:
                flick = _part(way, slice(inside[0]), (way.ends[0], StrokeEnd()))
                shot = _part(way, slice(inside[-1], None), (StrokeEnd(), way.ends[1]))
                parts = [replace(part, fade=max(way.fade, 0)) for part in (flick, shot)]
                return replace(marks, strokes=(*(other for other in marks.strokes if other is not stroke), *parts))
    return marks


def with_flicks_whole(readings: Sequence[Reading], rules: HouseRules) -> list[Reading]:
    """Each flick as a stroke of its own, in one photo with its circle: a photo may catch it before that is drawn."""
    whole, last, old = list(readings), None, list[Circle]()
    for i, reading in enumerate(readings if rules.move_by_flick else ()):
        if reading.page is None or reading.close_up:
            continue
        marks = reading.marks
        for circle in _unreached(marks, old, rules) if old else ():
            marks = _cut_at(marks, circle, old)
        for circle in _unreached(marks, old, rules) if last is not None else ():
            assert last is not None
            then = whole[last].marks
            if any(_lands_in(way, circle) for stroke in then.strokes for way in (stroke, stroke.reversed())):
                whole[last] = replace(whole[last], marks=replace(then, circles=(*then.circles, circle)))
                marks = replace(marks, circles=tuple(other for other in marks.circles if other is not circle))
        whole[i], last = replace(reading, marks=marks), i if marks.strokes or marks.dashes else last
        old += reading.marks.circles
    return whole
