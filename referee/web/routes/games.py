"""Looking at one game: its record, its pictures, its replay and its report."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response

from referee.report import web
from referee.report.gallery import gallery_of
from referee.report.summary import summary_of
from referee.web import crowding, pictures
from referee.web.routes.answers import as_json, download, picture
from referee.web.snapshot import Snapshot
from referee.web.view import replay_view


def report_of(game: Snapshot) -> bytes:
    """One file, to be sent to someone who has neither the photos nor the referee."""
    with tempfile.TemporaryDirectory() as scratch:
        gallery = gallery_of(game.record, game.match.sources, game.readings, Path(scratch), with_overlays=False)
    return web.game_page(game.record, summary_of(game.record), gallery)


def looking(prefix: str, game_of: Callable[[Request], Snapshot]) -> APIRouter:
    routes = APIRouter(prefix=prefix)

    @routes.get("/record")
    def record(request: Request) -> Response:
        return as_json(game_of(request).record)

    @routes.get("/replay")
    def replay(request: Request) -> Response:
        return as_json(replay_view(game_of(request)))

    @routes.get("/page/{photo}")
    def page(request: Request, photo: str, lie: str = "") -> Response:
        """The browser may keep it only if the address says how the page lies in the photo."""
        game = game_of(request)
        with crowding.drawing:
            return picture(pictures.page_picture(game, photo), is_for_good=bool(lie))

    @routes.get("/card/{key}")
    def card(request: Request, key: str, whole: bool = False) -> Response:
        game = game_of(request)
        with crowding.drawing:
            return picture(pictures.card_picture(game, key, whole))

    @routes.get("/report")
    def report(request: Request) -> Response:
        game = game_of(request)
        return download(report_of(game), f"{game.record.name.replace('/', ' ')}.html", "text/html")

    return routes
