"""The only writer of game folders. Every file is replaced whole, so a crash leaves either the old one or the new.

A game that is one file, such as a video or a zip, keeps the same files beside it, under its own name.
"""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from referee.io.files import File
from referee.io.moving import replace_patiently
from referee.io.text import small_text
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.lengths import LONGEST_PAPER_MM, SHORTEST_PAPER_MM
from referee.model.lens import Lens
from referee.model.record import Correction, Point, Record

FORMAT = 1
CORRECTIONS, SETTINGS, RECORD = "corrections.json", "settings.json", "record.json"
LARGEST_FILE_BYTES = 20_000_000  # some 100,000 corrections
LIVE, TAKEN_BACK = "live.json", ".taken-back"


class Versioned(Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class GameNotes(Struct, frozen=True, omit_defaults=True):
    """What was said at a desk of one game, which may share its folder with others."""

    side_names: dict[str, str] = {}
    accepted: tuple[str, ...] = ()  # the doubts that a person has looked at and let stand
    day: date | None = None  # when it was played. A file's own time changes when it is copied
    swaps: int = 0  # how often a table swapped its names after play had begun
    is_named_by_organiser: bool = False


class Settings(Versioned, frozen=True, kw_only=True):
    """What it takes, besides the photos and the corrections, to score a game again with the same result."""

    side_names: dict[str, str] = {}  # by side id
    house_rules: HouseRules | None = None
    paper_mm: tuple[float, float] | None = None
    corners_px: tuple[Point, ...] | None = None
    lens: Lens | None = None
    in_order: bool = False  # the photos are one game, and their names are its playing order
    games: dict[str, GameNotes] = {}  # each by the id of one of its photos
    day: date | None = None  # when a live game's latest photo came

    def __post_init__(self) -> None:
        if self.paper_mm and not all(SHORTEST_PAPER_MM <= side <= LONGEST_PAPER_MM for side in self.paper_mm):
            raise BadRequest(f"paper_mm must be {SHORTEST_PAPER_MM} to {LONGEST_PAPER_MM} mm a side")
        if self.lens and not self.lens.is_possible:
            raise BadRequest("no real lens has these numbers")


class LiveNotes(Versioned, frozen=True, kw_only=True):
    """What a live game needs to resume, but not to be scored."""

    started: bool = False  # the players have said that the map is right
    last_sheet: str | None = None  # the finished game's last photo, from the folder above


class Corrections(Versioned, frozen=True, kw_only=True):
    corrections: list[Correction] = []


Stored = TypeVar("Stored", bound=Versioned)


@contextmanager
def if_there_is_room() -> Iterator[None]:
    """For what follows from a change that is already on disk. Failing now would deny a change that was kept."""
    try:
        yield
    except BadRequest as error:
        logging.getLogger(__name__).warning("%s The game itself is safe.", error)


def new_partial(folder: Path) -> Path:
    """A name to write under. The dot keeps a half-written photo from being taken for part of a game."""
    return folder / f".{secrets.token_hex(6)}.partial"


def remove_partials(folder: Path) -> None:
    """Those that a killed referee left."""
    with suppress(OSError):
        for partial in folder.glob(f".{'[0-9a-f]' * 12}.partial"):
            partial.unlink()


def make_folder(folder: Path, parents: bool = True, mode: int = 0o777) -> None:
    try:
        folder.mkdir(mode, parents, exist_ok=True)
    except OSError as error:
        raise BadRequest(f"{folder}: cannot be written: {error.strerror}.") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Its folder is made if need be."""
    make_folder(path.parent)
    write_file(path, content)


def write_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """It makes no folder, so a game whose own has been moved is not begun again where that was."""
    partial = new_partial(path.parent)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        replace_patiently(partial, path)
    except OSError as error:
        if os.path.lexists(partial):
            partial.unlink()
        is_open = isinstance(error, PermissionError) and error.filename2  # Windows replaces no file that is open
        advice = " If it is open in another program, such as Excel, close it and try again." if is_open else ""
        raise BadRequest(f"{path}: cannot be written: {error.strerror}.{advice}") from None


def kept_with(game: Path, name: str) -> Path:
    return game.with_name(f"{game.name}.{name}") if game.is_file() else game / name


def read(path: Path | File, kind: type[Stored]) -> Stored:
    try:
        content = small_text(path, LARGEST_FILE_BYTES)
        if (found := msgspec.json.decode(content, type=Versioned).format) > kind().format:
            raise BadRequest(f"{path}: a newer referee wrote this (format {found}). Upgrade to read it.")
        return msgspec.json.decode(content, type=kind)
    except FileNotFoundError:
        return kind()
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRequest(f"{path}: the file is damaged ({error}). Mend it, or move it away.") from None


def write(path: Path, stored: Struct, mode: int = 0o666) -> None:
    write_file(path, msgspec.json.format(msgspec.json.encode(stored)) + b"\n", mode)


def read_corrections(game: Path) -> list[Correction]:
    """Oldest first; none if there is no file."""
    return read(kept_with(game, CORRECTIONS), Corrections).corrections


def write_corrections(game: Path, corrections: Iterable[Correction]) -> None:
    write(kept_with(game, CORRECTIONS), Corrections(corrections=list(corrections)))


def corrections_stamp(game: Path) -> tuple[int, ...] | None:
    """Differs whenever the file has been replaced."""
    try:
        found = kept_with(game, CORRECTIONS).stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino


def add_correction(game: Path, correction: Correction) -> None:
    write_corrections(game, [*read_corrections(game), correction])


def read_settings(game: Path) -> Settings:
    """The defaults if there is no file."""
    return read(kept_with(game, SETTINGS), Settings)


def write_settings(game: Path, settings: Settings) -> None:
    write(kept_with(game, SETTINGS), settings)


def read_live_notes(game: Path) -> LiveNotes:
    return read(game / LIVE, LiveNotes)


def write_live_notes(game: Path, notes: LiveNotes) -> None:
    write(game / LIVE, notes)


def aside(game: Path, name: str) -> Path:
    return game / TAKEN_BACK / Path(name).name


def taken_back(game: Path) -> list[Path]:
    return sorted((game / TAKEN_BACK).glob("[!.]*"))


def copy_aside(photo: Path) -> str:
    """The copy's name, for `aside`."""
    name = f"{photo.stem}-{secrets.token_hex(3)}{photo.suffix}"
    make_folder(photo.parent / TAKEN_BACK, parents=False)
    try:
        write_file(aside(photo.parent, name), photo.read_bytes())
    except OSError as error:
        raise BadRequest(f"{photo}: cannot be read: {error.strerror}.") from None
    return name


def take_back(photo: Path) -> str:
    """Out of the game, but not deleted. Gives its name there, for `aside`."""
    name = f"{photo.stem}-{secrets.token_hex(3)}{photo.suffix}"
    try:
        (photo.parent / TAKEN_BACK).mkdir(exist_ok=True)
        replace_patiently(photo, aside(photo.parent, name))
    except OSError as error:
        raise BadRequest(f"{photo}: cannot be moved: {error.strerror}.") from None
    return name


def read_record(game: Path) -> Record | None:
    """As last written by a live game; None if there is none that can be read."""
    try:
        return msgspec.json.decode((game / RECORD).read_bytes(), type=Record)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def write_record(game: Path, record: Record) -> None:
    write_file(kept_with(game, RECORD), record.to_json().encode() + b"\n")
