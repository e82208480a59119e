"""What is on the map but no part of any army: trees, pebbles, letters and rivers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.armies import OPPOSED, USUAL_ARMY
from referee.interpret.figures import LEAST_ARMY, SAME_SIZE, are_one_size
from referee.interpret.hues import DIFFERENT_HUE, alike, hue_distance
from referee.interpret.ink import long_strokes
from referee.interpret.origins import WIDE_GAP_MM
from referee.interpret.places import SURE_CIRCLE, USUAL_TANK_MM
from referee.interpret.told import Told
from referee.model.curves import Array, unit
from referee.model.house_rules import HouseRules
from referee.model.shapes import UNVOUCHED, Circle, Marks, PageView, Rock

TOGETHER = 0.28  # of the page's length: three tanks spread right across one end stand this near each other
AMONG = 0.15  # likewise: so near an army a figure may be its tank, whatever colour the light has given it
WHOLE_SCAN_ERROR = 0.05  # a picture with no edges, whose scale is this well known, is a whole sheet
AS_LARGE = 0.9  # of a tank's diameter: measuring cannot tell such a figure from one that is no smaller
ONE_PEN = 1.5 * DIFFERENT_HUE  # wider than what parts two sides, since a tank taken for scenery is the worse mistake
ONE_STENCIL = 1.25  # the most by which an army's tanks differ in size from its middling one
DOOR_MM = 5.0  # half the width of one
ANOTHER_HAND = 2.0  # how much larger or smaller one more player may draw a tank
OPENING, IDLE_ROUNDS = 12, 2  # in so many photos, a side that lets so many rounds pass is none
ROUNDED, LONGEST_ROCK_MM = 0.2, 100.0  # a rock's side is this wide for its length; a river is thinner, or longer

Band = list[Circle]  # like figures that stand together


def may_be_an_outline(ink: BaseGeometry) -> bool:
    """Whether it could be part of a tank or a rock, as a river or a fold line could not."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(ink))
    sides_mm = np.hypot(*np.diff(corners[:3], axis=0).T)
    return len(sides_mm) == 2 and bool(ROUNDED * sides_mm.max() < sides_mm.min() and sides_mm.max() < LONGEST_ROCK_MM)


def _is_one_pen(first: Circle, second: Circle) -> bool:
    return hue_distance(first.colour, second.colour) < ONE_PEN


def _is_one_size(first_mm: float, second_mm: float, factor: float = SAME_SIZE) -> bool:
    return 1 / factor < first_mm / second_mm < factor


def _is_like(first: Circle, second: Circle) -> bool:
    return are_one_size(first, second) and _is_one_pen(first, second)


def _apart_mm(first: Sequence[Circle], second: Sequence[Circle]) -> float:
    return float(np.hypot(*np.subtract(*(np.median([c.centre_mm for c in some], axis=0) for some in (first, second)))))


def _size_mm(band: Band) -> float:
    return float(np.median([circle.diameter_mm for circle in band]))


def _belong_together(first: Circle, second: Circle, length_mm: float) -> bool:
    apart = np.hypot(*(first.centre_mm - second.centre_mm)) / length_mm
    is_near = apart < (TOGETHER if _is_one_pen(first, second) else AMONG)
    return bool(is_near) and are_one_size(first, second)


def _is_at_home(figure: Circle, army: Band, armies: Sequence[Band], length_mm: float) -> bool:
    """Whether it stands level with that army's row."""
    row = np.median([tank.centre_mm for tank in army], axis=0)
    rearward = unit(row - np.mean([tank.centre_mm for other in armies for tank in other], axis=0))
    return bool(abs((figure.centre_mm - row) @ rearward) < AMONG * length_mm)


def _bands(figures: Sequence[Circle], length_mm: float) -> list[Band]:
    bands = list[Band]()
    for new in figures:
        near = {old for old in figures if _belong_together(old, new, length_mm)}
        joined = [old for band in bands if not near.isdisjoint(band) for old in band]
        bands = [*(band for band in bands if near.isdisjoint(band)), [*joined, new]]
    return [band for band in bands if len(band) >= LEAST_ARMY]


def _without_odd_ones(army: Band, count: int) -> Band:
    """If just so many of it are alike, and the rest make no army: a page number, or the buttons of a drawing app."""

    def likes(one: Circle, among: Band) -> Band:
        return [
            it for it in among if _is_one_pen(it, one) and _is_one_size(it.diameter_mm, one.diameter_mm, ONE_STENCIL)
        ]

    core = max((likes(one, army) for one in army), key=len)
    rest = [one for one in army if one not in core]
    return core if len(core) == count and all(len(likes(one, rest)) < LEAST_ARMY for one in rest) else army


def _without_windows(figures: Band, rocks: Sequence[Rock], count: int) -> Band:
    """The figures less the windows and doors of houses, if that leaves two armies of so many."""
    houses = shapely.union_all([rock.area.simplify(0.2).buffer(DOOR_MM).buffer(-DOOR_MM) for rock in rocks])
    outside = [figure for figure in figures if not houses.contains(figure.area.centroid)]
    return outside if len(outside) >= 2 * count > 2 * (len(figures) - len(outside)) else figures


def _without_ornaments(armies: list[Band], count: int) -> list[Band]:
    """Flags and trees, and the samples of a key, if each army has just so many tanks without them."""

    def tanks_of(army: Band, rearward: Array) -> Band:
        depths_mm = {one: float(one.centre_mm @ rearward) for one in army}
        row_mm = [depths_mm[one] for one in army if not one.is_labelled] or [*depths_mm.values()]
        in_line = (
            one for one in army if min(row_mm) - one.diameter_mm < depths_mm[one] < max(row_mm) + one.diameter_mm
        )
        return army if len(army) == count else [one for one in in_line if not one.has_stalk]

    middles = [np.mean([one.centre_mm for one in army], axis=0) for army in armies]
    plain = [tanks_of(army, unit(at - np.mean(middles, axis=0))) for army, at in zip(armies, middles, strict=True)]
    return plain if {*map(len, plain)} == {count} else armies


