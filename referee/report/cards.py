"""Evidence cards: the real photo at the spot that decides a call, untouched and then with the measurement drawn in."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from PIL import Image, ImageDraw

from referee.io.source import Picture
from referee.model.curves import Array, length, resampled, unit
from referee.model.record import Contact, Flag, Page, Record, Shot, Turn
from referee.model.warp import UNIT_SQUARE, fitted_homography, projected
from referee.report.drawing import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    WHITE,
    YELLOW,
    Rgb,
    Sketch,
    font,
    with_writable_names,
    wrapped,
)
from referee.report.naming import tank_name
from referee.report.overlay import flat_page
from referee.report.words import (
    capitalised,
    deciding,
    explained,
    flag_in_words,
    headline,
    is_deep,
    measurement,
    mm,
    name_of,
    who_fired,
)

WIDTH, MARGIN, PANEL, LOCATOR = 1080, 24, 504, 400
TEXT = 36  # about 12 points when the card fills a phone's width
CLOSEST_FIELD_MM, ENTRY_FIELD_MM, TAIL_FIELD_MM = 9.0, 24.0, 40.0
PHOTOS_TOP = "photos_top"  # in a whole card's `info`
ROUGH_SCALE = 0.05  # a relative error that is worth a warning


class Loupe:
    """A square of the photo, deskewed and enlarged."""

    def __init__(self, picture: Picture, page: Page, centre_px: Array, field_mm: float) -> None:
        self.warp = page.warp
        self.centre_mm, self.field_mm, self.px_per_mm = self.warp.to_mm(centre_px), field_mm, PANEL / field_mm
        to_page = np.diag([1 / self.px_per_mm, 1 / self.px_per_mm, 1])
        to_page[:2, 2] = self.centre_mm - field_mm / 2
        square = self.centre_mm + (UNIT_SQUARE - 0.5) * field_mm  # a lens hardly bends so small a part
        self._to_photo = fitted_homography(square, self.warp.to_px(square)) @ to_page
        matrix, flags = np.linalg.inv(picture.to_full_size) @ self._to_photo, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        self.pixels = cv2.warpPerspective(
            picture.pixels, matrix, (PANEL, PANEL), flags=flags, borderValue=(200, 200, 200)
        )
        self.picture = picture

    def place(self, points_px: object) -> Array:
        return projected(np.array(points_px, float).reshape(-1, 2), np.linalg.inv(self._to_photo))

    def brightened(self) -> Sketch:
        gain = 235 / max(float(np.percentile(self.pixels[::4, ::4], 99)), 40)
        return Sketch(cv2.convertScaleAbs(self.pixels, alpha=gain))

    def draw_scale(self, draw: ImageDraw.ImageDraw, left: int, y: int) -> None:
        bar_mm = max(step for step in (1, 2, 5, 10, 20, 50) if step == 1 or step < self.field_mm / 4)
        right = left + bar_mm * self.px_per_mm
        draw.line([(left, y - 9), (left, y), (right, y), (right, y - 9)], INK, 4)
        draw.text((right + 12, y - 4), f"{bar_mm} mm", INK, font(26), anchor="lm")

    def locator(self, path_px: object, named: Sequence[Contact] = ()) -> Image.Image:
        page, scale = flat_page(self.picture, self.warp, LOCATOR)
        sketch = Sketch(page)
        sketch.line(self.warp.to_mm(np.array(path_px, float).reshape(-1, 2)) * scale, ORANGE, 2)
        square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * max(self.field_mm * scale / 2, 11)
        sketch.line(self.centre_mm * scale + square, INK, 3, halo=YELLOW)
        for contact in named:
            sketch.line(np.array(contact.outline_mm) * scale, BLUE, 2)
        return sketch.finished()


@dataclass(frozen=True)
class Wording:
    """All that a card says, from the top down."""

    title: str
    subtitle: str
    plain: list[str]  # above the pictures
    figure: str
    small_print: list[str]
    key: list[tuple[Rgb, bool, str]]  # colour, dashed, meaning
    sure: bool


@dataclass(frozen=True)
class Evidence:
    wording: Wording
    loupe: Loupe
    measured: Sketch
    path_px: object  # of the mark, shown on the whole page
    cited: Sequence[Contact] = ()

    def photos(self) -> Image.Image:
        """Those two alone, for a page that has the words already."""
        row = Image.new("RGB", (WIDTH, PANEL), WHITE)
        row.paste(Image.fromarray(self.loupe.pixels[..., ::-1]), (MARGIN, 0))
        row.paste(self.measured.finished(), (WIDTH - MARGIN - PANEL, 0))
        return row

    def whole(self) -> Image.Image:
        return _laid_out(self.wording, self.loupe, self.photos(), self.loupe.locator(self.path_px, self.cited))


def _laid_out(wording: Wording, loupe: Loupe, photos: Image.Image, locator: Image.Image) -> Image.Image:
    card = Image.new("RGB", (WIDTH, 3200), WHITE)
    draw, inner = ImageDraw.Draw(card), WIDTH - 2 * MARGIN

    def write(text: str, x: int, y: int, size: int, colour: Rgb = INK, bold: float = 0) -> int:
        for line in wrapped(text, size, WIDTH - MARGIN - x):
            draw.text((x, y), line, colour, font(size), stroke_width=bold, stroke_fill=colour)
            y += round(size * 1.28)
        return y

    ground, lettering = (INK, WHITE) if wording.sure else (YELLOW, INK)
    banner = 2 * MARGIN + 87 * len(wrapped(wording.title, 68, inner)) + 41 * len(wrapped(wording.subtitle, 32, inner))
    draw.rectangle((0, 0, WIDTH, banner), ground)
    write(wording.subtitle, MARGIN, write(wording.title, MARGIN, MARGIN - 4, 68, lettering, 1), 32, lettering)
    y = banner + MARGIN
    for paragraph in wording.plain:
        y = write(paragraph, MARGIN, y, TEXT + 6) + 12
    write("The photo, untouched", MARGIN, y, 30, GREY)
    card.paste(photos, (0, top := write("As measured", WIDTH - MARGIN - PANEL, y, 30, GREY) + 6))
    card.info[PHOTOS_TOP] = top
    loupe.draw_scale(draw, MARGIN + 2, y + 44 + PANEL + 26)
    y += 44 + PANEL + 32 + MARGIN
    card.paste(locator, (MARGIN, y))
    x = 2 * MARGIN + locator.width
    below = write(wording.figure, x, y, TEXT) + 12
    for colour, dashed, meaning in wording.key:
        for start in (0, 24, 48) if dashed else (0,):
            draw.line((x + start, below + 20, x + (start + 15 if dashed else 63), below + 20), colour, 7)
        below = write(meaning, x + 80, below, 32) + 6
    y = max(y + locator.height, write("The square shows where this is on the page.", x, below + 8, 28, GREY)) + MARGIN
    for paragraph in wording.small_print:
        y = write(paragraph, MARGIN, y, TEXT - 4) + 16
    return card.crop((0, 0, WIDTH, y + MARGIN // 2))


def _calipers(sketch: Sketch, span: Array, way: Array) -> None:
    """Two arrows that close on the distance from outside, so that neither hides it."""
    aside = way[::-1] * (1, -1)
    for tip, outward in ((span[0], -way), (span[1], way)):
        sketch.line(np.array([tip + outward * 62, tip]), INK, 3.5, halo=YELLOW)
        sketch.line(
            np.array([tip + outward * 17 + aside * 9, tip, tip + outward * 17 - aside * 9]), INK, 3.5, halo=YELLOW
        )


def _measured_contact(loupe: Loupe, contact: Contact, record: Record) -> Sketch:
    sketch, outline = loupe.brightened(), loupe.place(contact.outline_px)
    sketch.line(outline, BLUE, 3, halo=WHITE)
    for edge in contact.edges_px:
        sketch.line(loupe.place(edge), ORANGE, 3, dash_px=18)
    span = loupe.place(contact.span_px)
    way = unit(span[1] - span[0] if length(span) > 1 else span[1] - outline.mean(axis=0))
    if measurement(contact, record):
        _calipers(sketch, span, way)
    return sketch


def shot_wording(record: Record, turn: Turn, shot: Shot, page: Page, label: str = "Turn") -> Wording:
    record = with_writable_names(record)
    words, contact = explained(shot, record), deciding(shot)
    who = who_fired(turn, shot, record) if shot.shooter else "its tank cannot be seen"
    key = [(ORANGE, True, "the line, to its end")]
    if contact:
        line = "the line" if is_deep(contact) else "the two edges of the line"
        key = [(BLUE, False, f"the edge of {name_of(contact, record)}"), (ORANGE, True, line)]
    return Wording(
        capitalised(headline(shot, record)),
        f"{label} {turn.number}: {who}" + ", seen in a close-up" * (shot.decided_by == "close_up"),
        [line for line in (words.plain, words.ruling) if line],
        words.figure,
        [line for line in (words.rule, page.scale.note * (page.scale.error > ROUGH_SCALE)) if line],
        key,
        shot.sure,
    )


def shot_card(record: Record, turn: Turn, shot: Shot, picture: Picture, page: Page, label: str = "Turn") -> Evidence:
    """`picture` and `page` are those of the shot's `evidence_photo`."""
    wording, path_px = shot_wording(record, turn, shot, page, label), page.warp.to_px(np.array(shot.path_mm))
    if (contact := deciding(shot)) and is_deep(contact):
        near_px = resampled(path_px, 1.0)
        entry_px = near_px[shapely.distance(shapely.Polygon(contact.outline_px), shapely.points(near_px)).argmin()]
        measured = (loupe := Loupe(picture, page, entry_px, ENTRY_FIELD_MM)).brightened()
        measured.line(loupe.place(contact.outline_px), BLUE, 3, halo=WHITE)
        measured.line(loupe.place(path_px), ORANGE, 3, dash_px=18)
    elif contact:
        field = max(CLOSEST_FIELD_MM, 2.2 * contact.distance_mm + 6)
        loupe = Loupe(picture, page, np.mean(contact.span_px, axis=0), field)
        measured = _measured_contact(loupe, contact, record)
    else:
        loupe = Loupe(picture, page, path_px[-1], TAIL_FIELD_MM)
        measured = loupe.brightened()
        measured.line(loupe.place(path_px), ORANGE, 3, dash_px=18)
    cited = [c for c in shot.contacts if c.kind in ("tank", "rock") and (c.decisive or c.result != "missed")]
    return Evidence(wording, loupe, measured, path_px, cited)


