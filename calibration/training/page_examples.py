"""Small pictures of tables, with or without a sheet, for the page network."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.simulator import camera, doodles, filters, table
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.harsh_light import with_glare, with_hard_shadow
from calibration.simulator.ink import Canvas, InkedPage, Mark
from calibration.simulator.lettering import Caption
from calibration.simulator.paper import any_paper_colour, blank_sheet, random_stationery, with_binding, with_colouring
from calibration.simulator.patterned_light import in_patterned_light, waves
from calibration.simulator.photograph import SQUARE, sheet_on_table, with_pile
from calibration.simulator.play import A4_MM, LETTER_MM
from calibration.simulator.real_pages import RealPage
from calibration.simulator.scenery import any_scenery, part_of
from calibration.training.mark_examples import UNKNOWN_LEVEL
from calibration.training.printed_paper import with_school_ruling
from calibration.training.windows import Extras
from referee.model.curves import Array, heading, rotated

SIDE_PX = 256
PAGE_PX_PER_MM = 1.3
FRAMES_PX = [(352, 264), (264, 352), (400, 224), (224, 400), (300, 300)]


def _real_paper(rng: Rng, page: RealPage, shape: tuple[int, int], least_share: float) -> Array:
    (left, top), (right, bottom) = page.drawn_box
    return part_of(rng, page.pixels[top:bottom, left:right], shape, least_share)


def _close_view(rng: Rng, shape: tuple[int, int], marks: list[Mark], extras: Extras) -> Array:
    """Paper from edge to edge of the frame."""
    if extras.real.pages and rng.random() < 0.5:
        return _real_paper(rng, pick(rng, extras.real.pages), shape, 0.25)
    px_per_mm, is_game = max(shape) / log_uniform(rng, 45, 260), rng.random() < 0.5
    marks = marks[: rng.integers(10, 120)] if is_game else doodles.other_sheet(rng, max(shape) / px_per_mm)
    origin = pick(rng, marks).points_mm[0] - np.divide(shape[::-1], 2 * px_per_mm) if is_game else np.zeros(2)
    canvas = Canvas(origin, shape, px_per_mm)
    page = InkedPage(rng, canvas, blank_sheet(rng, canvas, random_stationery(rng), loose=True))
    page.add(marks)
    return (with_colouring(rng, page.image, px_per_mm) if rng.random() < 0.3 else page.image) * any_paper_colour(rng)


def _exported(rng: Rng, shape: tuple[int, int], marks: list[Mark]) -> Array:
    """From a paint program, with no light and no grain. Unshown, an even white is no paper."""
    canvas = Canvas(np.zeros(2), shape, min(shape) / rng.uniform(190, 290))
    page = InkedPage(rng, canvas, tinted(np.ones(shape, np.float32), pick(rng, [np.ones(3), any_paper_colour(rng)])))
    page.add(marks[: pick(rng, [10, 14, 20, 50])])
    return np.asarray(cv2.convertScaleAbs(page.image, alpha=rng.uniform(235, 260)))


def _written_page(rng: Rng, sheet_mm: tuple[float, float], marks: list[Mark], extras: Extras) -> Array:
    canvas = Canvas(np.zeros(2), (int(sheet_mm[1] * PAGE_PX_PER_MM), int(sheet_mm[0] * PAGE_PX_PER_MM)), PAGE_PX_PER_MM)
    if extras.real.pages and rng.random() < 0.25:
        real = _real_paper(rng, pick(rng, extras.real.pages), canvas.shape, 0.7)
        white: Array = np.percentile(real[::8, ::8], 85, axis=(0, 1)).astype(np.float32).clip(0.1)
        return real / white
    page = InkedPage(rng, canvas, blank_sheet(rng, canvas, random_stationery(rng)))
    content, size = pick(rng, ["none", "game", "game", "other", "print"]), np.array(canvas.shape[::-1])
    if content in ("game", "other"):
        page.add((marks if content == "game" else doodles.other_sheet(rng, min(sheet_mm)))[: rng.integers(5, 70)])
    image, ink = page.image, [rng.uniform(0.05, 0.7)] * 3
    if content == "print":
        for y in np.arange(rng.uniform(0.05, 0.3), rng.uniform(0.4, 0.95), log_uniform(rng, 0.015, 0.07)):
            text = "".join(rng.choice(list("abcdefgh  mnorstw"), rng.integers(5, 50)))
            cv2.putText(image := cv2.convertScaleAbs(image, alpha=250), text, (20, int(y * size[1])), 0, 0.3, (60,) * 3)
            image = image.astype(np.float32) / 250
    for _ in range(pick(rng, [0, 0, 1, 2])):  # a drawn frame is not the sheet's edge
        frame = size / 2 * (1 + SQUARE * rng.uniform(0.15, 0.95, 2) + rng.normal(0, pick(rng, [0, 0.06]), (4, 2)))
        cv2.polylines(image, [frame.astype(np.int32)], True, ink, int(rng.integers(1, 3)))
    if rng.random() < 0.1:
        image = with_binding(rng, image, np.array([7.0, 0]), np.pi / 2, PAGE_PX_PER_MM)
    if rng.random() < 0.1:
        image = with_colouring(rng, image, PAGE_PX_PER_MM)
    if rng.random() < 0.08:
        image = with_school_ruling(rng, image, PAGE_PX_PER_MM)
    if rng.random() < 0.3:  # creased or cockled
        image = image * tinted(1 + 0.03 * clouds(rng, canvas.shape, rng.uniform(8, 60)), np.ones(3))
    return np.asarray(cv2.GaussianBlur(image, (3, 3), 0.6), np.float32)


def _folded(rng: Rng, page: Array) -> Array:
    """Opened out again. Each panel lies at its own slope, so it is lit as if it were another sheet."""
    counts = pick(rng, [(1, 2), (1, 2), (2, 1), (3, 1), (2, 2), (2, 2), (4, 2)])
    creases = ((np.arange(1, count) + rng.normal(0, 0.08, count - 1)) / count for count in counts)
    rows, columns = (np.searchsorted(at * side, np.arange(side)) for at, side in zip(creases, page.shape, strict=False))
    light = rng.uniform(rng.uniform(0.5, 0.9), 1, counts)
    return np.asarray(page * (light / light.max())[rows][:, columns, None], np.float32)


def _surroundings(rng: Rng, shape: tuple[int, int], paper: Array, extras: Extras) -> Array:
    pale = paper * rng.uniform(0.72, 1.04) * np.exp(rng.normal(0, 0.045, 3))
    top, size = table.tabletop(rng, shape, pale if rng.random() < 0.4 else None), np.array(shape[::-1])
    if rng.random() < 0.25:
        top = any_scenery(rng, shape, extras.scenery)
    for _ in range(pick(rng, [0, 0, 1, 1, 2, 4])):  # the table's edge, a mat, a laptop, a wall
        slab = rotated(SQUARE * rng.uniform(0.2, 1, 2) * max(shape), pick(rng, [any_angle(rng), rng.normal(0, 0.1)]))
        mask = table.filled(shape, slab + size * rng.uniform(-0.6, 1.6, 2))
        top = table.lay_over(table.cast_shadow(rng, top, mask, rng.uniform(1, 5)), mask, table.tabletop(rng, shape))
    if rng.random() < 0.15:  # a dark mat just under the sheet
        mat = size / 2 * (1 + SQUARE * rng.uniform(0.6, 0.98, 2) + rng.normal(0, 0.05, (4, 2)))
        top = table.lay_over(top, table.filled(shape, mat), table.tabletop(rng, shape, table.any_colour(rng) * 0.45))
    for _ in range(pick(rng, [0, 0, 1, 3, 7])):
        top, _ = table.with_clutter(rng, top, size * rng.uniform(0, 1, 2), log_uniform(rng, 8, 60))
    return top


def _ruled_mat(rng: Rng, shape: tuple[int, int], paper: Array) -> Array:
    """A cutting mat, tiles or a checked cloth. Alone it would pass for squared paper."""
    ground, period_px = pick(rng, [table.any_colour(rng), paper * rng.uniform(0.6, 1, 3)]), log_uniform(rng, 6, 40)
    places = rotated(np.indices(shape).reshape(2, -1).T, pick(rng, [any_angle(rng), rng.normal(0, 0.05)]))
    from_line_px = np.abs(places % period_px - period_px / 2).min(axis=1).reshape(shape)
    lines = np.clip(rng.uniform(0.6, 1 + period_px / 12) - from_line_px, 0, 1) * rng.uniform(0.15, 0.8)
    return tinted((1 - lines).astype(np.float32), ground) + tinted(lines.astype(np.float32), table.any_colour(rng))


def _printed_cloth(rng: Rng, shape: tuple[int, int], paper: Array) -> Array:
    """Spots, stripes or granite, often on a ground as pale as the sheet, which then shows only as a gap in it."""
    period_px, angle = log_uniform(rng, 7, 45), pick(rng, [any_angle(rng), rng.normal(0, 0.05), np.pi / 4])
    ways = pick(rng, [1, 2, 2, 2])
    pattern = np.mean([waves(shape, period_px, angle + n * np.pi / 2, any_angle(rng)) for n in range(ways)], axis=0)
    pattern = 0.5 + 0.3 * clouds(rng, shape, period_px / 3) if rng.random() < 0.35 else pattern
    printed = np.clip((pattern - rng.uniform(0.25, 0.8)) * period_px / 3, 0, 1).astype(np.float32)
    ground = pick(rng, [table.any_colour(rng), paper * rng.uniform(0.85, 1.03), paper * rng.uniform(0.85, 1.03)])
    return tinted(1 - printed, ground) + tinted(printed, table.any_colour(rng) * pick(rng, [0.25, 1]))


def _with_bars(rng: Rng, photo: Array, covered: Array) -> tuple[Array, Array]:
    """As a screenshot of it has: a plain band at each end, with a clock or some buttons."""
    axis, level = int(rng.integers(2)), pick(rng, [0, 0, int(rng.integers(15, 70))])
    widths = [(0, 0), (0, 0)]
    widths[axis] = tuple((photo.shape[axis] * rng.uniform(0.06, 0.35) * rng.uniform(0.7, 1.3, 2)).astype(int))
    screen = np.pad(photo, [*widths, (0, 0)], constant_values=level)
    for along in rng.uniform(0, 1, rng.integers(8)):
        at = np.roll([along, pick(rng, [0.025, 0.98])], axis) * screen.shape[1::-1]
        cv2.putText(screen, pick(rng, ["9:30", "O", "<", "Edit", "+"]), at.astype(int), 0, 0.35, (235,) * 3)
    return screen, np.pad(covered, widths)


def _with_facing_page(rng: Rng, scene: Array, view: camera.View, page: Array) -> Array:
    """Of an open notebook, with the gutter's shadow or a spiral between the two."""
    side, (width, _) = pick(rng, [-1, 1]), view.sheet_mm
    beside = np.eye(3)
    beside[0, 2] = side * (width + pick(rng, [0, rng.uniform(2, 10)]))
    facing = replace(view, homography=view.homography @ beside)
    if (np.abs(facing.corners_px / view.size_px - 0.5) < 0.5).all():
        return scene  # of two whole pages, there is no saying which is meant
    from_gutter_mm = np.arange(page.shape[1], dtype=np.float32)[::side] / PAGE_PX_PER_MM
    shade = rng.uniform(0.88, 1.03) * (1 - rng.uniform(0.15, 0.6) * np.exp(-from_gutter_mm / rng.uniform(2, 12)))
    return sheet_on_table(rng, page * shade[:, None].astype(np.float32), PAGE_PX_PER_MM, facing, scene)[0]


