"""Which of the lines that can be traced are shots, roughly placed."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from referee.model.curves import Array, length, normals, resampled
from referee.model.shapes import LONGEST_DASH_MM, Outline
from referee.vision.ink.changes import SLIP
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points, grown
from referee.vision.ink.new_ink import PLAINLY_DARK
from referee.vision.ink.segment import Layers
from referee.vision.marks.faint_ends import OTHER_MARKS, with_faint_ends
from referee.vision.marks.merging import merged
from referee.vision.marks.stationery import is_printed, keeps_to_the_edge, printed_dark
from referee.vision.marks.strips import ALONG_MM
from referee.vision.marks.strokes import Surroundings, fade_of
from referee.vision.marks.tracing import PLAIN_INK, trace_lines
from referee.vision.page.light import PX_PER_MM

LEAST_SHOT = 0.25  # the mean chance along a line
FADING = 0.25
OVERLOOKED_GAIN, UNPRINTED = 2, 0.12  # the second, of darkness
FAINTEST_SHOT, PLAIN_GAIN, UNCLAIMED = 0.02, 10, 0.1  # for plainly dark ink that is said to be no other mark
RETRACED = 0.9  # a line with this much of itself on old ink is that ink, seen with more contrast
FRESH = 0.6  # of how far a line stands out: this much of that is new
DASHED = 0.55  # a short line with this much dash to its shot is a trail
LONGEST_TRAIL_MM = 60.0
# How far a line may be lost and found again. With no earlier photo, every other line is there to be strayed onto.
GAP_AMONG_NEW_INK_MM, GAP_AMONG_ALL_INK_MM = 9.0, 3.5
ALONG_OLD_INK_MM = 150.0  # return fire may run this far on the shot that it answers


def _is_near_a_new_circle(line_mm: Array, layers: Layers) -> bool:
    """As any part of a trail is."""
    cores_mm = np.argwhere(layers[Layer.TANK_CORE][::4, ::4] > 0.4)[:, ::-1] * 4 / PX_PER_MM
    return bool((np.hypot(*(cores_mm - line_mm.mean(axis=0)).T) < LONGEST_TRAIL_MM).any())


def _shot_chances(layers: Layers, around: Surroundings, is_first: bool) -> Array:
    """The network takes a straight shot that runs square to the sheet for print. The photo shows that it is none."""
    said, dark = layers[Layer.SHOT], around.flat.dark
    if is_first and not around.has_edges:
        return said
    before = printed_dark(around.flat) if around.earlier_dark is None else cv2.dilate(around.earlier_dark, SLIP)
    chances, at = said.copy(), np.nonzero(said > FAINTEST_SHOT)
    gained = dark[at] - before[at]
    is_overlooked = is_first & (gained > UNPRINTED) & (layers[Layer.ROCK][at] + layers[Layer.DASH][at] < 0.3)
    is_unclaimed = sum(layers[layer][at] for layer in (*OTHER_MARKS, Layer.HIDDEN)) < UNCLAIMED
    gain = np.where(is_unclaimed & (gained > PLAINLY_DARK), PLAIN_GAIN, np.where(is_overlooked, OVERLOOKED_GAIN, 1))
    chances[at] = np.maximum(said[at], np.minimum(gain * said[at], 0.8))
    return chances


def _is_shot(line_mm: Array, shots: Array, layers: Layers, around: Surroundings) -> bool:
    """Rather than a row of stretched dashes, the side of a rock, or the sheet's own edge."""
    points = resampled(line_mm, ALONG_MM)
    shot, dash, rock = (at_points(said, points).mean() for said in (shots, layers[Layer.DASH], layers[Layer.ROCK_EDGE]))
    if shot < max(rock, LEAST_SHOT) or (around.has_edges and keeps_to_the_edge(points, around.flat)):
        return False
    if dash < shot * (DASHED if length(line_mm) < LONGEST_TRAIL_MM and _is_near_a_new_circle(points, layers) else 1):
        return True
    return length(line_mm) > LONGEST_DASH_MM and abs(fade_of(points, around.flat)) > FADING  # a shot that skips


def _is_fresh(line_mm: Array, around: Surroundings) -> bool:
    """Print was there in the photo before."""
    if around.earlier_dark is None:
        return False
    points = resampled(line_mm, 1.0)
    across = points[:, None] + np.linspace(-1.5, 1.5, 13)[:, None] * normals(points)[:, None]
    now, before = (np.median(at_points(dark, across), axis=0) for dark in (around.flat.dark, around.earlier_dark))
    return bool((now - before)[4:-4].max() > FRESH * np.ptp(now) > 0)


def _carried_on_alone(lines: list[Array], layers: Layers, around: Surroundings) -> list[Array]:
    """With no photo before, the print and the other lines stand for what was there already."""
    dark = around.flat.dark
    printed = np.minimum(printed_dark(around.flat), dark) if lines else dark
    longer = []
    for line in lines:
        others = [np.rint(other * PX_PER_MM).astype(np.int32) for other in lines if other is not line]
        earlier = cv2.copyTo(dark, cv2.polylines(np.zeros(dark.shape, np.uint8), others, False, 1, 5), printed.copy())
        longer.append(with_faint_ends(line, layers, replace(around, earlier_dark=earlier), ()))
    return longer


def shot_lines(layers: Layers, around: Surroundings, is_first: bool, tanks: Sequence[Outline] = ()) -> list[Array]:
    """Beside a tank or a rock the network loses faith in a shot, so plain ink carries the line on."""
    shots = _shot_chances(layers, around, is_first)
    chance = cv2.max(shots, cv2.min(layers[Layer.NEW_INK] * (PLAIN_INK / 0.7), PLAIN_INK))
    obscured = around.out_of_sight | (layers[Layer.SCRIBBLE] > 0.5) | around.other_ink
    if is_first:
        obscured |= layers[Layer.OPEN_TANK] > 0.5
    lines = trace_lines(chance, obscured, GAP_AMONG_ALL_INK_MM if is_first else GAP_AMONG_NEW_INK_MM)
    lines = [line for line in lines if _is_shot(line, shots, layers, around)]
    covered = grown(obscured | (chance > 0.2), 0.5)
    widest_gap_mm = 2 * GAP_AMONG_ALL_INK_MM if is_first else ALONG_OLD_INK_MM
    lines = merged(lines, covered, widest_gap_mm)
    lines = [line for line in lines if is_first or at_points(around.other_ink, line).mean() < RETRACED]
    lines = [
        line
        for line in lines
        if _is_fresh(line, around) or not is_printed(line, around.flat, around.has_edges, is_first)
    ]
    if not is_first:
        return merged([with_faint_ends(line, layers, around, tanks) for line in lines], covered, widest_gap_mm)
    return merged(_carried_on_alone(lines, layers, around), covered, widest_gap_mm)
