"""The ChArUco board that a lens is fitted from: its pattern, and finding it in a picture."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.outline import shrunk

SQUARES, SQUARE_MM = (8, 11), 22.0  # fits both A4 and Letter, inside any printer's margins
CELLS_PER_SQUARE, CELLS_PER_MARKER = 8, 6
SIZE_MM = (SQUARES[0] * SQUARE_MM, SQUARES[1] * SQUARE_MM)
LEAST_CORNERS, LEAST_ROWS = 14, 3
SEARCH_PX = 2000  # a larger photo is searched at about this size, which loses nothing that a lens model needs


@dataclass(frozen=True, eq=False)
class Sighting:
    """The board's corners in one picture."""

    name: str
    size_px: tuple[int, int]
    points_mm: Array
    points_px: Array


@cache
def _board() -> Any:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(SQUARES, SQUARE_MM, SQUARE_MM * CELLS_PER_MARKER / CELLS_PER_SQUARE, markers)


def black_cells() -> Array:
    cells: Array = _board().generateImage(tuple(count * CELLS_PER_SQUARE for count in SQUARES)) < 128
    return cells


def sighting_in(pixels: Array, name: str, reduction: float = 1.0) -> Sighting | None:
    """`reduction` is how many of the photo's own pixels each of these spans."""
    grey = cv2.cvtColor(shrunk(pixels, SEARCH_PX), cv2.COLOR_BGR2GRAY)
    corners, ids, _, _ = cv2.aruco.CharucoDetector(_board()).detectBoard(grey)
    if ids is None or len(ids) < LEAST_CORNERS:
        return None
    points_mm = _board().getChessboardCorners().reshape(-1, 3)[ids.ravel(), :2].astype(float)
    if min(len(np.unique(axis)) for axis in points_mm.T) < LEAST_ROWS:
        return None
    width, height = (round(side * reduction) for side in pixels.shape[1::-1])
    points_px = (corners.reshape(-1, 2) + 0.5) * np.divide((width, height), grey.shape[::-1]) - 0.5
    return Sighting(name, (width, height), points_mm, points_px)
