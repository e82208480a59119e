"""What a player taps, made into a correction that names a photo and a place on it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from referee.model.correcting import Correcting, place_of
from referee.model.errors import BadRequest
from referee.model.record import Correction, Photo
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


def _photo(game: Snapshot, photo_id: str) -> Photo:
    if photo := next((photo for photo in game.record.photos if photo.id == photo_id and photo.page), None):
        return photo
    raise BadRequest(GONE)


def overruling(game: Snapshot, said: Overrule) -> Correction:
    if not any(turn.number == said.turn and turn.shot for turn in _photo(game, said.photo).turns):
        raise BadRequest(GONE)
    return Correcting(game.record, game.readings).verdict(said.turn, said.verdict, said.tank)


def dismissal(game: Snapshot, said: Dismiss) -> Correction:
    photo = _photo(game, said.photo)
    for flag in [*photo.flags, *(flag for turn in photo.turns for flag in turn.flags)]:
        if flag.kind == said.kind and place_of(flag) == said.at_mm:
            return Correcting(game.record, game.readings).dismissal(photo, flag)
    raise BadRequest(GONE)


def tank_fix(game: Snapshot, said: FixTank) -> Correction:
    return Correcting(game.record, game.readings).circle(said.at_mm, said.value)
