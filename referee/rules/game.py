"""The last of the three steps: what the players did, and the house rules, in; the record out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
from msgspec import structs

from referee.model import shapes
from referee.model.doubts import Why
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.play import Fielded, Play, Step
from referee.model.record import Correction, Flag, FlagKind, Missing, Photo, Question, Record, Rock, Turn, point, points
from referee.model.shapes import Reading
from referee.rules import damage
from referee.rules.corrections import PhotoCorrections
from referee.rules.ending import outcome_of
from referee.rules.fouls import Ruler, move_flags, newcomer_flags, origin_flags
from referee.rules.last_word import end_as_told, photos_in_time
from referee.rules.position import Call, Position, Tank
from referee.rules.recording import copy_for_wording, move_record, note_position, photo_record, thinned
from referee.rules.shot import Setting, judged
from referee.rules.turns import played

ROCK_TOLERANCE_MM = 0.1
CALLED = {"all": get_args(FlagKind), "long_dashes": ("long_dash",), "none": ()}

_Ruled = tuple[Photo, Position, set[Correction]]  # the position after it, and the corrections that found their mark
_rulings = Memo[_Ruled]()


@dataclass(frozen=True)
class _Grounds:
    """All that one photo's rulings depend on, besides its reading and the position before it."""

    rules: HouseRules
    step: Step | None  # None for the first photo
    fielded: Sequence[Fielded]
    new_rocks: Mapping[str, shapes.Rock]
    missing: list[Missing]
    corrections: Sequence[Correction]
    may_be_a5: bool
    is_in_time: bool
    disputed: Mapping[int, Step]  # on the first photo
    is_picked: bool


def _as_fielded(first: Fielded) -> Tank:
    tank = Tank(first.id, first.side, first.circle, first.state, first.redrawn, doubts=first.doubts)
    if first.state != "alive":
        may_stand = any(doubt.why in (Why.WRECK_OR_NOT, Why.UNMARKED_HIT) for doubt in first.doubts)
        call = Call("alive", frozenset({first.state, "alive" if may_stand else first.state}), confirmed=not may_stand)
        tank = replace(tank, call=call, decided_by="referee" if may_stand else "players")
    return replace(tank, decided_by="person") if first.by_person else tank


def _play(photo: Photo, step: Step, position: Position, setting: Setting) -> Position:
    """A scribble or smoke that answers an earlier call came first in its photo; any other came last."""
    marked = step.damage if setting.rules.follow_players else ()
    answers = [mark for mark in marked if damage.came_first(mark, position, setting.strokes)]
    flags = [flag for mark in answers for flag in damage.follow(mark, position)]
    position, photo.turns = played(position, step, setting)
    flags += [flag for mark in marked if mark not in answers for flag in damage.follow(mark, position)]
    (photo.turns[-1] if photo.turns else photo).flags.extend(flags)
    return position


def _accuse(photo: Photo, flags: Iterable[Flag], position: Position) -> None:
    """A flag on a tank goes with its side's turn, if the photo has one."""
    for flag in flags:
        turns = (turn for turn in photo.turns if flag.tank and turn.side == position.tanks[flag.tank].side)
        (next(turns, None) or photo).flags.append(flag)


def _disputed(grounds: _Grounds, position: Position, setting: Setting) -> Iterator[Turn]:
    """Marks that are already part of the position, each ruled on by itself."""
    rules, ruler = setting.rules, setting.ruler
    for number, step in grounds.disputed.items():
        turn = Turn(number=number, side=None)
        for move in step.moves:
            tank = replace(position.tanks[move.tank], state="alive")  # as it was when it moved
            turn.side = tank.side
            turn.moves.append(move_record(move))
            turn.flags += move_flags(move, tank, 0, position, rules, ruler)
        for firing in step.firings:
            then = position.copy()
            shooter = then.update(replace(then.tanks[firing.tank], state="alive")) if firing.tank else None
            turn.side, (turn.shot, ruling, *_) = firing.side, judged(firing, then, setting)
            turn.flags += origin_flags(firing, shooter, rules) if grounds.is_picked else ()
            is_hidden = any(doubt.why is Why.SCRIBBLED_OVER for doubt in turn.shot.doubts)
            wrecks = (rival for rival in ruling.plausible_rivals if rival.meeting.kind == "wreck")
            goes_through = any(rival.alternative.result == "destroyed" for rival in wrecks)
            if is_hidden and not turn.shot.hits and (goes_through or not grounds.is_picked):
                turn.shot.verdict = turn.shot.chance = None
        yield turn


def _place_flags(photo: Photo, setting: Setting) -> None:
    assert setting.reading.page is not None
    parts: list[Photo | Turn] = [photo, *photo.turns]
    for part in parts:
        part.flags = [flag for flag in part.flags if flag.kind in CALLED[setting.rules.fouls]]
    for flag in photo.flags + [flag for turn in photo.turns for flag in turn.flags]:
        flag.path_px = points(setting.reading.page.warp.to_px(np.array(flag.path_mm)))
    photo.flags = [flag for flag in photo.flags if not setting.corrections.dismisses(flag)]
    for turn in photo.turns:
        turn.dismissed_flags = [flag for flag in turn.flags if setting.corrections.dismisses(flag)]
        turn.flags = [flag for flag in turn.flags if flag not in turn.dismissed_flags]


