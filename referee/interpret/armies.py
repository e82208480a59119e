"""The sides of a game, how each one's tanks look, and where they set up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from referee.interpret.hues import DIFFERENT_HUE, colour_of, hue_distance
from referee.interpret.ink import long_strokes
from referee.interpret.places import SURE_CIRCLE, Place, drawn_places
from referee.interpret.sides import sides_of
from referee.model.curves import Array, unit
from referee.model.house_rules import HouseRules
from referee.model.record import Side
from referee.model.shapes import Circle, Colour, Marks, PageView

COST_OF_OTHER_STYLE, COST_OF_OTHER_HUE, COST_OF_OTHER_CAMP = 4.5, 3.0, 7.0
MORE_FOR_PLAIN_STYLE, PLAIN_STYLE = 12.0, (0.55, 0.85)  # in the first photo, where a trail says much less
STEADY_SHARES = 0.5, 0.8  # of an army's tanks that have its style
HOME_ROW_MM, COST_PER_MM_FROM_HOME, MOST_FOR_HOME = 5.0, 0.3, 12.0  # within the first of its row, a home is free
ROW_DEPTH_MM = 4.0  # tanks that were meant to stand in a row stray so far from it
COST_OF_ANY_HOME, COST_PER_MM_OF_RETREAT = 2.0, 0.06
OPPOSED = 0.25  # of the page's length, between the home rows of a game
USUAL_ARMY = 5
HOME_ROW = 5  # of the rearmost circles
SMALLEST_SHARE = 0.12  # of the circles on a played sheet, for a third side

Grouping = list[tuple[Side, list[Circle]]]


@dataclass(frozen=True, eq=False)
class Army:
    side: Side
    colour: Colour
    circles: Sequence[Circle]  # those that it was told from the others by
    rearward: Array  # the way from the middle of the battle to its own end
    home_mm: float | None  # how far that way its tanks began, if that is in view
    scatter: float = 1.0  # how many times deeper than a row they stood

    @cached_property
    def steadiness(self) -> float:
        """How far its style can be trusted, from 0 to 1. A scanner may hollow most of its filled tanks."""
        own = [circle.style == self.side.style for circle in self.circles] or [True]
        return float(np.interp(np.mean(own), STEADY_SHARES, (0, 1)))

    def cost_of_retreat(self, start: Circle, end: Circle) -> float:
        """Tanks mostly advance, and little else tells which way a trail runs."""
        return COST_PER_MM_OF_RETREAT * float((end.centre_mm - start.centre_mm) @ self.rearward)

    def cost_of_home(self, circle: Circle) -> float:
        """Of a tank having begun there, on a sheet where play has since moved on."""
        if self.home_mm is None:
            return COST_OF_ANY_HOME
        away_mm = abs(float(circle.centre_mm @ self.rearward) - self.home_mm) / self.scatter - HOME_ROW_MM
        return float(np.clip(COST_PER_MM_FROM_HOME * away_mm, 0, MOST_FOR_HOME))


def costs_of_looks(place: Place, armies: Sequence[Army], is_map: bool, rules: HouseRules) -> list[float]:
    """Of its being each army's. The likeliest costs nothing."""
    circle = place.circle
    if place.given_side or not place.drawn or not armies:
        return [0.0] * len(armies)
    if is_map and any(circle in army.circles for army in armies):
        return [(COST_OF_OTHER_CAMP + army.cost_of_home(circle)) * (circle not in army.circles) for army in armies]
    hues = np.array([hue_distance(circle.colour, army.colour) for army in armies]) / DIFFERENT_HUE
    costs = COST_OF_OTHER_HUE * np.clip(hues - hues.min() - 0.2, 0, 1) * (rules.sides_by in ("any", "colour"))
    if rules.sides_by in ("any", "style"):
        plainness = 0 if place.photo else np.interp(circle.style_confidence, PLAIN_STYLE, (0, 1))
        other = COST_OF_OTHER_STYLE + MORE_FOR_PLAIN_STYLE * plainness
        costs += [other * army.steadiness * (circle.style != army.side.style) for army in armies]
    return list((costs - costs.min()).tolist())


