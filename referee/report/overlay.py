"""The deskewed page with the reading drawn on it."""

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image

from referee.io.source import Picture
from referee.model.curves import Array, resampled
from referee.model.record import Photo, Record, Turn, point
from referee.model.warp import Warp
from referee.report.account import near_a_tank
from referee.report.drawing import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PINK,
    WHITE,
    YELLOW,
    Sketch,
    label_size_px,
    with_writable_names,
)
from referee.report.labels import placed
from referee.report.naming import short_name
from referee.report.words import headline

LONG_SIDE_PX = 1600
KNOT_PX = 8  # the warp is smooth enough to be worked out only this often
OUTSIDE = (200, 200, 200)
NUMBER_PX, SMALL_NUMBER_PX, NAME_PX = 30, 20, 18


def flat_page(picture: Picture, warp: Warp, long_side_px: int) -> tuple[Array, float]:
    """The page, brightened to be legible, and its pixels per mm. `warp` leads to the photo at full size."""
    px_per_mm, warp = long_side_px / max(warp.size_mm), warp.followed_by(np.linalg.inv(picture.to_full_size))
    shrink = min(1.0, 1.5 * px_per_mm / warp.px_per_mm())  # or thin lines would break up
    photo = cv2.resize(picture.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    width, height = (round(side * px_per_mm) for side in warp.size_mm)
    xs, ys = (((np.arange(-1, side // KNOT_PX + 2) + 0.5) * KNOT_PX - 0.5) / px_per_mm for side in (width, height))
    knots = ((warp.grid_to_px(xs, ys) + 0.5) * shrink - 0.5).astype(np.float32)
    places = cv2.resize(knots, None, fx=KNOT_PX, fy=KNOT_PX)[KNOT_PX : KNOT_PX + height, KNOT_PX : KNOT_PX + width]
    page = cv2.remap(photo, places, None, cv2.INTER_CUBIC)
    page = cv2.convertScaleAbs(page, alpha=240 / max(float(np.percentile(page[::8, ::8], 99.5)), 40))
    page[cv2.inRange(places, (0, 0), (photo.shape[1] - 1, photo.shape[0] - 1)) == 0] = OUTSIDE
    return page, px_per_mm


def _tanks_px(photo: Photo, scale: float) -> Array:
    """Each one's x, y and radius."""
    tanks: Array = np.array([(*tank.at_mm, tank.diameter_mm / 2) for tank in photo.tanks]).reshape(-1, 3) * scale
    return tanks


def _clear_of_tanks(places: Array, tanks: Array, size_px: Array, best: int | None = None) -> Array:
    """Of the places where a label covers fewest tanks, the nearest in the list to the `best`, or to the middle."""
    covered = (np.abs(places[:, None] - tanks[:, :2]) < size_px / 2 + tanks[:, 2:]).all(axis=2).sum(axis=1)
    away = np.abs(np.arange(len(places)) - (len(places) // 2 if best is None else best))
    return np.asarray(places[np.lexsort((away, covered))[0]])


def _draw_turn(sketch: Sketch, record: Record, turn: Turn, tanks: Array, scale: float) -> None:
    for move in turn.moves:
        for dash, length in zip(move.paths_mm, move.dashes_mm, strict=True):
            ends = np.array(dash)[[0, -1]]
            aside = (ends[1] - ends[0])[::-1] * (1, -1) / max(float(np.hypot(*(ends[1] - ends[0]))), 0.1)
            sketch.line(np.array(dash) * scale, BLUE, 2)
            sketch.label(ends.mean(axis=0) * scale + aside * 20, f"{length:.1f}", 14, BLUE)
    if shot := turn.shot:
        path = resampled(np.array(shot.path_mm), 1) * scale
        sketch.line(path, ORANGE, 2.5, dash_px=0 if shot.sure else 14)
        for contact in shot.contacts:
            sketch.line(np.array(contact.outline_mm) * scale, ORANGE, 2)
        call = headline(replace(shot, hits=[]), record)  # each tank's own label says what became of it
        sketch.label(_clear_of_tanks(path, tanks, label_size_px(call, 26)), call, 26, INK, YELLOW)
    for flag in turn.flags:
        text = flag.kind.replace("_", " ")
        beside = np.mean(flag.path_mm, axis=0) * scale + [(0, 34), (0, -34), (90, 0), (-90, 0), (0, 70), (0, -70)]
        sketch.line(np.array(flag.path_mm) * scale, PINK, 4)
        sketch.label(_clear_of_tanks(beside, tanks, label_size_px(text, 20), 0), text, 20, WHITE, PINK)


def _draw_tanks(sketch: Sketch, record: Record, photo: Photo, scale: float) -> None:
    assert photo.page is not None
    record = with_writable_names(record)
    texts = [
        short_name(record, tank.id) + f" {tank.state}" * (tank.state != "alive") + "?" * (not tank.sure)
        for tank in photo.tanks
    ]
    labels = placed(photo.tanks, [point(label_size_px(text, NAME_PX) / scale) for text in texts], photo.page.size_mm)
    for tank, text, label in zip(photo.tanks, texts, labels, strict=True):
        colour = BLUE if tank.state == "alive" else PINK if tank.state == "disabled" else INK
        sketch.ring(np.array(tank.at_mm) * scale, (tank.diameter_mm / 2 + 1.2) * scale, colour, 2.5)
        shades = (colour, WHITE) if tank.sure else (INK, YELLOW)
        sketch.label(np.array(label.middle_mm) * scale, text, NAME_PX, *shades)


def overlay(record: Record, photo: Photo, picture: Picture, warp: Warp) -> Image.Image:
    page, scale = flat_page(picture, warp, LONG_SIDE_PX)
    sketch = Sketch(page)
    so_far = [None, *(earlier.id for earlier in record.photos[: record.photos.index(photo) + 1])]
    for rock in (rock for rock in record.rocks if rock.drawn_in in so_far):
        outline = np.array([*rock.outline_mm, rock.outline_mm[0]]) * scale
        sketch.line(outline, GREY, 2.5, halo=WHITE)
        sketch.label(outline.mean(axis=0), "rock", NAME_PX, GREY)
    for circle in photo.vacated:
        sketch.ring(np.array(circle.at_mm) * scale, (circle.diameter_mm / 2 + 1.2) * scale, GREY, 1.5, 8)
    for turn in photo.turns:
        _draw_turn(sketch, record, turn, _tanks_px(photo, scale), scale)
    _draw_tanks(sketch, record, photo, scale)
    return sketch.finished()


def number_places(paths: list[Array], avoided: Array) -> list[Array]:
    """A place on each path for its number: clear of the numbers before it and of `avoided`, then of the other paths."""
    places: list[Array] = []
    for path in paths:
        middle = path[len(path) // 8 : len(path) - len(path) // 8]
        others = np.vstack([np.full((1, 2), np.inf), *(other for other in paths if other is not path)])
        taken = np.vstack([np.full((1, 2), np.inf), avoided, *places])
        clear, alone = (np.linalg.norm(middle[:, None] - far, axis=2).min(axis=1) for far in (taken, others))
        places.append(middle[np.argmax(10 * np.minimum(clear, 2.2 * NUMBER_PX) + np.minimum(alone, NUMBER_PX))])
    return places


def numbered_shots(record: Record, photo: Photo, picture: Picture, warp: Warp) -> Image.Image:
    """To pick a shot from. Those that come near a tank stand out, and the numbers go on last."""
    page, scale = flat_page(picture, warp, LONG_SIDE_PX)
    sketch, near = Sketch(page), near_a_tank(photo)
    turns = [turn for turn in (*near, *(turn for turn in photo.turns if turn not in near)) if turn.shot]
    paths = [resampled(np.array(turn.shot.path_mm), 2) * scale for turn in turns if turn.shot]
    for turn, path in zip(turns, paths, strict=True):
        sketch.line(path, ORANGE if turn in near else GREY, 3 if turn in near else 1.5)
    _draw_tanks(sketch, record, photo, scale)
    tanks = _tanks_px(photo, scale)[:, :2]
    for turn, at in zip(turns, number_places(paths, np.vstack([tanks, tanks - (0, NUMBER_PX)])), strict=True):
        sketch.label(
            at, str(turn.number), *((NUMBER_PX, WHITE, INK) if turn in near else (SMALL_NUMBER_PX, INK, WHITE))
        )
    return sketch.finished()


def page_outline(picture: Picture, warp: Warp) -> Image.Image:
    scale = min(1.0, LONG_SIDE_PX / max(picture.pixels.shape))
    sketch = Sketch(cv2.resize(picture.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    corners = warp.corners_px * scale / picture.reduction
    sketch.line(corners[[0, 1, 2, 3, 0]], ORANGE, 2)
    sketch.label(corners[0], "0, 0", 20, INK, YELLOW)
    return sketch.finished()
