"""The pictures that the page asks for, as JPEG."""

from functools import lru_cache

import cv2
import numpy as np

from referee.io.source import Picture, Source
from referee.model.curves import Array
from referee.model.record import Page
from referee.report.cards import Evidence, length_card, shot_card
from referee.report.overlay import flat_page
from referee.web.calls import card_key
from referee.web.snapshot import Snapshot

PAGE_PX = 1400


def jpeg(pixels: Array, quality: int = 86) -> bytes:
    return bytes(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1])


@lru_cache(maxsize=1)  # a call's page and its card come from one photo
def _loaded(source: Source) -> Picture:
    return source.load()


def _photo(game: Snapshot, photo_id: str) -> tuple[Picture, Page, int] | None:
    found = ((p.page, number) for number, p in enumerate(game.record.photos) if p.id == photo_id and p.page)
    return next(((_loaded(game.match.sources[number]), page, number) for page, number in found), None)


def page_picture(game: Snapshot, photo_id: str) -> bytes | None:
    if not (found := _photo(game, photo_id)) or not (page := game.readings[found[2]].page):
        return None
    return jpeg(flat_page(found[0], page.warp, PAGE_PX)[0])


def _encoded(card: Evidence, whole: bool) -> bytes:
    return jpeg(cv2.cvtColor(np.asarray(card.whole() if whole else card.photos()), cv2.COLOR_RGB2BGR))


def card_picture(game: Snapshot, key: str, whole: bool, label: str = "Turn") -> bytes | None:
    record = game.record
    for photo in record.photos:
        for turn in photo.turns:
            shot = turn.shot
            if shot and card_key(record, turn, shot) == key and (found := _photo(game, shot.evidence_photo)):
                return _encoded(shot_card(record, turn, shot, *found[:2], label), whole)
            for flag in turn.flags + turn.dismissed_flags:
                is_meant = flag.length_mm is not None and card_key(record, turn, flag) == key
                if is_meant and (found := _photo(game, photo.id)):
                    return _encoded(length_card(record, turn, flag, *found[:2], label), whole)
    return None
