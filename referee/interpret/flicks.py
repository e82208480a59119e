"""A stroke is a move, not a shot, if its tank is drawn again where it ends: a long dash, or (house rule) a flick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from referee.interpret.hues import alike
from referee.interpret.ink import long_strokes
from referee.interpret.newcomers import LEAST_TRAIL, TRAILS_END_MM, is_a_fresh_tank, is_led_to
from referee.interpret.origins import CENTRAL, CLEAR_FADE, cost_of_direction, cost_of_no_shot, shows_across
from referee.interpret.places import Place
from referee.interpret.trails import COST_OF_A_PLAIN_DASH, LONGEST_EVEN_MM, USUAL_MOVE_MM, Way
from referee.model.curves import Array
from referee.model.house_rules import HouseRules
from referee.model.memo import photo_by_photo
from referee.model.shapes import Circle, Dash, Marks, Stroke, StrokeEnd

LANDING_MM = 4.0  # how far short of the new circle a flick's faint tail may seem to end
SHAKY_END_MM = 9.0  # the tracer may lose so much of a line that is drawn slowly
WAVERING_MM = 1.5  # how far a line that is drawn slowly strays from its tracing
COST_OF_A_FLICK = -2.0  # a shot seldom happens to end at a circle of its own side
COST_OF_A_LATE_CIRCLE = 1.0  # a photo may catch a flick before its circle is drawn
COST_OF_A_LINE, COST_OF_FADING = -1.0, 3.0  # where moves are by dashes; a line that is drawn, not flicked, is even


def _as_dash(stroke: Stroke, marks: Marks) -> Dash:
    same = (dash for dash in marks.dashes if 2 * dash.length_mm > stroke.length_mm and stroke.runs_over(dash))
    return next(same, Dash(stroke.path_mm))


def _cost_of_moving(
    line: Stroke, start: Place, end: Place, photo: int, drawn: Sequence[Place], rules: HouseRules
) -> float:
    if rules.move_by_flick:
        return COST_OF_A_FLICK + COST_OF_A_LATE_CIRCLE * (end.photo - photo)
    older = [place.circle for place in drawn if place.photo <= photo]
    if end.photo != photo or not is_a_fresh_tank(end.circle, start.circle, older):
        return np.inf
    return COST_OF_A_LINE + COST_OF_FADING * (line.fade > CLEAR_FADE / 2)


def flicks(photo: int, marks: Marks, places: Sequence[Place], rules: HouseRules) -> Iterator[Way]:
    """Each of this photo's strokes that leads from a place to a new circle. Short ones are tried as dashes anyway."""
    drawn = [place for place in places if place.drawn]
    reach_mm = LANDING_MM if rules.move_by_flick else SHAKY_END_MM
    for stroke in marks.strokes if rules.move_by_flick else long_strokes(marks) if photo else ():
        dash = _as_dash(stroke, marks)
        for way in (stroke, stroke.reversed()):
            to_first, to_last = np.hypot(*(dash.path_mm[[0, -1]] - way.path_mm[0]).T)
            for end in (place for place in drawn if place.photo in (photo, photo + bool(photo))):
                if (short_mm := end.circle.distance_mm(way.path_mm[-1])) > reach_mm:
                    continue
                for start in (place for place in drawn if place is not end and place.photo <= photo):
                    # The limit for a shot's origin is no limit here: a sloppy move is still a move.
                    if (gap_mm := start.circle.distance_mm(way.path_mm[0])) < max(rules.max_origin_mm, reach_mm):
                        cost = _cost_of_moving(way, start, end, photo, drawn, rules) - cost_of_no_shot(stroke, photo)
                        cost += max(gap_mm, 0) + max(short_mm, 0) / 2 + cost_of_direction(way)
                        if cost < np.inf:
                            yield Way(start, end, photo, cost, ((dash, bool(to_last < to_first)),), (stroke,))


