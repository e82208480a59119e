"""All the new marks of one photo, found coarsely and then measured finely."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from shapely.geometry.base import BaseGeometry

from referee.model.curves import heading
from referee.model.shapes import LONGEST_DASH_MM, Circle, Marks, Outline, Rock, Stroke
from referee.runtime.cores import side_by_side
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.blots import WRECK_SIZE, blots_in, wrecks_under
from referee.vision.marks.bodies import (
    LARGEST_TANK_MM,
    bodies_in,
    circles_in,
    inked_along,
    with_doubts,
    with_gaps_doubted,
)
from referee.vision.marks.colour import outline_colour, style_within
from referee.vision.marks.dash_or_shot import dashes_beside, is_scrap
from referee.vision.marks.erasing import BODIES, without_strokes
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.parting import parted
from referee.vision.marks.rings import crossed_rings
from referee.vision.marks.shot_lines import LONGEST_TRAIL_MM, shot_lines
from referee.vision.marks.solid_discs import solid_discs
from referee.vision.marks.stationery import is_printed, is_punched
from referee.vision.marks.strokes import Surroundings, measured_stroke
from referee.vision.marks.unexplained import lost_rocks
from referee.vision.page.flatten import Flat

SAME_BODY = 0.6  # of its area: a body that shares this much with an earlier one, or with a scribble, is that
ALL_OF_IT = 0.8  # likewise, of the earlier one
WHOLLY_INKED = 0.93  # of an outline
SOME_BODY = 0.3  # a chance
PLAIN_CIRCLE = 0.8  # of confidence


def _is_plainly_fired(stroke: Stroke, layers: Layers, is_first: bool) -> bool:
    """On a page with no history, a line of middling length may be the side of a rock."""
    if stroke.length_mm < LONGEST_DASH_MM or not is_first or stroke.length_mm > LONGEST_TRAIL_MM:
        return stroke.length_mm >= LONGEST_DASH_MM
    round_ends = stroke.path_mm[[0, -1], None] + 2.5 * heading(np.arange(12) * np.pi / 6)
    at_a_tank = max(at_points(layers[layer], round_ends).max() for layer in (Layer.OPEN_TANK, Layer.FILLED_TANK)) > 0.6
    return at_a_tank or any(end.cut_off for end in stroke.ends)


def _is_side_of(rock: Outline, stroke: Stroke) -> bool:
    return bool(rock.area.buffer(0.8).intersection(stroke.rough_line).length > 0.75 * stroke.length_mm)


def _lies_on(body: Outline, areas: Iterable[BaseGeometry]) -> bool:
    return any(area.intersection(body.area).area >= SAME_BODY * body.area.area for area in areas)


def _is_drawn_over(circle: Circle, old: Sequence[Circle]) -> bool:
    """A scribble round a tank looks like a larger, filled one."""
    hidden = (one for one in old if circle.area.intersection(one.area).area > ALL_OF_IT * one.area.area)
    return circle.style == "filled" and any(circle.diameter_mm > WRECK_SIZE[0] * one.diameter_mm for one in hidden)


def _is_a_knot(circle: Circle, layers: Layers) -> bool:
    """With its lines painted out, an arrowhead or a crossing looks like a filled tank. A true one did before."""
    within = (circle.points_mm + circle.centre_mm) / 2
    said = sum(at_points(layers[kind], within).mean() for kind in BODIES)
    return circle.style == "filled" and bool(said < SOME_BODY)


def _with_lost_rocks(rocks: list[Rock], circles: Sequence[Circle], layers: Layers, flat: Flat) -> list[Rock]:
    """A rock that has lost a side with the strokes, or spread over bare paper, is taken from the picture as it is."""
    lost = [patch.points_mm.mean(axis=0) for patch in lost_rocks(layers, Marks(tuple(circles), tuple(rocks)))]
    adrift = [rock.centre_mm for rock in rocks if inked_along(rock, flat).mean() < WHOLLY_INKED]
    whole = [
        rock
        for rock in (bodies_in(layers, flat, [])[1] if lost or adrift else ())
        if any(rock.distance_mm(at) < 0 for at in lost + adrift * int(inked_along(rock, flat).mean() > WHOLLY_INKED))
    ]
    others = (rock for rock in rocks if not _lies_on(rock, (one.area for one in whole)))
    return whole + [rock for rock in others if not any(_lies_on(one, [rock.area]) for one in whole)]


def _bodies_among_strokes(
    layers: Layers, tidy: Layers, flat: Flat, strokes: Sequence[Stroke]
) -> tuple[list[Circle], list[Rock]]:
    """Painting a stroke out, as `tidy` has, can also wipe out the side of a body, so both pictures are asked."""
    circles, rocks = bodies_in(tidy, flat, [])
    rocks = _with_lost_rocks(rocks, circles, layers, flat)
    largest_mm = max([LARGEST_TANK_MM, *(circle.diameter_mm for circle in circles)])
    plain = [c for c in circles_in(layers) if c.confidence > PLAIN_CIRCLE and c.diameter_mm < largest_mm]
    plain = [c for c in plain if all(rock.distance_mm(c.centre_mm) > 0 for rock in rocks)]
    uncovered = (c for c in circles if all(p.distance_mm(c.centre_mm) > 0 for p in plain))
    circles = plain + [circle for circle in uncovered if not _is_a_knot(circle, layers)]
    return [*circles, *crossed_rings(layers, strokes, tuple(circles), rocks)], rocks


def find_marks(
    layers: Layers, gauge: Gauge, around: Surroundings, known: Sequence[Outline], ids: Iterator[int], is_first: bool
) -> Marks:
    old, flat = [outline for outline in known if isinstance(outline, Circle)], around.flat
    lines = [part for line in shot_lines(layers, around, is_first, old) for part in parted(line, around, old)]
    numbered = [(next(ids), line) for line in lines]
    strokes = tuple(filter(None, side_by_side(lambda line: measured_stroke(*line, gauge, around), numbered)))
    long = [stroke for stroke in strokes if _is_plainly_fired(stroke, layers, is_first)]
    tidy = without_strokes(layers, flat, long) if is_first and long else layers
    if tidy is layers:
        rough_circles, rough_rocks = bodies_in(layers, flat, [circle.diameter_mm for circle in old])
    else:
        rough_circles, rough_rocks = _bodies_among_strokes(layers, tidy, flat, long)
    if is_first:
        rough_circles += solid_discs(layers, flat, [*rough_circles, *rough_rocks])
    unknown = [circle for circle in rough_circles if not _lies_on(circle, (body.area for body in known))]
    circles = [
        replace(with_doubts(circle, layers, flat), id=next(ids), colour=outline_colour(flat, circle))
        for circle in side_by_side(gauge.measured, unknown)
        if not is_punched(circle, flat, around.has_edges) and not _is_drawn_over(circle, old)
    ]
    blots = blots_in(layers, old, circles, rough_rocks, long)
    rocks = tuple(
        replace(
            with_gaps_doubted(rock, flat),
            id=next(ids),
            style=style_within(flat, rock),
            colour=outline_colour(flat, rock),
        )
        for rock in side_by_side(gauge.measured, rough_rocks)
        if not _lies_on(rock, (blot.area for blot in blots if blot.kind == "scribble"))
    )
    circles += [replace(wreck, id=next(ids)) for wreck in wrecks_under(blots, [*old, *circles])]
    strokes = tuple(s for s in strokes if s in long or not any(_is_side_of(rock, s) for rock in rocks))
    dashes = tuple(
        dash
        for dash in dashes_beside(strokes, layers, [] if is_first else circles, around)
        if not is_scrap(dash, blots, old) and not (is_first and is_printed(dash.path_mm, flat, around.has_edges, True))
    )
    return Marks(tuple(circles), rocks, strokes, dashes, tuple(blots))
