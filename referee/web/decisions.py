"""What a player taps, made into a correction that names a photo and a place on it."""

from typing import Annotated, Literal

import numpy as np
import shapely
from msgspec import Meta, Struct

from referee.model.errors import BadRequest
from referee.model.record import Correction, Flag, Photo, Point, point
from referee.model.warp import Warp
from referee.web.game import Snapshot

Millimetres = Annotated[float, Meta(ge=-100, le=2000)]
GONE = "That call is no longer there: the game has changed."


class Overrule(Struct, frozen=True):
    photo: str
    turn: int
    verdict: Literal["destroyed", "disabled", "blocked", "missed", "none"]
    tank: str | None = None


class Dismiss(Struct, frozen=True):
    photo: str
    kind: str
    at_mm: tuple[Millimetres, Millimetres]


class FixTank(Struct, frozen=True):
    at_mm: tuple[Millimetres, Millimetres]
    value: str


def _photo(game: Snapshot, photo_id: str) -> tuple[int, Photo, Warp]:
    for number, (photo, reading) in enumerate(zip(game.record.photos, game.readings, strict=True)):
        if photo.id == photo_id and reading.page:
            return number, photo, reading.page.warp
    raise BadRequest(GONE)


def _in_pixels(warp: Warp, at_mm: Point) -> Point:
    return point(warp.to_px(np.array(at_mm, float)))


def place_of(flag: Flag) -> Point:
    return flag.path_mm[len(flag.path_mm) // 2] if flag.path_mm else (0.0, 0.0)


def flags_of(photo: Photo) -> list[Flag]:
    return [*photo.flags, *(flag for turn in photo.turns for flag in turn.flags)]


def overruling(game: Snapshot, said: Overrule) -> Correction:
    number, photo, warp = _photo(game, said.photo)
    shot = next((turn.shot for turn in photo.turns if turn.number == said.turn and turn.shot), None)
    if shot is None:
        raise BadRequest(GONE)
    line = shapely.LineString(shot.path_mm)
    tank_px = None
    if said.tank is not None:
        # It may have moved in this very photo, before the shot or after it.
        places = [
            t.at_mm for p in game.record.photos[max(0, number - 1) : number + 1] for t in p.tanks if t.id == said.tank
        ]
        if not places:
            raise BadRequest("There is no such tank.")
        tank_px = _in_pixels(warp, min(places, key=lambda at: line.distance(shapely.Point(at))))
    middle = line.interpolate(0.5, normalized=True)
    at_px = _in_pixels(warp, (middle.x, middle.y))
    return Correction(photo=photo.id, kind="verdict", at_px=at_px, value=said.verdict, tank_px=tank_px)


def dismissal(game: Snapshot, said: Dismiss) -> Correction:
    _, photo, warp = _photo(game, said.photo)
    if not any(flag.kind == said.kind and place_of(flag) == said.at_mm for flag in flags_of(photo)):
        raise BadRequest(GONE)
    return Correction(photo=photo.id, kind="flag", at_px=_in_pixels(warp, said.at_mm), value=said.kind)


def tank_fix(game: Snapshot, said: FixTank) -> Correction:
    if game.latest is None:
        raise BadRequest("There is no map yet.")
    _, photo, warp = _photo(game, game.readings[game.latest].photo_id)
    return Correction(photo=photo.id, kind="tank", at_px=_in_pixels(warp, said.at_mm), value=said.value)
