"""The account of one chapter of a story: its tanks, moves, shots and damage, with what is in doubt about each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from referee.interpret import first_sheet
from referee.interpret.damage import damage_in
from referee.interpret.journeys import Journey, Past
from referee.interpret.moves import moving
from referee.interpret.places import PLAIN_CIRCLE, may_be_scribbled
from referee.interpret.scene import BESIDE_MM, Scene, spare_lines
from referee.interpret.shots import firing, together
from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.play import Fielded, Moving, Step
from referee.model.shapes import LONGEST_DASH_MM, Marks, Stroke

ANSWERED_WITHIN = 2  # photos, from a shot to its scribble or smoke


@dataclass(frozen=True, eq=False)
class Account:
    tanks: Sequence[Fielded]
    steps: Mapping[int, Step]  # without their moves
    moves: Sequence[tuple[int, Moving]]  # by photo; one that was in doubt may belong to an earlier chapter's


def _may_be_a_shot(stroke: Stroke, marks: Marks, has_shot: bool, rules: HouseRules) -> bool:
    """A short line is more likely a scrap, if there is a shot or a scribble for it to be a scrap of."""
    may_be_a_scrap = has_shot or any(blot.area.dwithin(stroke.rough_line, BESIDE_MM) for blot in marks.blots)
    return stroke.length_mm > (LONGEST_DASH_MM if may_be_a_scrap else rules.max_dash_mm)


def _step(photo: int, scene: Scene) -> Step:
    story, marks = scene.story, scene.photos[photo]
    recent = [fired.origin.stroke for fired in story.shots.values() if 0 <= photo - fired.photo <= ANSWERED_WITHIN]
    has_moves = any((way := journey.last_way_by(photo)) and way.photo == photo for journey in scene.tanks)
    firings = together([firing(stroke, photo, scene) for stroke in marks.strokes if stroke in story.shots])
    is_left_over = any(
        _may_be_a_shot(stroke, marks, bool(firings), scene.rules) for stroke in spare_lines(photo, scene)
    ) or any(np.ptp(np.reshape(patch.bounds, (2, 2)), axis=0).max() > LONGEST_DASH_MM for patch in marks.unexplained)
    damage = tuple(damage_in(photo, marks, scene.tanks, recent, scene.last_used)) if marks.blots else ()
    is_unread = is_left_over or _has_spare_marks(photo, scene, bool(has_moves or firings or damage))
    return Step(firings=firings, damage=damage, may_lack_a_turn=is_left_over, is_unread=is_unread)


def _has_spare_marks(photo: int, scene: Scene, has_play: bool) -> bool:
    """Beside play, only a plain circle is worth a word: scraps of a shot or a scribble pass for other small marks."""
    marks = scene.photos[photo]
    counted = scene.counted.intersection(marks.circles)
    if any(circle.confidence >= PLAIN_CIRCLE and circle not in counted for circle in marks.circles):
        return True
    rocks = [rock for rock in marks.rocks if rock.id in scene.rock_ids]
    blots = [blot for blot in marks.blots if blot.kind != "cross"]  # crossing out an old circle asks for no call
    others = (marks.circles, marks.rocks, marks.strokes, marks.dashes, marks.unexplained, blots)
    return not (has_play or counted or rocks) and any(others)


def _fielded(journeys: Sequence[Journey], scene: Scene, is_finished: bool) -> Iterator[Fielded]:
    states = first_sheet.first_states(scene)
    doubts = {} if scene.story.evidence.past.photos else first_sheet.tank_doubts(scene)
    for journey, is_likely in first_sheet.unmarked_hits(scene) if is_finished else ():
        why = Why.WRECK_OR_NOT if may_be_scribbled(journey.places[-1].circle, scene.photos[0]) else Why.UNMARKED_HIT
        doubts[journey] = [Doubt(why, scene.tanks[journey])]
        if is_likely:
            states[journey] = "destroyed"
    began_with = scene.began_with
    for journey in journeys:
        name, place, own = scene.tanks[journey], journey.place_after(0), tuple(doubts.get(journey, ()))
        if place.is_late:
            own = (Doubt(Why.MAY_BE_NO_TANK, name),) * scene.story.may_be_no_newcomer(place)
        is_extra = began_with[journey.army] == max(began_with.values(), default=0)  # if not, the map missed it
        is_smuggled, side = place.is_late and is_extra and not own, journey.army.side.id
        yield Fielded(name, side, place.circle, place.photo, states[journey], place.drawn, False, is_smuggled, own)


def account_of(scene: Scene, settled: Past, is_finished: bool) -> Account:
    """Of what is `settled` now, and was not before. A sheet that `is_finished` is all there is of its game."""
    past = scene.story.evidence.past
    journeys = [journey for journey in scene.tanks if journey.home.circle in settled.by_home]
    return Account(
        list(_fielded([j for j in journeys if j.home.circle not in past.by_home], scene, is_finished)),
        {photo: _step(photo, scene) for photo in range(max(len(past.photos), 1), len(settled.photos))},
        [
            (way.photo, moving(scene.tanks[journey], way, scene))
            for journey in journeys
            for way in journey.ways[past.ways_settled(journey) : settled.ways_settled(journey)]
            if way.photo
        ],
    )
