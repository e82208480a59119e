"""All the new marks of one photo, found coarsely and then measured finely."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.curves import Array, heading, length, resampled, unit
from referee.marks.blots import blots_in, wrecks_under
from referee.marks.bodies import LARGEST_TANK_MM, bodies_in, circles_in, with_doubts
from referee.marks.colour import outline_colour, style_within
from referee.marks.dashes import dashes_in
from referee.marks.erasing import without_strokes
from referee.marks.gauge import Gauge
from referee.marks.layers import Layer
from referee.marks.merging import merged
from referee.marks.segment import Layers, at_points, grown
from referee.marks.stationery import is_printed, is_punched, keeps_to_the_edge
from referee.marks.strips import ALONG_MM
from referee.marks.strokes import Surroundings, fade_of, measured_stroke
from referee.marks.tracing import PLAIN_INK, trace_lines
from referee.page.light import PX_PER_MM
from referee.shapes import LONGEST_DASH_MM, Blot, Circle, Dash, Marks, Outline, Stroke

NEAR_MM = 2.5  # an outline this close to a stroke is located again in the stroke's own photo
LEAST_SHOT = 0.25  # the mean chance along a line
FADING = 0.25
RETRACED = 0.9  # a line with this much of itself on old ink is that ink, seen with more contrast
DASHED = 0.3  # a short line with this much dash to its shot is a trail
LONGEST_TRAIL_MM = 60.0
SCRAP_MM = 2.8
PLAIN_MM = 1.6
SCRIBBLED_ERROR_MM = 0.05  # added to the alignment's error where a scribble hides the outline
# How far a line may be lost and found again. With no earlier photo, every other line is there to be strayed onto.
GAP_AMONG_NEW_INK_MM, GAP_AMONG_ALL_INK_MM = 9.0, 3.5


def _is_plain_to_see(stroke: Stroke, outline: Outline) -> bool:
    """Whether no fraction of a millimetre can matter: it passes well clear, runs well through, or starts there."""
    line = stroke.rough_line
    if abs(stroke.fade) > 0.2 and outline.distance_mm(stroke.path_mm[0 if stroke.fade > 0 else -1]) < NEAR_MM:
        return outline.diameter_mm < LARGEST_TANK_MM and outline.area.intersection(line).length < PLAIN_MM
    return bool(outline.area.distance(line) > PLAIN_MM or outline.area.buffer(-PLAIN_MM, quad_segs=1).intersects(line))


def with_nearby(
    stroke: Stroke,
    known: Sequence[Outline],
    blots: Sequence[Blot],
    gauge: Gauge,
    alignment_error_mm: Callable[[Array], float],
) -> Stroke:
    """The stroke, with the earlier outlines beside it as they lie in its own photo."""
    nearby = {}
    for outline in known:
        if outline.area.distance(stroke.rough_line) < NEAR_MM:
            error = alignment_error_mm(shapely.get_coordinates(shapely.shortest_line(outline.area, stroke.line))[0])
            if any(blot.kind == "scribble" and blot.area.contains(outline.area.centroid) for blot in blots):
                errors = np.sqrt(outline.errors_mm**2 + error**2 + SCRIBBLED_ERROR_MM**2)
                nearby[outline.id] = replace(outline, errors_mm=errors)
            elif _is_plain_to_see(stroke, outline):
                nearby[outline.id] = replace(outline, errors_mm=np.hypot(outline.errors_mm, error + SCRIBBLED_ERROR_MM))
            else:
                nearby[outline.id] = gauge.relocated(outline, error)
    return replace(stroke, nearby=nearby)


def _is_near_a_new_circle(line_mm: Array, layers: Layers) -> bool:
    """As any part of a trail is."""
    cores_mm = np.argwhere(layers[Layer.TANK_CORE][::4, ::4] > 0.4)[:, ::-1] * 4 / PX_PER_MM
    return bool((np.hypot(*(cores_mm - line_mm.mean(axis=0)).T) < LONGEST_TRAIL_MM).any())


def _is_shot(line_mm: Array, layers: Layers, around: Surroundings) -> bool:
    """Rather than a row of stretched dashes, the side of a rock, or the sheet's own edge."""
    points = resampled(line_mm, ALONG_MM)
    shot, dash, rock = (at_points(layers[layer], points).mean() for layer in (Layer.SHOT, Layer.DASH, Layer.ROCK_EDGE))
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


def _shot_lines(layers: Layers, around: Surroundings, is_first: bool) -> list[Array]:
    """Beside a tank or a rock the network loses faith in a shot, so plain ink carries the line on."""
    chance = cv2.max(layers[Layer.SHOT], cv2.min(layers[Layer.NEW_INK] * (PLAIN_INK / 0.7), PLAIN_INK))
    obscured = around.out_of_sight | (layers[Layer.SCRIBBLE] > 0.5) | around.other_ink
    if is_first:
        obscured |= layers[Layer.OPEN_TANK] > 0.5
    lines = trace_lines(chance, obscured, GAP_AMONG_ALL_INK_MM if is_first else GAP_AMONG_NEW_INK_MM)
    lines = [line for line in lines if _is_shot(line, layers, around)]
    lines = merged(
        lines, grown(obscured | (chance > 0.2), 0.5), 2 * GAP_AMONG_ALL_INK_MM if is_first else 4 * GAP_AMONG_NEW_INK_MM
    )
    lines = [line for line in lines if is_first or at_points(around.other_ink, line).mean() < RETRACED]
    lines = [_run_on(_run_on(line[::-1], layers)[::-1], layers) for line in lines]
    return [line for line in lines if not is_printed(line, around.flat, around.has_edges)]


