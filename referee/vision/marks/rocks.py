"""Rocks, roughly outlined: whatever ink encloses, gaps and all, where the network says that it is rock."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, normals, ring_resampled, runs, smoothed
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, at_points, clusters, dilated, disc, mask_of, patches
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

SMALLEST_ROCK_MM2, LARGEST_ROCK_MM2 = 45.0, 4000.0
GAP_MM, BALL_MM = 0.5, 2.5  # half the gap in an outline that still closes any cell, and one as large as a rock
FLOOR, PLAIN_BODY = 0.3, 0.8  # chances: the mean over a cell, and that of a pixel in any cell
LEAST_LONE_MM2, LEAST_LONE_INK_MM2 = 160.0, 10.0  # more than the largest tank or letter; and its outline
FAINTEST_LINE, PLAIN_LINE = 0.08, 0.2  # of darkness
CAST_SHADOW = 0.05 * PAPER_LEVEL  # how far the level may vary round a shape that casts none
HOLLOW = 2.0  # a figure has this many times the area of its outline; a word or a pen's shadow is all ink
LEAST_PAPER, SOME_PLAY = 0.2, 0.05  # of a heap of small stones; and a mean chance over a figure's ink
OVERSHOOT_MM, PEN_LIFT_MM = 4.0, 3.5  # how far the sides of a box cross at its corners, or fall short
MOST_CELLS, LEAST_CELL_MM2 = 5, 2.0  # a figure with more is a brick wall, or a printed table
OBLONG = 0.82  # of the box round it, which a scribble, a word or a huddle of tanks does not fill
PRINTED = 0.25  # the network takes less of print for ink, and more of a neat wall
RIM_MM, DEEPEST_CAPE = 3.0, 2.0  # the second, of its width at the sheet's edge: a river goes further
OUTLINED = 0.55  # of a rock's rim is ink
SHORTEST_RIVER_MM = 80.0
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


def _filled(mask: Array) -> Array:
    """With its holes, and without its thin lines."""
    solid = mask.astype(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    return np.asarray(cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(0.8))).view(bool)


def _filled_over_gaps(outline: Array) -> Array:
    """The same, where a ball can roll about inside an outline but cannot get out. A narrow figure needs a small one."""
    closed, rim = _filled(outline), len(disc(BALL_MM))
    balls_mm = [BALL_MM] + [GAP_MM] * (max(outline.shape) < SHORTEST_RIVER_MM * PX_PER_MM)  # ripples all but close one
    for ball_mm in balls_mm if LEAST_LONE_MM2 < outline.size / PX_PER_MM**2 < 2 * LARGEST_ROCK_MM2 else ():
        solid = _filled(thick := dilated(np.pad(outline, rim), ball_mm))
        if patches(solid & ~thick & ~np.pad(closed, rim), SMALLEST_ROCK_MM2):
            return _filled(~dilated(~solid, ball_mm)[rim:-rim, rim:-rim])
    return closed


def _closed_by_the_edge(ink: Patch, shape: tuple[int, ...]) -> Array:
    """Its mask, with the sheet's edge as one more side where it runs off that edge and comes back."""
    mask, rim = ink.mask.copy(), round(RIM_MM * PX_PER_MM)
    for rows, span, extent in zip((mask, mask.T), ink.window, shape, strict=True):
        for inward, apart in ((rows, span.start), (rows[::-1], extent - span.stop)):
            met = runs(inward[:rim].max(axis=0))
            if apart < rim and len(met) == 2 and len(rows) < DEEPEST_CAPE * (met[1][0] - met[0][1]):
                inward[:rim, [met[0][1] - 1, met[1][0]]] = inward[0, met[0][1] : met[1][0]] = True
    return mask


def _is_oblong(figure: Patch) -> bool:
    return bool(figure.area_mm2 > OBLONG * shapely.oriented_envelope(shapely.MultiPoint(figure.contour_mm(True))).area)


def _is_plainly_a_rock(figure: Patch, ink: Patch, layers: Layers, is_print: bool) -> bool:
    is_hollow = figure.area_mm2 > HOLLOW * ink.area_mm2
    has_cells = len(patches(figure.mask & ~ink.mask, LEAST_CELL_MM2)) > MOST_CELLS
    is_a_wall = has_cells and _is_oblong(figure) and figure.values(layers[Layer.SCRIBBLE]).max() < 0.5
    return figure.area_mm2 > LEAST_LONE_MM2 and (is_hollow or is_a_wall) and not (has_cells and is_print)


def lone_figures(layers: Layers, dark: Array) -> Iterator[tuple[Patch, bool]]:
    """Nearly closed ones that stand by themselves and hold no tank; and whether each is plainly a rock.

    By the rules all are, though the network takes a castle or a fir for writing. The rest may be letters or print.
    """
    is_new = layers[Layer.NEW_INK] > 0.3
    inks = patches(is_new, LEAST_LONE_INK_MM2)
    if not layers.has_history:  # a neat box passes for print, and may be drawn a side at a time
        inks += patches(is_new | (dark > PLAIN_LINE), LEAST_LONE_INK_MM2) + clusters(is_new, PEN_LIFT_MM)
    for ink in inks:
        is_print = bool(ink.values(is_new).mean() < PRINTED)
        outline = ink.mask if layers.has_history or is_print else _closed_by_the_edge(ink, dark.shape)
        figure = Patch(ink.window, _filled_over_gaps(outline))
        if not SMALLEST_ROCK_MM2 < figure.area_mm2 < LARGEST_ROCK_MM2:
            continue
        within = Patch(ink.window, figure.mask & ~dilated(ink.mask, 1.0))
        # A door or a brick passes for a tank, but it has no ink of its own, and no shot or dash leads from it.
        is_play = sum(ink.values(layers[layer]).mean() for layer in (Layer.SHOT, Layer.DASH)) > SOME_PLAY
        others = [Layer.HIDDEN] + [Layer.TANK_CORE] * bool(is_play or within.values(is_new).any())
        is_empty = all(within.values(layers[layer]).max(initial=0) < 0.5 for layer in others)
        encloses = np.count_nonzero(figure.mask & ~ink.mask) > LEAST_PAPER * np.count_nonzero(figure.mask)
        if is_empty and encloses and dilated(figure.mask, OVERSHOOT_MM)[ink.mask].mean() > 0.9:
            yield figure, _is_plainly_a_rock(figure, ink, layers, is_print)


def _cells(walls: Array, body: Array) -> list[Patch]:
    """The closed ones, and the nearly closed: those that a ball cannot enter from the open ground (trapped ball)."""
    clearance_mm = cv2.distanceTransform((~walls).view(np.uint8), cv2.DIST_L2, 5) / PX_PER_MM
    open_ground = (one for one in patches(clearance_mm > BALL_MM) if one.values(body).mean() <= FLOOR)
    is_paper, is_rolled = clearance_mm > GAP_MM, dilated(mask_of(open_ground, walls.shape), BALL_MM)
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
    shapes = [shape for shape in patches(_filled(inside), SMALLEST_ROCK_MM2) if _is_drawn(shape, layers, flat)]
    shapes += (one for one, is_plain in lone_figures(layers, flat.dark) if is_plain and one.values(rock).mean() < 0.5)
    kept = mask_of((shape for shape in shapes if not is_part_of_a_river(shape, layers)), rock.shape)
    return patches(kept, SMALLEST_ROCK_MM2)
