"""Dashes, each measured along its curve.

The marks network's centre lines say roughly where they run, and the dash network where each begins and ends. The
marks network's cells, which each speak for one middle, lose a dash that another crosses, so they give only the dots.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, heading, length, resampled, runs, unit
from referee.model.shapes import DOT_MM, LONGEST_DASH_MM, Blot, Circle, Dash, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import across, as_polyline, at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.detect import detect_dots
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.strips import ALONG_MM
from referee.vision.marks.tracing import seeds_on
from referee.vision.page.light import PX_PER_MM

UNBROKEN = 0.5  # of the chance at a line's seed
SHORTEST_MM, CURVED_MM = 2.0, 6.0  # a dash that is shorter than the second is as good as straight
SHOWN_MM = 5.5  # past each end of a rough line
A_TRACE, LOST_TIP_MM = 0.1, 0.8  # a chance; and how far beyond any such trace a faint tip may reach
SCRAP_MM, LONGEST_ORDINARY_MM = 2.8, 7.6
A_BREAK, MAY_BE_A_BREAK = 0.6, 0.08  # chances
ASTRAY_MM = 0.9  # how far a straight line along one half of a bent dash ends from its other half
MOST_BENT_RADIANS = np.radians(45)
WELL_FITTED = 0.9  # a confidence, which a straight line along a bent dash seldom reaches
LEAST_OWN = 0.4  # of a dash: more than this lies on no other
DASH_LIKE, DASH_LIKE_UNDER_A_SHOT = 0.15, 0.5  # the least mean chance along a dash
PLAIN_LINE = 0.7  # likewise, of its being either a dash or a shot
DASH_WIDTH_PX, SHOT_WIDTH_PX = 3, 6
REACH_MM, ASIDE_MM = np.arange(-26, 26, ALONG_MM), np.linspace(-0.45, 0.45, 5)


def course_through(line_mm: Array, beyond_mm: float) -> Array:
    """A parabola through a line and beyond both of its ends, with a point every ALONG_MM."""
    middle, way = line_mm.mean(axis=0), unit(line_mm[-1] - line_mm[0])
    aside, along = way[::-1] * (1, -1), (line_mm - middle) @ way
    bend = np.polyfit(along, (line_mm - middle) @ aside, 1 + (np.ptp(along) > CURVED_MM))
    along = np.linspace(along[0] - beyond_mm, along[-1] + beyond_mm, 50)
    return resampled(middle + np.outer(along, way) + np.outer(np.polyval(bend, along), aside), ALONG_MM)


def _follow(seed_mm: Array, way: Array, lines: Array) -> Array:
    """The unbroken stretch through a seed. It may be part of a dash, or several that all but touch."""
    aside, bend, is_own = way[::-1] * (1, -1), np.zeros(2), np.abs(REACH_MM) < 1
    for _ in range(4):
        offsets = np.polyval(bend, REACH_MM)
        course = seed_mm + REACH_MM[:, None] * way + offsets[:, None] * aside
        chances = at_points(lines, course + ASIDE_MM[:, None, None] * aside)
        best = chances.max(axis=0)
        stretches = (slice(*run) for run in runs(best > UNBROKEN * np.median(best[is_own])))
        own = max(stretches, key=lambda stretch: is_own[stretch].sum(), default=slice(0))
        if len(along := REACH_MM[own]) < 3 or not is_own[own].any():
            return seed_mm[None]
        weights, was_own = chances.T[own] ** 2 + 1e-6, is_own
        is_own = (along[0] <= REACH_MM) & (along[-1] >= REACH_MM)
        bend = np.polyfit(
            along, offsets[own] + weights @ ASIDE_MM / weights.sum(axis=1), 1 + (np.ptp(along) > CURVED_MM)
        )
        if np.count_nonzero(is_own ^ was_own) < 2:
            break
    line: Array = seed_mm + along[:, None] * way + np.polyval(bend, along)[:, None] * aside
    return line


def _split_touching(course: Array, within: Array, begins: Array) -> list[Dash]:
    """Cut where two dashes touch. One of an ordinary length is left whole: a pencil's grain has breaks too."""
    if len(own := np.flatnonzero(within)) * ALONG_MM <= SHORTEST_MM:
        return []
    start, stop, least = own[0], own[-1] + 1, round(SCRAP_MM / ALONG_MM)
    spare_mm, inner = (stop - start) * ALONG_MM - LONGEST_ORDINARY_MM, begins[start + least : max(stop - least, 0)]
    if spare_mm > 0 and inner.sum() > A_BREAK:
        at = start + least + int(np.convolve(inner, (1, 2, 1))[1:-1].argmax())
        halves = slice(at - 1), slice(at, None)
        return [dash for half in halves for dash in _split_touching(course[half], within[half], begins[half])]
    error_mm = max(0.35, 0.4 * spare_mm * (inner.sum() > MAY_BE_A_BREAK))  # then no flag on it is sure
    return [Dash(resampled(course[start:stop], 2 * ALONG_MM), error_mm)]


def _measured(line_mm: Array, lines: Array, gauge: Gauge) -> list[Dash]:
    """The dashes on a rough line. Past any trace of it in `lines`, the arm of a cross would pass for more."""
    within, begins = gauge.along_dashes(course := course_through(line_mm, SHOWN_MM))
    first, last = np.linalg.norm(course - line_mm[[0, -1], None], axis=2).argmin(axis=1)
    traces = at_points(lines, across(course, ASIDE_MM)).max(axis=1) > A_TRACE
    is_within = (within > 0.5) & (np.convolve(traces, np.ones(2 * round(LOST_TIP_MM / ALONG_MM) + 1), "same") > 0)
    for start, stop in runs(is_within):
        is_within[start:stop] = min(stop, last) - max(start, first) > 2
    return _split_touching(course, is_within, begins)


