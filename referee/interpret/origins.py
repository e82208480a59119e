"""Where a stroke may have been fired from, going by the circles at its ends and the way that it fades."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import shapely

from referee.interpret.hues import alike, may_be_drawn_with
from referee.interpret.places import Place
from referee.model.curves import Array, unit
from referee.model.house_rules import HouseRules
from referee.model.shapes import LONGEST_DASH_MM, Circle, Stroke, StrokeEnd

STANDARD_ORIGIN_MM, FURTHEST_ORIGIN_MM = HouseRules().max_origin_mm, 20.0
USUAL_GAP_MM, WIDE_GAP_MM = 1.5, 4.5  # a gap costs 1 for each mm, 2 between these, and little more beyond
CLEAR_FADE = 0.25
FEEBLE = 0.35  # of confidence: a third of such lines are called wrongly, as when a shadow uncovers an older one
TOO_PALE_TO_TELL = 0.8  # a JPEG keeps little of the colour of such a line
IN_LINE = 0.985  # the cosine of 10 degrees
COST_OF_BACKWARDS = 12.0
COST_OF_PASSING = 4.0  # a stroke that begins behind a tank more likely ended there
RUN_BACK_MM, COST_OF_RUNNING_BACK = (15.0, 45.0), (2.0, 7.0)  # along a dash or two, and along a whole trail
COST_OF_AN_OLDER_SHOT = 12.0  # to run back along, in one photo: only a shot from no tank at all is less likely
COST_OF_NO_TRAIL = 2.0  # to run back along, behind a tank that has not just moved
USUAL_DASH_MM = 6.0  # a longer stretch of new ink between two tanks is part of the shot
SHORT_FLICK_MM = 10.0  # past the end of a trail, a line this long is no dash of it
CENTRAL = 0.3  # of a diameter from the middle
COST_OF_NO_EDGE = 1.5  # of a tank that was not drawn, near which a stroke might start anywhere
COST_OF_ANOTHER_PEN = 4.0
COST_OF_OUT_OF_FRAME, COST_OF_NO_TANK = 3.0, 13.5
# Of a stroke being no shot: a long one that fades as a flick does, another long one, and the same two if short.
COST_OF_NO_SHOT = {(True, True): 16.0, (True, False): 12.0, (False, True): 8.5, (False, False): 6.0}
STUB_MM, COST_OF_A_STUB, PLAIN_STUB = (5.0, 15.0), 2.0, 0.8  # the last is a confidence
COST_OF_PRINT, COST_OF_A_NEW_CREASE, RULED_MM, VAGUE_MM = 2.5, 7.0, 0.15, 0.13


@dataclass(frozen=True, eq=False)
class Origin:
    """One way that a stroke may have been fired."""

    stroke: Stroke  # from here
    place: Place | None
    gap_mm: float
    cost: float
    needs_a_tank: bool = False  # with none there that can fire, it is no shot, rather than a foul
    runs_far_back: bool = False  # behind a tank that has not just moved, so it may only have passed that one


def way_at_start(stroke: Stroke) -> Array:
    way: Array = stroke.tangents[min(10, len(stroke.path_mm) - 1)]
    return way


def cost_of_direction(stroke: Stroke) -> float:
    """Of its having been drawn from the start of its path: a flick fades toward its end."""
    return COST_OF_BACKWARDS * float(np.clip(-stroke.fade / (2 * CLEAR_FADE), 0, 1))


def cost_of_no_shot(stroke: Stroke, photo: int) -> float:
    """Ruling and margins are dead straight and even, and a sheet's edge has no two sides to measure."""
    is_long, fades = stroke.length_mm > LONGEST_DASH_MM, abs(stroke.fade) > CLEAR_FADE / 2
    chord = shapely.LineString(stroke.path_mm[[0, -1]])
    if is_long and not fades and shapely.hausdorff_distance(chord, stroke.rough_line) < RULED_MM:
        return COST_OF_A_NEW_CREASE if photo else COST_OF_PRINT
    cost = COST_OF_NO_SHOT[is_long and float(np.percentile(stroke.errors_mm, 10)) < VAGUE_MM, fades]
    # The shorter it is, the likelier a gun barrel or an overshot circle, and the less its fade says.
    cost = float(np.interp(stroke.length_mm, STUB_MM, (COST_OF_A_STUB, cost)))
    return cost if is_long or not photo else cost * min(1.0, stroke.confidence / PLAIN_STUB)


