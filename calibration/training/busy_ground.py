"""Windows in which marks lie on, in or beside others, as they seldom do in a simulated game of twenty turns."""

from dataclasses import replace

import numpy as np
import shapely

from calibration.simulator import doodles, handwriting, symbols
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark, Pen, any_pen, drawn
from calibration.simulator.manner import Manner, pens_for
from calibration.simulator.skirmish import skirmish
from calibration.training.buildings import building, ornament
from calibration.training.open_ground import Drawing, army, dashes_along
from referee.model.curves import Array, heading, rotated

MIDDLE_MM = 32.0  # of a skirmish
DIGITS = [glyph for glyph in doodles.GLYPHS if glyph.isdigit() or glyph in "ABKT"]


def _passing(rng: Rng, manner: Manner, pen: Pen, through_mm: Array) -> Mark:
    shot = manner.flick(rng, pen, log_uniform(rng, 40, 180))
    path = rotated(shot.lines[0].path_mm, any_angle(rng))
    shot.lines[0].path_mm = path + through_mm - path[rng.integers(len(path) // 3, len(path))]
    return shot


def overdrawn(rng: Rng, manner: Manner) -> Drawing:
    """Tanks that move onto older ink, and words that are written across it."""
    old, pens = [mark for marks in skirmish(rng, manner) for mark in marks], pens_for(rng, manner)
    for mark in old:
        mark.lines = [replace(line, path_mm=line.path_mm - MIDDLE_MM) for line in mark.lines]
    old = [replace(mark) for mark in old]  # which forgets where its body was
    size_mm, tanks, new = manner.tank_mm[0], list[Mark](), list[Mark]()
    for under in (pick(rng, [mark for mark in old if mark.kind != "rock"] or old) for _ in range(7)):
        at, pen = pick(rng, list(under.points_mm)) + rng.normal(0, size_mm / 4, 2), pick(rng, [under.pen, *pens])
        tank = manner.tank(rng, pen, at, size_mm, pick(rng, [None, None, *handwriting.FILLS]), 0.8)
        solid = (mark for mark in old if mark.kind in ("open", "filled", "scribble") or mark.lines[0].is_solid)
        is_its_own = all(np.hypot(*(mark.points_mm.mean(axis=0) - at)) > 0.75 * size_mm for mark in solid)
        if is_its_own and pen.width_mm < size_mm / 4 and all(tank.body.distance(other.body) > 6 for other in tanks):
            route = handwriting.route(rng, at, any_angle(rng), size_mm / 2 + rng.uniform(8, 35), manner.winding)
            tanks.append(tank)
            new += dashes_along(rng, manner, pen, route[round(2 * size_mm) + 4 :], manner.dash_mm)
    for _ in range(pick(rng, [0, 0, 1])):
        word = manner.word(rng, pick(rng, pens), rng.uniform(-25, 10, 2), any_angle(rng))
        new += [word] * all(np.hypot(*(word.points_mm - tank.centre_mm).T).min() > size_mm for tank in tanks)
    new += [_passing(rng, manner, tank.pen, tank.centre_mm + rng.normal(0, 8, 2)) for tank in tanks[: rng.integers(2)]]
    return old, tanks + new


def volley(rng: Rng, manner: Manner) -> Drawing:
    """Many tries at one target with a broad marker. Together they are as solid as a pen that lies on the page."""
    pen, angle = replace(any_pen(rng), width_mm=rng.uniform(1.2, 2.5)), any_angle(rng)
    start, shots = -rng.uniform(10, 70) * heading(angle), list[Mark]()
    for _ in range(rng.integers(3, 10)):
        shots.append(shot := manner.flick(rng, pen, rng.uniform(130, 240)))
        shot.lines[0].path_mm = start + rng.normal(0, 1.5, 2) + rotated(shot.lines[0].path_mm, rng.normal(angle, 0.08))
    tank = manner.tank(rng, pen, start - 6 * heading(angle), 12, pick(rng, [None, *handwriting.FILLS]), 0.8)
    return ([], [tank, *shots]) if rng.random() < 0.7 else ([tank, *shots[1:]], shots[:1])


def _badge(rng: Rng, kind: int) -> list[Array]:
    """A face, a number, a hatch or a dot, for a tank one unit across."""
    smile = heading(np.linspace(0.5, np.pi - 0.5, 10)) * 0.27
    face = [smile, *(np.array([[x, -0.16], [x, -0.12], [x, -0.08]]) for x in (-0.15, 0.15))]
    number = [0.55 * path for path in symbols.glyph(rng, DIGITS)]
    return [face, number, number, [np.outer([-1, 0, 1], rng.normal(0, 0.02, 2))]][kind]


def _with_badges(rng: Rng, tanks: list[Mark]) -> list[Mark]:
    """Such a tank is still an open one."""
    kind = int(rng.integers(4))
    for tank in tanks:
        across_mm = 2 * np.sqrt(tank.body.area / np.pi)
        if tank.kind == "open" and len(tank.lines) == 1 and across_mm > max(6, 11 * tank.pen.width_mm):
            tank.lines += drawn(
                rng, "open", tank.pen, [tank.centre_mm + across_mm * p for p in _badge(rng, kind)]
            ).lines
    return tanks


def village(rng: Rng, manner: Manner) -> Drawing:
    """A map that a child has taken trouble over, and now and then a shot across it."""
    pens, size_mm = pens_for(rng, manner), max(manner.tank_mm[0], rng.uniform(4, 11))
    tanks = _with_badges(rng, army(rng, replace(manner, tank_mm=(size_mm, size_mm)), pens[0], rng.uniform(-25, 25, 2)))
    makers = [building] * pick(rng, [0, 2, 4]) + [ornament] * pick(rng, [0, 2, 4])
    scenery, marks = [make(rng, pick(rng, pens), rng.uniform(-22, 22, 2)) for make in makers], list[Mark]()
    for mark in scenery[:1] + tanks + scenery[1:]:
        marks += [mark] * all(_is_clear(mark, other) for other in marks if mark in scenery or other in scenery)
    shots = [_passing(rng, manner, pick(rng, pens), rng.uniform(-20, 20, 2)) for _ in range(pick(rng, [0, 0, 1, 2]))]
    added = [mark for mark in marks if mark.kind == "other" and rng.random() < 0.5]
    if len(added) < len(marks) and rng.random() < 0.25:
        return [mark for mark in marks if mark not in added], added + shots
    return [], marks + shots


def _is_clear(one: Mark, other: Mark) -> bool:
    first, second = (shapely.MultiPoint(mark.points_mm[::4]).convex_hull for mark in (one, other))
    return bool(first.distance(second) > 3)
