"""Whose each new mark is: trails become moves and strokes become shots. Their order comes later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from referee.interpret.flicks import flicks_among
from referee.interpret.hues import alike
from referee.interpret.origins import CLEAR_FADE, COST_OF_ANOTHERS_TURN, COST_OF_CANNOT_FIRE, Firing, firing_of
from referee.interpret.trails import Trail, trails_of
from referee.model.curves import runs
from referee.model.house_rules import HouseRules
from referee.model.shapes import LONGEST_DASH_MM, Circle, Dash, Marks, Stroke
from referee.rules.damage import blotted, scribbled_near
from referee.rules.position import Position, Tank

FURTHEST_LEAP_MM = 70.0  # how far a crossed-out tank may have gone when its trail cannot be seen
WHOLE_DASH_MM = 3.0


@dataclass(frozen=True, eq=False)
class Moving:
    tank: str
    trail: Trail
    to: Circle
    redrawn: bool = True


def _shifted(circle: Circle, centre_mm: np.ndarray) -> Circle:
    return replace(circle, id=-abs(circle.id) - 100_000, points_mm=circle.points_mm + centre_mm - circle.centre_mm)


def _undrawn(tank: str, trail: Trail, marks: Marks) -> Moving | None:
    """A trail with no circle at its end."""
    assert trail.start is not None
    end = trail.dashes[-1].path_mm[-1]
    if scribble := scribbled_near(shapely.Point(end), marks.blots, 4):  # drawn and destroyed since the last photo
        return Moving(tank, trail, _shifted(trail.start, scribble.centre_mm), redrawn=False)
    first = trail.dashes[0]
    whole = [dash for dash in trail.dashes if dash.length_mm > WHOLE_DASH_MM]
    convincing = len(whole) > 1 or (
        whole == list(trail.dashes) and first.confidence > 0.85 and trail.start not in marks.circles
    )
    if convincing and trail.start.distance_mm(first.path_mm[0]) < 5:
        return Moving(tank, trail, _shifted(trail.start, end), redrawn=False)
    return None


def _as_dash(stroke: Stroke, circles: Iterable[Circle]) -> Dash:
    """A line seems to run on through any dark circle that it meets."""
    inside = np.any([shapely.contains_xy(circle.area, stroke.path_mm) for circle in circles], axis=0)
    start, stop = max(runs(~np.atleast_1d(inside)), key=lambda run: run[1] - run[0], default=(0, 0))
    return Dash(stroke.path_mm[start:stop] if stop - start > 5 else stroke.path_mm, 0.5, 0.0)


def moves_in(marks: Marks, position: Position, rules: HouseRules) -> tuple[list[Moving], list[Stroke]]:
    """The moves, each tank's in order, and the strokes that are no part of one."""
    owners, costs = {}, dict.fromkeys(marks.circles, 0.2)
    for tank in position.tanks.values():
        written_off = tank.state == "destroyed" and (tank.call is None or tank.call.confirmed)
        for circle in filter(None, (tank.circle, tank.other_end)):
            owners[circle] = tank.id
            costs[circle] = (5.0 if written_off else 1.5 if tank.state == "alive" else 2.0) - blotted(
                circle, marks.blots, "cross"
            )
    flicks = flicks_among(marks.strokes, owners, marks.circles, rules)
    moves, spent, longest = list[Moving](), list[Stroke](), max(LONGEST_DASH_MM, 1.5 * rules.max_dash_mm)
    as_dashes = {s: _as_dash(s, costs) for s in marks.strokes if s.length_mm < 2 * longest and s not in flicks}
    short = [stroke for stroke, dash in as_dashes.items() if dash.length_mm < longest]
    dashes = [*marks.dashes, *(as_dashes[stroke] for stroke in short if not any(map(stroke.runs_over, marks.dashes)))]
    capacity = {circle: 1 + (circle in marks.circles) for circle in costs}
    trails = [way for trail in trails_of(dashes, costs, capacity) for way in (trail, trail.reversed())]
    trails += flicks.values()
    while ready := [t for t in trails if t.start in owners and (t.end is None or t.end not in owners)]:
        trail = max(ready, key=lambda trail: (trail.end is not None, len(trail.dashes)))
        assert trail.start is not None
        trails = [other for other in trails if other.start is not trail.start]
        tank_id = owners[trail.start]
        if trail.end is None:
            # With no circle to vouch for it, a stroke at a trail's end is a shot, not a dash.
            trail = replace(trail, dashes=tuple(dash for dash in trail.dashes if dash.confidence))
        if move := Moving(tank_id, trail, trail.end) if trail.end else trail.dashes and _undrawn(tank_id, trail, marks):
            moves.append(move)
            owners[move.to] = tank_id
            spent += [stroke for stroke, flick in flicks.items() if flick is trail]
            spent += [stroke for stroke in short if any(map(stroke.runs_over, trail.dashes))]
    moves = _with_stray_circles(
        moves, [circle for circle in marks.circles if circle not in owners], trails, marks, position
    )
    return moves, [stroke for stroke in marks.strokes if stroke not in spent and stroke.length_mm >= rules.min_shot_mm]


