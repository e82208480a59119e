"""Tanks that are not hand-drawn circles, rocks that are not hand-drawn blobs, and the many ways of filling one."""

from dataclasses import replace
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.simulator import handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick, wander
from calibration.simulator.ink import Line, Mark, Pen, drawn
from referee.model.curves import Array, heading, resampled, rotated, smoothed

# A stencil gives a true circle, and a turret is a circle with a gun.
Figure = Literal["circle", "stencil", "square", "triangle", "picture", "turret", "emblem"]
Filling = Literal["solid", "hatched", "scrawled", "heavy", "coiled"]
FILLINGS: tuple[Filling, ...] = ("solid", "solid", "hatched", "scrawled", "scrawled", "heavy", "coiled", "coiled")


def _polygon(rng: Rng, corners: Array, sloppiness: float) -> Array:
    corners = corners + rng.normal(0, 0.035 * sloppiness * np.ptp(corners, axis=0).min(), corners.shape)
    path = resampled(np.vstack([corners, corners[0]]), 0.2)
    return handwriting.shaky(rng, smoothed(path, rng.uniform(0.3, 0.4 + 1.5 * sloppiness)), 0.04 * sloppiness)


def _box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def _picture(rng: Rng, size_mm: float, sloppiness: float) -> list[Array]:
    """A hull, a turret and a barrel, from the side or from above, with or without wheels or tracks."""
    half, turret, reach = rng.uniform(0.12, 0.38), rng.uniform(0.14, 0.3), rng.uniform(0.5, 0.95)
    rounded = shapely.LineString([(half - 0.5, 0), (0.5 - half, 0)]).buffer(half, 3)
    box, ring = _box(-0.5, -half, 0.5, half), heading(np.arange(12) * np.pi / 6)
    sloped = box * np.array([[1, 1], [1, 1], [0.7, 1], [0.7, 1]])[:: pick(rng, [1, -1])]
    hull = pick(rng, [box, box, sloped, shapely.get_coordinates(rounded)[:-1]])
    if rng.random() < 0.6:
        dome = heading(np.linspace(np.pi, 2 * np.pi, 7)) * turret * 1.2 - (0, half)
        top = pick(rng, [dome, *[_box(-turret, -half - turret * rng.uniform(0.8, 1.5), turret, -half)] * 2])
        barrel = np.array([[turret, top[:, 1].mean()], [reach, top[:, 1].mean() - pick(rng, [0, rng.uniform(0, 0.2)])]])
        places = np.linspace(-0.3, 0.3, rng.integers(2, 5))
        axles = np.column_stack([places, np.full(len(places), pick(rng, [0, half]))])
        extras = [axle + min(half / 2, 0.11) * ring for axle in axles]
    else:
        top = min(turret, 0.7 * half) * pick(rng, [ring, _box(-1, -1, 1, 1)])
        barrel = np.array([[rng.uniform(0, 0.15), 0], [reach + 0.1, rng.normal(0, 0.03) * sloppiness]])
        extras = [_box(-0.55, half, 0.55, half + 0.13) * (1, side) for side in (-1, 1)]
    parts = [hull, top, *(extras if size_mm > 8 and rng.random() < 0.45 else ())]
    if rng.random() < 0.2:  # a barrel with two sides
        barrel = np.vstack([barrel, barrel[::-1]]) + np.outer([-1, -1, 1, 1], (0, 0.04))
    return [*(_polygon(rng, part * size_mm, sloppiness / 2) for part in parts), resampled(barrel * size_mm, 0.25)]


def _turret(rng: Rng, size_mm: float, sloppiness: float) -> list[Array]:
    ring, way = handwriting.loop(rng, size_mm, sloppiness), heading(any_angle(rng))
    rim_mm = (ring @ way).max()
    gun = np.outer([pick(rng, [0, 0.8]) * rim_mm, rim_mm + size_mm * rng.uniform(0.25, 0.6)], way)
    return [ring, handwriting.shaky(rng, gun, 0.04 * sloppiness)]


