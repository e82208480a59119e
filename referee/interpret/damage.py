"""Which tank each scribble and each squiggle of smoke is meant for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.interpret.ink import blot_on, is_crossed_as_a_kill, long_strokes, runs_through
from referee.interpret.journeys import Journey
from referee.model.memo import photo_by_photo
from referee.model.play import Damage
from referee.model.shapes import Blot, Circle, Marks, Stroke, beside

SMOKE_REACH_MM = 6.0
GRAZED_MM, GRAZED_BONUS_MM = 1.5, 5.0  # smoke between two tanks belongs to the one that a stroke came this near
MEETS_IT_MM = 4.0  # a dash or a shot that ends this near a circle is its own
PLAIN_BLOT, A_PUFF = 0.9, 0.2  # confidences


def _is_met(circle: Circle, shots: Sequence[Stroke], within_mm: float = GRAZED_MM) -> bool:
    passing = (shot for shot in shots if circle.distance_mm(shot.path_mm[0]) > GRAZED_MM)
    return any(circle.area.dwithin(shot.rough_line, within_mm) for shot in passing)


def smoking(smoke: Blot, circles: Sequence[Circle], shots: Sequence[Stroke]) -> Circle | None:
    """The one of these circles that it rises from. `shots` run from their origins."""

    def remoteness_mm(circle: Circle) -> float:
        return float(smoke.area.distance(circle.area)) - GRAZED_BONUS_MM * _is_met(circle, shots)

    return min((c for c in circles if smoke.area.dwithin(c.area, SMOKE_REACH_MM)), key=remoteness_mm, default=None)


def _is_a_puff(circle: Circle, photos: Sequence[Marks]) -> bool:
    """Whether it was drawn in the last of these photos beside a graze, with no dash to it and no shot from it."""
    tips = np.reshape([mark.path_mm[[0, -1]] for mark in photos[-1].dashes + photos[-1].strokes], (-1, 2))
    has_a_line = (np.hypot(*(tips - circle.centre_mm).T) < circle.diameter_mm / 2 + MEETS_IT_MM).any()
    if has_a_line:
        return False
    shots = [stroke.fading() for marks in photos[-2:] for stroke in long_strokes(marks)]
    if any(runs_through(shot, circle) for shot in shots):  # which may hide its dashes
        return False
    older = beside([one for marks in photos[:-1] for one in marks.circles], circle.area, SMOKE_REACH_MM)
    return any(_is_met(one, shots) and not circle.area.contains(one.area.centroid) for one in older)


@photo_by_photo
def with_puffs_of_smoke(marks: Marks, earlier: Sequence[Marks]) -> Marks:
    """A little cloud looks like one more tank. It is left as a faint one, in case it later plays."""
    puffs = [circle for circle in marks.circles if earlier and _is_a_puff(circle, [*earlier, marks])]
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
