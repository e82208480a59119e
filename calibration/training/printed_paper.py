"""The less common rulings of a school's paper. Unshown, their dashes pass for moves and their bands for things."""

from collections.abc import Callable

import numpy as np

from calibration.simulator.chance import Rng, log_uniform, pick, tinted
from calibration.simulator.paper import RULING_COLOURS
from referee.model.curves import Array, heading

# Lines at a spacing and an offset in mm, turned by an angle, and perhaps dashed at a period with a share inked.
Lines = Callable[..., Array]


def _handwriting_guide(rng: Rng, lines: Lines) -> list[Array]:
    half_mm, rows = rng.uniform(3, 10), pick(rng, [2, 3, 3])
    dashed = lines(rows * half_mm, half_mm, dash_mm=log_uniform(rng, 1.2, 9), inked=rng.uniform(0.35, 0.75))
    return [lines(rows * half_mm, 0), dashed, lines(rows * half_mm, 2 * half_mm) * (rows == 3)]


def _staves(rng: Rng, lines: Lines) -> list[Array]:
    gap_mm, count = rng.uniform(1.5, 3.2), pick(rng, [4, 5, 5, 6])
    period_mm = gap_mm * rng.uniform(count + 2, 12)
    return [np.max([lines(period_mm, line * gap_mm) for line in range(count)], axis=0)]


def _graph(rng: Rng, lines: Lines) -> list[Array]:
    fine_mm, every = pick(rng, [(1, 10), (2, 5), (2, 4), (2.5, 4)])
    fine = [0.45 * lines(fine_mm, 0, turn) for turn in (0, np.pi / 2)[: rng.integers(1, 3)]]
    return [np.max([*fine, *(lines(fine_mm * every, 0, turn) for turn in (0, np.pi / 2))], axis=0)]


def _isometric(rng: Rng, lines: Lines) -> list[Array]:
    period_mm = rng.uniform(4.3, 9)
    return [np.max([lines(period_mm, 0, turn * np.pi / 3) for turn in range(3)], axis=0)]


def _dashed_squares(rng: Rng, lines: Lines) -> list[Array]:
    period_mm, dash_mm = rng.uniform(6, 20), log_uniform(rng, 0.8, 4)
    return [np.max([lines(period_mm, 0, turn, dash_mm, 0.5) for turn in (0, np.pi / 2)], axis=0)]


def with_school_ruling(rng: Rng, sheet: Array, px_per_mm: float) -> Array:
    """It often stops at a margin, where a solid line's end looks like a shot's."""
    places = np.indices(sheet.shape[:2], np.float32)[::-1].transpose(1, 2, 0) / np.float32(px_per_mm)
    places -= (rng.uniform(0, 1, 2) * places[-1, -1]).astype(np.float32)
    angle, width_mm = rng.normal(0, pick(rng, [0, 0.02, 2])), rng.uniform(0.12, 0.4)

    def along(turn: float) -> Array:
        return np.asarray(places @ heading(angle + turn).astype(np.float32))

    def lines(period_mm: float, at_mm: float, turn: float = 0, dash_mm: float = 1, inked: float = 1) -> Array:
        off_mm = np.abs((along(turn + np.pi / 2) - at_mm + period_mm / 2) % period_mm - period_mm / 2)
        cover = np.clip((width_mm / 2 - off_mm) * px_per_mm + 0.5, 0, min(1, width_mm * px_per_mm))
        return np.asarray(cover * (along(turn) / dash_mm % 1 < inked), np.float32)

    kind = pick(rng, [_handwriting_guide] * 5 + [_staves, _staves, _graph, _isometric, _dashed_squares])
    is_printed = along(pick(rng, [0, np.pi])) < pick(rng, [np.inf, np.inf, rng.uniform(0, 20)])
    inks = [*RULING_COLOURS, (0.35, 0.35, 0.85), (0.2, 0.2, 0.2)]
    ink, strength = pick(rng, inks), rng.uniform(0.5, 1.15)
    for cover in kind(rng, lines):
        sheet = sheet * (1 - tinted(cover * is_printed, (1 - np.array(ink)) * strength))
        ink = pick(rng, [ink, pick(rng, inks)])
    return sheet
