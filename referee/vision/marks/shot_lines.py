"""Which of the lines that can be traced are shots, roughly placed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, length, resampled
from referee.model.shapes import LONGEST_DASH_MM, OUTSHONE, Outline, beside
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import as_polyline, at_points, clusters, dilated, patches
from referee.vision.ink.objects import RAYS
from referee.vision.ink.segment import Layers
from referee.vision.marks.faint_ends import AT_A_TANK_MM, LONGEST_TRAIL_MM, is_on_a_tank, with_faint_ends
from referee.vision.marks.gained import fade_of, is_new_ink, is_retraced
from referee.vision.marks.merging import merged, split_at_corners, split_at_kinks
from referee.vision.marks.observation import Observation
from referee.vision.marks.stationery import keeps_to_the_edge, printed_dark
from referee.vision.marks.strips import ALONG_MM
from referee.vision.marks.tracing import PLAIN_INK, trace_lines

LEAST_SHOT = 0.25  # the mean chance along a line
FADING = 0.25
OVERLOOKED_GAIN, UNPRINTED = 2, 0.12  # the second, of darkness
CARRIES_A_LINE = np.float32(0.45)  # a chance, and too little to start one
SQUARE_LINES = np.ones((1, 41), np.uint8), np.ones((41, 1), np.uint8)  # longer than a letter
DASHED = 0.55  # a short line with this much dash to its shot is a trail
WIDEST_SKIP_MM, SHORTEST_ROW_MM = 4.0, 15.0
LONG_PIECE_MM = 9.0  # more than an honest dash and its gap
WIDEST_GLARE_MM = 90.0
CROSS_SIZE = 2.2  # at most, in diameters of the tank that it crosses out
# How far a line may be lost and found again, and how far apart its halves may be joined. Return fire may run a long
# way on the shot that it answers. With no earlier photo, every other line is there to be strayed onto.
GAPS_AMONG_NEW_INK_MM, GAPS_AMONG_ALL_INK_MM = (9.0, 150.0), (3.5, 7.0)


def _skipping_shots(layers: Layers, new: Sequence[Outline]) -> Array:
    """The part of the dash layer that is long pieces in a row, and leads to no new circle."""
    dashes, skipping = layers[Layer.DASH], np.zeros_like(layers[Layer.DASH])
    if not layers.has_history or not layers.has_any(Layer.DASH, 0.5):
        return skipping
    for row in clusters(dashes + layers[Layer.SHOT] > 0.5, WIDEST_SKIP_MM):
        length_mm = float(np.hypot(*np.ptp(row.points_mm, axis=0)))
        is_long = length_mm > max(SHORTEST_ROW_MM, LONG_PIECE_MM * len(patches(row.mask, 0.5)))
        if is_long and not is_on_a_tank(row.points_mm[::8], LONG_PIECE_MM, new).any():
            skipping[row.window] += dashes[row.window] * dilated(row.mask, 0.5)
    return skipping


def _shot_chances(seen: Observation) -> Array:
    """With no photo before, the network half takes shots that run square to the sheet for ruling, or for a diagram."""
    if (layers := seen.layers).has_history or not seen.has_edges:
        return layers[Layer.SHOT]
    said, is_drawn = layers[Layer.SHOT], seen.flat.dark - printed_dark(seen.flat) > UNPRINTED
    is_drawn &= layers[Layer.ROCK] + layers[Layer.DASH] < 0.3
    written = (layers[Layer.WRITING] > 0.3).view(np.uint8)
    in_a_diagram = CARRIES_A_LINE * cv2.max(*(cv2.morphologyEx(written, cv2.MORPH_OPEN, way) for way in SQUARE_LINES))
    chances: Array = cv2.max(said, cv2.max(cv2.min(OVERLOOKED_GAIN * said, 0.8), in_a_diagram) * is_drawn)
    return chances


def _is_shot(line_mm: Array, shots: Array, dashes: Array, seen: Observation, new: Sequence[Outline]) -> bool:
    """Rather than a row of stretched dashes, the side of a rock, or the sheet's own edge."""
    points = resampled(line_mm, ALONG_MM)
    shot, dash, rock = (at_points(said, points).mean() for said in (shots, dashes, seen.layers[Layer.ROCK_EDGE]))
    if shot < max(rock, LEAST_SHOT) or (seen.has_edges and keeps_to_the_edge(points, seen.flat)):
        return False
    is_near = is_on_a_tank(points.mean(axis=0, keepdims=True), LONGEST_TRAIL_MM, new).any()
    if dash < shot * (DASHED if length(line_mm) < LONGEST_TRAIL_MM and is_near else 1):
        return True
    return length(line_mm) > LONGEST_DASH_MM and abs(fade_of(points, seen)) > FADING  # a shot that skips


