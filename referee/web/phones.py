"""Letting phones in. Until they are switched on, nothing listens on the network; then, only one address does."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack

from starlette.types import ASGIApp
from wakepy import keep

from referee.model.errors import BadRequest
from referee.web.certificate import self_signed
from referee.web.guard import LOOPBACK, Access
from referee.web.listener import Listener
from referee.web.network import lan_addresses, listening, port_of

THIS_COMPUTER = "127.0.0.1"


def addresses_for(chosen: str | None) -> list[str]:
    """The one to listen on comes first."""
    if chosen == THIS_COMPUTER:
        return [chosen]
    addresses = lan_addresses()
    if chosen is not None and chosen not in addresses:
        raise BadRequest(f"--address {chosen}: this computer's addresses are {', '.join(addresses) or 'none'}.")
    if not addresses:
        raise BadRequest("This computer is on no network. Join the same Wi-Fi as the phone.")
    return list(dict.fromkeys([chosen, *addresses] if chosen else addresses))


def _run_awake(listener: Listener, opened: socket.socket) -> None:
    """Nobody touches the laptop while phones play, and its screen shows the calls."""
    with keep.presenting(on_fail="pass"):
        listener.run([opened])


class Phones:
    def __init__(
        self, access: Access, port: int, address: str | None, on_switch: Callable[[str | None], None] | None = None
    ) -> None:
        """`on_switch` is told the address that is listened on, or None."""
        self.access, self._port, self._address, self._on_switch = access, port, address, on_switch
        self._listeners: list[Listener] = []
        self._switching = threading.Lock()
        self.app: ASGIApp  # set once it is made, since it holds the switch
        self.addresses: list[str] = []
        self.fingerprint = ""

    def switch(self, on: bool, address: str | None = None) -> None:
        with self._switching:
            if on and not self._listeners:
                self._listen(addresses_for(address or self._address))
            elif not on:
                self.close()
            if self._on_switch:
                self._on_switch(self.addresses[0] if on else None)

    def close(self) -> None:
        """As at the end of a run: phones that were on still count as left on."""
        self.access.hosts, self.access.plain_url, self.access.secure_url = LOOPBACK, None, None
        while self._listeners:
            self._listeners.pop().should_exit = True

    def switch_on_again(self, address: str) -> None:
        """Where they last were, or not at all: another address means a network that nobody chose to open up to."""
        if self._address not in (None, address) or address not in (THIS_COMPUTER, *lan_addresses()):
            raise BadRequest(f"This computer's address is no longer {address}. Switch them on under Phones.")
        self.switch(True, address)

    def _listen(self, addresses: list[str]) -> None:
        address, access = addresses[0], self.access
        with ExitStack() as held:
            plain = None if address == THIS_COMPUTER else held.enter_context(listening(address, None, self._port))
            secure = held.enter_context(listening(address, None, self._port + 1))
            certificate, self.fingerprint = self_signed(LOOPBACK | {address})
            held.pop_all()
        self.addresses, access.hosts = addresses, LOOPBACK | {address}
        access.plain_url = f"http://{address}:{port_of(plain) if plain else self._port}/"
        access.secure_url = f"https://{address}:{port_of(secure)}/"
        for opened, key in ((plain, None), (secure, certificate)):
            if opened:
                self._listeners.append(Listener(self.app, key))
                threading.Thread(target=_run_awake, args=(self._listeners[-1], opened), daemon=True).start()
