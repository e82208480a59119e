"""The right answer of the marks network for a window."""

from dataclasses import replace

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.simulator.ink import Canvas, Line, Mark
from calibration.simulator.table import filled
from calibration.training.object_examples import object_example
from calibration.training.windows import Window
from referee.model.curves import Array, distances_along, heading, interpolated
from referee.vision.ink.layers import DASH_TRIM_MM, Layer
from referee.vision.ink.masks import at_points, dilated
from referee.vision.page.flatten import Flat
from referee.vision.page.light import LOG_LEVELS, PX_PER_MM
from referee.vision.sheet import is_bare

CENTRE_LINE_PX = 2.0
FAINTEST_MARK = 0.04  # in log level, against the paper beside it
UNKNOWN_LEVEL = 255  # in an answer whose other levels run from 0 for no to 254 for yes


def _trace(layer: Array, canvas: Canvas, path_mm: Array, width_px: float) -> None:
    line = Line(path_mm, np.full(len(path_mm), width_px / canvas.px_per_mm), np.ones(len(path_mm)))
    if cover := canvas.cover(line):
        np.maximum(layer[cover[0]], cover[1], out=layer[cover[0]])


def _fill(layer: Array, canvas: Canvas, area: BaseGeometry) -> None:
    inner = area.buffer(-0.6 / canvas.px_per_mm)  # OpenCV's smooth edge adds this much
    for part in shapely.get_parts(inner):
        if not part.is_empty:
            np.maximum(layer, filled(layer.shape, canvas.to_px(shapely.get_coordinates(part.exterior))), out=layer)


def _ink(canvas: Canvas, marks: list[Mark]) -> Array:
    layer = np.zeros(canvas.shape, np.uint8)
    for mark in marks:
        if mark.lines[0].stamp:
            for where, covered in filter(None, map(canvas.cover, mark.lines)):
                layer[where] = np.maximum(layer[where], 255 * np.clip(4 * covered - 0.6, 0, 1))
            continue
        paths = [np.rint(canvas.to_px(line.path_mm) * 16).astype(np.int32) for line in mark.lines]
        cv2.polylines(
            layer, paths, False, 255, max(1, round(mark.pen.width_mm * canvas.px_per_mm - 0.6)), cv2.LINE_AA, 4
        )
        for path in (path for path, line in zip(paths, mark.lines, strict=True) if line.is_solid):
            cv2.fillPoly(layer, [path], 255, shift=4)
    return layer.astype(np.float32) / 255


def layers_of(canvas: Canvas, old: list[Mark], new: list[Mark], rubbed: Array | float = 0.0) -> Array:
    layers = np.zeros((len(Layer), *canvas.shape), np.float32)
    layers[Layer.NEW_INK] = _ink(canvas, new)
    layers[Layer.INK] = np.maximum(layers[Layer.NEW_INK], _ink(canvas, old) * (1 - rubbed))
    layers[Layer.WRITING] = _ink(canvas, [mark for mark in new if mark.kind == "other"])
    for mark in new:
        path = mark.lines[0].path_mm
        if mark.kind == "shot":
            _trace(layers[Layer.SHOT], canvas, path, CENTRE_LINE_PX)
        elif mark.kind == "dash":
            along = distances_along(path)
            trim = min(DASH_TRIM_MM + CENTRE_LINE_PX / 2 / canvas.px_per_mm, 0.45 * along[-1])
            core = interpolated(path, along, np.linspace(trim, along[-1] - trim, 16))
            _trace(layers[Layer.DASH], canvas, core, CENTRE_LINE_PX)
        elif mark.kind in ("open", "filled"):
            _fill(layers[Layer.OPEN_TANK if mark.kind == "open" else Layer.FILLED_TANK], canvas, mark.body)
            _fill(layers[Layer.TANK_CORE], canvas, mark.body.centroid.buffer(0.28 * np.sqrt(mark.body.area) + 0.15))
        elif mark.kind == "rock":
            _fill(layers[Layer.ROCK], canvas, mark.body)
            _trace(layers[Layer.ROCK_EDGE], canvas, np.vstack([path, path[:1]]), 2.6)
        elif mark.kind == "scribble":
            _fill(layers[Layer.SCRIBBLE], canvas, shapely.MultiPoint(mark.points_mm).convex_hull)
        elif mark.kind in ("smoke", "cross"):
            for line in mark.lines:
                _trace(layers[Layer[mark.kind.upper()]], canvas, line.path_mm, 4)
    return layers


def _lost_marks(window: Window) -> list[Mark]:
    """Marks of play that a filter or a shadow has left no trace of. Asked for, they would only add noise."""
    levels, lost = cv2.blur(LOG_LEVELS[window.after.min(axis=2)], (2, 2)), []
    for mark in (mark for mark in window.new if mark.kind != "other"):
        points = window.canvas.to_px(mark.points_mm) / PX_PER_MM
        points = points[at_points(window.unseen, points, outside=1) < 0.5]
        if len(points):
            beside = points[:, None] + (2 + mark.pen.width_mm) * heading(np.arange(6) * np.pi / 3)
            steps = np.sort(at_points(levels, beside), axis=1)[:, -2] - at_points(levels, points)
            lost += [mark] * bool(np.percentile(steps, 60) < FAINTEST_MARK)
    return lost


def mark_example(window: Window) -> tuple[Array, Array, Array]:
    """Its two pictures, its layers and its objects."""
    lost = _lost_marks(window)
    window = replace(window, new=[mark for mark in window.new if mark not in lost])
    layers = layers_of(window.canvas, window.old, window.new, window.rubbed)
    # Levelling or a filter can bleach a painted rock. Taught that it is ink still, the network fills empty rocks too.
    is_bleached = (layers[Layer.ROCK] > 0.5) & is_bare(Flat(window.after, np.ones(window.canvas.shape, bool)))
    layers[[Layer.NEW_INK, Layer.INK]] *= ~is_bleached
    if window.backdrop:
        real = window.backdrop.answers(window.canvas, window.is_first)
        layers = np.where(real < 0, np.where(layers > 0.5, layers, real), np.maximum(layers, real))
    if lost:
        layers[dilated(layers_of(window.canvas, [], lost).max(axis=0) > 0.1, 0.5) & (layers < 0.5)] = -1
    layers *= 1 - window.unseen
    layers[Layer.HIDDEN] = np.where(window.hidden > 0, window.hidden, layers[Layer.HIDDEN])
    levels = (np.maximum(layers, 0) * (UNKNOWN_LEVEL - 1)).astype(np.uint8)
    levels[layers < 0] = UNKNOWN_LEVEL
    return np.dstack([window.after, window.before]), np.moveaxis(levels, 0, -1), object_example(window, layers)
