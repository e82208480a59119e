"""Two dashes whose gap blur or a broad pen has closed. One stretched dash is drawn evenly, and these are not."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.model.curves import Array, normals, resampled, smoothed
from referee.model.shapes import Dash
from referee.vision.ink.masks import at_points
from referee.vision.marks.strokes import Surroundings

SHORTEST_PAIR_MM = 8.05
STEP_MM, NECK_STEPS, SIDE_STEPS, JOG_STEPS = 0.1, 6, 28, 20
ACROSS_MM = np.linspace(-1.5, 1.5, 25)
MIDDLE = np.abs(ACROSS_MM) < 0.8
MOSTLY_OLD = 0.5  # of its darkness: along older ink, too little is gained to tell by
NECK = 0.3  # a line whose ink thins by this share is two, of any lengths
# The share by which it pales, plus the mm by which it steps aside: enough, where each part is then a usual dash.
UNEVEN, USUAL_DASH_MM = 0.5, (3.0, 7.0)


def _dips(ink: Array, places: Array) -> Array:
    """At each place, as a share of the ink to either side."""
    sides = np.percentile(sliding_window_view(ink, SIDE_STEPS - NECK_STEPS), 70, axis=1)
    usual = np.minimum(sides[places - SIDE_STEPS], sides[places + NECK_STEPS + 1])
    dips: Array = 1 - ink[places] / np.maximum(usual, 1e-3)
    return dips


def _jogs_mm(gained: Array, places: Array) -> Array:
    """How far the middle of the ink steps aside at each place."""
    weights = np.maximum(gained - 0.4 * gained.max(axis=1, keepdims=True), 0) + 1e-6
    middles = weights @ ACROSS_MM / weights.sum(axis=1)
    steps = np.r_[-JOG_STEPS : -NECK_STEPS // 2, NECK_STEPS // 2 + 1 : JOG_STEPS + 1]
    jog_fitter = np.linalg.pinv(np.column_stack([steps > 0, np.ones(len(steps)), steps]))[0]
    jogs: Array = np.abs(jog_fitter @ middles[places + steps[:, None]])
    return jogs


def parted_at_necks(dash: Dash, around: Surroundings) -> list[Dash]:
    """The dash, or the dashes that it is."""
    if dash.length_mm < SHORTEST_PAIR_MM:
        return [dash]
    path = resampled(dash.path_mm, STEP_MM)
    band = path[:, None] + ACROSS_MM[:, None] * normals(path)[:, None]
    now = at_points(around.flat.dark, band)
    before = np.zeros_like(now) if around.earlier_dark is None else at_points(around.earlier_dark, band)
    if before[:, MIDDLE].mean() > MOSTLY_OLD * now[:, MIDDLE].mean():
        return [dash]
    gained = np.clip((now - before) / np.maximum(1 - before, 0.3), 0, 1)
    places = np.arange(SIDE_STEPS, len(path) - SIDE_STEPS)
    thinning = _dips(smoothed(gained[:, MIDDLE].mean(axis=1), 2), places)
    unevenness = _dips(smoothed(gained[:, MIDDLE].max(axis=1), 1.5), places) + _jogs_mm(gained, places)
    parts_mm = np.array([places, len(path) - places]) * STEP_MM
    unevenness *= ((parts_mm > USUAL_DASH_MM[0]) & (parts_mm < USUAL_DASH_MM[1])).all(axis=0)
    if thinning.max() < NECK and unevenness.max() < UNEVEN:
        return [dash]
    at = places[(unevenness if thinning.max() < NECK else thinning).argmax()]
    halves = (replace(dash, path_mm=half) for half in (path[: at - 2 : 2], path[at + 3 :: 2]))
    return [piece for half in halves for piece in parted_at_necks(half, around)]
