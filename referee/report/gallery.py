"""The pictures of a game's report. All are drawn afresh from pixels, so no photo's metadata gets into them."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from PIL import Image

from referee.io.source import Source
from referee.model.errors import UnusablePhoto
from referee.model.record import Record
from referee.model.shapes import Reading
from referee.report.cards import PANEL, PHOTOS_TOP
from referee.report.overlay import flat_page, overlay
from referee.report.pictures import cards_from, save

PAGE_SIDE_PX, CARD_WIDTH_PX, QUALITY = 1300, 810, 72  # about 200 kB a turn, so that a report can be mailed


class Card(Struct):
    name: str
    step: int  # the photo that it was cut from
    jpeg: str  # base64
    photos_shape: float  # the width over the height of its strip of photos
    photos_place: float  # of that strip, from 0 at the card's top to 1 at its bottom


class Gallery(Struct):
    key: str = ""  # of what it was made from
    pages: dict[int, str] = {}  # base64 JPEG, by the photo's place in the game
    cards: list[Card] = []


def _encoded(image: Image.Image) -> str:
    image.save(buffer := io.BytesIO(), "JPEG", quality=QUALITY, optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


def _card(name: str, step: int, card: Image.Image) -> Card:
    smaller = card.resize((CARD_WIDTH_PX, round(card.height * CARD_WIDTH_PX / card.width)))
    return Card(name, step, _encoded(smaller), card.width / PANEL, card.info[PHOTOS_TOP] / (card.height - PANEL))


def gallery_of(
    record: Record, sources: Sequence[Source], readings: Sequence[Reading], folder: Path, with_overlays: bool
) -> Gallery:
    """Also writes the cards at full size under `folder`, and if asked each page with its reading drawn on."""
    gallery = Gallery()
    for step, (source, reading, photo) in enumerate(zip(sources, readings, record.photos, strict=True)):
        if reading.page is None or photo.page is None:
            continue
        try:
            picture = source.load()
        except UnusablePhoto:  # taken away since it was read
            continue
        page, _ = flat_page(picture, reading.page.warp, PAGE_SIDE_PX)
        gallery.pages[step] = _encoded(Image.fromarray(page[..., ::-1]))
        if with_overlays:
            warp = reading.page.warp.resized(photo.page.size_mm)
            save(overlay(record, photo, picture, warp), folder / "pages" / f"page-{step:03}.jpg")
        for name, card in cards_from(record, photo, picture):
            save(card, folder / "cards" / f"{name}.jpg")
            gallery.cards.append(_card(name, step, card))
    return gallery
