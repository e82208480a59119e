"""Punched holes, which look just like filled tanks, and are told by their places and their twins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.shapes import UNVOUCHED, Circle
from referee.vision.marks.bodies import INKED_RIM, darkness_round
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM

HOLE_INSET_MM = 16.5  # punches put a hole's middle 9 to 15 mm from the edge
BINDER_INSET_MM = 25.0  # a curled page, or one that is smaller than it is taken for, has them further in
LARGEST_HOLE_MM = 11.5  # 8 mm, on an A5 sheet that is taken for A4
HOLE_ROUNDNESS = 0.032  # the spread of the radius, as a share of it; half that along the ends, where tanks stand
PLAIN_TANK, RAGGED = 0.9, 12  # a hole that the network half takes for a tank is outlined so much less evenly
LEAST_ROW = 3  # so many round figures at each of two facing edges are armies
HOLES_ALIKE = 0.7
LEAST_HOLE_SPACING_MM = 18.0
LEAST_IN_A_SPIRAL = 10
HOLES_ASIDE_MM, ARMY_DEPTH_MM = 1.5, 12.0  # how far out of line each may stand
RING_BINDER_MM = 55.0  # its holes are 70 mm or more apart, but with no edges the scale is rough


def _unevenness(circle: Circle) -> float:
    """The spread of its radius, as a share of it, once any slant of the camera is taken out."""
    spokes = circle.points_mm - circle.centre_mm
    radii = np.hypot(*(spokes @ np.linalg.cholesky(np.linalg.inv(np.cov(spokes.T)))).T)
    return float(radii.std() / radii.mean())


def _twins_mm(dark: Array, across_mm: float, along_mm: float, reach: int, aside_mm: float) -> Array:
    """How far down the page each look-alike is, in the column of what lies here."""
    column, row, aside = round(across_mm * PX_PER_MM), round(along_mm * PX_PER_MM), reach + round(aside_mm * PX_PER_MM)
    if min(row, len(dark) - 1 - row) < reach:
        return np.empty(0)
    band = np.ascontiguousarray(dark[:, max(0, column - aside) : column + aside + 1])
    own = np.ascontiguousarray(dark[row - reach : row + reach + 1, max(0, column - reach) : column + reach + 1])
    likeness = cv2.matchTemplate(band, own, cv2.TM_CCOEFF_NORMED).max(axis=1)
    places = (np.flatnonzero(likeness > HOLES_ALIKE) + reach) / PX_PER_MM
    twins: Array = places[np.abs(places - along_mm) > LEAST_HOLE_SPACING_MM]
    return twins


def _both_ways(circle: Circle, flat: Flat) -> Iterator[tuple[Array, float, float, bool]]:
    """The darkness as it is and transposed: with the circle's place across and along it, and if that is by the edge."""
    for dark, (across, along) in ((flat.dark, circle.centre_mm), (flat.dark.T, circle.centre_mm[::-1])):
        yield dark, across, along, min(across, dark.shape[1] / PX_PER_MM - across) < HOLE_INSET_MM


def _is_a_binders_hole(circle: Circle, flat: Flat, reach: int) -> bool:
    """Dark, round, and with its twins further off than an army stands; or alone by an edge, and rounder than a hand."""
    if circle.style != "filled" or (unevenness := _unevenness(circle)) > HOLE_ROUNDNESS:
        return False
    ways = list(_both_ways(circle, flat))
    apart = np.hstack([np.abs(_twins_mm(dark, x, y, reach, ARMY_DEPTH_MM) - y) for dark, x, y, _ in ways])
    if len(apart):
        return bool(apart.min() > RING_BINDER_MM)
    return unevenness < HOLE_ROUNDNESS / 2 and any(is_by_the_edge for *_, is_by_the_edge in ways)


def _is_one_of_a_spiral(circle: Circle, flat: Flat, reach: int, has_edges: bool) -> bool:
    """Far more look-alikes stand in a dead straight row with it than any army has."""
    ways = (way for way in _both_ways(circle, flat) if way[-1] or not has_edges)
    rows = (_twins_mm(dark, across, along, reach, HOLES_ASIDE_MM) for dark, across, along, _ in ways)
    return any(np.count_nonzero(np.diff(twins) > circle.diameter_mm / 2) >= LEAST_IN_A_SPIRAL for twins in rows)


