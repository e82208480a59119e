"""Rocks that are pictures of something, and the small figures that children draw beside them."""

from collections.abc import Callable

import numpy as np
import shapely

from calibration.simulator import handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark, Pen, drawn
from referee.model.curves import Array, heading, rotated

Paths = list[Array]  # a rock's outline comes first; they span about one unit, and y points down


def _box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])


def _openings(rng: Rng, half_width: float, top: float, ground: float) -> Paths:
    """A door and windows, which are as large as tanks."""
    door, pane = rng.uniform(0.08, 0.14), rng.uniform(0.06, 0.11)
    arch = np.vstack([[-door, ground], heading(np.linspace(np.pi, 2 * np.pi, 7)) * door + (0, ground - 2 * door)])
    doors = [np.vstack([arch, [door, ground]]), _box(-door, ground - 3 * door, door, ground)]
    window = pick(rng, [_box(-pane, -pane, pane, pane), heading(np.linspace(0, 2 * np.pi, 16)) * pane])
    windows = [window + np.array([side * 0.58 * half_width, top + 1.7 * pane]) for side in (-1, 1)]
    return [pick(rng, doors)][: rng.random() < 0.75] + windows[: pick(rng, [0, 2, 2])]


def _castle(rng: Rng) -> Paths:
    half, teeth, depth = rng.uniform(0.25, 0.5), int(rng.integers(2, 6)), rng.uniform(0.08, 0.2)
    xs = np.linspace(-0.5, 0.5, 2 * teeth).repeat(2)[1:-1]
    battlement = np.column_stack([xs, -half + depth * (np.arange(len(xs)) // 2 % 2)])
    return [np.vstack([[-0.5, half], battlement, [0.5, half], [-0.5, half]]), *_openings(rng, 0.5, depth - half, half)]


def _house(rng: Rng) -> Paths:
    half, eaves, roof = rng.uniform(0.35, 0.5), rng.uniform(-0.25, -0.05), rng.uniform(0.25, 0.5)
    outline = np.array([[-half, 0.5], [-half, eaves], [0, eaves - roof], [half, eaves], [half, 0.5], [-half, 0.5]])
    return [outline, *[outline[[1, 3]]][: rng.random() < 0.7], *_openings(rng, half, eaves, 0.5)]


def _fir(rng: Rng) -> Paths:
    tiers, half, trunk = int(rng.integers(2, 5)), rng.uniform(0.3, 0.5), rng.uniform(0.04, 0.09)
    tips = np.column_stack([np.linspace(0.45, 1, tiers) * half, np.linspace(-0.6, 0.4, tiers + 1)[1:]])
    side = np.stack([tips, tips * (rng.uniform(0.3, 0.6), 1)], axis=1).reshape(-1, 2)[:-1]
    side = np.vstack([side, [trunk, 0.4], [trunk, pick(rng, [0.4, 0.6])]])
    return [np.vstack([[0, -0.6], side, side[::-1] * (-1, 1), [0, -0.6]])]


def _wall(rng: Rng) -> Paths:
    rows, bricks, half = int(rng.integers(2, 5)), int(rng.integers(3, 7)), rng.uniform(0.15, 0.35)
    ys, xs = np.linspace(-half, half, rows + 1), np.linspace(-0.7, 0.7, 2 * bricks + 1)
    courses = [np.array([[-0.7, y], [0.7, y]]) for y in ys[1:-1]]
    joints = [np.column_stack([[x, x], ys[row : row + 2]]) for row in range(rows) for x in xs[1 + row % 2 : -1 : 2]]
    return [_box(-0.7, -half, 0.7, half), *courses, *joints]


def _mountain(rng: Rng) -> Paths:
    xs = np.linspace(-0.65, 0.65, 2 * int(rng.integers(1, 4)) + 1)
    ridge = np.column_stack([xs, np.resize([0.05, -0.4], len(xs)) + rng.uniform(-0.15, 0.1, len(xs))])
    ridge[[0, -1], 1] = 0.4
    left, right = ridge[1] + 0.35 * (ridge[[0, 2]] - ridge[1])
    snow = np.linspace(left, right, 5) + np.outer([0, 1, 0, 1, 0], (0, 0.06))
    return [np.vstack([ridge, ridge[0]]), *[snow][: rng.random() < 0.5]]


def _pond(rng: Rng) -> Paths:
    along = np.linspace(-0.12, 0.12, 20)
    ripple = np.column_stack([along, 0.02 * np.sin(along * rng.uniform(40, 80))])
    return [handwriting.blob(rng, 30) / 30, *(ripple + rng.uniform(-0.2, 0.2, 2) for _ in range(rng.integers(1, 5)))]


def _flag(rng: Rng) -> Paths:
    fly, drop = rng.uniform(0.35, 0.6), rng.uniform(0.25, 0.4)
    cloth = pick(rng, [_box(0, 0, fly, drop), np.array([[0, 0], [fly, drop / 2], [0, drop]])]) - (0, 0.5)
    fill = handwriting.hatching(rng, shapely.Polygon(cloth * 10), 0.6) if rng.random() < 0.3 else []
    return [np.array([[0, 0.5], [0, -0.5]]), cloth, *(path / 10 for path in fill)]


def _sun(rng: Rng) -> Paths:
    ways, radius = heading(np.linspace(0, 2 * np.pi, rng.integers(7, 13))[1:]), rng.uniform(0.18, 0.28)
    reach = [radius + pick(rng, [0, 0.07]), rng.uniform(0.45, 0.6)]
    return [heading(np.linspace(0, 2 * np.pi, 24)) * radius, *(np.outer(reach, way) for way in ways)]


def _soldier(rng: Rng) -> Paths:
    head, arm = rng.uniform(0.1, 0.17), rng.uniform(-0.25, 0.1)
    limbs = [[[0, head - 0.35], [0, 0.2]], [[-0.25, arm], [0, -0.1], [0.25, arm]], [[-0.2, 0.5], [0, 0.2], [0.2, 0.5]]]
    return [heading(np.linspace(0, 2 * np.pi, 16)) * head - (0, 0.35), *map(np.array, limbs)]


def _drawn(rng: Rng, kind: str, pen: Pen, make: Callable[[Rng], Paths], at_mm: Array, size_mm: float) -> Mark:
    angle, astray_mm = pick(rng, [any_angle(rng), rng.integers(4) * np.pi / 2]), pick(rng, [0, 0.15, 0.3])
    paths = (path * size_mm + rng.normal(0, astray_mm * (len(path) < 16), path.shape) for path in make(rng))
    return drawn(
        rng, kind, pen, [handwriting.shaky(rng, at_mm + rotated(path, angle), astray_mm / 3) for path in paths]
    )


def building(rng: Rng, pen: Pen, at_mm: Array) -> Mark:
    make = pick(rng, [_castle, _castle, _house, _fir, _fir, _wall, _wall, _mountain, _pond])
    return _drawn(rng, "rock", pen, make, at_mm, max(log_uniform(rng, 16, 40), 22 * pen.width_mm))


def ornament(rng: Rng, pen: Pen, at_mm: Array) -> Mark:
    """No tank and no rock, though it has a closed part."""
    return _drawn(rng, "other", pen, pick(rng, [_flag, _flag, _sun, _soldier]), at_mm, rng.uniform(11, 22))
