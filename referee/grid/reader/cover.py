"""Whether something lies on the board. A shadow darkens the paper but leaves the lines; a hand hides them."""

from collections.abc import Iterator

import cv2
import numpy as np

from referee.grid.reader.planes import WIDEST_STROKE_PX, Plane, sampled
from referee.grid.reader.position import Reading
from referee.model.curves import Array
from referee.vision.page.light import bare_paper

UNLIKE_PAPER_HUE = 0.22  # in the logarithm of one colour against another
UNLIKE_PAPER_LIGHT = 0.6  # in the logarithm of brightness
SEEN_LINE = 0.25  # the least chance at which a line shows


def _unlike_paper(reading: Reading) -> Array:
    """At half size, as the network's planes are."""
    broad = bare_paper(reading.view.image, WIDEST_STROKE_PX - 4)
    light = np.log(broad[::2, ::2].astype(np.float32) + 8)
    columns, rows = (reading.layout.lattice.nodes_px.reshape(-1, 2) / 2).astype(int).T
    light -= np.median(light[rows, columns], axis=0)
    unlike: Array = (np.ptp(light, axis=2) > UNLIKE_PAPER_HUE) | (np.abs(light.mean(axis=2)) > UNLIKE_PAPER_LIGHT)
    return unlike.astype(np.float32)


def _sides(reading: Reading) -> Iterator[Array]:
    """Points along each side of a cell that should have a line."""
    corners, is_open = reading.layout.corners_px, reading.layout.is_open
    for axis, lines in enumerate((corners, corners.swapaxes(0, 1))):
        for line in lines[int(is_open[0, axis]) : len(lines) - int(is_open[1, axis])]:
            yield from np.linspace(line[:-1], line[1:], 10, axis=1)


def hidden_sides(reading: Reading) -> float:
    """How many cells' worth of line lie under something."""
    points = np.array(list(_sides(reading)))
    near_line = cv2.dilate(reading.view.answers[Plane.LINE], np.ones((7, 7), np.uint8))
    hidden = (sampled(near_line, points) < SEEN_LINE) & (sampled(_unlike_paper(reading), points) > 0.5)
    return float(hidden.mean(axis=1).sum())
