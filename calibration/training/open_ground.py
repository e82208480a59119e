"""Windows with little in them, as most of a real sheet is. There a mark has no neighbours to vouch for it."""

from dataclasses import replace

import numpy as np

from calibration.simulator import figures, handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark, Pen, any_pen, drawn, random_pen
from calibration.simulator.manner import Manner, pens_for
from calibration.simulator.skirmish import CLOSING_GAP_SHARE
from referee.model.curves import Array, heading, interpolated, length, resampled, rotated

COMMONEST: list[figures.Figure] = ["stencil", "circle", "picture"]
FIGURES: list[figures.Figure] = [*COMMONEST * 3, "square", "square", "triangle", "turret", "emblem", "circle"]
Drawing = tuple[list[Mark], list[Mark]]  # the old marks and the new, about the origin


def _any_way(rng: Rng) -> float:
    """Often square to the sheet, as print is too."""
    return pick(rng, [any_angle(rng), rng.integers(4) * np.pi / 2 + rng.normal(0, pick(rng, [0, 0.01, 0.06]))])


def _broad_marker(rng: Rng) -> Pen:
    """Its line is nearly as wide as a pen that lies on the page, and may be as black."""
    return replace(random_pen(rng, "gel"), width_mm=rng.uniform(1.8, 2.9))


def army(rng: Rng, manner: Manner, pen: Pen, through_mm: Array) -> list[Mark]:
    figure, fill = pick(rng, FIGURES), pick(rng, [None, None, *handwriting.FILLS[1:]])
    size_mm = max(manner.tank_mm[0], rng.uniform(7, 15) * (figure == "picture"))
    own = replace(manner, figure=(figure, figure), filling=pick(rng, [None, "solid", *figures.FILLINGS]))
    step = heading(_any_way(rng)) * max(1.7 * size_mm, log_uniform(rng, 12, 42))
    astray_mm, sloppiness = pick(rng, [0, 0.7, 3]), pick(rng, [0, 0.5, 0.8, 1.3])
    places = [through_mm + n * step + rng.normal(0, astray_mm, 2) for n in range(-3, 4)]
    if rng.random() < 0.3:  # shoulder to shoulder, they look like a word
        step *= size_mm * rng.uniform(1.08, 1.4) / np.hypot(*step)
        places = [through_mm + n * step + rng.normal(0, 0.04 * size_mm, 2) for n in range(-1, rng.integers(2, 5))]
    huddled = [at + heading(any_angle(rng)) * size_mm * rng.uniform(1.05, 1.5) for at in places if rng.random() < 0.2]
    tanks = [own.tank(rng, pen, at, size_mm, fill, sloppiness) for at in places + huddled if np.abs(at).max() < 50]
    return [tank for n, tank in enumerate(tanks) if not any(tank.body.intersects(other.body) for other in tanks[:n])]


def _rocks(rng: Rng, pen: Pen, clear_of: list[Mark]) -> list[Mark]:
    fills, count = (*handwriting.ROCK_FILLS, "shaded", "shaded"), pick(rng, [0, 1, 1, 2])
    rocks: list[Mark] = []
    for at in rng.uniform(-30, 30, (count, 2)):
        size_mm, is_sketched = log_uniform(rng, 14, 60), rng.random() < 0.45
        sketched = [handwriting.rock(rng, pen, at, size_mm, pick(rng, fills))] if is_sketched else []
        parts = sketched or figures.rock(rng, pen, at, size_mm)
        rocks += parts * all(parts[0].body.distance(mark.body) > 3 for mark in clear_of)
    return rocks


def _crescent(rng: Rng, pen: Pen, at_mm: Array) -> Mark:
    """Its bay is walled in on three sides, and is no part of it."""
    arc = heading(np.linspace(-1, 1, pick(rng, [5, 9, 40])) * rng.uniform(0.9, 1.9))
    bay = arc - (arc - arc[0]) * (rng.uniform(0.2, 0.7), 0)
    path = np.vstack([arc, bay[-2::-1]]) * log_uniform(rng, 8, 22) * (rng.uniform(0.7, 1.6), 1)
    return drawn(rng, "rock", pen, [handwriting.shaky(rng, rotated(path, any_angle(rng)) + at_mm, 0.1)])