def _with_shade_over_an_edge(rng: Rng, exposure: Array, corners_px: Array) -> Array:
    """A straight shadow along a side or across a corner, where it is easily taken for the sheet's edge."""
    first, second = np.roll(corners_px, -rng.integers(4), axis=0)[:2]
    inward = corners_px.mean(axis=0) - (first + second) / 2
    ends = np.array([first, second]) + np.outer(rng.uniform(-0.5, 0.7, 2), inward)
    ends += np.outer([-2, 2], ends[1] - ends[0])
    shade = table.filled(exposure.shape, np.vstack([ends, ends[::-1] - inward * pick(rng, [5, rng.uniform(0.2, 1)])]))
    shade = cv2.blur(shade, (int(log_uniform(rng, 1, 9)),) * 2)
    shaded: Array = exposure * (1 - tinted(shade, rng.uniform(0.2, 0.7) * rng.normal(1, 0.06, 3)))
    return shaded


def _developed(rng: Rng, scene: Array, corners_px: Array | None, is_all_paper: bool, looks_kept_back: bool) -> Array:
    """Lit, photographed, and now and then passed through an app. A bare table, bleached, would pass for a page."""
    if rng.random() < 0.08:
        scene, _ = with_glare(rng, scene, 0.9, rng.uniform(0.4, 1.5))
    shadows, second_lamp = pick(rng, [0, 0, 1, 1, 2]), rng.normal(0, 0.4) * (rng.random() < 0.2)
    exposure = camera.lit(rng, scene, 0.9, shadows, second_lamp) * np.float32(log_uniform(rng, 0.55, 1.35))
    if shadows < 2 and corners_px is not None and rng.random() < 0.35:
        exposure = _with_shade_over_an_edge(rng, exposure, corners_px)
    if shadows < 2 and rng.random() < 0.3:
        exposure = with_hard_shadow(rng, exposure, 0.9)
    if not shadows and rng.random() < 0.35:
        exposure = in_patterned_light(rng, exposure, 0.9, any_angle(rng))
    exposure *= tinted(np.exp(rng.uniform(0, 0.25) * clouds(rng, scene.shape, rng.uniform(120, 400))), np.ones(3))
    if rng.random() < 0.35:  # a lamp reflected in the table, or a streak of daylight
        glare = clouds(rng, scene.shape, rng.uniform(40, 160), log_uniform(rng, 0.15, 6))
        exposure += tinted(np.clip(glare - 0.4, 0, 2) ** 2 * rng.uniform(0.03, 0.3), rng.uniform(0.7, 1, 3))
    if rng.random() < 0.06:
        exposure, _ = Caption(rng, scene.shape, 0.9).over(exposure)
    optics = camera.Optics(noise=log_uniform(rng, 0.001, 0.012), sharpening=rng.uniform(0, 0.4), quality=95)
    photo = camera.developed(rng, cv2.GaussianBlur(exposure, (0, 0), rng.uniform(0.3, 0.9)), optics)
    if looks_kept_back:
        return pick(rng, [filters.dithered, filters.off_a_screen, filters.cartooned])(rng, photo, 1.5)
    is_whole = corners_px is not None and (np.abs(corners_px / scene.shape[1::-1] - 0.5) < 0.5).all()
    return filters.scanned(rng, photo, 1.5) if rng.random() < 0.3 * is_all_paper + 0.18 * is_whole else photo


