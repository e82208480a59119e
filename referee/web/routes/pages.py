"""The pages' own files, the starter maps, and how phones join."""

import io
from functools import cache
from importlib import resources

import segno
from fastapi import APIRouter, Request, Response
from msgspec import Struct

from referee.model.errors import BadRequest
from referee.setup import starter_maps
from referee.setup.sheets import PAPERS_MM
from referee.web.guard import Access, is_this_computer
from referee.web.phones import Phones
from referee.web.routes.answers import Body, as_json, not_found, parsed

MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class Switch(Struct, frozen=True):
    on: bool


@cache
def _files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in resources.files("referee.web").joinpath("static").iterdir()}


def qr_code(link: str) -> Response:
    segno.make(link, error="m").save(drawn := io.BytesIO(), kind="svg", scale=6, light="white")
    return Response(drawn.getvalue(), media_type=MEDIA_TYPES["svg"])


def pages(first: str) -> APIRouter:
    routes = APIRouter()

    @routes.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in _files():
            return not_found("file")
        return Response(_files()[name], media_type=MEDIA_TYPES.get(name.rpartition(".")[2]))

    @routes.get("/")
    async def first_page() -> Response:
        return await static(first)

    @routes.get("/maps/{name}.svg")
    def map_picture(name: str) -> Response:
        if name not in starter_maps.ROCKS_MM:
            return not_found("map")
        return Response(starter_maps.as_svg(name), media_type=MEDIA_TYPES["svg"])

    @routes.get("/maps/{paper}/{name}.pdf")
    def map_to_print(paper: str, name: str) -> Response:
        if name not in starter_maps.ROCKS_MM or paper not in PAPERS_MM:
            return not_found("map")
        return Response(starter_maps.as_pdf(name, PAPERS_MM[paper]), media_type="application/pdf")

    return routes


def joining(access: Access, phones: Phones | None) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/links")
    async def links() -> Response:
        return as_json(access.links)

    @routes.get("/qr/{link}")
    def code(link: str) -> Response:
        return qr_code(access.links[link]) if link in access.links else not_found("picture")

    @routes.get("/phones")
    async def state(request: Request) -> Response:
        may_switch = phones is not None and is_this_computer(request)
        return as_json({"links": access.links, "may_switch": may_switch, "fingerprint": phones and phones.fingerprint})

    @routes.post("/phones")
    def switch(request: Request, body: Body) -> Response:
        if phones is None or not is_this_computer(request):
            raise BadRequest("Phones are switched on and off at the computer that runs the referee.")
        phones.switch(parsed(body, Switch).on)
        return as_json({"said": ""})

    return routes
