"""What came with the paper, and passes for play when seen by itself: dents, margins, ruling and creases."""

from collections.abc import Sequence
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

PALEST_RIM, PALE_ARMY = 0.22, 5  # of the darkest ink; so many paler circles are a side in hard pencil
BOWED_EDGE_MM, OFF_THE_SHEET_MM = 8.0, 5.0
FOLLOWED_MM = 24.0  # how far beyond each end a line is looked for
STRAIGHT_MM, STRAIGHT_SHARE = 0.3, 0.004  # curl bends a printed line this much, and by this share of its length
EVEN_PRINT, UNEVEN_PRINT = 0.55, 0.3  # how dark a printed line goes on, against the part that stood out
BEYOND_A_HAND_MM = 70.0  # no flick keeps exactly on a ruled line for so long
STREAK_MM, UNFADED = 1.0, 0.8  # the second, of one end against the other
SQUARE_ON = 0.03  # radians off the sheet's own axes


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
