"""One shot: ruled from its best measurement, and then played onto the position."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.play import Firing
from referee.model.record import Shot, TankState
from referee.model.shapes import Reading, Stroke
from referee.rules.corrections import PhotoCorrections, overrule
from referee.rules.fouls import Ruler
from referee.rules.meetings import NEAR_MISS_MM, meetings_of
from referee.rules.position import Call, Position, Tank
from referee.rules.recording import shot_record
from referee.rules.signs import signs_of
from referee.rules.verdict import Effect, Ruling, rule_on


@dataclass(frozen=True)
class Setting:
    """All that a photo's rulings depend on, besides the position."""

    reading: Reading
    rules: HouseRules
    ruler: Ruler
    corrections: PhotoCorrections
    strokes: Sequence[Stroke]  # of all its shots


def _best_measured(
    firing: Firing, shooter: Tank | None, position: Position, setting: Setting
) -> tuple[Ruling, Reading]:
    """Of the photo and its close-ups, the one that measures the deciding contact most finely."""
    cannot_fire = firing.origin is not None and (shooter is None or shooter.state == "destroyed")
    wrecks = {tank.id for tank in position.tanks.values() if tank.state == "destroyed"}
    doubts = [doubt for doubt in firing.doubts if doubt.why is not Why.TARGET_UNSEEN or doubt.about not in wrecks]
    doubts += [Doubt(Why.NO_SHOOTER)] * cannot_fire

    def ruled(stroke: Stroke) -> Ruling:
        meetings = list(meetings_of(stroke, shooter, firing.unsure_circles, position, setting.rules))
        touched = (
            position.tanks[m.target].circle for m in meetings if m.kind == "tank" and m.contact.result != "missed"
        )
        return rule_on(stroke, meetings, doubts, setting.rules, signs_of(firing, touched))

    first = ruled(firing.stroke)
    if (deciding := first.decisive) is None:
        return first, setting.reading
    at, best = deciding.contact.outline.id, (deciding.contact.error_mm, first, setting.reading)
    for closer, close_up in firing.close_ups:
        if closer.nearby.get(at) is not firing.stroke.nearby.get(at):
            ruling = ruled(closer)
            again = [(m.contact.error_mm, ruling, close_up) for m in ruling.meetings if m.contact.outline.id == at]
            best = min([best, *again], key=lambda measured: measured[0])
    return best[1:]


def judged(firing: Firing, position: Position, setting: Setting) -> tuple[Shot, Ruling, list[Effect], Collection[str]]:
    """The call, its grounds, all that the shot may have done, and the tanks that a person has ruled on.

    The first effect is what play goes on with.
    """
    shooter = position.tanks[firing.tank] if firing.tank else None
    ruling, evidence = _best_measured(firing, shooter, position, setting)
    effect = ruling.played_as(setting.rules)
    if unseen := {doubt.about for doubt in ruling.doubts if doubt.why is Why.TARGET_UNSEEN}:
        effect = effect.without(unseen)
    shot = shot_record(ruling, effect, shooter, setting.reading, evidence)
    if unseen and not effect.hits:
        shot.verdict, shot.chance, shot.needs_look = None, None, True
    targets = [tank for tank in position.tanks.values() if tank is not shooter]
    if word := setting.corrections.overruled(ruling, setting.strokes, targets):
        return overrule(shot, word.over(effect)), ruling, [word.over(effect)], word.results
    rivals = [rival.effect for rival in ruling.plausible_rivals]
    return shot, ruling, [effect, ruling.effect, *rivals, *[Effect("missed", ())] * bool(ruling.doubts)], ()


def _state_after(tank: Tank, effect: Effect) -> TankState:
    return next((hit.result for hit in effect.hits if hit.tank == tank.id), tank.state)


def fire(firing: Firing, position: Position, setting: Setting) -> Shot:
    """The call. Each tank that the shot hit or came near now awaits the players' answer to it."""
    shot, ruling, effects, overruled = judged(firing, position, setting)
    for tank in (position.tanks[name] for name in overruled if position.tanks[name].state != "destroyed"):
        state = _state_after(tank, effects[0])
        call = Call(tank.state, frozenset({state}), by_person=True)
        if state == tank.state and tank.call and tank.call.confirmed:
            call = tank.call  # missing it again does not reopen that
        position.update(replace(tank, state=state, call=call, decided_by="person", word="unanswered"))
    is_line_in_doubt = any(doubt.why is not Why.OTHER_SHOOTER for doubt in ruling.doubts)
    for meeting in (m for m in ruling.meetings if m.kind in ("tank", "wreck") and m.target not in overruled):
        tank = position.tanks[meeting.target]
        state, possible = _state_after(tank, effects[0]), frozenset(_state_after(tank, effect) for effect in effects)
        is_near = meeting.kind == "tank" and meeting.contact.distance_mm < NEAR_MISS_MM and not tank.awaits_the_players
        if possible != {tank.state} or is_near or any(hit.tank == tank.id for hit in effects[0].hits):
            if is_line_in_doubt and shot.decided_by != "person":  # then nothing is sure of a near miss either
                possible |= {"disabled", "destroyed"} if meeting.contact.result != "missed" else set()
            by = "referee" if state != tank.state else tank.decided_by
            word = tank.word if tank.word == "unanswered" else None
            position.update(replace(tank, state=state, call=Call(tank.state, possible), decided_by=by, word=word))
    return shot
