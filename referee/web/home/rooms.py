"""The pages behind the home page. Each is opened when it is first visited, and has its own guard and its own phones."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from starlette.types import ASGIApp

from referee.io import store
from referee.io.files import printable
from referee.model.errors import BadRequest
from referee.vision.framing import Hints
from referee.web.desk.serve import opened_desk, running_desk
from referee.web.fingerprint import key_of
from referee.web.grid.app import grid_app
from referee.web.guard import Guard, this_computer_only
from referee.web.home.folders import Kind, kind_of
from referee.web.phones import Phones
from referee.web.serve import Options, Room, running_table

OWN_FOLDERS = {"play": "Games", "club": "Club", "tank": "TANK"}  # by address
OPENED = ".opened.json"
PORTS_OF_A_CLUB = 2  # one for its cards, and one for HTTPS


class _Opened(store.Versioned, frozen=True, kw_only=True):
    folders: tuple[str, ...] = ()


@contextmanager
def _table(folder: Path, port: int) -> Iterator[Room]:
    """Its phones leave the first ports to the club, whose cards are printed."""
    with running_table(folder, Hints(), {}, Options(), port + PORTS_OF_A_CLUB) as (session, phones):
        yield Room(phones.app, session.close)


@contextmanager
def _club(folder: Path, port: int) -> Iterator[Room]:
    with opened_desk(folder, None, {}) as desk, running_desk(desk, desk.keys.stored.port or port, Options()) as room:
        yield room


@contextmanager
def _grid(folder: Path, port: int) -> Iterator[Room]:
    with closing(Phones(this_computer_only(), port + PORTS_OF_A_CLUB, None)) as phones:
        phones.app = Guard(grid_app(folder, phones), phones.access)
        yield Room(phones.app, lambda: None)


OPENERS: dict[str, Callable[[Path, int], AbstractContextManager[Room]]] = {
    "play": _table,
    "club": _club,
    "tank": _grid,
}


def _checked_kind(folder: Path) -> Kind:
    if not folder.is_dir():
        raise BadRequest(f"That folder is not there. Is its disk plugged in? It was {printable(str(folder))}")
    if (kind := kind_of(folder)) is None:
        raise BadRequest("That folder holds no saved games and no club. To bring photos in, drop them on Club.")
    return kind


class Rooms:
    def __init__(self, home: Path, port: int) -> None:
        self.home, self._port, self._changing = home, port, threading.RLock()
        self._open: dict[str, tuple[Room, ExitStack]] = {}
        self.others: dict[str, Path] = {}  # the folders that were opened from elsewhere, by address
        with suppress(BadRequest):  # a damaged list costs only itself
            self.others = {f"folder-{key_of(one)}": Path(one) for one in store.read(home / OPENED, _Opened).folders}

    def has(self, address: str) -> bool:
        return address in OWN_FOLDERS or address in self.others

    def if_open(self, address: str) -> ASGIApp | None:
        return found[0].app if (found := self._open.get(address)) else None

    def _enter(self, address: str, opener: Callable[[int], AbstractContextManager[Room]]) -> None:
        with ExitStack() as held:
            self._open[address] = held.enter_context(opener(self._port)), held.pop_all()

    def opened(self, address: str) -> ASGIApp:
        with self._changing:
            if address in OWN_FOLDERS and address not in self._open:
                self._enter(address, partial(OPENERS[address], self.home / OWN_FOLDERS[address]))
            elif address not in self._open:
                if (folder := self.others.get(address)) is None:
                    raise BadRequest("That folder has been closed. Open it again from the home page.")
                self._enter(address, partial(OPENERS[_checked_kind(folder)], folder))
            return self._open[address][0].app

    def _list(self, others: dict[str, Path]) -> None:
        store.write(self.home / OPENED, _Opened(folders=tuple(printable(str(one)) for one in others.values())))
        self.others = others

    def add(self, folder: Path) -> str:
        """Its address. It is listed only if it opens."""
        own = (address for address, name in OWN_FOLDERS.items() if (self.home / name).resolve() == folder)
        with self._changing:
            if address := next(own, None):
                return address
            if (address := f"folder-{key_of(printable(str(folder)))}") not in self._open:
                self._enter(address, partial(OPENERS[_checked_kind(folder)], folder))
            self._list(self.others | {address: folder})
            return address

    def _leave(self, address: str) -> None:
        if found := self._open.pop(address, None):
            found[0].close()
            found[1].close()

    def forget(self, address: str) -> None:
        """Lets go of the folder, and leaves it as it is."""
        with self._changing:
            if address in self.others:
                self._list({other: folder for other, folder in self.others.items() if other != address})
                self._leave(address)

    def close(self) -> None:
        """Lets go of the pages that are waiting for news."""
        for room, _ in [*self._open.values()]:
            room.close()

    def leave_all(self) -> None:
        with self._changing:
            for address in [*self._open]:
                self._leave(address)
