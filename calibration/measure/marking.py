"""The referee's account of a case, marked stage by stage against what was drawn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from calibration.measure.cases import Case, Step, TrueShot
from referee.model.curves import Array
from referee.model.errors import BadRequest
from referee.model.play import Dispute
from referee.model.record import Photo, Record, Shot
from referee.model.shapes import UNVOUCHED, Reading
from referee.replay import replay

CLEAR_MM, PLAIN_MM = 0.2, 0.3  # margins: a nearer call may be wrong, and a nearer one may be unsure
RIGHT, CALLS = "clear shots right", "calls right"
SAME_PLACE_MM = 3.0
SAME_END_MM = 6.0  # a tail fades out


@dataclass(frozen=True)
class Result:
    figure: str
    value: bool
    photo: int
    at_mm: Array | None = None
    call: Shot | None = None  # for the figure CALLS
    true_margin_mm: float = np.nan


def _middle(points: Array) -> Array:
    middle: Array = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle


def _is_among(place: Array, places: Sequence[Array], within_mm: float = SAME_PLACE_MM) -> bool:
    return any(np.hypot(*(place - other)) < within_mm for other in places)


class _Marker:
    """Of one photo."""

    def __init__(self, number: int, step: Step, reading: Reading, photo: Photo) -> None:
        self._number, self._step, self._reading, self._photo = number, step, reading, photo

    def _placed(self, points_mm: object) -> Array:
        """From the referee's page to the true one."""
        assert self._reading.page
        return self._step.view.to_mm(self._reading.page.warp.to_px(np.array(points_mm, float).reshape(-1, 2)))

    def _true(self, *kinds: str) -> list[Array]:
        return [mark.points_mm for mark in self._step.marks if mark.kind in kinds]

    def _found_and_invented(
        self, name: str, true: list[Array], found: list[Array], within_mm: float
    ) -> Iterator[Result]:
        true, found = [_middle(points) for points in true], [_middle(self._placed(points)) for points in found]
        yield from (Result(f"{name} found", _is_among(at, found, within_mm), self._number, at) for at in true)
        yield from (Result(f"{name} invented", not _is_among(at, true, within_mm), self._number, at) for at in found)

    def seeing(self) -> Iterator[Result]:
        marks, stage = self._reading.marks, self._found_and_invented
        circles = [circle for circle in marks.circles if circle.confidence > UNVOUCHED]
        dashes = [dash for dash in marks.dashes if dash.confidence > UNVOUCHED]
        yield from stage("circles", self._true("open", "filled"), [c.points_mm for c in circles], SAME_PLACE_MM)
        yield from stage("rocks", self._true("rock"), [rock.points_mm for rock in marks.rocks], SAME_END_MM)
        yield from stage("dashes", self._true("dash"), [dash.path_mm for dash in dashes], SAME_PLACE_MM / 2)
        for kind in ("scribble", "smoke"):
            areas = [shapely.get_coordinates(blot.area) for blot in marks.blots if blot.kind == kind]
            yield from stage(kind, self._true(kind), areas, SAME_END_MM)
        traced = [self._placed(stroke.path_mm[[0, -1]]) for stroke in marks.strokes]
        sheet = shapely.box(0, 0, *self._step.view.sheet_mm)
        for path in (path[shapely.contains_xy(sheet, path)] for path in self._true("shot")):
            is_whole = any(all(_is_among(end, list(ends), SAME_END_MM) for end in path[[0, -1]]) for ends in traced)
            yield Result("strokes traced end to end", is_whole, self._number, path[-1])

    @cached_property
    def _places(self) -> dict[str, Array]:
        tanks = self._photo.tanks
        return dict(zip((t.id for t in tanks), self._placed([t.at_mm for t in tanks]), strict=True)) if tanks else {}

    def _is_right(self, shot: Shot, true: TrueShot) -> bool:
        places = self._places
        is_its = not self._step.tanks or _is_among(true.shooter_mm, [places.get(shot.shooter or "", np.zeros(2))], 4)
        if not self._number:  # in a dispute, it is enough that it comes from the right circle
            is_its |= _is_among(true.path_mm[0], [self._placed(shot.path_mm)[0]], SAME_END_MM)
        return (
            shot.verdict == true.verdict
            and is_its
            and len(shot.hits) == len(true.hits_mm)
            and all(_is_among(places[hit.tank], true.hits_mm, 4) for hit in shot.hits)
        )

    def _is_late_call(self, shot: Shot, true: TrueShot) -> bool:
        on_it = shapely.Point(true.path_mm[len(true.path_mm) // 3])
        is_it = shapely.LineString(self._placed(shot.path_mm)).dwithin(on_it, 1)
        return is_it and (shot.verdict == true.verdict or not shot.sure)

    def calls(self, overdue: Sequence[TrueShot]) -> Iterator[Result]:
        """The `overdue` shots are those of refused photos. They count as missed, but a late call is no fault."""
        shots = [turn.shot for turn in self._photo.turns if turn.shot]
        shots = [shot for shot in shots if not any(self._is_late_call(shot, true) for true in overdue)]
        lines = [shapely.LineString(self._placed(shot.path_mm)) for shot in shots]
        for true in self._step.shots:
            on_it = shapely.Point(true.path_mm[len(true.path_mm) // 3])
            said = [s for s, line in zip(shots, lines, strict=True) if self._step.tanks or line.dwithin(on_it, 2)]
            right, sure = len(said) == 1 and self._is_right(said[0], true), [shot for shot in said if shot.sure]
            is_wrong = any(not self._is_right(shot, true) for shot in sure)
            yield Result("wrong and sure", is_wrong, self._number, true.path_mm[-1])
            for shot in said:
                yield Result(CALLS, self._is_right(shot, true), self._number, true.path_mm[-1], shot, true.margin_mm)
            if true.margin_mm >= CLEAR_MM:
                yield Result(RIGHT, right, self._number, true.path_mm[-1])
            if true.margin_mm >= PLAIN_MM:
                yield Result("plain shots sure", right and bool(sure), self._number, true.path_mm[-1])
        for shot in () if self._step.shots else shots:
            yield Result("wrong and sure", shot.sure, self._number)
            yield Result(CALLS, False, self._number, call=shot)

    def play(self, is_last: bool) -> Iterator[Result]:
        photo, step, places = self._photo, self._step, self._places
        moves = [(places[move.tank], len(move.dashes_mm)) for turn in photo.turns for move in turn.moves]
        for at, count in step.moves:
            is_counted = _is_among(at, [place for place, own in moves if own == count], 4)
            yield Result("moves counted", is_counted, self._number, at)
        flags = {flag.kind for turn in photo.turns for flag in turn.flags}
        yield from (Result("fouls flagged", foul in flags, self._number) for foul in step.flags)
        if self._number:
            yield Result("false flags", bool(flags - step.flags), self._number)
        if is_last or not self._number:
            is_right = len(photo.tanks) == len(step.tanks) and all(
                _is_among(at, [places[t.id] for t in photo.tanks if (t.style, t.state) == (side, state)], 4)
                for side, state, at in step.tanks
            )
            yield Result("endings right" if is_last else "maps right", is_right, self._number)

    def survivors(self) -> Iterator[Result]:
        said = Counter(tank.style for tank in self._photo.tanks if tank.state != "destroyed")
        is_right = said == Counter(side for side, state, _ in self._step.tanks if state != "destroyed")
        is_sure = all(tank.sure for tank in self._photo.tanks)
        yield Result("survivors right", is_right, self._number)
        yield Result("survivors sure", is_right and is_sure, self._number)
        yield Result("survivors wrong and sure", is_sure and not is_right, self._number)


def _disputed(step: Step, reading: Reading, true: TrueShot) -> Photo:
    """A finished sheet's last shot, pointed at where it is furthest from the others."""
    lines = [mark.lines[0].path_mm for mark in step.marks if mark.kind == "shot"][:-1]
    middle = true.path_mm[len(true.path_mm) // 10 : len(true.path_mm) * 7 // 10]
    clear_mm = shapely.distance(shapely.MultiLineString(lines), shapely.points(middle))
    x, y = step.view.to_px(middle[[np.argmax(clear_mm)]])[0].tolist()
    try:
        return replay([reading], dispute=Dispute(at_px=(x, y))).photos[0]
    except BadRequest:  # it found no stroke there
        return replay([reading]).photos[0]


def marked(case: Case, readings: Sequence[Reading], record: Record, seeing: bool = True) -> Iterator[Result]:
    """Without `seeing`, only the rulings are marked, which is far quicker."""
    overdue: list[TrueShot] = []
    for number, (step, reading, photo) in enumerate(zip(case.steps, readings, record.photos, strict=True)):
        yield Result("photos refused", bool(reading.problem), number)
        marker = _Marker(number, step, reading, photo)
        if case.kind != "sheet":
            yield from marker.calls(overdue)
        elif step.shots:
            yield from _Marker(number, step, reading, _disputed(step, reading, step.shots[0])).calls(())
        overdue = overdue + step.shots if reading.problem else []
        if not reading.problem:
            yield from marker.seeing() if seeing else ()
            if case.kind == "game":
                yield from marker.play(number == len(case.steps) - 1)
            yield from marker.survivors() if case.kind == "sheet" else ()
