"""A chosen origin as a shot, with all that is in doubt about who fired it and what stood in its way."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.armies import USUAL_ARMY, Army
from referee.interpret.ink import Ink, long_strokes, runs_through
from referee.interpret.journeys import Journey
from referee.interpret.origins import USUAL_GAP_MM, Origin, begins_behind, is_another_pens, way_at_start
from referee.interpret.places import Place
from referee.interpret.scenery import may_be_an_outline
from referee.interpret.story import Story
from referee.interpret.trails import WHOLE_DASH_MM, Way
from referee.interpret.unseen import EDGE_MM
from referee.model.curves import runs, unit
from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.play import Firing, UnsureCircle
from referee.model.shapes import LONGEST_DASH_MM, SAME_LINE_MM, Circle, Marks, Reading, Stroke, beside

FAINT_FADE = 0.1  # with less, and no tank in view at its start, a stroke may have run either way
BESIDE_MM = 1.5  # a circle further than this from a stroke is missed, whatever it is
CLEAR_OF_ORIGIN_MM = 4.0
IN_LINE_MM, ONE_MOVE_MM = 20.0, 40.0
GLANCING = 0.3  # of a tank's diameter: a line this far from its middle runs along its rim
PLAIN_BREAK_MM = 1.0  # longer than a skip may be
STRAIGHT_ON = 0.87  # the cosine of 30 degrees: a shot may curve while it is lost
SHORT_SHOT_MM = 15.0  # about twice the longest dash
LEAST_UNEXPLAINED = 0.5  # of a tank's diameter: a smaller patch of ink hides no tank
FURTHEST_UNSEEN_MM = 150.0
A_FEW_SHOTS = 6  # more in one photo are a test sheet, or a game photographed seldom
GAP_MM = 8.0  # in a rock's outline
FEEBLE = 0.35  # of confidence: a third of such lines are called wrongly, as when a shadow uncovers an older one
MERGED_MM = 15.0  # lines that cross at under 3 degrees are one for so long


@dataclass(frozen=True, eq=False)
class Scene:
    """The chosen story, with its tanks named."""

    story: Story
    tanks: Mapping[Journey, str]
    photos: Sequence[Marks]
    ink: Ink
    close_ups: Sequence[Reading]
    tank_mm: float
    page_doubts: tuple[Doubt, ...]
    rules: HouseRules
    rock_ids: Collection[int]  # of those that count

    @cached_property
    def _owners(self) -> dict[Place | None, Journey]:
        return {place: journey for journey in self.tanks for place in journey.places}

    @cached_property
    def began_with(self) -> Counter[Army]:
        """How many tanks each army had on the map."""
        return Counter(journey.army for journey in self.tanks if not journey.home.is_late)

    @cached_property
    def idle_trails(self) -> list[Way]:
        """Dashes to no circle that the story makes nothing of. A tank may have gone by them after all."""
        used = {*self.story.shots, *(mark for journey in self.tanks for way in journey.ways for mark in way.marks)}
        ways = (way for way in self.story.evidence.ways if way.photo and way.cost < 0 and not way.end.drawn)
        return [way for way in ways if used.isdisjoint(way.marks)]

    @property
    def may_lack_a_tank(self) -> bool:
        """Unless the map gave every army its full number, tank-sized ink that is not counted may be one more."""
        return self.is_uneven or set(self.began_with.values()) != {self.rules.tanks or USUAL_ARMY}

    @property
    def is_uneven(self) -> bool:
        """Then even a very pale figure may be a tank."""
        return len(self.began_with) < 2 or len(set(self.began_with.values())) > 1

    def owner(self, place: Place | None) -> Journey | None:
        return self._owners.get(place)

    def name_at(self, place: Place | None) -> str | None:
        return self.tanks[owner] if (owner := self.owner(place)) else None


def _may_be_its_target(origin: Circle, stroke: Stroke, others: Sequence[Circle], photo: int, ink: Ink) -> bool:
    """Where the first part of a graze is lost, the rest seems to be fired from the rim of the tank that it grazed."""
    start, way = stroke.path_mm[0], way_at_start(stroke)
    if abs((origin.centre_mm - start) @ (way[::-1] * (1, -1))) < GLANCING * origin.diameter_mm:
        return False
    is_hidden = ink.bare_mm(start[None], start[None] - way * IN_LINE_MM, photo)[0] < IN_LINE_MM / 2
    back = shapely.LineString([start, start - way * (ONE_MOVE_MM if is_hidden else IN_LINE_MM)])
    return bool((is_hidden and is_another_pens(stroke, origin)) or beside(others, back, 1.0))


def _doubts_of_rival(origin: Origin, rival: Origin | None, scene: Scene) -> Iterator[Doubt]:
    if rival and not np.array_equal(rival.stroke.path_mm[-1], origin.stroke.path_mm[-1]):
        yield Doubt(Why.DIRECTION)
    elif rival is None or scene.owner(rival.place) is not scene.owner(origin.place):
        other = scene.name_at(rival.place) if rival else None
        yield Doubt(Why.OTHER_SHOOTER if other else Why.NO_SHOOTER, other)


def _doubts_of_origin(origin: Origin, photo: int, scene: Scene) -> Iterator[Doubt]:
    stroke, shooter = origin.stroke, scene.owner(origin.place)
    if stroke.ends[0].cut_off and origin.place is None and stroke.fade < FAINT_FADE:
        yield Doubt(Why.DIRECTION)
    if origin.gap_mm > scene.rules.max_origin_mm + stroke.ends[0].error_mm or (origin.place and not shooter):
        yield Doubt(Why.NO_SHOOTER)
    if origin.place is None:
        return
    if not origin.place.drawn:  # a circle that is there to see may be its tank after all
        there = (place.circle for place in scene.story.evidence.places if place.drawn and place.photo <= photo)
        if any(circle.distance_mm(stroke.path_mm[0]) < scene.rules.max_origin_mm for circle in there):
            yield Doubt(Why.NO_SHOOTER)
        return
    circle = origin.place.circle
    goes_on = shooter and any(way.start is origin.place and way.photo == photo for way in shooter.ways)
    if photo and goes_on and (origin.place.photo == photo or not origin.gap_mm):
        yield Doubt(Why.NO_SHOOTER)  # hardly anyone fires in mid-move, but two tanks' trails may be taken for one
    comrades = (j for j in scene.tanks if shooter and not photo and j is not shooter and j.army is shooter.army)
    for comrade in comrades:
        theirs = comrade.place_after(0).circle
        if theirs.distance_mm(stroke.path_mm[0]) < ONE_MOVE_MM and runs_through(stroke, theirs):
            yield Doubt(Why.OTHER_SHOOTER, scene.tanks[comrade])  # the line up to there may be that tank's trail
    others = [journey.place_after(photo).circle for journey in scene.tanks if journey is not shooter]
    is_beside = begins_behind(stroke, circle) and circle.distance_mm(stroke.path_mm[0]) > USUAL_GAP_MM
    may_be_its_target = _may_be_its_target(circle, stroke, others, photo, scene.ink)
    if is_beside or may_be_its_target or _goes_on(stroke.reversed(), photo, scene):
        yield Doubt(Why.FROM_FURTHER_BACK, scene.name_at(origin.place))


def _spare(photo: int, scene: Scene) -> Iterator[Stroke]:
    """This photo's lines that the story makes nothing of."""
    dashed = {stroke for journey in scene.tanks for way in journey.ways for stroke in way.strokes}
    return (line for line in scene.photos[photo].strokes if line not in scene.story.shots and line not in dashed)


