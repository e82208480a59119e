"""The marks of the game as hands draw them: sloppy, unclosed and uneven."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.simulator.chance import Rng, any_angle, log_uniform, pick, wander
from calibration.simulator.ink import Line, Mark, Pen, drawn
from referee.model.curves import Array, distances_along, heading, length, resampled, rotated, smoothed

FILLS = ("spiral", "spiral", "zigzag", "zigzag", "loops")
ROCK_FILLS = ("empty", "empty", "empty", "hatched", "hatched", "shaded")


def shaky(rng: Rng, path: Array, tremor_mm: float = 0.04, period_mm: float = 2.0) -> Array:
    path = resampled(path, 0.25)
    shake = np.column_stack([wander(rng, len(path), period_mm / 0.25) for _ in range(2)])
    shaken: Array = path + tremor_mm * shake
    return shaken


def loop(rng: Rng, diameter_mm: float, sloppiness: float) -> Array:
    """A circle about the origin, which may stop short, overshoot, spiral or have corners."""
    turn = 2 * np.pi * pick(rng, [rng.uniform(0.97, 1.06), rng.uniform(0.97, 1.06), rng.uniform(0.87, 1.3)])
    angles = np.linspace(0, turn, 64)
    radii = 1 + sloppiness * rng.normal(0, 0.1) * (angles / turn - 0.5)
    for order, size in ((2, 0.09), (3, 0.05), (4, 0.025), (5, 0.015)):
        radii += sloppiness * rng.normal(0, size) * np.cos(order * angles + any_angle(rng))
    if rng.random() < 0.25:  # a hook where the pen came down or left
        radii[-7:] *= np.linspace(1, rng.uniform(0.5, 1.25), 7)
    path = heading(angles) * radii[:, None] * diameter_mm / 2 * (1, pick(rng, [-1, 1]))
    if rng.random() < 0.3:
        corners = np.linspace(0, 63, rng.integers(7, 14))
        corners[1:-1] += rng.uniform(-2.5, 2.5, len(corners) - 2)
        path = path[corners.astype(int)]
    return shaky(rng, rotated(path, any_angle(rng)), 0.035 * sloppiness)


def hatching(rng: Rng, area: BaseGeometry, spacing_mm: float, joined: bool = True) -> list[Array]:
    """Back and forth across an area, as one zigzag or as separate lines."""
    angle = any_angle(rng)
    level = shapely.transform(area, lambda points: rotated(points, -angle))
    if level.is_empty:
        return []
    left, top, right, bottom = level.bounds
    rows = shapely.linestrings([[(left, y), (right, y)] for y in np.arange(top + 0.05, bottom + 0.06, spacing_mm)])
    parts = shapely.get_parts(shapely.intersection(rows, level))
    spans = shapely.bounds(parts[~shapely.is_empty(parts)]).reshape(-1, 2, 2)
    spans += rng.normal(0, min(0.12, spacing_mm * rng.uniform(0.05, 0.3)), spans.shape)
    if len(spans) < 2:
        return []
    if not joined or len(parts) > len(rows):  # a zigzag would cross the bay of a crescent
        return [rotated(resampled(span, 1), angle) for span in spans]
    turns = np.array([span[i % 2] for i, span in enumerate(spans)])
    return [rotated(turns[i : i + 4], angle) for i in range(0, len(turns) - 1, 3)]


def whirl(rng: Rng, radius_mm: float, turns: float) -> Array:
    """Round and round, never twice in the same place."""
    angles = np.arange(0, 2 * np.pi * turns, 0.25)
    radii = np.clip(0.65 + 0.25 * wander(rng, len(angles), rng.uniform(10, 30)), 0.12, 1)
    drift = np.column_stack([wander(rng, len(angles), 22) for _ in range(2)]) * rng.uniform(0.05, 0.22)
    path = heading(angles) * radii[:, None] * (1, rng.uniform(0.6, 1)) + drift
    return rotated(path / np.maximum(1, np.hypot(*path.T))[:, None] * radius_mm, any_angle(rng))


def tank(rng: Rng, pen: Pen, at_mm: Array, diameter_mm: float, fill: str | None, sloppiness: float = 0.8) -> Mark:
    outline = loop(rng, diameter_mm - pen.width_mm, sloppiness)
    paths = [outline]
    spacing = pen.width_mm * pick(rng, [rng.uniform(0.35, 0.7), rng.uniform(0.5, 1.1), rng.uniform(0.9, 2.0)])
    spacing = min(spacing, diameter_mm / 5.5)
    around = np.arctan2(outline[:, 1], outline[:, 0])
    if fill == "zigzag":
        paths += hatching(rng, shapely.MultiPoint(outline).convex_hull.buffer(rng.uniform(-0.3, 0.1)), spacing * 0.6)
    elif fill:
        if fill == "spiral":
            angles = np.arange(0, np.pi * diameter_mm / spacing, 0.25)
            reach = np.linspace(rng.uniform(0.85, 1), rng.uniform(0, 0.25), len(angles))
            inner = heading(angles) * (reach + rng.uniform(0.01, 0.06) * wander(rng, len(angles), 9))[:, None]
        else:
            inner = whirl(rng, 1, max(4, 0.9 * diameter_mm / spacing))
        edge = np.interp(np.arctan2(inner[:, 1], inner[:, 0]), around, np.hypot(*outline.T), period=2 * np.pi)
        inner = inner * edge[:, None]
        paths += [inner[i : i + 61] for i in range(0, len(inner) - 1, 60)]
    return drawn(rng, "filled" if fill else "open", pen, [path + at_mm for path in paths])


def blob(rng: Rng, diameter_mm: float) -> Array:
    """The outline of a rock, about the origin."""
    angles = np.linspace(0, 2 * np.pi * pick(rng, [1.0, 1.0, rng.uniform(0.955, 1.08)]), 160)
    radii, roughness = np.ones(len(angles)), rng.uniform(0.15, 1.4)
    for order in range(2, 7):
        radii += roughness * rng.normal(0, 0.3 / order) * np.cos(order * angles + any_angle(rng))
    if rng.random() < 0.25:  # billowed like a cloud
        billows = angles * rng.integers(5, 12) / 2 + 0.4 * wander(rng, len(angles), 25)
        radii += rng.uniform(0.1, 0.35) * (np.abs(np.sin(billows)) - 0.6)
    stretch = log_uniform(rng, 1, 1.8)
    path = heading(angles) * np.maximum(radii, 0.4)[:, None] * diameter_mm / 2 * (stretch, 1 / stretch)
    if rng.random() < 0.25:  # waisted like a peanut
        path[:, 1] *= 1 - rng.uniform(0.2, 0.55) * np.exp(-((4 * path[:, 0] / diameter_mm) ** 2))
    if rng.random() < 0.4:
        path[:, 1] += rng.normal(0, 0.8) * path[:, 0] ** 2 / diameter_mm
    if rng.random() < 0.4:
        path = path[np.linspace(0, len(path) - 1, rng.integers(7, 24)).astype(int)]
    return shaky(rng, rotated(path, any_angle(rng)), rng.uniform(0.02, 0.12))


def rock(rng: Rng, pen: Pen, at_mm: Array, diameter_mm: float, fill: str) -> Mark:
    outline = blob(rng, diameter_mm)
    paths, area = [outline], shapely.Polygon(outline).buffer(0)
    if fill != "empty":
        spacing = rng.uniform(0.9, 3.0) if fill == "hatched" else pen.width_mm * rng.uniform(0.5, 1.8)
        for _ in range(1 + (rng.random() < 0.15)):
            paths += hatching(rng, area.buffer(-rng.uniform(0.1, 0.6)), spacing, joined=rng.random() < 0.6)
    elif rng.random() < 0.55:  # cracks and dimples
        for _ in range(rng.integers(1, 6)):
            crack = np.cumsum(rng.normal(0, rng.uniform(0.5, 2.5), (rng.integers(2, 5), 2)), axis=0)
            crack = shaky(rng, crack + rng.normal(0, diameter_mm / 6, 2))
            if area.contains(shapely.LineString(crack)):
                paths.append(crack)
    return drawn(rng, "rock", pen, [path + at_mm for path in paths])


def route(rng: Rng, start_mm: Array, angle: float, length_mm: float, winding: float = 0.05) -> Array:
    """The curve that a trail follows."""
    steps = int(length_mm / 0.25) + 2
    bend = rng.uniform(0, winding) * wander(rng, steps, rng.uniform(50, 160))
    path: Array = start_mm + np.cumsum(0.25 * heading(angle + np.cumsum(bend * 0.25)), axis=0)
    return path


def dash(rng: Rng, pen: Pen, along_route: Array) -> Mark:
    """One dash, a little off the route that it was meant to follow."""
    middle = along_route.mean(axis=0)
    path = rotated(along_route - middle, rng.normal(0, 0.06)) + middle + rng.normal(0, 0.1, 2)
    return drawn(rng, "dash", pen, [shaky(rng, path, rng.uniform(0.01, 0.08), 3)])


def flick(rng: Rng, pen: Pen, length_mm: float) -> Mark:
    """A shot from the origin along x: a little curved, heavy at first, perhaps skipping, and fading out."""
    share = np.linspace(0, 1, max(8, int(length_mm / 0.4)))
    swerve = rng.normal(0, 0.09) * share + rng.normal(0, 0.04) * share**3
    swerve += pick(rng, [0, 0, 0.004, 0.012]) * wander(rng, len(share), 45)
    path = np.cumsum(heading(swerve), axis=0) * length_mm / len(share)
    fading = np.clip((share - (start := rng.uniform(0.3, 0.92))) / (1 - start), 0, 1) ** rng.uniform(0.8, 2)
    widths = pen.width_mm * rng.uniform(0.95, 1.25) * (1 - rng.uniform(0, 0.25) * share)
    widths *= 1 - rng.uniform(0.15, 0.65) * fading
    pressure = (1 - rng.uniform(0, 0.2) * share) * (1 - rng.uniform(0.35, 0.85) * fading)
    pressure *= np.clip(1 + rng.uniform(0, 0.08) * wander(rng, len(share), 12), 0.6, 1)
    along = distances_along(path)
    for _ in range(pick(rng, [0, 0, 0, 1, 2, 3])):
        pressure[np.abs(along - rng.uniform(0.2, 0.9) * length_mm) < rng.uniform(0.25, 1.4)] *= rng.uniform(0, 0.25)
    return Mark("shot", pen, [Line(path - path[0], widths, pressure)])


def scribble(rng: Rng, pen: Pen, at_mm: Array, diameter_mm: float) -> Mark:
    radius = diameter_mm / 2 * rng.uniform(1.1, 1.9)
    if rng.random() < 0.45:
        path = whirl(rng, radius * 1.1, rng.uniform(5, 13))
        paths = [path[i : i + 61] for i in range(0, len(path) - 1, 60)]
    else:
        paths = []
        for _ in range(pick(rng, [1, 1, 2, 3])):
            spacing = min(radius / 4, pen.width_mm * rng.uniform(0.5, 1.6))
            for path in hatching(rng, shapely.Point(0, 0).buffer(radius), spacing):
                paths.append(path * rng.normal(1, 0.07, (len(path), 1)))
    centre = at_mm + rng.normal(0, 0.4, 2)
    return drawn(rng, "scribble", pen, [path + centre for path in paths])


def smoke(rng: Rng, pen: Pen, start_mm: Array, angle: float) -> Mark:
    share = np.linspace(0, 1, 140)
    phase = 2 * np.pi * rng.uniform(2.5, 6.5) * share + 0.3 * wander(rng, len(share), 30)
    size = rng.uniform(0.8, 2.0) * (1 + rng.uniform(-0.3, 0.7) * share) * (1 + 0.12 * wander(rng, len(share), 18))
    across = pick(
        rng, [np.sin(phase), np.sin(phase), np.arcsin(np.sin(phase)) / 1.3, 2 * np.abs(np.sin(phase / 2)) - 1]
    )
    curl = pick(rng, [0, rng.uniform(0.3, 1)]) * size * (np.cos(phase) - 1)
    path = np.column_stack([share * rng.uniform(6, 16) - curl, size * across + rng.normal(0, 1.5) * share**2])
    return drawn(rng, "smoke", pen, [start_mm + rotated(smoothed(path, 0.6) * (1, pick(rng, [-1, 1])), angle)])


def cross(rng: Rng, pen: Pen, at_mm: Array, diameter_mm: float) -> Mark:
    angle, paths = any_angle(rng), []
    for turn in (0, rng.normal(np.pi / 2, 0.22)):
        ends = np.outer([-rng.uniform(0.4, 0.85), rng.uniform(0.4, 0.85)], heading(angle + turn)) * diameter_mm
        paths.append(shaky(rng, ends + at_mm + rng.normal(0, 0.3, 2), 0.08, 4))
    return drawn(rng, "cross", pen, paths)


def drawn_length_mm(mark: Mark) -> float:
    return length(mark.lines[0].path_mm)
