"""The typed record of a game. docs/record.md describes each field."""

from string import ascii_letters
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from referee.model.curves import Array
from referee.model.doubts import Cause, Doubt
from referee.model.house_rules import HouseRules
from referee.model.lens import Lens
from referee.model.shapes import Hindrance, InkKind, ScaleSource, Style
from referee.model.version import VERSION
from referee.model.warp import Warp

FORMAT = 1

Point = tuple[float, float]
Verdict = Literal["destroyed", "disabled", "blocked", "missed"]
TankState = Literal["alive", "disabled", "destroyed"]
TargetKind = Literal["tank", "rock", "wreck", "vacated", "circle"]  # the last may or may not be a tank
QuestionKind = Literal["paper", "figures"]
ANSWERS: dict[QuestionKind, tuple[str, ...]] = {"paper": ("A4", "A5"), "figures": ("tanks", "rocks", "drawing")}
OrderedBy = Literal["given", "name", "time", "ink"]
FlagKind = Literal[
    "long_dash", "long_gap", "too_many_dashes", "disabled_tank_moved",
    "through_rock", "bad_origin", "out_of_turn", "new_tank", "new_rock", "played_differently",
]  # fmt: skip


def point(values: Array) -> Point:
    return round(float(values[0]), 2), round(float(values[1]), 2)


def points(values: Array) -> list[Point]:
    return [(x, y) for x, y in np.round(np.asarray(values, float), 2).tolist()]


def number_of(tank_id: str) -> str:
    """Within its side."""
    return tank_id.lstrip(ascii_letters)


