"""What the marks of one photo are found in: the photo, what the network says of it, and what came before."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.shapes import Circle, Outline
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import as_polyline, at_points
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import Layers, dilated_cells
from referee.vision.marks.gauge import Gauge
from referee.vision.page.flatten import Flat
from referee.vision.registration.register import unaligned_error_mm

OLD_INK = 0.15  # of darkness
BODIES = (Layer.TANK_CORE, Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.ROCK_EDGE, Layer.SCRIBBLE)


@dataclass(frozen=True, eq=False)
class Observation:
    """Plain data, which can be handed to another process. The defaults are those of a first photo."""

    flat: Flat
    layers: Layers
    gauge: Gauge
    clear: Array  # in view and under nothing, here and in some earlier photo
    other_ink: Array  # where a stroke could run and not be seen
    has_edges: bool  # if so, a stroke that leaves the page has simply ended
    earlier_dark: Array | None = None
    outlines: tuple[Outline, ...] = ()  # the tanks and rocks of earlier photos
    unexplained: tuple[BaseGeometry, ...] = ()
    next_id: int = 1
    alignment_error_mm: Callable[[Array], float] = unaligned_error_mm

    @cached_property
    def old_tanks(self) -> list[Circle]:
        return [outline for outline in self.outlines if isinstance(outline, Circle)]

    @cached_property
    def out_of_sight(self) -> Array:
        return ~self.clear

    @cached_property
    def near_bodies(self) -> Array:
        """The cells within 8 mm or so of an earlier tank or rock, or of what may be a new one."""
        bodies = np.zeros(self.clear.shape, bool)
        for layer in (layer for layer in BODIES if self.layers.has_any(layer, 0.3)):
            bodies |= self.layers[layer] > 0.3
        edges = as_polyline(*(outline.points_mm[::5] for outline in self.outlines))
        return dilated_cells(cells_of(cv2.polylines(bodies.view(np.uint8), edges, True, 1).view(bool)), 2)

    @cached_property
    def _contrast(self) -> float:
        """How much darker the older ink shows in this photo."""
        assert self.earlier_dark is not None
        now, before = self.flat.dark[::5, ::5], self.earlier_dark[::5, ::5]
        is_old = before > OLD_INK
        return max(1.0, float(np.median(now[is_old] / before[is_old]))) if is_old.any() else 1.0

    def darkness_at(self, points_mm: Array) -> tuple[Array, Array]:
        """What has been gained since the photo before, and what was there already."""
        now = at_points(self.flat.dark, points_mm)
        before = now * 0 if self.earlier_dark is None else at_points(self.earlier_dark, points_mm) * self._contrast
        return now - before, before
