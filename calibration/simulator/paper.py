"""Blank sheets: their ruling, holes, creases and what shows through from the back."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.simulator import doodles, figures
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.ink import Canvas, InkedPage, Mark, random_pen
from referee.model.curves import Array, heading

RULING_COLOURS = [
    (0.9, 0.62, 0.35),
    (0.85, 0.45, 0.35),
    (0.5, 0.5, 0.5),
    (0.75, 0.7, 0.35),
    (0.8, 0.45, 0.55),
    (0.68, 0.38, 0.36),
]
PERIODS_MM = {"ruled": (6.0, 7.1, 8.0, 8.7), "squared": (5.0, 5.0, 5.0, 4.0, 6.35), "dotted": (5.0,)}


@dataclass(frozen=True)
class Stationery:
    ruling: str = "plain"  # plain, ruled, squared or dotted
    period_mm: float = 5.0
    creased: bool = False
    punched: bool = False
    shows_through: bool = False


def random_stationery(rng: Rng) -> Stationery:
    ruling = pick(rng, ["plain"] * 5 + ["ruled"] * 4 + ["squared"] * 4 + ["dotted"])
    period = pick(rng, PERIODS_MM.get(ruling, (5.0,)))
    return Stationery(ruling, period, rng.random() < 0.3, ruling != "plain" and rng.random() < 0.4, rng.random() < 0.15)


def _bar(distance_mm: Array, width_mm: float, canvas: Canvas) -> Array:
    pixel = 1 / canvas.px_per_mm
    covered: Array = np.clip((width_mm / 2 - np.abs(distance_mm)) / pixel + 0.5, 0, min(1, width_mm / pixel))
    return covered


def blank_sheet(rng: Rng, canvas: Canvas, stationery: Stationery, loose: bool = False) -> Array:
    """Reflectance from 0 to 1. A `loose` window lies at any angle, with margin, holes and crease brought into view."""
    rows, columns = canvas.shape
    extent = np.array([columns, rows]) / canvas.px_per_mm
    x = (np.arange(columns, dtype=np.float32) / canvas.px_per_mm)[None]
    y = (np.arange(rows, dtype=np.float32) / canvas.px_per_mm)[:, None]
    across, down = x, y
    if loose and rng.random() < 0.4:
        cos, sin = heading(pick(rng, [any_angle(rng), rng.normal(0, 0.04)])).tolist()
        across, down = x * cos + y * sin, y * cos - x * sin
    grey = 1 + rng.uniform(0.002, 0.02) * clouds(rng, canvas.shape, max(1.5, rng.uniform(0.2, 2) * canvas.px_per_mm))
    for axis in (down, across)[: stationery.creased * rng.integers(1, 3)]:
        fold = axis - float(axis.mean()) - (rng.uniform(-25, 25) if loose else rng.normal(0, 2))
        grey *= 1 - rng.uniform(0, 0.4) * np.exp(-((fold / rng.uniform(0.12, 0.7)) ** 2))
        grey *= 1 + rng.normal(0, 0.05) * np.tanh(fold * 3) * np.exp(-np.abs(fold) / rng.uniform(2, 25))
    sheet = cv2.merge([grey.astype(np.float32)] * 3)
    if stationery.ruling != "plain":
        period, width = stationery.period_mm, rng.uniform(0.1, 0.42)
        shift = rng.uniform(0, period)
        lines, uprights = (_bar((axis + shift) % period - period / 2, width, canvas) for axis in (down, across))
        if stationery.ruling == "squared":
            lines = np.maximum(lines, uprights)
        elif stationery.ruling == "dotted":
            lines = cv2.dilate(lines * uprights, np.ones((2, 2), np.uint8))
        strength = pick(rng, [log_uniform(rng, 0.25, 1.1)] * 2 + [rng.uniform(0.9, 1.45)])
        sheet *= 1 - tinted(lines * np.ones_like(grey), (1 - np.array(pick(rng, RULING_COLOURS))) * strength)
        if rng.random() < (0.35 if loose else 0.8):
            margin = _bar(across - (float(across.mean()) + rng.uniform(-25, 25) if loose else 30), width * 1.3, canvas)
            sheet *= 1 - tinted(
                margin * np.ones_like(grey), np.array([rng.uniform(0.3, 0.7), 0.7, 0.12]) * min(1, strength * 1.3)
            )
    if stationery.punched and (not loose or rng.random() < 0.4):
        holes = [extent * rng.uniform(0, 1, 2)] if loose else [np.array([11, extent[1] * t]) for t in (0.12, 0.5, 0.88)]
        # A hole over a black table is a filled tank to the eye. Only its place and its roundness tell it from one.
        colour = rng.uniform(0.35 if loose else 0.08, 1) * np.array([rng.uniform(0.5, 1), rng.uniform(0.85, 1), 1])
        size, shade = round(rng.uniform(2.6, 4) * canvas.px_per_mm), colour * rng.uniform(0.35, 1)
        lit = np.rint(heading(any_angle(rng)) * rng.uniform(0.1, 0.4) * canvas.px_per_mm).astype(int)
        for hole in holes:
            centre = np.rint(hole * canvas.px_per_mm).astype(int)
            cv2.circle(sheet, centre.tolist(), size, shade.tolist(), -1)
            cv2.circle(sheet, (centre + lit).tolist(), max(1, size - 1 - int(np.abs(lit).max())), colour.tolist(), -1)
    if stationery.shows_through:
        sheet *= _from_the_back(rng, canvas.shape, extent)
    result: Array = sheet
    return result


def any_paper_colour(rng: Rng) -> Array:
    """White, pastel, strong or brown, as reflectance."""
    strong = rng.permutation([rng.uniform(0.25, 0.7), rng.uniform(0.45, 1), rng.uniform(0.75, 1)])
    colour: Array = pick(rng, [np.ones(3)] * 5 + [rng.uniform(0.7, 1, 3), strong, strong, np.array([0.45, 0.6, 0.75])])
    return (colour * np.exp(rng.normal(-0.02, 0.02, 3))).astype(np.float32)


def with_colouring(rng: Rng, sheet: Array, px_per_mm: float) -> Array:
    """A patch coloured in to and fro, with the side of a crayon or a highlighter: ground, and no mark."""
    size, way, width_px = np.array(sheet.shape[1::-1]), any_angle(rng), rng.uniform(3, 9) * px_per_mm
    count, reach = int(rng.integers(5, 30)), rng.uniform(0.15, 0.7) * size.max()
    steps = np.arange(count) - count / 2
    along = (-1.0) ** np.arange(count) * reach * rng.uniform(0.6, 1, count)
    path = np.outer(along, heading(way)) + np.outer(steps * width_px * rng.uniform(0.3, 1.2), heading(way + np.pi / 2))
    wax = np.zeros(sheet.shape[:2], np.float32)
    cv2.polylines(wax, [(path + size * rng.uniform(0.2, 0.8, 2)).astype(np.int32)], False, 1, max(1, round(width_px)))
    grain = rng.uniform(0, 0.4) * clouds(rng, wax.shape, max(1.0, rng.uniform(0.3, 0.9) * px_per_mm))
    wax = cv2.GaussianBlur(wax, (0, 0), 0.4 * px_per_mm) * np.clip(0.7 + grain, 0, 1)
    taken = rng.permutation([rng.uniform(0, 0.12), rng.uniform(0.05, 0.45), rng.uniform(0.3, 0.8)])
    coloured: Array = sheet * (1 - tinted(wax, taken))
    return coloured


def with_hole(rng: Rng, sheet: Array, centre_px: Array, radius_px: float, px_per_mm: float) -> Array:
    """Punched through a pad: it shows the sheets below in crescents, and at last the table or one more sheet."""
    rim = centre_px + heading(np.linspace(0, 2 * np.pi, 40)) * (radius_px, radius_px * rng.uniform(0.85, 1))
    way, below, level = heading(any_angle(rng)), sheet.copy(), rng.uniform(0.7, 1.2)
    for depth in np.cumsum([0, *rng.uniform(0.15, 0.7, rng.integers(1, 3))]):
        for shift, shade in ((0, rng.uniform(0.25, 0.95)), (rng.uniform(0.05, 0.4), 1)):
            circle = np.rint(rim + way * radius_px * (depth + shift)).astype(np.int32)
            cv2.fillPoly(below, [circle], (level * shade * rng.uniform(0.93, 1, 3)).tolist())
        level *= rng.uniform(0.3, 1)
    hole = cv2.fillPoly(np.zeros(sheet.shape[:2], np.uint8), [np.rint(rim).astype(np.int32)], 1)
    return np.asarray(
        cv2.copyTo(cv2.GaussianBlur(below, (0, 0), rng.uniform(0.05, 0.3) * px_per_mm), hole, sheet.copy())
    )


def with_holes(rng: Rng, sheet: Array, px_per_mm: float) -> Array:
    radius_px = rng.uniform(2.2, 4) * px_per_mm
    for centre_px in rng.uniform(0.15, 0.85, (rng.integers(1, 4), 2)) * sheet.shape[1::-1]:
        sheet = with_hole(rng, sheet, centre_px, radius_px, px_per_mm)
    return sheet


def with_dents(rng: Rng, sheet: Array, canvas: Canvas, marks: list[Mark]) -> Array:
    """Marks that were rubbed out, or pressed through from the sheet above: a faint groove, lit from one side."""
    page, pencil = InkedPage(rng, canvas, np.ones_like(sheet)), random_pen(rng, "pencil")
    page.add([replace(mark, pen=pencil) for mark in marks])
    groove = cv2.GaussianBlur(1 - page.image, (0, 0), rng.uniform(0.1, 0.35) * canvas.px_per_mm)
    lit = np.roll(groove, np.rint(heading(any_angle(rng)) * 0.4 * canvas.px_per_mm).astype(int), (0, 1))
    # In a low light a dent stands out as much as pale pencil does, but it has a bright side for its dark one.
    depth, brightness = pick(rng, [rng.uniform((0.06, 0), (0.2, 1)), rng.uniform((0.15, 0.7), (0.5, 1.1))]).tolist()
    dented: Array = sheet * (1 - depth * (groove - brightness * lit))
    return dented


def with_rubbings_out(rng: Rng, sheet: Array, canvas: Canvas) -> Array:
    places = canvas.origin_mm + rng.uniform(0.1, 0.9, (4, 2)) * canvas.shape[::-1] / canvas.px_per_mm
    shapes: list[figures.Figure] = ["circle", "circle", "stencil", "square", "triangle"]
    pen = random_pen(rng, "pencil")
    tanks = [figures.tank(rng, pen, at, rng.uniform(4, 13), pick(rng, shapes), None, 0.8) for at in places]
    return with_dents(rng, sheet, canvas, tanks)


def with_binding(rng: Rng, sheet: Array, start_px: Array, angle: float, px_per_mm: float) -> Array:
    """A row of small holes, round or square, often with a spiral's wire through them."""
    sheet, way, pitch = sheet.copy(), heading(angle), rng.uniform(5, 13) * px_per_mm
    size, corners = rng.uniform(0.18, 0.33) * pitch, pick(rng, [4, 20])
    hole = heading(angle + (np.arange(corners) + 0.5) * 2 * np.pi / corners) * size
    shade, wire = (rng.uniform(0.05, 0.8) * rng.uniform(0.7, 1, 3)).tolist(), [rng.uniform(0.05, 0.6)] * 3
    across = heading(angle + np.pi / 2 + rng.normal(0, 0.25)) * rng.uniform(6, 14) * px_per_mm
    wires, thickness = pick(rng, [list[float](), [0.0], [-0.4, 0.4]]), max(1, round(rng.uniform(0.6, 1.3) * px_per_mm))
    for at in start_px + np.outer(np.arange(-60, 60) * pitch, way):
        cv2.fillPoly(sheet, [np.rint(at + hole).astype(np.int32)], shade)
        for end in (at + way * size * aside for aside in wires):
            cv2.line(sheet, end.astype(int).tolist(), (end + across).astype(int).tolist(), wire, thickness)
    return sheet


