"""A game as the desk lists it, whether it was brought in or is being played."""

from dataclasses import dataclass

from referee.io.store import GameNotes
from referee.model.record import Record
from referee.reading.reader import Game
from referee.report.summary import GameSummary, summary_of
from referee.web.snapshot import Snapshot
from referee.web.view import key_of


@dataclass(frozen=True, eq=False)
class Listed:
    game: Game
    snapshot: Snapshot
    summary: GameSummary
    notes: GameNotes
    key: str  # changes when the game does
    table: int | None = None  # while it is being played there

    @property
    def name(self) -> str:
        return self.game.pile.name

    @property
    def id(self) -> str:
        return key_of(self.name)


def listed(game: Game, record: Record, notes: GameNotes, table: int | None = None) -> Listed:
    summary = summary_of(record, notes.side_names, accepted=notes.accepted)
    return Listed(game, Snapshot(record, game.match), summary, notes, key_of(record, notes, table), table)
