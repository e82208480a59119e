"""How well a shot, and all that it touched, could be read."""

import math
from collections.abc import Iterable

import numpy as np

from referee.model.play import Firing
from referee.model.shapes import Circle, Outline
from referee.rules.chance import Signs

# At these, or better, a sign is 0.
USUAL_SHOT_MM, PLAIN_FADE = 80.0, 0.3
CLEAN_LINE_MM, CLEAN_OUTLINE_MM = 0.05, 0.1  # standard errors
SCRAP_MM = 5.0
FAR_STORY = 6.0  # as a cost: one that is this much worse than the best is not looked for


def _excess(value: float, usual: float) -> float:
    return math.log(max(value / usual, 1))


def signs_of(firing: Firing, touched: Iterable[Outline]) -> Signs:
    stroke, outlines = firing.stroke, list(touched)
    tanks = [one for one in (firing.origin, *outlines) if isinstance(one, Circle)]
    return Signs(
        short_line=_excess(USUAL_SHOT_MM, stroke.length_mm),
        even_line=1 - float(np.clip(stroke.fade / PLAIN_FADE, 0, 1)),
        vague_line=_excess(float(np.percentile(stroke.errors_mm, 10)), CLEAN_LINE_MM),
        vague_outline=max((_excess(float(np.median(o.errors_mm)), CLEAN_OUTLINE_MM) for o in outlines), default=0.0),
        weak_tank=1 - min((tank.confidence for tank in tanks), default=1.0),
        ink_left_over=_excess(firing.left_over_mm, SCRAP_MM),
        near_story=max(FAR_STORY - firing.story_gap, 0) / FAR_STORY,
    )
