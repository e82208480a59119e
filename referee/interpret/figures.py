"""Marks that play a part only among their like: a square in an army of squares, a dot in a row of dots."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely

from referee.interpret.armies import USUAL_ARMY
from referee.interpret.hues import DIFFERENT_HUE, alike, hue_distance
from referee.interpret.ink import long_strokes, runs_through
from referee.interpret.places import PLAIN_CIRCLE
from referee.model.curves import unit
from referee.model.memo import photo_by_photo
from referee.model.shapes import DOT_MM, UNVOUCHED, Blot, Circle, Dash, Marks, PageView, beside

LEAST_ARMY = 3
SAME_SIZE = 1.35  # the most by which one hand's tanks differ
IN_A_ROW_MM, AT_A_TANK_MM = 20.0, 4.0
MOST_LONE_DOTS, MOST_DOTS = 10, 75  # two for each tank; and three sides' turns, of five for each
LEAST_RAYS, RADIAL = 4, 0.85  # at most two trails meet a circle; and the cosine of a ray's slant
HOME = 0.25  # of the sheet's length, at each end
# Confidences: a figure so faint is forgotten, one in a home row is likely, and a dot in a row is plain.
FAINTEST, IN_A_HOME_ROW, IN_A_TRAIL = 0.15, 0.6, 0.85


def are_one_size(first: Circle, second: Circle) -> bool:
    """Little pictures differ far more than circles do."""
    most = SAME_SIZE if first.is_round or second.is_round else SAME_SIZE**2
    return 1 / most < first.diameter_mm / second.diameter_mm < most


def _is_in_an_army(figure: Circle, circles: Sequence[Circle], has_rows: bool) -> bool:
    """A small game may have fewer of a side, but then it has no circles either."""
    plain = [circle for circle in circles if circle.confidence > UNVOUCHED]
    # Between two home rows it need be less like the others: a busy picture passes for a filled one.
    is_like = _are_of_one_hand if has_rows else _are_twins
    comrades = sum(not other.is_round and is_like(figure, other) for other in plain)
    return comrades >= LEAST_ARMY or (len(plain) < 2 * LEAST_ARMY and not any(circle.is_round for circle in plain))


def _are_of_one_hand(first: Circle, second: Circle) -> bool:
    return hue_distance(first.colour, second.colour) < DIFFERENT_HUE and are_one_size(first, second)


def _are_twins(first: Circle, second: Circle) -> bool:
    return alike(first, second) and 1 / SAME_SIZE < first.diameter_mm / second.diameter_mm < SAME_SIZE


def _with_their_like(
    circles: Sequence[Circle], witnesses: Sequence[Circle], is_like: Callable[[Circle, Circle], bool]
) -> set[Circle]:
    return {one for one in circles if sum(is_like(one, other) for other in {one, *witnesses}) >= LEAST_ARMY}


def _row_among(circles: Sequence[Circle]) -> set[Circle]:
    """Those that have their like here. Beside a plain army, faint figures do not vouch for each other."""
    plain = [one for one in circles if one.confidence > PLAIN_CIRCLE]
    likely = [one for one in circles if one.confidence > UNVOUCHED]
    row = _with_their_like(circles, plain, _are_twins) | _with_their_like(likely, plain, _are_of_one_hand)
    return row or _with_their_like(circles, circles, _are_twins)


def _home_rows(marks: Marks, page: PageView) -> list[set[Circle]]:
    """On a sheet with a set of like figures at each end, those figures."""
    size_mm = page.warp.size_mm
    shares = {circle: circle.centre_mm[np.argmax(size_mm)] / max(size_mm) for circle in marks.circles}
    ends = ([circle for circle in shares if abs(shares[circle] - end) < HOME] for end in (0, 1))
    rows = [_row_among(end) for end in ends]
    return rows if all(rows) else []


def _with_lumpy_tanks(marks: Marks, page: PageView) -> Marks:
    """A large tank with a lumpy outline passes for a rock, until it is seen in the row of an army that is short."""
    short, other = sorted(_home_rows(marks, page) or [set(), set()], key=len)
    along = int(np.argmax(page.warp.size_mm))
    for rock in marks.rocks:
        figure = Circle(rock.id, rock.points_mm, rock.errors_mm, rock.style, rock.colour, IN_A_HOME_ROW)
        abreast = (tank for tank in short if abs(tank.centre_mm - rock.centre_mm)[along] < rock.diameter_mm)
        if len(short) < len(other) and sum(_are_twins(figure, tank) for tank in abreast) >= LEAST_ARMY - 1:
            short, rocks = short | {figure}, tuple(one for one in marks.rocks if one is not rock)
            marks = replace(marks, circles=(*marks.circles, figure), rocks=rocks)
    return marks


def _dots_judged(dashes: Sequence[Dash], most: float) -> Iterator[Dash]:
    """Where many stand alone, or there are over the `most`, all are specks, as a scanner's filter leaves them."""
    dots = [dash for dash in dashes if dash.length_mm < DOT_MM]
    places = np.reshape([dot.path_mm[0] for dot in dots], (-1, 2))
    in_rows = {dot for dot in dots if (np.hypot(*(places - dot.path_mm[0]).T) < IN_A_ROW_MM).sum() >= LEAST_ARMY}
    yield from (dash for dash in dashes if dash.length_mm >= DOT_MM)
    for dot in dots if len(dots) - len(in_rows) <= MOST_LONE_DOTS and len(dots) <= most else ():
        yield replace(dot, confidence=max(dot.confidence, IN_A_TRAIL)) if dot in in_rows else dot


