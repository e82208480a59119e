"""Moving by flick, a house rule: a stroke is a move, not a shot, if its tank is drawn again where it ends."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from referee.house_rules import HouseRules
from referee.rules.hues import alike
from referee.rules.trails import Trail, trails_of
from referee.shapes import Circle, Dash, Reading, Stroke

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


def _drawn_late(earlier: Reading, later: Reading, old: Collection[Circle], rules: HouseRules) -> tuple[Circle, ...]:
    """The circles that nothing in the later photo leads to, at the end of a stroke in the earlier one."""
    circles = later.marks.circles
    trails = trails_of(later.marks.dashes, dict.fromkeys(circles, 0.2), dict.fromkeys(circles, 1))
    reached = {end for trail in trails if len(trail.dashes) > 1 for end in (trail.start, trail.end)}
    reached |= {flick.end for flick in flicks_among(later.marks.strokes, old, circles, rules).values()}
    ways = [way for stroke in earlier.marks.strokes for way in (stroke, stroke.reversed())]
    return tuple(c for c in circles if c not in reached and any(_lands_in(way, c) for way in ways))


def with_flicks_whole(readings: Sequence[Reading], rules: HouseRules) -> list[Reading]:
    """A photo may catch a flick before its tank is redrawn. The circle then counts as drawn with the flick."""
    whole, last, old = list(readings), None, list[Circle]()
    for i, reading in enumerate(readings if rules.move_by_flick else ()):
        if reading.page is None or reading.close_up:
            continue
        if last is not None and (late := _drawn_late(whole[last], reading, old, rules)):
            then, now = whole[last].marks, reading.marks
            whole[last] = replace(whole[last], marks=replace(then, circles=then.circles + late))
            whole[i] = replace(reading, marks=replace(now, circles=tuple(c for c in now.circles if c not in late)))
        old += reading.marks.circles
        if reading.marks.strokes or reading.marks.dashes:
            last = i
    return whole