def _goes_on(stroke: Stroke, photo: int, scene: Scene) -> bool:
    """Whether a new line that the story makes nothing of lies ahead, as the rest of a shot does after older ink."""
    lines = [*(line.rough_line for line in _spare(photo, scene)), *scene.photos[photo].unexplained] if photo else []
    long = (line for line in lines if 2 * shapely.minimum_bounding_radius(line) > SHORT_SHOT_MM)
    ways = (unit(shapely.get_coordinates(line.centroid)[0] - stroke.path_mm[-1]) for line in long)
    return any(way @ stroke.tangents[-1] > STRAIGHT_ON for way in ways)


def _doubts_of_ink(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    for start, stop in runs(~stroke.inked):
        if np.ptp(stroke.along_mm[start:stop]) > scene.rules.max_skip_mm + PLAIN_BREAK_MM:
            yield Doubt(Why.LONG_BREAK, along_mm=round(float(stroke.along_mm[start]), 1))
    if stroke.ends[1].ink_goes_on or _goes_on(stroke, photo, scene):
        yield Doubt(Why.INK_GOES_ON, along_mm=round(stroke.length_mm, 1))
    if photo and stroke.confidence < FEEBLE:
        yield Doubt(Why.HARD_TO_READ)
    lines = (*_spare(photo, scene), *(line for line in scene.photos[photo].strokes if line in scene.story.shots))
    if sum(line.id == stroke.id for line in lines) > 1:  # it was parted at a circle, and neither part is a move
        yield Doubt(Why.TWO_LINES)
    yield from _doubts_of_scribbles(stroke, photo, scene) if photo else ()
    yield from _doubts_of_map(stroke, photo, scene)
    yield from () if photo else _doubts_of_merging(stroke, scene)
    if photo and any(
        rock.id in scene.rock_ids and rock.area.intersects(stroke.ink) for rock in scene.photos[photo].rocks
    ):
        yield Doubt(Why.NEW_ROCK)
    vanished = {patch for marks in scene.photos[: photo + 1] for patch in marks.vanished}
    patches = [patch for marks in scene.photos[: photo + 1] for patch in marks.unexplained if patch not in vanished]
    for patch in compress(patches, shapely.dwithin(patches, _onward(stroke), BESIDE_MM / 2)):
        is_large = 2 * shapely.minimum_bounding_radius(patch) > LEAST_UNEXPLAINED * scene.tank_mm
        if is_large and not _is_a_line_of_the_map(patch, scene):
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(patch.centroid), 1))


