"""Rocks, roughly outlined: whatever ink encloses, gaps and all, where the network says that it is rock."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, normals, ring_resampled, runs, smoothed
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, at_points, disc, grown, patches
from referee.vision.ink.segment import Layers, shots_in
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

SMALLEST_ROCK_MM2, LARGEST_ROCK_MM2 = 45.0, 4000.0
WALLED_BY_SHOTS = 0.25  # paper with this share of its wall made of shots merely lies between them
LEAST_LONE_MM2, LEAST_LONE_INK_MM2 = 160.0, 10.0  # more than the largest tank or letter; and its outline
FAINTEST_LINE, PLAIN_LINE = 0.08, 0.2  # of darkness
CAST_SHADOW = 0.05 * PAPER_LEVEL  # how far the level may vary round a shape that casts none
HOLLOW = 2.0  # a figure has this many times the area of its outline; a word or a pen's shadow is all ink
OUTLINED = 0.55  # of a rock's rim is ink
NOT_EMPTY = (Layer.TANK_CORE, Layer.WRITING, Layer.HIDDEN)
EDGED = 0.6  # of its rim: a patch of the rock layer with so much edge stands, however wide the gap in the rest
WALLED_IN = 0.15  # of such a patch: with more, that part is the rock, and the rest the bay of a crescent
LONGEST_TIP_MM, LARGEST_TIP = 45.0, 0.6  # the second, of the rest of its rock
NO_OUTLINE = (Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.SCRIBBLE)
NARROWEST_RIVER_POINTS = 10  # of an edge, besides those next to its banks: about 5 mm in all
ROCK_GAPS_MM = (0.6, 2.5)  # half the gap that counts as closed: in a narrow rock, and in a roomy one


def edge_of(patch: Patch) -> tuple[Array, Array]:
    """The contour runs through the middles of the outermost pixels, so the edge is half a pixel further out."""
    ring = smoothed(ring_resampled(patch.contour_mm(), 0.25), 1.5, closed=True)
    return ring + normals(ring, closed=True) * 0.5 / PX_PER_MM, np.full(len(ring), 0.3)


def _is_rock_floor(cell: Patch, gap_mm: float, layers: Layers, body: Array) -> bool:
    """Whether a piece of paper that ink walls in lies inside a rock."""
    if (said := float(cell.values(body).mean())) > 0.3:
        return True
    rows, columns = cell.window
    at_the_border = min(rows.start, columns.start, len(body) - rows.stop, body.shape[1] - columns.stop) < 2
    if at_the_border or not 4 < cell.area_mm2 < LARGEST_ROCK_MM2:
        return False
    ring = edge_of(cell)[0]
    out = normals(smoothed(ring, 3, closed=True), closed=True)
    wall, beyond = (ring + out * (gap_mm + further_mm) for further_mm in (0.2, 2.5))
    is_fired = at_points(layers[Layer.SHOT], wall[:, None] + out[:, None] * [[-0.3], [0], [0.3]]).max(axis=1) > 0.5
    if is_fired.mean() > WALLED_BY_SHOTS + said:
        return False
    hint = said + float(at_points(layers[Layer.ROCK_EDGE], wall).mean())
    # Open ground beside a rock, or between several, is walled in too, but by edges whose rock lies on the far side.
    outside = float(at_points(body, beyond).mean())
    return hint - outside > (0.3 if layers.has_history else 0.06) and outside < 0.4


def is_part_of_a_river(shape: Patch, layers: Layers) -> bool:
    """Open at both ends, where its banks go on or leave the sheet."""
    edge = edge_of(shape)[0]
    out, ink = normals(smoothed(edge, 12, closed=True), closed=True), layers[Layer.NEW_INK]
    is_banked = at_points(ink, edge[:, None] + out[:, None] * np.linspace(-1.5, 1.5, 9)[:, None]).max(axis=1) > 0.3
    ends = [run for run in runs(np.roll(~is_banked, -int(is_banked.argmax()))) if np.ptp(run) > NARROWEST_RIVER_POINTS]
    round_about = shapely.get_coordinates(shapely.MultiPoint(edge[::4]).convex_hull.buffer(4).segmentize(0.25))
    return len(ends) > 1 and len(runs(at_points(ink, round_about, outside=1) > 0.3)) > 1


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


def _with_tips(shape: Patch, layers: Layers, dark: Array) -> Patch:
    """The network loses faith in a narrow tip, which is still closed in by the same outline."""
    reach = round(LONGEST_TIP_MM * PX_PER_MM)
    rows, columns = (slice(max(0, span.start - reach), span.stop + reach) for span in shape.window)
    ink = layers[Layer.NEW_INK][rows, columns] > np.where(dark[rows, columns] > PLAIN_LINE, 0.05, 0.3)
    ink &= ~grown(np.sum([layers[layer][rows, columns] for layer in NO_OUTLINE], axis=0) > 0.5, 0.5)
    own = np.zeros_like(ink)
    own[shape.window[0].start - rows.start :, shape.window[1].start - columns.start :][
        : len(shape.mask), : shape.mask.shape[1]
    ] = shape.mask
    for tip in patches(_filled(own | ink) & ~own, 2.0):
        if tip.area_mm2 < LARGEST_TIP * shape.area_mm2:
            own[tip.window] |= tip.mask
    whole = max(patches(own), key=lambda part: part.area_mm2)
    return whole.within(Patch((rows, columns), own))


def _lone_outlines(layers: Layers, dark: Array) -> Iterator[Patch]:
    """Closed figures that stand by themselves and hold nothing, such as a box. By the rules, any of these is a rock."""
    is_new = layers[Layer.NEW_INK] > 0.3
    # The network takes a neat box for print.
    for ink in patches(is_new if layers.has_history else is_new | (dark > PLAIN_LINE), LEAST_LONE_INK_MM2):
        figure = Patch(ink.window, _filled(ink.mask))
        is_hollow = max(LEAST_LONE_MM2, HOLLOW * ink.area_mm2) < figure.area_mm2 < LARGEST_ROCK_MM2
        if is_hollow and grown(figure.mask, 1.0)[ink.mask].mean() > 0.9:
            within = Patch(ink.window, figure.mask & ~grown(ink.mask, 1.0))
            if all(within.values(layers[layer]).max(initial=0) < 0.5 for layer in NOT_EMPTY):
                yield figure


def enclosed(layers: Layers, flat: Flat) -> list[Patch]:
    """Whatever ink encloses, gaps and all. The network only says which of it is rock or tank."""
    rock = layers[Layer.ROCK]
    if layers.has_history and np.count_nonzero(rock > 0.3) < SMALLEST_ROCK_MM2 * PX_PER_MM**2 / 4:
        return []
    body = rock + layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK]
    drawn = (layers[Layer.NEW_INK] > 0.3) & ~(grown(layers[Layer.DASH] > 0.5, 0.5) & (body < 0.2))
    walls = drawn | (layers[Layer.ROCK_EDGE] > 0.5)
    room_mm = cv2.distanceTransform((~walls).view(np.uint8), cv2.DIST_L2, 5) / PX_PER_MM
    floor = np.zeros(rock.shape, bool)
    for gap_mm in ROCK_GAPS_MM:
        inside, outside = np.zeros(rock.shape, bool), np.zeros(rock.shape, bool)
        for cell in patches(room_mm > gap_mm):
            (inside if _is_rock_floor(cell, gap_mm, layers, body) else outside)[cell.window] |= cell.mask
        floor |= grown(inside, gap_mm)
    said = (body > 0.35) & ~grown(outside, ROCK_GAPS_MM[-1]) & (grown(floor, 1.0) | (body > 0.7))
    for patch in patches(rock > 0.5, SMALLEST_ROCK_MM2):
        is_edged = (at_points(layers[Layer.ROCK_EDGE], patch.contour_mm()) > 0.25).mean() > EDGED
        if is_edged and patch.values(floor).mean() < WALLED_IN:
            said[patch.window] |= patch.mask
    lone = np.zeros_like(said)
    for figure in _lone_outlines(layers, flat.dark):
        lone[figure.window] |= figure.mask
        said[figure.window] |= figure.mask & (figure.values(rock).mean() < 0.5)  # if more, ruling may cling to it
    solid = _filled(floor | said | (drawn & (grown(floor, 0.5) | (body > 0.35))))
    shapes = [s for s in patches(solid, SMALLEST_ROCK_MM2) if s.values(lone).any() or _is_drawn(s, layers, flat)]
    tipped, within = [_with_tips(shape, layers, flat.dark) for shape in shapes], np.zeros_like(solid)
    for shape in tipped:
        within[shape.window] |= shape.mask
    # Shots that cross beside a rock close in paper too, but they run on.
    shapes = shapes if shots_in(layers[Layer.SHOT] * ~grown(within, 1.0)) >= 1 else tipped
    return [shape for shape in shapes if not is_part_of_a_river(shape, layers)]
