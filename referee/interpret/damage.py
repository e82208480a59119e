"""Which tank each scribble and each squiggle of smoke is meant for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.interpret.figures import IN_A_TRAIL, SAME_SIZE
from referee.interpret.ink import blot_on, is_crossed_as_a_kill, long_strokes, runs_through
from referee.interpret.journeys import Journey
from referee.interpret.origins import CLEAR_FADE
from referee.interpret.places import MAY_BE_SCRIBBLED, PLAIN_CIRCLE
from referee.model.memo import photo_by_photo
from referee.model.play import Damage
from referee.model.shapes import DOT_MM, Blot, Circle, Marks, Stroke, beside

SMOKE_REACH_MM, CLOSE_BY_MM = 6.0, 2.5
GRAZED_MM, GRAZED_BONUS_MM = 1.5, 5.0  # smoke between two tanks belongs to the one that a stroke came this near
MEETS_IT_MM = 4.0  # a dash or a shot that ends this near a circle is its own
BILLOWS = 0.025  # of a figure's hull
PLAIN_BLOT, A_PUFF = 0.9, 0.2  # confidences


def _is_met(circle: Circle, shots: Sequence[Stroke], within_mm: float = GRAZED_MM) -> bool:
    passing = (shot for shot in shots if circle.distance_mm(shot.path_mm[0]) > GRAZED_MM)
    return any(circle.area.dwithin(shot.rough_line, within_mm) for shot in passing)


def smoking(smoke: Blot, circles: Sequence[Circle], shots: Sequence[Stroke]) -> Circle | None:
    """The one of these circles that it rises from. `shots` run from their origins."""

    def remoteness_mm(circle: Circle) -> float:
        return float(smoke.area.distance(circle.area)) - GRAZED_BONUS_MM * _is_met(circle, shots)

    return min((c for c in circles if smoke.area.dwithin(c.area, SMOKE_REACH_MM)), key=remoteness_mm, default=None)


def _has_no_line(circle: Circle, marks: Marks) -> bool:
    """No dash comes to it, and no shot leaves it. One dot may be the first little puff."""
    dashes = [dash for dash in marks.dashes if circle.area.dwithin(dash.chord, MEETS_IT_MM)]
    ways = (way for stroke in marks.strokes for way in (stroke, stroke.reversed()) if way.fade > -CLEAR_FADE)
    is_led_to = any(dash.length_mm >= DOT_MM or dash.confidence >= IN_A_TRAIL for dash in dashes)
    return not is_led_to and all(circle.distance_mm(way.path_mm[0]) > MEETS_IT_MM for way in ways)


def _is_a_cloud(circle: Circle, tank: Circle) -> bool:
    """An open figure that billows more than that tank does. So does a scribble, and a tank with a cross or a gun."""
    own, tanks = (one.area.area / one.area.convex_hull.area for one in (circle, tank))
    return circle.style == "open" and circle.wreck_odds < MAY_BE_SCRIBBLED and own < tanks - BILLOWS


def _puffs(marks: Marks, earlier: Sequence[Marks]) -> Iterator[Circle]:
    """The figures beside a graze that have no line. On a finished sheet, their size or billows must say so too."""
    shots = [stroke.fading() for photo in (*earlier[-1:], marks) for stroke in long_strokes(photo)]
    idle = [circle for circle in marks.circles if shots and _has_no_line(circle, marks)]
    tanks = [circle for photo in earlier or [marks] for circle in photo.circles]
    sizes_mm = [tank.diameter_mm for tank in tanks if tank.confidence > PLAIN_CIRCLE and tank not in idle]
    least_mm = float(np.percentile(sizes_mm or [0], 20)) / SAME_SIZE
    for circle in idle:
        is_small, reach_mm = circle.diameter_mm < least_mm, SMOKE_REACH_MM
        if is_small:  # it may be the last of a row
            reach_mm *= 2
        elif not earlier or any(runs_through(shot, circle) for shot in shots):  # other ink may hide a tank's dashes
            reach_mm = CLOSE_BY_MM
        near = (tank for tank in beside(tanks, circle.area, reach_mm) if not circle.area.contains(tank.area.centroid))
        unlike = (tank for tank in near if earlier or is_small or _is_a_cloud(circle, tank))
        if any(_is_met(tank, shots) for tank in unlike):
            yield circle


@photo_by_photo
def with_puffs_of_smoke(marks: Marks, earlier: Sequence[Marks]) -> Marks:
    """A little cloud looks like one more tank. It is left as a faint one, in case it later plays."""
    puffs = list(_puffs(marks, earlier))
    circles = (replace(one, confidence=min(one.confidence, A_PUFF)) if one in puffs else one for one in marks.circles)
    smoke = (Blot("smoke", puff.area, A_PUFF) for puff in puffs)
    return replace(marks, circles=tuple(circles), blots=(*marks.blots, *smoke)) if puffs else marks


def damage_in(
    photo: int, marks: Marks, tanks: Mapping[Journey, str], recent: Sequence[Stroke], last_used: Mapping[Journey, int]
) -> Iterator[Damage]:
    """`last_used` is the last photo in which each tank fires or moves."""
    tanks = {journey: tank for journey, tank in tanks.items() if journey.home.photo <= photo}
    for journey, tank in tanks.items():
        place = journey.place_after(photo)  # one that it has just left was only crossed out
        circle = place.circle
        if scribble := blot_on(circle, marks.blots, "scribble"):
            # A new circle that no shot has met is only filled in hastily, or drawn over other ink.
            is_a_fill = place.photo == photo and not _is_met(circle, recent)
            is_plain = scribble.confidence >= PLAIN_BLOT and last_used.get(journey, 0) <= photo and not is_a_fill
            yield Damage(tank, circle, "destroyed", is_plain)
        elif blot_on(circle, marks.blots, "cross"):  # some players cross a wreck out
            is_plain = is_crossed_as_a_kill(circle, marks.blots, recent) and last_used.get(journey, 0) < photo
            yield Damage(tank, circle, "destroyed", is_plain)
    owners = {journey.place_after(when).circle: journey for journey in tanks for when in (photo - 1, photo)}
    for smoke in (blot for blot in marks.blots if blot.kind == "smoke"):
        if source := smoking(smoke, list(owners), recent):
            moves_on = any(way.photo >= photo and way.start.circle is source for way in owners[source].ways)
            is_plain = smoke.confidence >= PLAIN_BLOT and _is_met(source, recent, SMOKE_REACH_MM)  # or it is a name
            yield Damage(tanks[owners[source]], source, "disabled", is_plain and not moves_on)
