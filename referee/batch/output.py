"""What `--out` holds: a report for each game, and for the batch an index and its tables."""

import contextlib
import hashlib
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from referee.io import cache
from referee.io.folders import OUTPUT_MARKER
from referee.io.store import write_atomically
from referee.match import Match
from referee.model.errors import BadRequest
from referee.model.record import Record
from referee.report import spreadsheets, web
from referee.report.gallery import Gallery, gallery_of
from referee.report.own_files import is_own, write_own
from referee.report.standings import Desks
from referee.report.summary import GameSummary

REPORT, INDEX, STANDINGS, GAMES = "report.html", "index.html", "standings.csv", "games"
GALLERY = ".pictures.json"  # so that a second run draws only the games that have changed
OWN_PICTURE = re.compile(r"(turn|page|shot|trail)-\d+.*\.jpg")
LONGEST_SLUG = 40


def slug_of(name: str) -> str:
    """A folder's name that is safe on every system, and differs for every game."""
    letters = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).casefold())[:LONGEST_SLUG].strip("-")
    return f"{letters or 'game'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _remove_pictures(folder: Path) -> None:
    for path in [path for path in folder.glob("*") if OWN_PICTURE.fullmatch(path.name) and is_own(path)]:
        path.unlink()


def _gallery(match: Match, record: Record, folder: Path, is_alone: bool) -> Gallery:
    key = cache.key_of(record.to_json(), is_alone)
    with contextlib.suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode((folder / GALLERY).read_bytes(), type=Gallery)
        if kept.key == key and all((folder / "cards" / f"{card.name}.jpg").exists() for card in kept.cards):
            return kept
    for pictures in (folder / "cards", folder / "pages"):
        _remove_pictures(pictures)  # a card of a call that is no longer made would mislead
    gallery = gallery_of(record, match.sources, match.readings, folder, with_overlays=is_alone)
    gallery.key = key
    if not is_alone:
        write_atomically(folder / GALLERY, msgspec.json.encode(gallery))
    return gallery


def write_report(
    out: Path, match: Match, record: Record, summary: GameSummary, command: web.Command | None, is_alone: bool
) -> str:
    """Its path within `out`."""
    folder = out if is_alone else out / GAMES / slug_of(record.name)
    try:
        gallery = _gallery(match, record, folder, is_alone)
    except OSError as error:
        raise BadRequest(f"{folder}: cannot write the pictures: {error.strerror}.") from None
    path = (folder / REPORT).relative_to(out).as_posix()
    write_own(folder / REPORT, web.game_page(record, summary, gallery, command, None if is_alone else path))
    if not is_alone:
        write_atomically(folder / "record.json", record.to_json().encode() + b"\n")
    return path


def tables_of(games: Sequence[GameSummary], desks: Desks, delimiter: str) -> dict[str, bytes]:
    tables = {
        "games.csv": spreadsheets.game_rows(games),
        "shots.csv": spreadsheets.shot_rows(games),
        STANDINGS: spreadsheets.standing_rows(games, desks),
    }
    return {name: spreadsheets.as_csv(rows, delimiter) for name, rows in tables.items()}


def _remove_report(folder: Path) -> None:
    """Only what the referee wrote. Anything else stays, and so does its folder."""
    if is_own(folder / REPORT):
        own = [folder / REPORT, *([folder / "record.json", folder / GALLERY] if (folder / GALLERY).exists() else [])]
        for pictures in (folder / "cards", folder / "pages"):
            _remove_pictures(pictures)
            own.append(pictures / OUTPUT_MARKER)
        for path in own:
            path.unlink(missing_ok=True)
        for emptied in (folder / "cards", folder / "pages", *[folder] * (folder.parent.name == GAMES)):
            with contextlib.suppress(OSError):
                emptied.rmdir()


def remove_stale(out: Path, reports: Collection[str]) -> None:
    """The reports of earlier runs, but for these. A page of a game that has gone would pass for today's."""
    with contextlib.suppress(OSError):
        for report in (out / REPORT, *out.glob(f"{GAMES}/*/{REPORT}")):
            if report.relative_to(out).as_posix() not in reports:
                _remove_report(report.parent)
        if REPORT in reports:
            for of_a_batch in filter(is_own, (out / INDEX, out / STANDINGS)):
                of_a_batch.unlink()
