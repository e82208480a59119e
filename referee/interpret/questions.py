"""What the map leaves open: figures that may or may not be tanks, and ink where an army's missing tanks may be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import shapely

from referee.interpret.armies import Army
from referee.interpret.places import SURE_CIRCLE, usual_diameter_mm
from referee.interpret.scene import Scene
from referee.interpret.scenery import AS_LARGE
from referee.interpret.the_map import has_begun
from referee.interpret.told import Told
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, InkBox, Marks

WIDEST_FIGURE = 2.5  # of a tank's diameter: a little picture with its gun, or two tanks that touch
LEAST_FIGURE = 0.5  # of the square on a tank's diameter


def _idle_sides(scene: Scene) -> list[Circle]:
    """The tanks of any side beyond the two largest, for as long as it has not played."""
    fired = {scene.owner(shot.origin.place) for shot in scene.story.shots.values()}
    played = {journey.army for journey in scene.tanks if journey.ways or journey in fired}
    sizes = Counter(journey.army for journey in scene.tanks)
    extra = sorted(sizes, key=lambda army: (army not in played, -sizes[army]))[scene.rules.sides or 2 :]
    return [journey.home.circle for journey in scene.tanks if journey.army in extra and journey.army not in played]


def doubtful_figures(drawn: Marks, judged: Marks, scene: Scene, told: Sequence[Told]) -> tuple[Circle, ...]:
    """Those on the map that look like tanks and are in no army that plays, if nobody has said what they are."""
    if scene.story.evidence.has_begun or not scene.story.evidence.armies_are_whole:
        return ()
    counted = {journey.home.circle.id for journey in scene.tanks} - {circle.id for circle in _idle_sides(scene)}
    return tuple(
        circle
        for circle in drawn.circles
        if circle.id not in counted
        and circle.confidence >= SURE_CIRCLE
        and circle.diameter_mm > AS_LARGE * usual_diameter_mm(judged.circles)
        and all(circle.distance_mm(word.at_mm) >= 1 for word in told)
    )


def with_overlooked(marks: Marks, ink: Sequence[InkBox], armies: Sequence[Army], rules: HouseRules) -> Marks:
    """Where the armies are unequal, any tank-sized ink on the map may be a tank, even if it looks like writing.

    So may a ghost, which the story may then count.
    """
    if len({len(army.circles) for army in armies}) < 2 or has_begun(marks, rules):
        return marks
    tank_mm = usual_diameter_mm(marks.circles)
    known = shapely.union_all([outline.area.buffer(1).envelope for outline in marks.circles + marks.rocks])
    boxes = (shapely.box(*one.box_mm) for one in ink)
    rest = (box.difference(known) for box in boxes if box.length < 4 * WIDEST_FIGURE * tank_mm)
    figures = (part for part in rest if part.area > LEAST_FIGURE * tank_mm**2)
    return replace(marks, circles=(*marks.circles, *marks.ghosts), unexplained=(*marks.unexplained, *figures))