def is_another_pens(stroke: Stroke, circle: Circle) -> bool:
    return min(stroke.colour) < TOO_PALE_TO_TELL and not may_be_drawn_with(stroke.colour, circle.colour)


def begins_behind(stroke: Stroke, circle: Circle) -> bool:
    return bool((circle.centre_mm - stroke.path_mm[0]) @ stroke.tangents[0] > circle.diameter_mm / 4)


def shows_across(stroke: Stroke, circle: Circle) -> bool:
    """Whether its ink runs right across an open circle, as that tank's own shot would not."""
    inked = stroke.inked[shapely.contains_xy(circle.area, stroke.path_mm)]
    return bool(circle.style == "open" and len(inked) and inked.all())


def _hidden_mm(stroke: Stroke) -> float:
    """How far back from its start it may run unseen: under older ink, or out of the picture."""
    return max(stroke.ends[0].overrun_mm, LONGEST_DASH_MM * stroke.ends[0].cut_off)


def _gap_mm(stroke: Stroke, place: Place) -> float:
    """From the stroke's start to the circle's edge, allowing for a start that older ink hides."""
    start, hidden, circle = stroke.path_mm[0], _hidden_mm(stroke), place.circle
    apart_mm = circle.distance_mm(start)
    if not place.drawn:  # nobody can say just where its edge is
        return max(apart_mm - circle.diameter_mm, 0) + USUAL_GAP_MM / 2
    if apart_mm < 0:
        return min(-apart_mm / 2, USUAL_GAP_MM if circle.style == "filled" else np.inf)  # its fill hides the start
    back = shapely.linestrings([start, start - way_at_start(stroke) * (hidden + 0.01)])
    return float(shapely.distance(back, circle.area)) + 0.03 * min(hidden, apart_mm)


def _cost(stroke: Stroke, place: Place, gap_mm: float, rules: HouseRules) -> float:
    spare_mm = max(gap_mm - max(rules.max_origin_mm - STANDARD_ORIGIN_MM, 0), min(gap_mm, USUAL_GAP_MM))
    cost = float(np.interp(spare_mm, [0, USUAL_GAP_MM, WIDE_GAP_MM, FURTHEST_ORIGIN_MM], [0, 1.5, 7.5, 13.0]))
    if not place.drawn:
        return cost + COST_OF_NO_EDGE
    is_own_ink = place.wreck_cost is None or place.wreck_cost > 0  # a wreck may be scribbled in either pen
    cost += COST_OF_ANOTHER_PEN * (is_own_ink and is_another_pens(stroke, place.circle))
    return cost + COST_OF_PASSING * begins_behind(stroke, place.circle)


def _within_reach(shape: shapely.Geometry, places: Sequence[Place], reach_mm: float) -> list[Place]:
    return list(compress(places, shapely.dwithin([p.circle.area for p in places], shape, reach_mm)))


