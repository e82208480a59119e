"""Takes out whatever runs straight on for longer than a mark can: printed ruling, a margin, a crease."""

import cv2
import numpy as np

from referee.curves import Array
from referee.grid.reader.straighten import CELL_PX

LONGER_THAN_A_MARK_PX = round(1.45 * CELL_PX) | 1  # a cell's diagonal
ANGLE_STEP_DEG = 2  # over that length, half a step strays by a pixel
FAINTEST_RULING = 0.035
MOST_ANGLES = 16  # squared paper seen at a slant shows about ten


def _angles_deg(dark: Array, on_lines: Array) -> list[float]:
    crests = (dark > FAINTEST_RULING) & (dark > cv2.blur(dark, (7, 7)) + FAINTEST_RULING / 3) & ~on_lines
    found = cv2.HoughLinesP(
        crests.astype(np.uint8), 1, np.pi / 180, CELL_PX, minLineLength=LONGER_THAN_A_MARK_PX, maxLineGap=CELL_PX // 6
    )
    if found is None:
        return []
    steps = np.diff(found.reshape(-1, 2, 2), axis=1)[:, 0]
    angles = np.rint(np.degrees(np.arctan2(steps[:, 1], steps[:, 0])) / ANGLE_STEP_DEG) * ANGLE_STEP_DEG % 180
    distinct, counts = np.unique(angles, return_counts=True)
    return [float(angle) for angle in distinct[np.argsort(-counts)][:MOST_ANGLES]]


def _running_at(dark: Array, angle_deg: float) -> Array:
    """The darkness that keeps up for the whole length in one direction."""
    step = np.array([np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))])
    half = LONGER_THAN_A_MARK_PX // 2
    start, end = (np.rint(half + sign * half * step).astype(int).tolist() for sign in (-1, 1))
    rod = cv2.line(np.zeros((LONGER_THAN_A_MARK_PX,) * 2, np.uint8), start, end, 1)
    running: Array = cv2.dilate(cv2.erode(dark, rod), np.ascontiguousarray(rod[::-1, ::-1]))
    return running


def without_ruling(dark: Array, on_lines: Array) -> Array:
    widened = cv2.dilate(cv2.convertScaleAbs(np.maximum(dark, 0), alpha=255), np.ones((3, 3), np.uint8))
    ruling = np.zeros_like(widened)
    for angle in _angles_deg(dark, on_lines):
        np.maximum(ruling, _running_at(widened, angle), out=ruling)
    rest: Array = np.maximum(dark - ruling.astype(np.float32) / 255, 0)
    return rest
