"""What every route shares: reading a request, and the kinds of answer."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from referee.model.errors import BadRequest, UnusablePhoto
from referee.web.asking import Question
from referee.web.session import OtherCamera

FOR_GOOD = {"cache-control": "private, max-age=86400, immutable"}  # of a picture whose address names its content

T = TypeVar("T")


async def _content(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_content)]


def as_json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def not_found(what: str) -> Response:
    return as_json({"error": f"There is no such {what}."}, 404)


def parsed(content: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadRequest(f"The request makes no sense: {error}.") from None


def picture(content: bytes | None, is_for_good: bool = True) -> Response:
    if content is None:
        return not_found("picture")
    return Response(content, headers=FOR_GOOD if is_for_good else {}, media_type="image/jpeg")


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(content, headers={"content-disposition": disposition}, media_type=media_type)


def _failing_with(status: int, reason: str = "") -> Callable[[Request, Exception], Any]:
    return lambda _, error: as_json({"error": reason or str(error)}, status)


def _asking(_: Request, error: Exception) -> Response:
    assert isinstance(error, Question)
    return as_json({"error": str(error), "choices": error.choices}, 409)


def new_app() -> FastAPI:
    """With no routes yet. What a user did wrong is answered with its reason."""
    app = FastAPI(openapi_url=None)
    app.add_exception_handler(Question, _asking)
    app.add_exception_handler(BadRequest, _failing_with(400))
    app.add_exception_handler(RequestValidationError, _failing_with(400, "The request makes no sense."))
    app.add_exception_handler(OtherCamera, _failing_with(409, "Another camera has taken over."))
    app.add_exception_handler(UnusablePhoto, _failing_with(422))
    return app
