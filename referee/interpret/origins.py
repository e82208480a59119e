"""Which tank fired a stroke, and when that is in doubt."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import shapely

from referee.interpret.hues import DIFFERENT_HUE, alike, hue_distance
from referee.model.curves import Array
from referee.model.shapes import LONGEST_DASH_MM, Circle, Stroke

FURTHEST_ORIGIN_MM = 20.0  # a line that starts further than this from every circle, and does not fade, is no shot
CLEAR_FADE = 0.25
POINT_BLANK_MM = 8.0
GLANCING = 0.3  # of a tank's diameter: a line this far from its middle runs along its rim
# What counts against a reading of a stroke's origin, in mm of distance from the edge.
COST_OF_BACKWARDS = 12.0
COST_OF_PASSING = 4.0  # a stroke that begins behind a tank more likely ended there
USUAL_GAP_MM = 1.5
COST_OF_ANOTHER_PEN = 4.0
COST_OF_CANNOT_FIRE = 4.0
COST_OF_ANOTHERS_TURN = 0.8
CLEARLY_BETTER = 1.0


@dataclass(frozen=True, eq=False)
class Firing:
    tank: str | None
    stroke: Stroke  # from its origin
    origin: Circle | None
    gap_mm: float
    doubt: str | None = None


def _way_at_start(stroke: Stroke) -> Array:
    way: Array = stroke.tangents[min(10, len(stroke.path_mm) - 1)]
    return way


def _gap_mm(stroke: Stroke, circle: Circle) -> float:
    """From the stroke's start to the circle's edge, allowing for a start that older ink hides."""
    start, hidden = stroke.path_mm[0], stroke.ends[0].overrun_mm
    if circle.distance_mm(start) < 0:
        return -circle.distance_mm(start) / 2  # inside a filled tank the start cannot be seen
    back = shapely.LineString([start, start - _way_at_start(stroke) * (hidden + 0.01)])
    return float(back.distance(circle.area)) + 0.03 * min(hidden, circle.distance_mm(start))


def _may_have_fired(circle: Circle, firing: Firing) -> bool:
    """A stroke seems to run back through its own tank and on along a ruled line, toward some other tank."""
    stroke, origin = firing.stroke, firing.origin
    start = stroke.path_mm[0]
    if origin is None or math.dist(circle.centre_mm, start) > POINT_BLANK_MM + circle.diameter_mm:
        return False
    is_run_into = shapely.contains_xy(circle.area, stroke.path_mm[stroke.along_mm < POINT_BLANK_MM]).any()
    return bool(is_run_into) and (alike(circle, origin) or circle.distance_mm(start) < origin.distance_mm(start))


def _is_another_pens(stroke: Stroke, circle: Circle) -> bool:
    return hue_distance(stroke.colour, circle.colour) > 1.5 * DIFFERENT_HUE


def _may_be_its_target(firing: Firing, circles: Iterable[Circle]) -> bool:
    """Where the first part of a graze is lost, the rest seems to be fired from the rim of the tank that it grazed."""
    stroke, origin = firing.stroke, firing.origin
    start, way = stroke.path_mm[0], _way_at_start(stroke)
    if origin is None or abs((origin.centre_mm - start) @ (way[::-1] * (1, -1))) < GLANCING * origin.diameter_mm:
        return False
    back = shapely.LineString([start, start - way * FURTHEST_ORIGIN_MM])
    is_in_line = (circle.area.dwithin(back, 1.0) for circle in circles)
    return _is_another_pens(stroke, origin) or any(is_in_line)


def firing_of(stroke: Stroke, owners: Mapping[Circle, str | None], costs: Mapping[Circle, float]) -> Firing | None:
    """The likeliest origin of a stroke, from the circles at its ends and the way that it fades."""
    readings: list[tuple[float, Firing]] = []
    for way in (stroke, stroke.reversed()):
        backwards = COST_OF_BACKWARDS * float(np.clip(-way.fade / (2 * CLEAR_FADE), 0, 1))
        furthest = FURTHEST_ORIGIN_MM + way.ends[0].overrun_mm
        if way.ends[0].cut_off:
            readings.append((backwards + 3, Firing(None, way, None, 0)))
        elif way.fade > CLEAR_FADE and way.length_mm > LONGEST_DASH_MM:
            readings.append((FURTHEST_ORIGIN_MM, Firing(None, way, None, FURTHEST_ORIGIN_MM)))
        for circle, tank in owners.items():
            if math.dist(circle.centre_mm, way.path_mm[0]) > furthest + circle.diameter_mm:
                continue
            if (gap := _gap_mm(way, circle)) < FURTHEST_ORIGIN_MM:
                ahead = (circle.centre_mm - way.path_mm[0]) @ way.tangents[0] > circle.diameter_mm / 4
                astray = gap + min(max(gap - USUAL_GAP_MM, 0), 3) + COST_OF_PASSING * ahead
                astray += COST_OF_ANOTHER_PEN * _is_another_pens(stroke, circle)
                is_beside = ahead and circle.distance_mm(way.path_mm[0]) > USUAL_GAP_MM
                doubt = f"it begins behind {tank or 'the circle there'}, and may have come from further back"
                firing = Firing(tank, way, circle, gap, doubt if is_beside else None)
                readings.append((astray + backwards + costs[circle], firing))
    readings.sort(key=lambda reading: reading[0])
    if not readings or readings[0][0] > FURTHEST_ORIGIN_MM:
        return None
    cost, best = readings[0]
    for other_cost, other in readings[1:]:
        if other_cost < cost + CLEARLY_BETTER and other.tank != best.tank:
            return replace(best, doubt=f"{other.tank or 'something out of frame'} may have fired it")
    others = [circle for circle, tank in owners.items() if tank != best.tank and costs[circle] < COST_OF_CANNOT_FIRE]
    for circle in others:
        if _may_have_fired(circle, best):
            return replace(best, doubt=f"{owners[circle]} may have fired it")
    if _may_be_its_target(best, others):
        return replace(
            best, doubt=f"it runs along the rim of {best.tank or 'a circle'}, and may have come from further back"
        )
    return best
