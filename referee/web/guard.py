"""Who may talk to the server, and how much. Every request passes here first."""

import hmac
import html
import re
import secrets
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
MOST_CLIENTS, TOKEN_BYTES = 256, 16
FOR_ANYONE = frozenset({"/static/base.css", "/static/icon.svg"})  # what the page of a refusal needs
STALE_LINK = "This link is out of date. Scan the QR code again: the computer shows it under Phones."
WRONG_CARD = "This link is not for this table. Scan the QR code on the table's own card."
ORGANISER_ONLY = (
    "This is the organiser's desk. To play, scan the QR code on your table's card."
    " If you are the organiser, scan the one under Phones again: it is new at each start."
)
UNITS = (30, "GB"), (20, "MB"), (10, "kB")
REFUSAL_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Tanks referee</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/static/icon.svg">
<link rel="stylesheet" href="/static/base.css"><main class="refusal"><img src="/static/icon.svg" alt="">
<h1>{}.</h1><p>{}</p><p class="quiet">Nothing is lost: the game is kept on the computer.</p></main></html>"""
PAGE_POLICY = (
    "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
PDF_POLICY = "frame-ancestors 'none'"  # Safari holds its own PDF viewer, an object with inline styles, to the policy
HEADERS = {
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
FILES, LISTS = Limit(2 * 2**30, 100, 500), Limit(2**20, 10, 30)  # a desk's; only a file is too large to hold
UPLOADS = {"/api/frame": FRAMES, "/api/photo": PHOTOS, "/api/settle": PHOTOS}
AT_A_DESK = {"file": FILES, "players": LISTS, "move": LISTS, "sheet": PHOTOS}  # by the last word of the route
TABLE = re.compile(r"/table/\d+(?=/)")  # a desk's table, whose routes follow
TABLE_COOKIE_S = 30 * 86400  # a table's card is good for as long as the desk's folder


@dataclass
class Access:
    hosts: frozenset[str] = LOOPBACK
    token: str | None = None  # needed by every request, if there is one
    trusts_this_computer: bool = False  # which then needs no token
    plain_url: str | None = None  # where phones come in, while they are switched on
    secure_url: str | None = None
    table_tokens: dict[str, str] | None = None  # at a desk, by the start of the only paths that each opens

    @property
    def is_desk(self) -> bool:
        """Its `token` then opens everyone's games, and so never travels over plain HTTP."""
        return self.table_tokens is not None

    @property
    def links(self) -> dict[str, str]:
        if self.secure_url is None:
            return {}
        query = f"?token={self.token}"
        if self.is_desk:
            return {"organiser": f"{self.secure_url}{query}"}
        return {"photos": f"{self.plain_url}{query}", "camera": f"{self.secure_url}{query}#camera"}


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def this_computer_only() -> Access:
    """Nobody is told its token, unless phones are switched on with it."""
    return Access(token=new_token(), trusts_this_computer=True)


def is_this_computer(request: Request) -> bool:
    return request.client is not None and request.client.host in LOOPBACK


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._allowances: dict[tuple[str, str, Limit], tuple[float, float]] = {}  # what is left, and when that was

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, cookie = Request(scope, receive), None

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                is_pdf = headers.get("content-type") == "application/pdf"
                headers["content-security-policy"] = PDF_POLICY if is_pdf else PAGE_POLICY
                headers.setdefault("cache-control", "no-cache")
                if cookie:
                    headers.append("set-cookie", cookie)
            await send(message)

        try:
            self._check_origin(request)
            table = found[0] if (found := TABLE.match(scope["path"])) else ""
            cookie, limit = self._check_token(request, table), self._limit_of(request, table)
            self._check_rate(request, table, limit)
            _check_stated_size(request, limit)
            unread: list[Message] = []
            if limit is not FILES:
                unread.append({"type": "http.request", "body": await _body(request, limit)})
        except Refusal as refusal:
            await answer_to(scope, refusal)(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        else:

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, receive_again, send_guarded)

    def admits(self, scope: Scope) -> bool:
        """By who is asking, whatever they ask for."""
        try:
            self._check_origin(request := Request(scope))
            self._check_token(request, "")
        except Refusal:
            return False
        return True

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

    def _check_token(self, request: Request, table: str) -> str | None:
        """The cookie to set, if a token came in the address."""
        access = self._access
        if access.token is None or request.scope["path"] in FOR_ANYONE:
            return None
        name = f"referee-{(request.scope.get('server') or ('', 0))[1]}"  # cookies are shared between a host's ports
        if request.scope["scheme"] == "https":
            keys = [(name, access.token, "Path=/; Secure")]
        else:
            keys = [] if access.is_desk else [(name, access.token, "Path=/")]
        if token := (access.table_tokens or {}).get(table):
            keys.append((f"{name}-table", token, f"Path={table}/; Max-Age={TABLE_COOKIE_S}"))
        for cookie, token, scope in keys:
            if hmac.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
                return f"{cookie}={token}; {scope}; HttpOnly; SameSite=Lax"
        if any(hmac.compare_digest(request.cookies.get(key[0], "").encode(), key[1].encode()) for key in keys):
            return None
        if access.trusts_this_computer and is_this_computer(request):
            return None
        raise Refusal(401, STALE_LINK if not access.is_desk else WRONG_CARD if table else ORGANISER_ONLY)

    def _limit_of(self, request: Request, table: str) -> Limit:
        path = request.scope["path"].removeprefix(table)
        if request.method in ("GET", "HEAD"):
            return LOOKING
        if self._access.is_desk and not table:
            return AT_A_DESK.get(path.rpartition("/")[2], ACTIONS)
        return UPLOADS.get(path, ACTIONS)

    def _check_rate(self, request: Request, table: str, limit: Limit) -> None:
        key, now_s = (request.client.host if request.client else "", table, limit), time.monotonic()
        left, then_s = self._allowances.pop(key, (limit.burst, now_s))
        left = min(limit.burst, left + (now_s - then_s) * limit.per_s)
        self._allowances[key] = left - (left >= 1), now_s
        if len(self._allowances) > MOST_CLIENTS:
            del self._allowances[next(iter(self._allowances))]
        if left < 1:
            raise Refusal(429, "Too many at once. Wait a moment, and try again.")


def _too_large(limit: Limit) -> Refusal:
    size, unit = next(
        (limit.most_bytes >> bits, unit) for bits, unit in UNITS if limit.most_bytes >> bits or bits == 10
    )
    return Refusal(413, f"That is too large: the limit is {size} {unit}.")


def _check_stated_size(request: Request, limit: Limit) -> None:
    stated = request.headers.get("content-length", "")
    if stated.isdecimal() and int(stated) > limit.most_bytes:
        raise _too_large(limit)
    if limit is FILES and (not stated.isdecimal() or "transfer-encoding" in request.headers):
        raise Refusal(411, "A file must be sent with its length.")


async def _body(request: Request, limit: Limit) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit.most_bytes:
            raise _too_large(limit)
    return bytes(body)


def answer_to(scope: Scope, refusal: Refusal) -> Response:
    headers = {"retry-after": "2"} if refusal.status == 429 else {}
    if "/api/" in scope["path"]:
        return JSONResponse({"error": refusal.reason}, refusal.status, headers)
    title, _, remedy = html.escape(refusal.reason).partition(". ")
    return HTMLResponse(REFUSAL_PAGE.format(title.rstrip("."), remedy), refusal.status, headers)
