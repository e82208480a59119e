"""Tanks and dots, decoded from what the network's cells say of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from referee.model.curves import Array
from referee.model.shapes import DOT_MM, Circle, Dash
from referee.runtime.networks import chances
from referee.vision.ink import objects
from referee.vision.ink.segment import Layers

# Weak candidates are passed on, since the story cannot choose a mark that was never proposed. On a first photo,
# even a very weak one may be vouched for by its army.
LEAST_CHANCE, LEAST_ON_A_MAP = 0.15, 0.06
SAME_TANK = 0.9  # of a radius, between two middles; tanks that touch are two radii apart
SAME_DOT_MM = 1.5
LEAST_DOT = 0.3  # a chance: the story gains by any dash that it can use


@dataclass(frozen=True, eq=False)
class _Group:
    """The cells that describe one object."""

    chance: float
    middle_mm: Array
    mean: Array  # of each plane


def _groups(layers: Layers, plane: int, offsets: slice, reach_mm: Callable[[Array], float]) -> Iterator[_Group]:
    """Likeliest first. Cells belong together where the middles that they point to agree."""
    cells_mm, said = layers.descriptions
    scores, middles = chances(said[:, plane]), cells_mm + said[:, offsets]
    least = LEAST_CHANCE if layers.has_history else LEAST_ON_A_MAP
    is_free = scores > least / 3
    for first in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > least)]:
        if is_free[first]:
            own = is_free & (np.hypot(*(middles - middles[first]).T) < reach_mm(said[first]))
            is_free &= ~own
            weights = scores[own] ** 2 / (scores[own] ** 2).sum()
            yield _Group(float(scores[first]), weights @ middles[own], weights @ said[own])


def _radii_mm(said: Array) -> Array:
    radii: Array = np.exp(said[objects.LOG_RADII])
    return radii


def detect_tanks(layers: Layers) -> list[Circle]:
    """Every tank that the network proposes, roughly outlined, likeliest first."""
    tanks = []
    for group in _groups(layers, objects.TANK, objects.TANK_MIDDLE, lambda said: SAME_TANK * _radii_mm(said).mean()):
        edge = group.middle_mm + objects.RAYS * _radii_mm(group.mean)[:, None]
        filled, round_ = chances(group.mean[[objects.FILLED, objects.ROUND]]).tolist()
        tanks.append(
            Circle(
                0,
                edge,
                np.full(len(edge), 0.3),
                "filled" if filled > 0.5 else "open",
                confidence=group.chance,
                style_confidence=group.chance * max(filled, 1 - filled),
                is_round=round_ > 0.5,
            )
        )
    return tanks


def detect_dots(layers: Layers) -> list[Dash]:
    """Every dash that the network proposes and that is too short to have a line to follow."""
    groups = _groups(layers, objects.DASH, objects.DASH_MIDDLE, lambda _: SAME_DOT_MM)
    return [
        Dash(group.middle_mm + np.outer([-0.1, 0, 0.1], (1, 0)), confidence=group.chance)
        for group in groups
        if objects.LENGTH_UNIT_MM * group.mean[objects.DASH_LENGTH] < DOT_MM and group.chance > LEAST_DOT
    ]
