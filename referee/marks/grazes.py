"""The edge of a circle that is first seen with a stroke already beside it or on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.curves import Array
from referee.marks.gauge import Gauge
from referee.shapes import Circle, Stroke

CONFUSED_MM = 1.1  # within this of a stroke's middle, its ink may be taken for the circle's
WOBBLE_MM = np.array([5, 5, 5, 0.5, 0.5, 0.2, 0.2, 0.08, 0.08])  # how far a hand strays, for each harmonic
CARRIED_ERROR_MM = 0.2


def _carried_across(circle: Circle, confused: Array) -> Circle:
    """The circle, with its confused stretches drawn on from the rest."""
    spokes = circle.points_mm - circle.centre_mm
    radii, angles = np.hypot(*spokes.T), np.arctan2(spokes[:, 1], spokes[:, 0])
    waves = [wave(order * angles) for order in range(1, 5) for wave in (np.cos, np.sin)]
    design = np.column_stack([np.ones(len(angles)), *waves]) * WOBBLE_MM
    known = design[~confused] / 0.3
    fitted = design @ np.linalg.solve(known.T @ known + np.eye(len(WOBBLE_MM)), known.T @ radii[~confused] / 0.3)
    left_over = np.interp(angles, angles[~confused], (radii - fitted)[~confused], period=2 * np.pi)
    return replace(circle, points_mm=circle.centre_mm + spokes * ((fitted + left_over) / radii)[:, None])


def measured_beside(rough: Circle, strokes: Sequence[Stroke], gauge: Gauge) -> Circle:
    circle = gauge.measured(rough)
    passing = [s.rough_line for s in strokes if s.rough_line.distance(circle.area) < CONFUSED_MM]
    if not passing:
        return circle
    lines = shapely.multilinestrings(passing)
    confused = np.asarray(shapely.distance(lines, shapely.points(circle.points_mm))) < CONFUSED_MM
    if not 0.15 < confused.mean() < 0.55:  # a stroke that only starts here, or crosses squarely, hides too little
        return circle
    carried = _carried_across(circle, confused)
    again = gauge.measured(carried)
    nearest = np.linalg.norm(again.points_mm[:, None] - carried.points_mm, axis=2).argmin(axis=1)
    guess = shapely.get_coordinates(shapely.shortest_line(carried.area.exterior, shapely.points(again.points_mm)))[::2]
    trust = np.where(confused[nearest], CARRIED_ERROR_MM**2 / (CARRIED_ERROR_MM**2 + again.errors_mm**2), 1)
    return replace(again, points_mm=guess + (again.points_mm - guess) * trust[:, None])
