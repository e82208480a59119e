"""What a story is made of: each tank's journey, and each shot; and as much of both as is already settled."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from referee.interpret.armies import Army
from referee.interpret.origins import Origin
from referee.interpret.places import Fates, Place
from referee.interpret.trails import Way
from referee.model.shapes import Circle, Marks, Stroke


@dataclass(eq=False)
class Journey:
    """One tank. The circle of its home is what names it from one story to the next."""

    army: Army
    home: Place
    ways: list[Way] = field(default_factory=list)
    is_wreck: bool = False  # in the first photo

    @property
    def places(self) -> list[Place]:
        return [self.home, *(way.end for way in self.ways)]

    def last_way_by(self, photo: int) -> Way | None:
        count = bisect_right(self.ways, photo, key=attrgetter("photo"))
        return self.ways[count - 1] if count else None

    def place_after(self, photo: int) -> Place:
        return way.end if (way := self.last_way_by(photo)) else self.home


@dataclass(frozen=True)
class Fired:
    origin: Origin
    photo: int
    is_from_a_tank: bool


@dataclass(frozen=True, eq=False)
class Past:
    """The settled photos, which a story goes on from."""

    photos: Sequence[Marks] = ()
    armies: Sequence[Army] = ()
    journeys: Sequence[Journey] = ()
    places: Sequence[Place] = ()
    fates: Fates = field(default_factory=dict)  # going by later photos too
    open_ways: Sequence[Way] = ()  # not settled either way
    newcomers: Mapping[Place, float] = field(default_factory=dict)  # likewise
    shots: Mapping[Stroke, Fired] = field(default_factory=dict)

    @cached_property
    def standing(self) -> dict[Place, Journey]:
        return {journey.places[-1]: journey for journey in self.journeys}

    @cached_property
    def left(self) -> set[Place]:
        return {place for journey in self.journeys for place in journey.places[:-1]}

    @cached_property
    def by_home(self) -> dict[Circle, Journey]:
        return {journey.home.circle: journey for journey in self.journeys}

    def ways_settled(self, journey: Journey) -> int:
        return len(own.ways) if (own := self.by_home.get(journey.home.circle)) else 0
