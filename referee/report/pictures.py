"""Writes a game's pictures under one folder: pages/, cards/ and debug/."""

import re
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from referee.io.source import Picture
from referee.match import Match
from referee.model.record import Photo, Record
from referee.report.cards import length_card, shot_card
from referee.report.overlay import overlay, page_outline, stage_pictures
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat


def save(image: Image.Image, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, quality=88)
    return path


def cards_from(
    record: Record, photo: Photo, picture: Picture, label: str = "Turn"
) -> Iterator[tuple[str, Image.Image]]:
    """Every card whose evidence is in this photo, with a name for its file."""
    assert photo.page is not None
    for turn in record.turns:
        if turn.shot and turn.shot.evidence_photo == photo.id:
            name = f"shot-{turn.number:02}" if label == "Shot" else f"turn-{turn.number:02}-shot"
            yield name, shot_card(record, turn, turn.shot, picture, photo.page, label)
    for turn in photo.turns:
        for flag in turn.flags:
            if flag.length_mm is not None:
                own = label if turn.shot or label == "Turn" else "Trail"
                name = re.sub(
                    r"\W+|_", "-", f"{own} {turn.number:02} {flag.kind} {flag.tank} {flag.length_mm:.1f}".lower()
                )
                yield name, length_card(record, turn, flag, picture, photo.page, own)


def write_pictures(match: Match, record: Record, out: Path, *, lone: bool = False, debug: bool = False) -> list[Path]:
    written = []
    for number, (source, reading, photo) in enumerate(zip(match.sources, match.readings, record.photos, strict=True)):
        if reading.page is None:
            continue
        picture, warp = source.load(), reading.page.warp
        written.append(save(overlay(record, photo, picture, warp, lone), out / "pages" / f"page-{number:03}.jpg"))
        for name, card in cards_from(record, photo, picture, "Shot" if lone else "Turn"):
            written.append(save(card, out / "cards" / f"{name}.jpg"))
        if debug:
            save(page_outline(picture, warp), out / "debug" / f"page-{number:03}-1-outline.jpg")
    return written


def write_stages(out: Path, number: int, flat: Flat, layers: Layers) -> None:
    for name, image in stage_pictures(flat, layers).items():
        save(image, out / "debug" / f"page-{number:03}-{name}.jpg")
