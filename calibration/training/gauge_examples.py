"""Strips along roughly known strokes and outlines, with where their ink truly lies."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from calibration.simulator.chance import Rng, log_uniform, pick, wander
from calibration.simulator.ink import Mark
from calibration.training.windows import SIDE_PX, Window
from referee.model.curves import (
    Array,
    distances_along,
    interpolated,
    normals,
    resampled,
    ring_resampled,
    smoothed,
    unit,
)
from referee.vision.marks.strips import ALONG_MM, ROWS, sampled_strip, strip_points
from referee.vision.page.light import PAPER_LEVEL

COLUMNS = 128
OVERRUN_MM = 12
STRIPS_PER_WINDOW = 6
# The columns of an answer.
OFFSET, HALF_WIDTH, WITHIN, INKED, COUNTS = range(5)


def _as_first_seen(rng: Rng, mark: Mark, edge: Array) -> Array:
    """The marks network often outlines a tank's filling, and misses a fainter ring round it."""
    if mark.kind != "filled" or len(mark.lines) < 2 or rng.random() < 0.45:
        return edge
    filling = shapely.MultiPoint(np.vstack([line.path_mm for line in mark.lines[1:]])).convex_hull
    core = filling.buffer(rng.uniform(-0.5, 0.3), quad_segs=3).union(mark.body.buffer(-1.5)).convex_hull
    return ring_resampled(shapely.get_coordinates(core), ALONG_MM) if core.area > 4 else edge


def _outline(rng: Rng, mark: Mark) -> tuple[Array, Array, Array]:
    edge = ring_resampled(shapely.get_coordinates(mark.body.exterior), ALONG_MM)
    rough = smoothed(_as_first_seen(rng, mark, edge), rng.uniform(2, 4), closed=True)
    doubt = log_uniform(rng, 0.05, 0.35)
    bulge = smoothed(rng.normal(0, 3 * doubt, len(rough)), 6, closed=True) + rng.normal(0, doubt * 0.7)
    rough = ring_resampled(rough + normals(rough, closed=True) * bulge[:, None] + rng.normal(0, doubt, 2), ALONG_MM)
    chosen = (rng.integers(len(rough)) + np.arange(COLUMNS)) % len(rough)
    path, out = rough[chosen], normals(smoothed(rough, 3, closed=True), closed=True)[chosen]
    # Where each normal leaves the true body.
    relative = edge[None] - path[:, None]
    aside = relative[..., 1] * out[:, None, 0] - relative[..., 0] * out[:, None, 1]
    ahead = (relative * out[:, None]).sum(axis=2)
    next_aside, next_ahead = np.roll(aside, -1, axis=1), np.roll(ahead, -1, axis=1)
    crossing = ahead + (next_ahead - ahead) * aside / np.where(aside == next_aside, 1, aside - next_aside)
    crossing = np.where((aside <= 0) & (next_aside > 0), crossing, 99)
    offsets = crossing[np.arange(COLUMNS), np.abs(crossing).argmin(axis=1)]
    answers = np.zeros((COLUMNS, 5))
    answers[:, OFFSET], answers[:, COUNTS] = np.clip(offsets, -2, 2), np.abs(offsets) < 1.8
    return path, out, answers


def _stroke(rng: Rng, mark: Mark, window: Window) -> tuple[Array, Array, Array] | None:
    line = mark.lines[0]
    ends = line.path_mm[[0, -1]] + OVERRUN_MM * unit(line.path_mm[[0, -1]] - line.path_mm[[4, -5]])
    true = resampled(np.vstack([ends[0], line.path_mm, ends[1]]), ALONG_MM)
    in_view = np.flatnonzero((np.abs(window.canvas.to_px(true) - SIDE_PX / 2) < SIDE_PX / 2 - 8).all(axis=1))
    if len(in_view) < COLUMNS:
        return None
    first, last = in_view[0], in_view[-1] - COLUMNS + 1
    chosen = (pick(rng, [first, last, rng.integers(first, last + 1)]) + np.arange(COLUMNS))[:: pick(rng, [1, -1])]
    along, known = distances_along(true)[chosen] - OVERRUN_MM, distances_along(line.path_mm)
    widths, pressure = interpolated(np.column_stack([line.widths_mm, line.pressure]), known, along).T
    across = normals(smoothed(true[chosen], 10))
    astray = log_uniform(rng, 0.03, 0.35) * wander(rng, COLUMNS, rng.uniform(50, 200))
    path = true[chosen] + across * astray[:, None]
    within = (along >= 0) & (along <= known[-1])
    return path, across, np.column_stack([-astray, widths / 2, within, within & (pressure > 0.14), np.ones(COLUMNS)])


def counted(window: Window, path_mm: Array) -> Array:
    """Per point: whether the window shows it."""
    pixels = np.rint(window.canvas.to_px(path_mm)).astype(int)
    is_known = window.hidden[tuple(np.clip(pixels, 0, SIDE_PX - 1).T[::-1])] >= 0
    return np.asarray(is_known & ((pixels > 5) & (pixels < SIDE_PX - 5)).all(axis=1))


def strip_of(window: Window, path_mm: Array, across: Array, is_new: bool) -> Array:
    """An old outline is measured in one photo alone, so that measuring it again checks the alignment."""
    flat_px = window.canvas.to_px(strip_points(path_mm, across))
    now = sampled_strip(window.photo, cv2.transform(flat_px, window.to_photo))
    return np.dstack([now, sampled_strip(window.before, flat_px) if is_new else np.full_like(now, PAPER_LEVEL)])


def gauge_examples(rng: Rng, window: Window, most: int = STRIPS_PER_WINDOW) -> Iterator[tuple[Array, Array]]:
    """Each is (rows, columns, 7): the photo, the earlier picture and whether it is a stroke; and its answers."""
    strokes = [mark for mark in window.new if mark.kind == "shot" and len(mark.points_mm) > 12][:3]
    bodies = [mark for mark in window.old + window.new if mark.kind in ("open", "filled", "rock")]
    wrecks = [mark.points_mm.mean(axis=0) for mark in window.old + window.new if mark.kind == "scribble"]
    # The edge of lifted ink is not known exactly, and that of a wreck cannot be seen.
    bodies = [b for b in bodies if not b.lines[0].stamp and all(np.hypot(*(at - b.centre_mm)) > 2 for at in wrecks)]
    added = [body for body in bodies if body in window.new and not window.is_first]  # few, and often on older ink
    chosen = strokes * 2 + [bodies[i] for i in rng.permutation(len(bodies))[: most - 2]] + added * 3
    for index in rng.permutation(len(chosen))[:most]:
        is_stroke = chosen[index].kind == "shot"
        found = _stroke(rng, chosen[index], window) if is_stroke else _outline(rng, chosen[index])
        if found is None:
            continue
        path, across, answers = found
        answers[:, COUNTS] *= counted(window, path)
        if answers[:, COUNTS].mean() > 0.5:
            strip = strip_of(window, path, across, chosen[index] in window.new)
            kind = np.full((ROWS, COLUMNS, 1), 200 * is_stroke, np.uint8)
            yield np.dstack([strip, kind]), answers.astype(np.float32)
