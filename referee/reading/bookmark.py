"""How far a running game has been read, kept in the cache so that a restart need not read every photo again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.io import cache
from referee.io.source import Source
from referee.match import Match
from referee.model.shapes import Reading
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
        # The outlines would come back as neither circles nor rocks, so they are taken from the readings instead.
        fields = vars(sheet) | {"anchor": (sheet.anchor.dark, *sheet.anchor.size_mm), "outlines": ()}
        cache.keep(_key(folder, match), (match.readings, fields), (folder / seen.file for seen in match.readings))


def _with_anchor(kind: type, value: Any) -> Any:
    return Anchor(value[0], (value[1], value[2])) if kind is Anchor else value


def go_to_mark(folder: Path, match: Match, photos: Sequence[Source]) -> None:
    """Fills an empty match with the first of these photos, if they are the very ones that were read."""
    if (kept := cache.fetch(_key(folder, match), tuple[list[Reading], Sheet], _with_anchor)) is None:
        return
    readings, sheet = kept
    present = [(photo.name, photo.id()) for photo in photos[: len(readings)]]
    if present == [(reading.file, reading.photo_id) for reading in readings]:
        for reading in readings:
            sheet = replace(sheet, outlines=reading.marks.outlines_after(sheet.outlines))
        for photo, reading in zip(photos, readings, strict=False):
            match.keep(Sight(photo, reading, sheet))
