"""People have the last word on a verdict, a flag and a tank's state. interpret/told.py takes it on what a mark is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast, get_args

import numpy as np
import shapely
from msgspec import structs

from referee.model.correcting import REACH_MM
from referee.model.curves import Array
from referee.model.record import Correction, Flag, Hit, Shot, TankState, Verdict
from referee.model.shapes import Stroke
from referee.model.warp import Warp
from referee.rules.position import Call, Position
from referee.rules.verdict import Effect, Ruling


class PhotoCorrections:
    """The corrections that name one photo. It remembers which of them found their mark."""

    def __init__(self, corrections: Sequence[Correction], warp: Warp) -> None:
        self._corrections, self._warp = corrections, warp
        self.matched: set[Correction] = set()

    def _place(self, at_px: tuple[float, float]) -> Array:
        return self._warp.to_mm(np.array(at_px, float))

    def _of_kind(self, kind: str) -> Iterator[tuple[Correction, shapely.Point]]:
        return ((c, shapely.Point(self._place(c.at_px))) for c in self._corrections if c.kind == kind)

    def overruled(self, ruling: Ruling, strokes: Sequence[Stroke]) -> Effect | None:
        """The person's verdict on this stroke, one of the photo's `strokes`; the latest counts."""
        effect = None
        for correction, at in self._of_kind("verdict"):
            nearest = min(strokes, key=lambda stroke: stroke.line.distance(at))
            meant = nearest.id == ruling.stroke.id and nearest.line.distance(at) < REACH_MM
            if meant and correction.value in get_args(Verdict) and (given := self._effect(correction, ruling)):
                self.matched.add(correction)
                effect = given
        return effect

    def _effect(self, correction: Correction, ruling: Ruling) -> Effect | None:
        if correction.value in ("missed", "blocked") and correction.tank_px is None:
            return Effect(cast(Verdict, correction.value), ())
        tanks = [meeting for meeting in ruling.meetings if meeting.kind in ("tank", "wreck")]
        if correction.tank_px is not None:
            at = self._place(correction.tank_px)
            tanks = [meeting for meeting in tanks if meeting.contact.outline.distance_mm(at) < REACH_MM]
            tanks.sort(key=lambda meeting: meeting.contact.outline.distance_mm(at))
        else:
            tanks.sort(key=lambda m: (m is not ruling.decisive, m.contact.outline.area.distance(ruling.stroke.line)))
        if not tanks:
            return None
        results: dict[str, str] = {hit.tank: hit.result for hit in ruling.effect.hits} | {
            tanks[0].target: correction.value
        }
        if correction.tank_px is None and correction.value == "disabled":
            results = dict.fromkeys(results, "disabled")
        hits = tuple(
            Hit(tank=meeting.target, result="destroyed" if results[meeting.target] == "destroyed" else "disabled")
            for meeting in ruling.meetings
            if results.get(meeting.target) in ("destroyed", "disabled")
        )
        worst = min((hit.result for hit in hits), default=correction.value)  # "destroyed" sorts before "disabled"
        return Effect(cast(Verdict, worst), hits)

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
                call = Call(tank.state, frozenset({state}), confirmed=True)
                position.update(replace(tank, state=state, call=call, decided_by="person", doubts=()))
                self.matched.add(correction)


def overrule(shot: Shot, effect: Effect) -> Shot:
    """The shot with a person's verdict in place of the referee's."""
    runner_up = shot.verdict if shot.verdict != effect.verdict else shot.runner_up
    shot = structs.replace(shot, referee_said=shot.verdict, runner_up=runner_up, possible=[effect.verdict], doubts=[])
    return structs.replace(
        shot, verdict=effect.verdict, hits=list(effect.hits), sure=True, needs_look=False, decided_by="person"
    )
