"""The circles on a shot's way that may or may not have held a tank."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from referee.interpret.ink import runs_through
from referee.interpret.journeys import Journey
from referee.interpret.links import WHOLE_DASH_MM
from referee.interpret.origins import Origin
from referee.interpret.places import SURE_CIRCLE, Place
from referee.interpret.scene import BESIDE_MM, Scene, past_its_origin
from referee.interpret.trails import Way
from referee.model.curves import unit
from referee.model.doubts import Doubt, Why
from referee.model.play import UnsureCircle
from referee.model.shapes import Circle, Dash, Stroke, beside


def _moves_in(photo: int, place: Place, tank: Journey) -> bool:
    return photo > 0 and any(way.photo == photo and place in (way.start, way.end) for way in tank.ways)


def _has_two_shots_of_a_side(photo: int, scene: Scene) -> bool:
    """Then nothing says which of its turns a move belongs to."""
    shooters = (scene.owner(fired.origin.place) for fired in scene.story.shots.values() if fired.photo == photo)
    armies = [shooter.army for shooter in shooters if shooter]
    return len(armies) > len(set(armies))


def _may_be_a_rock(place: Place, scene: Scene) -> bool:
    """By the rules, a figure on the map that is no tank, and no smaller than one, is."""
    is_on_the_map = not place.photo and not scene.story.evidence.has_begun
    return is_on_the_map and place.circle.diameter_mm > scene.tank_mm


def _may_be_a_flourish(place: Place, scene: Scene) -> bool:
    """A new circle beside a tank may be its scribble, and one beside another new circle an O of BOOM."""
    tanks = [journey.place_after(place.photo).circle for journey in scene.tanks]
    others = [circle for circle in scene.photos[place.photo].circles if circle is not place.circle]
    return place.circle.confidence < SURE_CIRCLE or bool(beside(tanks + others, place.circle.area, 2 * BESIDE_MM))


def _why_unsure(place: Place, stroke: Stroke, photo: int, scene: Scene, is_dated: bool) -> Why | None:
    story, owner = scene.story, scene.owner(place)
    if owner is None:
        was_seen = place.drawn and not (0 < place.photo == photo and _may_be_a_flourish(place, scene))
        is_likely = scene.may_lack_a_tank or place.circle.confidence >= SURE_CIRCLE or _may_be_a_rock(place, scene)
        return Why.UNCOUNTED_CIRCLE if (was_seen and is_likely) or story.may_differ_at(place, photo) else None
    stands = owner.place_after(photo) is place
    if stands and owner.is_wreck and place is owner.places[-1]:
        killers = (
            fired.origin.stroke for fired in story.shots.values() if runs_through(fired.origin.stroke, place.circle)
        )
        is_older = bool(photo) or (is_dated and any(killer is not stroke for killer in killers))
        return (Why.WRECK_OR_NOT if story.may_differ_on_wreck(place) else None) if is_older else Why.SCRIBBLED_OVER
    if place.wreck_cost is not None and story.may_differ_on_wreck(place):
        return Why.WRECK_OR_NOT
    departures = (way for way in owner.ways if way.start is place and way.photo <= photo)
    left_undrawn = any(not way.end.drawn or (way.photo and not way.marks) for way in departures)
    is_undated = (not is_dated and owner.ways) or place.circle in scene.photos[photo].undated
    is_undated = is_undated or (_moves_in(photo, place, owner) and _has_two_shots_of_a_side(photo, scene))
    has_leapt = bool(photo) and any(way.end is place and way.photo == photo and not way.marks for way in owner.ways)
    is_gone = any(area.contains(place.circle.area.centroid) for area in scene.photos[photo].vanished)
    if is_undated or left_undrawn or has_leapt or (stands and is_gone) or story.may_differ_at(place, photo):
        return Why.MAY_BE_ELSEWHERE if stands else Why.MAY_BE_HERE
    return None


def _a_lost_dash_further(way: Way, scene: Scene) -> Circle | None:
    """Where a tank that was not drawn again stands, if other ink hides one more of its dashes."""
    if way.end.drawn or not way.dashes or not way.photo:
        return None
    tail, tip = way.trail.dashes[-1].path_mm[[0, -1]]
    ahead = unit(tip - tail) * scene.rules.max_dash_mm
    is_bare = scene.ink.bare_mm(tip[None], tip[None] + ahead, way.photo)[0] > scene.rules.max_dash_mm - WHOLE_DASH_MM
    return None if is_bare else replace(way.end.circle, points_mm=way.end.circle.points_mm + ahead)


def _guns(place: Place, scene: Scene) -> Iterator[Circle]:
    """A short line that came with a tank, touches it and is no part of any move. Many round ones have such a dash."""
    tank, marks = place.circle, scene.photos[place.photo]
    short: list[Dash | Stroke] = [stroke for stroke in marks.strokes if stroke.length_mm < 2 * tank.diameter_mm]
    short += () if tank.is_round else marks.dashes
    lines = (shapely.LineString(mark.path_mm[[0, -1]]) for mark in short if mark not in scene.traced)
    for gun in (line for line in lines if tank.area.dwithin(line, BESIDE_MM / 2)):
        edge = shapely.get_coordinates(gun.buffer(BESIDE_MM / 4).segmentize(BESIDE_MM / 4))
        yield Circle(-1, edge, np.full(len(edge), BESIDE_MM / 4))


def unsure_circles(origin: Origin, photo: int, scene: Scene, is_dated: bool) -> Iterator[UnsureCircle]:
    stroke, shooter, onward = origin.stroke, scene.owner(origin.place), past_its_origin(origin.stroke)
    for place in scene.places_beside(onward):
        is_own = place is origin.place or (shooter is not None and scene.owner(place) is shooter)
        if place.photo <= photo and not is_own and (why := _why_unsure(place, stroke, photo, scene, is_dated)):
            yield UnsureCircle(place.circle, Doubt(why, scene.name_at(place)))
    for way in scene.idle_trails:
        owner = scene.owner(way.start)
        is_there = owner and owner is not shooter and way.photo <= photo and owner.place_after(photo) is way.start
        if is_there and way.end.circle.area.intersects(onward):
            yield UnsureCircle(way.end.circle, Doubt(Why.NOT_REDRAWN, scene.name_at(way.start)))
    for journey, name in scene.tanks.items():
        arrival = journey.last_way_by(photo)
        further = _a_lost_dash_further(arrival, scene) if arrival and journey is not shooter else None
        if further and further.area.intersects(onward):
            yield UnsureCircle(further, Doubt(Why.NOT_REDRAWN, name))
        for gun in _guns(journey.place_after(photo), scene) if journey is not shooter else ():
            if gun.area.dwithin(onward, BESIDE_MM):
                yield UnsureCircle(gun, Doubt(Why.UNEXPLAINED_INK, name))
    for ring in stroke.unmapped * scene.may_lack_a_tank:
        if ring.area.dwithin(onward, BESIDE_MM):
            yield UnsureCircle(Circle(-1, ring.points_mm, ring.errors_mm + 0.3), Doubt(Why.UNCOUNTED_CIRCLE))
