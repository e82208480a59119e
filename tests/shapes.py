"""Hand-built readings, for testing the rules without pixels. The photo is the page at 10 px/mm."""

from itertools import count

import numpy as np
import shapely

from referee.model.curves import heading, resampled
from referee.model.shapes import Blot, Circle, Dash, Marks, PageView, Reading, Rock, Scale, Stroke
from referee.model.warp import Warp
from referee.replay import replay

RADIUS, WIDTH, ERROR = 3.0, 0.4, 0.02
PAGE = PageView(Warp((210.0, 297.0), np.diag([10.0, 10.0, 1.0])), True, Scale("paper", 0.01))
_ids = count(1)


def _ring(x, y, radius):
    points = np.array([x, y]) + radius * heading(np.linspace(0, 2 * np.pi, 180, endpoint=False))
    return points, np.full(len(points), ERROR)


def circle(x, y, style="open", colour=(0.1, 0.1, 0.1)):
    return Circle(next(_ids), *_ring(x, y, RADIUS), style, colour)


def rock(x, y, radius=10):
    return Rock(next(_ids), *_ring(x, y, radius))


def stroke(*points, skip=None, fade=0.5, **fields):
    path = resampled(np.array(points, float), 0.2)
    inked = np.ones(len(path), bool) if skip is None else (path[:, 1] < skip[0]) | (path[:, 1] > skip[1])
    return Stroke(next(_ids), path, np.full(len(path), WIDTH / 2), np.full(len(path), ERROR), inked, fade, **fields)


def trail(x, y, lengths=(5, 5, 5), gap=2.0, way=(0, 1), style="open", redrawn=True):
    """The dashes of a tank that leaves (x, y), and its new circle."""
    start, way, reach, marks = np.array([x, y], float), np.array(way, float), RADIUS, []
    for length in lengths:
        marks.append(Dash(resampled(start + np.outer([reach + gap, reach + gap + length], way), 0.25)))
        reach += gap + length
    return marks + [circle(*(start + way * (reach + gap + RADIUS)), style)] * redrawn


def scribble(x, y):
    return Blot("scribble", shapely.Point(x, y).buffer(4.5))


def smoke(x, y):
    return Blot("smoke", shapely.box(x + 4, y - 1.5, x + 13, y + 1.5))


def cross(x, y):
    return Blot("cross", shapely.box(x - 3, y - 3, x + 3, y + 3))


def readings(*photos):
    kinds = (Circle, Rock, Stroke, Dash, Blot)
    return [
        Reading(f"photo{i}", f"{i}.jpg", PAGE, Marks(*(tuple(m for m in marks if type(m) is kind) for kind in kinds)))
        for i, marks in enumerate(photos)
    ]


def opposed(*more):
    """O1 and O2 at the top, straight across from F1 and F2."""
    return [circle(50, 30), circle(150, 30), circle(50, 260, "filled"), circle(150, 260, "filled"), *more]


def five_a_side():
    return [circle(x, y, style) for x in range(30, 171, 35) for y, style in ((30, "open"), (265, "filled"))]


def open_fires(aside=0.0, x=50, **fields):
    """From the open tank at `x`, passing this far from the middle of the filled one."""
    return stroke((x, 33), (x + aside, 60), (x + aside, 285), **fields)


def filled_fires(aside=0.0, x=150):
    return stroke((x, 257), (x + aside, 230), (x + aside, 8))


def game(*photos, corrections=(), rules=None):
    return replay(readings(*photos), corrections, rules)


def states(record):
    return {tank.id: tank.state for tank in record.photos[-1].tanks}


def whys(doubted):
    return [doubt.why for doubt in doubted.doubts]


def flags(record):
    listed = [flag for photo in record.photos for flag in photo.flags]
    return [flag.kind for flag in listed + [flag for turn in record.turns for flag in turn.flags]]


THROUGH, GRAZE, HAIRLINE_GRAZE, HAIRLINE_MISS, WIDE = 0.0, 3.0, 3.18, 3.22, 12.0
