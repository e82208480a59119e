"""Portraits of whatever the shipped marks network takes for a tank, with what each truly is.

Real pages have no filled tanks, so some are drawn on them. Otherwise whatever is real and dark would be a hole.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal, get_args

import cv2
import numpy as np
import shapely

from calibration.simulator import camera, figures, handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Canvas, InkedPage, Mark, Pen, any_pen
from calibration.simulator.lettering import word_round_an_o
from calibration.simulator.manner import Manner, any_manner
from calibration.simulator.paper import with_dents, with_hole
from calibration.simulator.real_ink import RealInk
from calibration.simulator.real_pages import RealPage
from calibration.training.object_examples import UNKNOWN
from calibration.training.windows import Window
from referee.model.curves import Array, heading, rotated
from referee.vision.ink.segment import segment
from referee.vision.marks.detect import detect_tanks
from referee.vision.marks.portraits import frame_of, portrait
from referee.vision.page.flatten import Pyramid
from referee.vision.page.light import PX_PER_MM, levelled

Example = tuple[Array, Array]
Answer = tuple[float, float, float, float]  # that it is a tank, is round, is scribbled out, and is crossed out
Figure = tuple[Array, float, Answer]  # its middle and diameter in pixels
Subject = Literal["proposed", "letter", "drawn"]
NO_TANK: Answer = (0, UNKNOWN, UNKNOWN, UNKNOWN)
A_WRECK: Answer = (1, UNKNOWN, 1, 0)
LONGEST_SIDES_PX = (1188, 1700)  # of a real page: as A4, and enlarged until its letters are tank-sized
PLENTY = 30  # a page with more figures is shown no more often: one spiral would outweigh the rest
LEAST_LETTER_PX = 60
FIGURES: list[figures.Figure] = [*get_args(figures.Figure), "circle", "circle", "circle", "circle", "circle"]


def _example(rng: Rng, photo: Pyramid, middle_px: Array, diameter_px: float, answer: Answer) -> Example:
    """Framed a little amiss, as the marks network frames it."""
    frame = rotated(frame_of(np.zeros(2), diameter_px * np.exp(rng.normal(0, 0.06))), pick(rng, [0, any_angle(rng)]))
    frame = frame * np.exp(rng.normal(0, 0.07) * np.array([1, -1])) + middle_px + rng.normal(0, 0.03 * diameter_px, 2)
    return portrait(photo, frame), np.array([[answer]], np.float32)


def window_portraits(rng: Rng, window: Window) -> Iterator[Example]:
    marks, photo, zoom = window.old + window.new, Pyramid(window.photo), np.linalg.det(window.to_photo[:, :2]) ** 0.5
    bodies = [mark for mark in marks if mark.kind in ("open", "filled", "rock")]
    scribbles, crosses = (
        [shapely.MultiPoint(mark.points_mm).convex_hull for mark in marks if mark.kind == kind]
        for kind in ("scribble", "cross")
    )
    for found in detect_tanks(segment(window.after)):
        middle_px, diameter_px = found.centre_mm * PX_PER_MM, found.diameter_mm * PX_PER_MM
        is_inside = diameter_px < middle_px.min() and middle_px.max() < len(window.after) - diameter_px
        if not is_inside or (window.unseen + window.rubbed)[tuple(middle_px[::-1].astype(int))] > 0.5:
            continue
        area = shapely.Polygon(found.points_mm * PX_PER_MM / window.canvas.px_per_mm + window.canvas.origin_mm).buffer(
            0
        )
        met = [mark for mark in bodies if mark.body.intersects(area.centroid)]
        over = [scribble for scribble in scribbles if scribble.intersects(area.centroid)]
        answer = None if over or met or window.backdrop else NO_TANK
        for tank in (mark for mark in met if mark.kind != "rock"):
            if any(tank.body.contains(scribble.centroid) for scribble in over):
                answer = A_WRECK
            elif 0.5 < tank.body.area / area.area < 2:
                is_crossed = any(tank.body.contains(cross.centroid) for cross in crosses)
                answer = 1, UNKNOWN if over else tank.is_round, 0, is_crossed
        if answer:
            yield _example(rng, photo, window.to_photo @ (*middle_px, 1), diameter_px * zoom, answer)


def _boxes_round(at: Array, boxes: list[Array]) -> list[Array]:
    return [box for box in boxes if (box[0] < at).all() and (at < box[1]).all()]


def _real_answer(page: RealPage, at: Array, diameter_px: float) -> Answer | None:
    def is_among(boxes: list[Array], least: float = 0) -> bool:
        return any(diameter_px > least * np.ptp(box, axis=0).max() for box in _boxes_round(at, boxes))

    if is_among(page.circles + page.other_circles, 0.6):
        return 1, 1, 0, UNKNOWN
    if is_among(page.figures, 0.5):
        return UNKNOWN, 0, UNKNOWN, UNKNOWN
    return None if is_among(page.circles + page.other_circles + page.unlabelled_circles) else NO_TANK


@cache
def _figures_on(page: RealPage) -> list[Figure]:
    found = []
    for scale in (side / max(page.pixels.shape) for side in LONGEST_SIDES_PX):
        flat = levelled(cv2.resize(page.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        for tank in detect_tanks(segment(flat)):
            at, diameter_px = (tank.centre_mm * PX_PER_MM + 0.5) / scale - 0.5, tank.diameter_mm * PX_PER_MM / scale
            if answer := _real_answer(page, at, diameter_px):
                found.append((at, diameter_px, answer))
    return found


def _line_by(rng: Rng, manner: Manner, pen: Pen, size_mm: float) -> Mark:
    """A shot from the tank at the origin or past it, or a dash that leads to it."""
    way = heading(any_angle(rng))
    if rng.random() < 0.4:
        return manner.dash(
            rng, pen, np.outer(size_mm / 2 + rng.uniform(0.5, 3) + np.linspace(0, manner.dash_mm, 20), way)
        )
    shot = manner.flick(rng, pen, 60)
    path = rotated(shot.lines[0].path_mm, np.arctan2(*way[::-1]))
    shot.lines[0].path_mm = path + pick(rng, [way * size_mm / 2, rng.normal(0, size_mm / 2, 2) - path[len(path) // 3]])
    return shot


def _drawn_on(rng: Rng, paper: Array, diameter_px: float, real: RealInk) -> tuple[Array, Answer, float]:
    """A tank, wreck, dent, hole or printed O in the middle of this real paper; and how much larger it seems."""
    size_mm, fill = log_uniform(rng, 4, 11), pick(rng, [None, pick(rng, handwriting.FILLS)])
    canvas = Canvas(np.full(2, (1 - len(paper)) / 2 * size_mm / diameter_px), paper.shape[:2], diameter_px / size_mm)
    if (dice := rng.random()) < 0.12:
        return with_hole(rng, paper, np.full(2, len(paper) / 2), diameter_px / 2, canvas.px_per_mm), NO_TANK, 1
    figure, pen = pick(rng, FIGURES), any_pen(rng, size_mm / 4)
    manner = replace(any_manner(rng, real), figure=(figure, figure), filling=pick(rng, [None, *figures.FILLINGS]))
    way, sloppiness = heading(any_angle(rng)), rng.uniform(0.5, 1.6)
    # Tanks that huddle look like letters.
    steps = [0, *pick(rng, [(), (), (1,), (1,), (1, -1)])]
    places = (step * (way * rng.uniform(1.05, 1.7) + rng.normal(0, 0.1, 2)) * size_mm for step in steps)
    tanks = [manner.tank(rng, pen, at, size_mm, None if dice < 0.3 else fill, sloppiness) for at in places]
    if dice < 0.3:
        return with_dents(rng, paper, canvas, tanks[:1]), NO_TANK, 1
    page = InkedPage(rng, canvas, np.ones_like(paper))
    if dice < 0.37:
        page.add([word_round_an_o(rng, pick(rng, [pen, Pen(0.3, (0.1,) * 3)]), size_mm)])
        return paper * camera.blurred(page.image, rng.uniform(0.4, 1.1), 1), NO_TANK, 1
    pens, seeming, is_crossed = [pen, any_pen(rng, size_mm / 4)], 1.0, dice < 0.5
    answer: Answer = 1, tanks[0].is_round, 0, is_crossed
    page.add([*tanks, *(_line_by(rng, manner, pick(rng, pens), size_mm) for _ in range(pick(rng, [0, 0, 1, 3])))])
    if is_crossed:
        page.add([handwriting.cross(rng, pick(rng, pens), np.zeros(2), size_mm * rng.uniform(1, 1.4))])
    elif dice > 0.78:
        page.add([scribble := manner.scribble(rng, pick(rng, pens), np.zeros(2), size_mm)])
        # The marks network mostly outlines the scribble. Framed by its tank, a wreck would be known by its size alone.
        widest = 2 * np.percentile(np.hypot(*scribble.points_mm.T), 90) / size_mm
        answer, seeming = A_WRECK, float(np.clip(widest, 1, 1.7) ** pick(rng, [1, 1, rng.random()]))
    return paper * camera.blurred(page.image, rng.uniform(0.5, 1.3), 1), answer, seeming


@cache
def _letters_on(page: RealPage) -> list[Figure]:
    """The loops and the round letters of its words. The marks network proposes too few of them to learn from."""
    found, others = [], page.circles + page.other_circles + page.unlabelled_circles
    for low, high in (box.astype(int).clip(0) for box in page.words):
        ink = page.dark[low[1] : high[1], low[0] : high[0]] > max(page.ruling_level, 0.4 * page.pen_level)
        for contour in cv2.findContours(ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            middle, radius_px = cv2.minEnclosingCircle(contour)
            is_round = cv2.contourArea(cv2.convexHull(contour)) > max(0.55 * np.pi * radius_px**2, LEAST_LETTER_PX)
            if is_round and not _boxes_round(low + middle, others):
                found.append((low + middle, 1.8 * radius_px + 2, NO_TANK))
    return found


def _bare_places_on(rng: Rng, page: RealPage) -> list[Figure]:
    """Half of them are close by a word, as a tank is by its name."""
    box, diameter_px = page.drawn_box, page.circle_px * log_uniform(rng, 0.4, 1.1)
    if page.words and rng.random() < 0.5:
        box = pick(rng, page.words) + np.array([[-1.2], [1.2]]) * diameter_px
    at = rng.uniform(box[0], box[1], 2)
    under = cv2.getRectSubPix(page.dark, (round(1.3 * diameter_px),) * 2, at.tolist())
    is_bare = (under > max(1.2 * page.ruling_level, 0.5 * page.pen_level)).mean() < 0.005
    return [(at, diameter_px, NO_TANK)] * PLENTY * bool(is_bare)


def real_portrait(rng: Rng, real: RealInk, subject: Subject) -> Example | None:
    """None if the page that it tried has nothing to offer."""
    page, is_drawn_on = pick(rng, real.pages), subject == "drawn"
    found = _bare_places_on(rng, page) if is_drawn_on else (_letters_on if subject == "letter" else _figures_on)(page)
    if rng.random() >= len(found) / PLENTY:
        return None
    at, diameter_px, answer = pick(rng, found)
    shrink = min(1.0, log_uniform(rng, 16, 60) / diameter_px)
    crop = cv2.getRectSubPix(page.pixels, (round(6 * diameter_px),) * 2, at.tolist())
    scene = cv2.resize(crop, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA) / np.float32(255)
    if is_drawn_on:
        scene, answer, seeming = _drawn_on(rng, scene, diameter_px * shrink, real)
        diameter_px *= seeming
    optics = pick(rng, [camera.random_optics(rng), camera.Optics(0.3, 1, 0.003, rng.uniform(0, 0.5), 90)])
    photo = camera.developed(rng, camera.blurred(scene, optics.blur_px / 2, 1).astype(np.float32), optics)
    return _example(rng, Pyramid(photo), np.full(2, (len(photo) - 1) / 2), diameter_px * shrink, answer)
