"""A small window on a sheet, photographed before and after some marks are added."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.simulator import camera, filters, table
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.harsh_light import with_glare, with_hard_shadow
from calibration.simulator.ink import Canvas, InkedPage, Mark, Pen
from calibration.simulator.lettering import Caption, paragraph
from calibration.simulator.looks import CAMERA, Look, any_look
from calibration.simulator.manner import any_manner
from calibration.simulator.paper import (
    any_paper_colour,
    blank_sheet,
    random_stationery,
    showing_through,
    with_binding,
    with_colouring,
    with_holes,
    with_rubbings_out,
)
from calibration.simulator.patterned_light import in_patterned_light
from calibration.simulator.real_ink import RealInk
from calibration.simulator.scenery import any_scenery
from calibration.simulator.skirmish import skirmish
from calibration.training.backdrops import Backdrop, any_backdrop
from calibration.training.pens import with_pens_end
from calibration.training.printed_paper import with_school_ruling
from calibration.training.worn_paper import with_wear
from referee.model.curves import Array, heading, rotated
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM, halved, levelled

SIDE_PX = 256
OVERSAMPLING = 2.0


@dataclass(frozen=True)
class Extras:
    """What does not come from the simulator."""

    real: RealInk
    scenery: list[Array]
    looks_kept_back: bool = False  # the pictures are in looks that training never shows


@dataclass(frozen=True)
class Window:
    canvas: Canvas  # of the flat pictures
    old: list[Mark]
    new: list[Mark]
    before: Array
    after: Array
    hidden: Array  # 1 under a thing, and -1 where there is no saying
    unseen: Array  # 1 where no mark shows in `after`
    rubbed: Array  # 1 where the old marks have been rubbed out
    photo: Array  # what `after` was flattened from
    to_photo: Array  # 2 by 3, from the flat picture's pixels
    is_first: bool  # there is no earlier picture
    backdrop: Backdrop | None


def _transform(matrix: Array, shift: Array) -> Array:
    return np.vstack([np.column_stack([matrix, shift]), [0, 0, 1]])


def _with_cables_shadow(rng: Rng, scene: Array, px_per_mm: float) -> Array:
    """It is little broader than a marker's line, but its edges are soft."""
    shade, side = np.zeros(scene.shape[:2], np.float32), len(scene)
    along = np.linspace(-1.5, 1.5, 60)
    course = rotated(np.column_stack([along, rng.normal(0, 0.2) * along**2]), any_angle(rng)) + rng.uniform(0.2, 0.8, 2)
    cv2.polylines(shade, [np.rint(side * course).astype(np.int32)], False, 1, round(rng.uniform(2.5, 6) * px_per_mm))
    shade = cv2.GaussianBlur(shade, (0, 0), rng.uniform(0.6, 1.8) * px_per_mm)
    shaded: Array = scene * (1 - tinted(shade, np.full(3, rng.uniform(0.25, 0.7))))
    return shaded


def _exposed(rng: Rng, seen: Array, px_per_mm: float, optics: camera.Optics, pattern: int | None) -> Array:
    shadows = pick(rng, [0, 0, 0, 0, 0, 1, 1, 1, 2]) if pattern is None else 0
    exposure = camera.lit(rng, seen, px_per_mm, shadows, rng.normal(0, 0.4) * (rng.random() < 0.2))
    if pattern is not None:
        exposure = in_patterned_light(np.random.default_rng(pattern), exposure, px_per_mm, phase=any_angle(rng))
    elif not shadows and rng.random() < 0.25:
        exposure = with_hard_shadow(rng, exposure, px_per_mm, hand_share=0.55)  # fingertips pass for rocks
    if rng.random() < 0.04:
        exposure = _with_cables_shadow(rng, exposure, px_per_mm)
    if rng.random() < 0.2:  # haze or sheen lifts the blacks
        sheen = np.clip(rng.uniform(0, 0.22) + 0.06 * clouds(rng, seen.shape, 60 * px_per_mm), 0, 1)
        exposure += (exposure.max() - exposure) * tinted(sheen, np.ones(3))
    if rng.random() < 0.15:
        exposure = np.minimum(exposure * rng.uniform(1, 1.5), 1) ** np.float32(log_uniform(rng, 0.7, 1.6))
    return camera.developed(rng, exposure, optics)


