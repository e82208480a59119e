"""The ink of a closed mark: its colour, and whether it is filled."""

import numpy as np

from referee.marks.segment import at_points
from referee.marks.strokes import ink_colour
from referee.page.flatten import Flat
from referee.page.light import PAPER_LEVEL
from referee.shapes import Colour, Outline, Style

FILLED_DARKNESS = 0.2


def outline_colour(flat: Flat, outline: Outline) -> Colour:
    rim = outline.centre_mm + (outline.points_mm - outline.centre_mm) * (1 - 0.6 / outline.diameter_mm)
    return ink_colour(flat, rim)


def style_within(flat: Flat, outline: Outline) -> Style:
    spokes = (outline.points_mm - outline.centre_mm)[::4, None] * np.linspace(0.2, 0.7, 6)[:, None]
    darkness = 1 - at_points(flat.image, outline.centre_mm + spokes).min(axis=-1).mean() / PAPER_LEVEL
    return "filled" if darkness > FILLED_DARKNESS else "open"
