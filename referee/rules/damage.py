"""The state of play follows the players: their scribbles and smoke, and the tanks that they go on using."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from referee.model.doubts import Cause
from referee.model.play import Damage
from referee.model.record import Flag, points
from referee.model.shapes import Stroke
from referee.rules.position import Call, Position, Tank


def is_awaited(damage: Damage, position: Position) -> bool:
    """Whether it answers a call that allows for it."""
    tank = position.tanks[damage.tank]
    is_open = tank.call is not None and not tank.call.confirmed and damage.state in tank.call.possible
    return is_open and tank.circle is damage.circle


def came_first(damage: Damage, position: Position, shots: Sequence[Stroke]) -> bool:
    """Whether it answers an earlier call. A kill that no call was sure of may be the work of a new shot there."""
    tank = position.tanks[damage.tank]
    is_news = damage.state == "destroyed" and tank.may_be_wrecked_or_not
    return is_awaited(damage, position) and not (is_news and any(s.ink.intersects(tank.circle.area) for s in shots))


def _played_differently(tank: Tank, cause: Cause) -> Flag:
    at = points(tank.circle.centre_mm[None])
    return Flag(kind="played_differently", tank=tank.id, sure=True, cause=cause, state=tank.state, path_mm=at)


def follow(damage: Damage, position: Position) -> Iterator[Flag]:
    """Silently after an unsure call, or none; with a flag after a sure one."""
    tank = position.tanks[damage.tank]
    call, is_expected = tank.call, damage.state == tank.state or is_awaited(damage, position)
    if tank.circle is not damage.circle or not (is_expected or damage.is_plain):
        return
    if tank.word and not is_awaited(damage, position):
        position.update(replace(tank, word="answered"))
        return
    if tank.state == "destroyed" and (call is None or call.confirmed):
        return  # more scribble on a wreck, or smoke rising from it
    if not is_expected and call is not None and call.sure and not call.confirmed:
        yield _played_differently(tank, Cause.SCRIBBLED if damage.state == "destroyed" else Cause.SMOKED)
    word: Literal["answered"] | None = "answered" if tank.word else None
    confirmed = Call(call.was if call else tank.state, frozenset({damage.state}), confirmed=True)
    decided_by = "players" if damage.state != tank.state else tank.decided_by
    position.update(replace(tank, state=damage.state, call=confirmed, decided_by=decided_by, doubts=(), word=word))


def used(tank: Tank, position: Position, moving: bool) -> Iterator[Flag]:
    """The players move or fire this tank. Unless they confirmed the call against it, they did not accept it."""
    call, tank = tank.call, position.update(replace(tank, doubts=()))
    if call is None or call.confirmed:
        return
    defies_a_graze = call.by_person and tank.state == "disabled" and moving
    if (tank.state == "destroyed" and call.sure) or defies_a_graze:
        yield _played_differently(tank, Cause.STILL_USED)
    possible = call.possible - {"destroyed"} or frozenset({call.was, "disabled"})  # a graze or a miss, to them
    if moving and ("alive" in possible or defies_a_graze):
        possible = frozenset({"alive"})
    state = tank.state if tank.state in possible else "disabled" if "disabled" in possible else "alive"
    decided_by = tank.decided_by if state == tank.state else "players"
    position.update(replace(tank, state=state, call=replace(call, possible=possible), decided_by=decided_by))
