"""How far a running game has been read, kept in the cache so that a restart need not read every photo again."""

from collections.abc import Sequence
from pathlib import Path

from referee.io import cache
from referee.io.source import Source
from referee.match import Match
from referee.vision.page.flatten import Flat
from referee.vision.registration.align import Anchor
from referee.vision.see import Sight
from referee.vision.sheet import Sheet

FIRST_AT, EVERY = 6, 3  # photos; each bookmark holds the sheet's pictures, some 15 MB


def _key(folder: Path, match: Match) -> str:
    return cache.key_of("bookmark", folder.resolve(), match.hints)


def mark(folder: Path, match: Match) -> None:
    """If one is due. A folder has only its latest."""
    count, sheet = len(match.readings), match.sheet
    if sheet is not None and count >= FIRST_AT and count % EVERY == 0:
        plain = {name: value for name, value in vars(sheet).items() if name not in ("anchor", "latest")}
        pictures = (sheet.anchor.dark, sheet.anchor.size_mm), (sheet.latest.image, sheet.latest.in_view)
        cache.keep(_key(folder, match), (list(match.readings), plain, *pictures))


def go_to_mark(folder: Path, match: Match, photos: Sequence[Source]) -> None:
    """Fills an empty match with the first of these photos, if they are the very ones that were read."""
    if len(photos) < FIRST_AT or (kept := cache.fetch(_key(folder, match))) is None:
        return
    cache.drop_unused()
    readings, plain, anchor, latest = kept
    present = [(photo.name, photo.id()) for photo in photos[: len(readings)]]
    if present == [(reading.file, reading.photo_id) for reading in readings]:
        sheet = Sheet(**plain, anchor=Anchor(*anchor), latest=Flat(*latest))
        for photo, reading in zip(photos, readings, strict=False):
            match.keep(Sight(photo, reading, sheet))
