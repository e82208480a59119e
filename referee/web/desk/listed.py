"""A game as the desk lists it, whether it was brought in or is being played."""

from dataclasses import dataclass
from datetime import date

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
    day: date | None  # when its last photo came
    table: int | None = None  # while it is being played there

    @property
    def name(self) -> str:
        return self.game.pile.name

    @property
    def id(self) -> str:
        return key_of(self.name)


def _day(game: Game) -> date | None:
    pile, readings = game.pile, game.match.readings
    try:
        last = pile.entries[-1].file.path if pile.entries else pile.home / readings[-1].file
        return date.fromtimestamp(last.stat().st_mtime)
    except OSError:
        return None


def listed(game: Game, record: Record, notes: GameNotes, table: int | None = None) -> Listed:
    summary = summary_of(record, notes.side_names, accepted=notes.accepted)
    return Listed(game, Snapshot(record, game.match), summary, notes, key_of(record, notes, table), _day(game), table)
