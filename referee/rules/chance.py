"""The chance that a call is right. Each way of being wrong has a risk, and a call is right if none comes about.

The numbers in chance.json are fitted to simulated calls by calibration/chance.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Literal, NamedTuple

import msgspec

from referee.model.doubts import Why

SURE_CHANCE = 0.95  # the chance is fitted to pictures far harsher than most
PLAUSIBLE_RISK = 0.003  # another result that can be named is plausible from here on, and no call with one is sure
Blur = Literal["edge", "end"]  # what a margin is measured to: the side of a stroke, or its tail


class Signs(NamedTuple):
    """What makes a misreading likelier where nothing in particular is in doubt. Each is 0 at best."""

    weak_line: float = 0.0
    vague_line: float = 0.0
    weak_tank: float = 0.0
    near_story: float = 0.0


@dataclass(frozen=True)
class Clues:
    margins: tuple[tuple[Blur, float], ...]  # to each other result, in standard errors
    doubts: frozenset[Why]
    signs: Signs


def _from_log_odds(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


class Risks(msgspec.Struct, frozen=True):
    margins: Mapping[Blur, tuple[float, float]]  # the log-odds against are the first times the margin to the second
    doubts: Mapping[Why, float]
    misreading: float  # log-odds, where every sign is 0
    signs: Mapping[str, float]  # what one of each adds to those

    def of_margin(self, blur: Blur, errors: float) -> float:
        slope, power = self.margins[blur]
        return _from_log_odds(-slope * errors**power)

    def of_misreading(self, signs: Signs) -> float:
        return _from_log_odds(self.misreading + sum(self.signs[name] * sign for name, sign in signs._asdict().items()))

    def chance(self, clues: Clues) -> float:
        margins = (self.of_margin(*margin) for margin in clues.margins)
        risks = (*margins, *(self.doubts[why] for why in sorted(clues.doubts)), self.of_misreading(clues.signs))
        return math.prod(1 - risk for risk in risks)

    def is_sure(self, clues: Clues) -> bool:
        is_close = any(self.of_margin(*margin) > PLAUSIBLE_RISK for margin in clues.margins)
        return not clues.doubts and not is_close and self.chance(clues) >= SURE_CHANCE

    @property
    def sure_errors(self) -> float:
        """The least margin to an edge that a sure call has."""
        slope, power = self.margins["edge"]
        return math.pow(math.log(1 / PLAUSIBLE_RISK - 1) / slope, 1 / power)


RISKS = msgspec.json.decode(resources.files("referee.rules").joinpath("chance.json").read_bytes(), type=Risks)
