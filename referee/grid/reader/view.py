"""A part of the photo redrawn for the network: the whole sheet at some size, or one board seen from straight above."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.grid.reader.lattice import Lattice
from referee.grid.reader.planes import absorbed, answers_for
from referee.model.curves import Array
from referee.model.warp import Warp, fitted_homography, projected
from referee.vision.page.flatten import Pyramid, deskewed

CELL_PX = 44  # in the middle of what the network knows, and enough to tell the arms of a crater apart
SURROUND_CELLS = 2.0  # beyond the last line: an open edge's cells, and any line that was missed


@dataclass(frozen=True, eq=False)
class View:
    photo: Pyramid
    size_px: tuple[int, int]
    to_photo: Array  # a homography
    ways: int = 1  # how many ways up the network looks at it

    def drawn(self, zoom: float) -> tuple[Array, Array]:
        """The pixels, and which of them lie in the photo. They are sampled finer, so that no thin line is lost."""
        width, height = (round(side * zoom) for side in self.size_px)
        # Two by two samples, centred on each pixel.
        to_photo = self.to_photo @ np.array([[1, 0, -0.25 / zoom], [0, 1, -0.25 / zoom], [0, 0, 1]])
        fine, in_photo = deskewed(self.photo, Warp((width / zoom, height / zoom), to_photo), 2 * zoom)
        return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA), in_photo[::2, ::2]

    @cached_property
    def _pixels(self) -> tuple[Array, Array]:
        return self.drawn(1)

    @property
    def image(self) -> Array:
        return self._pixels[0]

    @property
    def in_photo(self) -> Array:
        return self._pixels[1]

    @cached_property
    def answers(self) -> Array:
        answers = answers_for(self.image, self.ways)
        answers *= self.in_photo[1::2, 1::2]
        return answers

    @cached_property
    def dark(self) -> Array:
        """The darkest ink near each point, at half size like the answers."""
        near: Array = cv2.dilate(absorbed(self.image).mean(axis=2), np.ones((4, 4), np.uint8))[1::2, 1::2]
        return np.ascontiguousarray(near)

    def in_the_photo(self, points_px: Array) -> Array:
        return projected(points_px, self.to_photo)


def view_of_frame(photo: Pyramid, frame: Warp, longest_px: int) -> View:
    scale = longest_px / max(frame.size_mm)
    width, height = (max(32, round(side * scale)) for side in frame.size_mm)
    return View(photo, (width, height), frame.homography @ np.diag([1 / scale, 1 / scale, 1]))


def _from_cells(lattice: Lattice) -> Array:
    """Few crossings cannot tell perspective from a careless hand."""
    ideal, nodes = lattice.nodes_in_cells.reshape(-1, 2), lattice.nodes_px.reshape(-1, 2)
    if min(lattice.nodes_px.shape[:2]) > 3:
        return fitted_homography(ideal, nodes)
    return np.vstack([np.linalg.lstsq(np.column_stack([ideal, np.ones(len(ideal))]), nodes)[0].T, [0, 0, 1]])


def view_of_board(found_in: View, lattice: Lattice, ways: int = 1) -> View:
    """Oblong cells are made only half way square: the marks in them may be round."""
    seen_px = lattice.mapped(found_in.to_photo).cell_px
    cell_px = CELL_PX * np.sqrt(seen_px / np.sqrt(seen_px.prod()))
    margin_px = SURROUND_CELLS * cell_px.max()
    width, height = np.rint(lattice.nodes_in_cells[-1, -1] * cell_px + 2 * margin_px).astype(int).tolist()
    cells_to_view = np.array([[cell_px[0], 0, margin_px], [0, cell_px[1], margin_px], [0, 0, 1]])
    to_photo = found_in.to_photo @ _from_cells(lattice) @ np.linalg.inv(cells_to_view)
    return View(found_in.photo, (width, height), to_photo, ways)
