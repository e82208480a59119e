"""A chosen way as a move, with what is plain enough about it to accuse anyone."""

from itertools import pairwise
from statistics import median

import numpy as np
import shapely

from referee.interpret.newcomers import is_led_to
from referee.interpret.shots import Scene
from referee.interpret.trails import WHOLE_DASH_MM, Way
from referee.model.curves import length
from referee.model.play import Moving, Stride

SCRAP = 0.45  # of its trail's usual dash: a shorter one may be a piece of another
BROKEN_MM = 1.0  # two dashes with less between them may be one, where the pen skipped
TOUCHING_MM = 0.8  # and with less still, even a stretched one


def _stride(way: Way, scene: Scene) -> Stride | None:
    """None unless it is plain that one tank went from the one circle to the other, further than gaps alone reach."""
    trail, rules = way.trail, scene.rules
    ends = shapely.get_coordinates(shapely.shortest_line(trail.start.area, trail.end.area))
    is_far = length(ends) > (rules.max_dashes + 1) * rules.gap_limit_mm
    has_other_trail = is_far and not trail.dashes and is_led_to(trail.end, scene.photos[way.photo])
    if not (is_far and way.start.drawn and way.end.drawn) or has_other_trail or scene.story.may_have_stayed(way):
        return None
    gaps = np.array(trail.gaps)
    hidden_mm = sum(map(length, gaps)) - scene.ink.bare_mm(gaps[:, 0], gaps[:, 1], way.photo).sum()
    return Stride(ends, float(hidden_mm) + sum(dash.length_mm for dash in trail.dashes))


def moving(tank: str, way: Way, scene: Scene) -> Moving:
    trail, story, rules = way.trail, scene.story, scene.rules
    gaps = trail.gaps
    plain = [
        dash
        for dash, (seen, _) in zip(trail.dashes, way.dashes, strict=True)
        if dash.length_mm <= rules.max_dash_mm or not story.may_be_no_dash(seen)
    ]
    lengths = [dash.length_mm for dash in trail.dashes]
    fewest = sum(length_mm > SCRAP * median(lengths) for length_mm in lengths)
    for gap, pair in zip(gaps[1:-1], pairwise(lengths), strict=True):
        fewest -= length(gap) < (BROKEN_MM if sum(pair) < rules.max_dash_mm else TOUCHING_MM)
    if fewest > rules.max_dashes and story.may_have_at_most(way, rules.max_dashes):
        fewest = rules.max_dashes
    # Where either circle is a guess, so is the gap beside it.
    seen_gaps = gaps[not way.start.drawn : len(gaps) - (not way.end.drawn)] if trail.dashes else []
    wide = np.array([gap for gap in seen_gaps if length(gap) > rules.gap_limit_mm]).reshape(-1, 2, 2)
    bare_mm = scene.ink.bare_mm(wide[:, 0], wide[:, 1], way.photo)
    bare = tuple(gap for gap, seen_mm in zip(wide, bare_mm, strict=True) if length(gap) - seen_mm < WHOLE_DASH_MM)
    is_plain = bool(trail.dashes) and not story.may_have_stayed(way)
    return Moving(tank, trail, way.end.drawn, is_plain, tuple(plain), fewest, bare, _stride(way, scene))
