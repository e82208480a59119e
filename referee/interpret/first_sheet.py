"""What the first photo says of each tank, and of the armies: a map, a game under way, or a finished sheet."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from referee.interpret.damage import smoking
from referee.interpret.ink import blot_on
from referee.interpret.journeys import Journey
from referee.interpret.places import PLAIN_CIRCLE, Place
from referee.interpret.scene import Scene
from referee.model.doubts import Doubt, Why
from referee.model.record import TankState
from referee.model.shapes import Circle, PageView, Stroke
from referee.rules.contact import tank_contact

AIMED_MM = 1.5  # a stroke that passes another enemy circle this closely was more likely meant for that
STRETCHED, ODD_SHEET_ERROR = 1.4, 0.05  # the tanks' length over their width; the scale's error on no known paper


def page_doubts(page: PageView, circles: list[Circle]) -> tuple[Doubt, ...]:
    """A hard shadow taken for an edge gives a sheet of an odd shape, with tanks stretched one way and many lost."""
    if not page.edges_found or page.scale.error < ODD_SHEET_ERROR or len(circles) < 4:
        return ()
    spreads = [np.cov(circle.points_mm.T) for circle in circles]
    across, along = np.linalg.eigvalsh(np.mean([spread / np.trace(spread) for spread in spreads], axis=0))
    return (Doubt(Why.STRETCHED_SHEET),) if along > STRETCHED**2 * across else ()


def _goes_clean_through(stroke: Stroke, place: Place, scene: Scene) -> bool:
    circle = place.circle
    is_met = place.drawn and stroke.rough_line.intersects(circle.area)
    if not is_met or tank_contact(stroke, circle, scene.rules).result != "destroyed":
        return False
    at_mm = stroke.line.project(shapely.Point(circle.centre_mm))
    if not circle.diameter_mm < at_mm < stroke.length_mm - circle.diameter_mm / 4:
        return False
    before = shapely.LineString(stroke.path_mm[stroke.along_mm <= at_mm])
    return not any(rock.area.dwithin(before, stroke.half_widths_mm.max()) for rock in scene.photos[0].rocks)


def unmarked_hits(scene: Scene) -> Iterator[tuple[Journey, bool]]:
    """The tanks on a finished sheet that may be destroyed, though nobody scribbled them out; and if that is likely.

    More often a tank that moved has stopped on an old line, and one that smokes was only grazed; unless the line would
    end the game, or has two on it.
    """
    states = first_states(scene)
    standing = [journey for journey in scene.tanks if not journey.is_wreck]
    for fired in scene.story.shots.values():
        stroke, shooter = fired.origin.stroke, scene.owner(fired.origin.place)
        enemies = [journey for journey in standing if shooter and journey.army is not shooter.army]
        struck = [journey for journey in enemies if _goes_clean_through(stroke, journey.places[-1], scene)]
        for enemy in struck:
            may_be_last = shooter in standing and shooter is not None and shooter.places[-1] is fired.origin.place
            others = {place for j in scene.tanks if j.army is enemy.army for place in j.places}
            others -= {journey.places[-1] for journey in struck}
            was_for_another = any(place.circle.area.dwithin(stroke.rough_line, AIMED_MM) for place in others)
            if not enemy.ways or (may_be_last and (not was_for_another or struck == enemies)):
                yield enemy, (not enemy.ways and states[enemy] == "alive") or struck == enemies or len(struck) > 1


def first_states(scene: Scene) -> dict[Journey, TankState]:
    """As the players have marked them."""
    circles = {journey.place_after(0).circle: journey for journey in scene.tanks}
    shots = [fired.origin.stroke for stroke, fired in scene.story.shots.items() if stroke in scene.photos[0].strokes]
    smoked = {smoking(blot, list(circles), shots) for blot in scene.photos[0].blots if blot.kind == "smoke"}
    return {
        journey: "destroyed" if journey.is_wreck else "disabled" if circle in smoked else "alive"
        for circle, journey in circles.items()
    }


def _doubts_of_counts(scene: Scene) -> Iterator[tuple[Journey, Why]]:
    story = scene.story
    for army in story.evidence.armies:
        own = [journey for journey in scene.tanks if journey.army is army and not journey.home.is_late]
        for rival in story.other_counts(army) if own else ():
            theirs = {j.place_after(0): j for j in rival if j.army is army and not (j.is_wreck or j.home.is_late)}
            ours = {j.place_after(0): j for j in own if not j.is_wreck}
            if lost := [journey for place, journey in ours.items() if place not in theirs] * (len(theirs) < len(ours)):
                yield min(lost, key=lambda journey: len(journey.ways)), Why.MAY_BE_NO_TANK
            for place in [place for place in theirs if place not in ours][: max(len(theirs) - len(ours), 0)]:
                nearest = min(own, key=lambda j: min(p.circle.distance_mm(place.circle.centre_mm) for p in j.places))
                yield nearest, Why.MAY_BE_TWO_TANKS


def tank_doubts(scene: Scene) -> dict[Journey, list[Doubt]]:
    """Why each may be no tank, or in another state."""
    story, whys = scene.story, defaultdict[Journey, list[Why]](list)
    for journey in scene.tanks:
        place = journey.place_after(0)
        if story.may_differ_at(place, 0) if journey.is_wreck else story.may_differ_on_wreck(place):
            whys[journey].append(Why.WRECK_OR_NOT)
    for journey, why in _doubts_of_counts(scene):
        whys[journey] = whys[journey] or [why]
    sizes = scene.began_with
    if story.evidence.has_begun and story.evidence.armies_are_whole and len(set(sizes.values())) > 1:
        larger = [journey for journey in scene.tanks if journey.army is sizes.most_common(1)[0][0]]
        oddest = max(larger, key=lambda journey: journey.army.cost_of_home(journey.home.circle) + journey.home.cost)
        whys[oddest] = whys[oddest] or [Why.UNEQUAL_ARMIES]
    return {journey: [Doubt(why, name) for why in whys[journey]] for journey, name in scene.tanks.items()}


def army_doubts(scene: Scene) -> Iterator[Doubt]:
    sizes = scene.began_with
    if scene.story.evidence.armies_are_whole and len(set(sizes.values())) > 1:
        yield Doubt(Why.UNEQUAL_ARMIES)
    if scene.story.evidence.has_begun and len(sizes) > (scene.rules.sides or 2):
        yield Doubt(Why.EXTRA_SIDE, sizes.most_common()[-1][0].side.id)


def vacated(scene: Scene) -> Iterator[Circle]:
    """The circles that tanks had left before the first photo."""
    yield from (w.start.circle for j in scene.tanks for w in j.ways if not w.photo and w.start.drawn)
    marks = scene.photos[0]  # the trail from a circle may be lost, or lead out of the photo
    for circle in (circle for circle in marks.circles if circle not in scene.counted):
        if circle.confidence > PLAIN_CIRCLE or blot_on(circle, marks.blots, "cross"):
            yield circle