def _doubts_of_scribbles(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    """Players who scribble on the line, where no tank is known, saw one there."""
    for blot in (blot for marks in scene.photos[photo : photo + 2] for blot in marks.blots if blot.kind == "scribble"):
        tanks = (journey.place_after(when).circle for journey in scene.tanks for when in (photo, photo + 1))
        if blot.area.intersects(stroke.rough_line) and not any(blot.area.intersects(tank.area) for tank in tanks):
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(blot.area.centroid), 1))


def _doubts_of_merging(stroke: Stroke, scene: Scene) -> Iterator[Doubt]:
    """In one photo, two lines that run as one for a while and then part may have been followed the wrong way out."""
    points, along_mm = shapely.points(stroke.path_mm[::5]), stroke.along_mm[::5]
    for other in long_strokes(scene.photos[0]):
        if other.id != stroke.id and other.rough_line.dwithin(stroke.rough_line, SAME_LINE_MM):
            for start, stop in runs(np.asarray(shapely.dwithin(other.rough_line, points, SAME_LINE_MM))):
                is_midway = min(along_mm[start], along_mm[-1] - along_mm[stop - 1]) > CLEAR_OF_ORIGIN_MM
                if is_midway and along_mm[stop - 1] - along_mm[start] > MERGED_MM:
                    yield Doubt(Why.MERGED_LINES, along_mm=round(float(along_mm[stop - 1]), 1))


def _doubts_of_sight(stroke: Stroke, shooter: Journey | None, photo: int, scene: Scene) -> Iterator[Doubt]:
    """Where it runs through what no photo has yet shown, or may do so beyond an end that is cut off."""
    for area in (part.area for part in scene.photos[photo].unseen):
        for end, way in enumerate((stroke, stroke.reversed())):
            if way.ends[0].cut_off and area.dwithin(shapely.Point(way.path_mm[0]), EDGE_MM):
                yield Doubt(Why.PART_UNSEEN, along_mm=end * round(stroke.length_mm, 1))
        if (inside := shapely.contains_xy(area, stroke.path_mm)).any():
            yield Doubt(Why.PART_UNSEEN, along_mm=round(float(stroke.along_mm[inside.argmax()]), 1))
        ahead = stroke.path_mm[-1] - way_at_start(stroke.reversed()) * FURTHEST_UNSEEN_MM * stroke.ends[1].cut_off
        hidden = shapely.LineString([*stroke.rough_line.coords, ahead]).intersection(area.buffer(EDGE_MM / 2))
        for journey, name in scene.tanks.items():
            circle = journey.place_after(photo).circle
            if journey is not shooter and journey.home.photo <= photo and circle.area.dwithin(hidden, BESIDE_MM):
                yield Doubt(Why.TARGET_UNSEEN, name, round(stroke.line.project(circle.area.centroid), 1))


