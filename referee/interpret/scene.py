"""The chosen story with its tanks named, and the marks that it leaves over."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from referee.interpret.armies import USUAL_ARMY, Army
from referee.interpret.ink import Ink
from referee.interpret.journeys import Journey
from referee.interpret.places import Place
from referee.interpret.story import Story
from referee.interpret.trails import Way
from referee.model.doubts import Doubt
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Dash, Marks, Reading, Stroke

BESIDE_MM = 1.5  # a circle further than this from a stroke is missed, whatever it is
CLEAR_OF_ORIGIN_MM = 4.0


@dataclass(frozen=True, eq=False)
class Scene:
    """The chosen story, with its tanks named."""

    story: Story
    tanks: Mapping[Journey, str]
    photos: Sequence[Marks]
    ink: Ink
    close_ups: Sequence[Reading]
    tank_mm: float
    page_doubts: tuple[Doubt, ...]
    rules: HouseRules
    rock_ids: Collection[int]  # of those that count

    @cached_property
    def _owners(self) -> dict[Place | None, Journey]:
        return {place: journey for journey in self.tanks for place in journey.places}

    @cached_property
    def _circles(self) -> shapely.STRtree:
        return shapely.STRtree([place.circle.area for place in self.story.evidence.places])

    @cached_property
    def counted(self) -> set[Circle]:
        """Those that the story has a tank stand in, whatever people have said of that tank."""
        return {place.circle for journey in self.story.journeys for place in journey.places}

    @cached_property
    def last_used(self) -> dict[Journey, int]:
        """The last photo in which each tank fires or moves."""
        last = {journey: journey.ways[-1].photo if journey.ways else 0 for journey in self.tanks}
        for fired in self.story.shots.values():
            if shooter := self.owner(fired.origin.place):
                last[shooter] = max(last[shooter], fired.photo)
        return last

    @cached_property
    def traced(self) -> set[Dash | Stroke]:
        """The marks that moves were made by."""
        return {mark for journey in self.tanks for way in journey.ways for mark in way.marks}

    @cached_property
    def began_with(self) -> Counter[Army]:
        """How many tanks each army had on the map."""
        return Counter(journey.army for journey in self.tanks if not journey.home.is_late)

    @cached_property
    def idle_trails(self) -> list[Way]:
        """Dashes to no circle that the story makes nothing of. A tank may have gone by them after all."""
        used = {*self.story.shots, *self.traced}
        ways = (way for way in self.story.evidence.ways if way.photo and way.cost < 0 and not way.end.drawn)
        return [way for way in ways if used.isdisjoint(way.marks) and not self._is_scribble(way)]

    def _is_scribble(self, way: Way) -> bool:
        """As the rays and spikes of an explosion are."""
        areas = shapely.union_all([blot.area for blot in self.photos[way.photo].blots if blot.kind == "scribble"])
        return bool(way.dashes) and all(areas.intersects(dash.chord) for dash, _ in way.dashes)

    @property
    def may_lack_a_tank(self) -> bool:
        """Unless the map gave every army its full number, tank-sized ink that is not counted may be one more."""
        return len(self.began_with) < 2 or set(self.began_with.values()) != {self.rules.tanks or USUAL_ARMY}

    def places_beside(self, line: shapely.LineString) -> list[Place]:
        return [self.story.evidence.places[n] for n in sorted(self._circles.query(line, "dwithin", BESIDE_MM))]

    def owner(self, place: Place | None) -> Journey | None:
        return self._owners.get(place)

    def name_at(self, place: Place | None) -> str | None:
        return self.tanks[owner] if (owner := self.owner(place)) else None


def spare_lines(photo: int, scene: Scene) -> Iterator[Stroke]:
    """This photo's lines that the story makes nothing of."""
    return (line for line in scene.photos[photo].strokes if line not in scene.story.shots and line not in scene.traced)


def past_its_origin(stroke: Stroke) -> shapely.LineString:
    """Past the place that it was fired from."""
    clear = min(int(np.searchsorted(stroke.along_mm, CLEAR_OF_ORIGIN_MM)), len(stroke.path_mm) - 2)
    return shapely.LineString(np.vstack([stroke.path_mm[clear:-1:10], stroke.path_mm[-1]]))