def _short_lines(lines: Array, dashes: Array, gauge: Gauge) -> Iterator[Dash]:
    claimed, tried = np.zeros((2, *lines.shape), np.uint8)

    def is_free(path_mm: Array) -> bool:
        return bool((at_points(claimed, path_mm) == 0).mean() > LEAST_OWN)

    for seed_mm, angle in zip(*seeds_on(lines, 1.5), strict=True):
        if tried[round(seed_mm[1] * PX_PER_MM), round(seed_mm[0] * PX_PER_MM)]:
            continue
        line = _follow(seed_mm, heading(angle), lines)
        is_plain = length(line) > LONGEST_ORDINARY_MM and at_points(lines, line).mean() > PLAIN_LINE
        is_likely = (
            length(line) > DOT_MM and is_free(line) and (is_plain or at_points(dashes, line).mean() > DASH_LIKE / 3)
        )
        found = [dash for dash in (_measured(line, lines, gauge) if is_likely else ()) if is_free(dash.path_mm)]
        paths = [dash.path_mm for dash in found]
        cv2.polylines(claimed, as_polyline(*paths), False, 1, DASH_WIDTH_PX)
        cv2.polylines(tried, as_polyline(*paths or [line], np.array([seed_mm] * 2)), False, 1, DASH_WIDTH_PX)
        yield from (replace(dash, confidence=float(np.median(at_points(lines, dash.path_mm)))) for dash in found)


def _as_one(first: Array, second: Array) -> Array | None:
    """If the first ends on the second, and that begins on the first. At a wider angle, two trails cross."""
    if unit(first[-1] - first[0]) @ unit(second[-1] - second[0]) < np.cos(MOST_BENT_RADIANS):
        return None
    apart_mm = np.linalg.norm(first[:, None] - second, axis=2)
    stop, start = np.unravel_index(apart_mm.argmin(), apart_mm.shape)
    whole = np.vstack([first[: stop + 1], second[start + 1 :]])
    overlap = max(apart_mm[-1].min(), apart_mm[:, 0].min()) < ASTRAY_MM
    return whole if overlap and max(length(first), length(second)) < length(whole) < LONGEST_ORDINARY_MM else None


def _with_bent_ones_whole(dashes: list[Dash]) -> list[Dash]:
    """A short dash that bends much is found as two straight ones, which cross at its middle."""
    chords = np.array([dash.chord for dash in dashes], object)
    for a, b in shapely.STRtree(chords).query(chords, "intersects").T:
        if a >= b or min(dashes[a].confidence, dashes[b].confidence) >= WELL_FITTED:
            continue
        for ways in product(*((dashes[n].path_mm, dashes[n].path_mm[::-1]) for n in (a, b))):
            if (whole := _as_one(*ways)) is not None:
                rest = (dash for n, dash in enumerate(dashes) if n not in (a, b))
                return _with_bent_ones_whole([*rest, replace(dashes[a], path_mm=whole)])
    return dashes


def detect_dashes(layers: Layers, gauge: Gauge, strokes: Sequence[Stroke]) -> list[Dash]:
    """Dashes and dots. One that may be only a part of a stroke has no confidence."""
    shots, dashes = [stroke for stroke in strokes if stroke.length_mm >= LONGEST_DASH_MM], []
    rest = layers[Layer.SHOT].copy()  # the middle of a stretched dash looks like a shot
    for shot in shots:
        cv2.polylines(rest, as_polyline(shot.path_mm[::3]), False, 0, SHOT_WIDTH_PX)
    for dash in _short_lines(cv2.min(layers[Layer.DASH] + rest, 1), layers[Layer.DASH], gauge):
        own, crossed = (at_points(layers[layer], dash.path_mm).mean() for layer in (Layer.DASH, Layer.CROSS))
        fired = at_points(rest, dash.path_mm).mean() if dash.length_mm < SCRAP_MM else 0.0  # too short to be stretched
        under = [stroke for stroke in strokes if stroke.runs_over(dash)]
        least = max(DASH_LIKE_UNDER_A_SHOT if set(under) & set(shots) else DASH_LIKE, crossed, fired)
        is_a_line = own > max(crossed, DASH_LIKE / 3) or (layers.has_history and dash.confidence > PLAIN_LINE)
        may_be_stretched = not under and dash.length_mm > LONGEST_ORDINARY_MM and is_a_line
        if dash.length_mm < LONGEST_DASH_MM and (own > least or may_be_stretched):
            dashes.append(replace(dash, confidence=0.0) if under or own <= least else dash)
    dashes = _with_bent_ones_whole(dashes)
    dashed = shapely.MultiLineString([dash.path_mm for dash in dashes])
    return dashes + [dot for dot in detect_dots(layers) if not dashed.dwithin(shapely.Point(dot.path_mm[0]), DOT_MM)]


def is_scrap(dash: Dash, blots: Sequence[Blot], old: Sequence[Circle]) -> bool:
    """Of a squiggle, or of a cross where its arm sticks out of the circle."""
    areas = [blot.area for blot in blots if blot.kind == "smoke"] + [circle.area for circle in old]
    return dash.length_mm < SCRAP_MM and bool(shapely.dwithin(areas, shapely.LineString(dash.path_mm), 0.5).any())
