"""What a batch keeps of each game once its record has been let go: a few lines of a table."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from referee.interpret.hues import from_hex, plain_colour_name
from referee.io.folders import folded
from referee.model.record import OrderedBy, Photo, Record, Shot, Turn
from referee.report.account import tank_doubts
from referee.report.corrections import told
from referee.report.words import army_doubt_in_words, capitalised, explained, headline, missing_in_words, photo_label

Status = Literal["won", "drawn", "unfinished", "no game"]
ANOTHER_GAME = "another game"  # among what was accepted: it is no table's sheet, though it has the same players
ORDERS: dict[OrderedBy, str] = {
    "given": "in the order given",
    "name": "in the order of their names",
    "time": "in the order they were taken",
    "ink": "in the order that the ink grew, which is not that of their names or times",
}


@dataclass(frozen=True)
class SideSummary:
    id: str
    label: str  # what the referee calls it
    player: str  # empty if not known
    looks: str
    colour: str
    tanks: int
    tanks_left: int
    disabled: int
    shots: int
    hits: int  # shots that hit an enemy
    fouls: int

    @property
    def name(self) -> str:
        return self.player or self.label

    @property
    def accuracy(self) -> float | None:
        return self.hits / self.shots if self.shots else None


@dataclass(frozen=True)
class ShotSummary:
    turn: int
    photo: str
    side: str | None
    shooter: str | None
    verdict: str | None
    hits: str
    sure: bool
    margin_mm: float | None
    error_mm: float
    decided_by: str
    flags: str
    reason: str


@dataclass(frozen=True)
class Check:
    """Something for a person to look at. A `close` call is unsure, but no tank's fate hangs on it."""

    kind: Literal["unread", "sheet", "call", "dispute", "correction", "names", "close"]
    step: int | None  # the photo's place in the game
    where: str
    what: str
    key: str = ""  # names it in the list of those that a person has accepted


@dataclass(frozen=True)
class GameSummary:
    name: str
    status: Status
    winner: str | None
    sure: bool
    final_sheet_only: bool
    photos: int
    turns: int
    ordered_by: OrderedBy
    sides: tuple[SideSummary, ...]
    shots: tuple[ShotSummary, ...]
    checks: tuple[Check, ...]
    unread: int  # photos
    day: date | None = None
    is_another_game: bool = False

    def side(self, side_id: str | None) -> SideSummary | None:
        return next((side for side in self.sides if side.id == side_id), None)

    def count(self, *kinds: str) -> int:
        return sum(check.kind in kinds for check in self.checks)

    @property
    def tanks_left(self) -> str:
        return ", ".join(f"{side.name} ({side.tanks_left})" for side in self.sides)

    @property
    def result(self) -> str:
        if winner := self.side(self.winner):
            return f"{winner.name} {'wins' if self.sure else 'probably wins'}"
        if self.status == "no game":
            return "Not read" if self.unread == self.photos else "No game found"
        return "Unfinished" if self.status == "unfinished" else "A draw" if self.sure else "Probably a draw"


def _hit_an_enemy(turn: Turn, shot: Shot, photo: Photo) -> bool:
    own = {tank.id for tank in photo.tanks if tank.side == turn.side}
    return any(hit.tank not in own for hit in shot.hits)


def _looks(record: Record, side_id: str) -> str:
    """Enough to tell, with the paper in hand, which side is meant."""
    side = next(side for side in record.sides if side.id == side_id)
    return f"{side.style} circles in {plain_colour_name(from_hex(side.colour)) or 'dark ink'}"


def _sides(record: Record, players: Mapping[str, str], labels: Mapping[str, str]) -> Iterator[SideSummary]:
    for side in record.sides:
        turns = [(turn, photo) for photo in record.photos for turn in photo.turns if turn.side == side.id]
        states = Counter(tank.state for tank in record.photos[-1].tanks if tank.side == side.id)
        yield SideSummary(
            id=side.id,
            label=labels.get(side.id, side.name),
            player=players.get(side.id, ""),
            looks=_looks(record, side.id),
            colour=side.colour,
            tanks=states.total(),
            tanks_left=states["alive"] + states["disabled"],
            disabled=states["disabled"],
            shots=sum(turn.shot is not None for turn, _ in turns),
            hits=sum(_hit_an_enemy(turn, turn.shot, photo) for turn, photo in turns if turn.shot),
            fouls=sum(flag.sure and flag.kind != "played_differently" for turn, _ in turns for flag in turn.flags),
        )


