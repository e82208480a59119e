"""A move that is drawn as one shaky line. The network takes it for smoke, or for several short shots."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, length, resampled
from referee.model.shapes import Circle, Dash, Marks, share_along
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import as_polyline, patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.faint_ends import AT_A_TANK_MM, LONGEST_TRAIL_MM, is_on_a_tank

SHORTEST_MM, WIDEST_MM = 12.0, 8.0  # the first is plainly more than a dash
ERROR_MM = 1.0  # in its length
ASTRAY_MM = 1.5  # how far it wavers from a stroke that traces it
RIM_MM = 0.6  # how far a circle's ink seems to spread
DASHED, TRACED = 0.5, 0.8  # of its length: with so much in dashes, or on one stroke, it is read already


def _middle_line(points_mm: Array) -> Array | None:
    """None unless the ink is long and narrow."""
    offsets = points_mm - points_mm.mean(axis=0)
    along, aside = np.linalg.svd(offsets, full_matrices=False)[2] @ offsets.T
    if not SHORTEST_MM < np.ptp(along) < LONGEST_TRAIL_MM or np.ptp(aside) > min(WIDEST_MM, np.ptp(along) / 3):
        return None
    steps = (along - along.min()).astype(int)
    return resampled(np.array([points_mm[steps == step].mean(axis=0) for step in np.unique(steps)]), 0.4)


def _lines_between(layers: Layers, old: Sequence[Circle], new: Sequence[Circle]) -> Iterator[tuple[Array, Array]]:
    """Each one's middle line, from its old tank; and its ink."""
    ink = (layers[Layer.NEW_INK] > 0.5).view(np.uint8)
    for circle in new:
        cv2.fillPoly(ink, as_polyline(circle.area.buffer(RIM_MM, quad_segs=2).exterior), 0)
    for patch in patches(ink.view(bool), SHORTEST_MM / 4):
        if (line := _middle_line(patch.points_mm)) is not None:
            for way in (line, line[::-1]):
                if is_on_a_tank(way[:1], AT_A_TANK_MM, old) and is_on_a_tank(way[-1:], AT_A_TANK_MM, new):
                    yield way, patch.points_mm


def with_shaky_moves(marks: Marks, layers: Layers, old: Sequence[Circle], new: Sequence[Circle]) -> Marks:
    """Unbroken ink from an `old` tank to a `new` one is one dash, in place of the scraps that it was read as."""
    for line, ink_mm in _lines_between(layers, old, new) if old and new else ():
        area = shapely.MultiPoint(ink_mm).convex_hull.buffer(RIM_MM)
        dashes = [dash for dash in marks.dashes if area.contains(dash.chord.centroid)]
        scraps = [s for s in marks.strokes if 2 * s.rough_line.intersection(area).length > s.length_mm]
        is_traced = any(share_along(line, stroke.rough_line, ASTRAY_MM) > TRACED for stroke in marks.strokes)
        if not is_traced and sum(dash.length_mm for dash in dashes) < DASHED * length(line):
            marks = replace(
                marks,
                dashes=(*(dash for dash in marks.dashes if dash not in dashes), Dash(line, ERROR_MM, joins_tanks=True)),
                strokes=tuple(stroke for stroke in marks.strokes if stroke not in scraps),
                blots=tuple(b for b in marks.blots if b.kind != "smoke" or not area.contains(b.area.centroid)),
            )
    return marks