def _with_stragglers(armies: list[Band], figures: Band, count: int) -> list[Band]:
    """Tanks may be scattered over a half of the sheet. Like figures there count, if they make every army whole."""

    def is_its_own(figure: Circle, army: Band) -> bool:
        is_nearest = army is min(armies, key=lambda other: _apart_mm([figure], other))
        return is_nearest and all(alike(figure, tank) and _is_like(figure, tank) for tank in army)

    strays = [figure for figure in figures if not figure.has_stalk and all(figure not in army for army in armies)]
    whole = [army + [one for one in strays if len(army) < count and is_its_own(one, army)] for army in armies]
    return whole if {*map(len, whole)} == {count} else armies


def _has_played(band: Band, opening: Sequence[Marks]) -> bool:
    starts = (s.fading().path_mm[0] for marks in opening for s in long_strokes(marks))
    has_fired = any(figure.distance_mm(start) < WIDE_GAP_MM for start in starts for figure in band)
    return has_fired or any(alike(new, figure) for marks in opening for new in marks.circles for figure in band)


def _armies_among(bands: Sequence[Band], opening: Sequence[Marks], length_mm: float) -> list[Band]:
    """None unless two face each other. Others that differ much from those are writing, pebbles or a printed border."""
    playing = [band for band in bands if _has_played(band, opening)]
    if len(playing) > 1 and sum(len(long_strokes(marks)) for marks in opening) >= IDLE_ROUNDS * len(bands):
        bands = playing

    def likeness(pair: tuple[Band, Band]) -> tuple[int, float]:
        return min(*map(len, pair), USUAL_ARMY), -sum(abs(np.log(_size_mm(band) / USUAL_TANK_MM)) for band in pair)

    pair = max(
        (pair for pair in combinations(bands, 2) if _apart_mm(*pair) > OPPOSED * length_mm), key=likeness, default=()
    )

    def is_an_army(band: Band) -> bool:
        def is_sized_within(factor: float) -> bool:
            return any(_is_one_size(_size_mm(band), _size_mm(army), factor) for army in pair)

        if any(_is_one_pen(band[0], army[0]) for army in pair):
            return is_sized_within(SAME_SIZE)
        fewest, most = sorted(map(len, pair))
        is_as_many = (0 if is_sized_within(SAME_SIZE) else fewest - 1) <= len(band) <= 2 * most
        return band in playing or (is_as_many and is_sized_within(ANOTHER_HAND))

    return list(filter(is_an_army, bands)) if pair else []


def with_scenery_apart(photos: Sequence[Marks], page: PageView, rules: HouseRules, fixes: Sequence[Told]) -> Marks:
    """The map, where a figure of no army is a rock; or, if it is small or might yet be a tank, awaits play to vouch."""
    marks, length_mm = photos[0], max(page.warp.size_mm)
    figures = [circle for circle in marks.circles if circle.confidence >= SURE_CIRCLE]
    outside = _without_windows(figures, marks.rocks, usual := rules.tanks or USUAL_ARMY)
    armies = _armies_among(_bands(outside, length_mm), photos[1 : OPENING + 1], length_mm)
    armies = _with_stragglers(armies, outside, usual)
    rows = [[figure for figure in army if _is_at_home(figure, army, armies, length_mm)] for army in armies]
    only_rows_are_equal = len({*map(len, rows)}) == 1 < len({*map(len, armies)})
    whole = rules.tanks or (len(rows[0]) if only_rows_are_equal else USUAL_ARMY)
    # Beside a whole army, a figure or two out in the field are strays. More may be another side.
    armies = [
        row if len(row) == whole > len(army) - LEAST_ARMY else army for row, army in zip(rows, armies, strict=True)
    ]
    armies = _without_ornaments(armies, whole)
    if min(map(len, armies), default=0) == whole:
        armies = [_without_odd_ones(army, whole) for army in armies]
    if not page.edges_found and page.scale.error > WHOLE_SCAN_ERROR:  # it may be part of a sheet, with parts of armies
        armies = [army for army in armies if len(army) == whole]
    if len(armies) < (rules.sides or 2):
        return marks
    tanks = [tank for army in armies for tank in army]
    unround = (
        circle for circle in marks.circles if not circle.is_round and circle.confidence >= SURE_CIRCLE * UNVOUCHED
    )
    figures += [circle for circle in unround if circle.diameter_mm > SAME_SIZE * _size_mm(tanks)]  # small rocks
    circles, rocks = list[Circle](), list(marks.rocks)
    for circle in marks.circles:
        said = {told.value for told in fixes if circle.distance_mm(told.at_mm) < 1}
        is_at_home = any(_is_at_home(circle, army, armies, length_mm) for army in armies)
        may_be_one = is_at_home or any(_is_like(circle, tank) for tank in tanks) or rules.max_tank_mm
        if circle in tanks or circle not in figures or said - {"none", "rock", "rocks", "drawing"}:
            circles.append(circle)
        elif not may_be_one and circle.diameter_mm > AS_LARGE * _size_mm(tanks):
            rocks.append(Rock(circle.id, circle.points_mm, circle.errors_mm, circle.style, circle.colour))
        else:
            circles.append(circle if said else replace(circle, confidence=UNVOUCHED))
    return replace(marks, circles=tuple(circles), rocks=tuple(rocks))
