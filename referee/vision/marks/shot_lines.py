"""Which of the lines that can be traced are shots, roughly placed."""

import cv2
import numpy as np

from referee.model.curves import Array, length, resampled, runs, unit
from referee.model.shapes import LONGEST_DASH_MM
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points, grown
from referee.vision.ink.segment import Layers
from referee.vision.marks.merging import merged
from referee.vision.marks.stationery import is_printed, keeps_to_the_edge
from referee.vision.marks.strips import ALONG_MM
from referee.vision.marks.strokes import Surroundings, fade_of
from referee.vision.marks.tracing import PLAIN_INK, STEP_MM, trace_lines
from referee.vision.page.light import PX_PER_MM

LEAST_SHOT = 0.25  # the mean chance along a line
FADING = 0.25
RETRACED = 0.9  # a line with this much of itself on old ink is that ink, seen with more contrast
DASHED = 0.55  # a short line with this much dash to its shot is a trail
LONGEST_TRAIL_MM = 60.0
LONGEST_SKIP_MM = 5  # between centre lines, which stop short of the ink's ends
# How far a line may be lost and found again. With no earlier photo, every other line is there to be strayed onto.
GAP_AMONG_NEW_INK_MM, GAP_AMONG_ALL_INK_MM = 9.0, 3.5
ALONG_OLD_INK_MM = 150.0  # return fire may run this far on the shot that it answers


def _is_near_a_new_circle(line_mm: Array, layers: Layers) -> bool:
    """As any part of a trail is."""
    cores_mm = np.argwhere(layers[Layer.TANK_CORE][::4, ::4] > 0.4)[:, ::-1] * 4 / PX_PER_MM
    return bool((np.hypot(*(cores_mm - line_mm.mean(axis=0)).T) < LONGEST_TRAIL_MM).any())


def _is_shot(line_mm: Array, layers: Layers, around: Surroundings) -> bool:
    """Rather than a row of stretched dashes, the side of a rock, or the sheet's own edge."""
    points = resampled(line_mm, ALONG_MM)
    shot, dash, rock = (at_points(layers[kind], points).mean() for kind in (Layer.SHOT, Layer.DASH, Layer.ROCK_EDGE))
    if shot < max(rock, LEAST_SHOT) or (around.has_edges and keeps_to_the_edge(points, around.flat)):
        return False
    if dash < shot * (DASHED if length(line_mm) < LONGEST_TRAIL_MM and _is_near_a_new_circle(points, layers) else 1):
        return True
    return length(line_mm) > LONGEST_DASH_MM and abs(fade_of(points, around.flat)) > FADING  # a shot that skips


def _run_on(line_mm: Array, layers: Layers) -> Array:
    """The scrap of tail beyond a scribble is too short to look like a shot."""
    way = unit(line_mm[-1] - line_mm[-min(len(line_mm), 8)])
    ahead = line_mm[-1] + np.arange(0, 24, 0.5)[:, None] * way
    band = ahead[:, None] + np.linspace(-0.5, 0.5, 5)[:, None] * way[::-1] * (1, -1)
    scribbled = at_points(layers[Layer.SCRIBBLE], ahead) > 0.4
    if not scribbled[:6].any() or scribbled[-8:].any():
        return line_mm
    out = int(np.flatnonzero(scribbled)[-1]) + 1
    inked = np.append(at_points(layers[Layer.NEW_INK], band[out:]).max(axis=1) > 0.3, False)
    return np.vstack([line_mm, ahead[out + inked.argmin() - 1]]) if inked.argmin() >= 6 else line_mm


def _past_skips(line_mm: Array, layers: Layers) -> Array:
    """Beyond a skip, the rest of a shot looks like dashes. A trail would not keep so exactly to its line."""
    way = unit(line_mm[-1] - line_mm[-min(len(line_mm), 8)])
    aside = np.linspace(-0.5, 0.5, 5)[:, None] * way[::-1] * (1, -1)
    ahead = line_mm[-1] + np.arange(0, LONGEST_DASH_MM, 0.25)[:, None] * way
    is_dash = at_points(layers[Layer.DASH], ahead[:, None] + aside).max(axis=1) > 0.4
    is_tank = at_points(layers[Layer.OPEN_TANK], ahead) + at_points(layers[Layer.FILLED_TANK], ahead) > 0.3
    for start, stop in runs(is_dash):
        if start > 4 * LONGEST_SKIP_MM or is_tank[: stop + 4 * LONGEST_SKIP_MM].any():
            break
        if stop - start >= 10 and stop > 8:
            end = ahead[stop - 2] + aside[at_points(layers[Layer.DASH], ahead[stop - 2] + aside).argmax()]
            return _past_skips(resampled(np.vstack([line_mm, end]), STEP_MM), layers)
    return line_mm


def shot_lines(layers: Layers, around: Surroundings, is_first: bool) -> list[Array]:
    """Beside a tank or a rock the network loses faith in a shot, so plain ink carries the line on."""
    chance = cv2.max(layers[Layer.SHOT], cv2.min(layers[Layer.NEW_INK] * (PLAIN_INK / 0.7), PLAIN_INK))
    obscured = around.out_of_sight | (layers[Layer.SCRIBBLE] > 0.5) | around.other_ink
    if is_first:
        obscured |= layers[Layer.OPEN_TANK] > 0.5
    lines = trace_lines(chance, obscured, GAP_AMONG_ALL_INK_MM if is_first else GAP_AMONG_NEW_INK_MM)
    lines = [line for line in lines if _is_shot(line, layers, around)]
    covered = grown(obscured | (chance > 0.2), 0.5)
    lines = merged(lines, covered, 2 * GAP_AMONG_ALL_INK_MM if is_first else ALONG_OLD_INK_MM)
    lines = [line for line in lines if is_first or at_points(around.other_ink, line).mean() < RETRACED]
    lines = [_run_on(_run_on(line[::-1], layers)[::-1], layers) for line in lines]
    if not is_first:
        lines = [_past_skips(_past_skips(line[::-1], layers)[::-1], layers) for line in lines]
    return [line for line in lines if not is_printed(line, around.flat, around.has_edges, is_first)]
