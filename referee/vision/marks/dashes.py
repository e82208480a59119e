"""Dashes, each measured along its curve.

They are followed on the network's centre lines. Its cells, which each speak for one middle, lose a dash that another
crosses, so those give only the dots, and a second opinion on a long dash.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from referee.model.curves import Array, distances_along, heading, resampled, runs, smoothed
from referee.model.shapes import DOT_MM, LONGEST_DASH_MM, Blot, Circle, Dash, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import across, as_polyline, at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.detect import detect_dots, share_for_whole
from referee.vision.marks.tracing import seeds_on
from referee.vision.page.light import PX_PER_MM

UNBROKEN = 0.66  # of a dash's own strength: the mean of what the network says and what the photo shows
INK_BEYOND_MM = 0.2  # the centre line is trimmed, so that dashes that nearly touch stay apart
A_TRACE, LOST_TIP_MM = 0.1, (0.45, 1.2)  # the second: more than any end fades over, and less than another dash
SHORTEST_MM, CURVED_MM = 2.0, 6.0  # a dash that is shorter than the second is as good as straight
SCRAP_MM, ORDINARY_MM = 2.8, (2.5, 7.6)
NECK, SLIGHT_NECK, NECK_POINTS = 0.7, 0.85, 22  # a long dash pales too, where the pen lightens, but seldom by so much
SAID_WHOLE = 0.4  # of its cells. Fewer do not split it: they also misjudge the long dashes of an unfamiliar pen
BREAK_MM = 0.4  # narrower than any gap that a player means to leave
LEAST_OWN = 0.4  # of a dash: more than this lies on no other
DASH_LIKE, DASH_LIKE_UNDER_A_SHOT = 0.15, 0.5  # the least mean chance along a dash
DASH_WIDTH_PX, SHOT_WIDTH_PX = 3, 6
SETTLED_MM = 0.08  # a course that moves less is not fitted again
ALONG_MM, ASIDE_MM, POINTS = np.arange(-26, 26, 0.1), np.linspace(-0.45, 0.45, 5), 17


def _tip_mm(is_tip: Array) -> float:
    """Outward from the end of the network's line. Beside a tank it has only a trace of a tip that the photo shows."""
    tip_mm = 0.1 * float(np.argmin(np.append(is_tip, False)))
    return tip_mm if LOST_TIP_MM[0] < tip_mm < LOST_TIP_MM[1] else INK_BEYOND_MM


def _follow(seed_mm: Array, way: Array, lines: Array, dark: Array) -> Array:
    """The unbroken stretch through a seed, as a parabola. The network and the photo both say where it is broken."""
    aside, bend, is_own = way[::-1] * (1, -1), np.zeros(2), np.abs(ALONG_MM) < 1

    def course(along_mm: Array) -> Array:
        points: Array = seed_mm + along_mm[:, None] * way + np.polyval(bend, along_mm)[:, None] * aside
        return points

    for _ in range(4):
        band = course(ALONG_MM) + ASIDE_MM[:, None, None] * aside
        chances = at_points(lines, band)
        said, seen = (
            np.minimum((profile := part.max(axis=0)) / max(np.median(profile[is_own]), 0.01), 1)
            for part in (chances, at_points(dark, band))
        )
        stretches = (slice(*run) for run in runs((said + seen) / 2 > UNBROKEN))
        own = max(stretches, key=lambda stretch: is_own[stretch].sum(), default=slice(0))
        if len(along := ALONG_MM[own]) < 5 or not is_own[own].any():
            return seed_mm + np.zeros((POINTS, 2))
        weights, was_own = chances.T[own] ** 2 + 1e-6, is_own
        is_own, offsets = (along[0] <= ALONG_MM) & (along[-1] >= ALONG_MM), np.polyval(bend, along)
        bend = np.polyfit(along, offsets + weights @ ASIDE_MM / weights.sum(axis=1), 1 + (np.ptp(along) > CURVED_MM))
        if np.count_nonzero(is_own ^ was_own) < 2 and np.abs(np.polyval(bend, along) - offsets).max() < SETTLED_MM:
            break
    is_tip = (said > A_TRACE) & (seen > UNBROKEN)
    before_mm, after_mm = (_tip_mm(outward) for outward in (is_tip[: own.start][::-1], is_tip[own.stop :]))
    return course(np.linspace(along[0] - before_mm, along[-1] + after_mm, POINTS))


def _depths(profile: Array) -> Array:
    """At each point, its share of the highest value within NECK_POINTS on the lower of its two sides."""
    highest = sliding_window_view(np.pad(profile, NECK_POINTS), NECK_POINTS + 1).max(axis=1)
    shares: Array = profile / np.maximum(np.minimum(highest[:-NECK_POINTS], highest[NECK_POINTS:]), 1e-3)
    return shares