def _with_stray_circles(
    moves: list[Moving], strays: list[Circle], trails: list[Trail], marks: Marks, position: Position
) -> list[Moving]:
    """A new circle that no whole trail reaches is still some tank, drawn again."""
    for circle in strays:
        tail = next((trail for trail in trails if trail.end is circle and trail.start is None), Trail(None, (), circle))
        head = tail.dashes[0].path_mm[0] if tail.dashes else circle.centre_mm
        unfinished = [m for m in moves if not m.redrawn and m.to.style == circle.style and m.to.distance_mm(head) < 22]
        if unfinished:
            move = min(unfinished, key=lambda move: move.to.distance_mm(head))
            moves[moves.index(move)] = Moving(
                move.tank, Trail(move.trail.start, move.trail.dashes + tail.dashes, circle), circle
            )
            continue

        def reach_mm(tank: Tank, dashes: int = len(tail.dashes)) -> float:
            if blotted(tank.circle, marks.blots, "cross"):
                return FURTHEST_LEAP_MM
            return 25.0 if dashes else 8.0 * (not tank.redrawn)

        idle = [
            t for t in position.standing if t.circle.style == circle.style and all(move.tank != t.id for move in moves)
        ]
        near = [tank for tank in idle if tank.circle.distance_mm(head) < reach_mm(tank)]
        if near and (circle.confidence > 0.7 or tail.dashes):
            tank = min(near, key=lambda tank: (not alike(tank.circle, circle), tank.circle.distance_mm(head)))
            moves.append(Moving(tank.id, replace(tail, start=tank.circle), circle))
    return moves


def shots_in(strokes: Sequence[Stroke], moves: Sequence[Moving], position: Position, rules: HouseRules) -> list[Firing]:
    owners: dict[Circle, str | None] = dict.fromkeys(position.vacated)
    costs = dict.fromkeys(position.vacated, COST_OF_CANNOT_FIRE)
    due = {position.tanks[move.tank].side for move in moves} or set(position.may_follow())
    for tank in position.tanks.values():
        places = [tank.circle, *(move.to for move in moves if move.tank == tank.id)]
        for circle in [*places, *filter(None, [tank.other_end])]:
            owners[circle] = tank.id
            costs[circle] = (
                COST_OF_CANNOT_FIRE * (tank.state == "destroyed" and not tank.may_be_wrecked_or_not)
                + COST_OF_ANOTHERS_TURN * (tank.side not in due)
                + 2 * COST_OF_ANOTHERS_TURN * (circle is not places[-1])
            )
    firings = [firing for stroke in strokes if (firing := firing_of(stroke, owners, costs))]
    long = [firing for firing in firings if firing.stroke.length_mm > LONGEST_DASH_MM]

    def is_short_shot(firing: Firing) -> bool:
        """Otherwise it is a stray mark. Beside a plain shot, it must also fade as a flick does."""
        from_a_tank = firing.tank is not None and firing.gap_mm < max(2.5, rules.max_origin_mm)
        return from_a_tank and (not long or firing.stroke.fade > CLEAR_FADE / 2)

    return [firing for firing in firings if firing in long or is_short_shot(firing)]
