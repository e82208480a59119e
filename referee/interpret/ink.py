"""The marks of a game, photo by photo, and where they can hide one another."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

import cv2
import numpy as np
import shapely

from referee.model.curves import Array
from referee.model.memo import Memo
from referee.model.shapes import LONGEST_DASH_MM, Blot, Circle, InkKind, Marks, Stroke

HIDING_MM = 0.8  # a dash this near other ink may be lost in it
SAMPLES = 12  # along a line
PX_PER_MM = 3
THROUGH = 0.4  # of a circle's diameter: a stroke this near its middle runs through it
BLOT_SHARE: dict[InkKind, float] = {"scribble": 0.5, "cross": 0.2}  # of a circle, under a blot that is on it

_inked = Memo[Array]()


def merged(photos: Sequence[Marks]) -> Marks:
    return Marks(*(sum(kinds, ()) for kinds in zip(*(vars(marks).values() for marks in photos), strict=True)))


def long_strokes(marks: Marks) -> list[Stroke]:
    return [stroke for stroke in marks.strokes if stroke.length_mm > LONGEST_DASH_MM]


def blot_on(circle: Circle, blots: Sequence[Blot], kind: InkKind) -> Blot | None:
    near = (blot for blot in blots if blot.kind == kind and blot.area.intersects(circle.area))
    return next((b for b in near if b.area.intersection(circle.area).area > BLOT_SHARE[kind] * circle.area.area), None)


def runs_through(stroke: Stroke, circle: Circle, from_mm: float = 1.0) -> bool:
    """Whether it passes near the circle's middle, having started further off than `from_mm`."""
    start = stroke.fading().path_mm[0]
    is_near = stroke.rough_line.dwithin(shapely.Point(circle.centre_mm), THROUGH * circle.diameter_mm)
    return bool(is_near) and circle.distance_mm(start) > from_mm


def is_crossed_as_a_kill(circle: Circle, blots: Sequence[Blot], strokes: Iterable[Stroke]) -> bool:
    """An X on a tank that a stroke goes through is as good as a scribble."""
    return bool(blot_on(circle, blots, "cross")) and any(runs_through(stroke, circle) for stroke in strokes)


def _pixels(points_mm: Array) -> Array:
    return np.asarray(points_mm * PX_PER_MM + 0.5, np.int32)


def _drawn(marks: Marks) -> Array:
    """The rows and the columns of the pixels that they may hide something in."""
    lines = [_pixels(shapely.get_coordinates(stroke.rough_line)) for stroke in marks.strokes]
    lines += [*_pixels(np.array([dash.path_mm[:: len(dash.path_mm) - 1] for dash in marks.dashes]))]
    areas = [[_pixels(outline.points_mm[::3])] for outline in marks.circles + marks.rocks]
    for area in (*(blot.area for blot in marks.blots), *marks.unexplained, *(part.area for part in marks.unseen)):
        areas.append([_pixels(shapely.get_coordinates(ring)) for ring in shapely.get_rings(shapely.get_parts(area))])
    paths, width = [*chain(lines, *areas)], int(2 * HIDING_MM * PX_PER_MM)
    page = np.zeros(np.vstack([(0, 0), *paths]).max(axis=0)[::-1] + width, np.uint8)
    cv2.polylines(page, paths, False, 1, width)
    for rings in filter(None, areas):
        cv2.fillPoly(page, rings, 1)
    return np.array(np.divmod(np.flatnonzero(page.view(bool)), page.shape[1]), np.int16)


class Ink:
    """A picture of the page, which holds the number of the first photo to have a mark at each place."""

    def __init__(self, photos: Sequence[Marks]) -> None:
        drawn = [_inked.get(marks, (), partial(_drawn, marks)) for marks in photos]
        last = np.max([pixels.max(axis=1, initial=0) for pixels in drawn], axis=0)
        self._first = np.full(last + 2, len(photos), np.uint16)  # a bare rim stands for all that lies beyond
        for number, (rows, columns) in reversed(list(enumerate(drawn))):
            self._first[rows, columns] = number

    def bare_mm(self, starts: Array, ends: Array, photo: int) -> Array:
        """How much of each straight line lay on bare paper in that photo."""
        shares = (np.arange(SAMPLES) + 0.5)[:, None] / SAMPLES
        samples = _pixels(starts[:, None] + (ends - starts)[:, None] * shares)
        rows, columns = (samples[..., 1 - axis].clip(0, size - 1) for axis, size in enumerate(self._first.shape))
        lengths: Array = (self._first[rows, columns] > photo).mean(axis=1) * np.hypot(*(ends - starts).T)
        return lengths
