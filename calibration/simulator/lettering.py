"""Printed words: a worksheet's text, a scanner app's stamp, a camera's clock."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from calibration.simulator.chance import Rng, log_uniform, pick, tinted
from calibration.simulator.ink import Line, Mark, Pen, Stamp
from calibration.simulator.table import lay_over
from referee.model.curves import Array, rotated
from referee.report.drawing import font

TYPE_PX = 40
LETTERS = list("eeeaaooooiitnnsrhldcumpgbqOODQBCGSTAM0006891      ")


@cache
def _typeface() -> ImageFont.FreeTypeFont:
    return font(TYPE_PX)


def _set_in_type(text: str, boldness_px: int) -> Array:
    """How much of each pixel the letters cover."""
    picture = Image.new("L", (round(_typeface().getlength(text)) + 12, round(TYPE_PX * 1.4)))
    ImageDraw.Draw(picture).text((6, 2), text, 255, _typeface(), stroke_width=boldness_px)
    return np.asarray(picture, np.float32) / 255


def _any_text(rng: Rng, most: int) -> str:
    return "".join(rng.choice(LETTERS, rng.integers(4, most))).strip() + pick(rng, ["o", ".", "0", "e"])


def _printed(pen: Pen, cover: Array, corner_mm: Array, mm_per_px: float, angle: float = 0.0) -> Mark:
    box = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float) * cover.shape[::-1]
    path = corner_mm + rotated(box * mm_per_px, angle)
    return Mark("other", pen, [Line(path, np.full(4, pen.width_mm), np.ones(4), Stamp(cover, box))])


def paragraph(rng: Rng, at_mm: Array, angle: float, most_lines: int, largest_mm: float = 11) -> list[Mark]:
    size_mm, pen = log_uniform(rng, 3, largest_mm), Pen(0.3, (rng.uniform(0.03, 0.3),) * 3)
    boldness, marks = pick(rng, [0, 0, 1]), []
    for row in range(rng.integers(1, most_lines + 1)):
        cover = _set_in_type(_any_text(rng, round(200 / size_mm)), boldness)
        corner_mm = at_mm + rotated(np.array([0, 1.4 * row * size_mm]), angle)
        marks.append(_printed(pen, cover, corner_mm, size_mm / TYPE_PX, angle))
    return marks


def word_round_an_o(rng: Rng, pen: Pen, diameter_mm: float) -> Mark:
    """A short word with a round letter of that size at the origin."""
    counts = rng.permutation([pick(rng, [0, 0, 2]), int(rng.integers(1, 4))])
    before, after = ("".join(rng.choice([one for one in LETTERS if one not in " oO0"], count)) for count in counts)
    letter, boldness = pick(rng, list("ooooO0")), pick(rng, [0, 0, 1])
    own = np.argwhere(_set_in_type(letter, boldness) > 0.5)[:, ::-1]
    middle = own.mean(axis=0) + np.array([_typeface().getlength(before), 0])
    mm_per_px = diameter_mm / np.ptp(own, axis=0).mean()
    return _printed(pen, _set_in_type(before + letter + after, boldness), -middle * mm_per_px, mm_per_px)


def _with_logo(rng: Rng, cover: Array) -> Array:
    side = len(cover)
    logo, kind = np.zeros((side, side), np.float32), pick(rng, ["disc", "ring", "tile", "code"])
    if kind == "code":
        logo = cv2.resize((rng.random((14, 14)) < 0.5).astype(np.float32), logo.shape, interpolation=cv2.INTER_NEAREST)
    elif kind == "tile":
        logo[3:-3, 3:-3] = 1
    else:
        cv2.circle(logo, (side // 2, side // 2), side // 2 - 4, 1, -1 if kind == "disc" else 4)
    letters = cv2.resize(_set_in_type("".join(rng.choice(list("CSAGTP"), 2)), 1), (side - 20, side - 20))
    logo[10:-10, 10:-10] = np.abs(logo[10:-10, 10:-10] - letters * (kind != "code"))
    return np.hstack([logo, cover])


class Caption:
    """Words that an app lays over the picture. A clock's differ each time."""

    def __init__(self, rng: Rng, shape: tuple[int, ...], px_per_mm: float) -> None:
        self._rng, self._boldness, self._is_clock = rng, pick(rng, [0, 1, 2]), rng.random() < 0.5
        self._stamp = _with_logo(rng, _set_in_type(_any_text(rng, 22), self._boldness))
        self._scale = log_uniform(rng, 3.5, 12) * px_per_mm / TYPE_PX
        self._corner = rng.uniform((-0.3, 0.05), (0.5, 0.85)) * shape[1::-1]
        white, black = np.full(3, 1.25), np.full(3, 0.02)
        dark = pick(rng, [black, np.full(3, rng.uniform(0.1, 0.6)), rng.uniform(0, 1, 3), np.array([0.05, 0.6, 1.2])])
        self._colour, self._ground = pick(rng, [(dark, None), (dark, None), (white, black), (white, dark)])
        self._is_outlined = rng.random() < 0.5

    def over(self, scene: Array) -> tuple[Array, Array]:
        """The scene with the words on it, and what they cover."""
        digits = self._rng.integers(0, 60, 5)
        clock = "20{:02}-{:02}-08 {:02}:{:02}:{:02}".format(*digits)
        cover = _set_in_type(clock, self._boldness) if self._is_clock else self._stamp
        backing = cv2.dilate(cover, np.ones((5, 5), np.uint8)) if self._is_outlined else np.ones_like(cover)
        matrix = np.column_stack([np.eye(2) * self._scale, self._corner])
        letters, behind = (cv2.warpAffine(part, matrix, scene.shape[1::-1]) for part in (cover, backing))
        if self._ground is not None:
            scene = lay_over(scene, behind, tinted(np.ones_like(behind), self._ground))
        scene = lay_over(scene, letters, tinted(np.ones_like(letters), self._colour))
        return scene, letters if self._ground is None else behind
