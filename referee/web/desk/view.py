"""The desk as its page shows it. Decides nothing."""

from datetime import date
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import asdict
from msgspec.structs import replace as changed
from starlette.concurrency import run_in_threadpool

from referee.io.desk_file import Clock, DeskFile, Pairing, System, address_of, game_name
from referee.io.folders import folded
from referee.model.house_rules import HouseRules
from referee.report.standings import standings
from referee.report.summary import Status
from referee.web.desk.desk import Desk
from referee.web.desk.listed import Listed
from referee.web.desk.players import known_names
from referee.web.desk.queue import Item, queue_of
from referee.web.desk.tables import MOST_TABLES
from referee.web.fingerprint import key_of
from referee.web.presets import preset_of
from referee.web.undoing import Offer
from referee.web.view import GameView, game_view


class GameLine(Struct, frozen=True, kw_only=True):
    id: str
    key: str
    name: str
    result: str
    status: Status
    winner: str | None  # the player
    score: str
    turns: int
    photos: int
    table: int | None


class TableLine(Struct, frozen=True, kw_only=True):
    round: int
    number: int
    players: tuple[str, str]
    walkover: str | None
    drawn: bool
    game: str | None
    problem: str | None


class StandingLine(Struct, frozen=True):
    place: int
    player: str
    points: float
    won: int
    drawn: int
    lost: int
    unfinished: int
    shots: int
    hits: int


class LeftOut(Struct, frozen=True):
    label: str
    photo: str  # what to put back


class DeskView(Struct, frozen=True, kw_only=True):
    name: str
    busy: str | None
    problem: str | None
    steps: Offer
    games: list[GameLine]
    queue: list[Item]
    standings: list[StandingLine]
    standings_today: list[StandingLine]
    names: list[str]
    left_out: list[LeftOut]
    players: tuple[str, ...]
    system: System
    round: int
    has_round_begun: bool
    bye: str | None
    tables: list[TableLine]  # of the round that is being played
    earlier_tables: list[TableLine]
    clock: Clock
    preset: str
    address: str | None
    cards_are_stale: bool
    most_tables: int = MOST_TABLES
    key: str = ""


class PhotoLine(Struct, frozen=True):
    address: str
    name: str
    step: int
    id: str


class CheckingView(GameView, frozen=True, kw_only=True):
    """One game, with what it takes to name its sides and to arrange its photos."""

    id: str
    version: str
    at: str
    result: str
    players: dict[str, str]
    looks: dict[str, str]
    photos: list[PhotoLine]


def _game_line(game: Listed) -> GameLine:
    summary = game.summary
    return GameLine(
        id=game.id,
        key=game.key,
        name=game.name,
        result="Playing" if game.table and summary.status in ("unfinished", "no game") else summary.result,
        status=summary.status,
        winner=side.player if (side := summary.side(summary.winner)) else None,
        score=", ".join(f"{side.name} {side.tanks_left}" for side in summary.sides),
        turns=summary.turns,
        photos=summary.photos,
        table=game.table,
    )


def _table_line(desk: Desk, ids: dict[str, str], of_round: int, number: int, pairing: Pairing) -> TableLine:
    is_now, table = of_round == len(desk.file.rounds), desk.tables.get(number)
    return TableLine(
        round=of_round,
        number=number,
        players=pairing.players,
        walkover=pairing.walkover,
        drawn=pairing.drawn,
        game=ids.get(game_name(of_round, number)),
        problem=None if not is_now else table.problem if table else desk.unopened.get(number),
    )


def _standing_lines(games: list[Listed], file: DeskFile) -> list[StandingLine]:
    return [
        StandingLine(r.place, r.player, r.points, r.won, r.drawn, r.lost, r.unfinished, r.shots, r.hits)
        for r in standings([game.summary for game in games], [file])
    ]


def _left_out(file: DeskFile) -> list[LeftOut]:
    whole = file.games_left_out
    single = (photo for photo in file.left_out if not any(photo in game.photos for game in whole))
    return [*(LeftOut(f"The game {g.name}", g.photos[0]) for g in whole), *(LeftOut(p, p) for p in single)]


def _marks_of_change(desk: Desk) -> object:
    """Cheap to get, and different whenever the state would be."""
    tables = [(table.listed(), table.problem, table.session.is_resumed) for table in desk.tables.values()]
    library, keys = desk.library, desk.keys
    of_the_folder = desk.unopened, desk.place.problem, library.games, library.busy, library.problem
    return tables, of_the_folder, desk.file, desk.edits.history.offer, keys.address, keys.stored, date.today()


def desk_view(desk: Desk) -> DeskView:
    games, file, keys, today = desk.games, desk.file, desk.keys, date.today()
    is_resuming = not all(table.session.is_resumed for table in desk.tables.values())
    ids, playing = {game.name: game.id for game in games}, len(file.rounds) if file.pairings else None
    tables = [
        _table_line(desk, ids, of_round, number, pairing)
        for of_round, one in enumerate(file.rounds, 1)
        for number, pairing in enumerate(one.tables, 1)
    ]
    view = DeskView(
        name=desk.folder.name,
        busy="Opening the tables' games" if is_resuming else desk.library.busy,
        problem=desk.place.problem or desk.library.problem,
        steps=desk.edits.history.offer,
        games=[*map(_game_line, games)],
        queue=queue_of(games, file),
        standings=_standing_lines(games, file),
        standings_today=_standing_lines([game for game in games if game.summary.day == today], file.on(today)),
        names=sorted(known_names(desk).values(), key=folded),
        left_out=_left_out(file),
        players=file.players,
        system=file.system,
        round=len(file.rounds),
        has_round_begun=desk.has_round_begun,
        bye=file.rounds[-1].bye if playing else None,
        tables=[table for table in tables if table.round == playing],
        earlier_tables=[table for table in tables if table.round != playing],
        clock=file.clock,
        preset=preset_of(file.house_rules or HouseRules()),
        address=keys.address,
        cards_are_stale=None not in (keys.address, keys.stored.cards_at) and keys.address != keys.stored.cards_at,
    )
    return changed(view, key=key_of(view))


class Shown:
    """The desk as pages follow it. Its view is made again only when something has changed."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._latest: tuple[object, DeskView] | None = None

    @property
    def is_closed(self) -> bool:
        return self._desk.is_closed

    @property
    def is_behind(self) -> bool:
        return self._desk.is_behind

    def caught_up(self) -> None:
        self._desk.catch_up()

    def _view(self) -> DeskView:
        marks, latest = _marks_of_change(self._desk), self._latest
        if latest is None or latest[0] != marks:
            self._latest = latest = marks, desk_view(self._desk)
        return latest[1]

    async def shown(self, known_game: str) -> DeskView:
        return await run_in_threadpool(self._view)


def checking_view(desk: Desk, game: Listed) -> CheckingView:
    photos: dict[str, PhotoLine] = {}
    for step, (entry, photo) in enumerate(zip(game.game.pile.entries, game.snapshot.record.photos, strict=False)):
        address = address_of(entry, desk.folder)
        photos.setdefault(address, PhotoLine(address, PurePosixPath(address).name, step, photo.id))
    return CheckingView(
        **asdict(game_view(game.snapshot)),
        id=game.id,
        version=game.key,
        at=f"games/{game.id}/",
        result=_game_line(game).result,
        players=game.notes.side_names,
        looks={side.id: side.looks for side in game.summary.sides},
        photos=[*photos.values()],
    )
