"""Tanks and rocks that are drawn after play has begun."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

import numpy as np
import shapely

from referee.interpret.figures import SAME_SIZE
from referee.interpret.hues import alike
from referee.interpret.ink import Ink
from referee.interpret.places import PLAIN_CIRCLE, Fates, Place
from referee.interpret.trails import USUAL_MOVE_MM
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Marks, Rock

# Out of every tank's reach, a plain circle is enough. Within it, lost dashes are likelier until both tanks play.
COST_OF_A_NEW_TANK, COST_OF_ONE_WITHIN_A_MOVE = 2.5, 13.0
TRAILS_END_MM, LEAST_TRAIL = 20.0, 2  # so many dashes so near a circle are a trail, wherever it began
LEADS_TO_MM = 6.0  # ink that ends this near a circle may be the line of a move


def is_a_fresh_tank(circle: Circle, like: Circle, older: Sequence[Circle]) -> bool:
    """Whether it is plain, and drawn as that one is, on paper of its own: a scribble or smoke can pass for a circle."""
    is_same_size = 1 / SAME_SIZE < circle.diameter_mm / like.diameter_mm < SAME_SIZE
    if circle.confidence < PLAIN_CIRCLE or not is_same_size or not alike(circle, like):
        return False
    return not shapely.intersects([other.area for other in older if other is not circle], circle.area).any()


def is_led_to(circle: Circle, marks: Marks) -> bool:
    """Whether dashes, or ink that may hide some, lie beside it."""
    middles = shapely.points(np.reshape([dash.middle_mm for dash in marks.dashes], (-1, 2)))
    near = compress(marks.dashes, np.asarray(shapely.dwithin(circle.area, middles, TRAILS_END_MM)))
    own = (dash for dash in near if not any(stroke.runs_over(dash) for stroke in marks.strokes))
    other_ink = (*marks.unexplained, *(blot.area for blot in marks.blots), *(part.area for part in marks.unseen))
    return len([*islice(own, LEAST_TRAIL)]) == LEAST_TRAIL or any(
        ink.dwithin(circle.area, LEADS_TO_MM) for ink in other_ink
    )


def new_tanks(
    photo: int, marks: Marks, places: Sequence[Place], fates: Fates, ink: Ink, tank_mm: float, rules: HouseRules
) -> Iterator[tuple[Place, float]]:
    """Each of this photo's circles that no trail leads to, with the cost of its being one more tank."""
    known = [place for place in places if place.photo <= photo]
    drawn = [place.circle for place in known if place.drawn]
    models = [circle for circle in drawn if circle.diameter_mm > tank_mm / 2]  # one blot does not vouch for another
    for new in (p for p in known if p.photo == photo and p.drawn and not is_led_to(p.circle, marks)):
        others = [place for place in known if place is not new]
        if not any(is_a_fresh_tank(new.circle, one, drawn) for one in models if one is not new.circle):
            continue
        comrades = [other for other in others if not other.drawn or alike(other.circle, new.circle)]
        starts = np.array([other.circle.centre_mm for other in comrades])
        ends = np.tile(new.circle.centre_mm, (len(starts), 1))
        is_near = (np.hypot(*(ends - starts).T) < rules.reach_mm) & (ink.bare_mm(starts, ends, photo) < USUAL_MOVE_MM)
        may_have_come = is_near.any() or any(fates[other].crossed_in == photo for other in comrades)
        may_have_come |= any(new.circle.distance_mm(d.middle_mm) < LEADS_TO_MM for d in marks.dashes)  # or be a nought
        yield new, COST_OF_ONE_WITHIN_A_MOVE if may_have_come else COST_OF_A_NEW_TANK


def new_rocks(photo: int, photos: Sequence[Marks], tank_mm: float) -> Iterator[Rock]:
    """An outline at a tank is an explosion or smoke, and one on a rock is that rock gone over again."""
    for rock in photos[photo].rocks:
        circles = (circle.area for marks in photos[: photo + 1] for circle in marks.circles)
        older = (other.area for marks in photos[:photo] for other in marks.rocks)
        taken = [*circles, *older, *(blot.area for blot in photos[photo].blots)]
        if rock.diameter_mm >= tank_mm and not shapely.dwithin(taken, rock.area, tank_mm / 4).any():
            yield rock
