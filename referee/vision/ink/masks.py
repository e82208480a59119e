"""Masks and layers on the flat page: their pieces, their surroundings, and their values at given places."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array, normals
from referee.vision.ink.regions import Window
from referee.vision.page.light import PX_PER_MM


@dataclass(frozen=True, eq=False)
class Patch:
    """One connected piece of a mask."""

    window: Window
    mask: Array

    @property
    def origin_px(self) -> Array:
        return np.array([self.window[1].start, self.window[0].start])

    @cached_property
    def points_mm(self) -> Array:
        rows, columns = np.divmod(np.flatnonzero(self.mask), self.mask.shape[1])
        points: Array = (np.column_stack([columns, rows]) + self.origin_px) / PX_PER_MM
        return points

    @property
    def area_mm2(self) -> float:
        return int(np.count_nonzero(self.mask)) / PX_PER_MM**2

    def within(self, outer: "Patch") -> "Patch":
        """This patch of `outer`'s window, as a patch of the page."""
        rows, columns = (
            slice(own.start + base.start, own.stop + base.start)
            for own, base in zip(self.window, outer.window, strict=True)
        )
        return Patch((rows, columns), self.mask)

    def values(self, layer: Array) -> Array:
        values: Array = layer[self.window][self.mask]
        return values

    def contour_mm(self, every_part: bool = False) -> Array:
        contours, _ = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        contour: Array = (
            (np.vstack(contours) if every_part else max(contours, key=len))[:, 0] + self.origin_px
        ) / PX_PER_MM
        return contour


def patches(mask: Array, least_mm2: float = 0.0) -> list[Patch]:
    """From the top down. Masks are sparse, so following their contours is quicker than labelling every pixel."""
    x, y, columns, rows = cv2.boundingRect(pixels := mask.view(np.uint8))
    if not columns:
        return []
    crop, least_px, found = pixels[y : y + rows, x : x + columns], least_mm2 * PX_PER_MM**2, []
    contours, family = cv2.findContours(crop, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
    for contour, (*_, parent) in zip(contours, family.reshape(-1, 4).tolist(), strict=True):
        left, top, width, height = cv2.boundingRect(contour)
        if parent < 0 and width * height >= least_px:
            window, (column, row) = (slice(top, top + height), slice(left, left + width)), contour.ravel()[:2].tolist()
            flooded = pixels[window].copy()
            if cv2.floodFill(flooded, None, (column - left, row - top), 2, flags=8)[0] >= least_px:
                found.append(((row, column), Patch(window, flooded == 2)))
    return [patch for _, patch in sorted(found, key=lambda pair: pair[0])]


def from_the_edge_mm(points_mm: Array, page: Array) -> Array:
    size_mm = np.divide(page.shape[1::-1], PX_PER_MM)
    distances: Array = np.minimum(points_mm, size_mm - points_mm).min(axis=1)
    return distances


def mask_of(pieces: Iterable[Patch], shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, bool)
    for piece in pieces:
        mask[piece.window] |= piece.mask
    return mask


@cache
def disc(radius_mm: float) -> Array:
    size = 2 * round(radius_mm * PX_PER_MM) + 1
    kernel: Array = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
    return kernel


def dilated(mask: Array, by_mm: float) -> Array:
    x, y, columns, rows = cv2.boundingRect(mask.view(np.uint8))
    larger, reach = np.zeros(mask.shape, bool), len(disc(by_mm)) // 2
    if columns:
        window = np.s_[max(0, y - reach) : y + rows + reach, max(0, x - reach) : x + columns + reach]
        larger[window] = cv2.dilate(mask[window].view(np.uint8), disc(by_mm)).view(bool)
    return larger


def clearance_mm(mask: Array) -> Array:
    """How far each pixel lies from the mask."""
    apart_px: Array = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
    return apart_px / PX_PER_MM


def clusters(mask: Array, within_mm: float) -> list[Patch]:
    """Pieces of a mask, those that lie close together counted as one."""
    return [Patch(near.window, near.mask & mask[near.window]) for near in patches(dilated(mask, within_mm / 2))]


def as_polyline(*lines_mm: Array | BaseGeometry) -> list[Array]:
    """In whole pixels, as OpenCV draws them."""
    points = (shapely.get_coordinates(line) if isinstance(line, BaseGeometry) else line for line in lines_mm)
    return [np.rint(some * PX_PER_MM).astype(np.int32) for some in points]


def across(line_mm: Array, offsets_mm: ArrayLike, *, closed: bool = False) -> Array:
    """(points, offsets, 2): places beside each point of a line. Round an outline, the offsets run outward."""
    places: Array = line_mm[:, None] + np.reshape(offsets_mm, (-1, 1)) * normals(line_mm, closed=closed)[:, None]
    return places


def at_points(layer: Array, points_mm: Array, outside: float = 0.0) -> Array:
    """A flat layer's values at these places."""
    places = (points_mm * PX_PER_MM).astype(np.float32).reshape(-1, 1 if points_mm.ndim < 3 else points_mm.shape[-2], 2)
    source = layer.view(np.uint8) if layer.dtype == bool else layer
    values: Array = cv2.remap(source, places, None, cv2.INTER_LINEAR, borderValue=outside)
    return values.reshape(*points_mm.shape[:-1], *layer.shape[2:])
