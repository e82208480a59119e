"""Polylines as (n, 2) arrays of (x, y), x right and y down."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FEWEST_RING_POINTS = 8  # however small: measuring may shrink a speck to almost nothing


def distances_along(path: Array) -> Array:
    along, steps = np.zeros(len(path)), path[1:] - path[:-1]
    np.cumsum(np.hypot(steps[:, 0], steps[:, 1]), out=along[1:])
    return along


def length(path: Array) -> float:
    return float(distances_along(path)[-1])


def interpolated(values: Array, known_at: Array, wanted_at: Array) -> Array:
    return np.column_stack([np.interp(wanted_at, known_at, column) for column in values.T])


def resampled(path: Array, step: float) -> Array:
    """The same curve with evenly spaced points, about `step` apart, and the same two ends."""
    along = distances_along(path)
    return interpolated(path, along, np.linspace(0, along[-1], max(2, round(along[-1] / step) + 1)))


def ring_resampled(ring: Array, step: float) -> Array:
    """A closed curve with evenly spaced points, wound so that its `normals` point outward."""
    x, y = ring.T
    if np.dot(x, np.roll(y, -1)) < np.dot(y, np.roll(x, -1)):
        ring = ring[::-1]
    closed = np.vstack([ring, ring[:1]])
    return resampled(closed, min(step, length(closed) / FEWEST_RING_POINTS))[:-1]


def smoothed(values: Array, sigma: float, *, closed: bool = False) -> Array:
    """Gaussian smoothing along the first axis, `sigma` in samples. An open curve keeps its ends."""
    reach = int(3 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    kernel /= kernel.sum()
    columns = values.reshape(len(values), -1)
    pad = ((reach, reach), (0, 0))
    padded = np.pad(columns, pad, "wrap") if closed else np.pad(columns, pad, "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, kernel, "valid") for column in padded.T]).reshape(values.shape)


def unit(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.hypot(vectors[..., :1], vectors[..., 1:]), 1e-12)
    return units


def tangents(path: Array, *, closed: bool = False) -> Array:
    padded = np.concatenate([path[-1:], path, path[:1]] if closed else [path[:1], path, path[-1:]])
    return unit(padded[2:] - padded[:-2])


def normals(path: Array, *, closed: bool = False) -> Array:
    turned: Array = tangents(path, closed=closed)[:, ::-1] * (1, -1)
    return turned


def nearest_of(points: Array, others: Array) -> Array:
    """For each point, the number of the nearest of the others."""
    nearness = points @ others.T
    nearness -= (others**2).sum(axis=1) / 2
    nearest: Array = nearness.argmax(axis=-1)
    return nearest


def heading(angle: float | Array) -> Array:
    ways = np.empty((*np.shape(angle), 2))
    ways[..., 0], ways[..., 1] = np.cos(angle), np.sin(angle)
    return ways


def rotated(points: Array, angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    turned: Array = points @ np.array([[cos, sin], [-sin, cos]])
    return turned


def runs(flags: Array) -> list[tuple[int, int]]:
    """The (start, stop) of each stretch of true values."""
    changes = np.flatnonzero(np.diff(np.concatenate([[0], flags.astype(np.int8), [0]])))
    return [(int(start), int(stop)) for start, stop in changes.reshape(-1, 2)]


def sharpest_kink(line: Array, arm_points: int, least_radians: float) -> int | None:
    """The point at which a line turns by at least so much more than it does nearby. A hook at an end is none."""
    ways = unit(line[arm_points:] - line[:-arm_points])
    turns = np.arccos(np.clip((ways[arm_points:] * ways[:-arm_points]).sum(axis=1), -1, 1))
    apart = 2 * arm_points
    kinks = turns[apart:-apart] - 2 * np.maximum(turns[: -2 * apart], turns[2 * apart :])
    return int(kinks.argmax()) + apart + arm_points if len(kinks) and kinks.max() >= least_radians else None
