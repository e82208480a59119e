"""Moving by flick, a house rule: a stroke is a move, not a shot, if its tank is drawn again where it ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.interpret.hues import alike
from referee.interpret.origins import cost_of_direction, cost_of_no_shot
from referee.interpret.places import Place
from referee.interpret.trails import Way
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Dash, Marks, StrokeEnd

LANDING_MM = 4.0  # how far short of the new circle a flick's faint tail may seem to end
COST_OF_A_FLICK = -2.0  # a shot seldom happens to end at a circle of its own side
COST_OF_A_LATE_CIRCLE = 1.0  # a photo may catch a flick before its circle is drawn


def flicks(photo: int, marks: Marks, places: Sequence[Place], rules: HouseRules) -> Iterator[Way]:
    """Each of this photo's strokes that leads from a place to a new circle."""
    drawn = [place for place in places if place.drawn]
    for stroke in marks.strokes:
        for way in (stroke, stroke.reversed()):
            for end in (place for place in drawn if place.photo in (photo, photo + bool(photo))):
                if (short_mm := end.circle.distance_mm(way.path_mm[-1])) > LANDING_MM:
                    continue
                for start in (place for place in drawn if place is not end and place.photo <= photo):
                    # The limit for a shot's origin is no limit here: a sloppy move is still a move.
                    if (gap_mm := start.circle.distance_mm(way.path_mm[0])) < max(rules.max_origin_mm, LANDING_MM):
                        cost = COST_OF_A_FLICK + max(gap_mm, 0) + max(short_mm, 0) / 2 + cost_of_direction(way)
                        cost += COST_OF_A_LATE_CIRCLE * (end.photo - photo) - cost_of_no_shot(stroke)
                        yield Way(start, end, photo, cost, ((Dash(way.path_mm), False),), (stroke,))


def _cut_at(marks: Marks, circle: Circle, old: Sequence[Circle]) -> Marks:
    for stroke in marks.strokes:
        for way in sorted((stroke, stroke.reversed()), key=lambda way: -way.fade):
            inside = np.flatnonzero(shapely.contains_xy(circle.area, *way.path_mm.T))
            from_its_like = any(c.distance_mm(way.path_mm[0]) < LANDING_MM and alike(c, circle) for c in old)
            if from_its_like and len(inside) and 2 < inside[0] <= inside[-1] < len(way.path_mm) - 3:
                flick = way.part(slice(inside[0]), (way.ends[0], StrokeEnd()))
                shot = way.part(slice(inside[-1], None), (StrokeEnd(), way.ends[1]))
                parts = [replace(part, fade=max(way.fade, 0)) for part in (flick, shot)]
                return replace(marks, strokes=(*(other for other in marks.strokes if other is not stroke), *parts))
    return marks


def with_flicks_parted(photos: Sequence[Marks]) -> list[Marks]:
    """A flick and a shot straight on from where it landed look like one line through the new circle."""
    parted, old = [], list[Circle]()
    for marks in photos:
        tails = [stroke.path_mm[-1 if stroke.fade >= 0 else 0] for stroke in marks.strokes]
        tips = [*tails, *(tip for dash in marks.dashes for tip in dash.path_mm[[0, -1]])]
        for circle in marks.circles:
            if all(circle.distance_mm(tip) > LANDING_MM for tip in tips):
                marks = _cut_at(marks, circle, old)
        parted.append(marks)
        old += marks.circles
    return parted
