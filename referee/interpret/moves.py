"""A chosen way as a move, with what is plain enough about it to accuse anyone."""

from itertools import pairwise
from statistics import median

import numpy as np

from referee.interpret.ink import HIDING_MM
from referee.interpret.links import WHOLE_DASH_MM
from referee.interpret.newcomers import is_led_to
from referee.interpret.scene import Scene
from referee.interpret.trails import Way
from referee.model.curves import Array, length, unit
from referee.model.play import Moving

SCRAP = 0.45  # of its trail's usual dash: a shorter one may be a piece of another
BOWED_MM = 1.2  # how far a lost dash may lie from the straight line across its gap
BROKEN_MM = 1.0  # two dashes with less between them may be one, where the pen skipped
TOUCHING_MM = 0.8  # and with less still, even a stretched one


def _inked_mm(way: Way, scene: Scene) -> float | None:
    """None unless it is plain that one tank went from the one circle to the other, further than gaps alone reach."""
    trail, rules = way.trail, scene.rules
    is_far = length(trail.stride_mm) > (rules.max_dashes + 1) * rules.gap_limit_mm
    has_other_trail = is_far and not trail.dashes and is_led_to(trail.end, scene.photos[way.photo])
    if not (is_far and way.start.drawn and way.end.drawn) or has_other_trail or scene.story.may_have_stayed(way):
        return None
    gaps = np.array(trail.gaps)
    hidden_mm = sum(map(length, gaps)) - scene.ink.bare_mm(gaps[:, 0], gaps[:, 1], way.photo).sum()
    return float(hidden_mm) + sum(dash.length_mm for dash in trail.dashes)


def _is_bare(gap: Array, photo: int, scene: Scene) -> bool:
    """Whether no dash can lie unseen in it, even if the trail bows there."""
    way = unit(gap[1] - gap[0])
    inner = gap + np.outer([HIDING_MM, -HIDING_MM], way)  # its ends are ink
    lines = inner[:, None] + np.outer([-BOWED_MM, 0, BOWED_MM], way[::-1] * (1, -1))
    return bool(length(inner) - scene.ink.bare_mm(lines[0], lines[1], photo).min() < WHOLE_DASH_MM - HIDING_MM)


def moving(tank: str, way: Way, scene: Scene) -> Moving:
    trail, story, rules = way.trail, scene.story, scene.rules
    gaps_mm = np.hypot(*np.diff(trail.gaps, axis=1)[:, 0].T).tolist()
    shots = [fired.origin.stroke for fired in story.shots.values() if fired.photo == way.photo]
    plain = [  # under a shot, a dash's ends are anyone's guess
        dash
        for dash, (seen, _) in zip(trail.dashes, way.dashes, strict=True)
        if dash.length_mm <= rules.max_dash_mm
        or not (any(shot.runs_over(dash) for shot in shots) or story.may_be_no_dash(seen))
    ]
    lengths = [dash.length_mm for dash in trail.dashes]
    fewest = sum(length_mm > SCRAP * median(lengths) for length_mm in lengths)
    for gap_mm, pair in zip(gaps_mm[1:-1], pairwise(lengths), strict=True):
        fewest -= gap_mm < (BROKEN_MM if sum(pair) < rules.max_dash_mm else TOUCHING_MM)
    if fewest > rules.max_dashes and story.may_have_at_most(way, rules.max_dashes):
        fewest = rules.max_dashes
    # Where either circle is a guess, so is the gap beside it.
    seen = range(not way.start.drawn, len(gaps_mm) - (not way.end.drawn)) if trail.dashes else ()
    wide = (number for number in seen if gaps_mm[number] > rules.gap_limit_mm)
    bare = tuple(n for n in wide if _is_bare(trail.gaps[n], way.photo, scene))
    # Whoever has just drawn a tank again would do so once more, so this may be a short shot that skipped.
    goes_on = 0 < way.start.photo == way.photo and way.start.drawn and not way.end.drawn
    is_plain = bool(trail.dashes) and not goes_on and not story.may_have_stayed(way)
    return Moving(tank, trail, way.end.drawn, is_plain, tuple(plain), fewest, bare, _inked_mm(way, scene))