def _is_a_line_of_the_map(patch: BaseGeometry, scene: Scene) -> bool:
    """A river or a fold, or a stretch of one: longer than any tank, and not the lost side of a rock."""
    marks = scene.photos[0]
    if scene.story.evidence.has_begun or not any(patch is own for own in marks.unexplained):
        return False
    radius_mm = float(shapely.minimum_bounding_radius(patch))
    leaves_a_rock = any(r.area.dwithin(patch, BESIDE_MM) and radius_mm < r.diameter_mm for r in marks.rocks)
    return 2 * radius_mm > scene.tank_mm and not leaves_a_rock and not may_be_an_outline(patch)


def _with_other_half(line: Stroke, lines: Sequence[Stroke]) -> BaseGeometry:
    """A flat outline may be read as two lines that meet at both ends, neither of which curls much."""
    ends = shapely.points(line.path_mm[[0, -1]])
    return shapely.union_all([one.rough_line for one in lines if shapely.dwithin(ends, one.rough_line, GAP_MM).all()])


def _doubts_of_map(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    """A line on the map that curls, or leaves a rock, may be the side of a rock that was not outlined whole."""
    for line in (lines := list(_spare(0, scene))):
        bends, ends = may_be_an_outline(_with_other_half(line, lines)), shapely.MultiPoint(line.path_mm[[0, -1]])
        rocks = [rock.area for rock in scene.photos[0].rocks if rock.area.exterior.dwithin(ends, BESIDE_MM)]
        # A longer line is a river from a pond, or ruling.
        is_straight = shapely.hausdorff_distance(ends.convex_hull, line.rough_line) < BESIDE_MM / 2
        rocks = [rock for rock in rocks if line.length_mm < rock.length / (3 if is_straight else 1)]
        if not rocks and not (bends and photo):  # among old shots, a line that bends is one more of them
            continue
        beyond = line.rough_line.difference(shapely.union_all(rocks).buffer(BESIDE_MM))
        if beyond.dwithin(_onward(stroke), BESIDE_MM / 2):
            at = shapely.Point(shapely.shortest_line(stroke.rough_line, beyond).coords[0])
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(at) + BESIDE_MM, 1))


def _onward(stroke: Stroke) -> shapely.LineString:
    """Past the place that it was fired from."""
    clear = min(int(np.searchsorted(stroke.along_mm, CLEAR_OF_ORIGIN_MM)), len(stroke.path_mm) - 2)
    return shapely.LineString(np.vstack([stroke.path_mm[clear:-1:10], stroke.path_mm[-1]]))


def _why_unsure(place: Place, stroke: Stroke, photo: int, scene: Scene, is_dated: bool) -> Why | None:
    story, owner = scene.story, scene.owner(place)
    if owner is None:
        was_seen = place.drawn and (place.photo < photo or not photo)  # a new one may only be this stroke's scribble
        return Why.UNCOUNTED_CIRCLE if was_seen or story.may_differ_at(place, photo) else None
    stands = owner.place_after(photo) is place
    if stands and owner.is_wreck and place is owner.places[-1]:
        killers = (
            fired.origin.stroke for fired in story.shots.values() if runs_through(fired.origin.stroke, place.circle)
        )
        is_older = bool(photo) or (is_dated and any(killer is not stroke for killer in killers))
        return (Why.WRECK_OR_NOT if story.may_differ_on_wreck(place) else None) if is_older else Why.SCRIBBLED_OVER
    if place.wreck_cost is not None and story.may_differ_on_wreck(place):
        return Why.WRECK_OR_NOT
    left_undrawn = any(way.start is place and way.photo <= photo and not way.end.drawn for way in owner.ways)
    is_undated = (not is_dated and owner.ways) or place.circle in scene.photos[photo].undated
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


