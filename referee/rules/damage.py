"""Scribbles and smoke: the players' own word on what a shot did. The state of play follows it."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from referee.model.record import Flag, TankState, points
from referee.model.shapes import Blot, Circle, InkKind
from referee.rules.position import Call, Position, Tank

SMOKE_REACH_MM = 6.0
EXPECTED_BONUS_MM = 5.0  # smoke between two tanks belongs to the one that was just shot at


def blotted(circle: Circle, blots: Sequence[Blot], kind: InkKind) -> bool:
    share = 0.5 if kind == "scribble" else 0.2
    return any(b.kind == kind and b.area.intersection(circle.area).area > share * circle.area.area for b in blots)


def _may_be(tank: Tank, state: TankState) -> bool:
    return tank.call is not None and not tank.call.confirmed and state in tank.call.possible


def smoked_tank(smoke: Blot, position: Position) -> Tank | None:
    def remoteness(tank: Tank) -> float:
        bonus = EXPECTED_BONUS_MM if _may_be(tank, "disabled") else EXPECTED_BONUS_MM / 2 * (tank.state == "disabled")
        return float(smoke.area.distance(tank.circle.area)) - bonus

    near = [tank for tank in position.tanks.values() if smoke.area.distance(tank.circle.area) < SMOKE_REACH_MM]
    return min(near, key=remoteness, default=None)


def _marked(blot: Blot, position: Position) -> tuple[Tank, TankState] | None:
    if blot.kind == "smoke" and (tank := smoked_tank(blot, position)):
        return tank, "disabled"
    for tank in position.tanks.values():
        # Some players cross a wreck out; on a tank that nothing hit, a cross means only that it is about to move.
        if blotted(tank.circle, [blot], "scribble") or (
            blotted(tank.circle, [blot], "cross") and _may_be(tank, "destroyed")
        ):
            return tank, "destroyed"
    return None


def is_awaited(blot: Blot, position: Position) -> bool:
    """Whether it answers an earlier photo's call, and so came before anything else in this photo."""
    marked = _marked(blot, position)
    return marked is not None and _may_be(*marked)


def played_differently(tank: Tank, what_they_did: str) -> Flag:
    called = "untouched" if tank.state == "alive" else tank.state
    message = f"{tank.id} was ruled {called}, but the players {what_they_did}. The game goes on their way."
    return Flag(
        kind="played_differently", tank=tank.id, sure=True, message=message, path_mm=points(tank.circle.centre_mm[None])
    )


def follow(blot: Blot, position: Position) -> list[Flag]:
    marked = _marked(blot, position)
    if marked is None:
        return []
    tank, state = marked
    call = tank.call
    if state == "disabled" and tank.state == "destroyed" and (call is None or call.confirmed):
        return []  # old smoke, or smoke rising from a wreck
    if state == "destroyed" and tank.state == "destroyed" and call is None:
        return []
    unexpected = state != tank.state and not _may_be(tank, state)
    if unexpected and call is None and not position.joined_late and blot.confidence < 0.9:
        return []  # a doubtful squiggle beside a tank that no stroke came near
    flags = []
    if unexpected and not (position.joined_late and call is None):
        flags.append(played_differently(tank, "scribbled it out" if state == "destroyed" else "gave it smoke"))
    confirmed = Call(call.was if call else tank.state, frozenset({state}), confirmed=True)
    position.update(
        replace(tank, state=state, call=confirmed, decided_by="players" if state != tank.state else tank.decided_by)
    )
    return flags


def used(tank: Tank, position: Position, moving: bool) -> list[Flag]:
    """The players move or fire this tank. Unless they confirmed the call against it, they did not accept it."""
    call, flags = tank.call, []
    if call is None or call.confirmed:
        return []
    possible = call.possible - {"destroyed"}
    if tank.state == "destroyed" and call.sure:
        flags.append(played_differently(tank, "went on using it"))
    if not possible:  # they took it for a graze or a miss
        possible = frozenset({call.was, "disabled"})
    if moving and "alive" in possible:
        possible = frozenset({"alive"})
    state = tank.state if tank.state in possible else "disabled" if "disabled" in possible else "alive"
    decided_by = tank.decided_by if state == tank.state else "players"
    position.update(replace(tank, state=state, call=replace(call, possible=possible), decided_by=decided_by))
    return flags


def scribbled_near(point: shapely.Point, blots: Sequence[Blot], within_mm: float) -> Blot | None:
    return next((blot for blot in blots if blot.kind == "scribble" and blot.area.distance(point) < within_mm), None)
