"""The typed record of a checked game. docs/grid.md describes each field."""

from typing import Literal

import msgspec
from msgspec import Struct

from referee.grid.board import Side
from referee.grid.rules import Kind, Outcome
from referee.model.record import FORMAT
from referee.model.version import VERSION


class GridPhoto(Struct, kw_only=True):
    file: str
    problem: str | None = None
    board: list[str] | None = None  # the way up that the first photo has it
    doubtful: dict[str, str] = {}  # what else each unclear cell might hold
    side: Side | None = None
    action: Kind | None = None
    turns: int = 0
    legal: bool | None = None
    sure: bool = True
    reason: str = ""


class GridRecord(Struct, kw_only=True):
    format: int = FORMAT
    game: Literal["grid"] = "grid"
    referee_version: str = VERSION
    name: str = ""
    photos: list[GridPhoto]
    to_play: Side | None = None
    outcome: Outcome | None = None

    @property
    def all_read(self) -> bool:
        return not any(photo.problem for photo in self.photos)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()