def _unsure_circles(origin: Origin, photo: int, scene: Scene, is_dated: bool) -> Iterator[UnsureCircle]:
    stroke, shooter, onward = origin.stroke, scene.owner(origin.place), _onward(origin.stroke)
    places = [place for place in scene.story.evidence.places if place.photo <= photo and place is not origin.place]
    for place in compress(places, shapely.dwithin([place.circle.area for place in places], onward, BESIDE_MM)):
        is_own = shooter is not None and place in shooter.places
        if not is_own and (why := _why_unsure(place, stroke, photo, scene, is_dated)):
            yield UnsureCircle(place.circle, Doubt(why, scene.name_at(place)))
    for way in scene.idle_trails:
        owner = scene.owner(way.start)
        is_there = owner and owner is not shooter and way.photo <= photo and owner.place_after(photo) is way.start
        if is_there and way.end.circle.area.intersects(onward):
            yield UnsureCircle(way.end.circle, Doubt(Why.NOT_REDRAWN, scene.name_at(way.start)))
    for journey, name in scene.tanks.items():
        arrival = next((way for way in journey.ways if way.end is journey.place_after(photo)), None)
        further = _a_lost_dash_further(arrival, scene) if arrival and journey is not shooter else None
        if further and further.area.intersects(onward):
            yield UnsureCircle(further, Doubt(Why.NOT_REDRAWN, name))
    for ring in stroke.unmapped * scene.may_lack_a_tank + stroke.ghosts * scene.is_uneven:
        if ring.area.dwithin(onward, BESIDE_MM):
            yield UnsureCircle(Circle(-1, ring.points_mm, ring.errors_mm + 0.3), Doubt(Why.UNCOUNTED_CIRCLE))


def _measured_again(stroke: Stroke, close_ups: Sequence[Reading]) -> Iterator[tuple[Stroke, Reading]]:
    for reading in close_ups:
        for closer in (closer for closer in reading.marks.strokes if closer.id == stroke.id):
            is_turned = stroke.line.project(closer.line.interpolate(0)) > stroke.length_mm / 2
            yield closer.reversed() if is_turned else closer, reading


def firing(seen: Stroke, photo: int, scene: Scene, is_dated: bool = True) -> Firing:
    """A shot that `is_dated` came after all that the earlier photos show, or in the first photo after all else."""
    fired = scene.story.shots[seen]
    origin, owner = fired.origin, scene.owner(fired.origin.place)
    story_gap, has_rival, rival = scene.story.rival_origin(seen)
    of_origin = [*_doubts_of_rival(origin, rival, scene)] if has_rival else []
    of_origin += _doubts_of_origin(origin, photo, scene)
    of_sight = sorted(_doubts_of_sight(origin.stroke, owner, photo, scene), key=lambda doubt: doubt.about is None)
    is_misread = origin.place is None or owner is None or not origin.place.drawn or origin.stroke.ends[0].ink_goes_on
    if origin.place and origin.gap_mm > scene.rules.max_origin_mm:  # its first part may be lost in other ink
        gap = shapely.get_coordinates(
            shapely.shortest_line(origin.place.circle.area, shapely.Point(origin.stroke.path_mm[0]))
        )
        is_misread |= bool(scene.ink.bare_mm(gap[:1], gap[1:], photo)[0] < origin.gap_mm - WHOLE_DASH_MM)
    return Firing(
        scene.tanks[owner] if owner and fired.is_from_a_tank else None,
        owner.army.side.id if owner else None,
        origin.stroke,
        origin.place.circle if origin.place else None,
        origin.gap_mm,
        not is_misread and not has_rival and all(doubt.why is Why.NO_SHOOTER for doubt in of_origin),
        tuple(dict.fromkeys([*of_sight, *of_origin, *_doubts_of_ink(origin.stroke, photo, scene), *scene.page_doubts])),
        tuple(_unsure_circles(origin, photo, scene, is_dated)),
        tuple(_measured_again(origin.stroke, scene.close_ups)),
        story_gap,
    )


def together(firings: Sequence[Firing]) -> tuple[Firing, ...]:
    """One photo's shots. A few are sure only as plain turns: else one may be a piece, a trail or a shadow's edge."""
    are_turns = len({one.side for one in firings}) > 1 and all(
        one.is_plain and one.stroke.length_mm > 1.5 * LONGEST_DASH_MM for one in firings
    )
    if not 1 < len(firings) <= A_FEW_SHOTS or are_turns:
        return tuple(firings)
    return tuple(replace(one, doubts=(*one.doubts, Doubt(Why.TWO_LINES))) for one in firings)
