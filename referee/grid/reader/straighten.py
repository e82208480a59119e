"""A board cut from the photo and seen from straight above, at the same size per cell whatever the photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.curves import Array, normals, resampled, smoothed
from referee.grid.reader.lattice import Lattice
from referee.grid.reader.lines import sampled
from referee.page.flatten import Pyramid, deskewed
from referee.page.light import PX_PER_MM, darkness, levelled
from referee.warp import Warp, fitted_homography, projected

CELL_PX = 72  # enough to tell the arms of a crater apart
SURROUND_CELLS = 1.7  # beyond the last line: an open edge's cells, and marks that stray from them
LINE_SEARCH_PX = 14  # half the width of the fattest marker line
THINNEST_SHADOW_PX = 13  # darkness wider than this and the pen is a shadow or an eraser's smear


@dataclass(frozen=True, eq=False)
class Straightened:
    image: Array
    in_view: Array
    nodes_px: Array
    across: list[Array]
    down: list[Array]
    line_width_px: float

    @cached_property
    def dark(self) -> Array:
        dark = darkness(self.image, THINNEST_SHADOW_PX + round(2.5 * self.line_width_px))
        smooth: Array = cv2.GaussianBlur(dark, (0, 0), 0.7) * self.in_view
        return smooth

    @cached_property
    def on_lines(self) -> Array:
        mask = np.zeros(self.in_view.shape, np.uint8)
        paths = [np.rint(path * 16).astype(np.int32) for path in self.across + self.down]
        cv2.polylines(mask, paths, False, 1, round(1.3 * self.line_width_px + 3), shift=4)
        return mask > 0


def _profiles(dark: Array, path: Array) -> Array:
    offsets = np.arange(-LINE_SEARCH_PX, LINE_SEARCH_PX + 1)
    return sampled(dark, path[:, None] + offsets[:, None] * normals(path)[:, None])


def _centred(dark: Array, path: Array) -> Array:
    """The path moved onto the middle of its ink."""
    offsets = np.arange(-LINE_SEARCH_PX, LINE_SEARCH_PX + 1)
    weights = np.maximum(_profiles(dark, path), 0.01) ** 3 * np.exp(-0.5 * (offsets / 3.5) ** 2)
    centred: Array = path + smoothed(weights @ offsets / weights.sum(axis=1), 2.0)[:, None] * normals(path)
    return centred


def _width_px(dark: Array, paths: list[Array]) -> float:
    profile = np.median(np.vstack([_profiles(dark, path) for path in paths]), axis=0)
    return float((profile > (profile.max() + profile.min()) / 2).sum())


def _to_cells(nodes_px: Array) -> Array:
    """The homography from the page to cell units. Few crossings cannot tell perspective from a careless hand."""
    rows, columns = nodes_px.shape[:2]
    ideal = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1).reshape(-1, 2).astype(float)
    nodes = nodes_px.reshape(-1, 2)
    if min(rows, columns) > 3:
        return fitted_homography(nodes, ideal)
    return np.vstack([np.linalg.lstsq(np.column_stack([nodes, np.ones(len(nodes))]), ideal)[0].T, [0, 0, 1]])


def straightened(photo: Pyramid, page: Warp, page_in_view: Array, lattice: Lattice) -> Straightened:
    """The lattice is in the pixels of the flat page."""
    margin = SURROUND_CELLS * CELL_PX
    to_board = np.array([[CELL_PX, 0, margin], [0, CELL_PX, margin], [0, 0, 1]]) @ _to_cells(lattice.nodes_px)
    width, height = (round((count - 1) * CELL_PX + 2 * margin) for count in lattice.nodes_px.shape[1::-1])
    mm_to_px = np.diag([PX_PER_MM, PX_PER_MM, 1])
    to_photo = page.homography @ np.linalg.inv(to_board @ mm_to_px) @ mm_to_px
    image, in_photo = deskewed(photo, Warp((width / PX_PER_MM, height / PX_PER_MM), to_photo))
    on_page = cv2.warpPerspective(page_in_view.astype(np.uint8), to_board, (width, height), flags=cv2.INTER_NEAREST)
    image = levelled(image)
    dark = darkness(image)
    across, down = (
        [_centred(dark, resampled(projected(line.path_px, to_board), 2.0)) for line in family]
        for family in (lattice.across, lattice.down)
    )
    nodes = projected(lattice.nodes_px, to_board)
    return Straightened(image, in_photo & (on_page > 0), nodes, across, down, _width_px(dark, across + down))
