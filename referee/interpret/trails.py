"""The ways that a tank may have gone from one place to another: by these dashes, or by dashes that cannot be seen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import shapely

from referee.interpret.figures import with_dots_aligned
from referee.interpret.ink import Ink, long_strokes, runs_through
from referee.interpret.links import LOOSE_LINK, WHOLE_DASH_MM, Links, is_plain_dash
from referee.interpret.origins import CLEAR_FADE, USUAL_GAP_MM, WIDE_GAP_MM
from referee.interpret.places import COST_OF_NO_CIRCLE, PLAIN_CIRCLE, Fates, Place, undrawn_place
from referee.model.curves import runs
from referee.model.house_rules import HouseRules
from referee.model.play import Trail
from referee.model.shapes import LONGEST_DASH_MM, Circle, Dash, Marks, Stroke, beside

COST_OF_A_FAINT_DASH, COST_OF_A_PLAIN_DASH = -3.0, -5.5  # explaining ink is a gain
COST_OF_A_DASH_TOO_MANY = 1.2
COST_OF_A_PLAIN_END = -2.7  # with no circle: so one plain dash is a move, and a scrap or a feeble shot is not
COST_OF_GOING_ON_UNDRAWN = 9.0  # from a circle just drawn: that is likelier the start of its shot
COST_OF_A_LEAP = 2.5, 4.5  # in the first photo, and in a later one, where new dashes are plain to see
COST_PER_LEAP_MM, MOST_FOR_BARE_LEAP = 0.2, 5.0
FURTHEST_LEAP_MM = 70.0  # unless the tank has just been crossed out
COST_OF_A_LEAP_FROM_A_CROSS = 1.0  # to a plain circle in the same photo: crossing a tank out says that it has gone
USUAL_MOVE_MM = 45.0  # five generous dashes and their gaps
REDRAWN_WITHIN_MM = 6.0
ALONG_A_ROW_MM, COST_OF_A_ROW = 1.5, -3.0  # explaining such a stroke is a gain too
LONGEST_ROW_MM, MOSTLY_DASHES = 70.0, 0.35  # of a stroke that may be a row of dashes; and a share of its length
LONGEST_EVEN_MM = 100.0  # of a cheat's dash
MOST_DASHES = 40  # in a cheat's trail
LINKS_TRIED, TRAILS_FOLLOWED, TRAILS_PER_PAIR, LEAPS_PER_PLACE = 3, 10, 3, 4

Tips = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Way:
    """One possible move."""

    start: Place
    end: Place
    photo: int
    cost: float
    dashes: tuple[tuple[Dash, bool], ...] = ()  # each with whether it runs backwards
    strokes: tuple[Stroke, ...] = ()  # those that it would show to be no shots

    @cached_property
    def marks(self) -> tuple[Dash | Stroke, ...]:
        return (*(dash for dash, _ in self.dashes), *self.strokes)

    @cached_property
    def trail(self) -> Trail:
        dashes = (replace(dash, path_mm=dash.path_mm[::-1]) if back else dash for dash, back in self.dashes)
        return Trail(self.start.circle, tuple(dashes), self.end.circle)


def _as_dash(stroke: Stroke, circles: Sequence[Circle]) -> Dash:
    """A line seems to run on through any dark circle that it meets."""
    inside = np.zeros(len(stroke.path_mm), bool)
    for circle in beside(circles, stroke.rough_line, 1):
        inside |= shapely.contains_xy(circle.area, stroke.path_mm)
    start, stop = max(runs(~inside), key=lambda run: run[1] - run[0], default=(0, 0))
    return Dash(stroke.path_mm[start:stop] if stop - start > 5 else stroke.path_mm, 0.5, 0.0)


def _longest_dash_mm(rules: HouseRules) -> float:
    return max(LONGEST_DASH_MM, 1.5 * rules.max_dash_mm)


def _dashes_of(
    marks: Marks, photo: int, circles: Sequence[Circle], rules: HouseRules
) -> dict[Dash, tuple[Stroke, ...]]:
    """Each dash, with the strokes that are the same ink. A stretched dash looks like a short stroke, or an even one."""

    def longest_mm(stroke: Stroke) -> float:
        is_even = photo and abs(stroke.fade) < CLEAR_FADE / 2 and marks.circles
        return LONGEST_EVEN_MM if is_even else _longest_dash_mm(rules)

    as_dashes = {s: _as_dash(s, circles) for s in marks.strokes if s.length_mm < longest_mm(s) + LONGEST_DASH_MM}
    short = [stroke for stroke, dash in as_dashes.items() if dash.length_mm < longest_mm(stroke)]

    def is_same(stroke: Stroke, dash: Dash) -> bool:
        """A short shot may be traced back through its tank, and along the trail that brought that there."""
        is_its_side = stroke in short and as_dashes[stroke].chord.dwithin(dash.chord, ALONG_A_ROW_MM)
        return (is_its_side or stroke.length_mm < 2 * dash.length_mm) and stroke.runs_over(dash)

    in_trails = with_dots_aligned([dash for dash in marks.dashes if not dash.joins_tanks], circles)
    dashes = {d: tuple(s for s in marks.strokes if is_same(s, d)) for d in in_trails}
    return dashes | {as_dashes[s]: (s,) for s in short if all(s not in same for same in dashes.values())}


def _rows_among(strokes: Sequence[Stroke], dashes: Sequence[Dash]) -> dict[Stroke, set[Dash]]:
    """The strokes that are short enough to be a trail, each with the dashes along it."""
    tips = shapely.points([dash.path_mm[[0, -1]] for dash in dashes])
    short = (stroke for stroke in strokes if stroke.length_mm < LONGEST_ROW_MM)
    return {s: set(compress(dashes, np.all(shapely.dwithin(s.rough_line, tips, ALONG_A_ROW_MM), 1))) for s in short}


def _traced_along(trail: Sequence[Dash], rows: Mapping[Stroke, set[Dash]]) -> Iterator[Stroke]:
    """The strokes that are only this trail, traced as a line with skips."""
    for stroke, under in rows.items():
        if under and sum(dash.length_mm for dash in trail if dash in under) > MOSTLY_DASHES * stroke.length_mm:
            yield stroke


def _dash_cost(dash: Dash, usual_mm: float) -> float:
    plainness = dash.confidence * min(1.0, dash.length_mm / min(WHOLE_DASH_MM, 0.7 * usual_mm))
    return COST_OF_A_FAINT_DASH + (COST_OF_A_PLAIN_DASH - COST_OF_A_FAINT_DASH) * plainness


def _followed(
    firsts: Sequence[tuple[float, int]], links: Links, costs: Sequence[float], most: int, rules: HouseRules
) -> Iterator[tuple[float, Tips, Place]]:
    """The likelier chains of dashes from a place's links: their cost, the tip that enters each dash, and the end."""
    chains: list[tuple[float, Tips]] = [(cost + costs[tip // 2], (tip,)) for cost, tip in firsts]
    while chains and len(chains[0][1]) <= most:
        chains = sorted(chains)[:TRAILS_FOLLOWED]
        for cost, tips in chains:
            yield from ((cost + last, tips, end) for last, end in links.to_places.get(tips[-1] ^ 1, ()))
        chains = [
            (cost + link + costs[tip // 2] + COST_OF_A_DASH_TOO_MANY * (len(tips) >= rules.max_dashes), (*tips, tip))
            for cost, tips in chains
            for link, tip in links.to_tips[tips[-1] ^ 1][:LINKS_TRIED]
            if tip not in tips and tip ^ 1 not in tips
        ]


def _at_its_old_size(undrawn: Place, ways: Sequence[Way]) -> Place:
    """With the outline of the tank that is likeliest to have come there."""
    guess, old = undrawn.circle, min((way for way in ways if way.end is undrawn), key=lambda way: way.cost).start.circle
    edge = old.points_mm - old.centre_mm + guess.centre_mm
    return replace(undrawn, circle=replace(guess, points_mm=edge, errors_mm=np.resize(guess.errors_mm, len(edge))))


def _homecomings(links: Links, marks: Marks, photo: int) -> Iterator[tuple[int, float, Place]]:
    """A tank that goes back to a circle which it left, and fires from there, is seldom drawn again."""
    starts = shapely.MultiPoint([stroke.fading().path_mm[0] for stroke in long_strokes(marks)])
    for tip, ends in links.to_places.items():
        for cost, old in ((cost, old) for cost, old in ends if old.drawn and old.photo < photo):
            if old.circle.area.dwithin(starts, USUAL_GAP_MM) and old.circle.distance_mm(links.tips[tip]) < WIDE_GAP_MM:
                guess = replace(old.circle, id=-1, confidence=0.0)
                yield tip, cost, Place(guess, photo, COST_OF_NO_CIRCLE, drawn=False)


def dashed_ways(
    photo: int, photos: Sequence[Marks], places: Sequence[Place], ink: Ink, tank_mm: float, rules: HouseRules
) -> tuple[list[Way], list[Place]]:
    """The ways by one photo's dashes, and the places with no circle where some of them end."""
    known = [place for place in places if place.photo <= photo]
    same_ink = _dashes_of(photos[photo], photo, [place.circle for place in known if place.drawn], rules)
    if not (dashes := list(same_ink)) or not known:
        return [], []
    links, undrawn = Links(dashes, known, ink, photo), list[Place]()
    rows = _rows_among(photos[photo].strokes if photo else (), dashes)
    even = (line for line in rows if abs(line.fade) < CLEAR_FADE or line.length_mm < LONGEST_DASH_MM)
    in_rows = {dash for line in even if len(rows[line]) > 1 for dash in rows[line]}
    for tip in range(len(links.tips)):
        # With no circle to vouch for it, a stroke at a trail's end is a shot, unless it is even and in pieces.
        is_a_dash = dashes[tip // 2].confidence or dashes[tip // 2] in in_rows
        if is_a_dash and links.may_end_at(tip) and not links.is_loose(tip ^ 1):
            ahead_mm = 0 if photo else tank_mm / 2 + 1.5  # in a lone photo, the circle is there and was not seen
            undrawn.append(undrawn_place(links.tips[tip] + links.outward[tip] * ahead_mm, tank_mm, photo, photos))
            links.to_places[tip] += [(0.0, undrawn[-1])] * bool(photo)
    for tip, cost, home in list(_homecomings(links, photos[photo], photo)):
        undrawn.append(home)
        links.to_places[tip].append((cost, home))
    links.link_places([] if photo else undrawn)
    usual_mm = float(np.median([dash.length_mm for dash in dashes]))
    costs, ways = [_dash_cost(dash, usual_mm) for dash in dashes], []
    most = max(2 * rules.max_dashes + 3, MOST_DASHES * bool(photo))  # a circle in mid-journey may be lost
    firsts, recent = links.by_place(), [shot for marks in photos[: photo + 1][-3:] for shot in long_strokes(marks)]
    for start in (place for place in known + ([] if photo else undrawn) if place in firsts):
        found: dict[Place, list[Way]] = defaultdict(list)
        # A kill may be marked by a slash or by rays, each of which is a plain dash.
        needs_no_circle = bool(photo) and not any(runs_through(shot, start.circle) for shot in recent)
        for cost, tips, end in sorted(_followed(firsts[start], links, costs, most, rules), key=lambda chain: chain[0]):
            is_possible = end.photo == photo and end is not start and (start.drawn or end.drawn or bool(photo))
            is_one_line = len(tips) == 1 and dashes[tips[0] // 2].length_mm > _longest_dash_mm(rules)  # see `flicks`
            if is_possible and not is_one_line and cost < LOOSE_LINK * 2 and len(found[end]) < TRAILS_PER_PAIR:
                used = tuple((dashes[tip // 2], bool(tip % 2)) for tip in tips)
                same = dict.fromkeys(stroke for dash, _ in used for stroke in same_ink[dash])
                traced = [stroke for stroke in _traced_along([dash for dash, _ in used], rows) if stroke not in same]
                is_plain = all(is_plain_dash(dash) and dash.length_mm < rules.max_dash_mm for dash, _ in used)
                cost += COST_OF_A_ROW * len(traced) + COST_OF_A_PLAIN_END * (
                    is_plain and needs_no_circle and not end.drawn
                )
                cost += COST_OF_GOING_ON_UNDRAWN * (0 < start.photo == photo and start.drawn and not end.drawn)
                found[end].append(Way(start, end, photo, cost, used, (*same, *traced)))
        ways += [way for some in found.values() for way in some]
    ended = {place for way in ways for place in (way.start, way.end)}
    undrawn = [place for place in undrawn if place in ended]
    sized = {place: _at_its_old_size(place, ways) if photo else place for place in undrawn}
    return [replace(way, end=sized[way.end]) if way.end in sized else way for way in ways], [*sized.values()]


def leaps(photo: int, places: Sequence[Place], fates: Fates, ink: Ink, dashed: Sequence[Way]) -> Iterator[Way]:
    """The ways to this photo's circles by dashes that were lost, or that an earlier photo showed."""
    on_a_trail = {place for way in dashed if way.cost < 0 for place in (way.start, way.end)}
    for end in (place for place in places if place.photo == photo and place.drawn):
        starts = [p for p in places if p is not end and p.photo <= photo and (p.drawn or p.photo < photo)]
        centres = np.array([start.circle.centre_mm for start in starts]).reshape(-1, 2)
        apart_mm = np.hypot(*(centres - end.circle.centre_mm).T)
        # A tank that was crossed out has gone somewhere, and may have gone further than its neighbours stand.
        order = np.argsort(apart_mm / [2 if fates[start].staying_cost > 0 else 1 for start in starts])
        near = [i for i in order[: LEAPS_PER_PLACE * (2 if photo else 1)] if apart_mm[i] < FURTHEST_LEAP_MM]
        gone = [i for i in order if fates[starts[i]].crossed_in == photo and on_a_trail.isdisjoint((starts[i], end))]
        gone *= end.circle.confidence >= PLAIN_CIRCLE
        near = list(dict.fromkeys(near + gone))
        bare_mm = ink.bare_mm(centres[near], np.tile(end.circle.centre_mm, (len(near), 1)), photo)
        for i, bare in zip(near, bare_mm.tolist(), strict=True):
            cost = COST_OF_A_LEAP[bool(photo)] + min(COST_PER_LEAP_MM * bare, MOST_FOR_BARE_LEAP)
            cost += COST_PER_LEAP_MM * max(bare - USUAL_MOVE_MM, 0) * bool(photo)
            if i in gone:
                cost = COST_OF_A_LEAP_FROM_A_CROSS
            cost += apart_mm[i] / 30
            is_redrawn = not starts[i].drawn and apart_mm[i] < REDRAWN_WITHIN_MM + end.circle.diameter_mm / 2
            yield Way(starts[i], end, photo, 0.0 if is_redrawn else float(cost))
