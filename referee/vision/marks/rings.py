"""Open tanks that the network has missed, found beside strokes by the shape of their ink alone."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, heading
from referee.model.shapes import Circle, Outline, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points, patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.nearby import NEAR_MM
from referee.vision.page.light import PX_PER_MM

ROUND = 0.8  # of a circle's area for its perimeter; a square has 0.79
RING_INK_MM = 0.8
SPOKES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
SEEN_ROUND, CLOSED_ROUND = 0.55, 0.92  # shares of the spokes: that meet the ring; that meet it or a stroke


def _ring_about(centre_mm: Array, radius_mm: float, rest: Array, strokes: Array) -> Circle | None:
    reaches = np.arange(0.5, 1.5, 0.04) * radius_mm
    spokes = centre_mm + heading(SPOKES)[:, None] * reaches[:, None]
    on_ink = at_points(rest, spokes) > 0
    is_seen = on_ink.any(axis=1)
    if is_seen.mean() < SEEN_ROUND:
        return None
    radii = np.interp(SPOKES, SPOKES[is_seen], reaches[on_ink.argmax(axis=1)][is_seen], period=2 * np.pi)
    edge = centre_mm + heading(SPOKES) * (radii[:, None] + RING_INK_MM / 2)
    is_closed = is_seen | (at_points(strokes, edge) > 0)
    is_smooth = np.percentile(np.abs(radii - np.roll(radii, 1)), 90) < 0.12 * radius_mm
    ring = Circle(0, edge, np.full(len(edge), 0.3), confidence=0.6)
    return ring if is_closed.mean() > CLOSED_ROUND and is_smooth else None


def crossed_rings(
    layers: Layers, strokes: Sequence[Stroke], circles: Sequence[Circle], rocks: Sequence[Outline]
) -> Iterator[Circle]:
    """With no history, a tank that several strokes cross is only some arcs between them."""
    if not strokes or not circles:
        return
    radius_mm = float(np.median([circle.diameter_mm for circle in circles])) / 2
    under = np.zeros(layers[Layer.INK].shape, np.uint8)
    for stroke in strokes:
        width_px = round(2 * PX_PER_MM * (stroke.half_widths_mm.max() + 0.3))
        cv2.polylines(under, [np.rint(stroke.path_mm[::3] * PX_PER_MM).astype(np.int32)], False, 1, width_px)
    rest = (layers[Layer.INK] > 0.5) & (under == 0)
    room_mm = cv2.distanceTransform((~rest).view(np.uint8), cv2.DIST_L2, 5) / PX_PER_MM
    is_roomiest = room_mm >= cv2.dilate(room_mm, np.ones((9, 9), np.uint8))
    known = [*circles, *rocks]
    for spot in patches(is_roomiest & (room_mm > 0.55 * radius_mm) & (room_mm < 1.25 * radius_mm)):
        centre_mm = spot.points_mm.mean(axis=0)
        is_crossed = any(s.rough_line.dwithin(shapely.Point(centre_mm), 1.3 * radius_mm) for s in strokes)
        is_free = is_crossed and all(outline.distance_mm(centre_mm) > radius_mm / 2 for outline in known)
        if is_free and (ring := _ring_about(centre_mm, radius_mm, rest, under)):
            known.append(ring)
            yield ring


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
    for inside in (*_loops(layers[Layer.INK] > 0.3, usual_px), *_islands(old_ink, usual_px)):
        if any(inside.dwithin(stroke.rough_line, NEAR_MM) for stroke in strokes) and all(
            outline.area.intersection(inside).area < 0.7 * inside.area for outline in known
        ):
            edge = shapely.get_coordinates(inside.buffer(RING_INK_MM, quad_segs=2))
            rings.append(Outline(0, edge, np.full(len(edge), RING_INK_MM)))
    return tuple(rings)
