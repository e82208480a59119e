"""The measured things, in millimetres on the page, that seeing hands to ruling. Errors are standard deviations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Literal, TypeVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array, distances_along, length, normals, tangents
from referee.model.warp import Warp

Style = Literal["open", "filled"]
ScaleSource = Literal["paper", "ruling", "tanks", "user"]
InkKind = Literal["shot", "dash", "tank", "scribble", "smoke", "cross", "other"]
Hindrance = Literal["out_of_frame", "covered", "glare", "blur"]
Colour = tuple[float, float, float]  # the share of red, green and blue light that the ink lets through
LONGEST_DASH_MM = 25.0  # a stroke up to this long may be a stretched dash, if it lies in a trail
DOT_MM = 1.5  # a shorter dash is a dot
SAME_LINE_MM = 0.4
ON_AN_OLDER_LINE_MM = 20.0  # other ink for so far ahead of a stroke is no crossing line, and no tank
UNVOUCHED = 0.4  # a confidence: such a mark counts only if the rest of the game calls for it
OUTSHONE = 0.3  # likewise: a line under this, and under half of its photo's plainest, is a shot about 1 time in 100
BLACK: Colour = (0.1, 0.1, 0.1)


@dataclass(frozen=True, eq=False)
class Outline:
    """The outer edge of a closed mark's ink. Its id lasts the game."""

    id: int
    points_mm: Array
    errors_mm: Array

    @cached_property
    def area(self) -> shapely.Polygon:
        if (whole := shapely.Polygon(self.points_mm)).is_valid:
            return whole
        return shapely.Polygon(max(shapely.get_parts(whole.buffer(0)), key=lambda part: part.area).exterior)

    @cached_property
    def centre_mm(self) -> Array:
        centre: Array = shapely.get_coordinates(self.area.centroid)[0]
        return centre

    @cached_property
    def diameter_mm(self) -> float:
        return float(2 * np.sqrt(self.area.area / np.pi))

    def distance_mm(self, point_mm: Array) -> float:
        """From the edge; negative inside."""
        point = shapely.points(point_mm)
        return float(shapely.distance(self.area, point)) or -float(shapely.distance(self.area.exterior, point))


AnyOutline = TypeVar("AnyOutline", bound=Outline)


def beside(outlines: Sequence[AnyOutline], shape: BaseGeometry, within_mm: float = 0.0) -> list[AnyOutline]:
    """Those that come so near it. Asking of all at once is far quicker than asking of each."""
    return list(compress(outlines, shapely.dwithin([outline.area for outline in outlines], shape, within_mm)))


def share_along(points_mm: Array, line: BaseGeometry, within_mm: float) -> float:
    """The share of these points that lie so near that line."""
    return float(shapely.dwithin(line, shapely.points(points_mm), within_mm).mean())


@dataclass(frozen=True, eq=False)
class Rock(Outline):
    style: Style = "open"  # as a tank, should a house rule make it one
    colour: Colour = BLACK
    is_dark: bool = False  # in part, when it was outlined: that may have been a shadow
    may_be_a_stain: bool = False  # it is pale, with no line round it


@dataclass(frozen=True, eq=False)
class Circle(Outline):
    style: Style = "open"
    colour: Colour = BLACK
    confidence: float = 1.0  # that it could be a tank at all
    style_confidence: float = 0.5
    is_round: bool = True  # rather than a square, a triangle or a little picture
    wreck_odds: float = -4.0  # in log-odds, that it is scribbled out, by its own looks on a first photo
    looks_crossed: bool = False  # likewise
    has_stalk: bool = False  # a short line leaves it, as from a flag, a tree or a head
    is_labelled: bool = False  # other ink stands beside it, on a map


@dataclass(frozen=True, eq=False)
class StrokeEnd:
    error_mm: float = 0.3
    overrun_mm: float = 0.0  # how much further it could run unseen, over other ink
    cut_off: bool = False  # it leaves the photo, or goes under something that lies on the page
    ink_goes_on: bool = False  # ink that no mark explains continues from here, so the line may be longer
    faded_mm: float = 0.0  # how much further it could run unseen, fainter than the photo's noise
    unseen_mm: float = np.inf  # how much of it lies past where the line last plainly shows

    @property
    def hidden_mm(self) -> float:
        """As `overrun_mm`. Once it is on an older line, it may bend with that, and leave it too faint to find."""
        return np.inf if self.overrun_mm > ON_AN_OLDER_LINE_MM else self.overrun_mm


