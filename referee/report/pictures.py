"""Writes a game's pictures under one folder: pages/, cards/ and debug/."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from PIL import Image

from referee.io.source import Picture, Source
from referee.model.curves import Array
from referee.model.record import Photo, Record
from referee.model.shapes import Reading
from referee.report.cards import length_card, shot_card
from referee.report.overlay import numbered_shots, overlay, page_outline
from referee.report.own_files import SIGNATURE, write_own_picture


def save(image: Image.Image, path: Path) -> Path:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=88, comment=SIGNATURE)
    write_own_picture(path, jpeg.getvalue())
    return path


def cards_from(
    record: Record, photo: Photo, picture: Picture, label: str = "Turn"
) -> Iterator[tuple[str, Image.Image]]:
    """Every card whose evidence is in this photo, with a name for its file."""
    assert photo.page is not None
    for turn in record.turns:
        if turn.shot and turn.shot.evidence_photo == photo.id:
            name = f"shot-{turn.number:02}" if label == "Shot" else f"turn-{turn.number:02}-shot"
            yield name, shot_card(record, turn, turn.shot, picture, photo.page, label).whole()
    for turn in photo.turns:
        for flag in turn.flags:
            if flag.length_mm is not None:
                own = label if turn.shot or label == "Turn" else "Trail"
                name = re.sub(
                    r"\W+|_", "-", f"{own} {turn.number:02} {flag.kind} {flag.tank} {flag.length_mm:.1f}".lower()
                )
                yield name, length_card(record, turn, flag, picture, photo.page, own).whole()


def write_pictures(
    record: Record,
    sources: Sequence[Source],
    readings: Sequence[Reading],
    out: Path,
    *,
    lone: bool = False,
    cards: bool = True,
    debug: bool = False,
) -> list[Path]:
    """The pages and cards that it wrote. The page of a `lone` photo with several shots shows only their numbers."""
    written = []
    for number, (source, reading, photo) in enumerate(zip(sources, readings, record.photos, strict=True)):
        if reading.page is None or photo.page is None:
            continue
        picture, warp = source.load(), reading.page.warp.resized(photo.page.size_mm)
        is_a_choice = lone and len(photo.turns) > 1
        page = numbered_shots(record, photo, picture, warp) if is_a_choice else overlay(record, photo, picture, warp)
        written.append(save(page, out / "pages" / f"page-{number:03}.jpg"))
        for name, card in cards_from(record, photo, picture, "Shot" if lone else "Turn") if cards else ():
            written.append(save(card, out / "cards" / f"{name}.jpg"))
        if debug:
            save(page_outline(picture, warp), out / "debug" / f"page-{number:03}-1-outline.jpg")
    return written


def write_stages(out: Path, number: int, stages: Mapping[str, Array]) -> None:
    for name, pixels in stages.items():
        save(Image.fromarray(pixels), out / "debug" / f"page-{number:03}-{name}.jpg")