def is_punched(circle: Circle, flat: Flat, has_edges: bool) -> bool:
    """Round, close to an edge, and one of a set that is spaced evenly about that edge's middle.

    With no edges in view, the picture's own are taken for the sheet's, and a spiral may lie anywhere in it.
    """
    if circle.diameter_mm > LARGEST_HOLE_MM:
        return False
    radii, is_dark = np.hypot(*(circle.points_mm - circle.centre_mm).T), circle.style == "filled"
    unevenness, reach = radii.std() / radii.mean(), round((radii.mean() + 1) * PX_PER_MM)
    is_round = _unevenness(circle) < HOLE_ROUNDNESS  # a notebook's page that is taken for A4 is stretched
    is_ragged = is_dark and circle.confidence < PLAIN_TANK and unevenness < RAGGED * HOLE_ROUNDNESS
    for dark, across, along, is_by_the_edge in _both_ways(circle, flat):
        extent_mm, width_mm = np.divide(dark.shape, PX_PER_MM)
        if is_by_the_edge and (unevenness < HOLE_ROUNDNESS / 2 if extent_mm < width_mm else is_round or is_ragged):
            twins = _twins_mm(dark, across, along, reach, HOLES_ASIDE_MM)
            mirrored = twins if abs(along - extent_mm / 2) < 4 else np.array([along])
            if (np.abs(twins[:, None] + mirrored - extent_mm) < 6).any():
                return True
    may_be_bound = any(
        min(across, dark.shape[1] / PX_PER_MM - across) < BINDER_INSET_MM
        and (len(dark) > dark.shape[1] or not has_edges)
        for dark, across, *_ in _both_ways(circle, flat)
    )
    return _is_one_of_a_spiral(circle, flat, reach, has_edges) or (
        may_be_bound and _is_a_binders_hole(circle, flat, reach)
    )


def holes_apart(circles: Sequence[Circle], flat: Flat, has_edges: bool) -> tuple[list[Circle], list[Circle]]:
    """The circles that are no punched holes; and the holes that would do for tanks of an army.

    A stencil or a paint program draws tanks as round as any hole. But a punch leaves no ink, and takes one edge.
    """
    size_mm = np.divide(flat.in_view.shape[::-1], PX_PER_MM)
    perfect = [circle for circle in circles if _unevenness(circle) < HOLE_ROUNDNESS]

    def edges_by(circle: Circle, inset_mm: float = HOLE_INSET_MM) -> Array:
        """The near and the far one, across and down."""
        return np.array([circle.centre_mm, size_mm - circle.centre_mm]) < inset_mm

    def is_a_ring_of_ink(circle: Circle) -> bool:
        """At an end of the sheet. Along a side it is likelier a hole, of which a scanner's filter makes just that."""
        is_at_an_end = edges_by(circle)[:, size_mm.argmax()].any()
        return circle.style == "open" and bool(
            is_at_an_end and np.percentile(darkness_round(circle, flat), 10) > INKED_RIM
        )

    holes = [circle for circle in circles if not is_a_ring_of_ink(circle) and is_punched(circle, flat, has_edges)]
    tanks = [circle for circle in circles if circle not in holes and circle.confidence > PLAIN_TANK]
    may_be_armies = [*holes, *tanks] if len(holes) == len(tanks) else perfect
    rows = sum((edges_by(circle, BINDER_INSET_MM) for circle in may_be_armies), np.zeros((2, 2)))
    is_faced = (rows >= LEAST_ROW).all(axis=0)

    def tanks_like(hole: Circle) -> list[Circle]:
        return [t for t in tanks if t.style == hole.style and abs(np.log(t.diameter_mm / hole.diameter_mm)) < 0.15]

    def abreast(hole: Circle, depth_mm: float) -> Array:
        """How many tanks like it stand in its column, and in its row."""
        return sum((np.abs(tank.centre_mm - hole.centre_mm) < depth_mm for tank in tanks_like(hole)), np.zeros(2))

    def is_in_an_army(hole: Circle) -> bool:
        """One of a stencil may stand anywhere but right by an edge. There, every hole must end a row of them."""
        is_in_a_row = is_faced | (abreast(hole, ARMY_DEPTH_MM / 2) >= LEAST_ROW - 1)
        is_stencilled = sum(tank in perfect for tank in tanks_like(hole)) > 1
        all_end_rows = all((edges_by(h).any(axis=0) <= (abreast(h, 2 * ARMY_DEPTH_MM)[::-1] > 0)).all() for h in holes)
        may_stand_there = all_end_rows or not edges_by(hole).any()
        return bool((edges_by(hole, BINDER_INSET_MM) & is_in_a_row).any() or (is_stencilled and may_stand_there))

    holes = [hole for hole in holes if not is_in_an_army(hole)]
    spare = [replace(hole, confidence=min(hole.confidence, UNVOUCHED)) for hole in holes if tanks_like(hole)]
    return [circle for circle in circles if circle not in holes], spare