def page_example(rng: Rng, marks: list[Mark], extras: Extras) -> tuple[Array, Array]:
    """A photo, and the main sheet's area and outline in it."""
    frame = pick(rng, FRAMES_PX)
    shape, size = frame[::-1], np.array(frame)
    paper = any_paper_colour(rng)
    scene, covered = _surroundings(rng, shape, paper, extras), np.zeros(shape, np.float32)
    subject = pick(rng, ["sheet"] * 14 + ["close view"] * 3 + ["table"] * 3 + ["scenery"] * 2)
    corners_px = None
    if subject == "scenery":
        scene = any_scenery(rng, shape, extras.scenery)
    elif subject == "close view":
        scene, covered = _close_view(rng, shape, marks, extras), covered + 1
    elif subject == "table":  # things that are laid out on it are no drawing
        scene = _printed_cloth(rng, shape, paper) if rng.random() < 0.1 else scene
        for _ in range(pick(rng, [0, 5, 12])):
            scene, _ = table.with_clutter(rng, scene, size * rng.uniform(0.15, 0.85, 2), log_uniform(rng, 8, 45))
    else:
        sheet_mm = pick(rng, [A4_MM, A4_MM, LETTER_MM, (210.0, rng.uniform(200, 380))])
        scene = pick(rng, [_ruled_mat, _printed_cloth])(rng, shape, paper) if rng.random() < 0.22 else scene
        if rng.random() < 0.2:  # a corner of some other sheet
            other = rotated(SQUARE * (70, 100), any_angle(rng)) + size / 2 + heading(any_angle(rng)) * size * 0.85
            scene = table.lay_over(scene, table.filled(shape, other), tinted(np.ones_like(covered), paper))
        fill = pick(rng, [rng.uniform(0.75, 1.0)] * 3 + [rng.uniform(0.3, 0.8)] * 3 + [rng.uniform(1, 2.4)] * 2)
        turn = pick(rng, [None, None, rng.normal(0, 0.05), any_angle(rng)])
        view = camera.random_view(
            rng, frame, sheet_mm, fill, pick(rng, [0.1, 0.4, 0.4, 0.75, 1.0]), turn, rng.uniform(0, 1.5)
        )
        slide = np.eye(3)
        slide[:2, 2] = np.abs(size - np.ptp(view.corners_px, axis=0)) * rng.uniform(-0.25, 0.25, 2)
        if fill > 1 and rng.random() < 0.5:  # only one corner is in view
            slide[:2, 2] = size / 2 * (1 + rng.uniform(-0.8, 0.1, 2) * (way := pick(rng, list(SQUARE))))
            slide[:2, 2] -= view.corners_px[(view.corners_px @ way).argmin()]
        view = camera.View(frame, sheet_mm, slide @ view.homography, view.curl_mm)
        if rng.random() < 0.25:
            scene = with_pile(rng, scene, view, paper)
        page = _written_page(rng, sheet_mm, marks, extras) * paper.astype(np.float32)
        if rng.random() < 0.15:
            scene = _with_facing_page(rng, scene, view, page[::-1])
        elif rng.random() < 0.2:
            page = _folded(rng, page)
        (scene, covered), corners_px = sheet_on_table(rng, page, PAGE_PX_PER_MM, view, scene), view.corners_px
        for add, chance, scale in (
            (table.with_pen, 0.15, view.px_per_mm),
            (table.with_hand, 0.12, view.px_per_mm),
            (table.with_finger, 0.08, view.px_per_mm),
            (table.with_clutter, 0.25, log_uniform(rng, 8, 35) * view.px_per_mm),
        ):
            if rng.random() < chance:
                scene, _ = add(rng, scene, size * rng.uniform(0.1, 0.9, 2), scale)
    photo = _developed(rng, scene, corners_px, subject == "close view", extras.looks_kept_back)
    if rng.random() < 0.07 and not extras.looks_kept_back:
        photo, covered, subject = _exported(rng, shape, marks), np.ones_like(covered), "close view"
    if rng.random() < 0.03 + 0.1 * (subject == "close view"):
        photo, covered = _with_bars(rng, photo, covered)
    area = cv2.resize(covered, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    outline = cv2.morphologyEx(area, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    small = cv2.resize(photo, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    return small, (np.dstack([area, outline]) * (UNKNOWN_LEVEL - 1)).astype(np.uint8)
