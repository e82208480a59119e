"""Starts the server, says where it is, and runs until it is stopped."""

import secrets
import socket
import sys
import tempfile
import threading
import webbrowser
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import segno
import uvicorn
from starlette.types import ASGIApp

from referee.io import store
from referee.model.errors import BadRequest
from referee.vision.framing import Hints
from referee.web.app import make_app
from referee.web.camera import Camera
from referee.web.certificate import self_signed
from referee.web.disputes import Disputes
from referee.web.game import GivenRules
from referee.web.guard import LOOPBACK, Access
from referee.web.network import lan_addresses, listening
from referee.web.session import Session, home_of

TOKEN_BYTES = 16
LEAVING_S = 3


@dataclass(frozen=True)
class Options:
    camera: str | None = None
    lan: bool = False
    address: str | None = None
    port: int | None = None
    new: bool = False
    browser: bool = True


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, session: Session, certificate: bytes | None = None) -> None:
        self._session = session
        with tempfile.TemporaryDirectory() as folder:  # OpenSSL reads keys only from files
            file = Path(folder) / "key.pem"
            file.write_bytes(certificate or b"")
            config = uvicorn.Config(
                app,
                ssl_certfile=file if certificate else None,
                log_level="error",
                access_log=False,  # it would hold the token
                proxy_headers=False,
                server_header=False,
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=LEAVING_S,
            )
            config.load()
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._session.is_closed = True  # lets go of the pages that are waiting for news
        super().handle_exit(sig, frame)


def _addresses(chosen: str | None) -> list[str]:
    addresses = lan_addresses()
    if chosen is not None and chosen not in [*addresses, "127.0.0.1"]:
        raise BadRequest(f"--address {chosen}: this computer's addresses are {', '.join(addresses) or 'none'}.")
    if chosen is None and not addresses:
        raise BadRequest("--lan: this computer is on no network. Join the same Wi-Fi as the phone.")
    return list(dict.fromkeys([chosen, *addresses] if chosen else addresses))


def _port(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])


def _invite(access: Access, addresses: list[str], fingerprint: str) -> None:
    print("\nOn a phone on the same network, scan this:")
    with suppress(UnicodeError):
        segno.make(access.links["photos"], error="l").terminal(sys.stdout, compact=True)
    print(f"  To look on and send photos: {access.links['photos']}")
    print(f"  To be the camera:           {access.links['camera']}")
    print("The phone will warn that the second is not private, because its certificate was made here and now, and")
    print(f"nobody vouches for it. Choose Advanced or Show Details, and go on. Its SHA-256 is\n  {fingerprint}")
    if addresses[1:]:
        print(f"If the phone cannot connect, try --address {' or '.join(addresses[1:])}.")


def _resume(session: Session, camera: Camera | None) -> None:
    try:
        session.resume()
    except BadRequest as error:
        print(f"Error: {error}", file=sys.stderr)
    if camera:
        camera.start(session)


def serve(folder: Path, hints: Hints, rules: GivenRules, options: Options) -> None:
    if options.address and not options.lan:
        raise BadRequest("--address is for phones, so it needs --lan.")
    addresses = _addresses(options.address) if options.lan else []
    camera = Camera(options.camera) if options.camera is not None else None
    with ExitStack() as stack:
        interface = "0.0.0.0" if options.lan else "127.0.0.1"
        plain, access, query = stack.enter_context(listening(interface, options.port)), Access(), ""
        if options.lan:
            secure = stack.enter_context(listening(interface, None, _port(plain) + 1))
            query = f"?token={(token := secrets.token_urlsafe(TOKEN_BYTES))}"
            links = {
                "photos": f"http://{addresses[0]}:{_port(plain)}/{query}",
                "camera": f"https://{addresses[0]}:{_port(secure)}/{query}#camera",
            }
            access = Access(LOOPBACK | set(addresses), token, links)
        stack.enter_context(store.sole_use_of(home_of(folder)))
        session = Session(folder, hints, rules, options.new)
        app = make_app(session, Disputes(hints, session.game.settings.house_rules), access)
        url = f"http://127.0.0.1:{_port(plain)}/{query}"
        print(f"The referee is at {url}\nThe game is kept in {session.game.folder}. Stop with Ctrl-C.")
        if options.lan:
            certificate, fingerprint = self_signed(access.hosts)
            threading.Thread(target=_Server(app, session, certificate).run, args=([secure],), daemon=True).start()
            _invite(access, addresses, fingerprint)
        sys.stdout.flush()
        (resuming := threading.Thread(target=_resume, args=(session, camera), daemon=True)).start()
        if options.browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            _Server(app, session).run([plain])
        session.is_closed = True
        resuming.join(LEAVING_S)
        if camera:
            camera.wait(LEAVING_S)
