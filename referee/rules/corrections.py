"""People have the last word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast, get_args

import numpy as np
import shapely

from referee.model.curves import Array, heading
from referee.model.record import Correction, Flag, Hit, TankState, Verdict
from referee.model.shapes import Circle, Marks, Rock, Stroke
from referee.model.warp import Warp
from referee.rules.position import Call, Position
from referee.rules.shot import Effect, Ruling

REACH_MM = 5.0  # how near a correction must point to what it corrects
USUAL_TANK_MM = 6.5


class PhotoCorrections:
    """The corrections that name one photo. It remembers which of them found their mark."""

    def __init__(self, corrections: Sequence[Correction], warp: Warp) -> None:
        self._corrections, self._warp = corrections, warp
        self.matched: set[Correction] = set()

    def _place(self, at_px: tuple[float, float]) -> Array:
        return self._warp.to_mm(np.array(at_px, float))

    def _of_kind(self, kind: str) -> Iterator[tuple[Correction, shapely.Point]]:
        return ((c, shapely.Point(self._place(c.at_px))) for c in self._corrections if c.kind == kind)

    def without_struck(self, marks: Marks) -> Marks:
        """A verdict of `none` says that the stroke was no shot: a slip of the pen, say."""
        struck = set()
        for correction, at in self._of_kind("verdict"):
            distances = {stroke: stroke.line.distance(at) for stroke in marks.strokes}
            if correction.value == "none" and min(distances.values(), default=np.inf) < REACH_MM:
                struck.add(min(distances, key=distances.__getitem__))
                self.matched.add(correction)
        self.matched |= {  # and so do earlier verdicts on it
            c for c, at in self._of_kind("verdict") if any(stroke.line.distance(at) < REACH_MM / 3 for stroke in struck)
        }
        return replace(marks, strokes=tuple(stroke for stroke in marks.strokes if stroke not in struck))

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
        tanks = [meeting for meeting in ruling.meetings if meeting.is_tank]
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

    def fix_tanks(self, position: Position) -> None:
        for correction, at in self._of_kind("tank"):
            if _fix_tank(position, np.array(at.coords[0]), correction.value):
                self.matched.add(correction)


def _circle_at(position: Position, at_mm: Array) -> Circle:
    """The vacated circle there, or else one of this game's size."""
    for circle in position.vacated:
        if circle.distance_mm(at_mm) < 1:
            position.vacated.remove(circle)
            return circle
    diameter = float(np.median([tank.circle.diameter_mm for tank in position.tanks.values()] or [USUAL_TANK_MM]))
    edge = at_mm + heading(np.linspace(0, 2 * np.pi, 64, endpoint=False)) * diameter / 2
    return Circle(-1 - len(position.tanks), edge, np.full(len(edge), 1.0))


def _fix_tank(position: Position, at_mm: Array, value: str) -> bool:
    tank = min(position.tanks.values(), key=lambda tank: tank.circle.distance_mm(at_mm), default=None)
    if tank is not None and tank.circle.distance_mm(at_mm) > REACH_MM / 2:
        tank = None
    if side := position.side_called(value):
        circle = position.tanks.pop(tank.id).circle if tank else _circle_at(position, at_mm)
        added = position.add_tank(side.id, replace(circle, style=side.style))
        position.update(replace(added, state=tank.state if tank else "alive", decided_by="person"))
    elif tank and value == "none":
        del position.tanks[tank.id]
    elif tank and value == "rock":
        circle = position.tanks.pop(tank.id).circle
        position.add_rock(Rock(circle.id, circle.points_mm, circle.errors_mm))
    elif value == "none" and (under := [rock for rock in position.rocks.values() if rock.distance_mm(at_mm) < 1]):
        others = [rock for rock in position.rocks.values() if rock is not under[0]]
        position.rocks = {f"R{number}": rock for number, rock in enumerate(others, 1)}
    elif tank and value in get_args(TankState):
        state = cast(TankState, value)
        position.update(
            replace(tank, state=state, call=Call(tank.state, frozenset({state}), True), decided_by="person")
        )
    else:
        return False
    return True
