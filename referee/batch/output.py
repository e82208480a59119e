"""What `--out` holds: a report for each game, and for the batch an index and its tables."""

import contextlib
import hashlib
import os
import re
import shlex
import subprocess
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from referee.batch.names import PLAYERS
from referee.io import cache
from referee.io.folders import OUTPUT_MARKER
from referee.io.piles import Pile
from referee.io.store import write_atomically
from referee.model.errors import BadRequest
from referee.model.record import Record
from referee.reading.reader import Game
from referee.report import spreadsheets, web
from referee.report.gallery import Gallery, gallery_of
from referee.report.summary import GameSummary

REPORT, INDEX, GAMES = "report.html", "index.html", "games"
GALLERY = ".pictures.json"  # so that a second run, with names filled in, draws nothing again
OWN_PICTURE = re.compile(r"(turn|page|shot|trail)-\d+.*\.jpg")
LONGEST_SLUG = 40


def slug_of(name: str) -> str:
    """A folder's name that is safe on every system, and differs for every game."""
    letters = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).casefold())[:LONGEST_SLUG].strip("-")
    return f"{letters or 'game'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def mark_as_output(folder: Path) -> None:
    """So that its pictures are never taken for a game, if it lies among the photos. Not if any is the user's."""
    if folder.is_dir() and all(OWN_PICTURE.fullmatch(path.name) for path in folder.iterdir()):
        write_atomically(folder / OUTPUT_MARKER, b"")


def _correcting(pile: Pile) -> str:
    home = str(pile.home)
    paths = [str(entry.file.path) for entry in pile.entries] if pile.is_listed else [home]
    words = ["referee", "correct", *(f"./{path}" if path.startswith("-") else path for path in paths)]
    words += [f"--game={pile.name}"] if pile.shares_home and not pile.is_listed else []
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(words).encode(errors="replace").decode()


def _gallery(game: Game, record: Record, folder: Path, is_alone: bool) -> Gallery:
    key = cache.key_of(record.to_json(), is_alone)
    with contextlib.suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode((folder / GALLERY).read_bytes(), type=Gallery)
        if kept.key == key and all((folder / "cards" / f"{card.name}.jpg").exists() for card in kept.cards):
            return kept
    for own in (folder / "cards", folder / "pages") if is_alone else (folder / "cards",):
        if (own / OUTPUT_MARKER).exists():  # a card of a call that is no longer made would mislead
            for stale in (path for path in own.iterdir() if OWN_PICTURE.fullmatch(path.name)):
                stale.unlink()
        else:
            own.mkdir(parents=True, exist_ok=True)
            mark_as_output(own)
    gallery = gallery_of(record, game.match.sources, game.match.readings, folder, with_overlays=is_alone)
    gallery.key = key
    if not is_alone:
        write_atomically(folder / GALLERY, msgspec.json.encode(gallery))
    return gallery


def write_report(out: Path, game: Game, unnamed: Record, record: Record, summary: GameSummary, is_alone: bool) -> str:
    """Its path within `out`. The cards are of the `unnamed` record: their font has no letters for many names."""
    folder = out if is_alone else out / GAMES / slug_of(record.name)
    try:
        gallery = _gallery(game, unnamed, folder, is_alone)
    except OSError as error:
        raise BadRequest(f"{folder}: cannot write the pictures: {error.strerror}.") from None
    page = web.game_page(record, summary, gallery, _correcting(game.pile), None if is_alone else f"../../{INDEX}")
    write_atomically(folder / REPORT, page)
    if not is_alone:
        write_atomically(folder / "record.json", record.to_json().encode() + b"\n")
    return (folder / REPORT).relative_to(out).as_posix()


def write_tables(out: Path, games: Sequence[GameSummary], delimiter: str, is_batch: bool) -> None:
    tables = {"games.csv": spreadsheets.game_rows, "shots.csv": spreadsheets.shot_rows}
    for name, rows in (tables | ({"standings.csv": spreadsheets.standing_rows} if is_batch else {})).items():
        write_atomically(out / name, spreadsheets.as_csv(rows(games), delimiter))


def write_template(out: Path, games: Sequence[GameSummary], delimiter: str) -> None:
    write_atomically(out / PLAYERS, spreadsheets.as_csv(spreadsheets.template_rows(games), delimiter))


def write_index(out: Path, games: Sequence[GameSummary], links: Mapping[str, str], warnings: Sequence[str]) -> None:
    write_atomically(out / INDEX, web.index_page(games, links, warnings))