def _dashes(layers: Layers, strokes: Sequence[Stroke], around: Surroundings) -> Iterator[Dash]:
    """The middle of a stretched dash looks like a shot, and the piece of a shot between two skips like a dash."""
    long = [stroke for stroke in strokes if stroke.length_mm >= LONGEST_DASH_MM]
    paths = [np.rint(stroke.path_mm[::3] * PX_PER_MM).astype(np.int32) for stroke in long]
    rest = cv2.polylines(layers[Layer.SHOT].copy(), paths, False, 0, 6)
    for dash in dashes_in(np.minimum(layers[Layer.DASH] + rest, 1), around):
        own, crossed = (at_points(layers[layer], dash.path_mm).mean() for layer in (Layer.DASH, Layer.CROSS))
        under = [stroke for stroke in strokes if stroke.runs_over(dash)]
        if own > max(0.5 if set(under) & set(long) else 0.15, crossed) and dash.length_mm < LONGEST_DASH_MM:
            shared_mm = dash.length_mm if set(under) & set(long) else 0  # its ends are then anyone's guess
            yield Dash(dash.path_mm, max(dash.error_mm, shared_mm / 2), 0.0) if under else dash


def _is_scrap(dash: Dash, blots: Sequence[Blot], old: Sequence[Circle]) -> bool:
    """Of a squiggle, or of a cross where its arm sticks out of the circle."""
    line = shapely.LineString(dash.path_mm)
    if any(b.kind == "smoke" and b.area.buffer(0.3).intersection(line).length > 0.7 * line.length for b in blots):
        return dash.length_mm < SCRAP_MM
    return dash.length_mm < SCRAP_MM and any(circle.area.distance(line) < 0.5 for circle in old)


def _is_plainly_fired(stroke: Stroke, layers: Layers, is_first: bool) -> bool:
    """On a page with no history, a line of middling length may be the side of a rock."""
    if stroke.length_mm < LONGEST_DASH_MM or not is_first or stroke.length_mm > LONGEST_TRAIL_MM:
        return stroke.length_mm >= LONGEST_DASH_MM
    round_ends = stroke.path_mm[[0, -1], None] + 2.5 * heading(np.arange(12) * np.pi / 6)
    at_a_tank = max(at_points(layers[layer], round_ends).max() for layer in (Layer.OPEN_TANK, Layer.FILLED_TANK)) > 0.6
    return at_a_tank or any(end.cut_off for end in stroke.ends)


def _is_side_of(rock: Outline, stroke: Stroke) -> bool:
    return bool(rock.area.buffer(0.8).intersection(stroke.rough_line).length > 0.75 * stroke.length_mm)


def find_marks(
    layers: Layers, gauge: Gauge, around: Surroundings, known: Sequence[Outline], ids: Iterator[int], is_first: bool
) -> Marks:
    lines = _shot_lines(layers, around, is_first)
    strokes = tuple(stroke for line in lines if (stroke := measured_stroke(next(ids), line, gauge, around)))
    long = [stroke for stroke in strokes if _is_plainly_fired(stroke, layers, is_first)]
    tidy = without_strokes(layers, around.flat, long) if is_first and long else layers
    tank_sizes = [outline.diameter_mm for outline in known if isinstance(outline, Circle)]
    rough_circles, rough_rocks = bodies_in(tidy, around.flat, tank_sizes)
    if tidy is not layers:  # painting a stroke out can also wipe out the side of a circle, or all beyond the stroke
        plain = [c for c in circles_in(layers, around.flat) if c.confidence > 0.8 and c.diameter_mm < LARGEST_TANK_MM]
        plain = [c for c in plain if all(rock.distance_mm(c.centre_mm) > 0 for rock in rough_rocks)]
        rough_circles = plain + [c for c in rough_circles if all(p.distance_mm(c.centre_mm) > 0 for p in plain)]
    circles = []
    for rough in rough_circles:
        if all(outline.area.intersection(rough.area).area < 0.6 * rough.area.area for outline in known):
            circle = gauge.measured(rough)
            if around.has_edges and is_punched(circle, around.flat):
                continue
            circle = with_doubts(circle, layers, around.flat)
            circles.append(replace(circle, id=next(ids), colour=outline_colour(around.flat, circle)))
    old = [outline for outline in known if isinstance(outline, Circle)]
    blots = blots_in(tidy, old, circles, rough_rocks, long)
    scribbles = [blot.area for blot in blots if blot.kind == "scribble"]
    rocks = tuple(
        replace(rock, id=next(ids), style=style_within(around.flat, rock), colour=outline_colour(around.flat, rock))
        for rock in map(gauge.measured, rough_rocks)
        if all(area.intersection(rock.area).area < 0.6 * rock.area.area for area in scribbles)
    )
    circles += [replace(wreck, id=next(ids)) for wreck in wrecks_under(blots, [*old, *circles])]
    strokes = tuple(s for s in strokes if s in long or not any(_is_side_of(rock, s) for rock in rocks))
    dashes = [dash for dash in _dashes(layers, strokes, around) if not _is_scrap(dash, blots, old)]
    if is_first:
        dashes = [dash for dash in dashes if not is_printed(dash.path_mm, around.flat, around.has_edges)]
    return Marks(tuple(circles), rocks, strokes, tuple(dashes), tuple(blots))
