"""The marks of a lone photo that can be asked about, numbered from the top of the page."""

from collections.abc import Sequence

import numpy as np
import shapely

from referee.interpret.moves import moving
from referee.interpret.scene import Scene
from referee.interpret.shots import firing
from referee.interpret.story import Story
from referee.model.correcting import REACH_MM
from referee.model.errors import BadRequest
from referee.model.play import Dispute, Step
from referee.model.shapes import Reading, Stroke

ON_IT_MM = 1.5  # a pixel this much nearer to one stroke than to another means that one
ROW_MM = 10.0  # shots that start this near the same height are numbered by where they end


def numbered(story: Story) -> dict[int, Stroke]:
    paths = {stroke: fired.origin.stroke.path_mm for stroke, fired in story.shots.items()}
    return dict(enumerate(sorted(paths, key=lambda s: (round(paths[s][0, 1] / ROW_MM), *paths[s][-1])), 1))


def picked(
    dispute: Dispute, shots: dict[int, Stroke], others: Sequence[Stroke], reading: Reading, close_ups: Sequence[Reading]
) -> int | None:
    """The number of the shot that is asked about, or that a close-up is centred on. Raises BadRequest.

    A pixel may point at one of the `others`, which were taken for no shots. That is then added to `shots`.
    """
    assert reading.page is not None
    if dispute.shot is not None:
        if dispute.shot not in shots:
            raise BadRequest(f"{reading.file}: there is no shot {dispute.shot}; {len(shots)} can be traced.")
        return dispute.shot
    if dispute.at_px is None:
        shown = (stroke.id for close_up in close_ups for stroke in close_up.marks.strokes)
        return next((number for meant in shown for number, stroke in shots.items() if stroke.id == meant), None)
    at = shapely.Point(reading.page.warp.to_mm(np.array(dispute.at_px, float)))
    distance, number = min(((stroke.line.distance(at), n) for n, stroke in shots.items()), default=(np.inf, 0))
    nearest = min(others, key=lambda stroke: stroke.line.distance(at), default=None)
    if nearest and nearest.line.distance(at) < min(distance - ON_IT_MM, REACH_MM):  # the user knows better
        distance, number = 0, len(shots) + 1
        shots[number] = nearest
    if distance > REACH_MM:
        raise BadRequest(
            f"{reading.file}: no shot passes within {REACH_MM:g} mm of that pixel. Leave out --at to see them all."
        )
    return number


def latest_turn(stroke: Stroke, scene: Scene) -> Step:
    """The picked shot, with the move that brought its tank there."""
    place = scene.story.shots[stroke].origin.place
    ways = [(name, way) for journey, name in scene.tanks.items() for way in journey.ways if way.end is place]
    return Step(tuple(moving(name, way, scene) for name, way in ways if way.dashes), (firing(stroke, 0, scene),))


def every_mark(shots: dict[int, Stroke], scene: Scene) -> dict[int, Step]:
    """Each shot, then each trail, in no known order."""
    steps = [Step(firings=(firing(stroke, 0, scene, is_dated=False),)) for stroke in shots.values()]
    steps += [Step((moving(name, way, scene),)) for j, name in scene.tanks.items() for way in j.ways if way.dashes]
    return dict(enumerate(steps, 1))
