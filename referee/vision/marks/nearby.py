"""Tanks and rocks, measured again in the photo of a stroke that comes near them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import shapely

from referee.model.curves import nearest_of
from referee.model.shapes import Blot, Marks, Outline, Stroke, beside
from referee.vision.marks.bodies import LARGEST_TANK_MM
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.observation import Observation

NEAR_MM = 2.5  # an outline this close to a stroke is located again in the stroke's own photo
PLAIN_MM = 1.6
SCRIBBLED_ERROR_MM = 0.05  # added to the alignment's error where a scribble hides the outline


def _is_plain_to_see(stroke: Stroke, outline: Outline) -> bool:
    """Whether no fraction of a millimetre can matter: it passes well clear, runs well through, or starts there."""
    line = stroke.rough_line
    if abs(stroke.fade) > 0.2 and outline.distance_mm(stroke.fading().path_mm[0]) < NEAR_MM:
        return outline.diameter_mm < LARGEST_TANK_MM and outline.area.intersection(line).length < PLAIN_MM
    return bool(outline.area.distance(line) > PLAIN_MM or outline.area.buffer(-PLAIN_MM, quad_segs=1).intersects(line))


def with_nearby(stroke: Stroke, blots: Sequence[Blot], seen: Observation) -> Stroke:
    """The stroke, with the earlier outlines beside it as they lie in its own photo."""
    nearby = {}
    for outline in beside(seen.outlines, stroke.rough_line, NEAR_MM):
        closest = shapely.shortest_line(outline.area, stroke.rough_line)
        error = seen.alignment_error_mm(shapely.get_coordinates(closest)[0])
        if any(blot.kind == "scribble" and blot.area.contains(outline.area.centroid) for blot in blots):
            errors = np.sqrt(outline.errors_mm**2 + error**2 + SCRIBBLED_ERROR_MM**2)
            nearby[outline.id] = replace(outline, errors_mm=errors)
        elif _is_plain_to_see(stroke, outline):
            nearby[outline.id] = replace(outline, errors_mm=np.hypot(outline.errors_mm, error + SCRIBBLED_ERROR_MM))
        else:
            nearby[outline.id] = seen.gauge.blind_to([stroke]).relocated(outline, error)
    return replace(stroke, nearby={**stroke.nearby, **nearby})


def _measured_clear(outline: Outline, strokes: Sequence[Stroke], gauge: Gauge) -> Outline:
    """Its edge again, without the ink of the strokes beside it, which drew it outward and made it doubtful."""
    passing = [stroke for stroke in strokes if outline.area.dwithin(stroke.rough_line, PLAIN_MM)]
    fresh = gauge.blind_to(passing).measured(outline)
    nearest = nearest_of(fresh.points_mm, outline.points_mm)
    lines = shapely.union_all([stroke.rough_line.buffer(stroke.half_widths_mm.max()) for stroke in passing])
    is_clear = shapely.distance(lines, shapely.points(fresh.points_mm)) > PLAIN_MM
    return replace(fresh, errors_mm=np.maximum(fresh.errors_mm, outline.errors_mm[nearest] * is_clear))


def with_own_outlines(marks: Marks, gauge: Gauge) -> Marks:
    """Each stroke, with the outlines of its own photo that it passes closely, measured clear of it."""
    scribbles = [blot.area for blot in marks.blots if blot.kind == "scribble"]
    outlines = [o for o in marks.circles + marks.rocks if not any(s.contains(o.area.centroid) for s in scribbles)]
    close = {
        stroke: [o for o in beside(outlines, stroke.rough_line, PLAIN_MM) if not _is_plain_to_see(stroke, o)]
        for stroke in marks.strokes
    }
    clear = {o: _measured_clear(o, marks.strokes, gauge) for o in set(chain(*close.values()))}
    return replace(marks, strokes=tuple(replace(s, nearby={o.id: clear[o] for o in close[s]}) for s in marks.strokes))
