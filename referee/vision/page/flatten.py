"""A photo redrawn as a flat, evenly lit page."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import Warp
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM, WIDEST_INK_MM, darkness, halved, ink_grey, levelled

MAP_STEP_PX = 8  # the warp is smooth, so it is worked out on a coarse grid and stretched
LEAST_LINEAR_STEP_PX = 0.7  # enlarged further, a photo needs cubic sampling
SHARPENING = 0.5  # what comes nearest to cubic sampling, on ink
EDGE_MARGIN_MM = 1.5  # a curled edge strays this far from the straight line between the corners


class Pyramid:
    """A photo at whatever resolution is wanted, without aliasing."""

    def __init__(self, pixels: Array) -> None:
        self._levels, self._greys = {0: pixels}, dict[float, Array]()
        self.size_px: tuple[int, int] = pixels.shape[1], pixels.shape[0]

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Pyramid, (self._levels[0],)

    def at(self, step_px: float) -> tuple[Array, float]:
        """The copy to sample every `step_px` of the photo, and its scale. `rescaled` finds a pixel in it."""
        level = max(0, int(np.log2(max(step_px, 1e-6) / 0.8)))
        for finer in range(level):  # by number, since two threads may ask at once
            if finer + 1 not in self._levels:
                self._levels[finer + 1] = halved(self._levels[finer])
        return self._levels[level], 0.5**level

    def grey_at(self, step_px: float) -> tuple[Array, float]:
        image, scale = self.at(step_px)
        if scale not in self._greys:
            self._greys[scale] = ink_grey(image)
        return self._greys[scale], scale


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
        dark = darkness(self.image)
        np.copyto(dark, 0, where=~cv2.erode(self.in_view.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool))
        return dark

    def without(self, masks: Iterable[Array]) -> "Flat":
        """As if these parts were out of the frame."""
        flat = self
        for mask in masks:
            flat = Flat(np.where(mask[..., None], np.uint8(PAPER_LEVEL), flat.image), flat.in_view & ~mask)
        return flat


def flat_shape(size_mm: tuple[float, float], px_per_mm: float = PX_PER_MM) -> tuple[int, int]:
    return round(size_mm[1] * px_per_mm), round(size_mm[0] * px_per_mm)


def _places(warp: Warp, px_per_mm: float, image: Array, scale: float) -> tuple[Array, Array, Array]:
    """The x and y in `image` of each pixel of the flat page, and which of them lie within it."""
    rows, columns = flat_shape(warp.size_mm, px_per_mm)
    xs, ys = (rescaled(np.arange(-1, count // MAP_STEP_PX + 2), MAP_STEP_PX) / px_per_mm for count in (columns, rows))
    coarse = rescaled(np.clip(warp.grid_to_px(xs, ys), -3e4, 3e4), scale).astype(np.float32)
    places, in_view = [], np.ones((rows, columns), bool)
    for plane, extent in zip(cv2.split(coarse), image.shape[1::-1], strict=True):
        places.append(
            cv2.resize(plane, None, fx=MAP_STEP_PX, fy=MAP_STEP_PX)[MAP_STEP_PX:, MAP_STEP_PX:][:rows, :columns]
        )
        if plane.min() < -0.5 or plane.max() > extent - 0.5:
            in_view &= (places[-1] >= -0.5) & (places[-1] <= extent - 0.5)
    return places[0], places[1], in_view


def deskewed(photo: Pyramid, warp: Warp, px_per_mm: float = PX_PER_MM, quickly: bool = False) -> tuple[Array, Array]:
    """The page as it was lit, and which of its pixels lie in the photo."""
    step_px = warp.px_per_mm() / px_per_mm
    image, scale = photo.at(step_px)
    xs, ys, in_view = _places(warp, px_per_mm, image, scale)
    if not quickly or step_px * scale < LEAST_LINEAR_STEP_PX:
        return cv2.remap(image, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), in_view
    # Linear sampling of four channels, sharpened by as much as it blurs, takes a third of the time of cubic.
    page = cv2.remap(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    page, amount = cv2.cvtColor(page, cv2.COLOR_BGRA2BGR), SHARPENING / (step_px * scale) ** 2
    return cv2.addWeighted(page, 1 + amount, cv2.GaussianBlur(page, (3, 3), 0), -amount, 0), in_view


def _without_edges(in_view: Array, px_per_mm: float) -> None:
    margin = max(1, round(EDGE_MARGIN_MM * px_per_mm))
    in_view[:margin] = in_view[-margin:] = in_view[:, :margin] = in_view[:, -margin:] = False


def flattened(photo: Pyramid, warp: Warp, has_edges: bool) -> Flat:
    page, in_view = deskewed(photo, warp, quickly=True)
    if has_edges:
        _without_edges(in_view, PX_PER_MM)
    level = np.full_like(page, PAPER_LEVEL)
    cv2.copyTo(levelled(page), in_view.view(np.uint8), level)
    return Flat(level, in_view)


def sketched(photo: Pyramid, warp: Warp, has_edges: bool, px_per_mm: float) -> tuple[Array, Array]:
    """Darkness and where it is in view: all that alignment needs, at a fraction of the cost of `flattened`."""
    grey, scale = photo.grey_at(warp.px_per_mm() / px_per_mm)
    xs, ys, in_view = _places(warp, px_per_mm, grey, scale)
    if has_edges:
        _without_edges(in_view, px_per_mm)
    page = cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    dark = darkness(page, round(WIDEST_INK_MM * px_per_mm))
    np.copyto(dark, 0, where=~in_view)
    return dark, in_view
