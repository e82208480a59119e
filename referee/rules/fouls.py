"""What is wrong with a move. A length is flagged only when it is over the limit by more than its error."""

from dataclasses import dataclass

import numpy as np
import shapely

from referee.interpret.trails import Trail
from referee.model.curves import Array, length
from referee.model.house_rules import HouseRules
from referee.model.record import Flag, FlagKind, Move, points
from referee.rules.contact import SURE_ERRORS
from referee.rules.position import Position

GAP_ERROR_MM = 0.5
CLEARLY_IN_ROCK_MM = 0.4  # a dash that only brushes a rock's edge does not cross it


@dataclass(frozen=True)
class Ruler:
    """How lengths on the page are taken."""

    error: float = 0.0  # relative
    factor: float = 1.0  # under 1 if the sheet is smaller than it was taken to be


def move_record(tank: str, trail: Trail, ruler: Ruler) -> Move:
    return Move(
        tank=tank,
        dashes_mm=[round(dash.length_mm * ruler.factor, 1) for dash in trail.dashes],
        paths_mm=[
            points(np.array(shapely.LineString(dash.path_mm).simplify(0.05, preserve_topology=False).coords))
            for dash in trail.dashes
        ],
    )


def _too_long(
    kind: FlagKind, tank: str, what: str, path_mm: Array, error_mm: float, limit_mm: float, ruler: Ruler
) -> list[Flag]:
    measured = length(path_mm) * ruler.factor
    error = float(np.hypot(error_mm, ruler.error * measured))
    if measured - limit_mm <= error:
        return []
    return [
        Flag(
            kind=kind,
            tank=tank,
            sure=measured - limit_mm > SURE_ERRORS * error,
            message=f"{what} is {measured:.1f} mm; the limit is {limit_mm:g}.",
            path_mm=points(path_mm),
            length_mm=round(measured, 2),
            error_mm=round(error, 2),
            limit_mm=limit_mm,
        )
    ]


def _bare_mm(gap: Array, position: Position) -> float:
    """A dash drawn along older ink cannot be seen, so only bare paper makes a gap."""
    line = shapely.LineString(gap)
    near = [ink.buffer(0.7) for ink in position.old_ink if ink.distance(line) < 0.7]
    return float(line.difference(shapely.union_all(near)).length) if near else float(line.length)


def trail_flags(
    tank: str, trail: Trail, earlier_dashes: int, position: Position, rules: HouseRules, ruler: Ruler
) -> list[Flag]:
    flags = []
    if rules.move_by_flick and len(trail.dashes) == 1:
        if earlier_dashes and trail.dashes[0].length_mm > rules.max_dash_mm:
            message = f"{tank} moved by flick after it had already moved."
            flags.append(Flag(kind="too_many_dashes", tank=tank, sure=True, message=message, path_mm=path_of(trail)))
        return flags + rock_flags(tank, trail, position)
    for number, dash in enumerate(trail.dashes, earlier_dashes + 1):
        flags += _too_long(
            "long_dash", tank, f"Dash {number} of {tank}", dash.path_mm, dash.error_mm, rules.max_dash_mm, ruler
        )
    for gap in trail.gaps:
        if length(gap) > rules.gap_limit_mm and _bare_mm(gap, position) > rules.gap_limit_mm:
            flags += _too_long(
                "long_gap", tank, f"A gap in {tank}'s trail", gap, GAP_ERROR_MM, rules.gap_limit_mm, ruler
            )
    if trail.dashes and (count := earlier_dashes + len(trail.dashes)) > rules.max_dashes:
        message = f"{tank} moved {count} dashes; the limit is {rules.max_dashes}."
        flags.append(Flag(kind="too_many_dashes", tank=tank, sure=True, message=message, path_mm=path_of(trail)))
    return flags + rock_flags(tank, trail, position)


def rock_flags(tank: str, trail: Trail, position: Position) -> list[Flag]:
    if not trail.dashes:
        return []
    way = shapely.MultiLineString([*(dash.path_mm for dash in trail.dashes), *trail.gaps])
    return [
        Flag(
            kind="through_rock",
            tank=tank,
            sure=True,
            message=f"{tank}'s trail crosses rock {name}.",
            path_mm=path_of(trail),
        )
        for name, rock in position.rocks.items()
        if way.intersects(rock.area) and way.intersects(rock.area.buffer(-CLEARLY_IN_ROCK_MM))
    ]


def path_of(trail: Trail) -> list[tuple[float, float]]:
    ends = [dash.path_mm[[0, -1]] for dash in trail.dashes] or trail.gaps
    return points(np.vstack(ends))
