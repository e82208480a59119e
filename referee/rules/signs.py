"""How well a shot, and the tanks that it left and touched, could be read."""

from collections.abc import Iterable

import numpy as np

from referee.model.play import FAR_STORY, Firing
from referee.model.shapes import Circle
from referee.rules.chance import Signs

PLAIN_LINE, CLEAN_LINE_MM = 0.7, 0.05  # a confidence and a standard error: at these, or better, their signs are 0
VAGUEST = 0.5  # more says only that the gauge was not used, as on a shot that is as short as a dash


def signs_of(firing: Firing, touched: Iterable[Circle]) -> Signs:
    stroke, tanks = firing.stroke, filter(None, (firing.origin, *touched))
    return Signs(
        weak_line=max(1 - stroke.confidence / PLAIN_LINE, 0),
        vague_line=float(np.clip(np.log(np.percentile(stroke.errors_mm, 10) / CLEAN_LINE_MM), 0, VAGUEST)),
        weak_tank=1 - min((tank.confidence for tank in tanks), default=1.0),
        near_story=max(1 - firing.story_gap / FAR_STORY, 0),
    )
