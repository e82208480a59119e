"""Asks the marks network what each pixel of a flat page is."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from referee import networks
from referee.curves import Array
from referee.marks.layers import Layer
from referee.page.light import LOG_LEVELS, PX_PER_MM

BLOCK_PX = 32  # the network halves its picture five times
TILE_PX = 1280  # a larger page is read in pieces, to bound the memory
OVERLAP_PX = 96


class Layers:
    """`layers[Layer.SHOT]` is the chance, per pixel, of being on a new shot."""

    def __init__(self, logits: Array, shape: tuple[int, ...]) -> None:
        self._logits, self._shape = logits, shape
        self._layers: dict[Layer, Array] = {}
        self._comparable: Array | None = None

    def limit_new_to(self, comparable: Array) -> None:
        """Ink is new only where bare paper was seen before."""
        self._comparable = comparable
        self._layers = {layer: self._layers[layer] for layer in (Layer.INK, Layer.HIDDEN) if layer in self._layers}

    def __getitem__(self, layer: Layer) -> Array:
        if layer not in self._layers:
            logits = networks.unpacked(self._logits[4 * layer : 4 * layer + 4])[: self._shape[0], : self._shape[1]]
            self._layers[layer] = networks.chances(logits)
            if self._comparable is not None and layer not in (Layer.INK, Layer.HIDDEN):
                self._layers[layer] *= self._comparable
        return self._layers[layer]


def _spans(extent: int) -> list[tuple[int, int]]:
    pieces = -(-extent // TILE_PX)
    cuts = [extent // BLOCK_PX * i // pieces * BLOCK_PX for i in range(pieces + 1)]
    return list(pairwise(cuts))


def segment(now: Array, before: Array | None = None) -> Layers:
    """Both are levelled flat pages. With no earlier one, everything is new."""
    rows, columns = now.shape[:2]
    planes = np.zeros((6, rows + -rows % BLOCK_PX, columns + -columns % BLOCK_PX), np.float32)
    for i, plane in enumerate([*cv2.split(now), *(() if before is None else cv2.split(before))]):
        planes[i, :rows, :columns] = cv2.LUT(plane, LOG_LEVELS)
    if max(planes.shape) <= TILE_PX:
        return Layers(networks.run("marks", planes), now.shape)
    logits = np.empty((4 * len(Layer), planes.shape[1] // 2, planes.shape[2] // 2), np.float32)
    for top, bottom in _spans(planes.shape[1]):
        for left, right in _spans(planes.shape[2]):
            y, x = max(0, top - OVERLAP_PX), max(0, left - OVERLAP_PX)
            said = networks.run("marks", planes[:, y : bottom + OVERLAP_PX, x : right + OVERLAP_PX])
            own = said[:, (top - y) // 2 : (bottom - y) // 2, (left - x) // 2 : (right - x) // 2]
            logits[:, top // 2 : bottom // 2, left // 2 : right // 2] = own
    return Layers(logits, now.shape)


@dataclass(frozen=True, eq=False)
class Patch:
    """One connected piece of a mask."""

    window: tuple[slice, slice]
    mask: Array

    @property
    def origin_px(self) -> Array:
        return np.array([self.window[1].start, self.window[0].start])

    @property
    def points_mm(self) -> Array:
        points: Array = (np.argwhere(self.mask)[:, ::-1] + self.origin_px) / PX_PER_MM
        return points

    @property
    def area_mm2(self) -> float:
        return float(self.mask.sum()) / PX_PER_MM**2

    def values(self, layer: Array) -> Array:
        values: Array = layer[self.window][self.mask]
        return values

    def contour_mm(self) -> Array:
        contours, _ = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        contour: Array = (max(contours, key=len)[:, 0] + self.origin_px) / PX_PER_MM
        return contour


def patches(mask: Array, least_mm2: float = 0.0) -> list[Patch]:
    if not mask.any():
        return []
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    found = []
    for label, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if label and area >= least_mm2 * PX_PER_MM**2:
            window = slice(top, top + height), slice(left, left + width)
            found.append(Patch(window, labels[window] == label))
    return found


def disc(radius_mm: float) -> Array:
    size = 2 * round(radius_mm * PX_PER_MM) + 1
    kernel: Array = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
    return kernel


def grown(mask: Array, by_mm: float) -> Array:
    larger: Array = cv2.dilate(mask.astype(np.uint8), disc(by_mm)) > 0
    return larger


def at_points(layer: Array, points_mm: Array, outside: float = 0.0) -> Array:
    """A flat layer's values at these places."""
    places = (points_mm * PX_PER_MM).astype(np.float32).reshape(-1, 1 if points_mm.ndim < 3 else points_mm.shape[-2], 2)
    source = layer.view(np.uint8) if layer.dtype == bool else layer
    values: Array = cv2.remap(source, places, None, cv2.INTER_LINEAR, borderValue=outside)
    return values.reshape(*points_mm.shape[:-1], *layer.shape[2:])
