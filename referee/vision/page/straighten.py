"""A photo redrawn without its lens's distortion, and the way back to the photo's own pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from referee.io.source import Source
from referee.model.curves import Array
from referee.model.lens import Lens
from referee.model.warp import Warp

MAP_STEP_PX = 8  # the bending is smooth, so it is worked out on a coarse grid and stretched
MOST_GROWTH = 1.6  # of each side; further out, a fisheye has too few pixels to rule from
OTHER_CAMERA = "This photo's shape is not that of the profile's camera, so it is read without the lens correction."


@dataclass(frozen=True, eq=False)
class Straightened:
    pixels: Array
    lens: Lens | None = None  # None if the pixels are the photo's own
    origin_px: tuple[float, float] = (0.0, 0.0)  # of these pixels, among the lens's straight ones
    warnings: tuple[str, ...] = ()

    def from_photo(self, points_px: Array) -> Array:
        return self.lens.straight(points_px) - self.origin_px if self.lens else points_px

    def to_photo(self, warp: Warp) -> Warp:
        """A warp onto these pixels, as one onto the photo's."""
        shift = np.array([[1, 0, self.origin_px[0]], [0, 1, self.origin_px[1]], [0, 0, 1]])
        return replace(warp.followed_by(shift), lens=self.lens)


def _window(lens: Lens) -> tuple[Array, Array]:
    """The corners of the largest upright rectangle of straight pixels that all lie in the photo."""
    last, shares = np.subtract(lens.size_px, 1), np.linspace(0, 1, 41)
    left, right = (lens.straight(np.column_stack([0 * shares + x, shares]) * last)[:, 0] for x in (0, 1))
    top, bottom = (lens.straight(np.column_stack([shares, 0 * shares + y]) * last)[:, 1] for y in (0, 1))
    spare = (MOST_GROWTH - 1) / 2 * last
    low = np.maximum([left.max(), top.max()], -spare)
    return np.ceil(low), np.floor(np.minimum([right.min(), bottom.min()], last + spare))


@lru_cache(maxsize=1)
def _places(lens: Lens) -> tuple[Array, tuple[float, float]]:
    low, high = _window(lens)
    width, height = (high - low + 1).astype(int).tolist()
    xs, ys = ((np.arange(-1, count // MAP_STEP_PX + 2) + 0.5) * MAP_STEP_PX - 0.5 for count in (width, height))
    coarse = lens.bent(np.stack(np.meshgrid(xs, ys), axis=-1) + low).astype(np.float32)
    places = cv2.resize(coarse, None, fx=MAP_STEP_PX, fy=MAP_STEP_PX)[MAP_STEP_PX:, MAP_STEP_PX:][:height, :width]
    return np.ascontiguousarray(places), (float(low[0]), float(low[1]))


def straightened(pixels: Array, lens: Lens | None) -> Straightened:
    """The middle keeps its resolution, so the picture grows where the lens had squeezed it."""
    if lens is None:
        return Straightened(pixels)
    if (fitted := lens.for_photo((pixels.shape[1], pixels.shape[0]))) is None:
        return Straightened(pixels, warnings=(OTHER_CAMERA,))
    places, origin = _places(fitted)
    straight = cv2.remap(pixels, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Straightened(straight, fitted, origin)


def seen_through(source: Source, lens: Lens | None) -> Source:
    """For a reader that never reports the photo's own pixels."""
    return Source(source.name, lambda: straightened(source.load().pixels, lens).pixels) if lens else source
