"""The deskewed page with the reading drawn on it, and each stage's picture."""

import cv2
import numpy as np
from PIL import Image

from referee.io.source import Picture
from referee.model.curves import Array, resampled
from referee.model.record import Photo, Record, Turn
from referee.model.warp import Warp
from referee.report.account import headline
from referee.report.drawing import BLUE, GREY, INK, ORANGE, PINK, WHITE, YELLOW, Sketch
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat, Pyramid, deskewed

LONG_SIDE_PX = 1600
LAYER_COLOURS = {  # BGR
    Layer.SHOT: (0, 140, 240), Layer.DASH: (60, 170, 0),
    Layer.OPEN_TANK: (220, 134, 0), Layer.FILLED_TANK: (140, 40, 0),
    Layer.ROCK: (90, 110, 130), Layer.SCRIBBLE: (167, 80, 204), Layer.SMOKE: (200, 200, 0),
    Layer.CROSS: (0, 220, 255), Layer.HIDDEN: (0, 0, 120),
}  # fmt: skip


def flat_page(picture: Picture, warp: Warp, long_side_px: int) -> tuple[Array, float]:
    """The page, brightened to be legible, and its pixels per mm. `warp` leads to the photo at full size."""
    px_per_mm = long_side_px / max(warp.size_mm)
    page, in_view = deskewed(Pyramid(picture.pixels), warp.followed_by(np.linalg.inv(picture.to_full_size)), px_per_mm)
    page = cv2.convertScaleAbs(page, alpha=240 / max(float(np.percentile(page[::8, ::8], 97)), 40))
    page[~in_view] = 200
    return page, px_per_mm


def _draw_turn(sketch: Sketch, turn: Turn, scale: float, numbered: bool) -> None:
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
        if numbered:
            sketch.label(path[int(len(path) * (0.55 + 0.11 * (turn.number % 4)))], str(turn.number), 26, INK, YELLOW)
        else:
            sketch.label(path[len(path) // 2], headline(shot), 26, INK, YELLOW)
    for flag in turn.flags:
        at = np.mean(flag.path_mm, axis=0) * scale
        sketch.line(np.array(flag.path_mm) * scale, PINK, 4)
        sketch.label(at + np.array([0, 34]), flag.kind.replace("_", " "), 20, WHITE, PINK)


def overlay(record: Record, photo: Photo, picture: Picture, warp: Warp, numbered: bool = False) -> Image.Image:
    page, scale = flat_page(picture, warp, LONG_SIDE_PX)
    sketch = Sketch(page)
    for rock in record.rocks:
        outline = np.array([*rock.outline_mm, rock.outline_mm[0]]) * scale
        sketch.line(outline, GREY, 2.5, halo=WHITE)
        sketch.label(outline.mean(axis=0), rock.id, 18, GREY)
    for circle in photo.vacated:
        sketch.ring(np.array(circle.at_mm) * scale, (circle.diameter_mm / 2 + 1.2) * scale, GREY, 1.5, 8)
    for turn in photo.turns:
        _draw_turn(sketch, turn, scale, numbered)
    for tank in photo.tanks:
        at, radius = np.array(tank.at_mm) * scale, (tank.diameter_mm / 2 + 1.2) * scale
        colour = BLUE if tank.state == "alive" else PINK if tank.state == "disabled" else INK
        sketch.ring(at, radius, colour, 2.5)
        sketch.label(
            at - np.array([0, radius + 14]), tank.id if tank.state == "alive" else f"{tank.id} {tank.state}", 18, colour
        )
    return sketch.finished()


def page_outline(picture: Picture, warp: Warp) -> Image.Image:
    scale = min(1.0, LONG_SIDE_PX / max(picture.pixels.shape))
    sketch = Sketch(cv2.resize(picture.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    corners = warp.corners_px * scale / picture.reduction
    sketch.line(corners[[0, 1, 2, 3, 0]], ORANGE, 2)
    sketch.label(corners[0], "0, 0", 20, INK, YELLOW)
    return sketch.finished()


def stage_pictures(flat: Flat, layers: Layers) -> dict[str, Image.Image]:
    kinds = np.repeat(255 - 70 * layers[Layer.INK][..., None], 3, axis=2)
    for layer, colour in LAYER_COLOURS.items():
        kinds += (np.array(colour, np.float32) - kinds) * layers[layer][..., None]
    stages = {
        "2-flat": flat.image[..., ::-1],
        "3-ink": 255 * (1 - layers[Layer.INK]),
        "4-new-ink": 255 * (1 - layers[Layer.NEW_INK]),
        "5-kinds": kinds[..., ::-1],
    }
    return {name: Image.fromarray(image.astype(np.uint8)) for name, image in stages.items()}