def _shots(record: Record) -> Iterator[ShotSummary]:
    for photo in record.photos:
        for turn in photo.turns:
            if shot := turn.shot:
                yield ShotSummary(
                    turn=turn.number,
                    photo=photo_label(photo),
                    side=turn.side,
                    shooter=shot.shooter,
                    verdict=shot.verdict,
                    hits=", ".join(f"{hit.tank} {hit.result}" for hit in shot.hits),
                    sure=shot.sure,
                    margin_mm=shot.margin_mm,
                    error_mm=shot.error_mm,
                    decided_by=shot.decided_by,
                    flags=", ".join(flag.kind for flag in turn.flags),
                    reason=shot.reason,
                )


def _checks(record: Record, players: Mapping[str, str]) -> Iterator[Check]:
    for step, photo in enumerate(record.photos):
        if photo.problem:
            yield Check("unread", step, photo_label(photo), photo.problem, f"unread {photo.id}")
        for part in (part for part in photo.missing if not part.shown_later):
            yield Check(
                "sheet", step, photo_label(photo), missing_in_words(part, record), f"missing {photo.id} {part.why}"
            )
        for turn in photo.turns:
            if (shot := turn.shot) and not shot.sure and shot.decided_by != "person":
                what = f"{capitalised(headline(shot, record))}. {explained(shot, record).without_figures}"
                key = f"call {photo.id} {turn.number} {shot.verdict}"
                yield Check("call" if shot.needs_look else "close", step, f"Turn {turn.number}", what, key)
        for flag in (*photo.flags, *(flag for turn in photo.turns for flag in turn.flags)):
            if flag.kind == "played_differently":
                yield Check("dispute", step, photo_label(photo), flag.message, f"dispute {photo.id} {flag.tank}")
    if len(record.sides) > 1 and not (record.outcome and record.outcome.reason == "named"):
        step = next(step for step, photo in enumerate(record.photos) if photo.page)
        tanks = tank_doubts(record) if record.final_sheet_only else []
        for what in (*(army_doubt_in_words(doubt, record) for doubt in record.doubts), *tanks):
            yield Check("sheet", step, photo_label(record.photos[step]), what, f"sheet {record.photos[step].id}")
    for correction in record.unmatched_corrections:
        what = f"{capitalised(told(record, correction).words)}. This no longer matches anything on the sheet."
        yield Check("correction", None, "A correction", what, f"correction {correction.photo}")
    for name, count in Counter(folded(players[side.id]) for side in record.sides if players.get(side.id)).items():
        if count > 1:
            player = next(player for player in players.values() if folded(player) == name)
            what = f"Two sides are called {player}. A game against oneself is left out of the standings."
            yield Check("names", None, "Names", what, f"names {name}")


def summary_of(
    record: Record,
    players: Mapping[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    accepted: Collection[str] = (),
    day: date | None = None,
) -> GameSummary:
    """`players` and `labels` are by side id: the names that people gave, and those that the referee would."""
    outcome = record.outcome
    status: Status = (
        "no game" if len(record.sides) < 2 else "unfinished" if not outcome else "won" if outcome.winner else "drawn"
    )
    return GameSummary(
        name=record.name,
        status=status,
        winner=outcome.winner if outcome else None,
        sure=outcome.sure if outcome else True,
        final_sheet_only=record.final_sheet_only,
        photos=len(record.photos),
        turns=len({turn.number for turn in record.turns}),
        ordered_by=record.ordered_by,
        sides=tuple(_sides(record, players or {}, labels or {})),
        shots=tuple(_shots(record)),
        checks=tuple(check for check in _checks(record, players or {}) if check.key not in accepted),
        unread=sum(bool(photo.problem) for photo in record.photos),
        day=day,
        is_another_game=ANOTHER_GAME in accepted,
    )


def games_counted(games: Sequence[GameSummary]) -> str:
    """Each game is counted once, before the semicolon."""
    statuses = Counter(game.status for game in games)
    parts = [f"{statuses['won'] + statuses['drawn']} finished", f"{statuses['unfinished']} unfinished"]
    parts += [f"{statuses['no game']} not read or no game"] * bool(statuses["no game"])
    return f"{', '.join(parts)}; {sum(game.final_sheet_only for game in games)} read from the final sheet only."
