"""The referee's calls on a simulated case, each with its clues and whether it was right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from calibration.measure.cases import Case, Kind
from calibration.measure.marking import CALLS, PLAIN_MM, marked
from referee.model.record import Shot
from referee.model.shapes import Reading
from referee.replay import replay
from referee.rules.chance import Clues
from referee.rules.recording import shot_record
from referee.rules.verdict import Ruling

CLOSE_MM = 0.5  # of a true margin


@dataclass(frozen=True)
class Call:
    kind: Kind
    trait: str
    clues: Clues
    is_right: bool
    is_plain: bool
    errors_out: float | None  # of a close call's margin, in its stated standard errors


def _errors_out(shot: Shot, is_right: bool, true_margin_mm: float) -> float | None:
    if shot.margin_mm is None or not true_margin_mm < CLOSE_MM:
        return None
    return abs(shot.margin_mm * (1 if is_right else -1) - true_margin_mm) / shot.error_mm


def calls_in(case: Case, readings: Sequence[Reading]) -> list[Call]:
    """The readings must be ones that have not been ruled on: a ruling that is remembered leaves no clues."""
    made: list[tuple[Shot, Clues]] = []

    def noted(ruling: Ruling, *others: Any) -> Shot:
        made.append((shot_record(ruling, *others), ruling.clues))
        return made[-1][0]

    with patch("referee.rules.shot.shot_record", noted):
        record = replay(readings)
    clues = {id(shot.contacts): own for shot, own in made}  # a shot is copied for its wording, and this list is not
    return [
        Call(
            case.kind,
            case.trait,
            clues[id(result.call.contacts)],
            result.value,
            result.true_margin_mm >= PLAIN_MM,
            _errors_out(result.call, result.value, result.true_margin_mm),
        )
        for result in marked(case, readings, record, seeing=False)
        if result.figure == CALLS and result.call and result.call.verdict
    ]
