"""The desk's routes. Each table's own, under /table/N, are those of `referee live` less what the desk decides."""

import asyncio
import io
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.batch import output
from referee.io.desk_file import System
from referee.model.errors import UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.report.spreadsheets import local_delimiter
from referee.report.web import index_page
from referee.vision.page.outline import shrunk
from referee.web import crowding, pictures, presets
from referee.web.decisions import DECISIONS, SideName, TakeBack, as_typed
from referee.web.desk import drops
from referee.web.desk.arranging import Move
from referee.web.desk.desk import Desk
from referee.web.desk.view import checking_view, desk_view, marks_of_change
from referee.web.guard import FILES, Guard, Refusal, answer_to
from referee.web.phones import Phones
from referee.web.routes.answers import Body, as_json, download, new_app, not_found, parsed, picture
from referee.web.routes.games import looking
from referee.web.routes.pages import add_pages, joining, qr_code
from referee.web.routes.table import LONGEST_WAIT_S
from referee.web.view import View, key_of

WAIT_STEP_S = 0.05
THUMBNAIL_PX = 900
NOBODY_HERE = "Nobody plays at this table in this round. Ask the organiser, and then load this page again."
UNOPENED = "This table's game cannot be opened. Tell the organiser: the desk says why."


class Said(Struct, frozen=True):
    """The words of the desk's simpler requests. Each uses one or two."""

    key: str = ""
    label: str = ""
    photo: str = ""
    text: str = ""
    system: System = "round_robin"
    after: int = 0
    table: int = 0
    winner: str | None = None
    at_the_tables: bool = False


def _bringing_in(desk: Desk) -> APIRouter:
    routes = APIRouter(prefix="/api/drops")

    @routes.post("")
    def begin() -> Response:
        return as_json({"drop": drops.new_drop(desk.folder), "most_bytes": FILES.most_bytes})

    @routes.post("/{drop}/file")
    async def file(request: Request, drop: str, path: str) -> Response:
        try:
            await drops.keep(drops.drop_called(desk.folder, drop), path, request.stream())
        except ClientDisconnect:
            return Response(status_code=400)
        return as_json({})

    @routes.post("/{drop}/done")
    def done(drop: str) -> Response:
        unused = drops.clear_unused(drops.drop_called(desk.folder, drop))
        desk.library.look_again()
        return as_json({"unused": unused})

    return routes


def _checking(desk: Desk) -> APIRouter:
    routes = APIRouter(prefix="/api/games/{game}")

    @routes.get("/view")
    def view(game: str) -> Response:
        return as_json(checking_view(desk, desk.game(game)))

    @routes.get("/photo/{step}")
    def photo(game: str, step: int) -> Response:
        if not 0 <= step < len(entries := desk.game(game).game.pile.entries):
            return not_found("picture")
        try:
            with crowding.drawing:
                return picture(pictures.jpeg(shrunk(entries[step].source().load(thrifty=True).pixels, THUMBNAIL_PX)))
        except UnusablePhoto:
            return not_found("picture")

    @routes.post("/name")
    def name(game: str, body: Body) -> Response:
        said = parsed(body, SideName)
        return as_json({"said": desk.name_side(game, said.side, as_typed(said.name))})

    @routes.post("/{action}")
    def act(game: str, action: str, body: Body) -> Response:
        actions: dict[str, Callable[[], str]] = {
            "accept": lambda: desk.accept(game, parsed(body, Said).key),
            "move": lambda: desk.move(game, parsed(body, Move)),
            "take-back": lambda: desk.take_back(game, parsed(body, TakeBack).correction),
            **dict.fromkeys(DECISIONS, lambda: desk.correct(game, parsed(body, DECISIONS[action]).correction)),
        }
        return as_json({"said": actions[action]()}) if action in actions else not_found("action")

    return routes


def _all_reports(desk: Desk, delimiter: str) -> bytes:
    """What `referee score --out` writes, less the full-size cards, as a zip."""
    games, unplayed, links = desk.games, [*desk.file.unplayed()], {}
    summaries = [game.summary for game in games]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for game in (game for game in games if game.game.match.readings):
            with tempfile.TemporaryDirectory() as scratch, crowding.reading:
                path = output.write_report(
                    Path(scratch), game.game.match, game.snapshot.record, game.summary, None, False
                )
                archive.write(Path(scratch, path), path)
            links[game.name] = quote(path)
        archive.writestr(output.INDEX, index_page(summaries, unplayed, links, [], "Players are named at the desk."))
        for name, content in output.tables_of(summaries, unplayed, delimiter).items():
            archive.writestr(name, content)
    return packed.getvalue()