@dataclass(frozen=True, eq=False)
class Stroke:
    """A long line. Which end it was fired from is for the rules to say."""

    id: int
    path_mm: Array
    half_widths_mm: Array
    errors_mm: Array  # of either edge
    inked: Array  # false where the pen skipped
    fade: float = 0.0  # up to 1 if it fades toward the end of its path, down to -1 if toward the start
    ends: tuple[StrokeEnd, StrokeEnd] = (StrokeEnd(), StrokeEnd())
    colour: Colour = BLACK
    nearby: Mapping[int, Outline] = field(default_factory=dict)  # outlines near it, as they lie in its own photo
    unmapped: tuple[Outline, ...] = ()  # rings of older ink beside it that are no known tank or rock
    confidence: float = 1.0  # how much its ink looks like a shot's

    @cached_property
    def along_mm(self) -> Array:
        return distances_along(self.path_mm)

    @property
    def length_mm(self) -> float:
        return float(self.along_mm[-1])

    @cached_property
    def line(self) -> shapely.LineString:
        return shapely.LineString(self.path_mm)

    def runs_over(self, dash: "Dash") -> bool:
        """Whether the shorter of the two lies wholly along the other."""
        line, path = self.rough_line, dash.path_mm
        if not line.dwithin(dash.chord, dash.length_mm / 2 + SAME_LINE_MM):
            return False
        if dash.length_mm > self.length_mm:
            line, path = shapely.LineString(dash.path_mm), self.path_mm
        inner = path[[len(path) // 8, -1 - len(path) // 8]]
        return bool(shapely.distance(line, shapely.points(inner)).max() < SAME_LINE_MM)

    @cached_property
    def rough_line(self) -> shapely.LineString:
        """Good to a few hundredths of a mm, and far quicker to measure against."""
        return shapely.LineString(np.vstack([self.path_mm[:-1:15], self.path_mm[-1]]))

    @cached_property
    def edges_mm(self) -> tuple[Array, Array]:
        reach = normals(self.path_mm) * self.half_widths_mm[:, None]
        return self.path_mm + reach, self.path_mm - reach

    @cached_property
    def tangents(self) -> Array:
        return tangents(self.path_mm)

    @cached_property
    def ink(self) -> BaseGeometry:
        left, right = (
            shapely.LineString(edge).simplify(0.002, preserve_topology=False).coords for edge in self.edges_mm
        )
        return shapely.Polygon(np.vstack([left, np.array(right)[::-1]])).buffer(0)

    def part(self, kept: slice, ends: tuple[StrokeEnd, StrokeEnd]) -> "Stroke":
        path, widths, errors = self.path_mm[kept], self.half_widths_mm[kept], self.errors_mm[kept]
        return replace(self, path_mm=path, half_widths_mm=widths, errors_mm=errors, inked=self.inked[kept], ends=ends)

    def reversed(self) -> "Stroke":
        """The same object each time, so that what has been worked out about it is kept."""
        return self._reversed

    def fading(self) -> "Stroke":
        """Turned, if need be, so that it fades toward its end, as a flick does."""
        return self if self.fade >= 0 else self.reversed()

    @cached_property
    def _reversed(self) -> "Stroke":
        return replace(self.part(slice(None, None, -1), self.ends[::-1]), fade=-self.fade)


@dataclass(frozen=True, eq=False)
class Dash:
    path_mm: Array  # pen-down to pen-up, either way round
    error_mm: float = 0.3
    confidence: float = 1.0
    joins_tanks: bool = False  # its ink runs unbroken, and this way round, from an old circle to a new one

    @cached_property
    def length_mm(self) -> float:
        return length(self.path_mm)

    @cached_property
    def middle_mm(self) -> Array:
        middle: Array = self.path_mm.mean(axis=0)
        return middle

    @cached_property
    def chord(self) -> shapely.LineString:
        return shapely.LineString(self.path_mm[[0, -1]])


@dataclass(frozen=True, eq=False)
class Blot:
    """A scribble, a squiggle of smoke or a cross: only its place matters."""

    kind: InkKind
    area: BaseGeometry
    confidence: float = 1.0

    @property
    def centre_mm(self) -> Array:
        return np.array(self.area.centroid.coords[0])


@dataclass(frozen=True, eq=False)
class Unseen:
    """A part of the sheet that a photo does not show. It may hold any mark."""

    why: Hindrance
    area: BaseGeometry


@dataclass(frozen=True)
class InkBox:
    kind: InkKind
    box_mm: tuple[float, float, float, float]


@dataclass(frozen=True)
class Scale:
    source: ScaleSource
    error: float  # relative
    note: str = ""  # what was assumed, in words


@dataclass(frozen=True, eq=False)
class PageView:
    warp: Warp
    edges_found: bool
    scale: Scale


@dataclass(frozen=True, eq=False)
class Marks:
    circles: tuple[Circle, ...] = ()
    rocks: tuple[Rock, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    dashes: tuple[Dash, ...] = ()
    blots: tuple[Blot, ...] = ()
    unexplained: tuple[BaseGeometry, ...] = ()  # patches of ink that none of these marks accounts for
    unseen: tuple[Unseen, ...] = ()
    undated: tuple[Circle, ...] = ()  # a tank went from or to each, unseen, either before this photo or after it
    vanished: tuple[BaseGeometry, ...] = ()  # unexplained ink, or a tank beside a stroke, that has gone from this photo
    rocks_gone: tuple[int, ...] = ()  # likewise, the ids of what were taken for rocks
    rocks_left: tuple[Rock, ...] = ()  # the true ones that those had taken in
    ghosts: tuple[Circle, ...] = ()  # on a first photo: like tanks, but taken for holes or for rubbings out

    @property
    def has_ink(self) -> bool:
        return any((self.circles, self.rocks, self.strokes, self.dashes, self.blots, self.unexplained))

    def outlines_after(self, earlier: Sequence[Outline]) -> tuple[Outline, ...]:
        """All that are on the sheet after this photo."""
        return (
            *(one for one in earlier if one.id not in self.rocks_gone),
            *self.rocks_left,
            *self.circles,
            *self.rocks,
        )


@dataclass(frozen=True, eq=False)
class Reading:
    """What one photo adds to the sheet, or why it could not be read."""

    photo_id: str
    file: str
    page: PageView | None = None
    marks: Marks = Marks()
    new_ink: tuple[InkBox, ...] = ()
    problem: str | None = None
    warnings: tuple[str, ...] = ()
    time_s: float | None = None
    close_up: bool = False  # its strokes are earlier ones, under their own ids, measured again
