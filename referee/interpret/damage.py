"""Which tank each scribble and each squiggle of smoke is meant for."""

from collections.abc import Iterator, Mapping, Sequence

from referee.interpret.ink import blot_on, is_crossed_as_a_kill
from referee.interpret.journeys import Journey
from referee.model.play import Damage
from referee.model.shapes import Blot, Circle, Marks, Stroke

SMOKE_REACH_MM = 6.0
GRAZED_MM, GRAZED_BONUS_MM = 1.5, 5.0  # smoke between two tanks belongs to the one that a stroke came this near
PLAIN_BLOT = 0.9  # of confidence


def _is_met(circle: Circle, shots: Sequence[Stroke]) -> bool:
    passing = (shot for shot in shots if circle.distance_mm(shot.path_mm[0]) > GRAZED_MM)
    return any(circle.area.dwithin(shot.rough_line, GRAZED_MM) for shot in passing)


def smoking(smoke: Blot, circles: Sequence[Circle], shots: Sequence[Stroke]) -> Circle | None:
    """The one of these circles that it rises from. `shots` run from their origins."""

    def remoteness_mm(circle: Circle) -> float:
        return float(smoke.area.distance(circle.area)) - GRAZED_BONUS_MM * _is_met(circle, shots)

    return min((c for c in circles if smoke.area.dwithin(c.area, SMOKE_REACH_MM)), key=remoteness_mm, default=None)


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
            yield Damage(tanks[owners[source]], source, "disabled", smoke.confidence >= PLAIN_BLOT and not moves_on)
