"""A rough line into a measured stroke: its centre, its width, its skips and where it ends."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.model.curves import Array, distances_along, normals, resampled, runs, smoothed, unit
from referee.model.shapes import Colour, Stroke, StrokeEnd
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import across, at_points
from referee.vision.ink.regions import CELL_PX
from referee.vision.marks.gained import (
    BARE,
    TOO_DARK_TO_DARKEN,
    fade_of,
    has_darkened,
    is_an_older_line,
    is_undrawn,
    sinks_into_noise,
    unseen_tail_mm,
)
from referee.vision.marks.gauge import LEAST_ERROR_MM, smooth_fit
from referee.vision.marks.observation import Observation
from referee.vision.marks.strips import ALONG_MM
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM

LOOK_BEYOND_MM = 10.0  # past each end of the rough line, for a faint tail
END_POINTS = round((LOOK_BEYOND_MM + 16) / ALONG_MM)
SWAY_MM, SWAY_REACH_MM = 0.12, 7.0  # how a flick strays from a plain curve
BEND_MM = 0.13  # more than the tracer's jitter
HOOKED = 0.12  # radians, between the way of a line's last 2 mm and that of its last 8
LONGEST_OVERRUN_MM = 60.0
BARE_MM = 2.0  # so long a stretch of bare paper ends a tail
FADED_MM, FADED_ERROR_MM = 45.0, 3.0  # how much further a tail that sinks into the noise may go, and its error
HIDES_A_SKIP = 0.55  # of darkness
BREAK_MM = 3.0
BAND_MM = (-0.25, 0, 0.25)  # across a line, which may be this far astray
KINK_REACH_MM = 3.0
PLAIN_MM = 25.0  # a line is a stroke if the gauge sees this much of it, whatever hides the rest
AT_PAGE_EDGE_MM = 7.0


def ink_colour(flat: Flat, points_mm: Array) -> Colour:
    """The darkest of these places, against the paper round about."""
    samples = at_points(flat.image, points_mm).astype(float)
    darkest = np.median(samples[samples.sum(axis=1) <= np.percentile(samples.sum(axis=1), 30)], axis=0)
    around = np.vstack([points_mm[::4] + step for step in ((3, 0), (-3, 0), (0, 3), (0, -3))])
    nearby = at_points(flat.image, around).astype(float)
    paper = np.median(nearby[nearby.sum(axis=1) >= np.median(nearby.sum(axis=1))], axis=0)
    blue, green, red = np.clip(darkest / np.maximum(paper, PAPER_LEVEL / 8), 0, 1).tolist()
    return red, green, blue


def _evened(rough: Array) -> Array:
    """Without the tracer's jitter, but with its bends."""
    path = resampled(rough, ALONG_MM)
    stiff, supple = smoothed(path, 12), smoothed(path, 4)
    is_bend = np.hypot(*(stiff - supple).T) > BEND_MM
    evened: Array = stiff + (supple - stiff) * np.minimum(1, 2 * smoothed(is_bend.astype(float), 12))[:, None]
    return evened


def _extended(path: Array, by_mm: float) -> Array:
    backs = (min(len(path) - 1, round(mm / ALONG_MM)) for mm in (8, 2))
    steady, latest = (unit(path[[0, -1]] - path[[back, -1 - back]]) for back in backs)
    is_hooked = np.linalg.norm(steady - latest, axis=1, keepdims=True) > HOOKED
    ends = path[[0, -1]] + by_mm * np.where(is_hooked, latest, steady)
    return resampled(np.vstack([ends[0], path, ends[1]]), ALONG_MM)


def _end(path: Array, within: Array, seen: Observation) -> StrokeEnd:
    """Of a path's last point. `within` runs from a little inside that end outward."""
    ahead = path[-1] + np.arange(0.5, LONGEST_OVERRUN_MM, 0.25)[:, None] * unit(path[-1] - path[-min(len(path), 40)])
    bare = smoothed(1.0 - at_points(seen.other_ink, ahead), 1.5) > 0.7
    overrun = 0.25 * float(bare.argmax()) if bare.any() else LONGEST_OVERRUN_MM
    cut_off = at_points(seen.out_of_sight, ahead[: 10 + int(4 * overrun)], outside=1).any().item()
    size_mm = np.array(seen.other_ink.shape[::-1]) / PX_PER_MM
    if seen.has_edges and min(*path[-1], *(size_mm - path[-1])) < AT_PAGE_EDGE_MM:
        cut_off = False
    vague = ALONG_MM * float((4 * within * (1 - within)).sum())
    if sinks_into_noise(path, seen):
        return StrokeEnd(max(0.25 + 0.4 * vague, FADED_ERROR_MM), overrun, cut_off, faded_mm=FADED_MM)
    return StrokeEnd(0.25 + 0.4 * vague, overrun, cut_off, unseen_mm=unseen_tail_mm(path, seen))