def _state(desk: Desk) -> APIRouter:
    routes = APIRouter(prefix="/api")
    shown: list[tuple[object, View]] = []

    def view_now() -> View:
        marks = marks_of_change(desk)
        if not shown or shown[0][0] != marks:
            view = desk_view(desk)
            shown[:] = [(marks, view | {"key": key_of(view)})]
        return shown[0][1]

    @routes.get("/state")
    async def state(since: str = "") -> Response:
        """Waits until the state is no longer `since`."""
        deadline_s = time.monotonic() + LONGEST_WAIT_S
        while (now := await run_in_threadpool(view_now))["key"] == since:
            if desk.is_closed or time.monotonic() > deadline_s:
                break
            await asyncio.sleep(WAIT_STEP_S)
        return as_json(now)

    return routes


def _downloads(desk: Desk) -> APIRouter:
    routes, delimiter = APIRouter(prefix="/api"), local_delimiter()

    @routes.get("/downloads/reports.zip")
    def reports() -> Response:
        return download(_all_reports(desk, delimiter), "reports.zip", "application/zip")

    @routes.get("/downloads/{name}")
    def table(name: str) -> Response:
        tables = output.tables_of([game.summary for game in desk.games], [*desk.file.unplayed()], delimiter)
        return download(tables[name], name, "text/csv") if name in tables else not_found("file")

    return routes


def _organising(desk: Desk) -> APIRouter:
    routes = APIRouter(prefix="/api")
    actions: dict[str, Callable[[Said], str | None]] = {
        "look-again": lambda _: desk.look_again(),
        "undo": lambda said: desk.undo(said.label),
        "put-back": lambda said: desk.put_back(said.photo),
        "time": lambda said: desk.call_time(said.at_the_tables),
        "players": lambda said: desk.set_players([*filter(None, map(as_typed, said.text.splitlines()))], said.system),
        "pair": lambda said: desk.pair(said.after),
        "walkover": lambda said: desk.give_walkover(said.table, said.winner),
        "cards": lambda _: desk.keys.note(cards_at=desk.keys.address),
    }

    @routes.get("/cards/{table}")
    def card(table: int) -> Response:
        return qr_code(link) if (link := desk.keys.card_link(table)) else not_found("card")

    @routes.get("/house-rules")
    def house_rules() -> Response:
        return as_json(presets.form_of(desk.file.house_rules or HouseRules()))

    @routes.post("/house-rules")
    def set_rules(body: Body) -> Response:
        desk.set_rules(rules := presets.rules_from(parsed(body, dict[str, str | bool])))
        return as_json({"said": f"House rules: {presets.preset_of(rules).lower()}."})

    @routes.post("/{action}")
    def act(action: str, body: Body) -> Response:
        if action not in actions:
            return not_found("action")
        return as_json({"said": actions[action](parsed(body or b"{}", Said)) or ""})

    return routes


def desk_app(desk: Desk, phones: Phones | None = None) -> ASGIApp:
    async def at_a_table(scope: Scope, receive: Receive, send: Send) -> None:
        table = desk.tables.get(number := scope["path_params"]["table"])
        refusal = Refusal(404, UNOPENED if number in desk.unopened else NOBODY_HERE)
        is_open = table is not None and not table.pairing.walkover
        await (table.app if table and is_open else answer_to(scope, refusal))(scope, receive, send)

    app = new_app()
    app.mount("/table/{table:int}", at_a_table)
    add_pages(app, "desk.html")
    app.include_router(joining(desk.keys.access, phones))
    app.include_router(looking("/api/games/{game}", lambda request: desk.game(request.path_params["game"]).snapshot))
    app.include_router(_state(desk))
    for routes in (_bringing_in, _checking, _downloads, _organising):
        app.include_router(routes(desk), dependencies=[Depends(desk.place.check)])
    return Guard(app, desk.keys.access)