def _from_within(stroke: Stroke, photo: int, places: Sequence[Place]) -> Iterator[Origin]:
    """A stroke seems to run back through its own tank, and on along a dash, ruling, a new trail or an old shot."""
    start, on_its_way = stroke.path_mm[0], _within_reach(stroke.rough_line, places, 2 * USUAL_GAP_MM)
    near = [place for place in _within_reach(shapely.Point(start), on_its_way, RUN_BACK_MM[1]) if place.drawn]
    at_start = [place.circle for place in near if place.circle.distance_mm(start) < USUAL_GAP_MM]
    for place in near:
        has_a_trail = 0 < place.photo == photo  # whose gaps make that end seem to fade
        may_be_far = has_a_trail or not (at_start or stroke.ends[0].cut_off)
        circle, first_part = place.circle, stroke.path_mm[stroke.along_mm < RUN_BACK_MM[may_be_far]]
        if (apart_mm := np.hypot(*(first_part - circle.centre_mm).T)).min() >= CENTRAL * circle.diameter_mm:
            continue
        is_behind = circle.distance_mm(start) > 0 or begins_behind(stroke, circle)
        within = np.flatnonzero(shapely.contains_xy(circle.area, stroke.path_mm))  # a crescent's middle lies outside it
        if is_behind and len(within) and all(alike(circle, other) for other in at_start):
            leaves = int(within[-1])
            if stroke.length_mm - stroke.along_mm[leaves] > (SHORT_FLICK_MM if has_a_trail else LONGEST_DASH_MM):
                back_mm = stroke.along_mm[(apart_mm < CENTRAL * circle.diameter_mm).argmax()]
                cost = float(np.interp(stroke.along_mm[apart_mm.argmin()], RUN_BACK_MM, COST_OF_RUNNING_BACK))
                is_far = bool(back_mm >= RUN_BACK_MM[0]) and not has_a_trail
                cost = COST_OF_AN_OLDER_SHOT if is_far and not photo else cost
                cost += COST_OF_ANOTHER_PEN * is_another_pens(stroke, circle)
                is_adrift = circle.distance_mm(start) > (USUAL_DASH_MM if at_start else STANDARD_ORIGIN_MM)
                cost += COST_OF_NO_TRAIL * (is_adrift and place.photo < photo)
                starts_at_another = bool(photo and at_start) and circle not in at_start
                cost += COST_OF_PASSING * (starts_at_another and shows_across(stroke, circle))
                onward = stroke.part(slice(leaves, None), (StrokeEnd(), stroke.ends[1]))
                cost += 0 if has_a_trail else cost_of_direction(stroke)
                yield Origin(onward, place, 0.0, cost, runs_far_back=is_far)


def _points_back_to_one(stroke: Stroke, places: Sequence[Place]) -> bool:
    drawn = (place.circle.centre_mm for place in places if place.drawn)
    return any(unit(stroke.path_mm[0] - centre) @ way_at_start(stroke) > IN_LINE for centre in drawn)


def origins_of(
    stroke: Stroke, photo: int, places: Sequence[Place], rules: HouseRules, are_all_known: bool
) -> Iterator[Origin]:
    """Unless the `places` `are_all_known`, from a map of the whole sheet, a tank may stand out of the picture."""
    is_long = stroke.length_mm > LONGEST_DASH_MM
    is_plain = is_long and (not photo or stroke.confidence > FEEBLE)  # enough to need no tank to vouch for it
    for way in (stroke, stroke.reversed()):
        backwards, furthest = cost_of_direction(way), FURTHEST_ORIGIN_MM + _hidden_mm(way)
        if way.ends[0].cut_off and is_plain and (not are_all_known or _points_back_to_one(way, places)):
            yield Origin(way, None, 0.0, backwards + COST_OF_OUT_OF_FRAME)
        elif is_plain and any(may_be_drawn_with(stroke.colour, p.circle.colour) for p in places if p.drawn):
            gap_mm = max(
                FURTHEST_ORIGIN_MM, min(place.circle.distance_mm(way.path_mm[0]) for place in places if place.drawn)
            )
            yield Origin(
                way, None, gap_mm, COST_OF_NO_TANK + COST_OF_OUT_OF_FRAME * (way.fade < CLEAR_FADE) + backwards
            )
        yield from _from_within(way, photo, places)
        for place in _within_reach(shapely.Point(way.path_mm[0]), places, furthest):
            gap_mm = _gap_mm(way, place)
            if gap_mm < (FURTHEST_ORIGIN_MM if is_long else rules.max_origin_mm + way.ends[0].error_mm):
                yield Origin(way, place, gap_mm, backwards + _cost(way, place, gap_mm, rules))
