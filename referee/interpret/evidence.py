"""All that may have happened on a sheet: the places, ways and origins that a story is chosen from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.interpret.armies import Army, are_opposed, armies_of
from referee.interpret.figures import LEAST_ARMY
from referee.interpret.flicks import flicks
from referee.interpret.hues import alike
from referee.interpret.ink import Ink, long_strokes, merged
from referee.interpret.journeys import Past
from referee.interpret.newcomers import new_tanks
from referee.interpret.origins import origins_of
from referee.interpret.places import Place, drawn_places, unseen_shooters, usual_diameter_mm
from referee.interpret.retracing import retraced_origins
from referee.interpret.scenery import with_scenery_apart
from referee.interpret.story import Evidence
from referee.interpret.told import Told
from referee.interpret.trails import dashed_ways, leaps
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.record import Side
from referee.model.shapes import BLACK, Circle, Marks, PageView

PLAIN_DASH = 0.85  # of confidence; scraps of ruling pass for dashes, but faintly
FIRST_GAP_MM = 12.0  # at most, between a circle and the first dash from it
MOST_CIRCLES = 300  # a sheet with more is no game, and is not searched for one

_begun = Memo[bool]()


def _shows_play(marks: Marks, circles: Sequence[Circle], rules: HouseRules) -> bool:
    """Whether a shot, or a plain dash, starts at any of these circles."""
    ends = [(stroke.path_mm[[0, -1]], rules.max_origin_mm) for stroke in marks.strokes]
    ends += [(dash.path_mm[[0, -1]], FIRST_GAP_MM) for dash in marks.dashes if dash.confidence >= PLAIN_DASH]
    centres = np.array([circle.centre_mm for circle in circles]).reshape(-1, 1, 2)
    radii = np.array([circle.diameter_mm / 2 for circle in circles]).reshape(-1, 1)
    return any((np.linalg.norm(centres - tips, axis=2) - radii < reach_mm).any() for tips, reach_mm in ends)


def _has_begun(marks: Marks, rules: HouseRules) -> bool:
    """It is asked several times, and on a full sheet it takes seconds."""
    return _begun.get(marks, rules, lambda: _shows_a_game(marks, rules))


def _shows_a_game(marks: Marks, rules: HouseRules) -> bool:
    """A hyphen beside a circle is no game: it takes a shot from a circle, or a trail between two."""
    if len(marks.circles) > MOST_CIRCLES or not _shows_play(marks, marks.circles, rules):
        return False
    if _shows_play(Marks(strokes=tuple(long_strokes(marks))), marks.circles, rules):
        return True
    ways, _ = dashed_ways(0, [marks], drawn_places([marks]), Ink([marks]), usual_diameter_mm(marks.circles), rules)
    between = (way for way in ways if way.start.drawn and way.end.drawn and way.cost < 0)
    return any(
        dash.confidence >= PLAIN_DASH
        and (dash.length_mm < rules.max_dash_mm or alike(way.start.circle, way.end.circle))
        for way in between
        for dash, _ in way.dashes
    )


def _armies(marks: Marks, page: PageView, rules: HouseRules, given: Sequence[str]) -> list[Army]:
    """With "open" or "filled" added, if a person gives a tank to it and the map was read without it."""
    armies = armies_of(marks, page, _has_begun(marks, rules), rules)
    for style in ("open", "filled"):
        if style in given and len(armies) < 2 and all(army.side.id != style for army in armies):
            side = Side(id=style, name=style.capitalize(), style=style, colour="#222222")
            armies.append(Army(side, BLACK, (), np.zeros(2), None))
    return armies


def with_map_whole(
    photos: Sequence[Marks], page: PageView, rules: HouseRules, fixes: Sequence[Told]
) -> tuple[list[Marks], list[Army]]:
    """The marks, with all that was drawn before play began put into the first photo; and the armies on it."""
    given = [told.value for told in fixes]
    whole, armies = list(photos), _armies(photos[0], page, rules, given)
    for number, marks in enumerate(photos[1:], 1):
        if len(armies) > 1 and (long_strokes(marks) or _shows_play(marks, whole[0].circles, rules)):
            break
        if len(armies) < 2 or ((marks.circles or marks.rocks) and not _has_begun(whole[0], rules)):
            whole[0] = replace(merged([whole[0], marks]), unseen=whole[0].unseen)
            whole[number] = Marks(unseen=marks.unseen)
            armies = _armies(whole[0], page, rules, given) if marks.circles else armies
    if len(armies) > 1 and len(whole[0].circles) <= MOST_CIRCLES and not _has_begun(whole[0], rules):
        circles, whole[0] = whole[0].circles, with_scenery_apart(whole, page, rules, fixes)
        armies = armies if whole[0].circles == circles else _armies(whole[0], page, rules, given)
    return whole, armies


def _is_drawn_already(place: Place, marks: Marks) -> bool:
    """One scribble is one wreck, however many trails seem to end under it."""
    return place.wreck_cost is not None and any(c.distance_mm(place.circle.centre_mm) < 0 for c in marks.circles)


def evidence_of(
    photos: Sequence[Marks],
    drawn: Sequence[Place],
    armies: Sequence[Army],
    page: PageView,
    ink: Ink,
    rules: HouseRules,
    past: Past,
) -> Evidence:
    """Of the photos that are not yet settled."""
    has_begun, tank_mm = _has_begun(photos[0], rules), usual_diameter_mm(photos[0].circles)
    left, places = [place for place in drawn if place in past.left], [p for p in drawn if p not in past.left]
    ways = [way for way in past.open_ways if way.start in places and way.end in places]
    origins, newcomers = {}, {place: cost for place, cost in past.newcomers.items() if place in places}
    is_a_battle = len(armies) > 1 and min(len(army.circles) for army in armies) >= LEAST_ARMY
    for photo, marks in list(enumerate(photos))[len(past.photos) :]:
        if photo or has_begun:
            places += list(unseen_shooters(photo, photos, left + places, tank_mm))
            dashed, undrawn = dashed_ways(photo, photos, places, ink, tank_mm, rules)
            if not photo:  # among writing or a diagram, a dashed line leads to no tank
                undrawn = [place for place in undrawn if is_a_battle and not _is_drawn_already(place, marks)]
                dashed = [way for way in dashed if all(p.drawn or p in undrawn for p in (way.start, way.end))]
            places += undrawn
            ways += [*dashed, *leaps(photo, places, ink, dashed), *flicks(photo, marks, places, rules)]
            newcomers.update(new_tanks(photo, marks, places, ink, rules) if photo else ())
        known = [place for place in left + places if place.photo <= photo]
        older = [stroke for earlier in photos[:photo] for stroke in earlier.strokes]
        for stroke in (stroke for stroke in marks.strokes if stroke.length_mm >= rules.min_shot_mm):
            origins[photo, stroke] = [
                *origins_of(stroke, known, rules, bool(photo) and page.edges_found and not marks.unseen),
                *retraced_origins(stroke, older, known, rules),
            ]
    ways = [way for way in ways if not way.end.given_side]
    armies_are_whole = bool(rules.tanks and len(armies) > 1) or are_opposed(armies, page, has_begun)
    return Evidence(left + places, ways, origins, newcomers, armies, has_begun, armies_are_whole, past)
