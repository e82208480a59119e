"""Where each tank's label goes on a picture of the page, so that it covers no tank and no other label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from referee.model.curves import Array
from referee.model.record import Point, Tank, point

RING_MM = 1.8  # from a tank's ink to the ring that is drawn round it
WAYS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)])  # the clearest first
FURTHER_MM = (0.0, 3.0, 6.0)  # for a tank that is hemmed in
COST_OF_A_LABEL = 0.3  # covering one, against covering as much of a tank


@dataclass(frozen=True)
class Label:
    middle_mm: Point
    way: Point  # from its tank: -1, 0 or 1 along each axis
    nearest_mm: Point  # the middle of its edge, or its corner, that faces the tank


def _overlaps(middles: Array, half: Array, others: Array, their_halves: Array) -> Array:
    """The area that a box at each of the `middles` shares with the others."""
    low = np.maximum(middles[:, None] - half, others - their_halves)
    high = np.minimum(middles[:, None] + half, others + their_halves)
    return np.asarray(np.maximum(high - low, 0).prod(axis=2).sum(axis=1))


def placed(tanks: Sequence[Tank], sizes_mm: Sequence[Point], page_mm: Point) -> list[Label]:
    """A label of each size, beside each tank."""
    centres = np.array([tank.at_mm for tank in tanks]).reshape(-1, 2)
    radii, half_page = np.array([[tank.diameter_mm / 2] for tank in tanks]), np.array([page_mm]) / 2
    ways, further = np.tile(WAYS, (len(FURTHER_MM), 1)), np.repeat(FURTHER_MM, len(WAYS))[:, None]
    halves, labels = np.array(sizes_mm).reshape(-1, 2) / 2, list[Label]()
    for centre, radius, half in zip(centres, radii, halves, strict=True):
        nearest = centre + ways / np.linalg.norm(ways, axis=1, keepdims=True) * (radius + RING_MM + further)
        middles = nearest + ways * half
        taken = np.array([label.middle_mm for label in labels]).reshape(-1, 2)
        costs = (
            _overlaps(middles, half, centres, radii)
            + COST_OF_A_LABEL * _overlaps(middles, half, taken, halves[: len(labels)])
            - _overlaps(middles, half, half_page, half_page)
        )
        best = int(costs.round(2).argmin())
        labels.append(Label(point(middles[best]), point(ways[best]), point(nearest[best])))
    return labels