def _marks_a_tank(line_mm: Array, layers: Layers, old: Sequence[Outline], new: Sequence[Outline]) -> bool:
    """As an arm of a cross does, on both sides of it, or a spike of a scribble. Neither comes from another tank."""
    ends, length_mm = line_mm[[0, -1]], length(line_mm)
    is_scribbled = at_points(layers[Layer.SCRIBBLE], ends[:, None] + AT_A_TANK_MM * RAYS).max(axis=1) > 0.5
    if is_scribbled.any() and length_mm < LONGEST_DASH_MM:
        return not (is_on_a_tank(ends, AT_A_TANK_MM, [*old, *new]) & ~is_scribbled).any()
    crossed = {t for t in beside(old, shapely.Point(ends.mean(axis=0)), 1) if length_mm < CROSS_SIZE * t.diameter_mm}
    return bool(crossed) and crossed.issuperset(beside(old, shapely.MultiPoint(ends), AT_A_TANK_MM))


def _may_have_been_under_glare(line_mm: Array, seen: Observation, new: Sequence[Outline]) -> bool:
    """Old ink that glare had paled darkens again, as if it were drawn over. It does not start at a `new` tank."""
    is_short = length(line_mm) <= WIDEST_GLARE_MM
    return is_short and is_retraced(line_mm, seen) and not is_on_a_tank(line_mm[[0, -1]], AT_A_TANK_MM, new).any()


def _backgrounds(lines: list[Array], seen: Observation) -> Iterator[Observation]:
    """What each line was drawn over. With no photo before, that is the print and the other lines."""
    if seen.earlier_dark is not None or not lines:
        yield from [seen] * len(lines)
        return
    printed = np.minimum(printed_dark(seen.flat), dark := seen.flat.dark)
    for line in lines:
        others = as_polyline(*(other for other in lines if other is not line))
        on_others = cv2.polylines(np.zeros(dark.shape, np.uint8), others, False, 1, 5)
        yield replace(seen, earlier_dark=cv2.copyTo(dark, on_others, printed.copy()))


def _without_outshone(lines: list[Array], layers: Layers) -> list[Array]:
    """Beside a plain shot, a long line of which the network sees little is ruling or older ink in another light."""
    points = [resampled(line, ALONG_MM) for line in lines]
    shots, dashes = ([at_points(layers[kind], some).mean() for some in points] for kind in (Layer.SHOT, Layer.DASH))
    is_long = np.greater([*map(length, lines)], LONGEST_DASH_MM)
    least = min(OUTSHONE, np.max(shots, where=is_long, initial=0) / 2)
    return list(compress(lines, ~is_long | (np.add(shots, dashes) >= least)))


def shot_lines(seen: Observation, new: Sequence[Outline]) -> list[Array]:
    """`new` are tanks. Beside one, the network loses faith in a shot, so plain ink carries the line on."""
    skipping = _skipping_shots(layers := seen.layers, new)
    shots, dashes = cv2.min(_shot_chances(seen) + skipping, 1), layers[Layer.DASH] - skipping
    # Within a tank or a scribble, ink lies every way and shows no course: a line may only run straight through.
    is_blot = layers[Layer.SCRIBBLE] + layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK] > 0.5
    chance = cv2.max(shots, cv2.min(layers[Layer.NEW_INK] * (PLAIN_INK / 0.7), PLAIN_INK) * ~is_blot)
    obscured = seen.out_of_sight | seen.other_ink | is_blot
    gap_mm, bridge_mm = GAPS_AMONG_NEW_INK_MM if layers.has_history else GAPS_AMONG_ALL_INK_MM
    traced = trace_lines(chance, obscured, gap_mm, are_few=layers.has_history)
    traced = [part for line in traced for part in split_at_corners(line, is_blot)]
    traced = traced if layers.has_history else [part for line in traced for part in split_at_kinks(line)]
    lines = [line for line in traced if _is_shot(line, shots, dashes, seen, new)]
    covered = dilated(obscured | (chance > 0.2), 0.5)
    pieces, lines = lines * layers.has_history, merged(lines, covered, bridge_mm)
    # Joined to a long stretch on an older shot, a new tail is too small a part to show that the whole is new.
    lines += [piece for piece in pieces if all(piece is not line for line in lines)]
    lines = merged([line for line in lines if is_new_ink(line, seen)], covered, bridge_mm)
    lines = [line for line in lines if not _marks_a_tank(line, layers, seen.old_tanks, new)]
    fresh = [line for line in lines if not is_retraced(line, seen)]
    lines = fresh if any(length(line) > LONGEST_DASH_MM for line in fresh) else lines  # a turn has one shot
    backgrounds = zip(lines, _backgrounds(lines, seen), strict=True)
    lines = merged([with_faint_ends(line, over, new) for line, over in backgrounds], covered, bridge_mm)
    lines = [line for line in lines if not _may_have_been_under_glare(line, seen, new)]
    return _without_outshone(lines, layers) if layers.has_history else lines
