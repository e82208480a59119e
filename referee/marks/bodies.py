"""Circles and rocks, roughly outlined. The gauge measures them afterwards."""

from dataclasses import replace

import cv2
import numpy as np

from referee.curves import Array, normals, ring_resampled, smoothed
from referee.marks.layers import Layer
from referee.marks.segment import Layers, Patch, disc, patches
from referee.page.light import PX_PER_MM
from referee.shapes import Circle, Rock

SMALLEST_TANK_MM = 2.2
SMALLEST_ROCK_MM2 = 45.0
CLEARLY_LARGER = 1.8  # than this game's tanks: then a circle is a rock
LARGEST_TANK_MM = 12.0
ROCK_GAP_MM = 1.5  # half the widest gap in an outline that still counts as closed


def _edge(patch: Patch) -> tuple[Array, Array]:
    """The contour runs through the middles of the outermost pixels, so the edge is half a pixel further out."""
    ring = smoothed(ring_resampled(patch.contour_mm(), 0.25), 1.5, closed=True)
    return ring + normals(ring, closed=True) * 0.5 / PX_PER_MM, np.full(len(ring), 0.3)


def _discs(body: Patch, core: Array) -> list[Patch]:
    """One per core: tanks may be drawn touching."""
    cores = patches((core[body.window] > 0.35) & body.mask, 0.4)
    if len(cores) <= 1:
        return [body] * len(cores)
    from skimage.segmentation import watershed  # slow to import, and seldom needed

    seeds = np.zeros(body.mask.shape, np.int32)
    for number, patch in enumerate(cores, 1):
        seeds[patch.window][patch.mask] = number
    depth = cv2.distanceTransform(np.pad(body.mask, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    labels = watershed(-depth, seeds, mask=body.mask)
    return [Patch(body.window, labels == number) for number in range(1, len(cores) + 1)]


def circles_in(layers: Layers) -> list[Circle]:
    opened, filled, core = layers[Layer.OPEN_TANK], layers[Layer.FILLED_TANK], layers[Layer.TANK_CORE]
    least_mm2, circles = np.pi * SMALLEST_TANK_MM**2 / 4, []
    for body in patches(opened + filled > 0.4, least_mm2):
        for patch in _discs(body, core):
            if patch.area_mm2 >= least_mm2:
                is_filled = patch.values(filled).sum() > patch.values(opened).sum()
                confidence = float(np.percentile(patch.values(core), 90))
                circles.append(Circle(0, *_edge(patch), "filled" if is_filled else "open", confidence=confidence))
    return circles


def rocks_in(layers: Layers) -> list[Rock]:
    edge, area = layers[Layer.ROCK_EDGE], layers[Layer.ROCK]
    walls = ((edge > 0.4) | (area > 0.5)).astype(np.uint8)
    if not walls.any():
        return []
    # A large empty rock is known by its outline: whatever that encloses, gaps and all, is rock.
    thick = cv2.dilate(walls, disc(ROCK_GAP_MM))
    contours, nesting = cv2.findContours(thick, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, (_, _, _, parent) in zip(contours, nesting[0], strict=True):
        if parent >= 0:
            hole = cv2.drawContours(np.zeros_like(walls), [contour], 0, 1, -1)
            if area[hole > 0].mean() > 0.1:  # not the open ground between rocks that stand in a ring
                walls |= cv2.dilate(hole, disc(ROCK_GAP_MM))
    solid = cv2.drawContours(walls, cv2.findContours(walls, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    bodies = patches(cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(0.6)) > 0, SMALLEST_ROCK_MM2)
    return [Rock(0, *_edge(body)) for body in bodies if body.values(area).mean() > 0.3]


def sorted_by_size(
    circles: list[Circle], rocks: list[Rock], known_tanks_mm: list[float]
) -> tuple[list[Circle], list[Rock]]:
    """A rock is clearly larger than this game's tanks, whatever it looks like by itself."""
    sizes = known_tanks_mm or [circle.diameter_mm for circle in circles if circle.confidence > 0.5]
    limit = max(LARGEST_TANK_MM, CLEARLY_LARGER * float(np.median(sizes or [LARGEST_TANK_MM])))
    tanks = []
    for circle in circles:
        same = next((rock for rock in rocks if rock.distance_mm(circle.centre_mm) < 0), None)
        if circle.diameter_mm > limit:
            rocks = rocks if same else [*rocks, Rock(0, circle.points_mm, circle.errors_mm)]
        elif same is None:
            tanks.append(circle)
        elif same.diameter_mm < 1.25 * circle.diameter_mm:  # one mark, taken for both
            if not sizes or circle.diameter_mm < 1.45 * np.median(sizes):
                tanks.append(replace(circle, confidence=max(circle.confidence, 0.5)))
                rocks = [rock for rock in rocks if rock is not same]
        elif circle.confidence > 0.9:
            tanks.append(circle)
    return tanks, rocks
