"""One stroke may be traced twice, or in two halves where it is lost under older ink."""

import numpy as np
import shapely

from referee.curves import Array, length, resampled, unit

SAME_LINE_MM = 0.6
ONE_CURVE_MM = 0.45  # the furthest that a flick strays from a cubic


def _share_along(line: Array, other: Array) -> float:
    return float((shapely.distance(shapely.LineString(other), shapely.points(line)) < SAME_LINE_MM).mean())


def _as_one(first: Array, second: Array, widest_gap_mm: float) -> Array | None:
    """If a single smooth curve runs through both."""
    way = unit(first[-1] - first[0])
    second = second if (second[-1] - second[0]) @ way > 0 else second[::-1]
    if second[0] @ way < first[0] @ way:
        first, second = second, first
    if (second[0] - first[-1]) @ way > widest_gap_mm or unit(second[-1] - second[0]) @ way < 0.8:
        return None
    way, points = unit(second[-1] - first[0]), np.vstack([first, second])
    along, across = points @ way, points @ (way[::-1] * (1, -1))
    misfit = np.abs(across - np.polynomial.Polynomial.fit(along, across, 3)(along))
    if np.percentile(misfit, 96) > ONE_CURVE_MM:
        return None
    return resampled(np.vstack([first, second[second @ way > first[-1] @ way + 1]]), 1.5)


def merged(lines: list[Array], widest_gap_mm: float) -> list[Array]:
    kept: list[Array] = []
    for line in sorted(lines, key=length, reverse=True):
        for i, longer in enumerate(kept):
            if _share_along(line, longer) > 0.9:
                break
            if (whole := _as_one(longer, line, widest_gap_mm)) is not None:
                kept[i] = whole
                break
        else:
            kept.append(line)
    return kept
