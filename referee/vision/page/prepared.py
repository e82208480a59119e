"""All that can be done with a photo before its turn comes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from referee.io.source import Picture, Source
from referee.model.curves import Array
from referee.model.lens import Lens
from referee.model.warp import projected
from referee.vision.page import quality
from referee.vision.page.flatten import Pyramid
from referee.vision.page.flicker import without_flicker
from referee.vision.page.negative import is_pale_on_dark, negative
from referee.vision.page.outline import SheetOutline, find_outline, rough_corners
from referee.vision.page.quads import clockwise
from referee.vision.page.straighten import Straightened, straightened

ENOUGH_DIAGONAL_PX = 1500  # about 4 px/mm on A4; twice that moves a margin by only some 0.02 mm


@dataclass(frozen=True, eq=False)
class Prepared:
    """The sheet is looked for only when asked: under a fixed camera, the ink alone places a photo."""

    source: Source
    picture: Picture
    straight: Straightened
    photo: Pyramid  # of the straightened pixels
    given_corners_px: Array | None = None
    given_outline: SheetOutline | None = None  # in place of the one that it would find

    def with_corners(self, corners_px: tuple[tuple[float, float], ...] | None) -> "Prepared":
        """As the user gives them: in the photo at full size."""
        if not corners_px:
            return self
        given = projected(clockwise(corners_px), np.linalg.inv(self.picture.to_full_size))
        return replace(self, given_corners_px=self.straight.from_photo(given))

    @cached_property
    def _outline(self) -> SheetOutline:
        return self.given_outline or find_outline(self.straight.pixels)

    @property
    def corners_px(self) -> Array | None:
        return self._outline.corners_px if self.given_corners_px is None else self.given_corners_px

    @property
    def paper(self) -> Array:
        """How likely each part of the picture is to be paper, on a small square."""
        return self._outline.paper

    @cached_property
    def rough_corners_px(self) -> Array | None:
        small, scale = self.photo.at(max(self.photo.size_px) / 600)
        corners = rough_corners(small)
        return None if corners is None else (corners + 0.5) / scale - 0.5


def prepare(source: Source, lens: Lens | None = None) -> Prepared:
    """A large photo is read at half size, unless the sheet is small in it."""
    prepared = _prepared(source, source.load(thrifty=True), lens)
    if prepared.picture.reduction == 1 or (corners := prepared.rough_corners_px) is None:
        return prepared
    is_enough = np.linalg.norm(corners[:2] - corners[2:], axis=1).mean() >= ENOUGH_DIAGONAL_PX
    return prepared if is_enough else _prepared(source, source.load(), lens)


def _prepared(source: Source, picture: Picture, lens: Lens | None) -> Prepared:
    pixels = negative(picture.pixels) if is_pale_on_dark(picture.pixels) else picture.pixels
    quality.check_exposure(pixels)
    straight = straightened(without_flicker(pixels), lens)
    return Prepared(source, picture, straight, Pyramid(straight.pixels))