def _photograph(
    rng: Rng,
    scene: Array,
    px_per_mm: float,
    optics: camera.Optics,
    look: Look,
    retouch: filters.Filter | None,
    pattern: int | None,
) -> tuple[Array, Array]:
    """The picture, and the way into it from the flat window's pixels. `pattern` is the seed of one in the light."""
    zoom = px_per_mm / PX_PER_MM
    slant = rotated(np.diag([1, rng.uniform(0.82, 1.1)]), rng.normal(0, 0.08)) if look.is_photographed else np.eye(2)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * SIDE_PX @ slant.T * zoom
    shift = rng.uniform(0, 1, 2) * look.is_photographed - corners.min(axis=0)
    to_photo, size = _transform(slant * zoom, shift), (np.ptp(corners, axis=0).astype(int) + 2).tolist()
    from_scene = (to_photo @ np.diag([1 / OVERSAMPLING, 1 / OVERSAMPLING, 1]))[:2]
    if look.ink != "hard":
        scene = camera.blurred(scene, optics.blur_px * rng.uniform(0.85, 1.2) * OVERSAMPLING / zoom, optics.gamma)
    if look.is_photographed and rng.random() < 0.1:  # a shaking hand
        streak = np.zeros((7, 7), np.float32)
        reach = np.rint(heading(any_angle(rng)) * rng.uniform(1, 3)).astype(int)
        cv2.line(streak, (3 - reach).tolist(), (3 + reach).tolist(), 1)
        scene = cv2.filter2D(scene, -1, streak / streak.sum())
    sampling = cv2.INTER_NEAREST if look.ink == "hard" else cv2.INTER_LINEAR
    seen = cv2.warpAffine(scene, from_scene, size, flags=sampling, borderMode=cv2.BORDER_REPLICATE)
    photo = (
        _exposed(rng, seen, px_per_mm, optics, pattern)
        if look.is_photographed
        else cv2.convertScaleAbs(seen, alpha=255)
    )
    if retouch:
        photo = retouch(rng, photo, px_per_mm)
    return filters.recompressed(rng, photo) if rng.random() < 0.12 else photo, to_photo[:2]


def _any_camera(rng: Rng, look: Look) -> tuple[float, camera.Optics]:
    """Its pixels to a mm, and its optics. Nobody could read faint ink, or a filtered photo, through the worst."""
    optics, resolution = camera.random_optics(rng), pick(rng, [rng.uniform(3, 4.8), log_uniform(rng, 2.3, 9)])
    if not look.is_photographed:
        return log_uniform(rng, 3.5, 8), replace(optics, blur_px=rng.uniform(0.15, 0.6), gamma=1)
    if look.filters or look.ink == "faint":
        return max(resolution, 3.3), replace(optics, noise=min(optics.noise, 0.01), blur_px=min(optics.blur_px, 1.1))
    # Where the gauge cannot tell a thin line in a soft picture from a broad one, it goes by which is commoner.
    return resolution, replace(optics, blur_px=pick(rng, [optics.blur_px, rng.uniform(0.9, 1.45)]))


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


def _paper(rng: Rng, fine: Canvas, look: Look) -> Array:
    if not look.is_photographed and rng.random() < 0.7:
        return tinted(np.ones(fine.shape, np.float32), pick(rng, [np.ones(3), np.ones(3), any_paper_colour(rng)]))
    # A hole through one sheet is an even disc, as a tank may be. Only the whole page can tell them apart.
    stationery = replace(random_stationery(rng), shows_through=False, punched=False)
    if rng.random() < 0.25:
        stationery = replace(stationery, period_mm=stationery.period_mm * log_uniform(rng, 0.6, 2.6))
    sheet = blank_sheet(rng, fine, stationery, loose=True)
    if stationery.ruling == "plain" and rng.random() < 0.4:
        sheet = with_school_ruling(rng, sheet, fine.px_per_mm)
    if rng.random() < 0.06:
        sheet = with_binding(rng, sheet, rng.uniform(0, len(sheet), 2), any_angle(rng), fine.px_per_mm)
    if rng.random() < 0.14 and not look.filters:  # a filter makes the same even disc of a hole through a pad
        sheet = with_holes(rng, sheet, fine.px_per_mm)
    if rng.random() < 0.14:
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


def _from_the_back(rng: Rng, fine: Canvas, front: list[Mark], real: RealInk) -> Array:
    """Another game, or print, always much paler than the pens on this side."""
    back = [mark for marks in skirmish(rng, any_manner(rng, real)) for mark in marks] if rng.random() < 0.65 else []
    back = back or paragraph(rng, rng.uniform(-10, 20, 2), rng.integers(4) * 0.01, 8)
    palest = min((mark.pen.opacity * (1 - min(mark.pen.colour)) for mark in front), default=0.6)
    return showing_through(rng, fine, back, float(palest) * rng.uniform(0.1, 0.42))


def _rubbed_out(rng: Rng, page: InkedPage, old: list[Mark]) -> Array:
    """Rubs out some tanks, as players do who have moved them, and says where."""
    area = np.zeros(page.canvas.shape, np.float32)
    for mark in old:
        if mark.kind in ("open", "filled") and rng.random() < 0.5:
            rim = page.canvas.to_px(np.array(mark.body.convex_hull.buffer(rng.uniform(0.8, 2.5)).exterior.coords))
            np.maximum(area, table.filled(area.shape, rim), out=area)
    soft: Array = cv2.blur(area, (7, 7))
    page.rub_out(soft, rng.uniform(0.05, 0.3))
    return soft


