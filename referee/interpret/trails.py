"""Dashes into trails: which dash follows which, from which circle to which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array, unit
from referee.model.shapes import Circle, Dash

# A link's cost is in rough log-odds: lower is likelier.
COST_PER_MM = 0.45
COST_PER_SQUARE_RADIAN = 3.0
COST_PER_MM_OVER_A_CIRCLE = 0.6  # a trail that reaches a circle ends there
WORST_LINK = 9.0
FURTHEST_LINK_MM = 20.0


@dataclass(frozen=True, eq=False)
class Trail:
    start: Circle | None
    dashes: tuple[Dash, ...]  # each drawn in the trail's direction
    end: Circle | None

    def reversed(self) -> "Trail":
        return Trail(
            self.end, tuple(replace(dash, path_mm=dash.path_mm[::-1]) for dash in self.dashes[::-1]), self.start
        )

    @property
    def gaps(self) -> list[Array]:
        """The two ends of each stretch of bare paper, from the first circle to the last."""
        pieces: list[BaseGeometry] = [shapely.MultiPoint(dash.path_mm[[0, -1]]) for dash in self.dashes]
        pieces = [*([self.start.area] if self.start else []), *pieces, *([self.end.area] if self.end else [])]
        return (
            [shapely.get_coordinates(line) for line in shapely.shortest_line(pieces[:-1], pieces[1:])]
            if pieces[1:]
            else []
        )


def _bend(first: Array, second: Array) -> Array:
    """The square of the angle between each pair of directions."""
    bend: Array = np.arccos(np.clip((first * second).sum(axis=-1), -1, 1)) ** 2
    return bend


def _ends(dashes: Sequence[Dash]) -> tuple[Array, Array]:
    """Each dash's two ends, and the way that each points. Ends 2i and 2i + 1 are dash i's."""
    tips = np.array([dash.path_mm[[0, -1]] for dash in dashes]).reshape(-1, 2)
    inner = np.array([dash.path_mm[[len(dash.path_mm) * 2 // 3, (len(dash.path_mm) - 1) // 3]] for dash in dashes])
    return tips, unit(tips - inner.reshape(-1, 2))


def _links(dashes: Sequence[Dash], circles: Mapping[Circle, float]) -> list[tuple[float, int, int | Circle]]:
    tips, ways = _ends(dashes)
    apart = np.linalg.norm(tips[:, None] - tips[None], axis=2)
    a, b = np.nonzero(np.triu(apart < FURTHEST_LINK_MM))
    across = unit(tips[b] - tips[a] + 1.5 * (ways[a] - ways[b]))  # a short gap says little about direction
    costs = COST_PER_MM * apart[a, b] + COST_PER_SQUARE_RADIAN * (_bend(ways[a], across) + _bend(-ways[b], across))
    a, b, costs = (values[(a // 2 != b // 2) & (costs < WORST_LINK)] for values in (a, b, costs))
    near = {c: np.flatnonzero(np.hypot(*(tips - c.centre_mm).T) < FURTHEST_LINK_MM) for c in circles}
    discs = shapely.union_all([circle.area for circle, ends in near.items() if len(ends)])
    over = shapely.length(shapely.intersection(shapely.linestrings(np.stack([tips[a], tips[b]], axis=1)), discs))
    links: list[tuple[float, int, int | Circle]] = [
        *zip((costs + COST_PER_MM_OVER_A_CIRCLE * over).tolist(), a.tolist(), b.tolist(), strict=True)
    ]
    for circle, ends in near.items():
        if len(ends):
            gaps = shapely.distance(circle.area.exterior, shapely.points(tips[ends]))
            toward = unit(circle.centre_mm - tips[ends] + 0.7 * ways[ends])
            costs = COST_PER_MM * gaps + COST_PER_SQUARE_RADIAN * _bend(ways[ends], toward) + circles[circle]
            links += [(cost, end, circle) for cost, end in zip(costs.tolist(), ends.tolist(), strict=True)]
    return sorted((link for link in links if link[0] < WORST_LINK), key=lambda link: link[0])


def trails_of(dashes: Sequence[Dash], circles: Mapping[Circle, float], capacity: Mapping[Circle, int]) -> list[Trail]:
    """`circles` gives the extra cost of ending at each, and `capacity` how many trails may."""
    if not dashes:
        return []
    joined: dict[int, int | Circle] = {}
    room = dict(capacity)

    def far_end(end: int) -> int:
        while isinstance(following := joined.get(end ^ 1), int):
            end = following
        return end ^ 1

    for _, a, b in _links(dashes, circles):
        if a in joined:
            continue
        if isinstance(b, Circle):
            if room[b] and joined.get(far_end(a)) is not b:
                joined[a], room[b] = b, room[b] - 1
        elif b not in joined and far_end(a) != b:
            behind = joined.get(far_end(a))
            if behind is None or behind is not joined.get(far_end(b)):
                joined[a], joined[b] = b, a

    def circle_at(end: int) -> Circle | None:
        return linked if isinstance(linked := joined.get(end), Circle) else None

    trails = []
    for first in range(2 * len(dashes)):
        if not isinstance(joined.get(first), int) and first < (last := far_end(first)):
            entered = [first]
            while isinstance(following := joined.get(entered[-1] ^ 1), int):
                entered.append(following)
            chain = (
                replace(dashes[end // 2], path_mm=dashes[end // 2].path_mm[:: -1 if end % 2 else 1]) for end in entered
            )
            trails.append(Trail(circle_at(first), tuple(chain), circle_at(last)))
    return trails
