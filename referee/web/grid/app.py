"""The TANK! page and its routes. Every address in it is relative, so it may be mounted anywhere, behind a guard."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from fastapi import APIRouter, FastAPI, Response
from msgspec import Struct

from referee.grid import rules
from referee.grid.board import SIDES, Board, Cell, Side
from referee.grid.openings import OPENINGS
from referee.grid.paper_game import PaperGame
from referee.grid.screen_game import Computer, ScreenGame
from referee.model.errors import BadRequest
from referee.web.fingerprint import key_of
from referee.web.grid.photos import Upload, board_picture
from referee.web.grid.shelf import Game, GridShelf
from referee.web.grid.views import Listed, Option, PaperView, ScreenView, listed, view_of
from referee.web.guard import Access
from referee.web.phones import Phones
from referee.web.routes.answers import Body, as_json, new_app, not_found, parsed, picture
from referee.web.routes.pages import add_pages, joining

GAMES_LISTED = 12

AnyGame = TypeVar("AnyGame", ScreenGame, PaperGame)


class NewGame(Struct, frozen=True):
    board: str | int  # the name of an opening, or the number of a paper game
    first: Side
    computer: Computer | None = None


class Fix(Struct, frozen=True):
    photo: int
    cell: Cell
    symbol: Literal["X", "O", "*", "."]


class Lobby(Struct, frozen=True):
    boards: dict[str, tuple[str, ...]]
    games: list[Listed]


class Answer(Struct, frozen=True):
    view: ScreenView | PaperView | None  # None if the page has it already
    waiting: str = ""  # why the camera's frame was not taken for a turn


def _as(kind: type[AnyGame], game: Game) -> AnyGame:
    if not isinstance(game, kind):
        raise BadRequest("That cannot be done in this kind of game.")
    return game


def _starting(shelf: GridShelf) -> APIRouter:
    routes = APIRouter(prefix="/api")

    def entry(number: int, time_s: float) -> Listed:
        try:
            return listed(number, time_s, shelf.read(number))
        except BadRequest:  # opening it says why
            return Listed(number=number, time_s=time_s, title=f"Game {number}", standing="It cannot be opened.")

    def board_called(name: str | int) -> Board:
        if isinstance(name, str):
            if name not in OPENINGS:
                raise BadRequest("There is no such board.")
            return OPENINGS[name]
        steps = _as(PaperGame, shelf.read(name)).steps()
        if not steps or not all(steps[-1].seen.board.holding(side) for side in SIDES):
            raise BadRequest("Both sides need a tank on the board to play on.")
        if outcome := rules.outcome_of(steps[-1].seen.board):
            raise BadRequest(f"That game is over. {outcome}")
        return steps[-1].seen.board

    @routes.get("/lobby")
    def lobby() -> Response:
        games = [entry(*game) for game in shelf.last_played()[:GAMES_LISTED]]
        return as_json(Lobby({name: board.rows for name, board in OPENINGS.items()}, games))

    @routes.post("/new-on-screen")
    def new_on_screen(body: Body) -> Response:
        wanted = parsed(body, NewGame)
        game = ScreenGame(board_called(wanted.board), wanted.first, wanted.computer, secrets.randbits(32))
        return as_json({"number": shelf.add(game)})

    @routes.post("/new-on-paper")
    def new_on_paper() -> Response:
        for number, _ in shelf.last_played()[:1]:
            with suppress(BadRequest):
                if shelf.read(number) == PaperGame():  # it never got a photo
                    return as_json({"number": number})
        return as_json({"number": shelf.add(PaperGame())})

    return routes


def _photographing(shelf: GridShelf) -> APIRouter:
    routes = APIRouter(prefix="/api")

    def add(number: int, content: bytes, is_unasked: bool) -> Response:
        _as(PaperGame, shelf.read(number))
        upload, waiting = Upload.of(content), ""

        def with_upload(stored: Game) -> Game:
            nonlocal waiting
            photo = upload.as_next_of(game := _as(PaperGame, stored), is_unasked)
            if game.photos and game.photos[-1].id == photo.id:  # a phone sends it again if the answer is lost
                return game
            game, waiting = game.with_glimpse(photo) if is_unasked else (game.with_photo(photo), "")
            if photo in game.photos:
                upload.keep(photo, shelf.folder(number))
            return game

        return as_json(Answer(view_of(shelf.change(number, with_upload)), waiting))

    @routes.post("/photo")
    def photo(game: int, body: Body) -> Response:
        return add(game, body, is_unasked=False)

    @routes.post("/frame")
    def frame(game: int, body: Body) -> Response:
        return add(game, body, is_unasked=True)

    @routes.get("/picture/{game}/{photo_id}")
    def straightened(game: int, photo_id: str, quarters: int = 0) -> Response:
        found = next((photo for photo in _as(PaperGame, shelf.read(game)).photos if photo.id == photo_id), None)
        return picture(board_picture(shelf.folder(game), found, quarters % 4) if found else None)

    return routes


def _fixed(game: Game, body: bytes) -> Game:
    fix = parsed(body, Fix)
    return _as(PaperGame, game).fixed(fix.photo, fix.cell, fix.symbol)


ACTIONS: dict[str, Callable[[Game, bytes], Game]] = {
    "play": lambda game, body: _as(ScreenGame, game).played(parsed(body, Option).action()),
    "answer": lambda game, _: _as(ScreenGame, game).answered(),
    "resign": lambda game, _: _as(ScreenGame, game).resigned(),
    "draw": lambda game, _: _as(ScreenGame, game).drawn(),
    "undo": lambda game, _: game.undone(),
    "fix": _fixed,
}


def _playing(shelf: GridShelf) -> APIRouter:
    """It answers every other POST, so it goes last."""
    routes = APIRouter(prefix="/api")

    @routes.get("/state")
    def state(game: int, key: str = "") -> Response:
        now = shelf.read(game)
        return as_json(Answer(None if key_of(now) == key else view_of(now)))

    @routes.post("/{action}")
    def act(action: str, game: int, key: str, body: Body) -> Response:
        """`key` names the position that was tapped, so that a second tap, or a second device, does nothing more."""

        def if_unchanged(now: Game) -> Game:
            if key_of(now) != key and action != "answer":
                raise BadRequest("The game has just changed. Look again.")
            return ACTIONS[action](now, body)

        return as_json(Answer(view_of(shelf.change(game, if_unchanged)))) if action in ACTIONS else not_found("action")

    return routes


def grid_app(folder: Path, phones: Phones | None = None) -> FastAPI:
    """It keeps its games in `folder`, which is made with the first. Photos come to /api/photo and /api/frame."""
    app, shelf = new_app(), GridShelf(folder)
    add_pages(app, "grid.html")
    app.include_router(joining(phones.access if phones else Access(), phones))
    for routes in (_starting, _photographing, _playing):
        app.include_router(routes(shelf))
    return app