def rocky_ground(rng: Rng, manner: Manner) -> Drawing:
    """Rocks of every make, a few tanks of the same pens to tell them from, and shots that end in them or go on."""
    pens, bodies, shots = pens_for(rng, manner), list[Mark](), list[Mark]()
    if rng.random() < 0.3:
        bodies.append(_crescent(rng, pens[0], rng.uniform(-15, 15, 2)))
    for at in rng.uniform(-24, 24, (4, 2)):
        parts = figures.rock(rng, pick(rng, pens), at, log_uniform(rng, max(13, 2 * manner.tank_mm[0]), 48))
        bodies += parts * all(parts[0].body.distance(other.body) > 2 for other in bodies)
    for _ in range(pick(rng, [0, 0, 1, 2])):
        shot = replace(manner, ruler_share=0.6).flick(rng, pick(rng, pens), log_uniform(rng, 40, 150))
        path = rotated(shot.lines[0].path_mm, _any_way(rng))
        there = pick(rng, [-1, int(rng.integers(len(path) // 2, len(path)))])
        shot.lines[0].path_mm = path - path[there] + pick(rng, bodies).centre_mm + rng.normal(0, 4, 2)
        shots.append(shot)
    tanks = army(rng, manner, pens[0], rng.uniform(-25, 25, 2))
    bodies += [tank for tank in tanks if all(tank.body.distance(rock.body) > 2 for rock in bodies)]
    return (bodies, shots) if shots and rng.random() < 0.5 else ([], bodies + shots)


def home_row(rng: Rng, manner: Manner) -> Drawing:
    """Part of a map: an army, and now and then a rock or a name."""
    pen = pens_for(rng, manner)[0]
    tanks = army(rng, manner, pen, rng.uniform(-12, 12, 2))
    words = [manner.word(rng, pen, rng.uniform(-30, 20, 2), _any_way(rng)) for _ in range(pick(rng, [0, 1, 2]))]
    words = [word for word in words if not any(_overlap(word, tank) for tank in tanks)]
    return [], tanks + _rocks(rng, pen, tanks) + words


def _overlap(one: Mark, other: Mark) -> bool:
    (low, high), (other_low, other_high) = one.bounds_mm, other.bounds_mm
    return bool((low < other_high + 2).all() and (other_low < high + 2).all())


def _along(rng: Rng, manner: Manner, shot: Mark, pen: Pen) -> Mark:
    """An earlier shot that this one all but retraces, or slowly leaves, as a second try or return fire does."""
    path = shot.lines[0].path_mm
    middle = path[np.hypot(*path.T).argmin()]
    earlier = manner.flick(rng, pen, length(path))
    own = interpolated(path, np.linspace(0, 1, len(path)), np.linspace(0, 1, len(earlier.lines[0].path_mm)))
    own = middle + rng.normal(0, 0.35, 2) + rotated(own - middle, rng.normal(0, pick(rng, [0.015, 0.06])))
    earlier.lines[0].path_mm = own[:: pick(rng, [1, -1])]
    return earlier


def dashes_along(rng: Rng, manner: Manner, pen: Pen, route: Array, usual_mm: float) -> list[Mark]:
    """`route` has four points to a mm."""
    dashes, at = [], 0
    while (stop := at + round(4 * usual_mm * rng.uniform(0.8, 1.2))) < len(route):
        dashes.append(manner.dash(rng, pen, route[at:stop]))
        gap_mm = rng.uniform(0.3, 0.9) if rng.random() < CLOSING_GAP_SHARE else rng.uniform(0.5, 4) + pen.width_mm
        at = stop + round(4 * gap_mm)
    return dashes


def slow_lines(rng: Rng, manner: Manner) -> Drawing:
    """Lines from a tank to a new one, which curve, waver and do not fade. To the eye they are shots."""
    pens = pens_for(rng, manner)
    old, new = _rocks(rng, pens[1], [])[: pick(rng, [0, 1])], list[Mark]()
    for _ in range(pick(rng, [1, 2, 3])):
        pen, fill, size_mm = pick(rng, pens), pick(rng, [None, None, *handwriting.FILLS]), manner.tank_mm[0]
        route = handwriting.route(rng, np.zeros(2), _any_way(rng), size_mm + log_uniform(rng, 20, 110), 0.03)
        route += rng.uniform(-20, 20, 2) - route[rng.integers(len(route))]
        start, end = (manner.tank(rng, pen, at, size_mm, fill, 0.8) for at in route[[0, -1]])
        if any(tank.body.distance(mark.body) < 2 for tank in (start, end) for mark in old + new if mark.kind != "shot"):
            continue
        rim, period_mm = round(2 * size_mm + rng.uniform(0, 4)), log_uniform(rng, 2.5, 25)
        path = handwriting.shaky(rng, route[rim:-rim], rng.uniform(0.1, 0.4 + period_mm / 15), period_mm)
        if rng.random() < 0.4:  # as a mouse or a finger draws it
            path = resampled(resampled(path, period_mm), 0.25)
        old.append(start)
        new += [drawn(rng, "shot", pen, [path]), end]
    return old, new


def trails(rng: Rng, manner: Manner) -> Drawing:
    """Honest dashes and stretched ones, over older shots, along them and across one another."""
    pens, old, new = pens_for(rng, manner), list[Mark](), list[Mark]()
    for _ in range(pick(rng, [0, 1, 4])):
        old.append(shot := manner.flick(rng, pick(rng, [*pens * 3, _broad_marker(rng)]), 120))
        shot.lines[0].path_mm = rotated(shot.lines[0].path_mm - (50, rng.uniform(-25, 25)), any_angle(rng))
    for _ in range(rng.integers(4, 8)):
        route = handwriting.route(rng, np.zeros(2), any_angle(rng), rng.uniform(30, 70), manner.winding)
        route += rng.uniform(-22, 22, 2) - route[len(route) // 2]
        if (shots := [mark for mark in old if mark.kind == "shot"]) and rng.random() < 0.3:  # along the line of fire
            line = resampled(pick(rng, shots).lines[0].path_mm, 0.25)[rng.integers(60, 200) :][: len(route)]
            first, last = rng.normal(0, 0.5, (2, 2))
            route = line[:: pick(rng, [1, -1])] + np.linspace(first, last, len(line))
        usual_mm = rng.uniform(8, 15) if rng.random() < 0.3 else manner.dash_mm * rng.uniform(0.85, 1.2)
        pick(rng, [old, new, new, new]).extend(dashes_along(rng, manner, pick(rng, pens), route, usual_mm))
    return ([], old + new) if rng.random() < 0.2 else (old, new)


def crossing(rng: Rng, manner: Manner) -> Drawing:
    """Shots on their way, whose ends may be far out of sight, and a trail of dashes of any length."""
    pens = pens_for(rng, manner)
    old = army(rng, manner, pens[0], rng.uniform(-25, 25, 2))[: pick(rng, [1, 1, 7])]
    old += _rocks(rng, pens[1], old)
    new, manner = list[Mark](), replace(manner, ruler_share=0.5)
    for _ in range(pick(rng, [1, 1, 2, 3])):
        shot = manner.flick(rng, pick(rng, [*pens, any_pen(rng), _broad_marker(rng)]), log_uniform(rng, 40, 230))
        path = rotated(shot.lines[0].path_mm, _any_way(rng))
        through_mm = pick(rng, [rng.uniform(-15, 15, 2), pick(rng, old).centre_mm + rng.normal(0, 1, 2)])
        shot.lines[0].path_mm = path + through_mm - path[rng.integers(len(path))]
        new.append(shot)
    old += [_along(rng, manner, shot, pick(rng, [shot.pen, *pens])) for shot in new * 2 if rng.random() < 0.3]
    route = handwriting.route(rng, rng.uniform(-20, 20, 2), _any_way(rng), 90, pick(rng, [0, 0.05]))
    new += dashes_along(rng, manner, pens[0], route, log_uniform(rng, 3.5, 15))[: pick(rng, [0, 3, 5])]
    earlier = int(rng.integers(len(new)) * (rng.random() < 0.3))
    return ([], old + new) if rng.random() < 0.35 else (old + new[:earlier], new[earlier:])
