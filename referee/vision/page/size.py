"""How large the sheet is: from its proportions, its ruling, or the user."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import BadRequest
from referee.model.lengths import LONGEST_PAPER_MM, SHORTEST_PAPER_MM
from referee.model.shapes import Scale
from referee.model.warp import UNIT_SQUARE, fitted_homography
from referee.vision.page.light import PX_PER_MM

PAPERS_MM = {
    "A4": (210.0, 297.0), "Letter": (215.9, 279.4), "Legal": (215.9, 355.6), "A3": (297.0, 420.0),
    "A5": (148.0, 210.0), "A6": (105.0, 148.0), "B5": (176.0, 250.0), "Tabloid": (279.4, 431.8),
}  # fmt: skip
GUESSED = ("A4", "Letter", "Legal")
SAME_SHAPE = 0.05  # A4 and Letter differ by 0.09
USUAL_FOCAL, FOCAL_SPREAD = 0.85, 0.35  # of the frame's long side; the spread is of its logarithm
CORNER_SKEW = 0.015  # radians: a sheet's corners are square, give or take its curl
SQUARE_MM, RULE_MM = 5.0, 7.5  # rules run from 6 to 9 mm apart
MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0, "in": 25.4}


def parse_paper(text: str) -> tuple[float, float]:
    """A name such as A5, or a size such as 180x240 (mm) or 8.5x11in."""
    for name, size in PAPERS_MM.items():
        if text.strip().casefold() == name.casefold():
            return size
    number = r"(\d+(?:[.,]\d+)?)"
    if found := re.fullmatch(rf"\s*{number}\s*(?:mm|cm|in)?\s*[x\u00d7]\s*{number}\s*(mm|cm|in|)\s*", text.lower()):
        short, long = sorted(float(side.replace(",", ".")) * MM_PER_UNIT[found[3]] for side in found.groups()[:2])
        if short >= SHORTEST_PAPER_MM and long <= LONGEST_PAPER_MM:
            return short, long
    raise BadRequest(
        f"Paper {text!r} is not one of {', '.join(PAPERS_MM)}, nor 50 to 600 mm a side, as 180x240 or 8.5x11in."
    )


def proportions(corners_px: Array, frame_px: tuple[int, ...]) -> float:
    """The true length of the side from corner 0 to corner 3, over that from 0 to 1, seen through the perspective."""
    sides = fitted_homography(UNIT_SQUARE, (corners_px - np.divide(frame_px, 2)) / max(frame_px))[:, :2]
    doubt = np.linspace(-3, 4, 141)
    focals = USUAL_FOCAL * np.exp(FOCAL_SPREAD * doubt)
    rays = sides[None] * np.column_stack([np.ones((len(focals), 2)), focals])[:, :, None]
    lengths = np.linalg.norm(rays, axis=1)
    skew = (rays[..., 0] * rays[..., 1]).sum(axis=1) / lengths.prod(axis=1)
    best = ((skew / CORNER_SKEW) ** 2 + doubt**2).argmin()
    return float(lengths[best, 1] / lengths[best, 0])


def standard_paper(ratio: float, within: float = SAME_SHAPE) -> str | None:
    off, name = min((abs(np.log(ratio * PAPERS_MM[name][0] / PAPERS_MM[name][1])), name) for name in GUESSED)
    return name if off < within else None


def assumed_size(ratio: float) -> tuple[tuple[float, float], Scale]:
    """`ratio` is the long side over the short."""
    if name := standard_paper(ratio):
        return PAPERS_MM[name], Scale("paper", 0.01, f"Taken as {name}, from its proportions.")
    short = round(float(np.sqrt(np.prod(PAPERS_MM["A4"]) / ratio)), 1)
    size = short, round(short * ratio, 1)
    return size, Scale(
        "paper", 0.25, f"Not a standard shape; taken as {size[0]:.0f} by {size[1]:.0f} mm, the area of A4."
    )


@dataclass(frozen=True)
class PrintedLines:
    period_mm: float  # as measured on the flat page
    squared: bool

    @property
    def usual_mm(self) -> float:
        return SQUARE_MM if self.squared else RULE_MM


def ruling_of(dark: Array) -> PrintedLines | None:
    """Ruling repeats, so it stands out as sharp peaks in the spectrum of the middle of the page."""
    side = min(512, *dark.shape) // 2 * 2
    top, left = ((extent - side) // 2 for extent in dark.shape)
    faint = np.minimum(dark[top : top + side, left : left + side], 0.2)
    windowed = (faint - faint.mean()) * cv2.createHanningWindow((side, side), cv2.CV_32F)
    spectrum = cv2.dft(np.pad(windowed, (0, 1024 - side)), flags=cv2.DFT_COMPLEX_OUTPUT, nonzeroRows=side)
    power = cv2.GaussianBlur(np.fft.fftshift(spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2), (0, 0), 1.5)
    polar = np.sqrt(cv2.warpPolar(power, (256, 720), (512, 512), 256, cv2.INTER_LINEAR)[:360])
    around = np.median(polar, axis=0) + 1e-6
    # One long line makes a ridge, not peaks.
    trough = cv2.morphologyEx(polar, cv2.MORPH_OPEN, np.ones((1, 21), np.uint8))
    salience = (polar - trough) / np.maximum(trough, around)
    salience[:, :15] = 0

    def fundamental(angles: Array) -> tuple[float, int, float]:
        strength, height = salience[angles].max(axis=0), (polar - trough)[angles].max(axis=0)
        tall = (strength > 4) & (height > 0.4 * height[strength > 4].max(initial=0))
        if not tall.any():
            return 0.0, 0, 0.0
        first = int(tall.argmax())
        near = np.arange(first, min(first + 6, 256))
        return (
            float(strength[near].max()),
            int(angles[salience[angles][:, near].max(axis=1).argmax()]),
            float(near[height[near].argmax()]),
        )

    angle = int(salience.max(axis=1).argmax())
    strength, angle, frequency = fundamental((angle + np.arange(-6, 7)) % 360)
    if strength < 6:
        return None
    crossing = fundamental((angle + 180 + np.arange(-30, 31)) % 360)
    return PrintedLines(1024 / frequency / PX_PER_MM, crossing[0] > 4 and abs(crossing[2] / frequency - 1) < 0.25)


def is_a5(ruling: PrintedLines | None) -> bool:
    """Taken for A4, an A5 sheet's 5 mm squares measure 7.1 mm, and its rules are further apart than any A4 pad's."""
    if ruling is None:
        return False
    return abs(ruling.period_mm / (SQUARE_MM * 2**0.5) - 1) < 0.04 if ruling.squared else 9.7 < ruling.period_mm < 12.9
