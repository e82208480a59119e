"""The routes. docs/live.md lists them."""

import asyncio
import io
import time
from collections.abc import Callable
from importlib import resources
from typing import Annotated, Any, TypeVar

import msgspec
import segno
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from msgspec import Meta, Struct
from starlette.types import ASGIApp

from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.record import Correction
from referee.vision.page.outline import shrunk
from referee.web import decisions, pictures
from referee.web.camera import frame_from
from referee.web.disputes import Disputes
from referee.web.game import LiveGame, Snapshot
from referee.web.guard import Access, Guard
from referee.web.session import OtherCamera, Session
from referee.web.view import key_of

LONGEST_WAIT_S, WAIT_STEP_S = 15.0, 0.02
PREVIEW_PX = 640
MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
FOR_GOOD = {"cache-control": "private, max-age=86400, immutable"}  # of a picture whose address names its content

T = TypeVar("T")


class SideName(Struct, frozen=True):
    side: str
    name: Annotated[str, Meta(max_length=24)]


class CameraClaim(Struct, frozen=True):
    id: Annotated[str, Meta(max_length=40)]
    name: Annotated[str, Meta(max_length=80)]


async def _content(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_content)]


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _parsed(content: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadRequest(f"The request makes no sense: {error}.") from None


def _picture(content: bytes | None, headers: dict[str, str] = FOR_GOOD) -> Response:
    if content is None:
        return _json({"error": "There is no such picture."}, 404)
    return Response(content, headers=headers, media_type="image/jpeg")


def _add_page(app: FastAPI, access: Access) -> None:
    files = {file.name: file.read_bytes() for file in resources.files("referee.web").joinpath("static").iterdir()}

    @app.get("/")
    @app.get("/static/{name}")
    async def static(name: str = "index.html") -> Response:
        if name not in files:
            return _json({"error": "There is no such file."}, 404)
        return Response(files[name], media_type=MEDIA_TYPES.get(name.rpartition(".")[2]))

    @app.get("/api/links")
    async def links() -> Response:
        return _json(access.links)

    @app.get("/api/qr/{link}")
    def qr_code(link: str) -> Response:
        if link not in access.links:
            return _picture(None)
        segno.make(access.links[link], error="m").save(drawn := io.BytesIO(), kind="svg", scale=6, light="white")
        return Response(drawn.getvalue(), media_type=MEDIA_TYPES["svg"])


def _add_looking(app: FastAPI, session: Session) -> None:
    @app.get("/api/state")
    async def state(since: str = "", game: str = "") -> Response:
        """Waits until the state is no longer `since`. The game is left out if the page already has it."""
        deadline_s = time.monotonic() + LONGEST_WAIT_S
        while True:
            now = session.state()
            key = key_of(now | {"game": now["game"]["key"]})
            if key != since or session.is_closed or time.monotonic() > deadline_s:
                return _json(now | {"key": key} | ({"game": None} if now["game"]["key"] == game else {}))
            await asyncio.sleep(WAIT_STEP_S)

    @app.get("/api/record")
    def record() -> Response:
        return _json(session.game.now.record)

    @app.get("/api/page/{photo}")
    def page(photo: str) -> Response:
        return _picture(pictures.page_picture(session.game.now, photo))

    @app.get("/api/card/{key}")
    def card(key: str, whole: bool = False) -> Response:
        return _picture(pictures.card_picture(session.game.now, key, whole))

    @app.get("/api/preview")
    def preview() -> Response:
        frame = session.last_frame
        return _picture(pictures.jpeg(shrunk(frame.work, PREVIEW_PX), 70), {}) if frame else Response(status_code=204)


def _add_playing(app: FastAPI, session: Session) -> None:
    def correcting(kind: type[T], correction: Callable[[Snapshot, T], Correction]) -> Callable[[bytes], str]:
        return lambda body: session.act(lambda game: game.correct(correction(game.now, _parsed(body, kind))))

    def name_side(body: bytes) -> str:
        said = _parsed(body, SideName)
        return session.act(lambda game: game.name_side(said.side, said.name))

    def use_camera(body: bytes) -> str:
        said = _parsed(body, CameraClaim)
        session.use_camera(said.id, said.name)
        return ""

    actions: dict[str, Callable[[bytes], str]] = {
        "photo": session.add_photo,
        "camera": use_camera,
        "name": name_side,
        "overrule": correcting(decisions.Overrule, decisions.overruling),
        "dismiss": correcting(decisions.Dismiss, decisions.dismissal),
        "tank": correcting(decisions.FixTank, decisions.tank_fix),
        "start": lambda _: session.act(LiveGame.start),
        "undo": lambda _: session.act(LiveGame.undo),
        "rule-now": lambda _: session.rule_now(),
        "new-game": lambda _: session.new_game(),
    }

    @app.post("/api/frame")
    def frame(camera: str, body: Body) -> Response:
        session.see(camera, frame_from(body, time.monotonic()))
        return _json({})

    @app.post("/api/{action}")
    def act(action: str, body: Body) -> Response:
        if action not in actions:
            return _json({"error": "There is no such action."}, 404)
        return _json({"said": actions[action](body)})


def _add_settling(app: FastAPI, disputes: Disputes) -> None:
    @app.post("/api/settle")
    def settle(body: Body) -> Response:
        return _json(disputes.add(body))

    @app.get("/api/settle/{photo}/page")
    def page(photo: str) -> Response:
        return _picture(pictures.page_picture(disputes.ruled(photo), photo))

    @app.get("/api/settle/{photo}/{shot}")
    def call(photo: str, shot: int) -> Response:
        return _json(disputes.call(photo, shot))

    @app.get("/api/settle/{photo}/{shot}/{key}")
    def card(photo: str, shot: int, key: str, whole: bool = False) -> Response:
        return _picture(pictures.card_picture(disputes.ruled(photo, shot), key, whole, "Shot"))


def _failing_with(status: int, reason: str = "") -> Callable[[Request, Exception], Any]:
    return lambda _, error: _json({"error": reason or str(error)}, status)


def make_app(session: Session, disputes: Disputes, access: Access) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.add_exception_handler(BadRequest, _failing_with(400))
    app.add_exception_handler(RequestValidationError, _failing_with(400, "The request makes no sense."))
    app.add_exception_handler(OtherCamera, _failing_with(409, "Another camera has taken over."))
    app.add_exception_handler(UnusablePhoto, _failing_with(422))
    _add_page(app, access)
    _add_looking(app, session)
    _add_settling(app, disputes)
    _add_playing(app, session)
    return Guard(app, access)
