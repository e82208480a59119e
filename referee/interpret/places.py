"""Every place where a tank may have stood, with what the page says for and against it.

Here and in the rest of this room a cost is in rough log-odds: one more makes a story about a third as likely.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely

from referee.interpret.ink import blot_on, is_crossed_as_a_kill, long_strokes, runs_through
from referee.model.curves import Array, heading
from referee.model.memo import Memo
from referee.model.shapes import Circle, Marks

USUAL_TANK_MM = 6.5
SURE_CIRCLE = 0.5  # of confidence: a fainter circle needs a trail, a shot or a short army to vouch for it
PLAIN_CIRCLE = 0.9  # of confidence: enough to accuse anyone of drawing it
COST_PER_CONFIDENCE = 13.0
COST_OF_NO_CIRCLE = 5.5  # at a new trail's end; two dashes outweigh it
COST_OF_AN_UNSEEN_CIRCLE = 7.0  # in the first photo, whose many scraps of ink make loose ends
COST_OF_STAYING_CROSSED = {"open": 3.5, "filled": 0.7}  # on a filled circle, a cross is too easily imagined
SMOKE_MM, COST_OF_LEAVING_SMOKE = 3.0, 1.5
# For and against a wreck, on a sheet with no history. A scribble often passes for a large filled tank.
ODDS_OF_A_WRECK, ODDS_OF_SCRIBBLE, ODDS_OF_STROKE = -4.0, 8.0, 2.0
COST_OF_A_CROSSED_WRECK = -2.5  # a trail that leaves it says more: then it is an old place that a stroke crossed
LARGE_TANK, ODDS_PER_SIZE, MOST_FOR_SIZE = 1.06, 22.0, 7.0
ODDS_AGAINST_OPEN, PLAINLY_EMPTY = 2.0, 0.7
PLAINLY_FILLED, PLAINLY_LARGER = 0.85, 4.0  # a chance, and odds: so solid a disc is no scribble unless so large
COST_OF_A_TIGHT_SCRIBBLE = 6.0  # less than that of a solid disc at the end of an open tank's trail
COMRADES_MM = 12.0  # a stroke that starts this near was fired past it, or over a circle that was left


@dataclass(frozen=True, eq=False)
class Place:
    circle: Circle
    photo: int  # the first that shows it
    cost: float  # of a tank having stood here at all
    staying_cost: float = 0.0  # of one standing here at the end, going by that photo
    wreck_cost: float | None = None  # of a wreck lying here in the first photo, if one may
    drawn: bool = True
    given_side: str | None = None  # a person says that a tank of this side begins here

    @property
    def is_late(self) -> bool:
        """Whether a tank that begins here is none of those that the game began with."""
        return self.photo > 0 and not self.given_side


class Fate(NamedTuple):
    """What later photos show of a place."""

    staying_cost: float
    scribbled_in: int | None = None  # the photo in which it was scribbled over
    crossed_in: int | None = None  # or crossed out


Fates = Mapping[Place, Fate]
_drawn = Memo[list[Place]]()


def ring(centre_mm: Array, diameter_mm: float) -> Circle:
    """A guess at a circle that cannot be seen."""
    edge = centre_mm + heading(np.linspace(0, 2 * np.pi, 64, endpoint=False)) * diameter_mm / 2
    return Circle(-1, edge, np.full(len(edge), 0.3), confidence=0.0)


def usual_diameter_mm(circles: Sequence[Circle]) -> float:
    return float(np.median([c.diameter_mm for c in circles if c.confidence >= SURE_CIRCLE] or [USUAL_TANK_MM]))


def _wreck_cost(circle: Circle, marks: Marks, usual_mm: float) -> float | None:
    scribble = blot_on(circle, marks.blots, "scribble")
    if not scribble and is_crossed_as_a_kill(circle, marks.blots, long_strokes(marks)):
        return COST_OF_A_CROSSED_WRECK
    size = min((circle.diameter_mm / usual_mm - LARGE_TANK) * ODDS_PER_SIZE, MOST_FOR_SIZE)
    is_a_ring = not scribble and circle.style == "open"
    if is_a_ring and (circle.style_confidence > PLAINLY_EMPTY or (size := size - ODDS_AGAINST_OPEN) < 0):
        return None
    is_shot = any(runs_through(stroke, circle, COMRADES_MM) for stroke in long_strokes(marks))
    if scribble:
        return -(ODDS_OF_A_WRECK + ODDS_OF_SCRIBBLE * scribble.confidence + ODDS_OF_STROKE * is_shot + max(size, 0))
    if circle.style_confidence > PLAINLY_FILLED and size < PLAINLY_LARGER:
        return COST_OF_A_TIGHT_SCRIBBLE if is_shot else None
    if long_strokes(marks) and (is_shot or size > 0):
        return -(ODDS_OF_A_WRECK + max(size, -2) + ODDS_OF_STROKE * (1 if is_shot else -1))
    return None


def may_be_scribbled(circle: Circle, marks: Marks) -> bool:
    """Whether there is ink on it, or in it, that could be a scribble."""
    has_ink_inside = circle.style == "open" and circle.style_confidence < PLAINLY_EMPTY
    return has_ink_inside or any(blot.area.intersects(circle.area) for blot in marks.blots)


def _first_places(marks: Marks) -> Iterator[Place]:
    usual_mm = usual_diameter_mm(marks.circles)
    for circle in marks.circles:
        cost, staying = COST_PER_CONFIDENCE * (SURE_CIRCLE - circle.confidence), 0.0
        if blot_on(circle, marks.blots, "cross"):
            staying = COST_OF_STAYING_CROSSED[circle.style]
            cost = max(cost, 1 - staying) if circle.style == "open" else cost  # its trail may just be lost
        if any(blot.kind == "smoke" and blot.area.dwithin(circle.area, SMOKE_MM) for blot in marks.blots):
            staying -= COST_OF_LEAVING_SMOKE
        yield Place(circle, 0, cost, staying, _wreck_cost(circle, marks, usual_mm))


def fate_after(fate: Fate, circle: Circle, photo: int, photos: Sequence[Marks]) -> Fate:
    """With the scribble or cross that it gets in that photo."""
    blots = photos[photo].blots
    if not photo or fate.scribbled_in is not None:
        return fate
    if scribble := blot_on(circle, blots, "scribble"):
        return Fate(fate.staying_cost - ODDS_OF_SCRIBBLE / 2 * scribble.confidence, photo, fate.crossed_in)
    if fate.staying_cost <= 0 and blot_on(circle, blots, "cross"):
        recent = (stroke for marks in photos[photo - 1 : photo + 1] for stroke in marks.strokes)
        if not is_crossed_as_a_kill(circle, blots, recent):
            return Fate(COST_OF_STAYING_CROSSED["open"], crossed_in=photo)
    return fate


def _places_in(marks: Marks, photo: int) -> list[Place]:
    later = (Place(circle, photo, COST_PER_CONFIDENCE * (SURE_CIRCLE - circle.confidence)) for circle in marks.circles)
    return list(later if photo else _first_places(marks))


def drawn_places(photos: Sequence[Marks], first: int = 0) -> list[Place]:
    """One for each circle of each photo, from the `first` on. The same marks always give the very same places."""
    numbered = islice(enumerate(photos), first, None)
    return [place for photo, marks in numbered for place in _drawn.get(marks, photo, partial(_places_in, marks, photo))]


def unseen_shooters(photo: int, photos: Sequence[Marks], places: Sequence[Place], tank_mm: float) -> Iterator[Place]:
    """Behind each plain shot that starts at no circle: its tank may have come there, and not been seen."""
    for stroke in long_strokes(photos[photo]) if photo else ():
        way = stroke.fading()
        known = [place.circle.area for place in places if place.photo <= photo]
        if not shapely.dwithin(known, shapely.Point(way.path_mm[0]), tank_mm / 2).any():
            yield undrawn_place(way.path_mm[0] - way.tangents[0] * tank_mm / 2, tank_mm, photo, photos)


def undrawn_place(centre_mm: Array, diameter_mm: float, photo: int, photos: Sequence[Marks]) -> Place:
    """At a trail's loose end; or under the scribble there, if the tank was drawn and destroyed between photos."""
    circle = ring(centre_mm, diameter_mm)
    for blot in photos[photo].blots:
        if blot.kind == "scribble" and blot.area.intersects(circle.area):
            circle = ring(blot.centre_mm, diameter_mm)
    cost = COST_OF_NO_CIRCLE if photo else COST_OF_AN_UNSEEN_CIRCLE
    wreck_cost = None if photo else _wreck_cost(circle, photos[0], diameter_mm)
    return Place(circle, photo, cost, 0.0, wreck_cost, drawn=False)
