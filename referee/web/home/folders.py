"""Finding the folders of `referee live` and `referee desk`. A browser's own chooser tells a page no path."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from referee.io.desk_file import DESK
from referee.io.files import printable
from referee.io.folders import is_hidden, natural_key
from referee.model.errors import BadRequest
from referee.web.shelf import Shelf

Kind = Literal["play", "club"]
MOST_LISTED = 500


class Folder(Struct, frozen=True):
    path: str
    name: str
    kind: Kind | None


class Listing(Struct, frozen=True):
    here: Folder
    up: str | None
    inside: list[Folder]
    more: int  # that are not listed


def kind_of(folder: Path) -> Kind | None:
    with suppress(OSError):
        return "club" if (folder / DESK).is_file() else "play" if Shelf(folder).games() else None
    return None


def described(folder: Path) -> Folder:
    return Folder(printable(str(folder)), printable(folder.name or str(folder)), kind_of(folder))


def folder_at(typed: str) -> Path:
    """From the user's own folder. Windows puts a copied path in quotes."""
    with suppress(OSError, ValueError, RuntimeError):
        if (folder := (Path.home() / Path(typed.strip().strip('"')).expanduser()).resolve()).is_dir():
            return folder
    raise BadRequest(f"There is no folder called {typed}.")


def listing(folder: Path) -> Listing:
    try:
        with os.scandir(folder) as entries:
            names = sorted((one.name for one in entries if not is_hidden(one.name) and one.is_dir()), key=natural_key)
    except OSError as error:
        raise BadRequest(f"{printable(str(folder))} cannot be opened: {error.strerror}.") from None
    # A Mac asks for leave when one of these is first looked into, and would ask for them all at once.
    unasked = {"Desktop", "Documents", "Downloads", "Library"} if folder == Path.home() else set()
    inside = [
        Folder(printable(str(folder / name)), name, None) if name in unasked else described(folder / name)
        for name in names[:MOST_LISTED]
    ]
    up = None if folder.parent == folder else printable(str(folder.parent))
    return Listing(described(folder), up, inside, len(names) - len(inside))
