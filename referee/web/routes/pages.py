"""The pages' own files, the starter maps, and how phones join."""

import io
import mimetypes
from pathlib import Path
from urllib.parse import urldefrag

import segno
from fastapi import APIRouter, FastAPI, Request, Response
from msgspec import Struct
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from referee.model.errors import BadRequest
from referee.setup import starter_maps
from referee.setup.sheets import PAPERS_MM
from referee.web.guard import Access, is_this_computer
from referee.web.phones import Phones
from referee.web.routes.answers import Body, as_json, not_found, parsed

STATIC = Path(__file__).parents[1] / "static"
MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class Switch(Struct, frozen=True):
    on: bool


class Joining(Struct, frozen=True):
    links: dict[str, str]
    may_switch: bool
    fingerprint: str | None


def qr_code(link: str) -> Response:
    segno.make(link, error="m").save(drawn := io.BytesIO(), kind="svg", scale=6, light="white")
    return Response(drawn.getvalue(), media_type=MEDIA_TYPES["svg"])


def add_pages(app: FastAPI, first: str) -> None:
    for suffix, media_type in MEDIA_TYPES.items():  # Windows' registry may call a script plain text, which none runs
        mimetypes.add_type(media_type, f".{suffix}")
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    async def first_page() -> Response:
        return FileResponse(STATIC / first)

    @app.get("/maps/{name}.svg")
    def map_picture(name: str) -> Response:
        if name not in starter_maps.ROCKS_MM:
            return not_found("map")
        return Response(starter_maps.as_svg(name), media_type=MEDIA_TYPES["svg"])

    @app.get("/maps/{paper}/{name}.pdf")
    def map_to_print(paper: str, name: str) -> Response:
        if name not in starter_maps.ROCKS_MM or paper not in PAPERS_MM:
            return not_found("map")
        return Response(starter_maps.as_pdf(name, PAPERS_MM[paper]), media_type="application/pdf")


def joining(access: Access, phones: Phones | None) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/qr/{link}")
    def code(link: str, game: int | None = None) -> Response:
        """With a `game`, the link opens that game of TANK!"""
        if (address := access.links.get(link)) is None:
            return not_found("picture")
        return qr_code(address if game is None else f"{urldefrag(address).url}#game/{game}")

    @routes.get("/phones")
    async def state(request: Request) -> Response:
        may_switch = phones is not None and is_this_computer(request)
        return as_json(Joining(access.links, may_switch, phones.fingerprint if phones else None))

    @routes.post("/phones")
    def switch(request: Request, body: Body) -> Response:
        if phones is None or not is_this_computer(request):
            raise BadRequest("Phones are switched on and off at the computer that runs the referee.")
        phones.switch(parsed(body, Switch).on)
        return as_json({"said": ""})

    return routes
