"""A sheet to print whose close calls are known exactly, and how the referee does on a photo of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

import cv2
import numpy as np
import shapely
from msgspec import Struct

from referee.io.source import PhotoLike
from referee.match import Match
from referee.model.curves import Array, heading, nearest_of, rotated
from referee.model.errors import UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.record import Verdict
from referee.model.shapes import Marks
from referee.model.warp import projected
from referee.rules.contact import tank_contact
from referee.setup.sheets import one_page_pdf, pdf_words
from referee.vision.framing import Hints

RADIUS_MM, PEN_MM = 3.5, 0.5
ROW_MM, COLUMNS_MM = 20.0, (-88.0, 6.0)  # from the middle of the sheet, so that A4 and Letter both hold it
TARGET_MM, TAIL_MM = 50.0, 76.0  # from the tank that fires
# How far each stroke's near edge lies inside its target. It grazes from 0 to 0.7: the pen, and the 0.2 that must show.
DEPTHS_MM = (
    -1.2, 0.35, 1.0, -0.5, 1.9, 0.25, -0.3, 1.2, 0.45, -0.8, 1.5, -0.2,
    0.9, -0.4, 0.3, 1.1, -1.0, 0.4, 1.35, -0.6, 0.35, -0.25, 1.7, 0.2,
)  # fmt: skip
GRAZE_MM = PEN_MM + 0.2
PRINTED_SCALES = np.geomspace(0.6, 1.5, 38)  # printers shrink to fit, and the paper's size may be mistaken
SAME_PLACE_MM, SAME_SHEET = 3.0, 0.7  # the latter is the share of the tanks that must be found in their places
NOT_THE_SHEET = "This is not the whole test sheet. `referee calibrate sheets` writes it, as referee-test-A4.pdf."


@dataclass(frozen=True, eq=False)
class Case:
    shooter_mm: Array
    depth_mm: float
    side: int  # the stroke passes above its target, or below

    @property
    def target_mm(self) -> Array:
        at: Array = self.shooter_mm + np.array([TARGET_MM, self.side * (RADIUS_MM + PEN_MM / 2 - self.depth_mm)])
        return at

    @property
    def verdict(self) -> Verdict:
        return "missed" if self.depth_mm < 0 else "disabled" if self.depth_mm < GRAZE_MM else "destroyed"


CASES = [
    Case(np.array([x, (row - 5.5) * ROW_MM]), depth, (-1) ** row)
    for (x, row), depth in zip(product(COLUMNS_MM, range(12)), DEPTHS_MM, strict=True)
]


class Call(Struct, frozen=True):
    number: int  # down the left column, then down the right
    truth: Verdict
    said: Verdict | None  # None if the stroke or its target was not found
    result: Literal["right", "unsure", "wrong"]


def _outlines(case: Case) -> Iterator[tuple[Array, ...]]:
    """Each shape as its edges, which are filled between."""
    ring = heading(np.linspace(0, 2 * np.pi, 120, endpoint=False))
    yield (case.shooter_mm + RADIUS_MM * ring,)
    yield case.target_mm + RADIUS_MM * ring, case.target_mm + (RADIUS_MM - PEN_MM) * ring
    edge = np.array([[RADIUS_MM - 0.3, PEN_MM / 2], [TARGET_MM + 10, PEN_MM / 2], [TAIL_MM, PEN_MM / 6]])
    yield (case.shooter_mm + np.vstack([edge, edge[::-1] * (1, -1)]),)  # it tapers, as a flick does


def close_calls_sheet(size_mm: tuple[float, float]) -> bytes:
    drawing = ["0.15 g"]
    for edges in (edges for case in CASES for edges in _outlines(case)):
        for edge in edges:
            places = (edge + np.divide(size_mm, 2)).tolist()
            drawing += [*(f"{x:.3f} {y:.3f} {'l' if i else 'm'}" for i, (x, y) in enumerate(places)), "h"]
        drawing.append("f*")
    words = "Photograph this whole sheet where you will play, and run:  referee calibrate test PHOTO"
    return one_page_pdf(size_mm, [*drawing, "0.7 g", pdf_words(20, size_mm[1] / 2 - 126, words)])


def _onto_page(found_mm: Array, size_mm: tuple[float, float]) -> Array:
    """The 2 by 3 matrix from the cases' places to the page, however it was printed and whichever way up it lies."""
    known = np.array([at for case in CASES for at in (case.shooter_mm, case.target_mm)])

    def misfit_mm(places: Array) -> float:
        distances_mm = np.linalg.norm(found_mm[nearest_of(places, found_mm)] - places, axis=1)
        return float(np.minimum(distances_mm, ROW_MM / 2).mean())

    middles = np.divide(size_mm, 2), found_mm.mean(axis=0)
    ways = product(range(4), PRINTED_SCALES, middles)
    guesses = (rotated(known, turns * np.pi / 2) * scale + middle for turns, scale, middle in ways)
    nearest_mm = found_mm[nearest_of(min(guesses, key=misfit_mm), found_mm)]
    matrix, fits = cv2.estimateAffine2D(known, nearest_mm, ransacReprojThreshold=SAME_PLACE_MM)
    if matrix is None or fits.mean() < SAME_SHEET:
        raise UnusablePhoto(NOT_THE_SHEET)
    return np.asarray(matrix)


def _call(number: int, case: Case, marks: Marks, matrix: Array) -> Call:
    """The sheet is no game, so each stroke is ruled against its own target alone."""
    places = np.array([case.shooter_mm, case.shooter_mm + np.array([TARGET_MM / 2, 0]), case.target_mm])
    shooter, middle, target = map(shapely.Point, projected(places, np.vstack([matrix, (0, 0, 1)])))
    stroke = next((stroke for stroke in marks.strokes if stroke.line.dwithin(middle, SAME_PLACE_MM)), None)
    tank = next((circle for circle in marks.circles if circle.area.contains(target)), None)
    if stroke is None or tank is None:
        return Call(number, case.verdict, None, "unsure")
    fired = stroke if stroke.line.project(shooter) < stroke.length_mm / 2 else stroke.reversed()
    contact = tank_contact(fired, tank, HouseRules())
    if any(other.plausible for other in contact.alternatives):
        return Call(number, case.verdict, contact.result, "unsure")
    return Call(number, case.verdict, contact.result, "right" if contact.result == case.verdict else "wrong")


def calls_in(photo: PhotoLike, hints: Hints | None = None) -> list[Call]:
    """The referee's call on each case. Raises UnusablePhoto if this is not the sheet."""
    reading = Match(hints).add(photo)
    if reading.page is None or len(reading.marks.circles) < len(CASES):
        raise UnusablePhoto(reading.problem or NOT_THE_SHEET)
    matrix = _onto_page(np.array([circle.centre_mm for circle in reading.marks.circles]), reading.page.warp.size_mm)
    return [_call(number, case, reading.marks, matrix) for number, case in enumerate(CASES, 1)]
