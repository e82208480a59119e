"""A chosen origin as a shot, with all that is in doubt about it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from referee.interpret.first_sheet import army_doubts
from referee.interpret.ink import HIDING_MM, Ink, blot_on, long_strokes, runs_through
from referee.interpret.journeys import Journey
from referee.interpret.line_doubts import doubts_of_ink, doubts_of_sight, goes_on_unclaimed, lies_ahead
from referee.interpret.links import WHOLE_DASH_MM
from referee.interpret.origins import (
    CLEAR_FADE,
    USUAL_GAP_MM,
    Origin,
    begins_behind,
    is_another_pens,
    way_at_start,
)
from referee.interpret.scene import Scene
from referee.interpret.unsure_circles import unsure_circles
from referee.model.doubts import Doubt, Why
from referee.model.play import Firing
from referee.model.shapes import LONGEST_DASH_MM, Circle, Reading, Stroke, beside

FAINT_FADE = 0.1  # with less, and no tank in view at its start, a stroke may have run either way
IN_LINE_MM, ONE_MOVE_MM = 20.0, 40.0
IN_THE_OPEN_MM = 12.0
GLANCING = 0.3  # of a tank's diameter: a line this far from its middle runs along its rim
FROM_THE_RIM, ALL_BUT_EQUAL = 0.7, 1.0  # costs; a mm of gap costs 1
A_FEW_SHOTS = 6  # more in one photo are a test sheet, or a game photographed seldom


def _may_be_its_target(origin: Circle, stroke: Stroke, others: Sequence[Circle], photo: int, ink: Ink) -> bool:
    """Where the first part of a graze is lost, the rest seems to be fired from the rim of the tank that it grazed."""
    start, way = stroke.path_mm[0], way_at_start(stroke)
    if abs((origin.centre_mm - start) @ (way[::-1] * (1, -1))) < GLANCING * origin.diameter_mm:
        return False
    is_hidden = ink.bare_mm(start[None], start[None] - way * IN_LINE_MM, photo)[0] < IN_LINE_MM / 2
    back = shapely.LineString([start, start - way * (ONE_MOVE_MM if is_hidden else IN_LINE_MM)])
    return bool((is_hidden and is_another_pens(stroke, origin)) or beside(others, back, 1.0))


def _is_buried(origin: Circle, own: Stroke, photo: int, scene: Scene) -> bool:
    """A tank that is scribbled out in the photo of its own shot, and that no other has hit, may be its victim."""
    recent = (fired.origin.stroke for fired in scene.story.shots.values() if 0 <= photo - fired.photo <= 1)
    hits = (stroke is not own and runs_through(stroke, origin) for stroke in recent)
    return bool(blot_on(origin, scene.photos[photo].blots, "scribble")) and not any(hits)


def _doubts_of_rival(origin: Origin, rival: Origin | None, is_well_ahead: bool, scene: Scene) -> Iterator[Doubt]:
    if rival and not np.array_equal(rival.stroke.path_mm[-1], origin.stroke.path_mm[-1]):
        yield Doubt(Why.DIRECTION)
    elif rival and is_well_ahead and origin.cost < FROM_THE_RIM < rival.gap_mm:
        return  # it starts right on one tank's rim, and some way from the other
    elif rival is None or scene.owner(rival.place) is not scene.owner(origin.place):
        other = scene.name_at(rival.place) if rival else None
        yield Doubt(Why.OTHER_SHOOTER if other else Why.NO_SHOOTER, other)


def _may_be_joined_in(comrade: Journey, stroke: Stroke, scene: Scene) -> bool:
    """In one photo, the line up to a comrade may be that tank's trail, or part of another shot that its fill hides."""
    circle = comrade.place_after(0).circle
    meeting = {line.id for line in long_strokes(scene.photos[0]) if circle.area.intersects(line.rough_line)}
    is_a_junction = circle.style == "filled" and not comrade.is_wreck and meeting > {stroke.id}
    return is_a_junction or (circle.distance_mm(stroke.path_mm[0]) < ONE_MOVE_MM and runs_through(stroke, circle))


