"""Telling sides apart: by open or filled, then by ink colour, then by the end where they start."""

import colorsys
from collections.abc import Sequence

import numpy as np

from referee.curves import Array
from referee.house_rules import HouseRules
from referee.record import Side
from referee.shapes import Circle, Colour

DIFFERENT_HUE = 0.085  # in `hue_of`; one pen under changing light stays within about half of this
OPPOSITE_ENDS = 0.3  # of the page's length, bare between two sides that look alike
HUE_NAMES = (
    (0.04, "red"),
    (0.12, "orange"),
    (0.2, "yellow"),
    (0.5, "green"),
    (0.72, "blue"),
    (0.9, "purple"),
    (1, "red"),
)


def hue_of(colour: Colour) -> Array:
    """How the ink's absorption is shared among red, green and blue: the same for a faint line as for a heavy one."""
    absorbed = 1 - np.clip(colour, 0, 0.98)
    share: Array = absorbed / absorbed.sum()
    return share


def hue_distance(first: Colour, second: Colour) -> float:
    return float(np.linalg.norm(hue_of(first) - hue_of(second)))


def alike(first: Circle, second: Circle) -> bool:
    return first.style == second.style and hue_distance(first.colour, second.colour) < DIFFERENT_HUE


def _colour_of(circles: Sequence[Circle]) -> Colour:
    red, green, blue = np.median([circle.colour for circle in circles], axis=0).tolist()
    return red, green, blue


def colour_name(colour: Colour) -> str:
    if hue_distance(colour, (0.1, 0.1, 0.1)) < 0.04:
        return "black"
    hue = colorsys.rgb_to_hsv(*colour)[0]
    return next(name for limit, name in HUE_NAMES if hue <= limit)


def _by_colour(circles: list[Circle], may_be_alone: bool) -> list[list[Circle]]:
    groups = [[circle] for circle in circles]
    while len(groups) > 1:
        colours = [_colour_of(group) for group in groups]
        pairs = [(hue_distance(colours[i], colours[j]), i, j) for j in range(len(groups)) for i in range(j)]
        if min(pairs)[0] > DIFFERENT_HUE:
            # One odd tank among many is more likely a trick of the light than a side of its own.
            pairs = [
                pair for pair in pairs if not may_be_alone and min(len(groups[pair[1]]), len(groups[pair[2]])) == 1
            ]
            if not pairs:
                break
        _, i, j = min(pairs)
        groups[i] += groups.pop(j)
    return groups


def _by_end(circles: list[Circle], size_mm: tuple[float, float]) -> dict[str, list[Circle]]:
    best: tuple[float, dict[str, list[Circle]]] = (OPPOSITE_ENDS, {circles[0].style: circles})
    for axis, names in ((1, ("top", "bottom")), (0, ("left", "right"))):
        ordered = sorted(circles, key=lambda circle: circle.centre_mm[axis])
        for i, gap in enumerate(np.diff([circle.centre_mm[axis] for circle in ordered]) / max(size_mm), 1):
            if gap > best[0]:
                best = gap, dict(zip(names, (ordered[:i], ordered[i:]), strict=True))
    return best[1]


def sides_of(
    homes: Sequence[Circle], size_mm: tuple[float, float], rules: HouseRules
) -> list[tuple[Side, list[Circle]]]:
    """The sides, each with the circles where its tanks began."""
    styles = [group for style in ("open", "filled") if (group := [circle for circle in homes if circle.style == style])]
    groups = [group for circles in styles for group in _by_colour(circles, len(homes) <= 4)]
    colours = [colour_name(_colour_of(group)) for group in groups]
    if len(groups) == 1:
        named = _by_end(groups[0], size_mm)
    elif len(groups) == len(styles):
        named = {group[0].style: group for group in groups}
    else:
        named = {}
        for hue, group in zip(colours, groups, strict=True):
            name = hue if colours.count(hue) == 1 else f"{hue}-{group[0].style}"
            named[name + "-again" * sum(taken.startswith(name) for taken in named)] = group
    sides = []
    for side_id, group in named.items():
        colour = _colour_of(group)
        name = colour_name(colour) if len(set(colours)) == len(named) > 1 else side_id.replace("-", " ")
        code = "#" + "".join(f"{round(255 * min(max(part, 0), 1)):02x}" for part in colour)
        sides.append((Side(id=side_id, name=name.capitalize(), style=group[0].style, colour=code), group))
    return sides
