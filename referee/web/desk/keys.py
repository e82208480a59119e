"""What lets a printed card work again after a restart: its token, and where the desk listens.

They are kept in the user's settings folder, because the desk's own folder gets zipped and mailed.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import typer
from msgspec import field
from msgspec.structs import replace as changed

from referee.io import store
from referee.model.errors import BadRequest
from referee.web.guard import Access, new_token

FOLDER_VARIABLE = "REFEREE_KEYS"
OLD_KEYS = ".desk-keys.json"  # where earlier releases kept them, in the desk's folder
OWN_FILE, OWN_FOLDER = 0o600, 0o700


class Stored(store.Versioned, frozen=True, kw_only=True):
    tables: dict[int, str] = field(default_factory=dict)
    port: int | None = None
    phones_at: str | None = None  # this computer's address, if phones were left on
    cards_at: str | None = None  # the address that the cards were last shown with


class _OldStored(Stored, frozen=True, kw_only=True):
    phones_on: bool = False


class Keys:
    def __init__(self, desk_folder: Path, desk_id: str) -> None:
        folder = Path(os.environ.get(FOLDER_VARIABLE) or Path(typer.get_app_dir("referee")) / "keys")
        store.make_folder(folder, mode=OWN_FOLDER)
        self._path, self.access = folder / f"{desk_id}.json", Access(token=new_token(), trusts_this_computer=True)
        if (old := desk_folder / OLD_KEYS).exists():
            self._take_over(old)
        self.stored = store.read(self._path, Stored)
        self.note()

    def _take_over(self, path: Path) -> None:
        old = store.read(path, _OldStored)
        phones_at = urlsplit(old.cards_at).hostname if old.phones_on and old.cards_at else None
        stored = Stored(tables=old.tables, port=old.port, phones_at=phones_at, cards_at=old.cards_at)
        store.write(self._path, stored, OWN_FILE)
        try:
            path.unlink()
        except OSError as error:
            raise BadRequest(f"{path}: cannot be removed: {error.strerror}. It is safe to delete.") from None

    def note(self, **changes: Any) -> None:
        if (stored := changed(self.stored, **changes)) != self.stored:
            store.write(self._path, stored, OWN_FILE)
        self.stored = stored
        self.access.table_tokens = {f"/table/{number}": token for number, token in stored.tables.items()}

    def cut_for(self, tables: Iterable[int]) -> None:
        self.note(tables={number: new_token() for number in tables} | self.stored.tables)

    @property
    def address(self) -> str | None:
        """As the tables' phones reach the desk; None while they are switched off."""
        return self.access.plain_url

    def card_link(self, table: int) -> str | None:
        token = self.stored.tables.get(table)
        return token and self.address and f"{self.address}table/{table}/?token={token}"
