"""When a game is over."""

from collections import Counter
from itertools import combinations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.house_rules import HouseRules
from referee.model.record import Outcome
from referee.rules.position import Position, Tank

SIGHT_POINTS = 40  # on each tank's edge: about one every half millimetre


def _can_see(first: Tank, second: Tank, rocks: BaseGeometry) -> bool:
    starts, ends = (
        tank.circle.points_mm[:: max(1, len(tank.circle.points_mm) // SIGHT_POINTS)] for tank in (first, second)
    )
    lines = np.stack(np.broadcast_arrays(starts[:, None], ends[None]), axis=2).reshape(-1, 2, 2)
    return not shapely.intersects(rocks, shapely.linestrings(lines)).all()


def outcome_of(position: Position, rules: HouseRules) -> Outcome | None:
    """One side remains; or every tank is disabled, and rocks keep them from shooting each other."""
    if not position.is_game:
        return None
    standing, tanks = position.standing, position.tanks.values()
    if len(position.sides_left) <= 1:
        winner = next(iter(position.sides_left), None)
        sure = not any(tank.may_be_wrecked_or_not or tank.doubts for tank in tanks if tank.side != winner)
        sure &= winner is None or any(not tank.may_be_wrecked_or_not and not tank.doubts for tank in standing)
        return Outcome(winner=winner, reason="last_side", sure=sure)
    if any(tank.state == "alive" for tank in standing):
        return None
    wrecks = [tank.circle for tank in tanks if tank.state == "destroyed" and rules.wrecks_block]
    obstacles = [*position.rocks.values(), *wrecks, *(position.vacated if rules.vacated_block else ())]
    rocks = shapely.union_all([obstacle.area for obstacle in obstacles])
    shapely.prepare(rocks)
    if any(first.side != second.side and _can_see(first, second, rocks) for first, second in combinations(standing, 2)):
        return None
    (leader, most), (_, next_most) = Counter(tank.side for tank in standing).most_common(2)
    winner = None if rules.stalemate_draws or most == next_most else leader
    return Outcome(winner=winner, reason="stalemate", sure=all(tank.call is None or tank.call.sure for tank in tanks))
