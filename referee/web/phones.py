"""Letting phones in. Until they are switched on, nothing listens on the network."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack

from starlette.types import ASGIApp

from referee.model.errors import BadRequest
from referee.runtime.awake import kept_awake
from referee.web.certificate import self_signed
from referee.web.guard import LOOPBACK, Access
from referee.web.listener import Listener
from referee.web.network import lan_addresses, listening, port_of

THIS_COMPUTER = "127.0.0.1"


def addresses_for(chosen: str | None) -> list[str]:
    """The one that links should give comes first."""
    if chosen == THIS_COMPUTER:
        return [chosen]
    addresses = lan_addresses()
    if chosen is not None and chosen not in addresses:
        raise BadRequest(f"--address {chosen}: this computer's addresses are {', '.join(addresses) or 'none'}.")
    if not addresses:
        raise BadRequest("This computer is on no network. Join the same Wi-Fi as the phone.")
    return list(dict.fromkeys([chosen, *addresses] if chosen else addresses))


def _run_awake(listener: Listener, sockets: list[socket.socket]) -> None:
    """Nobody touches the laptop while a phone is the camera."""
    with kept_awake():
        listener.run(sockets)


class Phones:
    def __init__(self, access: Access, port: int, address: str | None, on_switch: Callable[[bool], None] | None = None):
        self._access, self._port, self._address, self._on_switch = access, port, address, on_switch
        self._listeners: list[Listener] = []
        self._switching = threading.Lock()
        self.app: ASGIApp | None = None  # set once it is made, since it holds the switch
        self.addresses: list[str] = []
        self.fingerprint = ""

    def switch(self, on: bool) -> None:
        with self._switching:
            if on and not self._listeners:
                self._listen()
            elif not on:
                self._access.hosts, self._access.links = LOOPBACK, {}
                while self._listeners:
                    self._listeners.pop().should_exit = True
            if self._on_switch:
                self._on_switch(on)

    def _listen(self) -> None:
        assert self.app is not None
        addresses, query = addresses_for(self._address), f"?token={self._access.token}"
        with ExitStack() as opened:

            def on_each(addresses: list[str], port: int) -> list[socket.socket]:
                return [opened.enter_context(listening(address, None, port)) for address in addresses]

            plain = on_each([address for address in addresses if address != THIS_COMPUTER], self._port)
            secure = on_each(addresses, self._port + 1)
            certificate, self.fingerprint = self_signed(LOOPBACK | set(addresses))
            opened.pop_all()
        self.addresses, self._access.hosts = addresses, LOOPBACK | set(addresses)
        self._access.links = {
            "photos": f"http://{addresses[0]}:{port_of(plain[0]) if plain else self._port}/{query}",
            "camera": f"https://{addresses[0]}:{port_of(secure[0])}/{query}#camera",
        }
        for sockets, key in ((plain, None), (secure, certificate)):
            if sockets:
                self._listeners.append(Listener(self.app, key))
                threading.Thread(target=_run_awake, args=(self._listeners[-1], sockets), daemon=True).start()
