"""A short shot that skipped, which seeing gives as a row of dashes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely

from referee.model.curves import Array, unit
from referee.model.shapes import Circle, Dash, Marks, beside

ASIDE_MM, ASIDE_PER_MM = 0.4, 0.03  # off its longest piece's line, and more so further from that
WIDEST_GAP_MM, NEAR_MM, ON_THE_RIM_MM = 6.5, 6.0, 1.2
ONE_CURVE_MM = 0.12  # a hand's dashes mostly stray further from one
UNEVEN, LEAST_PIECES = 2.0, 3  # the first is the longest over the shortest: even a cheat's dashes are alike


def _row_through(longest: Dash, dashes: Sequence[Dash]) -> dict[Dash, Array]:
    """In order, each with its path turned that way."""
    way = unit(longest.path_mm[-1] - longest.path_mm[0])
    frame = np.column_stack([way, way[::-1] * (1, -1)])
    places = {dash: (dash.path_mm - longest.middle_mm) @ frame for dash in dashes}
    in_line = [d for d, at in places.items() if (abs(at[:, 1]) < ASIDE_MM + ASIDE_PER_MM * abs(at[:, 0])).all()]
    rows = [[longest]]
    if longest in in_line:
        in_line.sort(key=lambda dash: places[dash][:, 0].mean())
        rows = [in_line[:1]]
        for last, dash in pairwise(in_line):
            rows += [[]] * bool(places[dash][:, 0].min() - places[last][:, 0].max() > WIDEST_GAP_MM)
            rows[-1].append(dash)
    row = next(row for row in rows if longest in row)
    along, aside = np.vstack([places[dash] for dash in row]).T
    is_one_curve = (
        len(row) >= LEAST_PIECES and np.std(aside - np.polyval(np.polyfit(along, aside, 2), along)) < ONE_CURVE_MM
    )
    return {d: d.path_mm[:: 1 if places[d][0, 0] < places[d][-1, 0] else -1] for d in row} if is_one_curve else {}


def skipping_shots(marks: Marks, older: Sequence[Circle], max_dash_mm: float) -> Iterator[dict[Dash, Array]]:
    """Rows of uneven pieces, one too long for a dash, that leave a tank's rim and bring no tank anywhere."""
    for longest in (dash for dash in marks.dashes if dash.length_mm > max_dash_mm):
        row = _row_through(longest, marks.dashes)
        lengths_mm = [dash.length_mm for dash in row]
        if row and longest.length_mm == max(lengths_mm) > UNEVEN * min(lengths_mm):
            first, last = map(shapely.Point, np.vstack([*row.values()])[[0, -1]])
            ends = ((first, last), (last, first))
            is_a_move = any(beside(older, a, NEAR_MM) and beside(marks.circles, b, NEAR_MM) for a, b in ends)
            if not is_a_move and beside([*older, *marks.circles], shapely.MultiPoint([first, last]), ON_THE_RIM_MM):
                yield row
