"""The sheet that a game starts from: whether play has begun on it, its armies, and the photos that complete it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from referee.interpret.armies import USUAL_ARMY, Army, armies_of
from referee.interpret.hues import alike
from referee.interpret.ink import Ink, blot_on, long_strokes, merged
from referee.interpret.links import PLAIN_DASH, is_plain_dash
from referee.interpret.places import drawn_places, usual_diameter_mm
from referee.interpret.scenery import with_scenery_apart
from referee.interpret.told import Told
from referee.interpret.trails import dashed_ways
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.record import Side
from referee.model.shapes import BLACK, UNVOUCHED, Circle, Marks, PageView

FIRST_GAP_MM = 12.0  # at most, between a circle and the first dash from it
LETTER_SIZE = 0.65  # of the usual tank: a worksheet has smaller Os, with dashed lines to write on
MOST_CIRCLES = 300  # a sheet with more is no game, and is not searched for one

_begun, _armies_on = Memo[bool](), Memo[Sequence[Army]]()


def _shows_play(marks: Marks, circles: Sequence[Circle], rules: HouseRules, least: float = PLAIN_DASH) -> bool:
    """Whether a shot, or a dash of at `least` this confidence, starts at any of these circles."""
    ends = [(stroke.path_mm[[0, -1]], rules.max_origin_mm) for stroke in marks.strokes]
    ends += [(dash.path_mm[[0, -1]], FIRST_GAP_MM) for dash in marks.dashes if dash.confidence >= least]
    centres = np.array([circle.centre_mm for circle in circles]).reshape(-1, 1, 2)
    radii = np.array([circle.diameter_mm / 2 for circle in circles]).reshape(-1, 1)
    return any((np.linalg.norm(centres - tips, axis=2) - radii < reach_mm).any() for tips, reach_mm in ends)


def has_begun(marks: Marks, rules: HouseRules) -> bool:
    """It is asked several times, and on a full sheet it takes seconds."""
    return _begun.get(marks, rules, lambda: _shows_a_game(marks, rules))


def _shows_a_game(marks: Marks, rules: HouseRules) -> bool:
    """A hyphen beside a circle is no game: it takes a shot from a circle, or a trail between two."""
    if len(marks.circles) > MOST_CIRCLES or not _shows_play(marks, marks.circles, rules):
        return False
    if _shows_play(Marks(strokes=tuple(long_strokes(marks))), marks.circles, rules):
        return True
    if len(marks.dashes) > 2 * USUAL_ARMY * rules.max_dashes:  # more than a round of moves: they are printed
        return False
    tank_mm = usual_diameter_mm(marks.circles)
    places = [place for place in drawn_places([marks]) if place.circle.diameter_mm > LETTER_SIZE * tank_mm]
    ways, _ = dashed_ways(0, [marks], places, Ink([marks]), tank_mm, rules)
    between = (way for way in ways if way.start.drawn and way.end.drawn and way.cost < 0)
    return any(
        dash.confidence >= PLAIN_DASH
        and (dash.length_mm < rules.max_dash_mm or alike(way.start.circle, way.end.circle))
        for way in between
        for dash, _ in way.dashes
    )


def armies_on(marks: Marks, page: PageView, rules: HouseRules, fixes: Sequence[Told]) -> Sequence[Army]:
    given = {told.value for told in fixes} & {"open", "filled"}
    return _armies_on.get(marks, (page, rules, given), partial(_armies, marks, page, rules, given))


def _armies(marks: Marks, page: PageView, rules: HouseRules, given: Collection[str]) -> list[Army]:
    """With "open" or "filled" added, if a person gives a tank to it and the map was read without it."""
    armies = armies_of(marks, page, has_begun(marks, rules), rules)
    for style in ("open", "filled"):
        if style in given and len(armies) < 2 and all(army.side.id != style for army in armies):
            side = Side(id=style, name=style.capitalize(), style=style, colour="#222222")
            armies.append(Army(side, BLACK, (), np.zeros(2), None))
    return armies


def _is_a_turn(marks: Marks, tanks: Sequence[Circle], rules: HouseRules) -> bool:
    """Rather than more of the map. A cheat's first dash may lie far from the tank."""
    is_left = any(blot_on(tank, marks.blots, "cross") for tank in tanks)
    is_dashed = any(map(is_plain_dash, marks.dashes))
    is_dashed |= all(_shows_play(marks, circles, rules, UNVOUCHED) for circles in (tanks, marks.circles))
    return bool(long_strokes(marks) or (marks.circles and (is_left or is_dashed))) or _shows_play(marks, tanks, rules)


def with_map_whole(
    photos: Sequence[Marks], page: PageView, rules: HouseRules, fixes: Sequence[Told]
) -> tuple[list[Marks], Sequence[Army]]:
    """The marks, with all that was drawn before play began put into the first photo; and the armies on it."""
    whole, armies = list(photos), armies_on(photos[0], page, rules, fixes)
    for number, marks in enumerate(photos[1:], 1):
        if len(armies) > 1 and _is_a_turn(marks, whole[0].circles, rules):
            break
        if len(armies) < 2 or ((marks.circles or marks.rocks) and not has_begun(whole[0], rules)):
            whole[0] = replace(merged([whole[0], marks]), unseen=whole[0].unseen)
            whole[number] = Marks(unseen=marks.unseen)
            armies = armies_on(whole[0], page, rules, fixes) if marks.circles else armies
    if len(armies) > 1 and len(whole[0].circles) <= MOST_CIRCLES and not has_begun(whole[0], rules):
        circles, whole[0] = whole[0].circles, with_scenery_apart(whole, page, rules, fixes)
        armies = armies if whole[0].circles == circles else armies_on(whole[0], page, rules, fixes)
    return whole, armies
