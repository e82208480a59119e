"""What is wrong with a move, or with where a shot starts. A length must be over its limit by more than its error."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from referee.model.curves import Array, length
from referee.model.doubts import Cause
from referee.model.house_rules import HouseRules
from referee.model.play import Firing, Moving
from referee.model.record import Flag, FlagKind, points
from referee.rules.contact import SURE_ERRORS
from referee.rules.position import Position, Tank

GAP_ERROR_MM = 0.5
CLEARLY_IN_ROCK_MM = 0.4  # a dash that only brushes a rock's edge does not cross it


@dataclass(frozen=True)
class Ruler:
    """How lengths on the page are taken."""

    error: float = 0.0  # relative
    factor: float = 1.0  # under 1 if the sheet is smaller than it was taken to be


def _too_long(
    kind: FlagKind, tank: str, path_mm: Array, error_mm: float, limit_mm: float, ruler: Ruler, number: int | None = None
) -> Iterator[Flag]:
    measured = length(path_mm) * ruler.factor
    error = float(np.hypot(error_mm, ruler.error * measured))
    if measured - limit_mm > error:
        yield Flag(
            kind=kind,
            tank=tank,
            sure=measured - limit_mm > SURE_ERRORS * error,
            count=number,
            path_mm=points(path_mm),
            length_mm=round(measured, 2),
            error_mm=round(error, 2),
            limit_mm=limit_mm,
        )


def move_flags(
    move: Moving, tank: Tank, earlier_dashes: int, position: Position, rules: HouseRules, ruler: Ruler
) -> Iterator[Flag]:
    """`earlier_dashes` are this tank's, in the same turn."""
    if not move.is_plain:
        return
    dashes = move.trail.dashes
    path = points(np.vstack([dash.path_mm[[0, -1]] for dash in dashes]))
    if tank.state != "alive":
        yield Flag(kind="disabled_tank_moved", tank=tank.id, sure=True, state=tank.state, path_mm=path)
    if rules.move_by_flick and len(dashes) == 1:
        if earlier_dashes and dashes[0].length_mm > rules.max_dash_mm:
            yield Flag(kind="too_many_dashes", tank=tank.id, sure=True, cause=Cause.SECOND_FLICK, path_mm=path)
    else:
        for number, dash in enumerate(dashes, earlier_dashes + 1):
            if dash in move.plain_dashes:
                yield from _too_long(
                    "long_dash", tank.id, dash.path_mm, dash.error_mm, rules.max_dash_mm, ruler, number
                )
        for gap in move.bare_gaps:
            yield from _too_long("long_gap", tank.id, gap, GAP_ERROR_MM, rules.gap_limit_mm, ruler)
        if earlier_dashes + move.fewest_dashes > rules.max_dashes:
            yield Flag(
                kind="too_many_dashes", tank=tank.id, sure=True, count=earlier_dashes + len(dashes), path_mm=path
            )
    way = shapely.MultiLineString([*(dash.path_mm for dash in dashes), *move.trail.gaps])
    for name, rock in position.rocks.items():
        if way.intersects(rock.area) and way.intersects(rock.area.buffer(-CLEARLY_IN_ROCK_MM)):
            yield Flag(kind="through_rock", tank=tank.id, sure=True, other=name, path_mm=path)


def origin_flags(firing: Firing, shooter: Tank | None, rules: HouseRules) -> Iterator[Flag]:
    """A shot starts at the edge of a tank that can fire."""
    spare_mm, error_mm = firing.gap_mm - rules.max_origin_mm, firing.stroke.ends[0].error_mm
    if not firing.is_plain or (spare_mm <= error_mm and shooter and shooter.state != "destroyed"):
        return
    is_far = spare_mm > error_mm
    yield Flag(
        kind="bad_origin",
        tank=shooter.id if shooter else None,
        sure=not is_far or spare_mm > SURE_ERRORS * error_mm,
        cause=Cause.FAR_FROM_TANK if is_far else Cause.FROM_A_WRECK if shooter else Cause.FROM_A_LEFT_CIRCLE,
        distance_mm=round(firing.gap_mm, 1) if is_far else None,
        path_mm=points(firing.stroke.path_mm[:1]),
    )
