"""All the new marks of one photo, found coarsely and then measured finely."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.model.curves import heading
from referee.model.shapes import LONGEST_DASH_MM, SAME_LINE_MM, Blot, Circle, Dash, Marks, Outline, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.blots import blots_in, wrecks_under
from referee.vision.marks.bodies import LARGEST_TANK_MM, bodies_in, circles_in, with_doubts
from referee.vision.marks.colour import outline_colour, style_within
from referee.vision.marks.dashes import dashes_in
from referee.vision.marks.erasing import without_strokes
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.parting import parted
from referee.vision.marks.rings import crossed_rings
from referee.vision.marks.shot_lines import LONGEST_TRAIL_MM, shot_lines
from referee.vision.marks.stationery import is_printed, is_punched
from referee.vision.marks.strokes import Surroundings, measured_stroke
from referee.vision.page.light import PX_PER_MM

SCRAP_MM = 2.8
LAST_GAP_MM = 4.0  # from a trail to its new circle


def _dashes(
    layers: Layers, strokes: Sequence[Stroke], arrived: Sequence[Circle], around: Surroundings
) -> Iterator[Dash]:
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
        elif not under and crossed < 0.15 and dash.length_mm < LONGEST_DASH_MM and _leads_to(dash, arrived):
            # It is drawn along older ink, where the network is only half sure of any of it.
            fuller = (found for found in dashes_in(np.minimum(3 * rest, 1), around) if _is_along(found, dash))
            yield replace(max([dash, *fuller], key=lambda found: found.length_mm), confidence=0.0)


def _is_along(whole: Dash, part: Dash) -> bool:
    middle = shapely.Point(part.path_mm[len(part.path_mm) // 2])
    return whole.length_mm < LONGEST_DASH_MM and bool(shapely.LineString(whole.path_mm).dwithin(middle, SAME_LINE_MM))


def _leads_to(dash: Dash, circles: Sequence[Circle]) -> bool:
    return any(abs(circle.distance_mm(end)) < LAST_GAP_MM for circle in circles for end in dash.path_mm[[0, -1]])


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
    old = [outline for outline in known if isinstance(outline, Circle)]
    lines = [part for line in shot_lines(layers, around, is_first) for part in parted(line, around, old)]
    strokes = tuple(stroke for line in lines if (stroke := measured_stroke(next(ids), line, gauge, around)))
    long = [stroke for stroke in strokes if _is_plainly_fired(stroke, layers, is_first)]
    tidy = without_strokes(layers, around.flat, long) if is_first and long else layers
    rough_circles, rough_rocks = bodies_in(tidy, around.flat, [circle.diameter_mm for circle in old])
    if tidy is not layers:  # painting a stroke out can also wipe out the side of a circle, or all beyond the stroke
        plain = [c for c in circles_in(layers, around.flat) if c.confidence > 0.8 and c.diameter_mm < LARGEST_TANK_MM]
        plain = [c for c in plain if all(rock.distance_mm(c.centre_mm) > 0 for rock in rough_rocks)]
        rough_circles = plain + [c for c in rough_circles if all(p.distance_mm(c.centre_mm) > 0 for p in plain)]
        rough_circles += crossed_rings(layers, long, tuple(rough_circles), rough_rocks)
    circles = []
    for rough in rough_circles:
        if all(outline.area.intersection(rough.area).area < 0.6 * rough.area.area for outline in known):
            circle = gauge.measured(rough)
            if around.has_edges and is_punched(circle, around.flat):
                continue
            circle = with_doubts(circle, layers, around.flat)
            circles.append(replace(circle, id=next(ids), colour=outline_colour(around.flat, circle)))
    blots = blots_in(tidy, old, circles, rough_rocks, long)
    scribbles = [blot.area for blot in blots if blot.kind == "scribble"]
    rocks = tuple(
        replace(rock, id=next(ids), style=style_within(around.flat, rock), colour=outline_colour(around.flat, rock))
        for rock in map(gauge.measured, rough_rocks)
        if all(area.intersection(rock.area).area < 0.6 * rock.area.area for area in scribbles)
    )
    circles += [replace(wreck, id=next(ids)) for wreck in wrecks_under(blots, [*old, *circles])]
    strokes = tuple(s for s in strokes if s in long or not any(_is_side_of(rock, s) for rock in rocks))
    dashes = [
        dash
        for dash in _dashes(layers, strokes, [] if is_first else circles, around)
        if not _is_scrap(dash, blots, old)
    ]
    if is_first:
        dashes = [dash for dash in dashes if not is_printed(dash.path_mm, around.flat, around.has_edges, True)]
    return Marks(tuple(circles), rocks, strokes, tuple(dashes), tuple(blots))
