"""Rocks, roughly outlined: whatever ink encloses, gaps and all, where the network says that it is rock."""

import numpy as np
import shapely

from referee.model.curves import Array, normals, ring_resampled, runs, smoothed
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, at_points, clearance_mm, dilated, mask_of, patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.closed_figures import (
    BALL_MM,
    GAP_MM,
    PLAIN_BODY,
    SMALLEST_ROCK_MM2,
    closed_figures,
    filled,
    is_between_bridges,
)
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

FLOOR = 0.3  # the mean chance over a cell
FAINTEST_LINE = 0.08  # of darkness
CAST_SHADOW = 0.05 * PAPER_LEVEL  # how far the level may vary round a shape that casts none
A_PART, ALL_BUT_TIPS = 0.3, 0.9  # of a closed figure
OUTLINED = 0.55  # of a rock's rim is ink
NARROWEST_RIVER_POINTS = 10  # of an edge, besides those next to its banks: about 5 mm in all


def edge_of(patch: Patch) -> tuple[Array, Array]:
    """The contour runs through the middles of the outermost pixels, so the edge is half a pixel further out."""
    ring = smoothed(ring_resampled(patch.contour_mm(), 0.25), 1.5, closed=True)
    return ring + normals(ring, closed=True) * 0.5 / PX_PER_MM, np.full(len(ring), 0.3)


def is_part_of_a_river(shape: Patch, layers: Layers) -> bool:
    """Open at two ends that face apart, where its banks go on or leave the sheet."""
    edge = edge_of(shape)[0]
    out, ink = normals(smoothed(edge, 12, closed=True), closed=True), layers[Layer.NEW_INK]
    is_banked = at_points(ink, edge[:, None] + out[:, None] * np.linspace(-1.5, 1.5, 9)[:, None]).max(axis=1) > 0.3
    out, is_open = (np.roll(values, -int(is_banked.argmax()), axis=0) for values in (out, ~is_banked))
    ends = np.array([out[slice(*run)].mean(axis=0) for run in runs(is_open) if np.ptp(run) > NARROWEST_RIVER_POINTS])
    round_about = shapely.get_coordinates(shapely.MultiPoint(edge[::4]).convex_hull.buffer(4).segmentize(0.25))
    return len(ends) > 1 and (ends @ ends.T).min() < 0 and len(runs(at_points(ink, round_about, outside=1) > 0.3)) > 1


def casts_a_shadow(edge_mm: Array, page: Array) -> bool:
    """Whether the level varies round a shape, just outside it or just inside: a dark shadow is taken for part of it."""
    levels = at_points(page, across(edge_mm, (-0.75, 0.5, 1.0), closed=True), PAPER_LEVEL).mean(axis=2)
    return bool((np.ptp(np.percentile(levels, (20, 80), axis=0), axis=0) * (0.5, 1, 1)).max() > CAST_SHADOW)


def _is_drawn(shape: Patch, layers: Layers, flat: Flat) -> bool:
    """Rather than a shadow, round which the network sees no ink; or a thing, which has no outline and casts one."""
    rim = across(edge := edge_of(shape)[0], np.linspace(-1, 0.5, 7), closed=True)
    said, line = (at_points(plane, rim).max(axis=1) for plane in (layers[Layer.NEW_INK], flat.dark))
    is_a_thing = np.median(line) < FAINTEST_LINE and casts_a_shadow(edge, flat.image)
    return bool((said > 0.3).mean() > OUTLINED and not is_a_thing)


def _cells(walls: Array, body: Array) -> list[Patch]:
    """The closed ones, and the nearly closed: those that a ball cannot enter from the open ground (trapped ball)."""
    from_walls_mm = clearance_mm(walls)
    open_ground = (one for one in patches(from_walls_mm > BALL_MM) if one.values(body).mean() <= FLOOR)
    is_paper, is_rolled = from_walls_mm > GAP_MM, dilated(mask_of(open_ground, walls.shape), BALL_MM)
    return patches(is_paper) + patches(is_paper & ~is_rolled, SMALLEST_ROCK_MM2)


def enclosed(layers: Layers, flat: Flat) -> list[Patch]:
    """Every rock and tank. Ink parts the paper into cells, and the network's mean over each decides the whole of it."""
    rock = layers[Layer.ROCK]
    if layers.has_history and np.count_nonzero(rock > 0.3) < SMALLEST_ROCK_MM2 * PX_PER_MM**2 / 4:
        return []
    body = rock + layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK]
    walls = (layers[Layer.NEW_INK] > 0.3) | (layers[Layer.ROCK_EDGE] > 0.5)
    cells = _cells(walls | ~flat.in_view, body)
    floor = dilated(mask_of((cell for cell in cells if cell.values(body).mean() > FLOOR), rock.shape), GAP_MM)
    inside = floor | (body > PLAIN_BODY) | (walls & (dilated(floor, GAP_MM) | (body > FLOOR)))
    shapes = [shape for shape in patches(filled(inside), SMALLEST_ROCK_MM2) if _is_drawn(shape, layers, flat)]
    found = mask_of(shapes, rock.shape)
    for figure, is_plain in closed_figures(layers, flat.dark):
        has_more = A_PART < figure.values(found).mean() < ALL_BUT_TIPS  # such as the thin arms of a crescent
        shapes += [figure] * bool(has_more or (is_plain and figure.values(rock).mean() < 0.5))
    kept = (shape for shape in shapes if not (is_part_of_a_river(shape, layers) or is_between_bridges(shape, layers)))
    return patches(mask_of(kept, rock.shape), SMALLEST_ROCK_MM2)
