"""Thin ink that sticks out of a tank or a rock: a gun, a sharp tip, or the overshoot of an outline.

The network and the gauge both round it off, yet a shot that touches it has touched that body.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array, nearest_of, ring_resampled
from referee.model.shapes import UNVOUCHED, AnyOutline, Circle, Dash, Marks, Outline, beside
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, as_polyline, at_points, patches
from referee.vision.marks.bodies import darkness_round
from referee.vision.marks.observation import Observation
from referee.vision.marks.strips import ALONG_MM
from referee.vision.page.light import PX_PER_MM

FRINGE_MM, JOINED_MM = 0.3, 0.7  # ink seems to reach so far past a measured edge; a spur begins within the second
SHORTEST_MM, LONGEST_HOOK_MM, LONGEST_TIP_MM = 0.5, 2.0, 45.0
LONGEST_GUN, LONGEST_TIP = 0.8, 1.5  # of a tank's diameter, and of a rock's
STALK = (0.5, 4.0)  # likewise: a pole, a trunk or a body
SAME_PEN = 0.5  # of a darkness
CLEAR_MM = 1.25  # all round a spur. Ruling, a crease or a trail goes on
PLAINLY_INK, GOES_ON = (0.7, 0.95), (0.7, 1.5)  # the surer the network, the darker the ink beyond that rules it out
ERROR_PER_MM, MOST_ERROR_MM = 0.45, 0.8  # it may be some other mark after all; on a round tank, all of it may
MAY_BE_ANOTHER_MARK = 0.15  # a chance
MAY_BE_INK, GAINED = 0.1, 0.12  # a chance, and a darkness
PLAIN_DASH, NEXT_DASH_MM = 0.8, 6.0  # the first is a confidence
OTHER_MARKS = (Layer.SHOT, Layer.DASH, Layer.CROSS, Layer.SMOKE, Layer.SCRIBBLE)


def _longest_mm(body: Outline, other_chance: float) -> float:
    """Few round tanks have guns, and many have a dash that touches them."""
    if not isinstance(body, Circle):
        return min(LONGEST_TIP_MM, LONGEST_TIP * body.diameter_mm)
    return LONGEST_HOOK_MM if body.is_round and other_chance > MAY_BE_ANOTHER_MARK else LONGEST_GUN * body.diameter_mm


def _spur(ink: Patch, body: Outline, seen: Observation, other_chance: float) -> BaseGeometry | None:
    """That ink's own area, if it is a spur of this body."""
    flat, said = seen.flat, np.median(ink.values(seen.layers[Layer.NEW_INK]))
    dark = float(np.percentile(ink.values(flat.dark), 80))
    if dark <= max(SAME_PEN * float(np.median(darkness_round(body, flat))), 0):
        return None
    contour = Patch(ink.window, ink.mask & (flat.dark[ink.window] >= SAME_PEN * dark)).contour_mm()
    if not SHORTEST_MM < shapely.distance(body.area, shapely.points(contour)).max() < _longest_mm(body, other_chance):
        return None
    spur = shapely.LineString([*contour, contour[0]]).buffer(0.5 / PX_PER_MM, quad_segs=1)
    around = shapely.get_coordinates(spur.buffer(CLEAR_MM, quad_segs=2).boundary.segmentize(ALONG_MM))
    is_new = np.median(seen.darkness_at(ink.points_mm)[0]) > SAME_PEN * dark  # then the ruling beyond is not more of it
    beyond = seen.darkness_at(around)[0] if is_new else at_points(flat.dark, around)
    is_dark = beyond > dark * np.interp(said, PLAINLY_INK, GOES_ON)
    return spur if shapely.dwithin(body.area, shapely.points(around[is_dark]), JOINED_MM).all() else None


def _joined(body: AnyOutline, spurs: Sequence[BaseGeometry]) -> AnyOutline:
    if not spurs:
        return body
    necks = shapely.buffer(shapely.shortest_line(body.area, shapely.get_parts(spurs)), FRINGE_MM)
    whole = max(shapely.get_parts(shapely.union_all([body.area, *spurs, *necks])), key=lambda part: part.area)
    edge = ring_resampled(shapely.get_coordinates(shapely.get_exterior_ring(whole)), ALONG_MM)
    doubt_mm = ERROR_PER_MM * shapely.distance(body.area, shapely.points(edge))
    doubt_mm = doubt_mm if isinstance(body, Circle) and body.is_round else np.minimum(doubt_mm, MOST_ERROR_MM)
    return replace(body, points_mm=edge, errors_mm=np.hypot(body.errors_mm[nearest_of(edge, body.points_mm)], doubt_mm))


def _in_trails(dashes: Sequence[Dash]) -> Iterator[Array]:
    """A trail's last dash may touch its tank just as a gun does."""
    chords = [dash.chord for dash in dashes if dash.confidence > UNVOUCHED]
    plain = (dash for dash in dashes if dash.confidence > PLAIN_DASH)
    return (dash.path_mm for dash in plain if np.count_nonzero(shapely.dwithin(chords, dash.chord, NEXT_DASH_MM)) > 1)


def _new_ink(seen: Observation) -> Array:
    """The network is shy of a thin line along ruling. The photo before can bear it out."""
    said = seen.layers[Layer.NEW_INK]
    ink: Array = said > 0.4
    if seen.earlier_dark is not None:
        faint = np.flatnonzero(said > MAY_BE_INK)
        ink.flat[faint] |= seen.flat.dark.flat[faint] - seen.earlier_dark.flat[faint] > GAINED
    return ink


def with_spurs(marks: Marks, seen: Observation) -> Marks:
    layers, bodies = seen.layers, [*marks.circles, *marks.rocks]
    if not bodies:
        return marks
    loose, spurs = _new_ink(seen).view(np.uint8), defaultdict[Outline, list[BaseGeometry]](list)
    for body in bodies:
        cv2.fillPoly(loose, as_polyline(body.area.buffer(FRINGE_MM, quad_segs=2).exterior), 0)
    cv2.polylines(loose, as_polyline(*_in_trails(marks.dashes)), False, 0, round(CLEAR_MM * PX_PER_MM))
    stalked = set[Outline]()
    for ink in patches(loose.view(bool), 0.1):
        other_chance = max(ink.values(layers[layer]).mean() for layer in OTHER_MARKS)
        if other_chance < 0.5 or not layers.has_history:
            near = beside(bodies, shapely.MultiPoint(ink.contour_mm()), JOINED_MM)
            stalked |= {
                body for body in near if STALK[0] < max(ink.mask.shape) / PX_PER_MM / body.diameter_mm < STALK[1]
            }
            if len(near) == 1 and other_chance < 0.5:
                spurs[near[0]] += filter(None, [_spur(ink, near[0], seen, other_chance)])
    circles = tuple(replace(_joined(one, spurs[one]), has_stalk=one in stalked) for one in marks.circles)
    return replace(marks, circles=circles, rocks=tuple(_joined(rock, spurs[rock]) for rock in marks.rocks))
