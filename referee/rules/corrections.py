"""People have the last word on a verdict, a flag and a tank's state. interpret/told.py takes it on what a mark is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast, get_args

import numpy as np
import shapely
from msgspec import structs

from referee.model.correcting import REACH_MM
from referee.model.curves import Array
from referee.model.record import Correction, Flag, Hit, Shot, TankState, Turn, Verdict
from referee.model.shapes import Stroke
from referee.model.warp import Warp
from referee.rules.position import Call, Position, Tank, TurnSoFar
from referee.rules.verdict import Effect, Ruling


@dataclass(frozen=True)
class Overrule:
    """A person's word on one shot, tank by tank. A tank that it leaves out keeps the referee's call."""

    along: tuple[str, ...]  # every tank, in order along the stroke
    results: Mapping[str, Verdict] = field(default_factory=dict)
    if_no_hit: Verdict | None = None

    def with_said(self, tanks: Sequence[str], verdict: Verdict, is_of_whole_shot: bool) -> "Overrule":
        says_why = verdict == "blocked" or (verdict == "missed" and is_of_whole_shot)
        results = {**self.results, **dict.fromkeys(tanks, verdict)}
        return Overrule(self.along, results, verdict if says_why else self.if_no_hit)

    def over(self, effect: Effect) -> Effect:
        results = {**{hit.tank: hit.result for hit in effect.hits}, **self.results}
        hits = tuple(
            Hit(tank=tank, result=result)
            for tank in self.along
            if (result := results.get(tank)) == "destroyed" or result == "disabled"
        )
        no_hit = self.if_no_hit or ("missed" if effect.hits else effect.verdict)
        return Effect(min((hit.result for hit in hits), default=no_hit), hits)  # "destroyed" sorts first


def _in_order_along(stroke: Stroke, tanks: Sequence[Tank]) -> tuple[str, ...]:
    reached = {tank.id: stroke.line.project(shapely.Point(tank.circle.centre_mm)) for tank in tanks}
    return tuple(sorted(reached, key=reached.__getitem__))


class PhotoCorrections:
    """The corrections that name one photo. It remembers which of them found their mark."""

    def __init__(self, corrections: Sequence[Correction], warp: Warp) -> None:
        self._corrections, self._warp = corrections, warp
        self.matched: set[Correction] = set()

    def _place(self, at_px: tuple[float, float]) -> Array:
        return self._warp.to_mm(np.array(at_px, float))

    def _of_kind(self, kind: str) -> Iterator[tuple[Correction, shapely.Point]]:
        return ((c, shapely.Point(self._place(c.at_px))) for c in self._corrections if c.kind == kind)

    def overruled(self, ruling: Ruling, strokes: Sequence[Stroke], targets: Sequence[Tank]) -> Overrule | None:
        """All that people have said of this stroke, one of the photo's `strokes`. On each tank, the latest counts."""
        word = None
        for correction, at in self._of_kind("verdict"):
            nearest = min(strokes, key=lambda stroke: stroke.line.distance(at))
            is_meant = nearest.id == ruling.stroke.id and nearest.line.distance(at) < REACH_MM
            if is_meant and correction.value in get_args(Verdict):
                earlier = word or Overrule(_in_order_along(ruling.stroke, targets))
                if (tanks := self._tanks_meant(correction, ruling, targets, earlier.over(ruling.effect))) is not None:
                    word = earlier.with_said(tanks, cast(Verdict, correction.value), correction.tank_px is None)
                    self.matched.add(correction)
        return word

    def _tanks_meant(
        self, correction: Correction, ruling: Ruling, targets: Sequence[Tank], so_far: Effect
    ) -> list[str] | None:
        """None if that cannot be told."""
        if correction.tank_px is not None:
            at = self._place(correction.tank_px)
            there = {tank.id: tank.circle.distance_mm(at) for tank in targets}
            return sorted((tank for tank in there if there[tank] < REACH_MM), key=there.__getitem__)[:1] or None
        met = [meeting for meeting in ruling.meetings if meeting.kind in ("tank", "wreck")]
        met.sort(key=lambda m: (m is not ruling.decisive, m.contact.outline.area.distance(ruling.stroke.line)))
        hit = [hit.tank for hit in so_far.hits]
        if correction.value in ("missed", "blocked"):
            return [*hit, *(meeting.target for meeting in met)]
        return [met[0].target, *hit * (correction.value == "disabled")] if met else None

    def ended_turns(self, position: Position) -> Iterator[Turn]:
        """Ends each turn that a player has said is over. Gives those in which nothing was drawn."""
        for correction, _ in self._of_kind("end_of_turn"):
            side, current = correction.value, position.turn
            if any(known.id == side for known in position.sides):
                self.matched.add(correction)
                if current and current.side == side:
                    current.fired = True
                    continue
                position.turn = TurnSoFar(current.number + 1 if current else 1, side, fired=True)
                position.order += [side] * (side not in position.order)
                yield Turn(number=position.turn.number, side=side)

    def dismisses(self, flag: Flag) -> bool:
        mark = shapely.MultiPoint(flag.path_mm).convex_hull
        found = {c for c, at in self._of_kind("flag") if c.value == flag.kind and mark.distance(at) < REACH_MM / 3}
        self.matched |= found
        return bool(found)

    def fix_states(self, position: Position) -> None:
        for correction, at in self._of_kind("tank"):
            tank = min(position.tanks.values(), key=lambda tank: tank.circle.area.distance(at), default=None)
            if tank and tank.circle.area.dwithin(at, REACH_MM / 2) and correction.value in get_args(TankState):
                state = cast(TankState, correction.value)
                call = Call(tank.state, frozenset({state}), by_person=True)
                position.update(replace(tank, state=state, call=call, decided_by="person", doubts=(), word="answered"))
                self.matched.add(correction)


def overrule(shot: Shot, effect: Effect) -> Shot:
    """The shot with a person's verdict in place of the referee's."""
    runner_up = shot.verdict if shot.verdict != effect.verdict else shot.runner_up
    shot = structs.replace(shot, referee_said=shot.verdict, runner_up=runner_up, possible=[effect.verdict], doubts=[])
    shot = structs.replace(shot, sure=True, chance=None, needs_look=False, decided_by="person")
    return structs.replace(shot, verdict=effect.verdict, hits=list(effect.hits))
