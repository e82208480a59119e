"""The objects that the marks network should find in a window, laid out as in referee/vision/ink/objects.py."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import shapely

from calibration.simulator.ink import Canvas, Mark
from calibration.training.windows import Window
from referee.model.curves import Array, resampled
from referee.vision.ink import objects
from referee.vision.ink.layers import Layer
from referee.vision.page.light import PX_PER_MM

TANK_WEIGHT, DASH_WEIGHT = objects.PLANES, objects.PLANES + 1  # how much a cell's description counts
UNKNOWN = -1.0  # in place of a chance
NEAR_MM = 0.8  # every point is this near the middle of some cell
CORE = 0.4  # of a tank's radius, or of a dash's length: the cells that speak for it


@cache
def _middles_mm(shape: tuple[int, ...]) -> Array:
    return objects.middles_mm(np.moveaxis(np.indices(shape[:2])[::-1], 0, -1))


def _describe_tank(planes: Array, body: shapely.Polygon, is_filled: bool, is_round: bool) -> None:
    middle = shapely.get_coordinates(body.centroid)[0]
    cells = np.linalg.norm(_middles_mm(planes.shape) - middle, axis=2) < max(1.0, CORE * np.sqrt(body.area / np.pi))
    if not cells.any():
        return
    rays = shapely.linestrings(middle + objects.RAYS[:, None] * [[0], [40]])
    ends = shapely.bounds(shapely.intersection(rays, body)).reshape(-1, 2, 2) - middle
    radii = np.nan_to_num(np.linalg.norm(np.abs(ends).max(axis=1), axis=1)).clip(0.5)
    planes[cells, objects.TANK], planes[cells, TANK_WEIGHT] = 1, cells.sum() ** -0.5
    planes[cells, objects.TANK_MIDDLE] = middle - _middles_mm(planes.shape)[cells]
    planes[cells, objects.FILLED], planes[cells, objects.ROUND] = is_filled, is_round
    planes[cells, objects.LOG_RADII] = np.log(radii)


def _describe_dash(planes: Array, path_mm: Array, nearest_mm: Array) -> None:
    """Where dashes cross, a cell speaks for the one whose middle is nearest."""
    path, chord = resampled(path_mm, 0.1), path_mm[-1] - path_mm[0]
    middle, halfway = path_mm[0] + chord / 2, path[len(path) // 2]
    core = path[int(len(path) * (1 - CORE) / 2) : int(len(path) * (1 + CORE) / 2) + 1 : 3]
    apart_mm = np.linalg.norm(_middles_mm(planes.shape) - halfway, axis=2)
    cells = apart_mm < np.minimum(nearest_mm, CORE * np.hypot(*chord) / 2 + NEAR_MM + 0.2)
    cells[cells] = (
        np.linalg.norm(_middles_mm(planes.shape)[cells][:, None] - core, axis=2).min(axis=1, initial=9) < NEAR_MM
    )
    if not cells.any():
        return
    nearest_mm[cells] = apart_mm[cells]
    planes[cells, objects.DASH], planes[cells, DASH_WEIGHT] = 1, cells.sum() ** -0.5
    planes[cells, objects.DASH_MIDDLE] = middle - _middles_mm(planes.shape)[cells]
    planes[cells, objects.DASH_LENGTH] = np.hypot(*chord) / objects.LENGTH_UNIT_MM


def objects_of(canvas: Canvas, new: Sequence[Mark], rings: Sequence[shapely.Polygon] = ()) -> Array:
    """Channels last. `rings` are open tanks besides the marks."""

    def flat_mm(points_mm: Array) -> Array:
        return canvas.to_px(points_mm) / PX_PER_MM

    shape = tuple(side // objects.STEP_PX for side in canvas.shape)
    planes, nearest_mm = np.zeros((*shape, objects.PLANES + 2), np.float32), np.full(shape, np.inf)
    for ring in rings:
        _describe_tank(planes, shapely.transform(ring, flat_mm), False, True)
    for mark in new:
        if mark.kind in ("open", "filled"):
            _describe_tank(planes, shapely.transform(mark.body, flat_mm), mark.kind == "filled", mark.is_round)
        elif mark.kind == "dash":
            _describe_dash(planes, flat_mm(mark.lines[0].path_mm), nearest_mm)
    return planes


def object_example(window: Window, layers: Array) -> Array:
    """`layers` are the window's, negative where they are not known."""
    rings = window.backdrop.rings(window.canvas) if window.backdrop and window.is_first else []
    planes = objects_of(window.canvas, window.new, rings)
    planes[window.unseen[1 :: objects.STEP_PX, 1 :: objects.STEP_PX] > 0.5] = 0
    for layer, own in ((Layer.OPEN_TANK, objects.TANK), (Layer.DASH, objects.DASH)):
        is_unknown = layers[layer].reshape(len(planes), objects.STEP_PX, -1, objects.STEP_PX).min(axis=(1, 3)) < 0
        planes[..., own][is_unknown & (planes[..., own] == 0)] = UNKNOWN
    return planes.astype(np.float16)


def _mirror(vector: Array, angle: float) -> Array:
    """What becomes of the planes, as a matrix, when the window is mirrored so that any angle a becomes `angle` - a."""
    matrix, rays = np.eye(objects.PLANES + 2, dtype=np.float32), np.arange(len(objects.RAYS))
    for own in (objects.TANK_MIDDLE, objects.DASH_MIDDLE):
        matrix[own, own] = vector
    mirrored = (round(angle / (2 * np.pi) * len(rays)) - rays) % len(rays)
    matrix[objects.LOG_RADII, objects.LOG_RADII] = np.eye(len(rays))[mirrored]
    return matrix


MIRRORS = np.stack(  # top to bottom, left to right, and about the diagonal
    [_mirror(np.diag([1, -1]), 0), _mirror(np.diag([-1, 1]), np.pi), _mirror(np.eye(2)[::-1], np.pi / 2)]
)