def _emblem(rng: Rng, size_mm: float, sloppiness: float) -> Array:
    """A star, a heart or a diamond."""
    star = heading(np.arange(10) * np.pi / 5 - np.pi / 2) * np.resize([1.2, rng.uniform(0.45, 0.7)], (10, 1))
    lobe = (0.5, -0.35) + 0.5 * heading(np.linspace(-np.pi, 0.6, 9))
    heart = np.vstack([lobe, (0, 1), lobe[:0:-1] * (-1, 1)])
    diamond = heading(np.arange(4) * np.pi / 2) * (0.85, 1.2)
    return _polygon(rng, pick(rng, [star, star, heart, diamond]) * size_mm / 2, sloppiness)


def _outlines(rng: Rng, figure: Figure, size_mm: float, sloppiness: float) -> list[Array]:
    if figure == "circle":
        return [handwriting.loop(rng, size_mm, sloppiness)]
    if figure == "stencil":
        return [heading(np.linspace(0, 2 * np.pi, 72)) * size_mm / 2 * (1, pick(rng, [1, 1, rng.uniform(0.8, 1)]))]
    if figure == "picture":
        return _picture(rng, max(size_mm, 6), sloppiness)
    if figure == "turret":
        return _turret(rng, size_mm, sloppiness)
    if figure == "emblem":
        return [_emblem(rng, max(size_mm, 6), sloppiness)]
    sides = 4 if figure == "square" else 3
    corners = heading((np.arange(sides) + 0.5) * 2 * np.pi / sides + np.pi / 2) * size_mm * 0.62
    return [_polygon(rng, corners * (1, pick(rng, [1, rng.uniform(0.7, 1.15)])), sloppiness)]


def _scrawl(rng: Rng, area: BaseGeometry, size_mm: float) -> list[Array]:
    """A few hasty passes, which leave much of the paper bare."""
    if rng.random() < 0.35:
        return [handwriting.whirl(rng, size_mm * rng.uniform(0.33, 0.5), rng.uniform(2.5, 6))]
    reached = area.buffer(size_mm * rng.uniform(-0.14, 0.04))
    passes = handwriting.hatching(rng, reached, size_mm / rng.uniform(5, 12))
    path = smoothed(resampled(np.vstack(passes), 0.2), rng.uniform(0.5, 2.5)) if passes else np.zeros((2, 2))
    return [path + size_mm * 0.02 * np.column_stack([wander(rng, len(path), 25) for _ in range(2)])]


def _coils(rng: Rng, pen: Pen, outline: Array, size_mm: float) -> list[Array]:
    """Slanting loops that work inward or drift about, some of them out to the ring or just beyond it."""
    turns = np.clip(size_mm / pen.width_mm * rng.uniform(0.2, 0.9), 3.5, 16)
    angles = np.arange(0, 2 * np.pi * turns, 0.25)
    reach = np.linspace(rng.uniform(0.7, 1.05), rng.uniform(0.15, 0.6), len(angles))
    reach *= 1 + rng.uniform(0.05, 0.25) * wander(rng, len(angles), 25)
    drift = np.column_stack([wander(rng, len(angles), 40) for _ in range(2)]) * rng.uniform(0.15, 0.6)
    loops = rotated(heading(angles) * (1, rng.uniform(0.5, 1)), any_angle(rng))
    path = loops * reach[:, None] + drift * (1 - reach[:, None])
    path /= np.maximum(1, np.hypot(*path.T) / rng.uniform(0.9, 1.08))[:, None]
    edge = np.interp(np.arctan2(*path.T), np.arctan2(*outline.T), np.hypot(*outline.T), period=2 * np.pi)
    return [(path * edge[:, None])[i : i + 21] for i in range(0, len(path) - 1, 20)]


def _strokes(rng: Rng, filling: Filling, outline: Array, pen: Pen, size_mm: float) -> list[Array]:
    area = shapely.MultiPoint(outline).convex_hull
    if filling == "coiled":
        return _coils(rng, pen, outline, size_mm)
    if filling == "scrawled":
        return [path for _ in range(pick(rng, [1, 1, 2])) for path in _scrawl(rng, area, size_mm)]
    if filling == "hatched":
        spacing = min(size_mm / 4.5, max(2 * pen.width_mm, rng.uniform(0.6, 1.6)))
        return [p for _ in range(pick(rng, [1, 1, 2])) for p in handwriting.hatching(rng, area, spacing, False)]
    # Round and round the middle, often short of the ring and with a speck of paper left at the centre.
    inner, outer = pick(rng, [0, rng.uniform(0.1, 0.3)]), rng.uniform(0.65, 1)
    angles = np.arange(0, np.pi * size_mm * (outer - inner) / (pen.width_mm * rng.uniform(0.4, 0.8)) + 7, 0.3)
    reach = np.linspace(outer, inner, len(angles)) + 0.04 * wander(rng, len(angles), 9)
    return [heading(angles) * np.minimum(reach, 1)[:, None] * np.hypot(*outline.T).min() + rng.normal(0, 0.1, 2)]


