"""A shot along an older one: only its far part is new ink."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely

from referee.interpret.ink import long_strokes
from referee.interpret.origins import FEEBLE, Origin, cost_of_direction, origins_of, way_at_start
from referee.interpret.pieces import STRAIGHT_ON, joined
from referee.interpret.places import Place
from referee.model.house_rules import HouseRules
from referee.model.shapes import OUTSHONE, SAME_LINE_MM, Marks, Stroke, share_along

MOSTLY, WHOLLY = 0.55, 0.95  # of a line; the rest may be a tail that the earlier photo lost
ON_IT_MM = 3.0  # new ink shows only once it is clear of the older line, or of that line's faded tail
COST_OF_RETRACING = 5.5  # it is rare, and a short, even piece is likelier more of the old tail, seen in a better light


def _older_share(stroke: Stroke, older: Sequence[Stroke]) -> float:
    """The most of it that lies along any one of these."""
    near = compress(older, shapely.dwithin([one.rough_line for one in older], stroke.rough_line, 2 * SAME_LINE_MM))
    return max((share_along(stroke.path_mm[::25], one.rough_line, 2 * SAME_LINE_MM) for one in near), default=0.0)


def new_strokes(marks: Marks, older: Sequence[Stroke]) -> list[Stroke]:
    """Those of a later photo that may be shots. Beside a plain one, the rest are mostly old ink in another light."""
    long = long_strokes(marks)
    fresh = [stroke for stroke in long if len(long) < 2 or _older_share(stroke, older) <= MOSTLY]
    fresh = fresh if any(stroke.confidence > FEEBLE for stroke in fresh) else long
    least = min(OUTSHONE, max((stroke.confidence for stroke in fresh), default=0) / 2)
    return [s for s in marks.strokes if s.confidence >= least and (s in fresh or s not in long)]


def _retraced_origins(
    stroke: Stroke, photo: int, older: Sequence[Stroke], places: Sequence[Place], rules: HouseRules
) -> Iterator[Origin]:
    """From the tank at the start of each older stroke that this one goes on from."""
    for new in (stroke, stroke.reversed()):
        start = shapely.Point(new.path_mm[0])
        for near in compress(older, shapely.dwithin([one.rough_line for one in older], start, ON_IT_MM)):
            for old in (near, near.reversed()):
                parting = int(np.hypot(*(old.path_mm - new.path_mm[0]).T).argmin())
                if old.along_mm[parting] < 2 * ON_IT_MM or old.tangents[parting] @ way_at_start(new) < STRAIGHT_ON:
                    continue
                if old.rough_line.dwithin(shapely.Point(new.path_mm[-1]), ON_IT_MM / 3):
                    continue  # it goes nowhere that the older one did not
                whole = replace(joined(old.part(slice(parting + 1), old.ends), new), id=new.id, fade=new.fade)
                cost = COST_OF_RETRACING + cost_of_direction(old)
                for origin in origins_of(whole, photo, places, rules, True):
                    if origin.stroke is whole and origin.place and origin.gap_mm <= rules.max_origin_mm:
                        yield replace(origin, cost=origin.cost + cost, needs_a_tank=True)


def origins_among(
    older: Sequence[Stroke],
    stroke: Stroke,
    marks: Marks,
    photo: int,
    places: Sequence[Place],
    rules: HouseRules,
    are_all_known: bool,
) -> Iterator[Origin]:
    """As `origins_of`, for one of these marks on a sheet that has `older` strokes."""
    # Along an older line, a stroke adds most where that one is faintest, whichever way it ran itself.
    stroke = replace(stroke, fade=0.0) if (share := _older_share(stroke, older)) > MOSTLY else stroke
    is_one_of_several = photo and len(long_strokes(marks)) > 1  # it may then be another's tail, through its target
    for origin in origins_of(stroke, photo, places, rules, are_all_known):
        if not (origin.runs_far_back and is_one_of_several):
            yield replace(origin, cost=origin.cost + COST_OF_RETRACING) if share > WHOLLY else origin
    # Beside a plainer shot, more of an older line is only its tail, seen in a better light.
    if all(stroke.confidence >= other.confidence for other in long_strokes(marks)):
        yield from _retraced_origins(stroke, photo, older, places, rules)
