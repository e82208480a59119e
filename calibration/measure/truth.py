"""What was drawn, in the forms that the referee's own stages give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import shapely

from calibration.simulator.camera import View
from calibration.simulator.ink import Canvas, Mark
from calibration.training.mark_examples import layers_of
from calibration.training.object_examples import objects_of
from referee.model.curves import Array, distances_along, interpolated, resampled, ring_resampled
from referee.model.shapes import Blot, Circle, Colour, Dash, InkKind, Marks, PageView, Rock, Scale, Stroke, Style
from referee.model.warp import Warp, knot_weights
from referee.vision.ink import objects
from referee.vision.ink.regions import BLOCK_PX, Region
from referee.vision.ink.segment import Layers
from referee.vision.marks.strips import ALONG_MM
from referee.vision.page.light import PX_PER_MM

ERROR_MM = 0.03  # the rules divide by errors, so even the truth has one
SKIPPING = 0.14  # of pressure: a lighter pen leaves no ink
CLEAR_FADE = 0.5
PLAIN = 1e-4  # how near to 0 or 1 a certain chance is put


def true_page(view: View) -> PageView:
    flat = Warp(view.sheet_mm, view.homography)
    points, shares = flat.lattice(30), np.linspace(0, 1, 30)
    curl = (flat.to_mm(view.to_px(points)) - points).reshape(30, 30, 2)
    to_knots = np.linalg.pinv(knot_weights(shares))
    warp = replace(flat, curl_mm=np.einsum("ry,yxa,cx->rca", to_knots, curl, to_knots))
    return PageView(warp, True, Scale("paper", 0.01))


def moved(marks: Sequence[Mark], view: View, warp: Warp) -> list[Mark]:
    """From the true page to the referee's, by way of a photo that shows both."""
    return [
        replace(mark, lines=[replace(line, path_mm=warp.to_mm(view.to_px(line.path_mm))) for line in mark.lines])
        for mark in marks
    ]


def _colour(mark: Mark) -> Colour:
    blue, green, red = mark.pen.colour
    return float(red), float(green), float(blue)


def _stroke(number: int, mark: Mark) -> Stroke:
    line = mark.lines[0]
    path, known = resampled(line.path_mm, ALONG_MM), np.column_stack([line.widths_mm, line.pressure])
    widths, pressure = interpolated(known, distances_along(line.path_mm), distances_along(path)).T
    inked, errors = pressure > SKIPPING, np.full(len(path), ERROR_MM)
    inked[np.flatnonzero(inked)[-1] :] = True  # a faint end is no skip
    return Stroke(number, path, widths / 2, errors, inked, CLEAR_FADE, colour=_colour(mark))


def true_shapes(drawn: Sequence[Mark], ids: Iterator[int]) -> Marks:
    def of_kind(*kinds: str) -> Iterator[Mark]:
        return (mark for mark in drawn if mark.kind in kinds)

    def edge(mark: Mark) -> tuple[int, Array, Array]:
        ring = ring_resampled(shapely.get_coordinates(mark.body.exterior)[:-1], ALONG_MM)
        return next(ids), ring, np.full(len(ring), ERROR_MM)

    return Marks(
        tuple(Circle(*edge(m), cast(Style, m.kind), _colour(m), 1, 1, m.is_round) for m in of_kind("open", "filled")),
        tuple(Rock(*edge(mark), colour=_colour(mark)) for mark in of_kind("rock")),
        tuple(_stroke(next(ids), mark) for mark in of_kind("shot")),
        tuple(Dash(mark.lines[0].path_mm, ERROR_MM) for mark in of_kind("dash")),
        tuple(
            Blot(cast(InkKind, mark.kind), shapely.MultiPoint(mark.points_mm).convex_hull)
            for mark in of_kind("scribble", "smoke", "cross")
        ),
    )


def _logits(chances: Array) -> Array:
    near = np.clip(chances, PLAIN, 1 - PLAIN)
    logits: Array = np.log(near / (1 - near))
    return logits


def true_layers(old: list[Mark], new: list[Mark], now: Array, before: Array | None, old_ink: Array | None) -> Layers:
    """What a perfect network would say of the whole page."""
    rows, columns = (side + -side % BLOCK_PX for side in now.shape[:2])
    canvas = Canvas(np.zeros(2), (rows, columns), PX_PER_MM)
    blocks = _logits(layers_of(canvas, old, new)).reshape(-1, rows // 2, 2, columns // 2, 2)
    planes = np.moveaxis(objects_of(canvas, new)[..., : objects.PLANES], -1, 0)
    planes[objects.CHANCES] = _logits(planes[objects.CHANCES])
    said = [blocks.transpose(0, 2, 4, 1, 3).reshape(-1, rows // 2, columns // 2), planes]
    layers = Layers(now, before, old_ink)
    layers.read([Region(np.s_[0 : len(now), 0 : now.shape[1]], np.s_[0:rows, 0:columns])], lambda _: said)
    return layers
