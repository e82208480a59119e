"""What came with the paper, and passes for play when seen by itself: punched holes, margins, ruling and creases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.model.curves import Array, length, unit
from referee.model.shapes import UNVOUCHED, Circle, Rock
from referee.vision.ink.masks import at_points, from_the_edge_mm
from referee.vision.marks.bodies import darkness_round
from referee.vision.marks.rocks import FAINTEST_LINE
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM

HOLE_INSET_MM = 16.5  # punches put a hole's middle 9 to 15 mm from the edge
BINDER_INSET_MM = 25.0  # a curled page, or one that is smaller than it is taken for, has them further in
LARGEST_HOLE_MM = 11.5  # 8 mm, on an A5 sheet that is taken for A4
HOLE_ROUNDNESS = 0.032  # the spread of the radius, as a share of it; half that along the ends, where tanks stand
PLAIN_TANK, RAGGED = 0.9, 12  # a hole that the network half takes for a tank is outlined so much less evenly
INKED_RIM = 0.25  # of darkness, all round: a hole that shows a pale table has only a crescent of shadow
LEAST_ROW = 3  # so many round figures at each of two facing edges are armies
PALEST_RIM, PALE_ARMY = 0.22, 5  # of the darkest ink; so many paler circles are a side in hard pencil
HOLES_ALIKE = 0.7
LEAST_HOLE_SPACING_MM = 18.0
LEAST_IN_A_SPIRAL = 10
HOLES_ASIDE_MM, ARMY_DEPTH_MM = 1.5, 12.0  # how far out of line each may stand
RING_BINDER_MM = 55.0  # its holes are 70 mm or more apart, but with no edges the scale is rough
BOWED_EDGE_MM, OFF_THE_SHEET_MM = 8.0, 5.0
FOLLOWED_MM = 24.0  # how far beyond each end a line is looked for
STRAIGHT_MM, STRAIGHT_SHARE = 0.3, 0.004  # curl bends a printed line this much, and by this share of its length
EVEN_PRINT, UNEVEN_PRINT = 0.55, 0.3  # how dark a printed line goes on, against the part that stood out
BEYOND_A_HAND_MM = 70.0  # no flick keeps exactly on a ruled line for so long
STREAK_MM, UNFADED = 1.0, 0.8  # the second, of one end against the other
SQUARE_ON = 0.03  # radians off the sheet's own axes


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
    rows = sum((edges_by(circle, BINDER_INSET_MM) for circle in perfect), np.zeros((2, 2)))
    is_faced = (rows >= LEAST_ROW).all(axis=0)

    def tanks_like(hole: Circle) -> list[Circle]:
        return [t for t in tanks if t.style == hole.style and abs(np.log(t.diameter_mm / hole.diameter_mm)) < 0.15]

    def is_in_an_army(hole: Circle) -> bool:
        abreast = sum((np.abs(t.centre_mm - hole.centre_mm) < ARMY_DEPTH_MM / 2 for t in tanks_like(hole)), np.zeros(2))
        is_in_a_row = (edges_by(hole, BINDER_INSET_MM) & (is_faced | (abreast >= LEAST_ROW - 1))).any()
        is_stencilled = sum(tank in perfect for tank in tanks_like(hole)) > 1
        return bool(is_in_a_row or (is_stencilled and not edges_by(hole).any()))

    holes = [hole for hole in holes if not is_in_an_army(hole)]
    spare = [replace(hole, confidence=min(hole.confidence, UNVOUCHED)) for hole in holes if tanks_like(hole)]
    return [circle for circle in circles if circle not in holes], spare


def _palest_rim(flat: Flat) -> float:
    return PALEST_RIM * float(np.percentile(flat.dark[::2, ::2], 99.7))


def without_faint_outlines(rocks: Sequence[Rock], flat: Flat) -> list[Rock]:
    """One that is fainter than any pencil, on a page of far darker ink, is on the back or on the page below."""
    palest = min(FAINTEST_LINE, _palest_rim(flat))
    return [rock for rock in rocks if rock.style == "filled" or np.median(darkness_round(rock, flat, 0.3)) > palest]


def with_dents_doubted(circles: Sequence[Circle], flat: Flat) -> list[Circle]:
    """A dent from the page above, or a hole over white paper, has a rim far paler than this page's ink."""
    palest = _palest_rim(flat)
    dents = [circle for circle in circles if np.percentile(darkness_round(circle, flat, 0.3), 35) < palest]
    dents *= sum(dent.confidence > UNVOUCHED for dent in dents) < PALE_ARMY
    return [replace(one, confidence=min(one.confidence, UNVOUCHED)) if one in dents else one for one in circles]


