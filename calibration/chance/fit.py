"""The risks under which some calls' outcomes are likeliest."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from calibration.chance.calls import Call
from referee.model.curves import Array
from referee.model.doubts import Why
from referee.rules.chance import SURE_CHANCE, Blur, Risks, Signs

BLURS: tuple[Blur, ...] = get_args(Blur)
# Where each number starts, how far it is expected to stray, and its least. A rare doubt stays near its start.
# A lower power makes a false minimum, in which no margin is ever enough.
SLOPE, POWER, MISREADING, SIGN = (2.0, 2.0, 0.1), (1.0, 0.5, 0.6), (-6.0, 3.0, -12.0), (0.0, 1.5, 0.0)
DOUBT = (logit(0.2), 1.0, logit(1 - SURE_CHANCE))  # the simulator lacks much of what a doubt was written for
PARTS = ([SLOPE, POWER] * len(BLURS), [DOUBT] * len(Why), [MISREADING], [SIGN] * len(Signs._fields))


def _parts(numbers: Array) -> list[Array]:
    return np.split(numbers, np.cumsum([len(part) for part in PARTS[:-1]]))


def fitted(calls: Sequence[Call]) -> Risks:
    margins = [(n, BLURS.index(blur), errors) for n, call in enumerate(calls) for blur, errors in call.clues.margins]
    owners, blurs, errors = (np.array(column) for column in zip(*margins, strict=True))
    has_doubt = np.array([[why in call.clues.doubts for why in Why] for call in calls], float)
    signs, is_right = np.array([call.clues.signs for call in calls]), np.array([call.is_right for call in calls])
    # Ranges are cheap, and cleaner than games. By their numbers alone, they would make close calls in games too sure.
    is_in_a_game = np.array([call.kind == "game" for call in calls])
    counts = np.where(is_in_a_game, 1, min(1.0, is_in_a_game.sum() / max((~is_in_a_game).sum(), 1)))
    starts, spreads, leasts = np.concatenate(PARTS).T

    def surprise(numbers: Array) -> float:
        curves, doubts, misreading, weights = _parts(numbers)
        slopes, powers = curves.reshape(-1, 2)[blurs].T
        log_chances = np.bincount(owners, log_expit(slopes * errors**powers), len(calls))
        log_chances += has_doubt @ log_expit(-doubts) + log_expit(-misreading - signs @ weights)
        fit = counts[is_right] @ log_chances[is_right] + counts[~is_right] @ np.log(-np.expm1(log_chances[~is_right]))
        return float((((numbers - starts) / spreads) ** 2).sum() / 2 - fit)

    best = minimize(surprise, starts, bounds=[(least, None) for least in leasts], options={"maxfun": 10**5}).x
    curves, doubts, misreading, weights = _parts(best.round(3))
    return Risks(
        dict(zip(BLURS, map(tuple, curves.reshape(-1, 2).tolist()), strict=True)),
        dict(zip(Why, expit(doubts).round(3).tolist(), strict=True)),
        float(misreading[0]),
        dict(zip(Signs._fields, weights.tolist(), strict=True)),
    )
