"""What people decided, in words."""

from dataclasses import dataclass

import numpy as np
import shapely

from referee.model.correcting import REACH_MM
from referee.model.errors import BadRequest
from referee.model.record import Correction, Photo, Point, Record, Tank, point
from referee.report.naming import tank_name

NO_CHANGE = "That changes nothing: the referee already had it so."
CIRCLES = {"none": "is no tank", "rock": "is a rock", "alive": "is alive", "disabled": "is disabled"}


@dataclass(frozen=True)
class Told:
    words: str
    turn: int | None = None  # the one that it overrules
    step: int | None = None  # the photo's place in the game
    at_mm: Point | None = None


def _in_mm(photo: Photo, at_px: Point) -> Point:
    assert photo.page is not None
    return point(photo.page.warp.to_mm(np.array(at_px, float)))


def _tank_at(record: Record, step: int, at_mm: Point) -> Tank | None:
    tanks = [tank for photo in record.photos[max(0, step - 1) : step + 1] for tank in photo.tanks]
    nearest = min(tanks, key=lambda tank: float(np.hypot(*np.subtract(tank.at_mm, at_mm))), default=None)
    return nearest if nearest and np.hypot(*np.subtract(nearest.at_mm, at_mm)) < REACH_MM else None


def _turn_at(photo: Photo, at_mm: Point) -> int | None:
    at = shapely.Point(at_mm)
    marks = [(turn.number, turn.shot.path_mm) for turn in photo.turns if turn.shot]
    marks += [(turn.number, flag.path_mm) for turn in photo.turns for flag in turn.dismissed_flags if flag.path_mm]
    return min(marks, key=lambda mark: shapely.LineString(mark[1] * 2).distance(at), default=(None,))[0]


def _of_a_verdict(record: Record, step: int, correction: Correction) -> str:
    if correction.value == "none":
        return "It was no shot"
    tank = correction.tank_px and _tank_at(record, step, _in_mm(record.photos[step], correction.tank_px))
    return (
        f"{tank_name(record, tank.id)} is {'not hit' if correction.value == 'missed' else correction.value}"
        if tank
        else correction.value.capitalize()
    )


def _of_a_circle(record: Record, step: int, at_mm: Point, value: str) -> str:
    tank = _tank_at(record, step, at_mm)
    if any(side.id == value for side in record.sides):
        return f"A tank is {record.side_name(value)}'s"
    if value == "none" and not tank:
        return "That is no tank and no rock"
    return f"{tank_name(record, tank.id) if tank else 'A circle'} {CIRCLES.get(value, f'is {value}')}"


def told(record: Record, correction: Correction) -> Told:
    step = next((i for i, photo in enumerate(record.photos) if photo.id == correction.photo and photo.page), None)
    value = correction.value
    if correction.kind == "ending":
        words = {"draw": "It is a draw", "time": "Time is called"}.get(value) or f"{record.side_name(value)} wins"
        return Told(words, step=step)
    if correction.kind == "end_of_turn":
        return Told(f"{record.side_name(value)} does not fire", step=step)
    if correction.kind == "paper":
        return Told(f"The sheet is {value}", step=step)
    if correction.kind == "figures":
        count, what = 1 + len(correction.others_px), {"drawing": "just drawing"}.get(value, value)
        one = f"The figure is {what if value == 'drawing' else 'a ' + what.removesuffix('s')}"
        return Told(one if count == 1 else f"The {count} figures are {what}", step=step)
    if step is None:
        return Told(f"{value.replace('_', ' ').capitalize()}, in a photo that is gone")
    at_mm = _in_mm(record.photos[step], correction.at_px)
    if correction.kind == "tank":
        return Told(_of_a_circle(record, step, at_mm, value), None, step, at_mm)
    turn = None if value == "none" else _turn_at(record.photos[step], at_mm)
    is_flag = correction.kind == "flag"
    words = f"{value.replace('_', ' ').capitalize()} is allowed" if is_flag else _of_a_verdict(record, step, correction)
    return Told(f"Turn {turn}: {words}" if turn else words, turn, step, at_mm)


def decided_in(record: Record, photo: Photo) -> list[str]:
    """What people said of this photo, and was heeded."""
    heeded = (one for one in dict.fromkeys(record.corrections) if one not in record.unmatched_corrections)
    return [told(record, one).words for one in heeded if one.photo == photo.id]


def _state_of_play(record: Record) -> object:
    """All that a correction could be meant to change."""
    shots = [(shot.shooter, shot.verdict, shot.hits, shot.sure) for shot in record.shots]
    flags = [len(photo.flags) for photo in record.photos], [len(turn.flags) for turn in record.turns]
    tanks = [[(t.side, t.state, t.at_mm, t.sure) for t in photo.tanks] for photo in record.photos]
    ending = record.outcome and (record.outcome.winner, record.outcome.sure)
    return shots, flags, tanks, len(record.rocks), record.next_side, ending, len(record.questions)


def effect_of(correction: Correction, before: Record, after: Record) -> str:
    """What to tell whoever made it: nothing, if its effect speaks for itself. Raises if it matches nothing."""
    if correction in after.unmatched_corrections:
        raise BadRequest("Nothing was changed: that matches nothing on the page as it now stands.")
    return NO_CHANGE if _state_of_play(before) == _state_of_play(after) else ""