def showing_through(rng: Rng, canvas: Canvas, back: list[Mark], strength: float) -> Array:
    """The share of the light that is left by marks on the other side, or on the sheet below."""
    shrink = canvas.px_per_mm / 4
    coarse = Canvas(np.zeros(2), (round(canvas.shape[0] / shrink), round(canvas.shape[1] / shrink)), 4)
    page = InkedPage(rng, coarse, np.ones((*coarse.shape, 3), np.float32))
    page.add(back)
    ink = cv2.GaussianBlur(1 - page.image[:, ::-1], (0, 0), log_uniform(rng, 0.12, 0.6) * coarse.px_per_mm)
    ink *= tinted(1 + rng.uniform(0, 0.2) * clouds(rng, coarse.shape, rng.uniform(2, 10)), np.ones(3))
    passed: Array = cv2.resize(1 - strength * ink, canvas.shape[::-1])
    return passed


def _from_the_back(rng: Rng, shape: tuple[int, int], extent_mm: Array) -> Array:
    coarse = Canvas(np.zeros(2), (int(extent_mm[1] * 3), int(extent_mm[0] * 3)), 3)
    back, pen = InkedPage(rng, coarse, np.ones((*coarse.shape, 3), np.float32)), random_pen(rng)
    back.add(doodles.other_sheet(rng, float(extent_mm.max()))[:25])
    back.add([doodles.word(rng, pen, extent_mm * rng.uniform(0, 1, 2), 0) for _ in range(4)])
    faint = 1 - rng.uniform(0.04, 0.16) * (1 - cv2.GaussianBlur(back.image[:, ::-1], (0, 0), rng.uniform(0.8, 1.6)))
    passed: Array = cv2.resize(faint, shape[::-1])
    return passed
