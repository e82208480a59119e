"""Who may talk to the server, and how much. Every request passes here first."""

import hmac
import html
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
MOST_CLIENTS = 256
FOR_ANYONE = frozenset({"/static/base.css", "/static/icon.svg"})  # what the page of a refusal needs
STALE_LINK = "This link is out of date. Scan the QR code again: the computer shows it under Phones."
REFUSAL_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Tanks referee</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/static/icon.svg">
<link rel="stylesheet" href="/static/base.css"><body class="refusal"><img src="/static/icon.svg" alt="">
<h1>{}.</h1><p>{}</p><p class="quiet">Nothing is lost: the game is kept on the computer.</p></body></html>"""
HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


@dataclass(frozen=True)
class Limit:
    most_bytes: int
    per_s: float
    burst: int


FRAMES, PHOTOS = Limit(8 * 2**20, 30, 30), Limit(40 * 2**20, 0.5, 10)
ACTIONS, LOOKING = Limit(4 * 2**10, 10, 30), Limit(0, 100, 300)
UPLOADS = {"/api/frame": FRAMES, "/api/photo": PHOTOS, "/api/settle": PHOTOS}


@dataclass
class Access:
    hosts: frozenset[str] = LOOPBACK
    token: str | None = None  # needed by every request, if there is one
    trusts_this_computer: bool = False  # which then needs no token
    links: dict[str, str] = field(default_factory=dict)  # for phones: "photos" over HTTP and "camera" over HTTPS


def is_this_computer(request: Request) -> bool:
    return request.client is not None and request.client.host in LOOPBACK


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._allowances: dict[tuple[str, Limit], tuple[float, float]] = {}  # what is left, and when that was

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, cookie = Request(scope, receive), None

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("cache-control", "no-cache")
                if cookie:
                    headers.append("set-cookie", cookie)
            await send(message)

        try:
            self._check_origin(request)
            cookie = self._check_token(request)
            limit = LOOKING if request.method in ("GET", "HEAD") else UPLOADS.get(scope["path"], ACTIONS)
            self._check_rate(request, limit)
            unread: list[Message] = [{"type": "http.request", "body": await _body(request, limit)}]
        except Refusal as refusal:
            await _answer(scope, refusal)(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        else:

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, receive_again, send_guarded)

    def _check_origin(self, request: Request) -> None:
        """The Host stops a site that points its own name at this computer; the Origin, one that just posts to it."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            name = None if "@" in host else urlsplit(f"//{host}").hostname
        except ValueError:
            name = None
        if name not in self._access.hosts:
            raise Refusal(403, "This server does not answer to that name. Use the address that the referee printed.")
        is_embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            request.headers.get("sec-fetch-dest") != "document"
        )
        if is_embedded or (origin is not None and origin != f"{request.scope['scheme']}://{host}"):
            raise Refusal(403, "Requests from other sites are refused.")

    def _check_token(self, request: Request) -> str | None:
        """The cookie to set, if the token came in the address."""
        token = self._access.token
        if token is None or request.scope["path"] in FOR_ANYONE:
            return None
        name = f"referee-{(request.scope.get('server') or ('', 0))[1]}"  # cookies are shared between a host's ports
        if hmac.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
            return f"{name}={token}; Path=/; HttpOnly; SameSite=Lax"
        if hmac.compare_digest(request.cookies.get(name, "").encode(), token.encode()):
            return None
        if self._access.trusts_this_computer and is_this_computer(request):
            return None
        raise Refusal(401, STALE_LINK)

    def _check_rate(self, request: Request, limit: Limit) -> None:
        key, now_s = (request.client.host if request.client else "", limit), time.monotonic()
        left, then_s = self._allowances.pop(key, (limit.burst, now_s))
        left = min(limit.burst, left + (now_s - then_s) * limit.per_s)
        self._allowances[key] = left - (left >= 1), now_s
        if len(self._allowances) > MOST_CLIENTS:
            del self._allowances[next(iter(self._allowances))]
        if left < 1:
            raise Refusal(429, "Too many at once. Wait a moment, and try again.")


async def _body(request: Request, limit: Limit) -> bytes:
    size = f"{limit.most_bytes >> 20} MB" if limit.most_bytes >> 20 else f"{limit.most_bytes >> 10} kB"
    too_large, stated = (
        Refusal(413, f"That is too large: the limit is {size}."),
        request.headers.get("content-length", ""),
    )
    if stated.isdecimal() and int(stated) > limit.most_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit.most_bytes:
            raise too_large
    return bytes(body)


def _answer(scope: Scope, refusal: Refusal) -> Response:
    headers = {"retry-after": "2"} if refusal.status == 429 else {}
    if scope["path"].startswith("/api/"):
        return JSONResponse({"error": refusal.reason}, refusal.status, headers)
    title, _, remedy = html.escape(refusal.reason).partition(". ")
    return HTMLResponse(REFUSAL_PAGE.format(title.rstrip("."), remedy), refusal.status, headers)
