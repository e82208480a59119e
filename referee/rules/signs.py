"""How well a shot, and all that it touched, could be read."""

import math
from collections.abc import Iterable

import numpy as np

from referee.model.play import FAR_STORY, Firing
from referee.model.shapes import Circle, Outline
from referee.rules.chance import Signs

# At these, or better, a sign is 0.
PLAIN_LINE = 0.7  # a confidence
CLEAN_LINE_MM, CLEAN_OUTLINE_MM = 0.05, 0.1  # standard errors
SCRAP_MM = 5.0


def _excess(value: float, usual: float) -> float:
    return math.log(max(value / usual, 1))


def signs_of(firing: Firing, touched: Iterable[Outline]) -> Signs:
    stroke, outlines = firing.stroke, list(touched)
    tanks = [one for one in (firing.origin, *outlines) if isinstance(one, Circle)]
    return Signs(
        weak_line=max(1 - stroke.confidence / PLAIN_LINE, 0),
        vague_line=_excess(float(np.percentile(stroke.errors_mm, 10)), CLEAN_LINE_MM),
        vague_outline=max((_excess(float(np.median(o.errors_mm)), CLEAN_OUTLINE_MM) for o in outlines), default=0.0),
        weak_tank=1 - min((tank.confidence for tank in tanks), default=1.0),
        ink_left_over=_excess(firing.left_over_mm, SCRAP_MM),
        near_story=max(FAR_STORY - firing.story_gap, 0) / FAR_STORY,
    )
