"""A game as the desk lists it, whether it was brought in or is being played."""

from dataclasses import dataclass
from pathlib import Path

from referee.io.desk_file import address_of
from referee.io.store import GameNotes
from referee.model.record import Record
from referee.reading.reader import Game
from referee.report.summary import GameSummary, summary_of
from referee.web.fingerprint import key_of
from referee.web.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Listed:
    game: Game
    snapshot: Snapshot
    summary: GameSummary
    notes: GameNotes
    key: str  # changes when the game does
    as_read: Record | None  # once it is over, without the overrules and fixes of its table, if that made any
    table: int | None = None  # while it is being played there

    @property
    def name(self) -> str:
        return self.game.pile.name

    @property
    def id(self) -> str:
        return key_of(self.name)


def photos_of(game: Listed, folder: Path) -> tuple[str, ...]:
    return tuple(dict.fromkeys(address_of(entry, folder) for entry in game.game.pile.entries))


def _without_the_tables_words(game: Game, record: Record) -> Record | None:
    kept = [word for word in record.corrections if not (word.at_table and word.kind in ("tank", "verdict"))]
    if record.outcome is None or kept == record.corrections:
        return None
    return game.match.record(record.house_rules, kept, {side.id: side.name for side in record.sides})


def listed(game: Game, record: Record, notes: GameNotes, table: int | None = None) -> Listed:
    summary, key = summary_of(record, notes.side_names, None, notes.accepted, notes.day), key_of(record, notes, table)
    return Listed(
        game, Snapshot(record, game.match), summary, notes, key, _without_the_tables_words(game, record), table
    )
