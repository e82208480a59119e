"""A chosen way as a move, with what is plain enough about it to accuse anyone."""

import numpy as np

from referee.interpret.shots import Scene
from referee.interpret.trails import WHOLE_DASH_MM, Way
from referee.model.curves import length
from referee.model.play import Moving

BROKEN_MM = 0.6  # two dashes with less between them may be one, where the pen skipped


def moving(tank: str, way: Way, scene: Scene) -> Moving:
    trail, story, rules = way.trail, scene.story, scene.rules
    gaps = trail.gaps
    is_suspect = len(trail.dashes) > rules.max_dashes
    plain = [
        dash
        for dash, (seen, _) in zip(trail.dashes, way.dashes, strict=True)
        if not (is_suspect or dash.length_mm > rules.max_dash_mm) or not story.may_be_otherwise(way, seen)
    ]
    whole = sum(dash.length_mm > WHOLE_DASH_MM * 0.7 for dash in plain)
    fewest = whole - sum(length(gap) < BROKEN_MM for gap in gaps[1:-1])
    # Where either circle is a guess, so is the gap beside it.
    seen_gaps = gaps[not way.start.drawn : len(gaps) - (not way.end.drawn)] if trail.dashes else []
    wide = np.array([gap for gap in seen_gaps if length(gap) > rules.gap_limit_mm]).reshape(-1, 2, 2)
    bare_mm = scene.ink.bare_mm(wide[:, 0], wide[:, 1], way.photo)
    bare = tuple(gap for gap, seen_mm in zip(wide, bare_mm, strict=True) if length(gap) - seen_mm < WHOLE_DASH_MM)
    is_plain = bool(trail.dashes) and not story.may_be_otherwise(way)
    return Moving(tank, trail, way.end.drawn, is_plain, tuple(plain), fewest, bare)
