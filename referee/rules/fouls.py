"""What is wrong with a move, or with where a shot starts. A length must be over its limit by more than its error."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from referee.model.curves import Array, length
from referee.model.doubts import Cause
from referee.model.house_rules import HouseRules
from referee.model.play import Fielded, Firing, Moving
from referee.model.record import Flag, FlagKind, points
from referee.model.shapes import DOT_MM, Rock
from referee.rules.contact import SURE_ERRORS
from referee.rules.position import Position, Tank
from referee.rules.recording import thinned

GAP_ERROR_MM = 0.5
CLEARLY_IN_ROCK_MM = 0.4  # a dash that only brushes a rock's edge does not cross it
A5_SHARE = 2**-0.5  # of A4's lengths


@dataclass(frozen=True)
class Ruler:
    """How lengths on the page are taken."""

    error: float = 0.0  # relative
    may_be_a5: bool = False

    def error_mm(self, measured_mm: float, own_error_mm: float) -> float:
        return float(np.hypot(own_error_mm, self.error * measured_mm))

    def is_surely_over(self, measured_mm: float, error_mm: float, limit_mm: float) -> bool:
        return (measured_mm - SURE_ERRORS * error_mm) * (A5_SHARE if self.may_be_a5 else 1) > limit_mm


def _too_long(
    kind: FlagKind, tank: str, path_mm: Array, error_mm: float, limit_mm: float, ruler: Ruler, number: int | None = None
) -> Iterator[Flag]:
    measured = length(path_mm)
    error = ruler.error_mm(measured, error_mm)
    if measured - limit_mm > error:
        yield Flag(
            kind=kind,
            tank=tank,
            sure=ruler.is_surely_over(measured, error, limit_mm),
            count=number,
            path_mm=points(path_mm),
            length_mm=round(measured, 2),
            error_mm=round(error, 2),
            limit_mm=limit_mm,
        )


def _too_far(stride_mm: Array, inked_mm: float, tank: str, rules: HouseRules, ruler: Ruler) -> Iterator[Flag]:
    """On bare paper only dots can go unseen. It is sure if not even the longest dashes would have reached."""
    measured = length(stride_mm)
    error = ruler.error_mm(measured, GAP_ERROR_MM)
    unmarked_mm = max(rules.max_dashes * (rules.max_dash_mm - DOT_MM) - inked_mm, 0)
    if measured - (rules.reach_mm - unmarked_mm) > error:
        yield Flag(
            kind="long_gap",
            tank=tank,
            sure=ruler.is_surely_over(measured, error, rules.reach_mm),
            cause=Cause.TOO_FAR,
            distance_mm=round(measured, 1),
            path_mm=points(stride_mm),
        )


def _trail_flags(
    move: Moving, tank: Tank, earlier_dashes: int, position: Position, rules: HouseRules, ruler: Ruler
) -> Iterator[Flag]:
    dashes = move.trail.dashes
    path = points(np.vstack([dash.path_mm[[0, -1]] for dash in dashes]))
    if tank.state != "alive":
        yield Flag(kind="disabled_tank_moved", tank=tank.id, sure=True, state=tank.state, path_mm=path)
    if rules.move_by_flick and len(dashes) == 1:
        if earlier_dashes and dashes[0].length_mm > rules.max_dash_mm:
            yield Flag(kind="too_many_dashes", tank=tank.id, sure=True, cause=Cause.SECOND_FLICK, path_mm=path)
    else:
        for number, dash in enumerate(dashes, earlier_dashes + 1):
            if dash.length_mm > rules.max_dash_mm and dash in move.plain_dashes:
                yield from _too_long(
                    "long_dash", tank.id, dash.path_mm, dash.error_mm, rules.max_dash_mm, ruler, number
                )
        for gap in (move.trail.gaps[number] for number in move.bare_gaps):
            may_lack_a_dash = length(gap) < rules.gap_limit_mm + rules.max_dash_mm  # that was too faint to be found
            for flag in _too_long("long_gap", tank.id, gap, GAP_ERROR_MM, rules.gap_limit_mm, ruler):
                yield structs.replace(flag, sure=flag.sure and not may_lack_a_dash)
        if earlier_dashes + move.fewest_dashes > rules.max_dashes:
            yield Flag(
                kind="too_many_dashes", tank=tank.id, sure=True, count=earlier_dashes + len(dashes), path_mm=path
            )
    way = move.trail.whole
    for name, rock in position.rocks.items():
        if way.intersects(rock.area) and way.intersects(rock.area.buffer(-CLEARLY_IN_ROCK_MM)):
            yield Flag(kind="through_rock", tank=tank.id, sure=True, other=name, path_mm=path)


def move_flags(
    move: Moving, tank: Tank, earlier_dashes: int, position: Position, rules: HouseRules, ruler: Ruler
) -> list[Flag]:
    """`earlier_dashes` are this tank's, in the same turn."""
    flags = list(_trail_flags(move, tank, earlier_dashes, position, rules, ruler)) if move.is_plain else []
    is_said = any(flag.kind in ("long_dash", "long_gap", "too_many_dashes") for flag in flags)
    if move.inked_mm is not None and not is_said and not rules.move_by_flick:
        flags += _too_far(move.trail.stride_mm, move.inked_mm, tank.id, rules, ruler)
    return flags


def newcomer_flags(tanks: Iterable[Fielded], rocks: Mapping[str, Rock]) -> Iterator[Flag]:
    """For those that one photo adds."""
    for tank in (tank for tank in tanks if tank.is_smuggled):
        yield Flag(kind="new_tank", tank=tank.id, sure=True, path_mm=points(tank.circle.centre_mm[None]))
    for name, rock in rocks.items():
        yield Flag(kind="new_rock", tank=None, sure=True, other=name, path_mm=points(thinned(rock.area.exterior)))


def origin_flags(firing: Firing, shooter: Tank | None, rules: HouseRules) -> Iterator[Flag]:
    """A shot starts at the edge of a tank that can fire."""
    spare_mm, error_mm = firing.gap_mm - rules.max_origin_mm, firing.stroke.ends[0].error_mm
    if not firing.is_plain or (spare_mm <= error_mm and shooter and shooter.state != "destroyed"):
        return
    is_far, may_lack_its_tank = spare_mm > error_mm, firing.origin is None
    yield Flag(
        kind="bad_origin",
        tank=shooter.id if shooter else None,
        sure=not is_far or (spare_mm > SURE_ERRORS * error_mm and not may_lack_its_tank),
        cause=Cause.FAR_FROM_TANK if is_far else Cause.FROM_A_WRECK if shooter else Cause.FROM_A_LEFT_CIRCLE,
        distance_mm=round(firing.gap_mm, 1) if is_far else None,
        path_mm=points(firing.stroke.path_mm[:1]),
    )
