"""The desk's routes. Each table's own, under /table/N, are those of `referee live` less what the desk decides."""

import io
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from msgspec import Meta, Struct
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
from referee.web.desk import arranging, checking, drops, players, rounds
from referee.web.desk.desk import Desk
from referee.web.desk.view import Shown, checking_view
from referee.web.guard import FILES, Guard, Refusal, answer_to
from referee.web.phones import Phones
from referee.web.routes.answers import Body, as_json, download, new_app, not_found, parsed, picture
from referee.web.routes.following import following
from referee.web.routes.games import looking
from referee.web.routes.pages import add_pages, joining, qr_code
from referee.web.undoing import Seen

WAIT_STEP_S = 0.05
PICTURE_PX = 1400
NOBODY_HERE = "Nobody plays at this table in this round. Ask the organiser, and then load this page again."
HAS_RESULT = "The organiser has given this table's result. This page goes on when the next round is paired."
UNOPENED = "This table's game cannot be opened. Tell the organiser: the desk says why."


class Said(Struct, frozen=True):
    """The words of the desk's simpler requests. Each uses a few."""

    key: str = ""
    photo: str = ""
    text: str = ""
    player: str = ""
    system: System = "round_robin"
    after: int = 0
    round: int = 0
    table: int = 0
    winner: str | None = None
    drawn: bool = False
    at_the_tables: bool = False
    minutes: Annotated[int, Meta(ge=1, le=600)] = 15
    run: bool | None = None
    answers: dict[str, str] = {}


def _done(desk: Desk, action: Callable[[], str | None]) -> Response:
    with desk.changing:
        return as_json({"said": action() or ""})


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
                return picture(pictures.jpeg(shrunk(entries[step].source().load(thrifty=True).pixels, PICTURE_PX)))
        except UnusablePhoto:
            return not_found("picture")

    @routes.post("/name")
    def name(game: str, body: Body) -> Response:
        said = parsed(body, SideName)
        return _done(desk, lambda: checking.name_side(desk, game, said.side, as_typed(said.name)))

    @routes.post("/{action}")
    def act(game: str, action: str, body: Body) -> Response:
        actions: dict[str, Callable[[], str]] = {
            "accept": lambda: checking.accept(desk, game, parsed(body, Said).key),
            "count-apart": lambda: checking.count_apart(desk, game),
            "move": lambda: arranging.move(desk, game, parsed(body, arranging.Move)),
            "take-back": lambda: checking.take_back(desk, game, parsed(body, TakeBack).correction),
            **dict.fromkeys(
                DECISIONS, lambda: checking.correct(desk, game, parsed(body, DECISIONS[action]).correction)
            ),
        }
        return _done(desk, actions[action]) if action in actions else not_found("action")

    return routes


def _all_reports(desk: Desk, delimiter: str) -> bytes:
    """What `referee score --out` writes, less the full-size cards, as a zip."""
    games, desks, links = desk.games, [desk.file], {}
    summaries = [game.summary for game in games]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for game in (game for game in games if game.game.match.readings):
            with tempfile.TemporaryDirectory() as scratch, crowding.reading:
                path = output.write_report(
                    Path(scratch), game.game.match, game.snapshot.record, game.summary, None, False
                )
                archive.write(Path(scratch, path), path)
            links[game.name] = quote(path)
        archive.writestr(output.INDEX, index_page(summaries, desks, links, [], "Players are named at the desk."))
        for name, content in output.tables_of(summaries, desks, delimiter).items():
            archive.writestr(name, content)
    return packed.getvalue()


def _downloads(desk: Desk) -> APIRouter:
    routes, delimiter = APIRouter(prefix="/api"), local_delimiter()

    @routes.get("/downloads/reports.zip")
    def reports() -> Response:
        return download(_all_reports(desk, delimiter), "reports.zip", "application/zip")

    @routes.get("/downloads/{name}")
    def table(name: str) -> Response:
        tables = output.tables_of([game.summary for game in desk.games], [desk.file], delimiter)
        return download(tables[name], name, "text/csv") if name in tables else not_found("file")

    return routes


def _organising(desk: Desk) -> APIRouter:
    routes = APIRouter(prefix="/api")
    actions: dict[str, Callable[[Said], str | None]] = {
        "look-again": lambda _: desk.look_again(),
        "undo": lambda said: desk.edits.history.undo(Seen(said.key or None)),
        "redo": lambda said: desk.edits.history.redo(Seen(said.key or None)),
        "put-back": lambda said: arranging.put_back(desk, said.photo),
        "time": lambda said: checking.call_time(desk, said.at_the_tables),
        "players": lambda said: players.set_players(desk, said.text, said.system, said.answers),
        "rename": lambda said: players.rename(desk, said.player, as_typed(said.text), said.answers),
        "pair": lambda said: rounds.pair(desk, said.after),
        "cancel": lambda said: rounds.cancel(desk, said.round),
        "result": lambda said: rounds.give_result(desk, said.round, said.table, said.winner, said.drawn),
        "clock": lambda said: rounds.set_clock(desk, said.minutes, said.run),
        "cards": lambda _: desk.keys.note(cards_at=desk.keys.address),
    }

    @routes.post("/rounds/{number}/tables/{table}/sheet")
    def sheet(number: int, table: int, body: Body) -> Response:
        with desk.changing:
            return as_json({"game": rounds.read_sheet(desk, number, table, body).id})

    @routes.get("/cards/{table}")
    def card(table: int) -> Response:
        return qr_code(link) if (link := desk.keys.card_link(table)) else not_found("card")

    @routes.get("/house-rules")
    def house_rules() -> Response:
        return as_json(presets.form_of(desk.file.house_rules or HouseRules()))

    @routes.post("/house-rules")
    def set_rules(body: Body) -> Response:
        with desk.changing:
            desk.set_rules(rules := presets.rules_from(parsed(body, dict[str, str | bool])))
        return as_json({"said": f"House rules: {presets.preset_of(rules).lower()}."})

    @routes.post("/{action}")
    def act(action: str, body: Body) -> Response:
        if action not in actions:
            return not_found("action")
        return _done(desk, lambda: actions[action](parsed(body or b"{}", Said)))

    return routes


def desk_app(desk: Desk, phones: Phones | None = None) -> ASGIApp:
    async def at_a_table(scope: Scope, receive: Receive, send: Send) -> None:
        table = desk.tables.get(number := scope["path_params"]["table"])
        refusal = Refusal(404, HAS_RESULT if table else UNOPENED if number in desk.unopened else NOBODY_HERE)
        is_open = table is not None and not table.session.pairing.has_result
        await (table.app if table and is_open else answer_to(scope, refusal))(scope, receive, send)

    app = new_app()
    app.mount("/table/{table:int}", at_a_table)
    add_pages(app, "desk.html")
    app.include_router(joining(desk.keys.access, phones))
    app.include_router(looking("/api/games/{game}", lambda request: desk.game(request.path_params["game"]).snapshot))
    app.include_router(following(Shown(desk), WAIT_STEP_S), prefix="/api")
    for routes in (_bringing_in, _checking, _downloads, _organising):
        app.include_router(routes(desk), dependencies=[Depends(desk.place.check)])
    return Guard(app, desk.keys.access)
