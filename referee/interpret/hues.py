"""An ink's colour, apart from how heavily it was laid on."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from referee.model.curves import Array
from referee.model.shapes import BLACK, Circle, Colour

DIFFERENT_HUE = 0.1  # in `hue_of`; one pen's tanks mostly stay within a third of this, whatever the light
GREY_HUE = 0.045
PLAIN_HUE = 0.07  # under this an ink looks black or grey, and a black one may measure as tinted
HUE_NAMES = {0.04: "red", 0.12: "orange", 0.2: "yellow", 0.5: "green", 0.745: "blue", 0.9: "purple", 1.0: "red"}


def hue_of(colour: Colour) -> Array:
    """How the ink's absorption is shared among red, green and blue: the same for a faint line as for a heavy one."""
    absorbed = 1 - np.clip(colour, 0, 0.98)
    share: Array = absorbed / absorbed.sum()
    return share


@lru_cache(4096)  # a story compares each pen with every circle, at every call
def hue_distance(first: Colour, second: Colour) -> float:
    return float(np.linalg.norm(hue_of(first) - hue_of(second)))


@lru_cache(4096)
def may_be_drawn_with(line: Colour, pen: Colour) -> bool:
    """A photo keeps as little as half the tint of a thin line."""
    tint, full = (hue_of(colour) - 1 / 3 for colour in (line, pen))
    kept = np.clip(tint @ full / (full @ full + 1e-9), 0.5, 1)
    return bool(np.linalg.norm(tint - kept * full) < DIFFERENT_HUE)


def alike(first: Circle, second: Circle) -> bool:
    return first.style == second.style and hue_distance(first.colour, second.colour) < DIFFERENT_HUE


def colour_of(circles: Sequence[Circle]) -> Colour:
    """Their usual hue, at full strength: a thin line always looks paler than its ink."""
    hue = np.median([hue_of(circle.colour) for circle in circles], axis=0)
    red, green, blue = (1 - 0.85 * hue / hue.max()).tolist()
    return red, green, blue


def from_hex(code: str) -> Colour:
    """Of "#2f3a96"."""
    red, green, blue = (part / 255 for part in bytes.fromhex(code[1:]))
    return red, green, blue


def colour_name(colour: Colour) -> str:
    if hue_distance(colour, BLACK) < GREY_HUE:
        return "black"
    hue = colorsys.rgb_to_hsv(*colour)[0]
    return next(name for limit, name in HUE_NAMES.items() if hue <= limit)


def plain_colour_name(colour: Colour) -> str | None:
    """The name, if anyone who looks at the paper would agree with it."""
    return None if GREY_HUE <= hue_distance(colour, BLACK) < PLAIN_HUE else colour_name(colour)
