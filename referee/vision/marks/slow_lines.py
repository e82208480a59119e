"""A move that is drawn as one slow line. It wavers, so the network half takes it for the side of a rock."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.model.curves import Array, length, resampled, smoothed
from referee.model.shapes import LONGEST_DASH_MM, Circle, Dash, Marks, beside, share_along
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points, patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.faint_ends import AT_A_TANK_MM

LEAST_ROCK_EDGE = 0.06  # a mean chance. Simulated shots between two tanks seldom have over 0.02
WINDING = 1.25  # a line is at most so much longer than the way between its ends
LEAST_INK_MM2, ON_IT_MM, MOSTLY = 5.0, 1.5, 0.7


def _between(contour_mm: Array, start: Circle, end: Circle) -> Array:
    """The shorter way along a line's contour, from where it comes nearest to one circle to where it does the other."""
    first, last = sorted(int(np.hypot(*(contour_mm - one.centre_mm).T).argmin()) for one in (start, end))
    ways = contour_mm[first : last + 1], np.vstack([contour_mm[last:], contour_mm[: first + 1]])
    return smoothed(resampled(min(ways, key=len), 0.5), 2)


def _is_a_move(path_mm: Array, layers: Layers) -> bool:
    """Rather than a shot into an explosion's outline, which wavers only at its end, or leads round to another tank."""
    middle = path_mm[len(path_mm) // 4 : 1 + 3 * len(path_mm) // 4]
    is_direct = LONGEST_DASH_MM < length(path_mm) < WINDING * length(path_mm[[0, -1]])
    return is_direct and bool(at_points(layers[Layer.ROCK_EDGE], middle).mean() > LEAST_ROCK_EDGE)


def _slow_lines(layers: Layers, old: Sequence[Circle], new: Sequence[Circle]) -> Iterator[Dash]:
    is_a_tank = layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK] > 0.3
    for ink in patches((layers[Layer.NEW_INK] > 0.5) & ~is_a_tank, LEAST_INK_MM2):
        if ink.values(layers[Layer.ROCK_EDGE]).mean() > LEAST_ROCK_EDGE:
            contour = ink.contour_mm()
            starts, ends = (beside(circles, shapely.MultiPoint(contour), AT_A_TANK_MM) for circles in (old, new))
            paths = (_between(contour, start, end) for start in starts for end in ends)
            if moves := [path for path in paths if _is_a_move(path, layers)]:
                yield Dash(max(moves, key=length))


def with_slow_lines(marks: Marks, layers: Layers, old: Sequence[Circle], new: Sequence[Circle]) -> Marks:
    """Each from an `old` tank to a `new` one is one long dash, in place of the scraps that were read along it."""
    is_possible = old and new and layers.has_any(Layer.ROCK_EDGE, LEAST_ROCK_EDGE)
    for dash in _slow_lines(layers, old, new) if is_possible else ():
        line = shapely.LineString(dash.path_mm)
        strokes = tuple(one for one in marks.strokes if share_along(one.path_mm, line, ON_IT_MM) < MOSTLY)
        dashes = (one for one in marks.dashes if share_along(one.path_mm, line, ON_IT_MM) < MOSTLY)
        marks = replace(marks, strokes=strokes, dashes=(*dashes, dash))
    return marks