def are_opposed(armies: Sequence[Army], page: PageView, has_begun: bool) -> bool:
    """Whether they set up at different ends of the sheet, as the sides of a game do and mere circles do not."""
    if len(armies) < 2 or not all(army.circles for army in armies):
        return False
    rows = [np.median([circle.centre_mm for circle in army.circles], axis=0) for army in armies]
    apart_mm = max(float(np.hypot(*(first - second))) for first, second in combinations(rows, 2))
    return apart_mm > OPPOSED * min(page.warp.size_mm) / (1 + has_begun)  # play draws them together


def _is_convincing(grouping: Grouping) -> bool:
    """Stray colours and loose fills part a played sheet's many circles too easily."""
    total = sum(len(circles) for _, circles in grouping)
    return all(len(circles) >= SMALLEST_SHARE * total for _, circles in grouping) and all(
        one.style != other.style or hue_distance(colour_of(first), colour_of(second)) > 1.5 * DIFFERENT_HUE
        for (one, first), (other, second) in combinations(grouping, 2)
    )


def _played_grouping(circles: list[Circle], page: PageView, rules: HouseRules) -> Grouping:
    size_mm = page.warp.size_mm
    grouping = sides_of(circles, size_mm, rules)
    while len(grouping) > 1 + page.edges_found and not rules.sides and not _is_convincing(grouping):
        if len(grouping) == 2 and grouping[0][0].style != grouping[1][0].style:
            break  # in part of a sheet, one filled circle among many open ones may well be the enemy
        grouping = sides_of(circles, size_mm, rules, most=len(grouping) - 1)
    if len(grouping) == 1 and page.edges_found:  # they draw alike, and have met in the middle
        axis = int(np.argmax(size_mm))
        outer = [circle for circle in circles if abs(circle.centre_mm[axis] / size_mm[axis] - 0.5) > OPPOSED]
        return by_ends if outer and len(by_ends := sides_of(outer, size_mm, rules)) == 2 else grouping
    return grouping


def _line_of_fire(marks: Marks) -> Array:
    """The way in which strokes leave the photo: with one side in view, toward the enemy."""
    ways = (way for stroke in long_strokes(marks) for way in (stroke, stroke.reversed()))
    leaving = [way.path_mm[-1] - way.path_mm[0] for way in ways if way.ends[1].cut_off and not way.ends[0].cut_off]
    return unit(np.sum([np.zeros(2), *(way for way in leaving if np.hypot(*way) > 0)], axis=0))


def armies_of(marks: Marks, page: PageView, has_begun: bool, rules: HouseRules) -> list[Army]:
    """From the first photo's circles that are plain to see."""
    plain = [place for place in drawn_places([marks]) if place.circle.confidence >= SURE_CIRCLE]
    clean = [place for place in plain if place.wreck_cost is None or place.wreck_cost > 1]
    if not (circles := [place.circle for place in (clean if len(clean) > HOME_ROW else plain)]):
        return []
    size_mm, armies = np.array(page.warp.size_mm), []
    grouping = _played_grouping(circles, page, rules) if has_begun else sides_of(circles, page.warp.size_mm, rules)
    middles = [np.mean([circle.centre_mm for circle in own], axis=0) for _, own in grouping]
    for (side, own), middle in zip(grouping, middles, strict=True):
        away = middle - (np.mean(middles, axis=0) if len(grouping) > 1 else size_mm / 2)
        axis = int(np.argmax(np.abs(away) * size_mm ** (2 if len(grouping) < 3 else 0)))  # two play the long way
        rearward = np.eye(2)[axis] * (1 if away[axis] > 0 else -1)
        homes = min(HOME_ROW, max(1 + len(own) // 2, len(own) - len(marks.dashes) // 2))  # a move has two dashes or so
        rearmost = np.sort([circle.centre_mm @ rearward for circle in own])[-homes:]
        home_mm: float | None = float(np.median(rearmost))
        row = np.sort([place.circle.centre_mm @ rearward for place in plain])[-homes:]  # with its wrecks
        astray_mm = np.sort(np.abs(row - np.median(row)))[-2:][0]  # one may have been missed
        if not page.edges_found and len(grouping) == 1:
            rearward, home_mm = -_line_of_fire(marks), None
        armies.append(Army(side, colour_of(own), own, rearward, home_mm, max(1.0, astray_mm / ROW_DEPTH_MM)))
    return armies
