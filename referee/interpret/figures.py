"""Marks that play a part only among their like: a square in an army of squares, a dot in a row of dots."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.interpret.hues import alike
from referee.model.curves import unit
from referee.model.shapes import DOT_MM, UNVOUCHED, Circle, Dash, Marks

LEAST_ARMY = 3
SAME_SIZE = 1.35  # the most by which one hand's tanks differ
IN_A_ROW_MM = 20.0


def _is_in_an_army(figure: Circle, circles: Sequence[Circle]) -> bool:
    """A small game may have fewer of a side, but then it has no circles either."""
    plain = [circle for circle in circles if circle.confidence > UNVOUCHED]
    sizes = [other.diameter_mm / figure.diameter_mm for other in plain if not other.is_round and alike(figure, other)]
    comrades = sum(1 / SAME_SIZE < size < SAME_SIZE for size in sizes)
    return comrades >= LEAST_ARMY or (len(plain) < 2 * LEAST_ARMY and not any(circle.is_round for circle in plain))


def with_odd_figures_doubted(photos: Sequence[Marks]) -> list[Marks]:
    """A figure that is no circle, and belongs to no army, is a tank only if play vouches for it."""
    judged, so_far = [], list[Circle]()
    for marks in photos:
        so_far += marks.circles
        circles = (
            circle
            if circle.is_round or _is_in_an_army(circle, so_far)
            else replace(circle, confidence=min(circle.confidence, UNVOUCHED))
            for circle in marks.circles
        )
        judged.append(replace(marks, circles=tuple(circles)))
    return judged


def with_dots_aligned(dashes: Sequence[Dash], circles: Sequence[Circle]) -> list[Dash]:
    """A dot has no direction of its own, so it is turned along the row that it lies in."""
    middles = [dash.path_mm.mean(axis=0) for dash in dashes]
    others, aligned = np.array(middles + [circle.centre_mm for circle in circles]), list(dashes)
    for number in (number for number, dash in enumerate(dashes) if dash.length_mm < DOT_MM and len(others) > 1):
        steps = np.delete(others, number, axis=0) - middles[number]
        steps = steps[np.argsort(np.hypot(*steps.T))]
        beyond = (step for step in steps if step @ steps[0] < 0 and np.hypot(*step) < IN_A_ROW_MM)
        way = unit(unit(steps[0]) - unit(next(beyond, -steps[0])))
        aligned[number] = replace(
            dashes[number], path_mm=middles[number] + np.outer([-1, -0.3, 0.3, 1], way) * DOT_MM / 4
        )
    return aligned
