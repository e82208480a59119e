"""The marks of a game, photo by photo, and where they can hide one another."""

from collections.abc import Iterable, Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.shapes import LONGEST_DASH_MM, Blot, Circle, InkKind, Marks, Stroke

HIDING_MM = 0.8  # a dash this near other ink may be lost in it
SAMPLES = 12  # along a line
PIECE_STEPS = 6  # of a stroke's rough line: 18 mm
THROUGH = 0.4  # of a circle's diameter: a stroke this near its middle runs through it
BLOT_SHARE: dict[InkKind, float] = {"scribble": 0.5, "cross": 0.2}  # of a circle, under a blot that is on it


def merged(photos: Sequence[Marks]) -> Marks:
    return Marks(*(sum(kinds, ()) for kinds in zip(*(vars(marks).values() for marks in photos), strict=True)))


def long_strokes(marks: Marks) -> list[Stroke]:
    return [stroke for stroke in marks.strokes if stroke.length_mm > LONGEST_DASH_MM]


def blot_on(circle: Circle, blots: Sequence[Blot], kind: InkKind) -> Blot | None:
    near = (blot for blot in blots if blot.kind == kind and blot.area.intersects(circle.area))
    return next((b for b in near if b.area.intersection(circle.area).area > BLOT_SHARE[kind] * circle.area.area), None)


def runs_through(stroke: Stroke, circle: Circle, from_mm: float = 1.0) -> bool:
    """Whether it passes near the circle's middle, having started further off than `from_mm`."""
    start = stroke.path_mm[0 if stroke.fade >= 0 else -1]
    is_near = stroke.rough_line.dwithin(shapely.Point(circle.centre_mm), THROUGH * circle.diameter_mm)
    return bool(is_near) and circle.distance_mm(start) > from_mm


def is_crossed_as_a_kill(circle: Circle, blots: Sequence[Blot], strokes: Iterable[Stroke]) -> bool:
    """An X on a tank that a stroke goes through is as good as a scribble."""
    return bool(blot_on(circle, blots, "cross")) and any(runs_through(stroke, circle) for stroke in strokes)


def _in_pieces(line: shapely.LineString) -> list[shapely.LineString]:
    """A long, slanting line's box holds much of the page."""
    points = shapely.get_coordinates(line)
    return [shapely.LineString(points[i : i + PIECE_STEPS + 1]) for i in range(0, len(points) - 1, PIECE_STEPS)]


class Ink:
    """All the marks, each with the photo that it first showed in."""

    def __init__(self, photos: Sequence[Marks]) -> None:
        shapes: list[tuple[BaseGeometry, int]] = []
        for number, marks in enumerate(photos):
            shapes += [(piece, number) for stroke in marks.strokes for piece in _in_pieces(stroke.rough_line)]
            shapes += [(blot.area, number) for blot in marks.blots]
            shapes += [(outline.area, number) for outline in marks.circles + marks.rocks]
            shapes += [(patch, number) for patch in (*marks.unexplained, *(part.area for part in marks.unseen))]
            shapes += [(dash.chord, number) for dash in marks.dashes]
        self._pieces = np.array([shape for shape, _ in shapes], object)
        reaches = shapely.bounds(self._pieces).reshape(-1, 4) + HIDING_MM * np.array([-1, -1, 1, 1])
        self._tree = shapely.STRtree(shapely.box(*reaches.T))
        self._photos = np.array([number for _, number in shapes], int)

    def bare_mm(self, starts: Array, ends: Array, photo: int) -> Array:
        """How much of each straight line lay on bare paper in that photo."""
        shares = (np.arange(SAMPLES) + 0.5)[:, None] / SAMPLES
        samples = (starts[:, None] + (ends - starts)[:, None] * shares).reshape(-1, 2)
        bare, points = np.ones(len(samples)), np.asarray(shapely.points(samples))
        sample, piece = self._tree.query(points)
        sample, piece = (numbers[self._photos[piece] <= photo] for numbers in (sample, piece))
        bare[sample[shapely.dwithin(self._pieces[piece], points[sample], HIDING_MM)]] = 0
        lengths: Array = bare.reshape(-1, SAMPLES).mean(axis=1) * np.hypot(*(ends - starts).T)
        return lengths