def shaky_moves(photo: int, marks: Marks, places: Sequence[Place]) -> Iterator[Way]:
    """By each dash that joins two circles, whichever way its shaky ends point."""

    def at(point_mm: Array) -> list[Place]:
        return [p for p in places if p.drawn and p.photo <= photo and p.circle.distance_mm(point_mm) < LANDING_MM]

    for dash in (dash for dash in marks.dashes if dash.joins_tanks):
        for start, end in product(at(dash.path_mm[0]), at(dash.path_mm[-1])):
            if start.photo < end.photo == photo:
                yield Way(start, end, photo, COST_OF_A_PLAIN_DASH, ((dash, False),))


def _cut_at(marks: Marks, circle: Circle, old: Sequence[Circle], least_mm: float, most_mm: float) -> Marks:
    """With the stroke through that circle in two, if it has come about so far. If it has no ink there, any further."""
    for stroke in marks.strokes:
        for way in sorted((stroke, stroke.reversed()), key=lambda way: -way.fade):
            inside = np.flatnonzero(shapely.contains_xy(circle.area, *way.path_mm.T))
            from_its_like = any(c.distance_mm(way.path_mm[0]) < SHAKY_END_MM and alike(c, circle) for c in old)
            if (
                from_its_like
                and len(inside)
                and 2 < inside[0] <= inside[-1] < len(way.path_mm) - 3
                and least_mm <= way.along_mm[inside[0]] <= (most_mm if way.inked[inside].mean() > 0.5 else np.inf)
            ):
                flick = way.part(slice(inside[0]), (way.ends[0], StrokeEnd()))
                shot = way.part(slice(inside[-1], None), (StrokeEnd(), way.ends[1]))
                parts = [replace(part, fade=max(way.fade, 0)) for part in (flick, shot)]
                return replace(marks, strokes=(*(other for other in marks.strokes if other is not stroke), *parts))
    return marks


def _runs_on_through(stroke: Stroke, circle: Circle) -> bool:
    return stroke.length_mm > circle.diameter_mm and stroke.rough_line.intersects(circle.area)


def _may_be_honest(circle: Circle, marks: Marks) -> bool:
    """Whether dashes lie before it, or a line shows right across it, as a comrade's shot along its trail would."""
    is_crossed = any(shows_across(stroke, circle) for stroke in marks.strokes)
    return is_crossed or sum(circle.distance_mm(dash.middle_mm) < TRAILS_END_MM for dash in marks.dashes) > LEAST_TRAIL


@photo_by_photo
def with_flicks_parted(marks: Marks, earlier: Sequence[Marks], rules: HouseRules) -> Marks:
    """A flick and a shot straight on from where it landed look like one line through the new circle."""
    if not any(_runs_on_through(stroke, circle) for stroke in marks.strokes for circle in marks.circles):
        return marks
    old = [circle for photo in earlier for circle in photo.circles]
    tails = [stroke.fading().path_mm[-1] for stroke in marks.strokes]
    lines = shapely.MultiLineString([stroke.rough_line for stroke in marks.strokes])
    ends = np.reshape([dash.path_mm[[0, -1]] for dash in marks.dashes if not dash.joins_tanks], (-1, 2, 2))
    apart = ends[~np.all(shapely.dwithin(lines, shapely.points(ends), WAVERING_MM), axis=1)]
    tips = shapely.multipoints(np.reshape([*tails, *apart.reshape(-1, 2)], (-1, 2)))
    for circle in (circle for circle in marks.circles if not circle.area.dwithin(tips, LANDING_MM)):
        is_central = lines.dwithin(circle.area.centroid, CENTRAL * circle.diameter_mm)
        if rules.move_by_flick:
            marks = _cut_at(marks, circle, old, 0, np.inf)
        elif is_central and not is_led_to(circle, marks) and any(is_a_fresh_tank(circle, like, old) for like in old):
            # Nearer, the line may be honest dashes; further, the circle a target that was seen late.
            least_mm = USUAL_MOVE_MM if _may_be_honest(circle, marks) else 1.5 * rules.max_dash_mm
            marks = _cut_at(marks, circle, old, least_mm, LONGEST_EVEN_MM)
    return marks