def keeps_to_the_edge(line_mm: Array, flat: Flat) -> bool:
    """The table shows as a line just inside a bowed edge; and a shadow's edge runs off the sheet at both ends."""
    inset_mm = from_the_edge_mm(line_mm, flat.in_view)
    return bool((inset_mm < BOWED_EDGE_MM).mean() > 0.75 or inset_mm[[0, -1]].max() < OFF_THE_SHEET_MM)


def printed_dark(flat: Flat) -> Array:
    """Per pixel: the darkness of any line that runs across the whole sheet there."""
    near = cv2.dilate(flat.dark, np.ones((5, 5), np.uint8))
    by_column, by_row = np.percentile(near[::8], 25, axis=0), np.percentile(near[:, ::8], 25, axis=1)
    printed: Array = np.maximum(by_column, by_row[:, None], dtype=np.float32)
    return printed


def is_a_streak(line_mm: Array, flat: Flat, earlier_dark: Array) -> bool:
    """Dirt on a scanner's glass draws a new, even line, square to the sheet, right from one edge to the other."""
    across = int(np.ptp(line_mm, axis=0).argmin())
    middle_mm, reach = np.median(line_mm[:, across]), round(STREAK_MM * PX_PER_MM)
    if np.percentile(np.abs(line_mm[:, across] - middle_mm), 80) > STREAK_MM / 2:
        return False
    band = round(middle_mm * PX_PER_MM) + np.arange(-reach, reach + 1)
    now, before = (dark.take(band, 1 - across, mode="clip") for dark in (flat.dark, earlier_dark))
    gained = (now - before).max(axis=1 - across)
    own = np.median(gained.take((line_mm[:, 1 - across] * PX_PER_MM).astype(int), mode="clip"))
    was_bare = before.max(axis=1 - across) < own
    if was_bare.mean() <= 0.5 or np.percentile(gained[was_bare], 5) <= EVEN_PRINT * own:
        return False
    first, *_, last = map(np.median, np.array_split(gained[was_bare], 4))
    return bool(min(first, last) > UNFADED * max(first, last))


def _ridge(flat: Flat, points_mm: Array, way: Array) -> Array:
    across = np.linspace(-2, 2, 17)[:, None] * way[::-1] * (1, -1)
    profiles = at_points(flat.dark, points_mm[:, None] + across)
    ridge: Array = profiles[:, 5:12].max(axis=1) - np.median(profiles, axis=1)
    return ridge


def is_printed(line_mm: Array, flat: Flat, has_edges: bool) -> bool:
    """Straight, and at both ends it runs on unchanged, or off the sheet. A shot starts somewhere, and fades."""
    way = unit(line_mm[-1] - line_mm[0])
    aside = (line_mm - line_mm[0]) @ (way[::-1] * (1, -1))
    if np.abs(aside).max() > STRAIGHT_MM + STRAIGHT_SHARE * length(line_mm):
        return False
    if has_edges and np.abs(way).min() > SQUARE_ON + STRAIGHT_MM / length(line_mm):
        return False
    own, steps = float(np.median(_ridge(flat, line_mm, way))), np.arange(2, FOLLOWED_MM, 0.5)[:, None]
    goes_on, share = [], UNEVEN_PRINT if length(line_mm) > BEYOND_A_HAND_MM else EVEN_PRINT
    for beyond in (line_mm[0] - steps * way, line_mm[-1] + steps * way):
        beyond = beyond[at_points(flat.in_view, beyond) > 0]
        leaves = len(beyond) < len(steps) / 2
        goes_on.append(
            has_edges
            if leaves
            else np.percentile(_ridge(flat, beyond, way), 35 if length(line_mm) > FOLLOWED_MM else 15)
            > max(share * own, 0.03)
        )
    return all(goes_on)
