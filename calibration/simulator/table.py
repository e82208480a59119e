"""Tables, and the things that lie on them or reach over them."""

import cv2
import numpy as np

from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from referee.model.curves import Array, heading, rotated

SKIN = np.array([0.52, 0.64, 0.86])


def any_colour(rng: Rng) -> Array:
    wood = np.array([rng.uniform(0.35, 0.85), rng.uniform(0.65, 0.9), 1])
    hue = pick(rng, [wood, wood, rng.uniform(0.88, 1, 3), rng.uniform(0.88, 1, 3), rng.uniform(0.2, 1, 3)])
    colour: Array = hue * pick(rng, [rng.uniform(0.05, 0.5), rng.uniform(0.4, 1.0)])
    return colour


def tabletop(rng: Rng, shape: tuple[int, int], colour: Array | None = None) -> Array:
    """Wood, stone, cloth, tiles or laminate, as reflectance."""
    side = min(400, max(shape))
    square, kind = (side, side), pick(rng, ["wood", "wood", "planks", "stone", "cloth", "check", "plain", "plain"])
    colour = any_colour(rng) if colour is None else colour
    y, x = np.mgrid[:side, :side].astype(np.float32)
    texture = rng.uniform(0, 0.06) * clouds(rng, square, rng.uniform(20, 150))
    veins = np.zeros(square, np.float32)
    if kind in ("wood", "planks"):
        for size in (1.2, 4, 15):
            texture += log_uniform(rng, 0.008, 0.12) * clouds(rng, square, size, rng.uniform(6, 40))
        if kind == "planks":
            boards = y / rng.uniform(30, 140) + rng.random()
            texture += 0.08 * np.sin(np.floor(boards) * 12.9) - rng.uniform(0.1, 0.6) * (boards % 1 < 0.03)
    elif kind == "stone":
        for _ in range(3):
            field = clouds(rng, square, rng.uniform(40, 120), 2) + 0.15 * clouds(rng, square, 9)
            veins += np.exp(-((field / rng.uniform(0.02, 0.25)) ** 2)) * rng.uniform(0, 0.5)
    elif kind == "cloth":
        texture += rng.uniform(0.02, 0.25) * clouds(rng, square, log_uniform(rng, 1, 12))
        veins += (clouds(rng, square, rng.uniform(3, 25)) > 0.6) * np.float32(pick(rng, [0, 0.7]))
    elif kind == "check":
        period, duty = log_uniform(rng, 5, 90), rng.uniform(0.04, 0.5)
        veins += ((x / period % 1 < duty) * 0.4 + (y / period % 1 < duty) * pick(rng, [0, 0.4])).astype(np.float32)
    veins = np.minimum(veins, 1)
    top = tinted((1 + texture) * (1 - veins), colour) + tinted(veins, any_colour(rng))
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), pick(rng, [0, 90, rng.uniform(0, 180)]), 1) * max(shape) / side
    surface: Array = np.clip(cv2.warpAffine(top, turn, shape[::-1], borderMode=cv2.BORDER_REFLECT), 0.01, 1.2)
    return surface


def filled(shape: tuple[int, ...], outline_px: Array) -> Array:
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.rint(outline_px * 16).astype(np.int32)], 255, cv2.LINE_AA, 4)
    return mask.astype(np.float32) / 255


def lay_over(image: Array, mask: Array, surface: Array) -> Array:
    blended: Array = cv2.blendLinear(surface, image, mask, 1 - mask)
    return blended


def cast_shadow(rng: Rng, image: Array, mask: Array, height_px: float) -> Array:
    shift = np.column_stack([np.eye(2), heading(any_angle(rng)) * height_px])
    size = int(height_px * rng.uniform(0.7, 2.5)) | 1
    shade = cv2.blur(cv2.blur(cv2.warpAffine(mask, shift, mask.shape[::-1]), (size, size)), (size, size))
    shaded: Array = image * cv2.merge([1 - rng.uniform(0.1, 0.55) * shade] * 3)
    return shaded


def _rod(mask: Array, start_px: Array, end_px: Array, width_px: float) -> None:
    cv2.line(
        mask, np.rint(start_px).astype(int).tolist(), np.rint(end_px).astype(int).tolist(), 1, max(1, round(width_px))
    )


def hand_mask(rng: Rng, shape: tuple[int, ...], palm_px: Array, px_per_mm: float) -> Array:
    mask, angle = np.zeros(shape[:2], np.float32), any_angle(rng)
    _rod(mask, palm_px, palm_px - heading(angle) * 500 * px_per_mm, 58 * px_per_mm)
    _rod(mask, palm_px, palm_px + heading(angle) * 10 * px_per_mm, 78 * px_per_mm)
    for spread in (-1.1, -0.4, -0.12, 0.15, 0.45):
        tip = palm_px + heading(angle + spread + rng.normal(0, 0.06)) * rng.uniform(50, 100) * px_per_mm
        _rod(mask, palm_px, tip, rng.uniform(13, 19) * px_per_mm)
    return mask