def tank(
    rng: Rng, pen: Pen, at_mm: Array, size_mm: float, figure: Figure, filling: Filling | None, sloppiness: float
) -> Mark:
    paths = _outlines(rng, figure, size_mm - pen.width_mm, sloppiness)
    closed = pick(rng, [1, 2, 2]) if figure == "picture" else 1
    if filling and figure == "picture":
        filling = "solid" if filling in ("heavy", "coiled") else filling
    if filling and filling != "solid":
        paths += _strokes(rng, filling, paths[0], pen, size_mm)
    if figure == "circle":  # a quick hand makes ovals
        slant, stretch = any_angle(rng), pick(rng, [1, log_uniform(rng, 1, 1.3)])
        paths = [rotated(path * (stretch, 1 / stretch), slant) for path in paths]
    angle = pick(rng, [any_angle(rng), *[rng.normal(0, 0.1 * sloppiness)] * 2])
    mark = drawn(rng, "filled" if filling else "open", pen, [at_mm + rotated(path, angle) for path in paths])
    if filling == "solid":
        mark.lines[:closed] = [replace(line, is_solid=True) for line in mark.lines[:closed]]
    return replace(mark, is_round=figure in ("circle", "stencil"))


def _neat_outline(rng: Rng, size_mm: float) -> Array:
    """A box, a wall, an ellipse or a polygon."""
    count = pick(rng, [4, 4, 4, 60, 60, 3, 5, 6, 7, 9])
    angles, radii = (np.arange(count) + 0.5) * 2 * np.pi / count, np.ones(count)
    if 4 < count < 60:
        angles, radii = angles + rng.normal(0, 0.9 / count, count), rng.uniform(0.6, 1.15, count)
    stretch = log_uniform(rng, 1, max(1.8, min(size_mm / 6, 3)) if count == 4 else 1.8)
    corners = heading(angles) * radii[:, None] * size_mm * 0.6 * (stretch, 1 / stretch)
    path = _polygon(rng, corners, pick(rng, [0, 0, rng.uniform(0, 1)]) * (count < 60))
    return rotated(path, pick(rng, [any_angle(rng), *[rng.integers(2) * np.pi / 2] * 2]))


def rock(rng: Rng, pen: Pen, at_mm: Array, size_mm: float) -> list[Mark]:
    """Its fill, if it has one, and its outline. A network that is shown fills alone takes hard shadows for rocks."""
    is_neat = rng.random() < 0.65
    path = _neat_outline(rng, size_mm) + at_mm if is_neat else handwriting.blob(rng, size_mm) + at_mm
    outline = drawn(rng, "rock", pen, [path])
    if is_neat and rng.random() < 0.4:
        area, spacing = outline.body.buffer(-pen.width_mm), rng.uniform(1, 4)
        lines = handwriting.hatching(rng, area, spacing, joined=False) if rng.random() < 0.25 else []
        return [drawn(rng, "rock", pen, [path, *lines])]
    tint = pick(rng, [np.ones(3), np.ones(3), np.array([0.4, 0.7, 1]), rng.uniform(0.4, 1, 3)])
    paint = Pen(pen.width_mm, tuple(tint * rng.uniform(0.3, 0.88)), is_paint=True)
    shading = replace(pen, opacity=pen.opacity * rng.uniform(0.3, 1), grain=max(pen.grain, rng.uniform(0, 0.3)))
    fill = Line(path, outline.lines[0].widths_mm, np.ones(len(path)), is_solid=True)
    return [Mark("rock", pick(rng, [paint, paint, pen, shading]), [fill]), outline]