def _inked(path: Array, said: Array, seen: Observation) -> Array:
    """False where the pen skipped. The gauge takes ruling and older ink for a stroke, so a break may hide there."""
    darkened = has_darkened(band := across(path, BAND_MM), seen)
    inked: Array = (said > 0.5) | darkened | (seen.darkness_at(path)[1] > HIDES_A_SKIP)
    undrawn = is_undrawn(band, seen)
    for first, last in runs(at_points(seen.layers[Layer.NEW_INK], band).max(axis=1) < 0.2):
        inked[first:last] &= (undrawn & ~darkened)[first:last].sum() * ALONG_MM < BREAK_MM
    for first, last in runs(~inked):
        inked[first:last] = first == 0 or last == len(inked)  # a faint end is no skip
    return inked


def _reach(outward: Array, within: Array, seen: Observation) -> int:
    """How many of these points the stroke covers. Its tail is in sight: not ruling, nor ink beyond bare paper."""
    band = across(outward, BAND_MM)
    dark = at_points(seen.flat.dark, band)
    stranded = (np.cumsum(dark.max(axis=1) < BARE) * ALONG_MM > BARE_MM) & (dark[:, 1] > 4 * BARE)
    stranded &= at_points(seen.other_ink, outward) > 0
    stranded |= at_points(seen.out_of_sight, outward, outside=1) > 0
    reach = int(np.cumsum(np.where(stranded | is_an_older_line(band, seen), 0, within) - 0.5).argmax()) + 1
    if seen.earlier_dark is None or reach < len(outward) - 5:
        return reach
    # Ink that runs on so far, and that the tracer left, is mostly some other mark's.
    may_be_new = has_darkened(band, seen) | (at_points(seen.earlier_dark, outward) > TOO_DARK_TO_DARKEN)
    return int(np.cumsum(may_be_new - 0.5).argmax()) + 1


def _worth_measuring(path: Array, seen: Observation) -> Array:
    """Its ends, and wherever it might touch something."""
    if seen.earlier_dark is None:
        return np.ones(len(path), bool)
    cells = np.clip(path * PX_PER_MM // CELL_PX, 0, np.subtract(seen.near_bodies.shape[::-1], 1)).astype(int)
    wanted: Array = seen.near_bodies[cells[:, 1], cells[:, 0]]
    wanted[:END_POINTS] = wanted[-END_POINTS:] = True
    return wanted


def _kinks_mm(path: Array) -> Array:
    """A pen bends, but does not step aside. Where the path does, it may have crossed over to another line."""
    once = smoothed(path, KINK_REACH_MM / ALONG_MM)
    astray = np.hypot(*(path - 2 * once + smoothed(once, KINK_REACH_MM / ALONG_MM)).T)
    reach = round(KINK_REACH_MM / ALONG_MM)
    kinks: Array = 2 * sliding_window_view(np.pad(np.maximum(astray - BEND_MM, 0), reach), 2 * reach + 1).max(axis=1)
    return kinks


def measured_stroke(stroke_id: int, rough: Array, seen: Observation) -> Stroke | None:
    path = _evened(rough)
    for _ in range(3):
        path, lead = _extended(path, LOOK_BEYOND_MM), round(LOOK_BEYOND_MM / ALONG_MM)
        gauged = seen.gauge.along_stroke(path, _worth_measuring(path, seen))
        # The rough line is trusted but for its last few mm; from there the gauge says where the ink ends.
        trusted = min(round(4 / ALONG_MM), (len(path) - 2 * lead) // 2 - 1)
        inner = lead + trusted
        start = inner - _reach(path[:inner][::-1], gauged.within[:inner][::-1], seen)
        stop = len(path) - inner + _reach(path[-inner:], gauged.within[-inner:], seen)
        kept = slice(start, stop)
        if stop - start < 8 or (
            (gauged.within[kept] > 0.5).sum() * ALONG_MM < PLAIN_MM and gauged.within[kept].mean() < 0.3
        ):
            return None
        along, errors = (
            distances_along(path[kept]),
            gauged.offset_errors_mm[kept] / np.maximum(gauged.within[kept], 0.05),
        )
        offsets, centre_errors = smooth_fit(along, gauged.offsets_mm[kept], errors, SWAY_MM, SWAY_REACH_MM)
        reaches_the_limit = start < 5 or stop > len(path) - 5
        path = path[kept] + normals(path)[kept] * offsets[:, None]
        if not reaches_the_limit and np.abs(offsets).max() < 0.5:
            break
    width_errors = gauged.width_errors_mm[kept]
    half_widths, _ = smooth_fit(along, gauged.half_widths_mm[kept], width_errors, 0.03, SWAY_REACH_MM)
    # An error in width comes from the focus and the ink, so it does not average out along the stroke.
    errors = np.sqrt(centre_errors**2 + smoothed(width_errors, 10) ** 2 + LEAST_ERROR_MM**2 + _kinks_mm(path) ** 2)
    inked = _inked(path, gauged.inked[kept], seen)
    ends = _end(path[::-1], gauged.within[: start + 25], seen), _end(path, gauged.within[max(0, stop - 25) :], seen)
    colour = ink_colour(seen.flat, path)
    return Stroke(stroke_id, path, np.maximum(half_widths, 0.04), errors, inked, fade_of(path, seen), ends, colour)
