"""What a player taps or types, and the correction that it makes."""

import re
import unicodedata
from typing import Annotated, Literal

from msgspec import Meta, Struct

from referee.model.correcting import place_of
from referee.model.errors import BadRequest
from referee.model.record import Correction, Photo
from referee.web.fingerprint import key_of
from referee.web.snapshot import Snapshot

Millimetres = Annotated[float, Meta(ge=-100, le=2000)]
Name = Annotated[str, Meta(max_length=60)]  # one emoji can be ten code points
# Pasted with a name, and no part of it. Some scripts cannot be spelt without joiners and marks of direction.
UNSEEN = re.compile("[\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff]|(?<![^\0-\u024f])[\u200c-\u200f]+|[\u200e\u200f]+$")
GONE = "That call is no longer there: the game has changed."


def as_typed(name: str) -> str:
    """On one line."""
    letters = (" " if unicodedata.category(letter) == "Cc" else letter for letter in UNSEEN.sub("", name))
    return " ".join("".join(letters).split())


def _photo(game: Snapshot, photo_id: str) -> Photo:
    if photo := next((photo for photo in game.record.photos if photo.id == photo_id and photo.page), None):
        return photo
    raise BadRequest(GONE)


class SideName(Struct, frozen=True):
    side: str
    name: Name


class Overrule(Struct, frozen=True):
    photo: str
    turn: int
    verdict: Literal["destroyed", "disabled", "blocked", "missed", "none"]
    tank: str | None = None

    def correction(self, game: Snapshot) -> Correction:
        if not any(turn.number == self.turn and turn.shot for turn in _photo(game, self.photo).turns):
            raise BadRequest(GONE)
        return game.correcting.verdict(self.turn, self.verdict, self.tank)


class Dismiss(Struct, frozen=True):
    photo: str
    kind: str
    at_mm: tuple[Millimetres, Millimetres]

    def correction(self, game: Snapshot) -> Correction:
        photo = _photo(game, self.photo)
        for flag in [*photo.flags, *(flag for turn in photo.turns for flag in turn.flags)]:
            if flag.kind == self.kind and place_of(flag) == self.at_mm:
                return game.correcting.dismissal(photo, flag)
        raise BadRequest(GONE)


class FixTank(Struct, frozen=True):
    at_mm: tuple[Millimetres, Millimetres]
    value: str

    def correction(self, game: Snapshot) -> Correction:
        return game.correcting.circle(self.at_mm, self.value)


class EndGame(Struct, frozen=True):
    winner: str  # a side, "draw" or "time"

    def correction(self, game: Snapshot) -> Correction:
        return game.correcting.ending(self.winner)


class EndTurn(Struct, frozen=True):
    side: str

    def correction(self, game: Snapshot) -> Correction:
        if game.record.next_side not in (None, self.side):
            raise BadRequest("That turn is already over.")
        return game.correcting.end_of_turn(self.side)


class Reply(Struct, frozen=True):
    value: Name  # to one of the record's questions

    def correction(self, game: Snapshot) -> Correction:
        return game.correcting.answer(self.value)


class TakeBack(Struct, frozen=True):
    key: str

    def correction(self, game: Snapshot) -> Correction:
        if found := next((one for one in game.record.corrections if key_of(one) == self.key), None):
            return found
        raise BadRequest("That has already been taken back.")


Decision = Overrule | Dismiss | FixTank | EndGame | EndTurn | Reply
DECISIONS: dict[str, type[Decision]] = {
    "overrule": Overrule,
    "dismiss": Dismiss,
    "tank": FixTank,
    "end-game": EndGame,
    "end-turn": EndTurn,
    "reply": Reply,
}
