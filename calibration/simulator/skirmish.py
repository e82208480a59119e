"""A crowded corner of a game. Wrecks, smoke and near misses are rare in whole games, and here they are not."""

import numpy as np
import shapely

from calibration.simulator import handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark, Pen
from calibration.simulator.manner import Manner, pens_for
from referee.model.curves import Array, distances_along, heading, resampled, rotated, unit

EXTENT_MM = 64.0
CLOSING_GAP_SHARE = 0.25  # two dashes that all but touch must not pass for a cheat's long one


def _bodies(rng: Rng, manner: Manner, pens: list[Pen], tank_mm: float) -> list[Mark]:
    fills, bodies = (None, pick(rng, handwriting.FILLS)), list[Mark]()
    for is_rock in [True] * pick(rng, [0, 1, 1, 2]) + [False] * int(rng.integers(4, 12)):
        at, side = rng.uniform(3, EXTENT_MM - 3, 2), int(rng.integers(2))
        if is_rock:
            size = log_uniform(rng, max(8.0, 1.9 * tank_mm), 30)
            mark = handwriting.rock(rng, pens[side], at, size, pick(rng, handwriting.ROCK_FILLS))
        else:
            size = tank_mm * rng.uniform(0.85, 1.15)
            mark = manner.tank(rng, pens[side], at, size, fills[side], rng.uniform(0.4, 1.5))
        if all(mark.body.distance(other.body) > (0.2 if manner.huddled else 4) for other in bodies):
            bodies.append(mark)
    return bodies


def _trail(rng: Rng, manner: Manner, tank: Mark, tank_mm: float, to_mm: Array) -> list[Mark]:
    start, gap, dashes = tank.centre_mm, rng.uniform(*manner.gap_mm) + max(0, tank.pen.width_mm - 0.6), list[Mark]()
    share = np.linspace(0, 1, 40)[:, None]
    bow = rotated(to_mm - start, np.pi / 2) * rng.normal(0, 0.5) * share * (1 - share)
    route = resampled(start + (to_mm - start) * share + bow, 0.25)
    at, end = tank_mm / 2 + gap * rng.uniform(0.3, 1.2), float(distances_along(route)[-1]) - tank_mm / 2 - 0.5
    while at + 0.55 * manner.dash_mm < end:
        stop = min(
            end, at + (log_uniform(rng, 8, 18) if rng.random() < 0.25 else manner.dash_mm * rng.uniform(0.65, 1.35))
        )
        dashes.append(manner.dash(rng, tank.pen, route[int(at * 4) : int(stop * 4) + 1]))
        at = stop + (rng.uniform(0.3, 0.9) if rng.random() < CLOSING_GAP_SHARE else gap * rng.uniform(0.75, 1.3))
    return dashes


def _shot(rng: Rng, manner: Manner, pen: Pen, body: Mark) -> Mark:
    """From this tank, or along, beside or through this tank or rock."""
    mark, way = manner.flick(rng, pen, log_uniform(rng, 14, 150)), heading(angle := any_angle(rng))
    line, edge = mark.lines[0], shapely.get_coordinates(body.body)
    path = rotated(line.path_mm, angle)
    if body.kind != "rock" and rng.random() < 0.35:
        line.path_mm = path + edge[(edge @ way).argmax()] + way * rng.normal(0, 0.3)
    else:
        at = int(len(path) * rng.uniform(0.4, 0.99))
        side = rotated(unit(path[at] - path[at - 5]), np.pi / 2)
        clear = pick(rng, [rng.normal(0, 0.6), rng.uniform(0, 3), -rng.uniform(0, 5)])
        line.path_mm = path - path[at] + edge[(edge @ side).argmax()] + side * clear
    return mark


def _again(rng: Rng, manner: Manner, shot: Mark) -> Mark:
    """A second try from the same spot, in nearly the same direction."""
    first = shot.lines[0].path_mm
    mark = manner.flick(rng, shot.pen, float(distances_along(first)[-1]) * rng.uniform(0.8, 2))
    angle = np.arctan2(*(first[len(first) // 2] - first[0])[::-1]) + rng.normal(0, 0.05)
    mark.lines[0].path_mm = first[0] + rng.normal(0, 0.3, 2) + rotated(mark.lines[0].path_mm, float(angle))
    return mark


def _damage(rng: Rng, manner: Manner, pens: list[Pen], tank: Mark, tank_mm: float) -> list[Mark]:
    at, angle, fate = tank.centre_mm, any_angle(rng), rng.random()
    if fate < 0.24:
        return [manner.scribble(rng, pick(rng, pens), at, tank_mm)]
    if fate < 0.48:
        return [manner.smoke(rng, pick(rng, pens), at + heading(angle) * (tank_mm / 2 + rng.uniform(0, 2.5)), angle)]
    return [handwriting.cross(rng, tank.pen, at, tank_mm)] if fate < 0.68 else []


def skirmish(rng: Rng, manner: Manner) -> tuple[list[Mark], list[Mark]]:
    """What was there before, and what is new. Half the time, all of it is new."""
    pens, tank_mm = list(pens_for(rng, manner)), log_uniform(rng, *manner.tank_mm)
    bodies = _bodies(rng, manner, pens, tank_mm)
    tanks = [body for body in bodies if body.kind != "rock"]
    play = [_damage(rng, manner, pens, tank, tank_mm) for tank in tanks]
    shots = [_shot(rng, manner, pick(rng, pens), pick(rng, bodies)) for _ in range(rng.integers(1, 8))]
    play += [[shot] for shot in shots] + [[_again(rng, manner, shot)] for shot in shots if rng.random() < 0.15]
    for tank in tanks[:: pick(rng, [1, 2])]:
        others = [other.centre_mm for other in tanks if other is not tank and other.kind == tank.kind]
        play.append(
            _trail(rng, manner, tank, tank_mm, pick(rng, [*others, tank.centre_mm + 40 * heading(any_angle(rng))]))
        )
    if rng.random() < 0.55:
        return [], bodies + [mark for marks in play for mark in marks]
    new = [mark for marks in play if rng.random() < 0.6 for mark in marks]
    touched = shapely.multipoints([mark.points_mm.mean(axis=0) for mark in new] or np.zeros((1, 2)))
    new = [tank for tank in tanks if rng.random() < 0.25 and tank.body.distance(touched) > 1] + new
    return [mark for mark in bodies + [mark for marks in play for mark in marks] if mark not in new], new
