"""The exact ruling on a drawn shot. Shares no code with the referee, so that each checks the other."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.simulator.ink import Line, Mark
from referee.model.curves import normals

SLIVER_MM = 0.2
NUDGES_MM = np.arange(0.05, 1.01, 0.05)


@dataclass(frozen=True)
class Answer:
    verdict: str
    hits: list[tuple[int, str]]  # index into the targets, and what befell it


def _ink(stroke: Line, shift_mm: float) -> BaseGeometry:
    across = normals(stroke.path_mm)
    left, right = (stroke.path_mm + across * (shift_mm + side * stroke.widths_mm[:, None] / 2) for side in (1, -1))
    return shapely.make_valid(shapely.Polygon(np.vstack([left, right[::-1]])))  # a broad line overlaps itself in a hook


def answer(stroke: Line, targets: list[Mark], rocks: list[Mark], shift_mm: float = 0.0) -> Answer:
    ink, centre, across = _ink(stroke, shift_mm), shapely.LineString(stroke.path_mm), normals(stroke.path_mm)

    def met_at(mark: Mark) -> float:
        shared = shapely.points(shapely.get_coordinates(ink.intersection(mark.body)))
        return float(shapely.line_locate_point(centre, shared).min())

    stopped_at = min((met_at(rock) for rock in rocks if ink.intersects(rock.body)), default=np.inf)
    touched = sorted((met_at(tank), i) for i, tank in enumerate(targets) if ink.intersects(tank.body))
    hits = []
    for _, i in (touch for touch in touched if touch[0] < stopped_at):
        edge = shapely.get_coordinates(targets[i].body.exterior.segmentize(0.2))
        nearest = np.linalg.norm(edge[:, None] - stroke.path_mm, axis=2).argmin(axis=1)
        offsets = ((edge - stroke.path_mm[nearest]) * across[nearest]).sum(axis=1) - shift_mm
        half = stroke.widths_mm[nearest] / 2
        shows = min((offsets - half).max(), (-offsets - half).max()) >= SLIVER_MM
        passed = centre.project(targets[i].body.centroid) < centre.length
        hits.append((i, "destroyed" if shows and passed else "disabled"))
    results = {result for _, result in hits}
    worst = next((result for result in ("destroyed", "disabled") if result in results), None)
    return Answer(worst or ("blocked" if stopped_at < np.inf else "missed"), hits)


def margin_mm(stroke: Line, targets: list[Mark], rocks: list[Mark]) -> float:
    """How far the stroke can move sideways, or its tail in or out, with no change of answer; 1 mm at most."""
    tail = shapely.Point(stroke.path_mm[-1])
    at_tail = [mark.body.exterior.distance(tail) for mark in targets + rocks]
    at_tail += [0.0 for tank in targets if tank.body.contains(tail)]
    line = shapely.LineString(stroke.path_mm)
    targets, rocks = ([mark for mark in marks if mark.body.dwithin(line, 2)] for marks in (targets, rocks))
    truth = answer(stroke, targets, rocks)
    changed = (n for n in NUDGES_MM if any(answer(stroke, targets, rocks, side * n) != truth for side in (1, -1)))
    return float(min([next(changed, 1.05) - 0.05, *at_tail]))


def depths_mm(stroke: Line, target: Mark) -> tuple[float, float]:
    """How far a target that the stroke passes reaches past its near edge, and past its far edge."""
    edge = shapely.get_coordinates(target.body.exterior.segmentize(0.1))
    nearest = np.linalg.norm(edge[:, None] - stroke.path_mm, axis=2).argmin(axis=1)
    offsets = ((edge - stroke.path_mm[nearest]) * normals(stroke.path_mm)[nearest]).sum(axis=1)
    offsets *= -1 if offsets.max() > -offsets.min() else 1
    half = stroke.widths_mm[nearest] / 2
    return float((offsets + half).max()), float((offsets - half).max())
