"""A camera may catch a move half drawn. Its marks are gathered in the photo that shows the last of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from referee.interpret.hues import alike
from referee.interpret.ink import long_strokes
from referee.interpret.origins import CLEAR_FADE
from referee.interpret.places import SURE_CIRCLE
from referee.interpret.trails import LONGEST_EVEN_MM
from referee.model.curves import Array
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.shapes import Circle, Dash, Marks, Stroke, beside

Line = Dash | Stroke
Dated = Mapping[Line | Circle, int]  # each with its photo


class _Progress(NamedTuple):
    finished: Dated  # the earlier marks of the moves that a photo completes
    waiting: Dated  # those that are of no whole move yet


_progress = Memo[_Progress]()


def _tanks(*photos: Marks) -> list[Circle]:
    return [circle for marks in photos for circle in marks.circles if circle.confidence >= SURE_CIRCLE]


def _may_be_a_move(stroke: Stroke) -> bool:
    return abs(stroke.fade) < CLEAR_FADE and stroke.length_mm < LONGEST_EVEN_MM


def ends_a_turn(marks: Marks) -> bool:
    return not all(map(_may_be_a_move, long_strokes(marks)))


def _tips(lines: Sequence[Line]) -> Array:
    return np.reshape([line.path_mm[[0, -1]] for line in lines], (-1, 2))


def _is_same_ink(first: Line, second: Line) -> bool:
    pairs = ((first, second), (second, first))
    return first is second or any(isinstance(a, Stroke) and isinstance(b, Dash) and a.runs_over(b) for a, b in pairs)


def _trail_to(
    tank: Circle, lines: list[Line], older: Sequence[Circle], gap_mm: float, last_gap_mm: float
) -> list[Line]:
    """Followed back by the nearest tips. It is empty unless it leads to an older circle."""
    at, trail = tank.centre_mm, list[Line]()
    while True:
        tips = _tips(lines)
        gaps_mm = np.hypot(*(tips - at).T) - (0 if trail else tank.diameter_mm / 2)
        may_be_a_shot = any(isinstance(line, Stroke) for line in trail)  # and the circle an enemy's, at its end
        near = beside(older, shapely.Point(at), gap_mm) if trail else ()
        home_mm = min((one.distance_mm(at) for one in near if not may_be_a_shot or alike(one, tank)), default=np.inf)
        if gaps_mm.min(initial=np.inf) > min(home_mm, gap_mm if trail else last_gap_mm):
            return trail if home_mm < gap_mm else []
        nearest = lines[(tip := int(gaps_mm.argmin())) // 2]
        trail += [line for line in lines if _is_same_ink(nearest, line)]
        at, lines = tips[tip ^ 1], [line for line in lines if line not in trail]


def _after(photos: Sequence[Marks], waiting: Dated, is_corrected: bool, gap_mm: float) -> _Progress:
    """The last of these photos. A shot ends the waiting, and so does another move that is finished meanwhile."""
    last, marks, finished = len(photos) - 1, photos[-1], dict[Line | Circle, int]()
    is_closed = is_corrected or ends_a_turn(marks)
    if is_closed and not waiting:
        return _Progress({}, {})
    new: list[Line | Circle] = [*_tanks(marks), *marks.dashes, *filter(_may_be_a_move, marks.strokes)]
    left = {**waiting, **dict.fromkeys(new, last)}
    for tank in [mark for mark in left if isinstance(mark, Circle)]:
        lines, older = [mark for mark in left if not isinstance(mark, Circle)], _tanks(*photos[: left[tank]])
        last_gap_mm = gap_mm if left[tank] == last else gap_mm / 2  # or one more dash may be yet to come
        own = _trail_to(tank, [line for line in lines if line in new], older, gap_mm / 2, gap_mm / 2)
        if trail := own or _trail_to(tank, lines, older, gap_mm, last_gap_mm):
            finished |= {mark: left.pop(mark) for mark in (tank, *trail)}
        elif tank.area.dwithin(shapely.MultiPoint(_tips(lines)), gap_mm / 2):
            is_closed = True  # it has come, though its trail is not all to be seen
    since = last + 1 if is_closed else last if finished else 0
    earlier = {mark: photo for mark, photo in finished.items() if photo < last}
    return _Progress(earlier, {mark: photo for mark, photo in left.items() if photo >= since})


def with_moves_whole(photos: Sequence[Marks], rules: HouseRules, corrected: Sequence[bool]) -> list[Marks]:
    """By itself, one dash is a scrap or a feeble shot; and only a whole trail shows that it has too many.

    No mark leaves a photo that is `corrected`, since a person's word names its photo.
    """
    whole, progress, gap_mm = list(photos), _Progress({}, {}), rules.gap_limit_mm
    for last in () if rules.move_by_flick else range(1, len(photos)):
        work = partial(_after, photos[: last + 1], progress.waiting, corrected[last], gap_mm)
        progress = _progress.get(photos[last], (photos[:last], progress.waiting, corrected[last], gap_mm), work)
        for mark, photo in progress.finished.items():
            kind = {Circle: "circles", Dash: "dashes", Stroke: "strokes"}[type(mark)]
            others = tuple(other for other in getattr(whole[photo], kind) if other is not mark)
            whole[photo] = replace(whole[photo], **{kind: others})
            whole[last] = replace(whole[last], **{kind: (*getattr(whole[last], kind), mark)})
    return whole