def _split_at_neck(dash: Dash, layers: Layers, dark: Array) -> list[Dash]:
    """Two ordinary dashes whose gap has all but closed pass for a long one. Both pictures are a little paler there."""
    if dash.length_mm < ORDINARY_MM[1]:
        return [dash]
    along = distances_along(path := resampled(dash.path_mm, 0.1))
    parts_mm, band = np.array([along, along[-1] - along]), across(path, ASIDE_MM)
    leaves_two = (parts_mm.min(axis=0) > ORDINARY_MM[0]) & (parts_mm.max(axis=0) < ORDINARY_MM[1])
    profiles = (smoothed(at_points(plane, band).max(axis=1), 1.5) for plane in (layers[Layer.DASH], dark))
    depths = np.where(leaves_two, np.mean([*map(_depths, profiles)], axis=0), 1)
    if depths[neck := int(depths.argmin())] <= NECK:
        return [replace(dash, path_mm=resampled(half, 0.4)) for half in (path[: neck - 1], path[neck + 2 :])]
    if depths[neck] <= SLIGHT_NECK or share_for_whole(dash, layers) < SAID_WHOLE:  # then no flag on it is sure
        return [replace(dash, error_mm=max(dash.error_mm, 0.4 * (dash.length_mm - ORDINARY_MM[1])))]
    return [dash]


def _with_scraps_joined(lines: list[Dash]) -> list[Dash]:
    """A pencil that lightens leaves a scrap at the tip of an ordinary dash."""
    for scrap in [line for line in lines if line.length_mm < SCRAP_MM]:
        for number, dash in enumerate(lines):
            fits = 1.6 * scrap.length_mm < dash.length_mm < ORDINARY_MM[1] - scrap.length_mm + 2 * INK_BEYOND_MM
            if fits and scrap in lines and dash.chord.dwithin(scrap.chord, BREAK_MM):
                ways = (np.vstack([dash.path_mm[::a], scrap.path_mm[::b]]) for a in (1, -1) for b in (1, -1))
                whole = max(ways, key=lambda path: np.hypot(*(path[-1] - path[0])))
                if np.hypot(*(whole[-1] - whole[0])) > 0.9 * (dash.length_mm + scrap.length_mm):
                    lines[number] = replace(dash, path_mm=resampled(np.delete(whole, [POINTS - 1, POINTS], 0), 0.4))
                    lines.remove(scrap)
    return lines


def _short_lines(lines: Array, dark: Array) -> Iterator[Dash]:
    claimed = np.zeros(lines.shape, np.uint8)
    for seed_mm, angle in zip(*seeds_on(lines, 1.5), strict=True):
        if not claimed[round(seed_mm[1] * PX_PER_MM), round(seed_mm[0] * PX_PER_MM)]:
            dash = Dash(path := _follow(seed_mm, heading(angle), lines, dark), 0.35)
            if dash.length_mm > SHORTEST_MM and (at_points(claimed, path) == 0).mean() > LEAST_OWN:
                cv2.polylines(claimed, as_polyline(path), False, 1, DASH_WIDTH_PX)
                yield replace(dash, confidence=float(np.median(at_points(lines, path))))
            cv2.circle(claimed, as_polyline(seed_mm)[0].tolist(), 1, 1, -1)


def detect_dashes(layers: Layers, dark: Array, strokes: Sequence[Stroke]) -> list[Dash]:
    """Dashes and dots. One that may be only a part of a stroke has no confidence."""
    shots, dashes = [stroke for stroke in strokes if stroke.length_mm >= LONGEST_DASH_MM], []
    rest = layers[Layer.SHOT].copy()  # the middle of a stretched dash looks like a shot
    for shot in shots:
        cv2.polylines(rest, as_polyline(shot.path_mm[::3]), False, 0, SHOT_WIDTH_PX)
    lines = _with_scraps_joined([*_short_lines(cv2.min(layers[Layer.DASH] + rest, 1), dark)])
    for dash in (part for line in lines for part in _split_at_neck(line, layers, dark)):
        own, crossed = (at_points(layers[layer], dash.path_mm).mean() for layer in (Layer.DASH, Layer.CROSS))
        fired = at_points(rest, dash.path_mm).mean() if dash.length_mm < SCRAP_MM else 0.0  # too short to be stretched
        under = [stroke for stroke in strokes if stroke.runs_over(dash)]
        is_under_a_shot = bool(set(under) & set(shots))
        least = max(DASH_LIKE_UNDER_A_SHOT if is_under_a_shot else DASH_LIKE, crossed, fired)
        may_be_stretched = not under and dash.length_mm > ORDINARY_MM[1] and own > max(crossed, DASH_LIKE / 3)
        if dash.length_mm < LONGEST_DASH_MM and (own > least or may_be_stretched):
            error_mm = max(dash.error_mm, is_under_a_shot * dash.length_mm / 2)  # its ends are then anyone's guess
            dashes.append(Dash(dash.path_mm, error_mm, 0.0) if under or own <= least else dash)
    dashed = shapely.MultiLineString([dash.path_mm for dash in dashes])
    return dashes + [dot for dot in detect_dots(layers) if not dashed.dwithin(shapely.Point(dot.path_mm[0]), DOT_MM)]


def is_scrap(dash: Dash, blots: Sequence[Blot], old: Sequence[Circle]) -> bool:
    """Of a squiggle, or of a cross where its arm sticks out of the circle."""
    areas = [blot.area for blot in blots if blot.kind == "smoke"] + [circle.area for circle in old]
    return dash.length_mm < SCRAP_MM and bool(shapely.dwithin(areas, shapely.LineString(dash.path_mm), 0.5).any())