def _questions(play: Play, record: Record) -> Iterator[Question]:
    if play.doubtful_figures:
        yield Question(kind="figures", at_mm=[point(circle.centre_mm) for circle in play.doubtful_figures])
    if play.may_be_a5 and any(flag.kind == "long_dash" and not flag.sure for t in record.turns for flag in t.flags):
        yield Question(kind="paper")


def _ruled(reading: Reading, grounds: _Grounds, before: Position) -> _Ruled:
    assert reading.page is not None
    photo, position, step = photo_record(reading, grounds.step is None), before.copy(), grounds.step
    here = PhotoCorrections(grounds.corrections, reading.page.warp)
    strokes = [shot.stroke for one in ([step] if step else grounds.disputed.values()) for shot in one.firings]
    setting = Setting(reading, grounds.rules, Ruler(reading.page.scale.error, grounds.may_be_a5), here, strokes)
    photo.missing = grounds.missing
    position.tanks |= {tank.id: _as_fielded(tank) for tank in grounds.fielded}
    if step is None:
        photo.turns = list(_disputed(grounds, position, setting))
    elif not grounds.is_in_time:
        photo.no_call = "after_time"
    elif position.is_game:
        position.rocks = {**position.rocks, **grounds.new_rocks}
        position = _play(photo, step, position, setting)
        _accuse(photo, newcomer_flags(grounds.fielded, grounds.new_rocks), position)
        photo.no_call = "unread" if step.is_unread else None
    here.fix_states(position)
    photo.turns += here.ended_turns(position)
    _place_flags(photo, setting)
    note_position(photo, position)
    return photo, position, here.matched


def rule(
    play: Play,
    readings: Sequence[Reading],
    rules: HouseRules,
    corrections: Sequence[Correction],
    side_names: Mapping[str, str],
) -> Record:
    """The record, still without its words."""
    sides = [structs.replace(side, name=side_names.get(side.id, side.name)) for side in play.sides]
    rocks = {f"R{number}": rock for number, rock in enumerate(play.rocks, 1)}
    drawn_in = {rock: readings[number].photo_id for number, step in play.steps.items() for rock in step.rocks}
    mapped = {name: rock for name, rock in rocks.items() if rock not in drawn_in}
    position = Position(
        list(play.sides), mapped, order=rules.order_of({s.id: s.name for s in sides}), joined_late=play.joined_late
    )
    photos, matched, in_time = list[Photo](), set(play.heeded), photos_in_time(readings, corrections)
    for number, reading in enumerate(readings):
        is_first = not any(photo.page for photo in photos)
        if not reading.page or reading.close_up:
            photos.append(photo_record(reading, is_first))
            note_position(photos[-1], position)
            continue
        step = None if is_first else play.steps[number]
        position = replace(position, vacated=list(play.vacated)) if is_first else position
        grounds = _Grounds(
            rules,
            step,
            fielded=[tank for tank in play.tanks if tank.photo == number],
            new_rocks={name: rock for name, rock in rocks.items() if step and rock in step.rocks},
            missing=play.missing.get(number, []),
            corrections=[one for one in corrections if one.photo == reading.photo_id],
            may_be_a5=play.may_be_a5,
            is_in_time=number < in_time,
            disputed=play.disputed if is_first else {},
            is_picked=play.is_picked,
        )
        photo, position, heeded = _rulings.get(
            reading, (grounds, position), partial(_ruled, reading, grounds, position)
        )
        photos.append(copy_for_wording(photo))
        matched |= heeded
    # Circles beside a blot are no finished game: nobody wins on a sheet where nobody fired.
    is_played = play.has_shots or matched or any(photo.turns for photo in photos)
    outcome = outcome_of(position, rules) if is_played else None
    due = position.may_follow() if position.turn is None or position.turn.fired else [position.turn.side]
    record = Record(
        house_rules=rules,
        sides=sides,
        rocks=[
            Rock(id=n, outline_mm=points(thinned(r.area.exterior, ROCK_TOLERANCE_MM)[:-1]), drawn_in=drawn_in.get(r))
            for n, r in rocks.items()
        ],
        photos=photos,
        outcome=outcome,
        next_side=due[0] if len(due) == 1 and outcome is None and position.is_game and rules.take_turns else None,
        final_sheet_only=play.joined_late and not play.steps,
        may_be_a5=play.may_be_a5,
        doubts=list(play.doubts),
        corrections=list(corrections),
        unmatched_corrections=[correction for correction in corrections if correction not in matched],
    )
    record.questions = list(_questions(play, record))
    end_as_told(record)
    return record
