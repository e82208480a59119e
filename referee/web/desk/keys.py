"""What lets a printed card work again after a restart: its token, and where the desk listens."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import field
from msgspec.structs import replace as changed

from referee.io import store
from referee.web.guard import Access
from referee.web.serve import new_token

KEYS = ".desk-keys.json"  # apart from desk.json, and hidden, so that handing on the games does not hand on the keys


class Stored(store.Versioned, frozen=True, kw_only=True):
    organiser: str = ""
    tables: dict[int, str] = field(default_factory=dict)
    port: int | None = None
    phones_on: bool = False
    cards_at: str | None = None  # the address that the cards were last shown with


class Keys:
    def __init__(self, folder: Path) -> None:
        self._path, self.access = folder / KEYS, Access(trusts_this_computer=True)
        self.stored = store.read(self._path, Stored)
        self.note(organiser=self.stored.organiser or new_token())

    def note(self, **changes: Any) -> None:
        if (stored := changed(self.stored, **changes)) != self.stored:
            store.write(self._path, stored)
        self.stored, self.access.token = stored, stored.organiser
        self.access.table_tokens = {f"/table/{number}": token for number, token in stored.tables.items()}

    def cut_for(self, tables: Iterable[int]) -> None:
        self.note(tables={number: new_token() for number in tables} | self.stored.tables)

    @property
    def address(self) -> str | None:
        """As phones reach the desk; None while they are switched off."""
        return self.access.links.get("photos", "").partition("?")[0] or None

    def card_link(self, table: int) -> str | None:
        token = self.stored.tables.get(table)
        return token and self.address and f"{self.address}table/{table}/?token={token}"
