"""A small window on a sheet, photographed before and after some marks are added."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.simulator import camera, filters, table
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.ink import Canvas, InkedPage, Mark
from calibration.simulator.paper import (
    any_paper_colour,
    blank_sheet,
    random_stationery,
    with_binding,
    with_colouring,
    with_holes,
    with_rubbings_out,
)
from calibration.simulator.real_ink import RealInk
from calibration.simulator.scenery import any_scenery
from calibration.training.backdrops import Backdrop, any_backdrop
from referee.model.curves import Array, heading, rotated
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM, levelled

SIDE_PX = 256
OVERSAMPLING = 2.0


@dataclass(frozen=True)
class Extras:
    """What does not come from the simulator."""

    real: RealInk
    scenery: list[Array]


@dataclass(frozen=True)
class Window:
    canvas: Canvas  # of the flat pictures
    old: list[Mark]
    new: list[Mark]
    before: Array
    after: Array
    hidden: Array
    photo: Array  # what `after` was flattened from
    to_photo: Array  # 2 by 3, from the flat picture's pixels
    is_first: bool  # there is no earlier picture
    backdrop: Backdrop | None


def _transform(matrix: Array, shift: Array) -> Array:
    return np.vstack([np.column_stack([matrix, shift]), [0, 0, 1]])


def _photograph(
    rng: Rng, scene: Array, px_per_mm: float, optics: camera.Optics, scanner: filters.Filter | None
) -> tuple[Array, Array]:
    zoom = px_per_mm / PX_PER_MM
    matrix = rotated(np.diag([1, rng.uniform(0.82, 1.1)]), rng.normal(0, 0.08)) * zoom
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * SIDE_PX @ matrix.T
    to_photo = _transform(matrix, rng.uniform(0, 1, 2) - corners.min(axis=0))
    soft = camera.blurred(scene, optics.blur_px * rng.uniform(0.85, 1.2) * OVERSAMPLING / zoom, optics.gamma)
    if rng.random() < 0.1:  # a shaking hand
        streak = np.zeros((7, 7), np.float32)
        reach = np.rint(heading(any_angle(rng)) * rng.uniform(1, 3)).astype(int)
        cv2.line(streak, (3 - reach).tolist(), (3 + reach).tolist(), 1)
        soft = cv2.filter2D(soft, -1, streak / streak.sum())
    from_scene = (to_photo @ np.diag([1 / OVERSAMPLING, 1 / OVERSAMPLING, 1]))[:2]
    size = np.ptp(corners, axis=0).astype(int) + 2
    seen = cv2.warpAffine(soft, from_scene, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    exposure = camera.lit(rng, seen, px_per_mm, pick(rng, [0, 0, 1, 1, 2]), rng.normal(0, 0.4) * (rng.random() < 0.2))
    if rng.random() < 0.3:  # haze or sheen lifts the blacks
        sheen = np.clip(rng.uniform(0, 0.22) + 0.06 * clouds(rng, seen.shape, 60 * px_per_mm), 0, 1)
        exposure += (exposure.max() - exposure) * tinted(sheen, np.ones(3))
    if rng.random() < 0.15:
        exposure = np.minimum(exposure * rng.uniform(1, 1.5), 1) ** np.float32(log_uniform(rng, 0.7, 1.6))
    photo = camera.developed(rng, exposure, replace(optics, noise=min(optics.noise, 0.01)) if scanner else optics)
    if scanner:
        photo = scanner(rng, photo, px_per_mm)
    return filters.recompressed(rng, photo) if rng.random() < 0.12 else photo, to_photo[:2]


def _flattened(photo: Array, to_photo: Array, misalignment_px: Array | float = 0.0) -> Array:
    zoom = float(np.sqrt(abs(np.linalg.det(to_photo[:, :2]))))
    if zoom > 1.4:
        photo = cv2.GaussianBlur(photo, (0, 0), 0.3 * zoom)
    grid = np.dstack(np.meshgrid(np.arange(SIDE_PX), np.arange(SIDE_PX))) + misalignment_px
    places = cv2.transform(grid.astype(np.float32), to_photo)
    return levelled(cv2.remap(photo, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))


def _off_page(rng: Rng, shape: tuple[int, int]) -> Array:
    angle = pick(rng, [any_angle(rng), rng.integers(4) * np.pi / 2 + rng.normal(0, 0.02)])
    beyond = np.array([[0, -3], [3, -3], [3, 3], [0, 3]]) + np.array([rng.uniform(0.1, 0.48), 0])
    return table.filled(shape, (rotated(beyond, angle) + 0.5) * shape[0])


def _paper(rng: Rng, fine: Canvas) -> Array:
    stationery = random_stationery(rng)
    if rng.random() < 0.25:
        stationery = replace(stationery, period_mm=stationery.period_mm * log_uniform(rng, 0.6, 2.6))
    sheet = blank_sheet(rng, fine, stationery, loose=True)
    if rng.random() < 0.06:
        sheet = with_binding(rng, sheet, rng.uniform(0, len(sheet), 2), any_angle(rng), fine.px_per_mm)
    if rng.random() < 0.12:
        sheet = with_holes(rng, sheet, fine.px_per_mm)
    if rng.random() < 0.1:
        sheet = with_rubbings_out(rng, sheet, fine)
    if rng.random() < 0.05:
        sheet = with_colouring(rng, sheet, fine.px_per_mm)
    if rng.random() < 0.1:  # the edge of one sheet on another
        upper = _off_page(rng, fine.shape)
        under = table.cast_shadow(rng, sheet, upper, rng.uniform(0.15, 0.7) * fine.px_per_mm)
        sheet = table.lay_over(under, upper, sheet * np.float32(rng.uniform(0.93, 1.05)))
    return sheet * any_paper_colour(rng)


def _with_thing(rng: Rng, image: Array, at_px: Array, px_per_mm: float) -> tuple[Array, Array]:
    """A rubber, a coin or a toy."""
    return table.with_clutter(rng, image, at_px, log_uniform(rng, 10, 25) * px_per_mm)


def window_on(
    rng: Rng, old: list[Mark], new: list[Mark], centre_mm: Array, zoom: float, extras: Extras, written_on: bool = False
) -> Window:
    """With no `old` marks, the earlier picture is usually absent, as it is for a game's first photo.

    The paper is now and then a bare part of a real page; if `written_on`, a part with real ink.
    """
    px_per_mm = PX_PER_MM * zoom
    canvas = Canvas(centre_mm - SIDE_PX / 2 / px_per_mm, (SIDE_PX, SIDE_PX), px_per_mm)
    side = int(SIDE_PX * OVERSAMPLING)
    fine = Canvas(canvas.origin_mm, (side, side), px_per_mm * OVERSAMPLING)
    backdrop = None
    if extras.real.pages and (written_on or rng.random() < 0.12):
        backdrop = any_backdrop(rng, pick(rng, extras.real.pages), SIDE_PX / px_per_mm, bare=not written_on)
    page = InkedPage(rng, fine, backdrop.paper(fine) if backdrop else _paper(rng, fine))
    is_first = not old and rng.random() > (0.3 if written_on else 0.1)
    old, new = list(filter(canvas.shows, old)), list(filter(canvas.shows, new))
    optics, resolution = camera.random_optics(rng), pick(rng, [rng.uniform(3, 4.8), log_uniform(rng, 2.3, 9)])
    if written_on and rng.random() < 0.7:  # it has been through one camera already
        optics, resolution = camera.Optics(0.45, 1, 0.003, 0, 92), rng.uniform(4, 6.5)
    scanner = filters.any_scanner(rng) if not written_on and rng.random() < 0.12 else None
    hidden = _off_page(rng, fine.shape) if rng.random() < 0.12 else np.zeros(fine.shape, np.float32)
    top = None
    if hidden.any():
        top = table.tabletop(rng, fine.shape) if rng.random() < 0.6 else any_scenery(rng, fine.shape, extras.scenery)
        hidden = 1 - hidden if is_first and rng.random() < 0.3 else hidden

    def scene() -> Array:
        return page.image if top is None else table.lay_over(page.image, hidden, top)

    page.add(old)
    before = np.full((SIDE_PX, SIDE_PX, 3), PAPER_LEVEL, np.uint8)
    if not is_first:
        earlier = (resolution, optics) if rng.random() < 0.7 else (log_uniform(rng, 2.6, 8), camera.random_optics(rng))
        slip = np.dstack([clouds(rng, canvas.shape, rng.uniform(50, 250)) for _ in range(2)])
        slip *= log_uniform(rng, 0.08, 1.4 * max(1, zoom))
        before = _flattened(*_photograph(rng, scene(), *earlier, scanner), slip)
    page.add(new)
    now = scene()
    for add, chance, spread in (
        (table.with_pen, 0.07, 0.35),
        (table.with_hand, 0.05, 0.9),
        (table.with_finger, 0.04, 0.3),
        (_with_thing, 0.04, 0.3),
    ):
        if rng.random() < chance:
            now, covered = add(rng, now, side * (0.5 + rng.normal(0, spread, 2)), fine.px_per_mm)
            hidden = np.maximum(hidden, covered)
    photo, to_photo = _photograph(rng, now, resolution, optics, scanner)
    after = _flattened(photo, to_photo)
    hidden = cv2.resize(hidden, canvas.shape, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.1:  # beyond the sheet or the frame, the referee paints plain paper
        blank = _off_page(rng, canvas.shape) > 0.5
        after[blank], hidden[blank] = PAPER_LEVEL, 0
        before[blank] = PAPER_LEVEL
        hidden = np.where(blank, -1, hidden)
    return Window(canvas, old, new, before, after, hidden, photo, to_photo, is_first, backdrop)
