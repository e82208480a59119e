"""The reading drawn back onto the page. Ink that is left over means that the reading is incomplete there."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array, heading, ring_resampled
from referee.model.shapes import UNVOUCHED, Marks, Outline, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, as_polyline, at_points, dilated, mask_of, patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.closed_figures import SMALLEST_ROCK_MM2, closed_figures
from referee.vision.marks.rocks import is_part_of_a_river
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

SPREAD_MM = 0.8  # a mark's ink seems to reach this far past its measured edge
BLOT_SPREAD_MM = 2.0  # a scribble's or a squiggle's stray ends do
WIDEST_DASH_MM = 2.5
SHORTEST_PATCH_MM = 3.0  # less is a dot, or the overshoot of a circle
AT_AN_END_MM = 2.5
ON_EDGE_MM, OFF_EDGE_MM = (-1, -0.75, -0.5, -0.25, 0, 0.25), (1.25, 1.5, 1.75)
VANISHED, IN_VIEW = 0.3, 0.8  # of the step at its edge in the photo before; and of that edge, which may be the sheet's
SLIPS_MM = 0.7 * heading(np.arange(8) * np.pi / 4)  # how far out of place a photo may lie
LEAST_STEP = 0.005  # in log level: one of a picture's own
WITNESSES = 10  # tanks


def _drawn(marks: Marks, shape: tuple[int, ...]) -> Array:
    """Wherever these marks put ink."""
    page = np.zeros(shape, np.uint8)
    lines = [(stroke.path_mm[::2], 2 * (stroke.half_widths_mm.max() + SPREAD_MM)) for stroke in marks.strokes]
    for path_mm, width_mm in lines + [(dash.path_mm, WIDEST_DASH_MM + SPREAD_MM) for dash in marks.dashes]:
        cv2.polylines(page, as_polyline(path_mm), False, 1, round(width_mm * PX_PER_MM))
    areas = [outline.area.buffer(SPREAD_MM, quad_segs=2) for outline in marks.circles + marks.rocks]
    for area in areas + [blot.area.buffer(BLOT_SPREAD_MM, quad_segs=2) for blot in marks.blots]:
        cv2.fillPoly(page, as_polyline(area.exterior), 1)
    return page.view(bool)


def lost_rocks(layers: Layers, dark: Array, bodies: Marks) -> list[Patch]:
    """What looks like rock on a map, or is closed as one is, and none of these covers. In play, it is a shadow."""
    if layers.has_history:
        return []
    said = (layers[Layer.ROCK] > 0.5) | mask_of((figure for figure, _ in closed_figures(layers, dark)), dark.shape)
    lost = patches(said & ~_drawn(bodies, said.shape), SMALLEST_ROCK_MM2 / 2)
    return [
        patch
        for patch in lost
        if patch.values(layers[Layer.ROCK]).mean() < 0.5 or not is_part_of_a_river(patch, layers)
    ]


def _steps(picture: Array, band: Array) -> Array:
    """Of the mean, which shows an edge along only a part; and of the median, which hides ruling along a part."""
    grey = at_points(picture, band, PAPER_LEVEL).mean(axis=2)
    levels = np.log(np.add([grey.mean(axis=0), np.median(grey, axis=0)], 1))
    steps: Array = levels.max(axis=1) - levels[:, : len(ON_EDGE_MM)].min(axis=1)  # a filter may turn a line white
    return steps


def share_left(area: BaseGeometry, page: Array, earlier: Array, clear: Array) -> float:
    """Of the step at its edge in the photo before; 1 if it is out of sight."""
    edge = ring_resampled(shapely.get_coordinates(shapely.get_exterior_ring(area)), 1.5)
    band = across(edge, ON_EDGE_MM + OFF_EDGE_MM, closed=True)
    now, before = _steps(page, band), _steps(earlier, band)
    if (now < VANISHED * before).any():  # a thin line that is a little out of place evens out
        now = np.max([_steps(page, band + slip) for slip in SLIPS_MM], axis=0)
    is_in_view = at_points(clear, band[:, 0], outside=1).mean() > IN_VIEW
    return float(((now + LEAST_STEP) / (before + LEAST_STEP)).min()) if is_in_view else 1.0


def vanished_among(
    areas: Sequence[BaseGeometry], tanks: Sequence[Outline], left: Callable[[BaseGeometry], float]
) -> list[BaseGeometry]:
    """Ink stays. A shadow does not, nor a thing that lay on the paper. After a scan, all ink pales as the tanks do."""
    paled = {area: share for area in areas if (share := left(area)) < VANISHED}
    usual = np.percentile([left(tank.area) for tank in tanks[:WITNESSES]] or [1], 25) if paled else 1
    return [area for area, share in paled.items() if share < usual / 2]


def _with_ends_checked(stroke: Stroke, unexplained: Sequence[BaseGeometry]) -> Stroke:
    first, last = (
        replace(end, ink_goes_on=any(patch.dwithin(shapely.Point(at), AT_AN_END_MM) for patch in unexplained))
        for end, at in zip(stroke.ends, stroke.path_mm[[0, -1]], strict=True)
    )
    return replace(stroke, ends=(first, last))


def with_unexplained(marks: Marks, layers: Layers, dark: Array, new_ink: Array) -> Marks:
    """The marks, with the patches of `new_ink` that neither they nor writing account for, and lost rocks."""
    left_over = new_ink & ~_drawn(marks, new_ink.shape)
    if layers.has_any(Layer.WRITING, 0.5):
        left_over &= ~dilated(layers[Layer.WRITING] > 0.5, SPREAD_MM)
    likely = tuple(circle for circle in marks.circles if circle.confidence > UNVOUCHED)
    lost = lost_rocks(layers, dark, Marks(likely, marks.rocks, blots=marks.blots))
    outlines = (patch.contour_mm() for patch in (*patches(left_over, 0.5), *lost))
    unexplained = tuple(
        shapely.LineString(np.vstack([outline, outline[:1]])).simplify(0.2).buffer(0.3, quad_segs=1)
        for outline in outlines
        if np.hypot(*np.ptp(outline, axis=0)) >= SHORTEST_PATCH_MM
    )
    fringes = [blot.area.buffer(2 * BLOT_SPREAD_MM) for blot in marks.blots if blot.kind == "scribble"]
    unexplained = tuple(patch for patch in unexplained if not shapely.contains(fringes, patch).any())  # a wider loop
    strokes = tuple(_with_ends_checked(stroke, unexplained) for stroke in marks.strokes)
    return replace(marks, strokes=strokes, unexplained=unexplained)
