"""Two shots may be traced as one, where the second was fired from a tank that stands in line with the first."""

from collections.abc import Sequence

import numpy as np
import shapely

from referee.model.curves import Array, normals, resampled, runs
from referee.model.shapes import Outline
from referee.vision.ink.masks import at_points
from referee.vision.marks.strips import ALONG_MM
from referee.vision.marks.strokes import Surroundings, fade_of, weights_along

LEAST_BARE_MM = 3.0
NEAR_POINTS = round(8 / ALONG_MM)
FADING = 0.15
HEAVIER = 1.4


def _begins_afresh(first: Array, second: Array, around: Surroundings) -> bool:
    """Both run away from a break. One flick only ever grows fainter, whatever it crosses."""
    fades = [fade_of(part, around.flat) > FADING for part in (first, second)]
    weights = [np.median(weights_along(part[:NEAR_POINTS], around.flat)) for part in (first, second)]
    return all(fades) or any(fades[i] and weights[i] > HEAVIER * weights[1 - i] for i in (0, 1))


def parted(line_mm: Array, around: Surroundings, tanks: Sequence[Outline]) -> list[Array]:
    """The line, or the two shots that it is."""
    path = resampled(line_mm, ALONG_MM)
    band = path[:, None] + np.array([-0.4, 0, 0.4])[:, None] * normals(path)[:, None]
    is_lost = at_points(around.new_ink, band).max(axis=1) < 0.2
    is_bare = at_points(around.other_ink, path) + at_points(around.out_of_sight, path) == 0
    for start, stop in runs(is_lost):
        if min(start, len(path) - stop) < NEAR_POINTS or is_bare[start:stop].sum() * ALONG_MM < LEAST_BARE_MM:
            continue
        gap = shapely.LineString(path[[start, stop]])
        if any(tank.area.intersects(gap) for tank in tanks) and _begins_afresh(path[:start][::-1], path[stop:], around):
            return [path[:start], *parted(path[stop:], around, tanks)]
    return [line_mm]
