"""How fine a call this camera, light and pen can make, from one photo or frame, and what would improve it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec import Struct

from referee.io.source import PhotoLike, as_source
from referee.match import Match
from referee.model.errors import UnusablePhoto
from referee.model.shapes import Marks, Reading
from referee.rules.chance import RISKS
from referee.rules.contact import edge_error_mm
from referee.setup.conditions import Conditions, conditions_of
from referee.vision.framing import Hints
from referee.vision.page.straighten import OTHER_CAMERA

Grade = Literal["good", "fair", "poor", "unusable"]
AdviceKind = Literal[
    "problem", "whole_sheet", "closer", "turn", "resolution", "square_on", "focus",
    "more_light", "less_light", "glare", "shadow", "pen", "lens", "draw",
]  # fmt: skip

# A graze is a band about 0.65 mm wide, so some grazes can be called only if the finest call is under half of that.
GOOD_MM, FAIR_MM = 0.3, 0.6
STROKE_PER_TANK_ERROR = 1.0  # with no stroke on the sheet; calibration/setup_check.py checks it
ENOUGH_PX_PER_MM, FEW_PX_PER_MM = 8.0, 3.0  # more gains little; and fewer leaves a pen's line a single pixel
WORTH_MOVING = 1.3  # times the resolution
MOST_SLANT = 1.5
SOFT_PX, SOFT_MM = 1.45, 0.25  # blur matters when it is over both
DIM_PAPER, GRAINY = 90, 0.035
BURNT_SHARE, GLARE_SHARE, SHADOW_SHARE = 0.5, 0.004, 0.03
FAINT_INK_MM = 0.18
BOWED_MM = 1.2  # curl bows one edge about this much, but not all four the same way


class Advice(Struct, frozen=True):
    kind: AdviceKind
    message: str


class SetUp(Struct, kw_only=True):
    file: str
    grade: Grade | None  # None until there is ink to measure
    summary: str
    finest_call_mm: float | None = None  # a call with a wider margin than this will usually be sure
    error_mm: float | None = None
    conditions: Conditions | None = None
    advice: list[Advice] = []  # what would help most comes first


def call_error_mm(marks: Marks) -> float | None:
    """The error that the referee would state for a stroke beside a tank, from what it states for the ink here."""
    if not marks.circles:
        return None
    tank = float(np.median(np.concatenate([circle.errors_mm for circle in marks.circles])))
    strokes = [stroke.errors_mm for stroke in marks.strokes]
    stroke = float(np.median(np.concatenate(strokes))) if strokes else STROKE_PER_TANK_ERROR * tank
    return float(edge_error_mm(stroke, tank))


def _on_the_camera(seen: Conditions) -> Iterator[Advice]:
    if seen.blur_mm > SOFT_MM and seen.blur_mm * seen.px_per_mm > SOFT_PX:
        yield Advice("focus", "The picture is soft. Let the camera focus, hold it still, and wipe its lens.")
    if not seen.whole_sheet:
        yield Advice("whole_sheet", "Get all four edges of the sheet in view, on a table darker than the paper.")
    elif seen.px_per_mm < ENOUGH_PX_PER_MM:
        if seen.room > WORTH_MOVING:
            yield Advice("closer", f"Move the camera closer: the sheet could be {seen.room:.1f} times as large.")
        if seen.room_if_turned > WORTH_MOVING * 0.9 * seen.room:
            yield Advice("turn", "Turn the camera or the sheet, so that their long sides run the same way.")
        if seen.px_per_mm * max(seen.room, seen.room_if_turned) < FEW_PX_PER_MM:
            yield Advice("resolution", "This camera shows too little detail. Use a Full HD one, or a phone.")
    if seen.slant > MOST_SLANT:
        yield Advice("square_on", "Look more straight down on the sheet: its far end looks too small.")
    if seen.bow_mm > BOWED_MM:
        yield Advice("lens", "The camera's lens bends the sheet's edges. Use another camera, or measure this lens.")


def _on_the_light(seen: Conditions) -> Iterator[Advice]:
    if seen.paper_level < DIM_PAPER or seen.noise > GRAINY:
        yield Advice("more_light", "Add light: the picture is dim or grainy.")
    if seen.burnt_share > BURNT_SHARE:
        if seen.whole_sheet:  # a scan is white on purpose
            yield Advice("less_light", "The paper is burnt out, which thins the ink. Dim the lamp or the exposure.")
    elif seen.burnt_share > GLARE_SHARE:
        yield Advice("glare", "There is glare on the sheet. Move the lamp to one side, or turn off the flash.")
    if seen.shadow_share > SHADOW_SHARE:
        yield Advice("shadow", "Part of the sheet lies in deep shadow. Light it from the side, or from two sides.")


def _on_the_pen(seen: Conditions, marks: Marks) -> Iterator[Advice]:
    if not marks.circles:
        yield Advice("draw", "Draw a few tanks with the pen that you will play with.")
    elif seen.ink_mm is not None and seen.ink_mm < FAINT_INK_MM:
        yield Advice("pen", "The ink is faint. A dark gel pen or a fine felt tip shows better.")


def check_setup(photo: PhotoLike, hints: Hints | None = None, reading: Reading | None = None) -> SetUp:
    """If the photo has already been read as a game's first, pass that `reading`: reading is most of the work."""
    source = as_source(photo)
    reading = reading or Match(hints).add(source, lenient=True)
    try:
        if reading.page is None:
            raise UnusablePhoto(reading.problem)
        seen = conditions_of(source.load(), reading.page, reading.marks)
    except UnusablePhoto as refusal:
        advice = [Advice("problem", str(refusal))]
        return SetUp(
            file=source.name, grade="unusable", summary="No call can be made from this picture.", advice=advice
        )
    advice = [*_on_the_camera(seen), *_on_the_light(seen), *_on_the_pen(seen, reading.marks)]
    found = SetUp(file=source.name, grade=None, summary="There are no tanks to measure yet.", conditions=seen)
    if refusals := [warning for warning in reading.warnings if warning != OTHER_CAMERA]:
        found.grade, found.summary = "unusable", "No call can be made from this picture."
    elif (error := call_error_mm(reading.marks)) is not None:
        found.error_mm, found.finest_call_mm = round(error, 3), (finest := round(RISKS.sure_errors * error, 2))
        found.grade = "good" if finest <= GOOD_MM else "fair" if finest <= FAIR_MM else "poor"
        grazes = {
            "good": "most grazes",
            "fair": "hits and misses, but few grazes",
            "poor": "plain hits and misses only",
        }
        found.summary = f"Calls closer than about {finest:.2f} mm will be unsure. That settles {grazes[found.grade]}."
    found.advice = [Advice("problem", refusal) for refusal in refusals] + advice
    if OTHER_CAMERA in reading.warnings:
        found.advice.append(Advice("lens", OTHER_CAMERA))
    return found
