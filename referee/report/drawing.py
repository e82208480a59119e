"""Smooth lines and text on pictures. The colours stay apart for colour-blind readers."""

import unicodedata
from functools import cache
from importlib import resources
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from referee.interpret.hues import from_hex, plain_colour_name
from referee.model.curves import Array, resampled
from referee.model.record import Record, Side

Rgb = tuple[int, int, int]
BLUE, ORANGE, PINK, YELLOW = (0, 134, 220), (240, 140, 0), (204, 80, 167), (255, 228, 40)
INK, GREY, WHITE = (24, 26, 32), (110, 114, 122), (255, 255, 255)
OVERSAMPLING = 2


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(resources.files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"), size)


def can_be_written(text: str) -> bool:
    """Whether the font has every letter: it has Latin, Greek and Cyrillic."""
    missing = bytes(font(24).getmask("\uffff"))
    return all(letter.isspace() or bytes(font(24).getmask(letter)) != missing for letter in text)


def with_writable_names(record: Record) -> Record:
    """A player whose name the font cannot write goes by their side's colour."""
    colours = {side.id: plain_colour_name(from_hex(side.colour)) or side.id for side in record.sides}

    def name_for(side: Side) -> str:
        if can_be_written(name := unicodedata.normalize("NFC", side.name)):
            return name
        return (colours[side.id] if len(set(colours.values())) == len(colours) else side.id).capitalize()

    return replace(record, sides=[replace(side, name=name_for(side)) for side in record.sides])


def wrapped(text: str, size: int, width_px: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and font(size).getlength(f"{lines[-1]} {word}") <= width_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def label_size_px(text: str, size: int) -> Array:
    return np.array([font(size * OVERSAMPLING).getlength(text) / OVERSAMPLING + 0.6 * size, 1.32 * size])


class Sketch:
    """A transparent layer over a BGR picture."""

    def __init__(self, picture: Array) -> None:
        self._under = Image.fromarray(picture[..., ::-1]).convert("RGBA")
        self._layer = Image.new("RGBA", (self._under.width * OVERSAMPLING, self._under.height * OVERSAMPLING))
        self._draw = ImageDraw.Draw(self._layer)

    def line(self, path_px: Array, colour: Rgb, width: float, *, dash_px: float = 0, halo: Rgb | None = None) -> None:
        if len(path_px) < 2:
            return
        pieces = [np.array(pair) for pair in pairwise(resampled(path_px, dash_px / 2))] if dash_px else [path_px]
        for shade, breadth in ((halo, width + 2.5), (colour, width)):
            for piece in (piece for i, piece in enumerate(pieces) if shade and i % 3 != 2):
                self._draw.line(
                    ((piece + 0.5) * OVERSAMPLING).ravel().tolist(), shade, round(breadth * OVERSAMPLING), "curve"
                )

    def ring(self, centre_px: Array, radius_px: float, colour: Rgb, width: float, dash_px: float = 0) -> None:
        angles = np.linspace(0, 2 * np.pi, 65)
        self.line(
            centre_px + radius_px * np.column_stack([np.cos(angles), np.sin(angles)]), colour, width, dash_px=dash_px
        )

    def label(self, at_px: Array, text: str, size: int, colour: Rgb = INK, ground: Rgb = WHITE) -> None:
        """Centred on a point, and kept inside the picture."""
        face = font(size * OVERSAMPLING)
        half = label_size_px(text, size) * OVERSAMPLING / 2
        x, y = np.clip(at_px * OVERSAMPLING, half, np.array(self._layer.size) - half).tolist()
        self._draw.rounded_rectangle((x - half[0], y - half[1], x + half[0], y + half[1]), size * 0.5, (*ground, 232))
        self._draw.text((x, y), text, colour, face, anchor="mm")

    def finished(self) -> Image.Image:
        return Image.alpha_composite(self._under, self._layer.reduce(OVERSAMPLING)).convert("RGB")
