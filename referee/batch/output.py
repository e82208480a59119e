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
from referee.report.standings import Unplayed
from referee.report.summary import GameSummary

REPORT, INDEX, STANDINGS, GAMES = "report.html", "index.html", "standings.csv", "games"
GALLERY = ".pictures.json"  # so that a second run draws only the games that have changed
OWN_PICTURE = re.compile(r"(turn|page|shot|trail)-\d+.*\.jpg")
OWN_PAGE = b"""content="default-src 'none'; img-src data:;"""  # near the top of every page that the referee writes
LONGEST_SLUG = 40


def slug_of(name: str) -> str:
    """A folder's name that is safe on every system, and differs for every game."""
    letters = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", name).casefold())[:LONGEST_SLUG].strip("-")
    return f"{letters or 'game'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def mark_as_output(folder: Path) -> None:
    """So that its pictures are never taken for a game, if it lies among the photos. Not if any is the user's."""
    if folder.is_dir() and all(OWN_PICTURE.fullmatch(path.name) for path in folder.iterdir()):
        write_atomically(folder / OUTPUT_MARKER, b"")


def _gallery(match: Match, record: Record, folder: Path, is_alone: bool) -> Gallery:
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
    write_atomically(folder / REPORT, web.game_page(record, summary, gallery, command, None if is_alone else path))
    if not is_alone:
        write_atomically(folder / "record.json", record.to_json().encode() + b"\n")
    return path


def tables_of(games: Sequence[GameSummary], unplayed: Unplayed, delimiter: str) -> dict[str, bytes]:
    tables = {
        "games.csv": spreadsheets.game_rows(games),
        "shots.csv": spreadsheets.shot_rows(games),
        STANDINGS: spreadsheets.standing_rows(games, unplayed),
    }
    return {name: spreadsheets.as_csv(rows, delimiter) for name, rows in tables.items()}


def _is_own_page(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as page:
        return OWN_PAGE in page.read(400)
    return False


def _remove_report(folder: Path) -> None:
    """Only what the referee wrote. Anything else stays, and so does its folder."""
    if _is_own_page(folder / REPORT):
        own = [folder / REPORT, *([folder / "record.json", folder / GALLERY] if (folder / GALLERY).exists() else [])]
        for pictures in (folder / "cards", folder / "pages"):
            if (pictures / OUTPUT_MARKER).exists():
                own += [path for path in pictures.iterdir() if OWN_PICTURE.fullmatch(path.name)]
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
        if REPORT in reports and _is_own_page(out / INDEX):
            (out / INDEX).unlink()
            (out / STANDINGS).unlink(missing_ok=True)
