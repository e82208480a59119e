"""The home page's routes, and the way through to its rooms. All of this is for the computer that runs it.

Phones never come here: a room's own listeners serve that room alone, at the root of their address.
"""

from collections.abc import Callable

import typer
from fastapi import FastAPI, Response
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.io.files import printable
from referee.model.errors import BadRequest
from referee.web.guard import Guard, Refusal, answer_to, this_computer_only
from referee.web.home.folders import Folder, described, folder_at, listing
from referee.web.home.icon import NAME, add_icon
from referee.web.home.rooms import Rooms
from referee.web.routes.answers import Body, as_json, new_app, parsed
from referee.web.routes.pages import add_pages


class HomeView(Struct, frozen=True):
    folder: str
    others: dict[str, Folder]  # by address


class Place(Struct, frozen=True):
    at: str


def _own_routes(rooms: Rooms, stop: Callable[[], None]) -> FastAPI:
    app = new_app()
    add_pages(app, "home.html")

    @app.get("/api/home")
    def home() -> Response:
        others = {address: described(folder) for address, folder in rooms.others.items()}
        return as_json(HomeView(printable(str(rooms.home)), others))

    @app.post("/api/look")
    def look(body: Body) -> Response:
        return as_json(listing(folder_at(parsed(body, Place).at)))

    @app.post("/api/open")
    def open_folder(body: Body) -> Response:
        return as_json({"address": rooms.add(folder_at(parsed(body, Place).at))})

    @app.post("/api/forget")
    def forget(body: Body) -> Response:
        rooms.forget(parsed(body, Place).at)
        return as_json({"said": "It is off the list. Nothing is deleted."})

    @app.post("/api/show-folder")
    def show_folder() -> Response:
        if typer.launch(str(rooms.home)):
            raise BadRequest("No window could be opened on the folder.")
        return as_json({})

    @app.post("/api/icon")
    async def icon() -> Response:
        add_icon(rooms.home)
        return as_json({"said": f"“{NAME}” is on your desktop. Next time, double-click it."})

    @app.post("/api/quit")
    async def quit_all() -> Response:
        stop()
        return as_json({})

    return app


def home_app(rooms: Rooms, stop: Callable[[], None]) -> ASGIApp:
    access = this_computer_only()
    home = Guard(_own_routes(rooms, stop), access)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        address, slash, rest = scope["path"].removeprefix("/").partition("/")
        target: ASGIApp = home
        if rooms.has(address) and home.admits(scope):  # before a visit can open anything
            try:
                if not slash:
                    target = Guard(RedirectResponse(f"/{address}/"), access)
                else:
                    target = rooms.if_open(address) or await run_in_threadpool(rooms.opened, address)
                    scope = {**scope, "path": f"/{rest}"}
            except BadRequest as error:
                target = Guard(answer_to(scope, Refusal(409, f"That cannot be opened. {error}")), access)
        await target(scope, receive, send)

    return app
