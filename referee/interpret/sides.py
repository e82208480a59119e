"""Telling sides apart: by open or filled, then by ink colour, then by the end where they start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from referee.interpret.hues import DIFFERENT_HUE, colour_name, colour_of, hue_of, plain_colour_name
from referee.model.curves import Array
from referee.model.house_rules import MOST_SIDES, HouseRules
from referee.model.record import Side
from referee.model.shapes import Circle, Style

OPPOSITE_ENDS = 0.3  # of the page's length, bare between two sides that look alike
EVEN_ENDS = 0.2  # likewise, where they are the only two and equal, as across the width of a sheet
OWN_CAMP = 0.12  # of the page's length; groups this far apart need differ only half as much in colour
LEAST_WHEN_TOLD = 0.45  # of the usual evidence, when the house rules say that there is another side
HUE_SPREAD, CAMP_SPREAD = 0.035, 0.1  # how far a tank strays from its side's hue, and from its nearest comrade
LEAST_ARMY, PLAIN_STYLE = 3, 0.8  # the second is a confidence
MISFIT_OF_OTHER_STYLE = 14.0  # in squared spreads

Group = list[int]  # indices of circles


@dataclass(frozen=True)
class _Homes:
    """Where the tanks began, as shares of the page's length, and how they look."""

    places: Array
    hues: Array
    styles: list[Style]
    are_pictures: bool  # of which a busy one passes for filled
    are_vague: bool  # in style, as rings with a face or a dot in them are

    def hue(self, group: Group) -> Array:
        hue: Array = np.median(self.hues[group], axis=0)
        return hue

    def style(self, group: Group) -> Style:
        return "filled" if np.mean([self.styles[i] == "filled" for i in group]) > 0.5 else "open"

    def distances(self, first: Group, second: Group) -> Array:
        apart: Array = np.linalg.norm(self.places[first][:, None] - self.places[second], axis=2)
        return apart

    def bare_between(self, first: Group, second: Group) -> float:
        """The width of a strip across the whole page, with one group on each side of it."""
        one, other = self.places[first], self.places[second]
        return float(np.maximum(one.min(axis=0) - other.max(axis=0), other.min(axis=0) - one.max(axis=0)).max())


