"""One photo, read as a board."""

import cv2
import numpy as np

from referee.grid.board import FREE
from referee.grid.reader.cover import hidden_sides
from referee.grid.reader.position import FIRM_LINES, LONGEST_OVERHANG_CELLS, Reading
from referee.grid.reader.search import looked_at_closely, readings_in
from referee.io.source import Source
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.model.warp import UNIT_SQUARE, Warp
from referee.vision.page import quality, size
from referee.vision.page.flatten import Pyramid
from referee.vision.page.outline import find_outline

SMALLEST_SIDE_PX = 96  # three cells need far fewer pixels than a game of Tanks
MOST_HIDDEN_SIDES = 1.8  # of cells; whatever hides more line than this could hide a mark too
AT_THE_EDGE = 0.01  # of the picture
RIVAL_SHARE = 0.4  # of the best board's marks: another board with fewer is a doodle
NO_BOARD = (
    "No board can be seen. Photograph all of it, sharply and from above; "
    "on lined paper, its lines must be darker than the printed ones."
)
COVERED = "A hand or something else covers part of the board. Move it away and take the photo again."
LINE_MISSING = "One of the board's lines is missing or too faint. Draw it again, and take another photo."
UNCLEAR = "Most of the marks are not clearly X, O or *. Hold the camera still and closer, and take the photo again."
SEVERAL_BOARDS = "There is more than one board in the picture. Move closer, or crop it to the one in play."


def _loaded(source: Source) -> Array:
    pixels = source.load().pixels
    if SMALLEST_SIDE_PX <= (longest := max(pixels.shape[:2])) < quality.SMALLEST_SIDE_PX:
        zoom = -(-quality.SMALLEST_SIDE_PX // longest)
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    quality.check_exposure(pixels)
    return pixels


def _frames(pixels: Array) -> list[Warp]:
    """The deskewed sheet, and the whole picture too: what passes for a sheet may be only the board's box."""
    width, height = pixels.shape[1::-1]
    frames = [Warp.from_corners((width, height), UNIT_SQUARE * (width, height) - 0.5)]
    if (corners := find_outline(pixels, False).corners_px) is not None:
        corners = np.roll(corners, -int(corners.sum(axis=1).argmin()), axis=0)
        frames.insert(0, Warp.from_corners((width, width * size.proportions(corners, (width, height))), corners))
    return frames


def _is_a_board(reading: Reading, size_px: tuple[int, ...]) -> bool:
    """Printed squares have no marks in them, and run on, as far as the picture's edge."""
    lattice, shares = reading.layout.lattice, reading.outline_in_photo_px / size_px
    runs_on = lattice.overhangs.max() > LONGEST_OVERHANG_CELLS or np.abs(shares - 0.5).max() > 0.5 - AT_THE_EDGE
    is_bare_board = lattice.firmness > FIRM_LINES and not runs_on
    return reading.support > 1 or bool(is_bare_board and reading.support >= 0)


def _lacks_a_line(reading: Reading) -> bool:
    """Two lines give one gap, which may be narrow by chance; more say how wide an outer cell should be."""
    lattice = reading.layout.lattice
    runs_on = (lattice.overhangs > LONGEST_OVERHANG_CELLS) & (np.array(lattice.nodes_px.shape[:2]) > 2)
    return lattice.lacks_a_line or bool(runs_on.any())


def _lie_apart(first: Reading, second: Reading) -> bool:
    outlines = [cv2.convexHull(reading.outline_in_photo_px) for reading in (first, second)]
    return bool(cv2.intersectConvexConvex(*outlines)[0] < 0.1 * min(map(cv2.contourArea, outlines)))


def _the_one_meant(readings: list[Reading], middle_px: tuple[float, float]) -> Reading:
    """Of several boards on a page, the one that the camera points at."""
    boards: list[Reading] = []
    for reading in readings:
        if all(_lie_apart(reading, other) for other in boards):
            boards.append(reading)
    rivals = [boards[0], *(other for other in boards[1:] if other.support > max(1, RIVAL_SHARE * boards[0].support))]
    aimed_at = [board for board in rivals if cv2.pointPolygonTest(board.outline_in_photo_px, middle_px, False) > 0]
    if len(rivals) > 1 and not aimed_at:
        raise UnusablePhoto(SEVERAL_BOARDS)
    return (aimed_at or rivals)[0]


def read_board(source: Source) -> Reading:
    """Raises UnusablePhoto if there is no whole board to read. Doubts about single cells are in the reading."""
    pixels = _loaded(source)
    readings = [one for one in readings_in(Pyramid(pixels), _frames(pixels)) if _is_a_board(one, pixels.shape[1::-1])]
    if not readings:
        raise UnusablePhoto(NO_BOARD)
    reading = looked_at_closely(_the_one_meant(readings, (pixels.shape[1] / 2, pixels.shape[0] / 2)))
    lacks_a_line = _lacks_a_line(reading)
    if hidden_sides(reading) > (0.5 if lacks_a_line else MOST_HIDDEN_SIDES):
        raise UnusablePhoto(COVERED)
    if lacks_a_line:
        raise UnusablePhoto(LINE_MISSING)
    sure_marks = sum(reading.board[cell] != FREE and cell not in reading.alternatives for cell in reading.board)
    if len(reading.alternatives) > max(4, sure_marks):
        raise UnusablePhoto(UNCLEAR)
    return reading
