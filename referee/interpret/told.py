"""What people say the marks are: that a stroke was no shot, or that a circle is no tank, a rock, or some side's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import shapely

from referee.interpret.journeys import Journey
from referee.interpret.names import named, next_name
from referee.interpret.places import Place, ring
from referee.interpret.story import Story
from referee.model.correcting import REACH_MM
from referee.model.curves import Array
from referee.model.record import ANSWERS, Correction, TankState
from referee.model.shapes import Circle, Marks, Reading, Rock, Style


@dataclass(frozen=True, eq=False)
class Told:
    """A correction, placed on the page."""

    correction: Correction
    photo: int
    at_mm: Array

    @property
    def value(self) -> str:
        return self.correction.value

    def journey_among(self, journeys: Sequence[Journey]) -> Journey | None:
        """The tank that it points at."""
        there = {
            j: j.place_after(self.photo).circle.distance_mm(self.at_mm) for j in journeys if j.home.photo <= self.photo
        }
        return min((j for j in there if there[j] < REACH_MM / 2), key=there.__getitem__, default=None)


def on_the_marks(corrections: Sequence[Correction]) -> list[Correction]:
    """Those that bear on what was played. The rest are only for the rules."""
    struck_in = {one.photo for one in corrections if one.kind == "verdict" and one.value == "none"}
    return [
        one
        for one in corrections
        if one.kind in ("figures", "paper")
        or (one.kind == "tank" and one.value not in get_args(TankState))
        or (one.kind == "verdict" and one.photo in struck_in)
    ]


def placed(corrections: Sequence[Correction], kind: str, readings: Sequence[Reading]) -> list[Told]:
    """Those of one kind, in the order that they were given."""
    return [
        Told(correction, number, reading.page.warp.to_mm(np.array(at_px, float)))
        for correction in corrections
        for at_px in (correction.at_px, *correction.others_px)
        for number, reading in enumerate(readings)
        if reading.page and correction.kind == kind and correction.photo == reading.photo_id
    ]


def without_struck(marks: Marks, verdicts: Sequence[Told]) -> tuple[Marks, set[Correction]]:
    """The marks less the strokes whose verdict is `none`; and the verdicts on those strokes, earlier ones too."""
    meant = {}
    for told in verdicts:
        distances = {stroke: stroke.line.distance(shapely.Point(told.at_mm)) for stroke in marks.strokes}
        if min(distances.values(), default=np.inf) < REACH_MM:
            meant[told] = min(distances, key=distances.__getitem__)
    struck = {stroke for told, stroke in meant.items() if told.value == "none"}
    kept = replace(marks, strokes=tuple(stroke for stroke in marks.strokes if stroke not in struck))
    return kept, {told.correction for told, stroke in meant.items() if stroke in struck}


def with_figures_as_told(marks: Marks, answers: Sequence[Told]) -> tuple[Marks, list[Told]]:
    """The map, with each of these figures plainly a tank, a rock or nothing; and the answers that found theirs."""
    meant = {
        told: circle
        for told in answers
        for circle in marks.circles
        if told.value in ANSWERS["figures"] and circle.distance_mm(told.at_mm) < 0
    }
    if not (said := {circle: told.value for told, circle in meant.items()}):
        return marks, []
    kept = (circle for circle in marks.circles if said.get(circle, "tanks") == "tanks")
    circles = (replace(circle, confidence=1.0) if circle in said else circle for circle in kept)
    rocks = (Rock(c.id, c.points_mm, c.errors_mm, c.style, c.colour) for c in said if said[c] == "rocks")
    return replace(marks, circles=tuple(circles), rocks=(*marks.rocks, *rocks)), list(meant)


def with_rocks_as_tanks(marks: Marks, fixes: Sequence[Told]) -> Marks:
    """The marks with a circle for each rock that a person says is some side's tank."""
    for rock in marks.rocks:
        first = next((told.value for told in fixes if rock.distance_mm(told.at_mm) < 1), "none")
        if first not in ("none", "rock"):
            style = next((style for style in get_args(Style) if style == first), rock.style)
            circle = Circle(rock.id, rock.points_mm, rock.errors_mm, style, rock.colour)
            rocks = tuple(other for other in marks.rocks if other is not rock)
            marks = replace(marks, rocks=rocks, circles=(*marks.circles, circle))
    return marks


def with_added_tank(places: Sequence[Place], told: Told, journeys: Sequence[Journey], tank_mm: float) -> list[Place]:
    """The places, with a tank where a person sees one. It has stood there since its circle was drawn, or left."""
    under = (p for p in places if p.drawn and p.photo <= told.photo and p.circle.distance_mm(told.at_mm) < 1)
    if (place := next(under, None)) is None:
        return [*places, Place(ring(told.at_mm, tank_mm), 0, 0.0, given_side=told.value)]
    if owner := next((journey for journey in journeys if place in journey.places), None):
        since = next((way.photo for way in owner.ways if way.start is place), told.photo)
        return [*places, Place(replace(place.circle), since, 0.0, given_side=told.value)]
    return [replace(other, given_side=told.value) if other is place else other for other in places]


def as_told(story: Story, fixes: Sequence[Told], rocks: list[Rock]) -> tuple[dict[Journey, str], set[Told]]:
    """The tanks by name, and the fixes that found their mark. It adds to `rocks`, and takes from them."""
    armies, heeded, gone = story.evidence.armies, set[Told](), set[Journey]()
    tanks, as_rocks = named(story.journeys, armies), dict[Journey, Rock]()
    for told in fixes:
        journey = told.journey_among([j for j in story.journeys if j not in gone])
        army = next((army for army in armies if army.side.id == told.value), None)
        under = [rock for rock in rocks if rock.distance_mm(told.at_mm) < 1]
        if journey and (army or told.value in ("none", "rock")):
            circle, name = journey.place_after(told.photo).circle, tanks.pop(journey, None)
            as_rocks.pop(journey, None)
            if army:
                tanks[journey] = name if name and army is journey.army else next_name(army, armies, tanks)
                journey.army = army
            elif told.value == "rock":
                as_rocks[journey] = Rock(circle.id, circle.points_mm, circle.errors_mm)
            else:
                gone.add(journey)
        elif told.value == "none" and under:
            rocks.remove(under[0])
        elif told.value != "rock" or not under:
            continue
        heeded.add(told)
    rocks += as_rocks.values()
    return tanks, heeded