def _with_things(rng: Rng, scene: Array, px_per_mm: float) -> tuple[Array, Array]:
    """The scene with whatever now lies on it or shines on it, and what that hides."""
    hidden = np.zeros(scene.shape[:2], np.float32)
    for add, chance, spread in (
        (table.with_pen, 0.04, 0.35),
        (with_pens_end, 0.05, 0.2),
        (table.with_hand, 0.05, 0.9),
        (table.with_finger, 0.04, 0.3),
        (_with_thing, 0.07, 0.3),
    ):
        if rng.random() < chance:
            scene, covered = add(rng, scene, len(scene) * (0.5 + rng.normal(0, spread, 2)), px_per_mm)
            hidden = np.maximum(hidden, covered)
    if rng.random() < 0.07:
        scene, burnt = with_glare(rng, scene, px_per_mm, rng.uniform(0.4, 2))
        hidden = np.maximum(hidden, burnt)
    return scene, hidden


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
    look = CAMERA if written_on and not extras.looks_kept_back else any_look(rng, extras.looks_kept_back)
    is_bare, pens = not (old or new or written_on), dict[Pen, Pen]()
    is_first = not old and rng.random() > (0.3 if written_on or is_bare else 0.1)
    old, new = (look.restyled(rng, list(filter(canvas.shows, marks)), pens) for marks in (old, new))
    backdrop = None
    if extras.real.pages and (written_on or (look.is_photographed and rng.random() < 0.12)):
        backdrop = any_backdrop(rng, pick(rng, extras.real.pages), SIDE_PX / px_per_mm, bare=not written_on)
    paper = backdrop.paper(fine) if backdrop else _paper(rng, fine, look)
    if not written_on and not look.filters and rng.random() < (0.3 if is_bare else 0.1):
        paper = with_wear(rng, paper, fine.px_per_mm)
    if not written_on and not look.filters and rng.random() < (0.22 if is_first else 0.08):
        paper = paper * _from_the_back(rng, fine, old + new, extras.real)
    page, bleed_mm = InkedPage(rng, fine, paper, look.ink == "hard"), rng.uniform(0.12, 0.4)
    lens, retouch = _any_camera(rng, look), look.filter_for(rng)
    if written_on and rng.random() < 0.7:  # it has been through one camera already
        lens = rng.uniform(4, 6.5), camera.Optics(0.45, 1, 0.003, 0, 92)
    hidden = _off_page(rng, fine.shape) if rng.random() < 0.12 else np.zeros(fine.shape, np.float32)
    top = None
    if hidden.any():
        top = table.tabletop(rng, fine.shape) if rng.random() < 0.6 else any_scenery(rng, fine.shape, extras.scenery)
        hidden = 1 - hidden if is_first and rng.random() < 0.3 else hidden
    caption = Caption(rng, fine.shape, fine.px_per_mm) if rng.random() < 0.05 else None

    pattern = int(rng.integers(2**32)) if not look.filters and rng.random() < (0.4 if is_bare else 0.14) else None

    def scene() -> Array:
        image = page.bled(bleed_mm) if look.ink == "bleeding" else page.image
        return image if top is None else table.lay_over(image, hidden, top)

    page.add(old)
    before = np.full((SIDE_PX, SIDE_PX, 3), PAPER_LEVEL, np.uint8)
    if not is_first:
        earlier = caption.over(scene())[0] if caption else scene()
        if look.is_photographed and rng.random() < 0.04:
            earlier, _ = with_glare(rng, earlier, fine.px_per_mm, rng.uniform(0.3, 0.7))
        slip = np.dstack([clouds(rng, canvas.shape, rng.uniform(50, 250)) for _ in range(2)])
        slip *= rng.uniform(1.2, 2.2) if rng.random() < 0.06 else log_uniform(rng, 0.05, 1.4 * max(1, zoom))
        earlier_lens = lens if rng.random() < 0.7 else _any_camera(rng, look)
        earlier_retouch = look.filter_for(rng) if look.filter_varies else retouch
        before = _flattened(
            *_photograph(
                rng, earlier, *earlier_lens, look, earlier_retouch, pick(rng, [pattern, pattern, pattern, None])
            ),
            slip,
        )
    rubbed = _rubbed_out(rng, page, old) if old and rng.random() < 0.07 else np.zeros_like(hidden)
    page.add(new)
    now, covered = _with_things(rng, scene(), fine.px_per_mm) if look.is_photographed else (scene(), hidden)
    hidden = np.maximum(hidden, covered)
    now, captioned = caption.over(now) if caption else (now, hidden)
    photo, to_photo = _photograph(rng, now, *lens, look, retouch, pattern)
    after = _flattened(photo, to_photo)
    hidden, unseen, rubbed = (halved(mask) for mask in (hidden, np.maximum(hidden, captioned), rubbed))
    if rng.random() < 0.1:  # beyond the sheet or the frame, the referee paints plain paper
        blank = _off_page(rng, canvas.shape) > 0.5
        after[blank], before[blank], hidden[blank], unseen[blank] = PAPER_LEVEL, PAPER_LEVEL, -1, 1
    return Window(canvas, old, new, before, after, hidden, unseen, rubbed, photo, to_photo, is_first, backdrop)
