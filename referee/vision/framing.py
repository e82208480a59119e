"""The frame that a game's first photo sets: which part of it is the page, and how large that is."""

from dataclasses import dataclass

import numpy as np

from referee.model.curves import Array
from referee.model.lens import Lens
from referee.model.shapes import PageView, Scale
from referee.model.warp import UNIT_SQUARE, Warp
from referee.vision.ink.segment import segment
from referee.vision.marks.bodies import stands_clear
from referee.vision.marks.detect import detect_tanks
from referee.vision.page import size
from referee.vision.page.flatten import Pyramid, flattened
from referee.vision.page.light import PX_PER_MM

USUAL_TANK_MM = 6.5
PLAUSIBLE_TANK_MM = (4.0, 10.0)  # for the middle one of a game's tanks
POSSIBLE_TANK_MM = (2.8, 15.0)  # as the rules allow, and as measured
FRAME_LENGTHS_MM = (297.0, 190.0, 120.0, 75.0, 45.0)  # from a whole sheet to a tight close-up
LONGEST_FRAME_MM = 450.0
SCAN_SHAPE = 0.012  # a picture this near a paper's shape is a scan of the whole sheet


@dataclass(frozen=True)
class Hints:
    """What the user says of the sheet. The corners are those of the first photo, in order round the sheet."""

    paper_mm: tuple[float, float] | None = None
    corners_px: tuple[tuple[float, float], ...] | None = None
    lens: Lens | None = None


def _oriented(short_long_mm: tuple[float, float], is_tall: bool) -> tuple[float, float]:
    return short_long_mm if is_tall else (short_long_mm[1], short_long_mm[0])


def _sheet_frame(photo: Pyramid, corners_px: Array, hints: Hints) -> PageView:
    corners = np.roll(corners_px, -int(corners_px.sum(axis=1).argmin()), axis=0)  # the way up that the photo has it
    ratio = size.proportions(corners, photo.size_px)
    paper, scale = size.assumed_size(max(ratio, 1 / ratio))
    if hints.paper_mm:
        paper, scale = (
            hints.paper_mm,
            Scale("user", 0.005, f"Taken as {hints.paper_mm[0]:g} by {hints.paper_mm[1]:g} mm, as given."),
        )
    warp = Warp.from_corners(_oriented(paper, ratio > 1), corners)
    if scale.source == "paper" and (ruling := size.ruling_of(flattened(photo, warp, True).dark)):
        if paper == size.PAPERS_MM["A4"] and size.is_a5(ruling):
            paper, scale = (
                size.PAPERS_MM["A5"],
                Scale("ruling", 0.02, "Taken as A5, from its proportions and its ruling."),
            )
        elif scale.error > 0.1 and 0.45 < (factor := ruling.usual_mm / ruling.period_mm) < 1.4:
            paper, scale = (round(paper[0] * factor, 1), round(paper[1] * factor, 1)), _scale_from(ruling)
    return PageView(Warp.from_corners(_oriented(paper, ratio > 1), corners), True, scale)


def _scale_from(ruling: size.PrintedLines) -> Scale:
    what = f"squares as {ruling.usual_mm:g} mm" if ruling.squared else f"rules as {ruling.usual_mm:g} mm apart"
    return Scale("ruling", 0.1 if ruling.squared else 0.15, f"The scale comes from the ruling, taking its {what}.")


def whole_picture(photo: Pyramid, length_mm: float) -> Warp:
    width, height = (round(side * length_mm / max(photo.size_px), 1) for side in photo.size_px)
    return Warp.from_corners((width, height), UNIT_SQUARE * photo.size_px - 0.5)


def _tanks_at(photo: Pyramid, length_mm: float) -> tuple[float, float]:
    """How much tank shows if the picture is this long, and how large the middle one is."""
    flat = flattened(photo, whole_picture(photo, length_mm), False)
    circles = detect_tanks(segment(flat.image))
    sure = [circle for circle in circles if circle.confidence > 0.6 and stands_clear(circle, flat)]
    return sum(circle.confidence**2 for circle in sure), float(
        np.median([circle.diameter_mm for circle in sure] or [0])
    )


def _edgeless_frame(photo: Pyramid, hints: Hints) -> PageView:
    longest = min(FRAME_LENGTHS_MM[0], 1.7 * max(photo.size_px) / PX_PER_MM)  # enlarging further shows nothing more
    shape = size.standard_paper(max(photo.size_px) / min(photo.size_px), SCAN_SHAPE)
    if hints.paper_mm:
        scale = Scale("user", 0.05, "No edges are in view, so the picture is taken to span the sheet given.")
        return PageView(whole_picture(photo, hints.paper_mm[1]), False, scale)
    best = (0.0, 0.0, longest)
    for length in (longest, *(length for length in FRAME_LENGTHS_MM if length < 0.8 * longest)):
        amount, tank_mm = _tanks_at(photo, length)
        if amount > 1.15 * best[0]:  # from further off, rocks pass for tanks
            best = amount, tank_mm, length
        if best[0] >= 5 and best[1] < PLAUSIBLE_TANK_MM[1] * 0.85:
            break
    amount, tank_mm, length = best
    ruling = size.ruling_of(flattened(photo, whole_picture(photo, length), False).dark)
    options = []
    if shape:
        note = f"No edges are in view; taken as a scan of a whole {shape} sheet."
        options.append((size.PAPERS_MM[shape][1], Scale("paper", 0.03, note), POSSIBLE_TANK_MM))
    if ruling:
        options.append((length * ruling.usual_mm / ruling.period_mm, _scale_from(ruling), PLAUSIBLE_TANK_MM))
    for wanted, scale, (least_mm, most_mm) in options:
        fits = least_mm < tank_mm * wanted / length < most_mm if amount else wanted > 0.3 * longest
        if fits and wanted < LONGEST_FRAME_MM:
            return PageView(whole_picture(photo, wanted), False, scale)
    if amount:
        scale = Scale("tanks", 0.3, f"The scale comes from the tanks, taking them as {USUAL_TANK_MM:g} mm across.")
        return PageView(whole_picture(photo, min(length * USUAL_TANK_MM / tank_mm, LONGEST_FRAME_MM)), False, scale)
    note = f"Nothing gives the scale, so the picture is taken to be {longest:.0f} mm long."
    return PageView(whole_picture(photo, longest), False, Scale("paper", 0.5, note))


def first_frame(photo: Pyramid, corners_px: Array | None, hints: Hints) -> PageView:
    return _edgeless_frame(photo, hints) if corners_px is None else _sheet_frame(photo, corners_px, hints)