def _doubts_of_origin(origin: Origin, photo: int, scene: Scene) -> Iterator[Doubt]:
    stroke, shooter = origin.stroke, scene.owner(origin.place)
    if stroke.ends[0].cut_off and origin.place is None and stroke.fade < FAINT_FADE:
        yield Doubt(Why.DIRECTION)
    if origin.gap_mm > scene.rules.max_origin_mm + stroke.ends[0].error_mm or (origin.place and not shooter):
        yield Doubt(Why.NO_SHOOTER)
    movers = {journey.army for journey in scene.tanks if any(way.photo == photo for way in journey.ways)}
    if origin.needs_a_tank and shooter and movers - {shooter.army}:
        yield Doubt(Why.HARD_TO_READ)  # in the other side's turn, it may be more of the old tail, in a better light
    if origin.place is None:
        return
    if not origin.place.drawn:  # a circle that is there to see may be its tank after all
        there = (place.circle for place in scene.story.evidence.places if place.drawn and place.photo <= photo)
        if not photo or any(circle.distance_mm(stroke.path_mm[0]) < scene.rules.max_origin_mm for circle in there):
            yield Doubt(Why.NO_SHOOTER)
        return
    circle = origin.place.circle
    goes_on = shooter and any(way.start is origin.place and way.photo == photo for way in shooter.ways)
    latest = scene.story.evidence.latest
    if goes_on and latest and latest.id == stroke.id:
        yield Doubt(Why.NO_SHOOTER)  # the last shot comes from where a tank stands, so it may run the other way
    if photo and goes_on and (origin.place.photo == photo or not origin.gap_mm):
        yield Doubt(Why.NO_SHOOTER)  # hardly anyone fires in mid-move, but two tanks' trails may be taken for one
    comrades = (j for j in scene.tanks if shooter and not photo and j is not shooter and j.army is shooter.army)
    for comrade in comrades:
        if _may_be_joined_in(comrade, stroke, scene):
            yield Doubt(Why.OTHER_SHOOTER, scene.tanks[comrade])
    others = [journey.place_after(photo).circle for journey in scene.tanks if journey is not shooter]
    is_beside = begins_behind(stroke, circle) and circle.distance_mm(stroke.path_mm[0]) > USUAL_GAP_MM
    has_just_come = 0 < origin.place.photo == photo
    may_be_its_target = not has_just_come and _may_be_its_target(circle, stroke, others, photo, scene.ink)
    is_hidden = origin.runs_far_back or (photo and _is_buried(circle, stroke, photo, scene))
    has_one_behind = scene.may_lack_a_tank or any(lies_ahead(stroke.reversed(), other.area) for other in others)
    goes_back = has_one_behind and goes_on_unclaimed(stroke.reversed(), photo, scene)
    if is_beside or is_hidden or may_be_its_target or goes_back:
        yield Doubt(Why.FROM_FURTHER_BACK, scene.name_at(origin.place))


def _starts_in_the_open(origin: Origin, photo: int, scene: Scene) -> bool:
    """Plainly, and far from any circle. Then it is a foul, whichever tank is meant to have fired."""
    stroke, start = origin.stroke, origin.stroke.path_mm[:1]
    is_plain = photo and stroke.fade > CLEAR_FADE and not (stroke.ends[0].cut_off or stroke.ends[0].ink_goes_on)
    if not is_plain or origin.gap_mm < IN_THE_OPEN_MM or scene.may_lack_a_tank:
        return False
    behind = start - np.outer([HIDING_MM * 2, IN_THE_OPEN_MM], way_at_start(stroke))
    return bool(scene.ink.bare_mm(behind[:1], behind[1:], photo)[0] > IN_THE_OPEN_MM - WHOLE_DASH_MM)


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
    is_well_ahead = bool(photo) and story_gap > ALL_BUT_EQUAL
    of_origin = [*_doubts_of_rival(origin, rival, is_well_ahead, scene)] if has_rival else []
    of_origin += _doubts_of_origin(origin, photo, scene)
    of_sight = sorted(doubts_of_sight(origin.stroke, owner, photo, scene), key=lambda doubt: doubt.about is None)
    # Two sides too many are another game, seen through the paper. Its rocks cannot be told from this one's.
    of_sight += [doubt for doubt in army_doubts(scene) if doubt.why is Why.EXTRA_SIDE and len(scene.began_with) > 3]
    is_misread = origin.place is None or owner is None or not origin.place.drawn or origin.stroke.ends[0].ink_goes_on
    if origin.place and origin.gap_mm > scene.rules.max_origin_mm:  # its first part may be lost in other ink
        gap = shapely.get_coordinates(
            shapely.shortest_line(origin.place.circle.area, shapely.Point(origin.stroke.path_mm[0]))
        )
        is_misread |= bool(scene.ink.bare_mm(gap[:1], gap[1:], photo)[0] < origin.gap_mm - WHOLE_DASH_MM)
    is_plain = not is_misread and not has_rival and all(doubt.why is Why.NO_SHOOTER for doubt in of_origin)
    leaves_afterwards = photo and owner and any(way.start is origin.place and way.photo == photo for way in owner.ways)
    return Firing(
        scene.tanks[owner] if owner and (fired.is_from_a_tank or leaves_afterwards) else None,
        owner.army.side.id if owner else None,
        origin.stroke,
        origin.place.circle if origin.place else None,
        origin.gap_mm,
        is_plain or _starts_in_the_open(origin, photo, scene),
        tuple(dict.fromkeys([*of_sight, *of_origin, *doubts_of_ink(origin.stroke, photo, scene), *scene.page_doubts])),
        tuple(unsure_circles(origin, photo, scene, is_dated)),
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