def length_card(record: Record, turn: Turn, flag: Flag, picture: Picture, page: Page, label: str = "Turn") -> Evidence:
    """For a flag that has a length and a limit."""
    assert flag.length_mm is not None and flag.limit_mm is not None and flag.error_mm is not None
    ends = np.array(flag.path_px)[[0, -1]]
    loupe = Loupe(picture, page, ends.mean(axis=0), length(np.array(flag.path_mm)) * 1.5 + 5)
    measured, path = loupe.brightened(), resampled(loupe.place(flag.path_px), 2)
    way = unit(path[-1] - path[0])
    aside, allowed = way[::-1] * (1, -1), path[: max(2, round(len(path) * flag.limit_mm / flag.length_mm))]
    for line, side, colour, dash in ((path, 1, ORANGE, 18), (allowed, -1, BLUE, 0)):
        measured.line(line + aside * side * 26, colour, 5, dash_px=dash)
        for end in line[[0, -1]]:
            measured.line(np.array([end + aside * side * 8, end + aside * side * 38]), colour, 3)
    what, record = "dash" if flag.kind == "long_dash" else "gap", with_writable_names(record)
    plain, _ = flag_in_words(flag, turn.side, record)
    wording = Wording(
        f"{what.capitalize()} too long" if flag.sure else f"{what.capitalize()} probably too long",
        f"{label} {turn.number}: {tank_name(record, flag.tank or '')} moved",
        [plain, *([] if flag.sure else ["It may be within the limit. Lay a ruler on it to settle it."])],
        f"The {what} is {mm(flag.length_mm)}, give or take {mm(2 * flag.error_mm)}. The limit is {flag.limit_mm:g} mm.",
        [page.scale.note],
        [(ORANGE, True, f"the {what}, along its curve"), (BLUE, False, "the longest allowed")],
        flag.sure,
    )
    return Evidence(wording, loupe, measured, flag.path_px)
