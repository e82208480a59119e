"""A photo redrawn as a flat, evenly lit page."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.curves import Array
from referee.page.light import PAPER_LEVEL, PX_PER_MM, WIDEST_INK_MM, darkness, levelled
from referee.warp import Warp

MAP_STEP_PX = 8  # the warp is smooth, so it is worked out on a coarse grid and stretched
EDGE_MARGIN_MM = 1.5  # a curled edge strays this far from the straight line between the corners


class Pyramid:
    """A photo at whatever resolution is wanted, without aliasing."""

    def __init__(self, pixels: Array) -> None:
        self._levels = [pixels]
        self.size_px: tuple[int, int] = pixels.shape[1], pixels.shape[0]

    def at(self, step_px: float) -> tuple[Array, float]:
        """The copy to sample every `step_px` of the photo, and its scale. `rescaled` finds a pixel in it."""
        level = max(0, int(np.log2(max(step_px, 1e-6) / 0.8)))
        while len(self._levels) <= level:
            last = self._levels[-1]
            even = last[: max(2, last.shape[0] // 2 * 2), : max(2, last.shape[1] // 2 * 2)]
            self._levels.append(
                cv2.resize(even, (max(1, even.shape[1] // 2), max(1, even.shape[0] // 2)), interpolation=cv2.INTER_AREA)
            )
        return self._levels[level], 0.5**level


def rescaled(points_px: Array, scale: float) -> Array:
    points: Array = (points_px + 0.5) * scale - 0.5
    return points


@dataclass(frozen=True, eq=False)
class Flat:
    """Pixel (x, y) is centred on (x, y) / PX_PER_MM millimetres. Where nothing was seen there is plain paper."""

    image: Array
    in_view: Array

    @cached_property
    def dark(self) -> Array:
        inner = cv2.erode(self.in_view.astype(np.uint8), np.ones((5, 5), np.uint8))
        dark: Array = darkness(self.image) * inner
        return dark


def flat_shape(size_mm: tuple[float, float], px_per_mm: float = PX_PER_MM) -> tuple[int, int]:
    return round(size_mm[1] * px_per_mm), round(size_mm[0] * px_per_mm)


def deskewed(photo: Pyramid, warp: Warp, px_per_mm: float = PX_PER_MM, quickly: bool = False) -> tuple[Array, Array]:
    """The page as it was lit, and which of its pixels lie in the photo."""
    rows, columns = flat_shape(warp.size_mm, px_per_mm)
    image, scale = photo.at(warp.px_per_mm() / px_per_mm)
    xs, ys = (rescaled(np.arange(-1, count // MAP_STEP_PX + 2), MAP_STEP_PX) / px_per_mm for count in (columns, rows))
    coarse = rescaled(np.clip(warp.grid_to_px(xs, ys), -3e4, 3e4), scale).astype(np.float32)
    places = cv2.resize(coarse, None, fx=MAP_STEP_PX, fy=MAP_STEP_PX)[MAP_STEP_PX:, MAP_STEP_PX:][:rows, :columns]
    interpolation = cv2.INTER_LINEAR if quickly else cv2.INTER_CUBIC
    page = cv2.remap(image, places, None, interpolation, borderMode=cv2.BORDER_REPLICATE)
    return page, cv2.inRange(places, (-0.5, -0.5), (image.shape[1] - 0.5, image.shape[0] - 0.5)) > 0


def _without_edges(in_view: Array, px_per_mm: float) -> None:
    margin = max(1, round(EDGE_MARGIN_MM * px_per_mm))
    in_view[:margin] = in_view[-margin:] = in_view[:, :margin] = in_view[:, -margin:] = False


def flattened(photo: Pyramid, warp: Warp, has_edges: bool) -> Flat:
    page, in_view = deskewed(photo, warp)
    if has_edges:
        _without_edges(in_view, PX_PER_MM)
    level = np.full_like(page, PAPER_LEVEL)
    cv2.copyTo(levelled(page), in_view.view(np.uint8), level)
    return Flat(level, in_view)


def sketched(photo: Pyramid, warp: Warp, has_edges: bool, px_per_mm: float) -> tuple[Array, Array]:
    """Darkness and where it is in view: all that alignment needs, at a fraction of the cost of `flattened`."""
    page, in_view = deskewed(photo, warp, px_per_mm, quickly=True)
    if has_edges:
        _without_edges(in_view, px_per_mm)
    return darkness(page, round(WIDEST_INK_MM * px_per_mm)) * in_view, in_view
