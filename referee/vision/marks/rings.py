"""A check on the network: tanks that it may have missed, seen beside strokes by the shape of their ink alone."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely

from referee.model.curves import Array
from referee.model.shapes import Circle, Outline, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import as_polyline
from referee.vision.ink.segment import Layers
from referee.vision.marks.nearby import NEAR_MM
from referee.vision.page.light import PX_PER_MM

ROUND = 0.8  # of a circle's area for its perimeter; a square has 0.79
RING_INK_MM = 0.8


def _is_round(area_px: float, hull: Array) -> bool:
    return bool(4 * np.pi * area_px >= ROUND * cv2.arcLength(hull, True) ** 2)


def _loops(ink: Array, usual_px: float) -> Iterator[shapely.Polygon]:
    """Round, tank-sized holes in the ink, whatever else joins their walls."""
    contours, family = cv2.findContours(ink.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, (*_, parent) in zip(contours, family.reshape(-1, 4).tolist() if contours else (), strict=True):
        is_tank_sized = parent >= 0 and 0.3 * usual_px < (area_px := cv2.contourArea(contour)) < 1.3 * usual_px
        if is_tank_sized and _is_round(area_px, hull := cv2.convexHull(contour)):
            yield shapely.Polygon(hull[:, 0] / PX_PER_MM)


def _islands(ink: Array, usual_px: float) -> Iterator[shapely.Polygon]:
    """Round, tank-sized marks that stand alone: these may be filled, or not quite closed."""
    for contour in cv2.findContours(ink.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area_px = cv2.contourArea(hull := cv2.convexHull(contour))
        if 0.6 * usual_px < area_px < 2 * usual_px and _is_round(area_px, hull):
            yield shapely.Polygon(hull[:, 0] / PX_PER_MM).buffer(-RING_INK_MM)


def unmapped_rings(
    layers: Layers, old_ink: Array, strokes: Sequence[Stroke], known: Sequence[Outline]
) -> tuple[Outline, ...]:
    """Ink by these strokes that looks like a tank and that nothing known accounts for: tanks that the map missed."""
    tanks_mm2 = [outline.area.area for outline in known if isinstance(outline, Circle)]
    if not strokes or not tanks_mm2:
        return ()
    usual_px, rings = float(np.median(tanks_mm2)) * PX_PER_MM**2, []
    paths, reach_px = (
        [as_polyline(stroke.path_mm[::5])[0] for stroke in strokes],
        NEAR_MM * PX_PER_MM + 2 * usual_px**0.5,
    )
    beside = cv2.polylines(np.zeros(old_ink.shape, np.uint8), paths, False, 1, round(2 * reach_px)).view(bool)
    for inside in (*_loops(beside & (layers[Layer.INK] > 0.3), usual_px), *_islands(beside & old_ink, usual_px)):
        if any(inside.dwithin(stroke.rough_line, NEAR_MM) for stroke in strokes) and all(
            outline.area.intersection(inside).area < 0.7 * inside.area for outline in known
        ):
            edge = shapely.get_coordinates(inside.buffer(RING_INK_MM, quad_segs=2))
            rings.append(Outline(0, edge, np.full(len(edge), RING_INK_MM)))
    return tuple(rings)
