"""The ink of a closed mark: its colour, and whether it is filled."""

import numpy as np

from referee.model.curves import normals, ring_resampled, smoothed
from referee.model.shapes import Colour, Outline, Style
from referee.vision.ink.masks import at_points
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL

ACROSS_LINE_MM, ACROSS_PAPER_MM = np.arange(-1, 0.6, 0.25), np.arange(1, 2.6, 0.25)  # outward from the ink's edge
FULL_INK = 0.85  # only the hue can be measured; the ink is taken to absorb this much where it absorbs most
TOWARD_GREY = 0.01  # of the light: the hue of an ink that absorbs little more than this is mostly noise
FILLED_DARKNESS = 0.2


def outline_colour(flat: Flat, outline: Outline) -> Colour:
    """Summed across the line, against the paper beside it: cameras smear colour far wider than a pen's line."""
    ring = ring_resampled(outline.points_mm, 0.5)
    out = normals(smoothed(ring, 2, closed=True), closed=True)
    line, beside = (
        at_points(flat.image, ring[:, None] + offsets[:, None] * out[:, None])
        for offsets in (ACROSS_LINE_MM, ACROSS_PAPER_MM)
    )
    paper = np.maximum(np.median(beside, axis=1), 1)  # the median leaves out ruling
    absorbed = np.maximum(np.median(1 - line.mean(axis=1) / paper, axis=0), 0) + TOWARD_GREY
    blue, green, red = (1 - FULL_INK * absorbed / absorbed.max()).tolist()
    return red, green, blue


def style_within(flat: Flat, outline: Outline) -> Style:
    spokes = (outline.points_mm - outline.centre_mm)[::4, None] * np.linspace(0.2, 0.7, 6)[:, None]
    darkness = 1 - at_points(flat.image, outline.centre_mm + spokes).min(axis=-1).mean() / PAPER_LEVEL
    return "filled" if darkness > FILLED_DARKNESS else "open"
