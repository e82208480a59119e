"""A photo boiled down to a few kilobytes: where its ink is. Enough to sort by, and too little to rule from."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from referee.io.source import Source
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.model.shapes import UNVOUCHED
from referee.vision.crowding import check_crowding
from referee.vision.framing import Hints, first_frame
from referee.vision.ink.cover import hidden_in
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import dilated
from referee.vision.ink.segment import segment
from referee.vision.marks.detect import detect_tanks
from referee.vision.page.flatten import flattened
from referee.vision.page.light import PX_PER_MM
from referee.vision.page.prepared import prepare
from referee.vision.sheet import is_bare

INK_MAP_PX_PER_MM = 2
PLAIN_INK, FAINT_INK = 0.6, 0.2  # ink between the two proves neither that a mark is there nor that it is not
UNSEEN, BARE, FAINT, PLAIN = range(4)
RIM_MM = 4.0  # a curled edge and its shadow come and go from photo to photo
FEWEST_TANKS = 3  # on a sheet that is a game by itself
SCAN_SCALE_ERROR = 0.05  # a picture with no edges, whose scale is this well known, is a whole sheet


@dataclass(frozen=True, eq=False)
class InkMap:
    packed: bytes
    shape: tuple[int, ...]
    amount_mm: int  # of ink, as a length of line
    is_whole: bool  # its frame is the sheet's edges
    is_game: bool

    @classmethod
    def of(cls, levels: Array, is_whole: bool = True, is_game: bool = True) -> "InkMap":
        amount = len(points_where(levels == PLAIN))
        return cls(zlib.compress(levels.astype(np.uint8).tobytes(), 1), levels.shape, amount, is_whole, is_game)

    @property
    def levels(self) -> Array:
        return np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(self.shape)

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.shape[1] / INK_MAP_PX_PER_MM, self.shape[0] / INK_MAP_PX_PER_MM

    def mirrored(self) -> "InkMap":
        return InkMap.of(self.levels[:, ::-1], self.is_whole, self.is_game)


def points_where(mask: Array) -> Array:
    """In mm: one for each square millimetre that has any of the mask, so that thick and thin lines count alike."""
    rows, columns = np.nonzero(mask)
    _, first = np.unique(rows // INK_MAP_PX_PER_MM * mask.shape[1] + columns // INK_MAP_PX_PER_MM, return_index=True)
    points: Array = np.column_stack([columns[first], rows[first]]) / INK_MAP_PX_PER_MM
    return points


def ink_map_of(source: Source, hints: Hints) -> InkMap | None:
    """None for a photo that cannot be used; reading it will say why."""
    try:
        prepared = prepare(source, lens=hints.lens)
        page = first_frame(prepared.photo, prepared.corners_px, hints)
        flat = flattened(prepared.photo, page.warp, page.edges_found)
        check_crowding(layers := segment(flat.image), layers[Layer.INK] > PLAIN_INK)
    except UnusablePhoto:
        return None
    seen, rim = flat.in_view & ~dilated(hidden_in(layers), 1.5), round(RIM_MM * PX_PER_MM)
    seen[:rim] = seen[-rim:] = seen[:, :rim] = seen[:, -rim:] = False
    step = round(PX_PER_MM / INK_MAP_PX_PER_MM)
    ink = cv2.dilate(layers[Layer.INK] * ~is_bare(flat), np.ones((step, step), np.uint8))[::step, ::step]
    levels = seen[::step, ::step] * (BARE + (ink > FAINT_INK) + (ink > PLAIN_INK))
    is_whole = page.edges_found or page.scale.error <= SCAN_SCALE_ERROR
    return InkMap.of(
        levels, is_whole, sum(tank.confidence > UNVOUCHED for tank in detect_tanks(layers)) >= FEWEST_TANKS
    )
