"""A camera may catch a move half drawn. Its marks are gathered in the photo that shows the tank drawn again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from referee.interpret.hues import alike
from referee.interpret.ink import long_strokes
from referee.interpret.origins import CLEAR_FADE
from referee.interpret.places import SURE_CIRCLE
from referee.interpret.trails import LONGEST_EVEN_MM
from referee.model.curves import Array
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.shapes import Circle, Dash, Marks, Stroke

Line = Dash | Stroke
Dated = Mapping[Line, int]  # each with its photo

_drawn_earlier = Memo[Dated]()


def _tanks(*photos: Marks) -> list[Circle]:
    return [circle for marks in photos for circle in marks.circles if circle.confidence >= SURE_CIRCLE]


def _may_be_a_move(stroke: Stroke) -> bool:
    return abs(stroke.fade) < CLEAR_FADE and stroke.length_mm < LONGEST_EVEN_MM


def _lines(photos: Sequence[Marks], photo: int) -> dict[Line, int]:
    return dict.fromkeys([*photos[photo].dashes, *filter(_may_be_a_move, photos[photo].strokes)], photo)


def _is_same_ink(first: Line, second: Line) -> bool:
    pairs = ((first, second), (second, first))
    return first is second or any(isinstance(a, Stroke) and isinstance(b, Dash) and a.runs_over(b) for a, b in pairs)


def _followed_back(tank: Circle, lines: Dated, older: Sequence[Circle], gap_mm: float) -> tuple[Dated, bool]:
    """Its trail, by the nearest tips and never on to a later photo; and whether that leads to a circle like it."""
    at: Array = tank.centre_mm
    trail, left, likes = dict[Line, int](), list(lines), [one for one in older if alike(one, tank)]
    while True:
        tips = np.reshape([line.path_mm[[0, -1]] for line in left], (-1, 2))
        gaps_mm = np.hypot(*(tips - at).T) - (0 if trail else tank.diameter_mm / 2)
        home_mm = min((one.distance_mm(at) for one in likes if trail), default=np.inf)
        if gaps_mm.min(initial=np.inf) > min(home_mm, gap_mm):
            return trail, home_mm < gap_mm
        line = left[(tip := int(gaps_mm.argmin())) // 2]
        trail |= {other: lines[other] for other in left if _is_same_ink(line, other)}
        at, left = tips[tip ^ 1], [other for other in left if other not in trail and lines[other] <= lines[line]]


def _unfinished(photos: Sequence[Marks], gap_mm: float) -> dict[Line, int]:
    """The lines since the last shot or new circle."""
    lines = dict[Line, int]()
    for photo in range(len(photos) - 1, 0, -1):
        if not all(map(_may_be_a_move, long_strokes(photos[photo]))):
            break
        own, tanks = _lines(photos, photo), _tanks(photos[photo])
        used = {line for tank in tanks for line in _followed_back(tank, own, _tanks(*photos[:photo]), gap_mm)[0]}
        lines |= {line: photo for line in own if line not in used}
        if tanks:
            break
    return lines


def _finished_by_the_last(photos: Sequence[Marks], gap_mm: float) -> Dated:
    *earlier, last = photos
    if not (tanks := _tanks(last)) or not (unfinished := _unfinished(earlier, gap_mm)):
        return {}
    lines, older = _lines(photos, len(earlier)) | unfinished, _tanks(*earlier)
    trails = (_followed_back(tank, lines, older, gap_mm) for tank in tanks)
    return {line: lines[line] for trail, is_whole in trails if is_whole for line in trail if line in unfinished}


def with_moves_whole(photos: Sequence[Marks], rules: HouseRules) -> list[Marks]:
    """By itself, one dash is a scrap or a feeble shot; and only a whole trail shows that it has too many."""
    whole, gap_mm = list(photos), rules.gap_limit_mm
    for last in () if rules.move_by_flick else range(2, len(photos)):
        work = partial(_finished_by_the_last, photos[: last + 1], gap_mm)
        for line, photo in _drawn_earlier.get(photos[last], (photos[:last], gap_mm), work).items():
            was, now = whole[photo], whole[last]
            if isinstance(line, Dash):
                whole[photo] = replace(was, dashes=tuple(dash for dash in was.dashes if dash is not line))
                whole[last] = replace(now, dashes=(*now.dashes, line))
            else:  # one with no number of its own is only a long dash, tried as a shot
                whole[photo] = replace(was, strokes=tuple(stroke for stroke in was.strokes if stroke is not line))
                whole[last] = replace(now, strokes=now.strokes + (line,) * (line.id >= 0))
    return whole
