"""Rocks, roughly outlined: whatever ink encloses, gaps and all, where the network says that it is rock."""

import cv2
import numpy as np

from referee.model.curves import Array, length, normals, ring_resampled, smoothed
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, at_points, disc, grown, patches
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

SMALLEST_ROCK_MM2, LARGEST_ROCK_MM2 = 45.0, 4000.0
WALLED_BY_SHOTS = 0.25  # paper with this share of its wall made of shots merely lies between them
LEAST_COMPACT = 0.15  # of a circle's area for its perimeter; lines that merely cross have long tails, and far less
ROCK_GAPS_MM = (3.0, 1.4, 0.6)  # half the gap that counts as closed, from a roomy rock to a narrow one


def edge_of(patch: Patch) -> tuple[Array, Array]:
    """The contour runs through the middles of the outermost pixels, so the edge is half a pixel further out."""
    ring = smoothed(ring_resampled(patch.contour_mm(), 0.25), 1.5, closed=True)
    return ring + normals(ring, closed=True) * 0.5 / PX_PER_MM, np.full(len(ring), 0.3)


def _is_rock_floor(cell: Patch, gap_mm: float, layers: Layers, body: Array, closed: Array) -> bool:
    """Whether a piece of paper that ink walls in lies inside a rock."""
    if (said := float(cell.values(body).mean())) > 0.3:
        return True
    rows, columns = cell.window
    at_the_border = min(rows.start, columns.start, len(body) - rows.stop, body.shape[1] - columns.stop) < 2
    if at_the_border or not 1 < cell.area_mm2 < LARGEST_ROCK_MM2:
        return False
    ring = edge_of(cell)[0]
    out = normals(smoothed(ring, 3, closed=True), closed=True)
    wall, beyond = (ring + out * (gap_mm + further_mm) for further_mm in (0.2, 2.5))
    across = wall[:, None] + out[:, None] * [[-0.3], [0], [0.3]]
    fired, written = ((at_points(layers[k], across).max(axis=1) > 0.5).mean() for k in (Layer.SHOT, Layer.WRITING))
    hint = said + float(at_points(layers[Layer.ROCK_EDGE], wall).mean())
    is_hinted = fired < WALLED_BY_SHOTS + said and hint > (0.3 if layers.has_history else 0.06)
    is_outline = cell.values(closed).all() and written < 0.5
    # The open ground between rocks that stand in a ring is walled in too.
    return bool((is_hinted or is_outline) and at_points(body, beyond).mean() < 0.4)


def _filled_in(mask: Array) -> Array:
    solid = mask.astype(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    return solid


def _within_closed_lines(walls: Array, gap_mm: float, layers: Layers) -> Array:
    """Where a line closes on itself and leads nowhere. The network sees too little of a large rock to know that."""
    within = np.zeros(walls.shape, bool)
    for figure in patches(walls, SMALLEST_ROCK_MM2):
        solid = Patch(figure.window, _filled_in(figure.mask).view(bool))
        round_mm = length(solid.contour_mm())  # the walls were thickened by the gap, which adds a band of this length
        is_compact = 4 * np.pi * (solid.area_mm2 - gap_mm * round_mm) > LEAST_COMPACT * round_mm**2
        if is_compact and solid.values(layers[Layer.TANK_CORE]).max() < 0.5:
            within[figure.window] |= solid.mask
    return within


def enclosed(layers: Layers) -> list[Patch]:
    """Whatever ink encloses, gaps and all. The network only says which of it is rock or tank."""
    rock = layers[Layer.ROCK]
    if layers.has_history and np.count_nonzero(rock > 0.3) < SMALLEST_ROCK_MM2 * PX_PER_MM**2 / 4:
        return []
    body = rock + layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK]
    drawn = layers[Layer.NEW_INK] > 0.3
    walls = drawn | (layers[Layer.ROCK_EDGE] > 0.5) | (rock > 0.95)
    floor, outside = np.zeros((2, *rock.shape), bool)
    for gap_mm in ROCK_GAPS_MM:
        # The roomy part of a rock, once found, stops the gap in its outline, and its narrow parts are then closed too.
        room_mm = cv2.distanceTransform((~(walls | floor)).view(np.uint8), cv2.DIST_L2, 5) / PX_PER_MM
        inside, closed = np.zeros(rock.shape, bool), _within_closed_lines(room_mm <= gap_mm, gap_mm, layers)
        for cell in patches(room_mm > gap_mm):
            if _is_rock_floor(cell, gap_mm, layers, body, closed):
                inside[cell.window] |= cell.mask
            elif gap_mm == ROCK_GAPS_MM[0]:
                outside[cell.window] |= cell.mask
        floor |= grown(inside, gap_mm + 1 / PX_PER_MM)
    said = (body > 0.35) & ~grown(outside, ROCK_GAPS_MM[0]) & (grown(floor, 1.0) | (body > 0.7))
    solid = _filled_in(floor | said | (drawn & (grown(floor, 0.5) | (body > 0.35))))
    return patches(cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(0.8)).view(bool), SMALLEST_ROCK_MM2)
