"""All the new marks of one photo, found coarsely and then measured finely."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from shapely.geometry.base import BaseGeometry

from referee.model.curves import heading
from referee.model.shapes import LONGEST_DASH_MM, Blot, Circle, Marks, Outline, Rock, Stroke, beside
from referee.runtime.cores import side_by_side
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.blots import WRECK_SIZE, blots_in, wrecks_under
from referee.vision.marks.bodies import bodies_in, pebbles_among, with_edge_doubted, with_letters_doubted
from referee.vision.marks.colour import outline_colour, style_within
from referee.vision.marks.dashes import detect_dashes, is_scrap
from referee.vision.marks.detect import LEAST_CHANCE
from referee.vision.marks.faint_ends import LONGEST_TRAIL_MM
from referee.vision.marks.holes import holes_apart
from referee.vision.marks.merging import SHARED, SHARED_IN_A_TURN, distinct
from referee.vision.marks.nearby import with_own_outlines
from referee.vision.marks.observation import Observation
from referee.vision.marks.portraits import looked_at
from referee.vision.marks.shaded_rocks import finished_rock
from referee.vision.marks.shaky_moves import with_shaky_moves
from referee.vision.marks.shot_lines import shot_lines
from referee.vision.marks.stationery import with_dents_doubted, without_faint_outlines
from referee.vision.marks.strokes import measured_stroke

SAME_BODY = 0.6  # of its area: a body that shares this much with an earlier one, or with a scribble, is that
ALL_OF_IT = 0.8  # likewise, of the earlier one


def _is_plainly_fired(stroke: Stroke, layers: Layers) -> bool:
    """A line of middling length may be the side of a rock."""
    if not LONGEST_DASH_MM <= stroke.length_mm <= LONGEST_TRAIL_MM:
        return stroke.length_mm >= LONGEST_DASH_MM
    round_ends = stroke.path_mm[[0, -1], None] + 2.5 * heading(np.arange(12) * np.pi / 6)
    at_a_tank = max(at_points(layers[layer], round_ends).max() for layer in (Layer.OPEN_TANK, Layer.FILLED_TANK)) > 0.6
    return at_a_tank or any(end.cut_off for end in stroke.ends)


def _is_side_of(rock: Outline, stroke: Stroke) -> bool:
    return bool(rock.area.buffer(0.8).intersection(stroke.rough_line).length > 0.75 * stroke.length_mm)


def _lies_on(body: Outline, areas: Iterable[BaseGeometry]) -> bool:
    return any(area.intersection(body.area).area >= SAME_BODY * body.area.area for area in areas)


def _is_drawn_over(body: Circle | Rock, old: Sequence[Circle]) -> bool:
    """A scribble round a tank looks like a larger, filled one, or like a solid rock."""
    hidden = (o for o in beside(old, body.area) if body.area.intersection(o.area).area > ALL_OF_IT * o.area.area)
    return body.style == "filled" and any(
        WRECK_SIZE[0] < body.diameter_mm / one.diameter_mm < WRECK_SIZE[1] for one in hidden
    )


def find_marks(seen: Observation) -> Marks:
    layers, flat, gauge, old, ids = seen.layers, seen.flat, seen.gauge, seen.old_tanks, count(seen.next_id)
    rough_circles, rough_rocks = bodies_in(layers, flat, old)
    if not layers.has_history:
        pebbles = pebbles_among(rough_circles, layers, flat)
        rough_circles = [one if one in pebbles else looked_at(one, gauge.photo, gauge.warp) for one in rough_circles]
    rough_rocks = [replace(rock, style=style_within(flat, rock)) for rock in rough_rocks]
    unknown = [one for one in rough_circles if not _lies_on(one, (o.area for o in beside(seen.outlines, one.area)))]
    new = [circle for circle in unknown if circle.confidence > LEAST_CHANCE]
    numbered = [(next(ids), line) for line in shot_lines(seen, new)]
    measured = filter(None, side_by_side(lambda line: measured_stroke(*line, seen), numbered))
    rated = [replace(s, confidence=float(at_points(layers[Layer.SHOT], s.path_mm).mean())) for s in measured]
    strokes = distinct(rated, SHARED_IN_A_TURN if layers.has_history else SHARED)
    long = [stroke for stroke in strokes if _is_plainly_fired(stroke, layers)]
    circles = [
        replace(with_edge_doubted(circle, layers, flat), id=next(ids), colour=outline_colour(flat, circle))
        for circle in side_by_side(gauge.measured, unknown)
        if not _is_drawn_over(circle, old)
    ]
    ghosts = list[Circle]()
    if not layers.has_history:
        circles, ghosts = holes_apart(circles, flat, seen.has_edges)
        circles = with_letters_doubted(with_dents_doubted(circles, flat), layers)
        rough_rocks = without_faint_outlines(rough_rocks, flat)
    likely = [circle for circle in circles if circle.confidence > LEAST_CHANCE]
    blots = blots_in(layers, old, likely, rough_rocks, long)
    bodies: list[Circle | Rock] = [*rough_circles, *rough_rocks]
    for body in bodies:
        if _is_drawn_over(body, old) and not _lies_on(body, (blot.area for blot in blots if blot.kind == "scribble")):
            blots.append(Blot("scribble", body.area, body.confidence if isinstance(body, Circle) else 1.0))
    rocks = tuple(
        finished_rock(rock, next(ids), flat)
        for rock in side_by_side(gauge.measured, rough_rocks)
        if not _lies_on(rock, (blot.area for blot in blots if blot.kind == "scribble"))
    )
    circles += [replace(wreck, id=next(ids)) for wreck in wrecks_under(blots, [*old, *likely])]
    strokes = tuple(s for s in strokes if s in long or not any(_is_side_of(rock, s) for rock in rocks))
    dashes = tuple(dash for dash in detect_dashes(layers, gauge, strokes) if not is_scrap(dash, blots, old))
    marks = Marks(tuple(circles), rocks, strokes, dashes, tuple(blots), ghosts=tuple(ghosts))
    return with_own_outlines(with_shaky_moves(marks, layers, old, likely), gauge)
