"""Starts the server, says where it is, and runs until it is stopped."""

import io
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import segno
import typer
from starlette.types import ASGIApp
from wakepy import keep

from referee.model.errors import BadRequest
from referee.vision.framing import Hints
from referee.web.app import make_app
from referee.web.camera import Camera
from referee.web.disputes import Disputes
from referee.web.game import GivenRules
from referee.web.guard import Access, new_token
from referee.web.listener import LEAVING_S, Listener
from referee.web.network import listening, port_of
from referee.web.phones import THIS_COMPUTER, Phones, addresses_for
from referee.web.session import Session
from referee.web.shelf import sole_use_of_games


@dataclass(frozen=True)
class Options:
    camera: str | None = None
    lan: bool = False
    address: str | None = None
    port: int | None = None
    new: bool = False
    browser: bool = True


@dataclass(frozen=True)
class Room:
    """A page and its routes, behind their guard."""

    app: ASGIApp
    close: Callable[[], None]  # lets go of the pages that are waiting for news


def _invite(access: Access, addresses: list[str], fingerprint: str) -> None:
    print("\nOn a phone on the same network, scan this:")
    segno.make(access.links["photos"], error="l").terminal(code := io.StringIO(), compact=True)
    for line in code.getvalue().splitlines():  # in its own colours, or a light terminal would invert it
        typer.secho(line, fg="bright_white", bg="black")
    print(f"  To look on and send photos: {access.links['photos']}")
    print(f"  To be the camera:           {access.links['camera']}")
    print("The phone will warn that the second is not private, because its certificate was made here and now, and")
    print(f"nobody vouches for it. Choose Advanced or Show Details, and go on. Its SHA-256 is\n  {fingerprint}")
    print("If the phone cannot connect, allow Python through this computer's firewall. On Windows, the Wi-Fi must also")
    print("be a Private network. Guest and school networks often keep devices apart: a phone's hotspot does not.")
    if addresses[1:]:
        print(f"Or try --address {' or '.join(addresses[1:])}.")


def _resume(session: Session, camera: Camera | None) -> None:
    try:
        session.resume()
    except BadRequest as error:
        print(f"Error: {error}", file=sys.stderr)
    if camera:
        camera.start(session)


def run(
    app: ASGIApp,
    listener: socket.socket,
    url: str | None,
    close: Callable[[], None],
    stopping: threading.Event | None = None,
) -> None:
    """Until Ctrl-C, or until `stopping` is set. `close` lets go of the pages that are waiting for news."""
    sys.stdout.flush()
    server = Listener(app, on_exit=close)
    if url:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    if stopping:
        threading.Thread(target=server.stop_at, args=(stopping,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listener])
    close()


@contextmanager
def running_table(
    folder: Path, hints: Hints, rules: GivenRules, options: Options, port: int, camera: Camera | None = None
) -> Iterator[tuple[Session, Phones]]:
    """Phones come in at `port`, or at the next that is free."""
    with sole_use_of_games(folder):
        access = Access(token=new_token(), trusts_this_computer=not options.lan)
        session, phones = Session(folder, hints, rules, options.new), Phones(access, port, options.address)
        phones.app = make_app(session, Disputes(session.shelf.home, hints), access, phones)
        phones.switch(options.lan)
        (resuming := threading.Thread(target=_resume, args=(session, camera), daemon=True)).start()
        try:
            yield session, phones
        finally:
            session.close()
            phones.close()
            resuming.join(LEAVING_S)
            if camera:
                camera.wait(LEAVING_S)


def serve(folder: Path, hints: Hints, rules: GivenRules, options: Options) -> None:
    if options.lan or options.address:
        addresses_for(options.address)  # so that a wrong one is refused before any folder is made
    camera = Camera(options.camera) if options.camera is not None else None
    with (
        listening(THIS_COMPUTER, options.port) as listener,
        running_table(folder, hints, rules, options, port_of(listener), camera) as (session, phones),
    ):
        url = f"http://{THIS_COMPUTER}:{port_of(listener)}/{f'?token={phones.access.token}' * options.lan}"
        print(f"The referee is at {url}\nThe game is kept in {session.game.folder}. Stop with Ctrl-C.")
        if options.lan:
            _invite(phones.access, phones.addresses, phones.fingerprint)
        with keep.presenting(on_fail="pass") if camera else nullcontext():  # a page that films holds its own screen
            run(phones.app, listener, url if options.browser else None, session.close)
