"""What it costs for a trail to go on from the tip of a dash, to another dash or to a place."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from referee.interpret.ink import HIDING_MM, Ink
from referee.interpret.places import Place
from referee.model.curves import Array, unit
from referee.model.shapes import DOT_MM, UNVOUCHED, Dash

COST_PER_BARE_MM, COST_PER_INKED_MM = 0.3, 0.15  # of a gap: the second always, and the first where it is bare
COST_OF_A_LOST_DASH = 1.7  # the most that bare paper adds to a gap
WIDE_GAP_MM, WIDE_GAP_SPARED = 10.0, 0.75  # so much of the rest of a cheat's gap is free
COST_PER_SQUARE_RADIAN = 4.5
COST_OF_A_CORNER, WIDEST_CORNER_MM = 1.3, 6.5  # however sharp; and its gap, or half that at a circle
COST_PER_MM_OVER_A_CIRCLE = 0.3  # a trail that reaches a circle ends there
PLAIN_DASH = 0.85  # of confidence; scraps of ruling pass for dashes, but faintly
WHOLE_DASH_MM = 3.0  # a shorter one may be a scrap of something else
WORST_LINK, LOOSE_LINK = 9.0, 3.2  # a dash's tip with no link as good as the second may be where a trail ends
FURTHEST_LINK_MM = 20.0, 45.0  # in an honest trail, and in a cheat's


def is_plain_dash(dash: Dash) -> bool:
    return dash.confidence > PLAIN_DASH and dash.length_mm > WHOLE_DASH_MM


def _bend(first: Array, second: Array) -> Array:
    """The square of the angle between each pair of directions."""
    bend: Array = np.arccos(np.clip((first * second).sum(axis=-1), -1, 1)) ** 2
    return bend


class Links:
    """Of one photo's dashes. Tips 2i and 2i + 1 are dash i's."""

    def __init__(self, dashes: Sequence[Dash], places: Sequence[Place], ink: Ink, photo: int) -> None:
        self._ink, self._photo = ink, photo
        self.tips = np.array([dash.path_mm[[0, -1]] for dash in dashes]).reshape(-1, 2)
        inner = np.array([dash.path_mm[[len(dash.path_mm) * 2 // 3, (len(dash.path_mm) - 1) // 3]] for dash in dashes])
        self.outward = unit(self.tips - inner.reshape(-1, 2))
        self._link_all(places, *np.zeros((2, len(self.tips)), bool))
        loose = np.array([self.is_loose(tip) for tip in range(len(self.tips))])
        is_likely = np.repeat([dash.confidence > UNVOUCHED and dash.length_mm > DOT_MM for dash in dashes], 2)
        is_plain = np.repeat([bool(photo) and is_plain_dash(dash) for dash in dashes], 2)
        if (loose & is_likely).any():
            self._link_all(places, loose & is_likely, loose & is_plain)

    def _link_all(self, places: Sequence[Place], may_turn: Array, may_be_wide: Array) -> None:
        """A dash that leads to nothing may turn a corner. A plain new one may be a cheat's, with a wide gap."""
        self._may_turn, self._may_be_wide = may_turn, may_be_wide
        self._reach_mm = np.take(FURTHEST_LINK_MM, may_be_wide.astype(int))
        self.to_tips: dict[int, list[tuple[float, int]]] = defaultdict(list)
        self.to_places: dict[int, list[tuple[float, Place]]] = defaultdict(list)
        self._link_tips(shapely.STRtree([place.circle.area for place in places if place.drawn]))
        self.link_places(places)

    def _gap_cost(self, starts: Array, ends: Array, may_be_wide: Array) -> Array:
        """A dash is easily lost under other ink, and hardly ever on bare paper."""
        gaps_mm = np.hypot(*(ends - starts).T)
        bare_mm, wide = gaps_mm.copy(), gaps_mm > WHOLE_DASH_MM + 1
        bare_mm[wide] = self._ink.bare_mm(starts[wide], ends[wide], self._photo) + 2 * HIDING_MM  # its ends are ink too
        is_a_cheats = may_be_wide & (gaps_mm - bare_mm < WHOLE_DASH_MM)
        gaps_mm -= is_a_cheats * WIDE_GAP_SPARED * np.maximum(bare_mm - WIDE_GAP_MM, 0)
        costs: Array = COST_PER_INKED_MM * gaps_mm + np.minimum(COST_PER_BARE_MM * bare_mm, COST_OF_A_LOST_DASH)
        return costs

    def _link_tips(self, circles: shapely.STRtree) -> None:
        tips, ways, points = self.tips, self.outward, np.asarray(shapely.points(self.tips))
        a, b = shapely.STRtree(points).query(points, "dwithin", self._reach_mm)
        a, b = (ends[np.hypot(*(tips[a] - tips[b]).T) <= self._reach_mm[b]] for ends in (a, b))
        across = unit(tips[b] - tips[a] + 1.5 * (ways[a] - ways[b]))  # a short gap says little about direction
        costs = COST_PER_SQUARE_RADIAN * (_bend(ways[a], across) + _bend(-ways[b], across))
        is_a_corner = self._may_turn[a] & self._may_turn[b] & (np.hypot(*(tips[b] - tips[a]).T) < WIDEST_CORNER_MM)
        costs[is_a_corner] = costs[is_a_corner].clip(max=COST_OF_A_CORNER)
        a, b, costs = (values[(a // 2 < b // 2) & (costs < WORST_LINK - 2)] for values in (a, b, costs))
        costs += self._gap_cost(tips[a], tips[b], self._may_be_wide[a] & self._may_be_wide[b])
        lines = np.asarray(shapely.linestrings(np.stack([tips[a], tips[b]], axis=1)))
        line, circle = circles.query(lines, "intersects")
        over_mm = shapely.length(shapely.intersection(lines[line], circles.geometries[circle]))
        np.add.at(costs, line, COST_PER_MM_OVER_A_CIRCLE * over_mm)
        for cost, first, second in sorted(zip(costs.tolist(), a.tolist(), b.tolist(), strict=True)):
            if cost < WORST_LINK:
                self.to_tips[first].append((cost, second))
                self.to_tips[second].append((cost, first))

    def link_places(self, places: Sequence[Place]) -> None:
        if not places:
            return
        centres = np.array([place.circle.centre_mm for place in places])
        radii = np.array([place.circle.diameter_mm / 2 for place in places])
        at, tip = np.nonzero(np.linalg.norm(centres[:, None] - self.tips, axis=2) - radii[:, None] < self._reach_mm)
        toward = centres[at] - self.tips[tip]
        costs = COST_PER_SQUARE_RADIAN * _bend(self.outward[tip], unit(toward + 0.7 * self.outward[tip]))
        rims = centres[at] - unit(toward) * radii[at, None]
        gaps_mm = np.hypot(*(rims - self.tips[tip]).T)
        is_a_corner = self._may_turn[tip] & (gaps_mm < WIDEST_CORNER_MM / 2)
        costs[is_a_corner] = costs[is_a_corner].clip(max=LOOSE_LINK)  # it may as well end beside that circle
        is_possible = costs + COST_PER_INKED_MM * gaps_mm < WORST_LINK
        at, tip, rims, costs = (values[is_possible] for values in (at, tip, rims, costs))
        costs += self._gap_cost(self.tips[tip], rims, self._may_be_wide[tip])
        for cost, place, end in zip(costs.tolist(), at.tolist(), tip.tolist(), strict=True):
            if cost < WORST_LINK:
                self.to_places[end].append((cost, places[place]))

    def by_place(self) -> dict[Place, list[tuple[float, int]]]:
        tips: dict[Place, list[tuple[float, int]]] = defaultdict(list)
        for tip, links in self.to_places.items():
            for cost, place in links:
                tips[place].append((cost, tip))
        return tips

    def is_loose(self, tip: int) -> bool:
        return all(link[0] > LOOSE_LINK for link in (*self.to_tips[tip], *self.to_places[tip]))

    def may_end_at(self, tip: int) -> bool:
        """Whether it leads nowhere, or only into another trail, whose own dash leads there better."""
        onward = (link for link in self.to_tips[tip] if self.to_tips[link[1]][0][1] == tip or not self._photo)
        return all(link[0] > LOOSE_LINK for link in (*onward, *self.to_places[tip]))
