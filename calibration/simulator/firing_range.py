"""A sheet of short duels, all fired in one photo: many close calls for the price of two photos."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from calibration.simulator import handwriting
from calibration.simulator.answers import depths_mm
from calibration.simulator.chance import Rng, pick
from calibration.simulator.ink import Mark, Pen
from calibration.simulator.manner import Manner
from calibration.simulator.play import A4_MM
from referee.model.curves import Array, heading, rotated

LANE_MM = (48.0, 22.0)
MARGIN_MM = 9.0
LARGEST_TANK_MM = 9.0  # that a lane has room for
RANGE_MM = 19.0  # from the shooter's middle to the target's


@dataclass(frozen=True)
class Duel:
    shooter: Mark
    target: Mark
    shot: Mark


def _duel(rng: Rng, middle_mm: Array, pens: tuple[Pen, Pen], tank_mm: float, fill: str, manner: Manner) -> Duel:
    angle, side = rng.uniform(-0.3, 0.3) + pick(rng, [0, np.pi]), int(rng.integers(2))
    way, fills = heading(angle), (None, fill)
    shooter = manner.tank(rng, pens[side], middle_mm - 18 * way, tank_mm, fills[side], 0.8)
    shot = manner.flick(rng, pens[side], rng.uniform(30, 38))
    line = shot.lines[0]
    line.path_mm = shooter.centre_mm + way * tank_mm / 2 + rotated(line.path_mm, angle)
    away = rotated(way, pick(rng, [-1, 1]) * np.pi / 2)
    at = line.path_mm[np.abs((line.path_mm - shooter.centre_mm) @ way - RANGE_MM).argmin()] + away * tank_mm / 2
    target = manner.tank(rng, pens[1 - side], at, tank_mm, fills[1 - side], 0.8)
    # Most are put within half a millimetre of a change of verdict.
    wanted = pick(rng, [0, pens[side].width_mm + 0.2]) + rng.normal(0, pick(rng, [0.25, 0.25, 0.6]))
    nudge = away * (depths_mm(line, target)[0] - wanted)
    lines = [replace(outline, path_mm=outline.path_mm + nudge) for outline in target.lines]
    return Duel(shooter, Mark(target.kind, target.pen, lines), shot)


def firing_range(rng: Rng, pens: tuple[Pen, Pen], manner: Manner | None = None) -> list[Duel]:
    """On an A4 sheet."""
    manner = manner or Manner(tank_mm=(4.5, 8))
    tank_mm, fill = min(rng.uniform(*manner.tank_mm), LARGEST_TANK_MM), pick(rng, handwriting.FILLS)
    xs, ys = (
        np.arange(MARGIN_MM + lane / 2, side - MARGIN_MM - lane / 2 + 1, lane)
        for lane, side in zip(LANE_MM, A4_MM, strict=True)
    )
    return [_duel(rng, np.array(middle), pens, tank_mm, fill, manner) for middle in product(xs, ys)]
