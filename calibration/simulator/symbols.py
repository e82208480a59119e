"""X, O, craters and stray figures in many hands, as paths about the origin that span about one unit."""

import numpy as np

from calibration.simulator import handwriting
from calibration.simulator.chance import Rng, any_angle, pick
from calibration.simulator.doodles import GLYPHS
from referee.model.curves import Array, heading, resampled, rotated, smoothed

ALONG = np.linspace(0, 1, 12)[:, None]
UNLIKE_A_TANK = [glyph for glyph in GLYPHS if glyph not in "oODa6:tKky"]


def _stroke(rng: Rng, angle: float, sloppiness: float) -> Array:
    """Through the middle, more or less."""
    way = heading(angle)
    start, end = rng.normal(0, 0.05 * sloppiness, 2) + np.outer([-1, 1], way) * (
        0.55 + sloppiness * rng.uniform(-0.2, 0.2, (2, 1))
    )
    bow = rng.normal(0, 0.2 * sloppiness) * ALONG * (1 - ALONG) + rng.normal(0, 0.015 * sloppiness) * np.sin(7 * ALONG)
    path: Array = start + ALONG * (end - start) + bow * way[::-1] * (1, -1)
    if rng.random() < 0.2 * sloppiness:  # a hook where the pen left
        return np.vstack([path, path[-1] + heading(any_angle(rng)) * rng.uniform(0.05, 0.2)])
    return path


def _cross(rng: Rng, sloppiness: float) -> list[Array]:
    first, second = (
        _stroke(rng, angle + rng.normal(0, 0.14 * sloppiness) + pick(rng, [0, np.pi]), sloppiness)
        for angle in (np.pi / 4, -np.pi / 4)
    )
    style = rng.random()
    if style < 0.05:  # without lifting the pen
        return [smoothed(resampled(np.vstack([first, second]), 0.08), rng.uniform(0.3, 2))]
    if style < 0.09:  # two arcs back to back
        arc = heading(np.linspace(-1.3, 1.3, 12)) * (rng.uniform(0.4, 0.6), 0.5)
        arc -= (arc[:, 0].max() - rng.normal(0, 0.02), 0)
        return [arc, arc * (-1, 1) + rng.normal(0, 0.03, 2)]
    return [first, second]


def _nought(rng: Rng, sloppiness: float) -> list[Array]:
    if rng.random() < 0.4:
        return [handwriting.loop(rng, 6, 1.2 * sloppiness) / 6]
    turns = pick(rng, [rng.uniform(0.82, 1.05), rng.uniform(1, 1.35), rng.uniform(1, 1.35), rng.uniform(1.3, 3)])
    angles = np.arange(0, 2 * np.pi * turns, 0.2)
    radii = 0.5 + sloppiness * rng.normal(0, 0.09) * np.linspace(-1, 1, len(angles))
    for order, size in ((0.6, 0.03), (2, 0.035), (3, 0.02)):
        radii += sloppiness * rng.normal(0, size) * np.cos(order * angles + any_angle(rng))
    path = heading(angles) * radii[:, None]
    if rng.random() < 0.3:  # a tail, inward or outward
        path = np.vstack([path, path[-1] + rotated(path[-1] - path[-2], rng.uniform(-0.5, 1.3)) * rng.uniform(1, 4)])
    return [rotated(path, any_angle(rng))]


def _crater(rng: Rng, sloppiness: float) -> list[Array]:
    first = pick(rng, [any_angle(rng), 0, np.pi / 2])
    if rng.random() < 0.1:  # spokes from the middle
        count = int(rng.integers(5, 8))
        angles = first + 2 * np.pi * (np.arange(count) + rng.normal(0, 0.08, count)) / count
        return [ALONG * heading(angle) * rng.uniform(0.42, 0.6) for angle in angles]
    steps = np.array(pick(rng, [[0, 1 / 3, 2 / 3]] * 2 + [[0, 0.25, 0.5, 0.75]] * 2 + [[0, 0.25, 0.75]]))
    return [_stroke(rng, first + np.pi * step + rng.normal(0, 0.1 * sloppiness), 0.8 * sloppiness) for step in steps]


def glyph(rng: Rng, among: list[str]) -> list[Array]:
    strokes = (
        np.array([[int(pair[0]) - 2, int(pair[1]) - 3] for pair in stroke.split()]) / 6
        for stroke in GLYPHS[pick(rng, among)].split(",")
    )
    return [smoothed(resampled(points + rng.normal(0, 0.03, points.shape), 0.06), 1) for points in strokes]


def _stray(rng: Rng, sloppiness: float) -> list[Array]:
    """A letter, a figure or a scribble."""
    kind = rng.random()
    if kind < 0.5:
        return glyph(rng, UNLIKE_A_TANK)
    if kind < 0.65:
        return [handwriting.whirl(rng, 0.55, rng.uniform(5, 9)) * rng.uniform(0.1, 1, (1, 2)) ** 0.2]
    count = int(rng.integers(6, 22))
    zigzag = np.column_stack([np.linspace(-0.5, 0.5, count), (np.arange(count) % 2 - 0.5) * rng.uniform(0.6, 1, count)])
    scribble = [rotated(zigzag + rng.normal(0, 0.04, zigzag.shape), any_angle(rng))]
    return scribble + pick(rng, [[], _cross(rng, sloppiness), _nought(rng, sloppiness)])


def symbol_paths(rng: Rng, symbol: str, sloppiness: float) -> list[Array]:
    """Any symbol but X, O and * gives a stray figure. At a sloppiness of 1 the hand is hasty."""
    paths = {"X": _cross, "O": _nought, "*": _crater}.get(symbol, _stray)(rng, sloppiness)
    if rng.random() < 0.07 * sloppiness:  # gone over twice
        paths += [rotated(path, rng.normal(0, 0.04)) + rng.normal(0, 0.025, 2) for path in paths]
    narrowing = 1 - 0.45 * min(sloppiness, 1.1) * rng.random() ** 1.5
    shape = np.diag(pick(rng, [(narrowing, 1), (1, narrowing)])) + np.array([[0, 0], [rng.normal(0, 0.12), 0]])
    tilt = rng.normal(0, 0.13 * sloppiness)
    return [rotated(path @ shape, tilt) for path in paths]