def _partings(homes: _Homes, group: Group) -> Iterator[tuple[Group, Group]]:
    """The ways worth trying to part a group in two: along its hues, and where its tanks stand furthest apart."""
    hues = homes.hues[group] - homes.hue(group)
    by_hue = np.array(group)[np.argsort(hues @ np.linalg.svd(hues, full_matrices=False)[2][0])].tolist()
    yield from ((by_hue[:i], by_hue[i:]) for i in range(1, len(group)))
    apart = homes.distances(group, group)
    for start in range(0, len(group), 1 + len(group) // 24):
        inside, nearest, longest = np.arange(len(group)) == start, apart[start], 0.0
        while not inside.all():  # a camp grows by its nearest neighbour, and may end before each longer step
            following = int(np.where(inside, np.inf, nearest).argmin())
            if nearest[following] > longest:
                longest = nearest[following]
                yield np.array(group)[inside].tolist(), np.array(group)[~inside].tolist()
            inside[following], nearest = True, np.minimum(nearest, apart[following])


def _evidence(homes: _Homes, parts: tuple[Group, Group], others: list[Group], rules: HouseRules) -> float:
    """That these are two sides: 1 is enough."""
    smaller, total = min(map(len, parts)), len(homes.styles)
    gap = float(homes.distances(*parts).min())
    by_colour = float(np.linalg.norm(homes.hue(parts[0]) - homes.hue(parts[1]))) / DIFFERENT_HUE
    by_colour *= (2 if gap > OWN_CAMP else 1) * (rules.sides_by in ("any", "colour"))
    by_place = rules.sides_by in ("any", "place")
    if rules.sides or rules.sides_by == "place":
        return (by_colour + by_place * gap / OPPOSITE_ENDS) * min(1, 2 * smaller * (rules.sides or 2) / total) ** 2
    # A few odd circles among many are more likely writing, punched holes or a trick of the light than a side.
    if smaller < (1 if total <= 4 else 2 if total <= 10 else 3):
        by_colour = 0
    elif others and smaller < min(4, 0.7 * min(map(len, others))):
        # Sides start equal, and a pale pen has no steady hue.
        is_one_army = 2 * smaller < sum(map(len, parts)) <= max(map(len, others))
        by_colour *= 0 if is_one_army else 0.4
    by_place &= not others or (smaller >= 3 and len(set(map(homes.style, [*parts, *others]))) == 1)
    are_even = not others and 2 * smaller == total >= 2 * LEAST_ARMY
    return max(by_colour, by_place * homes.bare_between(*parts) / (EVEN_ENDS if are_even else OPPOSITE_ENDS))


def _clarity(homes: _Homes, parts: tuple[Group, Group], rules: HouseRules) -> float:
    """Of the partings with enough evidence, the clearest is taken: it cuts no side in two."""
    first, second = parts
    apart = np.linalg.norm(homes.hues[first].mean(axis=0) - homes.hues[second].mean(axis=0)) / HUE_SPREAD
    by_colour = apart**2 * len(first) * len(second) / (len(first) + len(second)) * (rules.sides_by != "place")
    return float(by_colour + (2 * homes.distances(first, second).min() / CAMP_SPREAD) ** 2)


def _parted(homes: _Homes, groups: list[Group], rules: HouseRules) -> list[Group] | None:
    """The groups with one more, if there is evidence for it."""
    enough = LEAST_WHEN_TOLD if rules.sides else 1.0
    found = []
    for group in (group for group in groups if len(group) > 1):
        others = [other for other in groups if other is not group]
        for parts in {frozenset(min(p, key=min)): p for p in _partings(homes, group)}.values():
            if _evidence(homes, parts, others, rules) >= enough:
                found.append((_clarity(homes, parts, rules), [*others, *parts]))
    return max(found, key=lambda option: option[0])[1] if found else None


def _settled(homes: _Homes, groups: list[Group], rules: HouseRules) -> list[Group]:
    """A tank that has another side's colour, and stands among them, is theirs, though its style was misread."""

    def misfit(i: int, group: Group) -> float:
        if not (comrades := [other for other in group if other != i]):
            return 0.0
        hue = float(np.linalg.norm(homes.hues[i] - homes.hue(comrades))) / HUE_SPREAD
        place = min(float(homes.distances([i], comrades).min()) / CAMP_SPREAD, 3.0)
        other_style = rules.sides_by == "any" and homes.styles[i] != homes.style(comrades)
        return min(hue, 6.0) ** 2 + place**2 + other_style * MISFIT_OF_OTHER_STYLE * max(1, place / 1.5) ** 2

    chosen = {i: min(groups, key=lambda g: misfit(i, g) - 2 * (i in g)) for group in groups for i in group}
    return [members for group in groups if (members := [i for i in chosen if chosen[i] is group])]


def _without_strays(homes: _Homes, groups: list[Group]) -> list[Group]:
    """Once colours part the sides, a tank or two of another style, among many of their own colour, are no side."""
    for few, many in permutations(groups, 2) if len(groups) > 2 else ():
        is_among = homes.distances(few, many).min(axis=1).max() < 1.5 * OWN_CAMP
        same_pen = np.linalg.norm(homes.hue(few) - homes.hue(many)) < DIFFERENT_HUE
        if len(few) <= 2 < len(many) and is_among and same_pen and homes.style(few) != homes.style(many):
            return [group + few if group is many else group for group in groups if group is not few]
    return groups


def _even_ends(homes: _Homes) -> list[Group] | None:
    """Equal armies at opposite ends, one all of a style. They say more than styles do: scanners hollow filled tanks."""
    along = homes.places[:, np.ptp(homes.places, axis=0).argmax()]
    ends = [np.flatnonzero((along > (along.min() + along.max()) / 2) == end).tolist() for end in (False, True)]
    is_even = min(map(len, ends)) >= max(LEAST_ARMY, len(along) // 2)  # one may have been missed
    one_is_pure = homes.are_pictures or homes.are_vague or any(len({homes.styles[i] for i in e}) == 1 for e in ends)
    return ends if is_even and one_is_pure and homes.bare_between(*ends) > OPPOSITE_ENDS else None


def _groups(homes: _Homes, rules: HouseRules, most: int) -> list[Group]:
    groups = [list(range(len(homes.styles)))]
    if rules.sides_by in ("any", "style") and most > 1:
        groups = [g for style in ("open", "filled") if (g := [i for i in groups[0] if homes.styles[i] == style])]
    ends = _even_ends(homes) if len(groups) == 2 and rules.sides_by == "any" else None
    groups = ends or groups
    for _ in range(MOST_SIDES):
        more = _without_strays(homes, _parted(homes, groups, rules) or [])
        if not 0 < len(more) <= (rules.sides or most):
            break
        groups = more
    return _settled(homes, groups, rules) if rules.sides_by in ("any", "colour") and groups is not ends else groups


def _place_name(homes: _Homes, group: Group, size_mm: tuple[float, float], corners: bool) -> str:
    x, y = (homes.places[group].mean(axis=0) - homes.places.mean(axis=0)) * max(size_mm) / np.array(size_mm)
    across, down = "left" if x < 0 else "right", "top" if y < 0 else "bottom"
    return f"{down}-{across}" if corners else across if abs(x) > abs(y) else down


def _ids(styles: list[str], colours: list[str], *places: list[str]) -> list[str]:
    """By the first kind of name that tells them all apart."""
    paired = [
        [c if colours.count(c) == 1 else f"{c}-{word}" for c, word in zip(colours, words, strict=True)]
        for words in (styles, *places)
        if len(set(colours)) > 1
    ]
    letters = [f"side-{letter}" for letter in "abcd"[: len(styles)]]
    return next(ids for ids in (styles, colours, *paired, *places, letters) if len(set(ids)) == len(ids))


def _styles(homes: _Homes, groups: list[Group]) -> list[Style]:
    """Against a side with no filled tank, one with a third of them is the filled one, though the rest look open."""
    filled = [np.mean([homes.styles[i] == "filled" for i in group]) for group in groups]
    if len(groups) == 2 and (homes.are_pictures or min(filled) == 0) and np.ptp(filled) > 1 / 3:
        return ["filled" if share > min(filled) else "open" for share in filled]
    return [homes.style(group) for group in groups]


def sides_of(
    circles: Sequence[Circle], size_mm: tuple[float, float], rules: HouseRules, most: int = MOST_SIDES
) -> list[tuple[Side, list[Circle]]]:
    """The sides, each with the circles where its tanks began."""
    homes = _Homes(
        np.array([circle.centre_mm for circle in circles]) / max(size_mm),
        np.array([hue_of(circle.colour) for circle in circles]),
        [circle.style for circle in circles],
        2 * sum(circle.is_round for circle in circles) < len(circles),
        bool(np.median([circle.style_confidence for circle in circles]) < PLAIN_STYLE),
    )
    groups = sorted(_groups(homes, rules, most), key=lambda group: homes.places[group, 1].mean())
    styles = _styles(homes, groups)
    groups = [group for style in ("open", "filled") for group, own in zip(groups, styles, strict=True) if own == style]
    members = [[circles[i] for i in group] for group in groups]
    colours = [colour_name(colour_of(group)) for group in members]
    if all(np.linalg.norm(homes.hue(group) - homes.hue(groups[0])) < HUE_SPREAD for group in groups):
        colours = colours[:1] * len(groups)  # one pen, whose hue may lie on the border between two names
    are_plain = all(plain_colour_name(colour_of(group)) for group in members)
    are_called_so = any(name.casefold() in colours for name in rules.turn_order)
    in_colour = len(set(colours)) == len(groups) > 1 and (are_plain or are_called_so)
    places = ([_place_name(homes, group, size_mm, corners) for group in groups] for corners in (False, True))
    styles = _styles(homes, groups)
    ids = _ids(list(styles), colours, *places)
    sides = []
    for side_id, style, colour, own in zip(ids, styles, colours, members, strict=True):
        name = (colour if in_colour else side_id.replace("-", " ")).capitalize()
        code = "#" + "".join(f"{round(255 * part):02x}" for part in colour_of(own))
        sides.append((Side(id=side_id, name=name, style=style, colour=code), own))
    return sides
