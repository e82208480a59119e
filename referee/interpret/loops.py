"""Wrecks on a finished sheet that were scribbled out in loose loops. The network takes those for rocks, or nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.ink import blot_on, long_strokes
from referee.interpret.places import SURE_CIRCLE, ring, usual_diameter_mm
from referee.interpret.the_map import has_begun
from referee.model.house_rules import HouseRules
from referee.model.memo import photo_by_photo
from referee.model.shapes import UNVOUCHED, Blot, Marks

WRECK_SIZE = (1.0, 2.1)  # in tanks' diameters: a rock is larger
ROUND = 0.7  # of the circle round it
LEAST_LOOPS = 2.0  # of loose ink round a circle, in tanks' diameters
JOINED_MM, LAST_GAP_MM, FIRST_GAP_MM = 1.5, 3.0, 1.0  # the last two: from a trail's end, and to a shot's start
LIKELY = 0.6  # a confidence


def _without_circles(marks: Marks, tank_mm: float) -> Iterator[BaseGeometry]:
    """Round rocks and tangles of a wreck's size, to which a tank has come or from which it has fired."""
    tips = shapely.MultiPoint(
        [tip for dash in marks.dashes if dash.confidence > UNVOUCHED for tip in dash.chord.coords]
    )
    starts = shapely.MultiPoint([stroke.fading().path_mm[0] for stroke in long_strokes(marks)])
    circles = shapely.MultiPoint([circle.centre_mm for circle in marks.circles])
    tangles = shapely.get_parts(shapely.union_all([patch.buffer(JOINED_MM) for patch in marks.unexplained]))
    for area in (*(rock.area for rock in marks.rocks), *(tangle.convex_hull.buffer(-JOINED_MM) for tangle in tangles)):
        is_sized = WRECK_SIZE[0] < 2 * np.sqrt(area.area / np.pi) / tank_mm < WRECK_SIZE[1]
        is_round = is_sized and area.area > ROUND * shapely.minimum_bounding_circle(area).area
        has_played = area.dwithin(tips, LAST_GAP_MM) or area.dwithin(starts, FIRST_GAP_MM)
        if is_round and has_played and not area.intersects(circles):
            yield area


def _round_circles(marks: Marks, tank_mm: float) -> Iterator[BaseGeometry]:
    for circle in (circle for circle in marks.circles if not blot_on(circle, marks.blots, "scribble")):
        near = (patch for patch in marks.unexplained if patch.dwithin(circle.area, JOINED_MM))
        loops = [patch for patch in near if patch.within(circle.area.buffer(tank_mm))]
        if sum(loop.length / 2 for loop in loops) > LEAST_LOOPS * tank_mm:
            yield shapely.union_all([circle.area, *loops]).convex_hull


@photo_by_photo
def with_looped_wrecks(marks: Marks, earlier: Sequence[Marks], rules: HouseRules) -> Marks:
    """The first photo of a game that has begun, with a scribble on each and a guess at any circle that it hides."""
    if earlier or not has_begun(marks, rules):
        return marks
    tank_mm = usual_diameter_mm(marks.circles)
    hiding = list(_without_circles(marks, tank_mm))
    scribbles = [Blot("scribble", area, LIKELY) for area in (*hiding, *_round_circles(marks, tank_mm))]
    guesses = (
        replace(ring(blot.centre_mm, tank_mm), id=-2 - number, style="filled", confidence=SURE_CIRCLE)
        for number, blot in enumerate(scribbles[: len(hiding)])
    )
    rocks = tuple(rock for rock in marks.rocks if rock.area not in hiding)
    amended = replace(marks, circles=(*marks.circles, *guesses), rocks=rocks, blots=(*marks.blots, *scribbles))
    return amended if scribbles else marks