class Correction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A person's word. It names a photo by its content and a place by its pixels, so it outlives renumbering.

    verdict: the stroke through `at_px` had the verdict `value`, on the tank at `tank_px` or else the nearest;
    or, with `none`, it was no shot.
    flag: the flag of kind `value` at `at_px` is dismissed.
    tank: after this photo the circle at `at_px` is alive, disabled or destroyed, is `none` (no tank, or
    no rock), is a `rock`, or belongs to the side `value`.
    ending: after this photo the game is over; `value` is the side that won, `draw`, or `time` if time was called.
    end_of_turn: after this photo the side `value` ends its turn without firing.
    paper: the sheet that is taken for A4 is `A4` or `A5`.
    figures: those at `at_px` and `others_px` are `tanks`, `rocks` or `drawing`.
    """

    photo: str
    kind: Literal["verdict", "flag", "tank", "ending", "end_of_turn", "paper", "figures"]
    at_px: Point
    value: str
    tank_px: Point | None = None
    others_px: tuple[Point, ...] = ()
    at_table: bool = False  # said by the players at a desk's table, whose word the organiser's beats


class Question(Struct, kw_only=True):
    """What the page leaves open, and a person can settle for the whole game with one correction of that `kind`."""

    kind: QuestionKind
    at_mm: list[Point] = []  # of the figures
    text: str = ""


class Side(Struct, kw_only=True):
    id: str
    name: str
    style: Style
    colour: str


class Rock(Struct, kw_only=True):
    id: str
    outline_mm: list[Point]
    drawn_in: str | None = None  # the photo that first shows it, if it was drawn in play


class Scale(Struct, kw_only=True):
    source: ScaleSource
    error: float
    note: str = ""


class Page(Struct, kw_only=True):
    size_mm: Point
    corners_px: list[Point]
    edges_found: bool
    scale: Scale
    lens: Lens | None = None  # what bends the page's edges between its corners, if a profile was used

    @property
    def warp(self) -> Warp:
        """As if the paper lay flat."""
        corners = np.array(self.corners_px)
        straight = Warp.from_corners(self.size_mm, self.lens.straight(corners) if self.lens else corners)
        return Warp(self.size_mm, straight.homography, lens=self.lens)


class NewInk(Struct, kw_only=True):
    kind: InkKind
    box_mm: tuple[float, float, float, float]


class Missing(Struct, kw_only=True):
    """A part of the play that a photo does not show."""

    why: Hindrance
    tanks: list[str]  # in it, or at its edge
    shown_later: bool


class Move(Struct, kw_only=True):
    tank: str
    dashes_mm: list[float]
    paths_mm: list[list[Point]]


class Hit(Struct, frozen=True, kw_only=True):
    tank: str
    result: Literal["destroyed", "disabled"]


class Contact(Struct, kw_only=True):
    """A stroke beside or through one tank or rock: all that an evidence card draws."""

    target: str
    kind: TargetKind = "tank"
    result: Verdict
    decisive: bool  # the verdict rests on this one
    measure: Literal["gap", "overlap", "beyond", "tail"]
    distance_mm: float
    margin_mm: float
    error_mm: float
    span_mm: list[Point]  # the two ends of the distance
    span_px: list[Point]
    outline_mm: list[Point]
    outline_px: list[Point]
    edges_mm: list[list[Point]]  # the stroke's two edges near here
    edges_px: list[list[Point]]


class Shot(Struct, kw_only=True):
    shooter: str | None
    verdict: Verdict | None
    hits: list[Hit]
    sure: bool
    chance: float | None = None  # that the referee's call is right; null if it made none, or a person has ruled
    margin_mm: float | None  # null if nothing is left that the stroke could have met
    error_mm: float
    runner_up: Verdict | None
    possible: list[Verdict] = []  # every verdict that a plausible reading gives; empty if it could be any
    doubts: list[Doubt] = []  # why it is not sure
    referee_said: Verdict | None = None  # before a person overruled it
    decided_by: Literal["referee", "close_up", "person"] = "referee"
    needs_look: bool = False  # unsure, and a tank's fate hangs on it
    evidence_photo: str = ""  # the photo that the contacts' pixels belong to
    contacts: list[Contact]
    path_mm: list[Point]
    path_px: list[Point]  # in the photo that the shot is listed under
    reason: str = ""


class Flag(Struct, kw_only=True):
    kind: FlagKind
    tank: str | None
    sure: bool
    message: str = ""
    cause: Cause | None = None
    count: int | None = None  # which dash is too long, or how many there are
    other: str | None = None  # the rock that was crossed or drawn, or the side whose turn it was
    state: TankState | None = None  # the tank's, as it had been ruled
    distance_mm: float | None = None  # from a shot's start to its tank, or of a move that went too far
    path_mm: list[Point] = []  # the mark at fault
    path_px: list[Point] = []
    length_mm: float | None = None
    error_mm: float | None = None
    limit_mm: float | None = None


class Turn(Struct, kw_only=True):
    number: int
    side: str | None
    moves: list[Move] = []
    shot: Shot | None = None
    flags: list[Flag] = []
    dismissed_flags: list[Flag] = []  # by a person


class Tank(Struct, kw_only=True):
    id: str
    side: str
    style: Style
    state: TankState
    at_mm: Point
    diameter_mm: float
    decided_by: Literal["referee", "players", "person"] = "referee"
    sure: bool = True  # false where it may be no tank, or in another state
    doubts: list[Doubt] = []


class Vacated(Struct, kw_only=True):
    style: Style
    at_mm: Point
    diameter_mm: float


class Photo(Struct, kw_only=True):
    id: str
    file: str
    role: Literal["map", "turn", "close_up"]
    time_s: float | None = None
    problem: str | None = None
    page: Page | None = None
    new_ink: list[NewInk] = []
    no_call: Literal["after_time", "unread"] | None = None  # why some of that ink changed nothing
    missing: list[Missing] = []
    turns: list[Turn] = []
    flags: list[Flag] = []  # those that belong to no turn of this photo
    tanks: list[Tank] = []
    vacated: list[Vacated] = []
    notes: list[str] = []

    @property
    def is_waiting(self) -> bool:
        """For a later photo to show what it does not."""
        return any(not part.shown_later for part in self.missing)


class Outcome(Struct, kw_only=True):
    winner: str | None
    reason: Literal["last_side", "stalemate", "named", "time"]
    sure: bool = True


class Record(Struct, kw_only=True):
    format: int = FORMAT
    game: Literal["tanks"] = "tanks"
    referee_version: str = VERSION
    name: str = ""
    house_rules: HouseRules
    sides: list[Side] = []
    rocks: list[Rock] = []
    photos: list[Photo] = []
    outcome: Outcome | None = None
    next_side: str | None = None  # whose mark is awaited
    final_sheet_only: bool = False
    ordered_by: OrderedBy = "given"  # what put the photos in this order
    taken_as_a5: bool = False  # always false: dashes do not change the sheet's size
    may_be_a5: bool = False  # it is taken for A4, but every side's dashes run long
    doubts: list[Doubt] = []  # about the armies
    questions: list[Question] = []
    notes: list[str] = []
    corrections: list[Correction] = []  # all that people said, oldest first
    unmatched_corrections: list[Correction] = []

    @property
    def turns(self) -> list[Turn]:
        return [turn for photo in self.photos for turn in photo.turns]

    @property
    def shots(self) -> list[Shot]:
        return [turn.shot for turn in self.turns if turn.shot]

    @property
    def all_read(self) -> bool:
        return bool(self.photos) and not any(photo.problem for photo in self.photos)

    def side_name(self, side_id: str | None) -> str:
        return next((side.name for side in self.sides if side.id == side_id), "Someone out of frame")

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()