def with_hand(rng: Rng, image: Array, palm_px: Array, px_per_mm: float) -> tuple[Array, Array]:
    """The picture with a hand over it, and what the hand covers."""
    mask = cv2.blur(hand_mask(rng, image.shape, palm_px, px_per_mm), (3, 3))
    size = int(9 * px_per_mm) | 1
    roundness = 1 - rng.uniform(0, 0.8) * (1 - cv2.blur(mask, (size, size)))
    roundness *= 1 + rng.uniform(0, 0.07) * clouds(rng, mask.shape, max(2, rng.uniform(1, 10) * px_per_mm))
    skin = tinted(roundness, SKIN ** rng.uniform(0.8, 2.2) * rng.uniform(0.4, 1.05) * rng.uniform(0.95, 1.05, 3))
    return lay_over(cast_shadow(rng, image, mask, rng.uniform(2, 12) * px_per_mm), mask, skin), mask


def with_finger(rng: Rng, image: Array, tip_px: Array, px_per_mm: float) -> tuple[Array, Array]:
    """The picture with a finger and its nail on it, and what that covers."""
    mask, nail = np.zeros((2, *image.shape[:2]), np.float32)
    back, width = heading(any_angle(rng)) * px_per_mm, rng.uniform(10, 20) * px_per_mm
    _rod(mask, tip_px, tip_px + back * 300, width)
    _rod(nail, tip_px - back * 1.5, tip_px + back * 3, width * 0.6)
    size = int(width / 2) | 1
    shading = (1 - rng.uniform(0.2, 0.9) * (1 - cv2.blur(mask, (size, size)))) * (1 + rng.normal(0.1, 0.15) * nail)
    skin = tinted(shading, SKIN ** rng.uniform(0.6, 2.2) * rng.uniform(0.35, 1.05))
    return lay_over(cast_shadow(rng, image, mask, rng.uniform(1, 6) * px_per_mm), mask, skin), mask


def with_pen(rng: Rng, image: Array, middle_px: Array, px_per_mm: float) -> tuple[Array, Array]:
    """The picture with a pen lying on it, and what the pen covers."""
    angle, half = any_angle(rng), rng.uniform(2.6, 5.5)
    outline = np.array([[-70, -half], [56, -half], [72, -0.4], [72, 0.4], [56, half], [-70, half]])
    mask = filled(image.shape, middle_px + rotated(outline, angle) * px_per_mm)
    barrel = tinted(np.ones_like(mask), pick(rng, [any_colour(rng), rng.uniform(0.03, 0.25, 3), rng.uniform(0, 1, 3)]))
    for _ in range(rng.integers(0, 4)):  # cap, grip, refill and highlight
        start, end = np.sort(rng.uniform(-90, 90, 2))
        top, bottom = pick(rng, [(-half, half), (-0.8, 0.8), (half / 3, half / 2)])
        part = np.array([[start, top], [end, top], [end, bottom], [start, bottom]])
        corners = np.rint(middle_px + rotated(part, angle) * px_per_mm).astype(np.int32)
        cv2.fillPoly(barrel, [corners], any_colour(rng).tolist())
    return lay_over(cast_shadow(rng, image, mask, rng.uniform(0.5, 3) * px_per_mm), mask, barrel), mask


def with_clutter(rng: Rng, image: Array, at_px: Array, size_px: float) -> tuple[Array, Array]:
    """The picture with a mug, a phone, a book or a cable on it, and what that covers."""
    kind, mask = pick(rng, ["round", "box", "box", "lump", "cable"]), np.zeros(image.shape[:2], np.float32)
    if kind == "cable":
        path = at_px + np.cumsum(heading(any_angle(rng) + np.cumsum(rng.normal(0.05, 0.2, 40))), axis=0) * size_px / 6
        cv2.polylines(mask, [path.astype(np.int32)], False, 1, max(1, int(size_px / 14)))
    else:
        angles = np.arange(4) * np.pi / 2 + np.pi / 4 if kind == "box" else np.linspace(0, 2 * np.pi, 24)
        outline = heading(angles) * (rng.uniform(0.3, 1, (24, 1)) if kind == "lump" else 1) * (1, rng.uniform(0.3, 1))
        mask = filled(image.shape, at_px + rotated(outline, any_angle(rng)) * size_px)
    shading = 1 + rng.uniform(0, 0.25) * clouds(rng, mask.shape, max(2.0, size_px * rng.uniform(0.1, 1)))
    return lay_over(cast_shadow(rng, image, mask, max(1.0, size_px / 10)), mask, tinted(shading, any_colour(rng))), mask