def _without_rays(marks: Marks, older: Sequence[Circle]) -> Marks:
    """They are no dashes. Round an older circle, or a finished sheet's hit one, they are an explosion. Else a sun."""
    least = LEAST_RAYS + (not older)  # a finished sheet has trails everywhere
    if len(marks.dashes) < least or not (circles := [*marks.circles, *older]):
        return marks
    ends_mm = np.array([dash.path_mm[[0, -1]] for dash in marks.dashes])
    centres_mm, radii_mm = np.array([c.centre_mm for c in circles]), np.array([[c.diameter_mm / 2] for c in circles])
    first_mm, last_mm = (np.linalg.norm(tips - centres_mm[:, None], axis=2) for tips in ends_mm.swapaxes(0, 1))
    is_radial = abs(first_mm - last_mm) > RADIAL * np.hypot(*(ends_mm[:, 1] - ends_mm[:, 0]).T).clip(DOT_MM)
    rays = is_radial & (np.minimum(first_mm, last_mm) < radii_mm + AT_A_TANK_MM)
    for circle, dash in np.argwhere(rays & (rays.sum(axis=1, keepdims=True) >= least)):
        outer_mm = ends_mm[dash, int(last_mm[circle, dash] > first_mm[circle, dash])]
        is_near = np.linalg.norm(ends_mm - outer_mm, axis=2).min(axis=1) < AT_A_TANK_MM
        rays[circle, dash] = is_near.sum() == 1  # a trail goes on
    if not (suns := set(compress(circles, shines := rays.sum(axis=1) >= least))):
        return marks
    shots = [] if older else long_strokes(marks)
    hit = [one for one in marks.circles if one in suns and any(runs_through(shot, one) for shot in shots)]
    judged = (replace(one, confidence=FAINTEST) if one in suns and one not in hit else one for one in marks.circles)
    blots = (*marks.blots, *(Blot("scribble", wreck.area) for wreck in hit))
    dashes = compress(marks.dashes, ~rays[shines].any(axis=0))
    return replace(marks, circles=tuple(judged), dashes=tuple(dashes), blots=blots)


def _has_a_shot(marks: Marks) -> bool:
    """Rather than a river or a border, which starts at no circle."""
    ends = shapely.MultiPoint([end for stroke in long_strokes(marks) for end in stroke.path_mm[[0, -1]]])
    return bool(beside(marks.circles, ends, AT_A_TANK_MM))


def _not_too_faint(marks: Marks, vouched: set[Circle]) -> list[Circle]:
    return [
        replace(circle, confidence=IN_A_HOME_ROW) if circle in vouched and circle.confidence < IN_A_HOME_ROW else circle
        for circle in marks.circles
        if circle in vouched or circle.confidence > FAINTEST
    ]


@photo_by_photo
def with_figures_judged(marks: Marks, earlier: Sequence[Marks], page: PageView) -> Marks:
    """The network sees each mark almost alone. Here its like vouch for it, and an odd figure awaits play to vouch."""
    marks = _without_rays(marks, [circle for photo in earlier for circle in photo.circles])
    marks = marks if earlier or _has_a_shot(marks) else _with_lumpy_tanks(marks, page)
    rows = _home_rows((photos := [*earlier, marks])[0], page)
    are_whole = all(sum(circle.confidence > IN_A_HOME_ROW for circle in row) >= USUAL_ARMY for row in rows)
    is_a_map = not _has_a_shot(photos[0])  # only a map has no other circles there
    vouched = rows[0] | rows[1] if is_a_map and not are_whole else set()
    so_far = [circle for photo in photos for circle in _not_too_faint(photo, vouched)]
    circles = (
        circle
        if circle.is_round or _is_in_an_army(circle, so_far, bool(rows))
        else replace(circle, confidence=circle.confidence * UNVOUCHED)
        for circle in _not_too_faint(marks, vouched)
    )
    dashes = _dots_judged(marks.dashes, MOST_DOTS if earlier else np.inf)
    return replace(marks, circles=tuple(circles), dashes=tuple(dashes))


def with_dots_aligned(dashes: Sequence[Dash], circles: Sequence[Circle]) -> list[Dash]:
    """A dot has no direction of its own, so it is turned along the row that it lies in."""
    middles = [dash.middle_mm for dash in dashes]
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
