"""Scribbles, smoke and crosses."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, heading, unit
from referee.model.shapes import Blot, Circle, InkKind, Outline, Stroke, beside
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import as_polyline, at_points, clusters
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

LEAST_BLOT_MM2: dict[InkKind, tuple[Layer, float]] = {
    "scribble": (Layer.SCRIBBLE, 12.0),
    "smoke": (Layer.SMOKE, 6.0),
    "cross": (Layer.CROSS, 3.0),
}
NAMED = 0.65  # training favours these rare layers, so even odds show as more than a half
WRECK_SIZE = (1.15, 2.6)  # a scribble is this much wider than the usual tank
RUN_THROUGH_MM = 3.0  # a stroke that only starts at a tank covers less of it
SMOKE_REACH_MM = 6.0
SPOKES = 36
ALL_ROUND, ALL_OVER, CROSSED = 0.55, 0.5, 0.13  # shares of the spokes, and of the bare paper in a circle


def _named(layers: Layers) -> Iterator[Blot]:
    """By their looks alone."""
    for kind, (layer, least_mm2) in LEAST_BLOT_MM2.items():
        if not layers.has_any(layer, NAMED):
            continue
        for patch in clusters(layers[layer] > NAMED, 0.5 if kind == "scribble" else 2):
            if patch.area_mm2 >= least_mm2:
                confidence = float(np.percentile(patch.values(layers[layer]), 70))
                yield Blot(kind, shapely.LineString(patch.contour_mm(every_part=True)).convex_hull, confidence)


def _with_hidden_tail(stroke: Stroke) -> shapely.LineString:
    """As far as it may run unseen, over other ink."""
    way = stroke.fading()
    return shapely.LineString([*way.rough_line.coords, way.path_mm[-1] + way.tangents[-1] * way.ends[1].overrun_mm])


def _has_a_cause(
    blot: Blot, old: Sequence[Circle], new: Sequence[Circle], rocks: Sequence[Outline], strokes: Sequence[Stroke]
) -> bool:
    """A loosely filled tank looks like a wreck, and a word like smoke; but no shot has come near them."""
    circles = [*old, *new]
    near_mm = min((float(blot.area.distance(stroke.rough_line)) for stroke in strokes), default=np.inf)
    if blot.kind == "scribble":
        usual_mm2 = np.percentile([circle.area.area for circle in circles] or [0], 40)
        run_through = any(blot.area.intersection(_with_hidden_tail(s)).length > RUN_THROUGH_MM for s in strokes)
        is_shot = run_through or any(blot.area.contains(circle.area.centroid) for circle in old)
        on_a_rock = any(r.area.intersects(blot.area) and r.area.area > 1.4 * blot.area.area for r in rocks)
        is_wreck_sized = WRECK_SIZE[0] ** 2 * usual_mm2 < blot.area.area < WRECK_SIZE[1] ** 2 * usual_mm2
        return is_shot and bool(is_wreck_sized) and not (on_a_rock and not beside(circles, blot.area))
    if blot.kind == "smoke":
        on_a_body = any(blot.area.intersection(body.area).area > 0.4 * blot.area.area for body in [*circles, *rocks])
        is_beside = bool(beside(circles, blot.area, SMOKE_REACH_MM))
        return is_beside and not on_a_body and (bool(old) or near_mm < 2 * SMOKE_REACH_MM)
    return not old or bool(beside(old, blot.area))


def _cross_on(circle: Circle) -> Blot:
    return Blot("cross", circle.area.buffer(0.5, quad_segs=3), 0.7)


def _written_over(circle: Circle, fresh: Array, was_blank: Array) -> Blot | None:
    """A scribble gains ink all round a circle, or all over it; a cross only in a few directions."""
    spokes = (circle.points_mm - circle.centre_mm)[np.linspace(0, len(circle.points_mm) - 1, SPOKES).astype(int)]
    within = circle.centre_mm + spokes[:, None] * np.linspace(0.15, 0.8, 8)[:, None]
    beyond = circle.centre_mm + spokes[:, None] + unit(spokes)[:, None] * np.linspace(0.4, 1.9, 7)[:, None]
    all_round = float(at_points(fresh, beyond).any(axis=1).mean())
    bare = at_points(was_blank, within) > 0
    all_over = float(at_points(fresh, within)[bare].mean()) if bare.mean() > 0.4 else 0.0
    if all_round > ALL_ROUND or (all_over > ALL_OVER and all_round > ALL_ROUND / 2):
        return Blot("scribble", circle.area.buffer(1.9, quad_segs=3), min(1.0, 0.3 + max(all_round, all_over)))
    return _cross_on(circle) if all_over > CROSSED else None


def blots_in(
    layers: Layers, old: Sequence[Circle], new: Sequence[Circle], rocks: Sequence[Outline], strokes: Sequence[Stroke]
) -> list[Blot]:
    """History tells a wreck from a loosely filled tank, so `old` circles are also judged by the ink that they gain."""
    blots = [blot for blot in _named(layers) if _has_a_cause(blot, old, new, rocks, strokes)]
    if not old:  # the masks show little of a cross on a filled tank
        crossed = (one for one in new if strokes and one.looks_crossed)
        return blots + [_cross_on(one) for one in crossed if not any(b.area.contains(one.area.centroid) for b in blots)]
    fresh = (layers[Layer.NEW_INK] > 0.5).view(np.uint8)
    for stroke in strokes:
        cv2.polylines(fresh, as_polyline(stroke.rough_line), False, 0, round(stroke.half_widths_mm.max() * 8 + 3))
    for outline in [*new, *rocks]:
        cv2.fillPoly(fresh, as_polyline(outline.area.buffer(0.9, quad_segs=2)), 0)
    boxes_px = np.rint(np.add(shapely.bounds([circle.area for circle in old]), (-2, -2, 2, 2)).clip(0) * PX_PER_MM)
    for circle, (left, top, right, bottom) in zip(old, boxes_px.astype(int).tolist(), strict=True):
        if fresh[top:bottom, left:right].any() and (blot := _written_over(circle, fresh, layers.was_blank)):
            blots = [b for b in blots if b.kind != blot.kind or not blot.area.contains(b.area.centroid)] + [blot]
    return blots


def wrecks_under(blots: Sequence[Blot], circles: Sequence[Circle]) -> Iterator[Circle]:
    """A guess at each circle that a scribble hides altogether."""
    for blot in blots:
        if blot.kind == "scribble" and circles and not any(blot.area.contains(c.area.centroid) for c in circles):
            radius_mm = float(np.median([circle.diameter_mm for circle in circles])) / 2
            ring = blot.centre_mm + radius_mm * heading(np.linspace(0, 2 * np.pi, 60, endpoint=False))
            yield Circle(0, ring, np.full(len(ring), 0.6), "filled", confidence=0.6)
