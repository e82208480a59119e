"""The marks in a view: what each is, how sure that is, and how dark."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.grid.board import CRATER
from referee.grid.reader.planes import Plane, absorbed
from referee.grid.reader.view import CELL_PX, View
from referee.model.curves import Array

SYMBOLS = ("X", "O", CRATER)  # in the order of their planes
FAINTEST_DISC = 0.15  # below this chance, the network has seen nothing
NEAREST_MARKS_PX = 0.45 * CELL_PX  # two peaks nearer than this are one mark
MARK_REACH_PX = 0.55 * CELL_PX
FEWEST_STROKE_PIXELS = CELL_PX  # even the smallest mark covers this many


@dataclass(frozen=True, eq=False)
class Mark:
    centre_px: Array
    presence: float  # the chance that anything is drawn here
    shares: Array  # of that chance: X, O, a crater, anything else
    ink: Array  # the share of blue, green and red that its strokes absorb
    is_traced: bool  # if not, it is so faint that the ruling under it tints that

    @property
    def darkness(self) -> float:
        return float(self.ink.mean())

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


def _ink_of(
    centre_px: Array, centres_px: Array, colours: Array, strokes: Array, off_lines: Array
) -> tuple[Array, bool]:
    """The middle value along a mark's strokes, which no printed rule or blot can sway; and if those were traced."""
    low = np.maximum(centre_px - MARK_REACH_PX, 0).astype(int)
    high = np.minimum(centre_px + MARK_REACH_PX + 1, strokes.shape[::-1]).astype(int)
    pixels = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T
    away = np.hypot(*(pixels - centre_px).T)
    near = centres_px[np.abs(centres_px - centre_px).max(axis=1) < 2 * MARK_REACH_PX]
    is_own = away <= np.minimum(np.linalg.norm(pixels[:, None] - near, axis=2).min(axis=1) + 0.01, MARK_REACH_PX)
    (xs, ys), away = pixels[is_own].T, away[is_own]
    likeness = strokes[ys, xs] * off_lines[ys, xs]
    if not (is_traced := bool((chosen := likeness > 0.5).sum() >= FEWEST_STROKE_PIXELS)):
        likeness = colours[ys, xs].mean(axis=1) * (off_lines[ys, xs] > 0.8) * (away < 0.6 * MARK_REACH_PX)
        chosen = np.argsort(-likeness)[: 3 * FEWEST_STROKE_PIXELS]
    bare = (strokes[ys, xs] < 0.2) & (off_lines[ys, xs] > 0.8)
    ground = np.percentile(colours[ys, xs][bare], 45, axis=0) if bare.any() else 0  # grain, fine squares, smears
    ink: Array = np.maximum(np.percentile(colours[ys, xs][chosen], 45, axis=0) - ground, 1e-3)
    return ink, is_traced


def marks_in(view: View) -> list[Mark]:
    answers = view.answers
    discs = np.stack([cv2.GaussianBlur(plane, (0, 0), 1.0) for plane in answers[Plane.X :]])
    presence = discs.sum(axis=0)
    is_peak = (presence >= cv2.dilate(presence, np.ones((5, 5), np.uint8))) & (presence > FAINTEST_DISC)
    centres = np.empty((0, 2))
    for centre in np.argwhere(is_peak)[np.argsort(-presence[is_peak]), ::-1] * 2 + 0.5:
        if (np.hypot(*(centres - centre).T) > NEAREST_MARKS_PX).all():
            centres = np.vstack([centres, centre])
    colours = cv2.dilate(absorbed(view.image), np.ones((3, 3), np.uint8))
    strokes, lines = (cv2.resize(answers[plane], view.size_px) for plane in (Plane.MARK_INK, Plane.LINE))
    off_lines = 1 - cv2.dilate(lines, np.ones((3, 3), np.uint8))
    marks = []
    for centre, (x, y) in zip(centres, (centres // 2).astype(int), strict=True):
        ink = _ink_of(centre, centres, colours, strokes, off_lines)
        marks.append(Mark(centre, min(1.0, float(presence[y, x])), discs[:, y, x] / presence[y, x], *ink))
    return marks
