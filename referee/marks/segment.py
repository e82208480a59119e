"""Asks the marks network what each pixel of a flat page is."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee import networks
from referee.curves import Array
from referee.marks.changes import marked_cells
from referee.marks.layers import Layer
from referee.marks.regions import CELL_PX, Region, Window, cells_of, regions_over
from referee.page.light import LOG_LEVELS, PX_PER_MM

CONTEXT_PX, WHOLE_PAGE_CONTEXT_PX = 24, 32  # shown to the network round each region
ROUND_MARKS_CELLS = 2
FOLLOW_CELLS = 3  # read this much further, where new ink or a hand runs out of what was read
MOST_ROUNDS = 8


class Layers:
    """`layers[Layer.SHOT]` is the chance, per pixel, of being on a new shot. Where nothing was read, nothing is new."""

    def __init__(self, now: Array, before: Array | None, old_ink: Array | None = None) -> None:
        self._pictures, self._old_ink = [now] if before is None else [now, before], old_ink
        self._shape = now.shape[:2]
        self._said: list[tuple[Region, Array]] = []
        self._layers: dict[Layer, Array] = {}
        self._comparable: Array | None = None

    def read(self, region: Region) -> None:
        planes = np.zeros((6, *(span.stop - span.start for span in region.shown)), np.float32)
        for i, plane in enumerate(plane for picture in self._pictures for plane in cv2.split(picture[region.shown])):
            planes[i, : plane.shape[0], : plane.shape[1]] = cv2.LUT(plane, LOG_LEVELS)
        self._said.append((region, networks.run("marks", planes)))
        self._layers = {}

    def with_other_picture(self, now: Array, cells: Array) -> "Layers":
        """These layers, but read again in `cells` from a retouched picture."""
        other = Layers(now, self._pictures[1] if self._pictures[1:] else None, self._old_ink)
        other._said, other._comparable = list(self._said), self._comparable
        for region in regions_over(cells, now.shape, 2 * CONTEXT_PX):
            other.read(region)
        return other

    def limit_new_to(self, comparable: Array) -> None:
        """Ink is new only where bare paper was seen before."""
        self._comparable = comparable
        self._layers = {layer: self._layers[layer] for layer in (Layer.INK, Layer.HIDDEN) if layer in self._layers}

    @cached_property
    def was_blank(self) -> Array:
        blank: Array = np.ones(self._shape, bool) if self._comparable is None else self._comparable
        return blank if self._old_ink is None else blank & ~self._old_ink

    def __getitem__(self, layer: Layer) -> Array:
        if layer not in self._layers:
            chances = np.zeros(self._shape, np.float32)
            if layer == Layer.INK and self._old_ink is not None:
                chances[:] = self._old_ink
            for region, logits in self._said:
                said = networks.unpacked(logits[4 * layer : 4 * layer + 4])[region.own_within_shown]
                chances[region.own] = networks.chances(said)
                if self._comparable is not None and layer not in (Layer.INK, Layer.HIDDEN):
                    chances[region.own] *= self._comparable[region.own]
            self._layers[layer] = chances
        return self._layers[layer]


def segment(page: Array) -> Layers:
    """A levelled flat page with no history: everything on it is new. Plain, bare paper is not read."""
    layers = Layers(page, None)
    for region in regions_over(widened(marked_cells(page), ROUND_MARKS_CELLS), page.shape, WHOLE_PAGE_CONTEXT_PX):
        layers.read(region)
    return layers


def widened(cells: Array, by: int) -> Array:
    wider: Array = cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)) > 0
    return wider


def segment_changes(now: Array, before: Array, old_ink: Array, changed: Array) -> Layers:
    """Reads round the `changed` cells, and follows whatever leads out of them, such as a shot's faint tail."""
    layers, done = Layers(now, before, old_ink), np.zeros_like(changed)
    wanted = changed
    for _ in range(MOST_ROUNDS):
        for region in regions_over(wanted, now.shape, CONTEXT_PX):
            layers.read(region)
            done[tuple(slice(span.start // CELL_PX, -(-span.stop // CELL_PX)) for span in region.own)] = True
        new = (layers[Layer.NEW_INK] > 0.5) | (layers[Layer.SHOT] > 0.3) | (layers[Layer.HIDDEN] > 0.5)
        loose_ends = cells_of(cv2.dilate(new.view(np.uint8), np.ones((7, 7), np.uint8)) > 0) & ~done
        if not loose_ends.any():
            break
        wanted = widened(loose_ends, FOLLOW_CELLS) & ~done
    return layers


@dataclass(frozen=True, eq=False)
class Patch:
    """One connected piece of a mask."""

    window: Window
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
    x, y, columns, rows = cv2.boundingRect(mask.view(np.uint8))
    if not columns:
        return []
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask[y : y + rows, x : x + columns].view(np.uint8))
    found = []
    for label, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if label and area >= least_mm2 * PX_PER_MM**2:
            window = slice(y + top, y + top + height), slice(x + left, x + left + width)
            found.append(Patch(window, labels[top : top + height, left : left + width] == label))
    return found


def disc(radius_mm: float) -> Array:
    size = 2 * round(radius_mm * PX_PER_MM) + 1
    kernel: Array = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
    return kernel


def grown(mask: Array, by_mm: float) -> Array:
    larger: Array = cv2.dilate(mask.view(np.uint8), disc(by_mm)).view(bool)
    return larger


def at_points(layer: Array, points_mm: Array, outside: float = 0.0) -> Array:
    """A flat layer's values at these places."""
    places = (points_mm * PX_PER_MM).astype(np.float32).reshape(-1, 1 if points_mm.ndim < 3 else points_mm.shape[-2], 2)
    source = layer.view(np.uint8) if layer.dtype == bool else layer
    values: Array = cv2.remap(source, places, None, cv2.INTER_LINEAR, borderValue=outside)
    return values.reshape(*points_mm.shape[:-1], *layer.shape[2:])
