"""One game as a zip to send with a bug report: a game folder that neither shows nor says who played, when or where."""

import dataclasses
import io
import zipfile

import cv2
import msgspec
from msgspec.structs import replace

from referee.batch.sheet_only import sheet_only
from referee.io import store
from referee.io.source import content_id
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.record import Correction, Point
from referee.vision.see import Sight

QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def _scaled(at_px: Point, reduction: float) -> Point:
    return round(at_px[0] / reduction, 2), round(at_px[1] / reduction, 2)


def packed(match: Match, rules: HouseRules, corrections: list[Correction]) -> bytes:
    """The zip. Its record is the game as the people left it; a refused photo may show anything, and is left out."""
    files, reductions, renamed = dict[str, bytes](), dict[str, tuple[str, float]](), match.branch(empty=True)
    has_edges = next((reading.page.edges_found for reading in match.readings if reading.page), False)
    for source, reading in zip(match.sources, match.readings, strict=True):
        if reading.page is None:
            continue
        try:
            picture = source.load()
        except UnusablePhoto as refusal:  # taken away since it was read
            raise BadRequest(f"{source.name}: {refusal}") from None
        content = bytes(cv2.imencode(".jpg", sheet_only(picture, reading.page.warp, has_edges), QUALITY)[1])
        files[name := f"{len(files):03}.jpg"] = content
        reductions[reading.photo_id] = content_id(content), picture.reduction
        renamed.keep(Sight(source, dataclasses.replace(reading, file=name, time_s=None)))
    if not files:
        raise BadRequest(f"{match.name}: none of its photos can be read, so there is nothing to pack.")
    corrections = [one for one in corrections if one.photo in reductions]
    record = renamed.record(rules, corrections)
    record.name = "game"
    record_text = record.to_json()
    for old, (new, _) in reductions.items():
        record_text = record_text.replace(f'"{old}"', f'"{new}"')

    def moved(one: Correction) -> Correction:
        photo, reduction = reductions[one.photo]
        tank_px = one.tank_px and _scaled(one.tank_px, reduction)
        return replace(one, photo=photo, at_px=_scaled(one.at_px, reduction), tank_px=tank_px)

    hints, first_reduction = match.hints, next(iter(reductions.values()))[1]
    corners = hints.corners_px and tuple(_scaled(corner, first_reduction) for corner in hints.corners_px)
    settings = store.Settings(
        house_rules=rules, paper_mm=hints.paper_mm, corners_px=corners, lens=hints.lens, in_order=True
    )
    files[store.SETTINGS] = msgspec.json.encode(settings)
    files[store.CORRECTIONS] = msgspec.json.encode({"format": store.FORMAT, "corrections": [*map(moved, corrections)]})
    files[store.RECORD] = record_text.encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # which bears no date
    return buffer.getvalue()
