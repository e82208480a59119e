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
from referee.model.shapes import UNVOUCHED, Circle, Marks

USUAL_TANK_MM = 6.5
SURE_CIRCLE = 0.5  # of confidence: a fainter circle needs a trail, a shot or a short army to vouch for it
PLAIN_CIRCLE = 0.9  # of confidence: enough to accuse anyone of drawing it
COST_PER_CONFIDENCE = 13.0
COST_OF_NO_CIRCLE = 5.5  # at a new trail's end; two dashes outweigh it
COST_OF_AN_UNSEEN_CIRCLE = 7.0  # in the first photo, whose many scraps of ink make loose ends
COST_OF_STAYING_CROSSED = {"open": 3.5, "filled": 0.7}  # on a filled circle, a cross is too easily imagined
SMOKE_MM, COST_OF_LEAVING_SMOKE = 3.0, 1.5
# For a wreck, on a sheet with no history: from a logistic fit to the tanks of rendered finished sheets.
ODDS_OF_A_WRECK, ODDS_OF_SCRIBBLE, ODDS_OF_STROKE = -4.1, 7.9, 3.2
ODDS_PER_SIZE, ODDS_PER_SPREAD = 6.3, 0.95
ODDS_BY_LOOKS = (-6, 0, 6), (-4.5, 0, 6.5)  # many a wreck looks like a fill, but few fills look like a wreck
TELLING_SIZES, TELLING_SPREADS = (-0.2, 0.6), (-2, 5)  # beyond these, each says no more
LEAST_SPREAD = 0.03  # of the tanks' log sizes
SPREAD_OF_ONE = 0.4  # the few tanks of a close-up may be alike by chance
MAY_BE_SCRIBBLED = -2.0  # in log-odds
ODDS_OF_NO_STROKE = 2.0  # that a scribbled circle was left rather than destroyed, if none goes through it
NO_WRECK = 8.0  # a cost: a dearer wreck is not tried
# A trail that leaves an X says more, and so do scribbles: those who scribble on wrecks cross out only what they leave.
COST_OF_A_CROSSED_WRECK = -2.5, 2.5  # without scribbles on the sheet, and with
COST_OF_A_LATER_SCRIBBLE = -4.0  # of a tank staying where a later photo shows one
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
    leaving_cost: float = 0.0  # if it looks scribbled out, and the players do that to each circle that they leave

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
_drawn, _unharmed_on = Memo[list[Place]](), Memo[list[Circle]]()


def ring(centre_mm: Array, diameter_mm: float) -> Circle:
    """A guess at a circle that cannot be seen."""
    edge = centre_mm + heading(np.linspace(0, 2 * np.pi, 64, endpoint=False)) * diameter_mm / 2
    return Circle(-1, edge, np.full(len(edge), 0.3), confidence=0.0)


def usual_diameter_mm(circles: Sequence[Circle]) -> float:
    return float(np.median([c.diameter_mm for c in circles if c.confidence >= SURE_CIRCLE] or [USUAL_TANK_MM]))


def _unharmed(marks: Marks) -> list[Circle]:
    """The circles that show how large this sheet's tanks are drawn."""
    likely, strokes = [circle for circle in marks.circles if circle.confidence >= UNVOUCHED], long_strokes(marks)
    unmet = (one for one in likely if not any(runs_through(stroke, one, COMRADES_MM) for stroke in strokes))
    return [one for one in unmet if not blot_on(one, marks.blots, "scribble")] or likely


def _odds_by_size(circle: Circle, marks: Marks) -> float:
    """A scribble makes a tank larger than its like. That says more where they are all of one size."""
    others = [one for one in _unharmed_on.get(marks, None, partial(_unharmed, marks)) if one is not circle] or [circle]
    sizes, size = np.log([one.diameter_mm for one in others]), np.log(circle.diameter_mm)
    low, usual, high = np.percentile(sizes, [25, 50, 75])
    spread = np.linalg.norm([(high - low) / 1.35, LEAST_SPREAD, SPREAD_OF_ONE / len(others)])
    is_like = np.array([one.style == circle.style for one in others])
    larger = np.clip(size - (np.median(sizes[is_like]) if is_like.any() else usual), *TELLING_SIZES)
    return float(ODDS_PER_SIZE * larger + ODDS_PER_SPREAD * np.clip((size - usual) / spread, *TELLING_SPREADS))


def _is_hit(circle: Circle, marks: Marks) -> bool:
    return any(runs_through(stroke, circle, COMRADES_MM) for stroke in long_strokes(marks))


def _wreck_cost(circle: Circle, marks: Marks) -> float | None:
    scribble, strokes = blot_on(circle, marks.blots, "scribble"), long_strokes(marks)
    if not scribble and not strokes:
        return None
    odds = ODDS_OF_A_WRECK + float(np.interp(circle.wreck_odds, *ODDS_BY_LOOKS))
    odds += _odds_by_size(circle, marks) + (ODDS_OF_SCRIBBLE * scribble.confidence if scribble else 0)
    odds += ODDS_OF_STROKE * _is_hit(circle, marks)
    has_scribbles = any(blot.kind == "scribble" for blot in marks.blots)
    if is_crossed_as_a_kill(circle, marks.blots, strokes):
        return min(-odds, COST_OF_A_CROSSED_WRECK[has_scribbles])
    if blot_on(circle, marks.blots, "cross") and not has_scribbles:  # the line through it may be lost
        return min(-odds, max(COST_OF_A_CROSSED_WRECK))
    return -odds if -odds < NO_WRECK else None


def may_be_scribbled(circle: Circle, marks: Marks) -> bool:
    """Whether there is ink on it, or in it, that could be a scribble."""
    return circle.wreck_odds > MAY_BE_SCRIBBLED or any(blot.area.intersects(circle.area) for blot in marks.blots)


def _first_places(marks: Marks) -> Iterator[Place]:
    for circle in marks.circles:
        cost, staying = COST_PER_CONFIDENCE * (SURE_CIRCLE - circle.confidence), 0.0
        if blot_on(circle, marks.blots, "cross"):
            staying = COST_OF_STAYING_CROSSED[circle.style]
            cost = max(cost, 1 - staying) if circle.style == "open" else cost  # its trail may just be lost
        if any(blot.kind == "smoke" and blot.area.dwithin(circle.area, SMOKE_MM) for blot in marks.blots):
            staying -= COST_OF_LEAVING_SMOKE
        wreck = _wreck_cost(circle, marks)
        by_looks = np.inf if wreck is None else wreck + ODDS_OF_STROKE * _is_hit(circle, marks)
        yield Place(circle, 0, cost, staying, wreck, leaving_cost=by_looks - ODDS_OF_NO_STROKE if by_looks < 0 else 0)


def fate_after(fate: Fate, circle: Circle, photo: int, photos: Sequence[Marks]) -> Fate:
    """With the scribble or cross that it gets in that photo."""
    blots = photos[photo].blots
    if not photo or fate.scribbled_in is not None:
        return fate
    if scribble := blot_on(circle, blots, "scribble"):
        return Fate(fate.staying_cost + COST_OF_A_LATER_SCRIBBLE * scribble.confidence, photo, fate.crossed_in)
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
    over = [blot for blot in photos[photo].blots if blot.kind == "scribble" and blot.area.intersects(circle.area)]
    circle = ring(over[-1].centre_mm, diameter_mm) if over else circle
    cost = COST_OF_NO_CIRCLE if photo else COST_OF_AN_UNSEEN_CIRCLE
    wreck_cost = _wreck_cost(circle, photos[0]) if over and not photo else None
    return Place(circle, photo, cost, 0.0, wreck_cost, drawn=False)
