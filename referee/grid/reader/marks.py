"""The marks in a view: what each is, how sure that is, and how dark."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.grid.board import CRATER
from referee.grid.reader.planes import Plane, absorbed
from referee.grid.reader.view import CELL_PX, View

SYMBOLS = ("X", "O", CRATER)  # in the order of their planes
FAINTEST_DISC = 0.15  # below this chance, the network has seen nothing
NEAREST_MARKS_PX = 0.45 * CELL_PX  # two peaks nearer than this are one mark
MARK_REACH_PX = round(0.45 * CELL_PX)


@dataclass(frozen=True, eq=False)
class Mark:
    centre_px: Array
    presence: float  # the chance that anything is drawn here
    shares: Array  # of that chance: X, O, a crater, anything else
    darkness: float

    @property
    def ranked(self) -> list[str]:
        return [SYMBOLS[i] for i in np.argsort(-self.shares[:-1])]

    @property
    def symbol(self) -> str:
        return self.ranked[0]

    @property
    def chance(self) -> float:
        """That this is a mark, and the symbol named."""
        return self.presence * float(self.shares[:-1].max())


def _darkness(dark: Array, ink: Array, centre_px: Array) -> float:
    """The middle value along the strokes, which neither a printed rule nor a blot can sway."""
    x, y = np.rint(centre_px).astype(int)
    window = tuple(slice(max(0, middle - MARK_REACH_PX), middle + MARK_REACH_PX + 1) for middle in (y, x))
    strokes = ink[window] >= 0.6 * ink[window].max()
    return float(np.median(dark[window][strokes]))


def marks_in(view: View) -> list[Mark]:
    answers = view.answers
    discs = np.stack([cv2.GaussianBlur(plane, (0, 0), 1.0) for plane in answers[Plane.X :]])
    presence = discs.sum(axis=0)
    is_peak = (presence >= cv2.dilate(presence, np.ones((5, 5), np.uint8))) & (presence > FAINTEST_DISC)
    dark = cv2.dilate(absorbed(view.image).mean(axis=2), np.ones((3, 3), np.uint8))
    off_lines = 1 - cv2.dilate(answers[Plane.LINE], np.ones((2, 2), np.uint8))
    ink = cv2.resize(answers[Plane.MARK_INK] * off_lines, dark.shape[::-1])
    marks: list[Mark] = []
    for y, x in np.argwhere(is_peak)[np.argsort(-presence[is_peak])]:
        centre = np.array([x, y]) * 2 + 0.5
        if all(np.hypot(*(centre - other.centre_px)) > NEAREST_MARKS_PX for other in marks):
            shares = discs[:, y, x] / presence[y, x]
            marks.append(Mark(centre, min(1.0, float(presence[y, x])), shares, _darkness(dark, ink, centre)))
    return marks
