"""Settling one shot."""

from collections.abc import Callable

from fastapi import APIRouter, Response

from referee.model.house_rules import HouseRules
from referee.web import pictures
from referee.web.disputes import Disputes
from referee.web.routes.answers import Body, as_json, picture


def settling(disputes: Disputes, rules: Callable[[], HouseRules]) -> APIRouter:
    routes = APIRouter(prefix="/api/settle")

    @routes.get("")
    def settled() -> Response:
        return as_json(disputes.settled())

    @routes.post("")
    def add(body: Body, on_show: str = "") -> Response:
        return strokes(disputes.add(body, on_show))

    @routes.get("/{photo}")
    def strokes(photo: str) -> Response:
        return as_json(disputes.strokes(photo, rules()))

    @routes.get("/{photo}/page")
    def page(photo: str, lie: str = "") -> Response:
        return picture(pictures.page_picture(disputes.ruled(photo, rules()), photo), is_for_good=bool(lie))

    @routes.get("/{photo}/{shot}")
    def call(photo: str, shot: int) -> Response:
        return as_json(disputes.call(photo, rules(), shot))

    @routes.post("/{photo}/{shot}")
    def keep(photo: str, shot: int) -> Response:
        return as_json(disputes.keep(photo, rules(), shot))

    @routes.get("/{photo}/{shot}/{key}")
    def card(photo: str, shot: int, key: str, whole: bool = False) -> Response:
        return picture(pictures.card_picture(disputes.ruled(photo, rules(), shot), key, whole, "Shot"))

    return routes
