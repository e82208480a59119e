"""A close-up adds no ink and is no turn. It measures earlier strokes, and what they touch, again."""

from dataclasses import replace

import numpy as np
import shapely

from referee.model.curves import Array, runs
from referee.model.shapes import Outline, Stroke
from referee.vision.compare import Comparison
from referee.vision.ink.masks import at_points, dilated
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.nearby import NEAR_MM
from referee.vision.marks.observation import Observation
from referee.vision.marks.strokes import measured_stroke
from referee.vision.sheet import Sheet

SHORTEST_PIECE = 50  # points of a stroke, 10 mm
CUT_POINTS = 15  # dropped where a stroke leaves the close-up


def _spliced(old: Stroke, new: Stroke, cut_start: bool, cut_end: bool) -> Stroke:
    kept = slice(CUT_POINTS * cut_start, len(new.path_mm) - CUT_POINTS * cut_end)
    first, last = (old.line.project(shapely.Point(end)) for end in new.path_mm[kept][[0, -1]])
    before, after = (old.along_mm < first - 1) & cut_start, (old.along_mm > last + 1) & cut_end

    def joined(name: str) -> Array:
        return np.concatenate([getattr(old, name)[before], getattr(new, name)[kept], getattr(old, name)[after]])

    ends = (old if cut_start else new).ends[0], (old if cut_end else new).ends[1]
    measured = {name: joined(name) for name in ("path_mm", "half_widths_mm", "errors_mm", "inked")}
    return replace(old, ends=ends, **measured)  # type: ignore[arg-type]


def _best_of_both(known: Outline, fresh: Outline, visible: Array) -> Outline:
    """The close-up's edge where it shows, and the earlier one elsewhere."""
    nearest = np.linalg.norm(fresh.points_mm[:, None] - known.points_mm[None], axis=2).argmin(axis=1)
    shown = at_points(visible, fresh.points_mm) > 0
    points = np.where(shown[:, None], fresh.points_mm, known.points_mm[nearest])
    return replace(known, points_mm=points, errors_mm=np.where(shown, fresh.errors_mm, known.errors_mm[nearest] + 0.1))


def _off_centre_mm(stroke: Stroke, middle_mm: Array) -> float:
    """How far from the close-up's middle the stroke passes something, other than where it starts."""
    start = stroke.fading().path_mm[0]
    passed = (outline for outline in stroke.nearby.values() if outline.distance_mm(start) > NEAR_MM)
    spots = (shapely.shortest_line(outline.area, stroke.line) for outline in passed)
    return min((float(spot.distance(shapely.Point(middle_mm))) for spot in spots), default=np.inf)


def measured_again(now: Comparison, sheet: Sheet) -> tuple[Stroke, ...]:
    """The strokes that pass something in view; first, the one that the close-up is centred on."""
    gauge, visible = Gauge(now.prepared.photo, now.page.warp, None), ~dilated(~now.clear, 2.5)
    seen, strokes = Observation(now.flat, now.layers, gauge, now.clear, sheet.ink, sheet.has_edges), []
    for stroke in sheet.strokes:
        start, stop = max(runs(at_points(visible, stroke.path_mm) > 0), key=lambda run: run[1] - run[0], default=(0, 0))
        if stop - start < SHORTEST_PIECE:
            continue
        piece = shapely.LineString(stroke.path_mm[start:stop])
        beside = [outline for outline in sheet.outlines if outline.area.distance(piece) < NEAR_MM]
        if beside and (fresh := measured_stroke(stroke.id, stroke.path_mm[start:stop], seen)):
            blind = gauge.blind_to([fresh])
            nearby = {old.id: _best_of_both(old, blind.measured(old), visible) for old in beside}
            closer = _spliced(stroke, fresh, start > 0, stop < len(stroke.path_mm))
            strokes.append(replace(closer, nearby={**stroke.nearby, **nearby}))
    middle_mm = now.page.warp.to_mm(np.divide(now.prepared.photo.size_px, 2))
    return tuple(sorted(strokes, key=lambda stroke: _off_centre_mm(stroke, middle_mm)))
