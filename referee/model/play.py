"""What the players did, as interpret/ hands it to rules/: whose each mark is, with what is in doubt about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.doubts import Doubt
from referee.model.record import Correction, Missing, Point, Side, TankState
from referee.model.shapes import Circle, Dash, Reading, Rock, Stroke

FAR_STORY = 6.0  # as a cost: a story that is this much worse than the best is not looked for


@dataclass(frozen=True, eq=False)
class Trail:
    start: Circle
    dashes: tuple[Dash, ...]  # each drawn in the trail's direction; none if they could not be seen
    end: Circle

    @cached_property
    def gaps(self) -> list[Array]:
        """The two ends of each stretch between marks, from the first circle to the last."""
        tips = (shapely.MultiPoint(dash.path_mm[[0, -1]]) for dash in self.dashes)
        pieces: list[BaseGeometry] = [self.start.area, *tips, self.end.area]
        return [shapely.get_coordinates(line) for line in shapely.shortest_line(pieces[:-1], pieces[1:])]

    @cached_property
    def lines(self) -> list[shapely.LineString]:
        return [shapely.LineString(dash.path_mm) for dash in self.dashes]

    @cached_property
    def whole(self) -> shapely.MultiLineString:
        return shapely.MultiLineString([*self.lines, *self.gaps])

    @cached_property
    def stride_mm(self) -> Array:
        """The two ends of the move as the crow flies."""
        return shapely.get_coordinates(shapely.shortest_line(self.start.area, self.end.area))


@dataclass(frozen=True)
class Moving:
    """A move. Only what is plain about it can be held against it."""

    tank: str
    trail: Trail
    redrawn: bool  # false if the trail ends with no circle
    is_plain: bool  # that this tank made it
    plain_dashes: tuple[Dash, ...]  # each surely one dash of this trail, no more and no less
    fewest_dashes: int
    bare_gaps: tuple[int, ...]  # among the trail's: no dash can lie unseen in these
    inked_mm: float | None = None  # if it is plainly long: how much of its way is dashes, or ink that could hide them


@dataclass(frozen=True)
class UnsureCircle:
    """A circle beside a stroke that may or may not have been a tank when the stroke was drawn."""

    circle: Circle
    doubt: Doubt


@dataclass(frozen=True)
class Firing:
    tank: str | None
    side: str | None
    stroke: Stroke  # from its origin
    origin: Circle | None
    gap_mm: float  # from the origin's edge
    is_plain: bool = True  # that it is a shot, and starts where it seems to
    doubts: tuple[Doubt, ...] = ()
    unsure_circles: tuple[UnsureCircle, ...] = ()
    close_ups: tuple[tuple[Stroke, Reading], ...] = ()  # the same stroke, measured again
    story_gap: float = FAR_STORY  # how much more it costs that it was fired from elsewhere, or is no shot


@dataclass(frozen=True)
class Damage:
    """A scribble or smoke: the players' own word on a tank."""

    tank: str
    circle: Circle
    state: TankState
    is_plain: bool  # if not, it counts only as the answer to a call


@dataclass(frozen=True)
class Step:
    """What one photo adds. The order within it is for the rules to find."""

    moves: tuple[Moving, ...] = ()
    firings: tuple[Firing, ...] = ()
    damage: tuple[Damage, ...] = ()
    rocks: tuple[Rock, ...] = ()  # some of the play's, which were drawn in this photo
    may_lack_a_turn: bool = False  # a photo was refused, or ink was left over
    is_unread: bool = False  # it holds ink that may be play, and of which nothing was made


@dataclass(frozen=True)
class Fielded:
    """A tank as it is first seen."""

    id: str
    side: str
    circle: Circle
    photo: int  # its place among the readings
    state: TankState = "alive"
    redrawn: bool = True
    by_person: bool = False
    is_smuggled: bool = False  # plainly drawn in play, as one more than its side began with
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Dispute:
    """A question about one photo: every shot in it, or number `shot`, or the one through pixel `at_px`."""

    shot: int | None = None
    at_px: Point | None = None


@dataclass(frozen=True, eq=False)
class Play:
    sides: tuple[Side, ...] = ()
    rocks: tuple[Rock, ...] = ()
    tanks: tuple[Fielded, ...] = ()
    vacated: tuple[Circle, ...] = ()  # before the first photo
    joined_late: bool = False  # play had begun before the first photo
    steps: Mapping[int, Step] = field(default_factory=dict)  # by the photo's place among the readings
    disputed: Mapping[int, Step] = field(default_factory=dict)  # marks on the first photo, by their number
    missing: Mapping[int, list[Missing]] = field(default_factory=dict)  # as `steps`
    is_picked: bool = False  # the one disputed shot is taken to be the latest
    may_be_a5: bool = False
    doubtful_figures: tuple[Circle, ...] = ()  # on the map
    has_shots: bool = False  # on any photo
    doubts: tuple[Doubt, ...] = ()
    heeded: frozenset[Correction] = frozenset()
