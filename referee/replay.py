"""Readings in, the record out. It touches no pixel, so a correction or a new house rule costs only this."""

from collections.abc import Mapping, Sequence

from referee.interpret.play import interpret
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.record import Correction, Record
from referee.model.shapes import Reading
from referee.report.words import put_into_words
from referee.rules.game import rule


def replay(
    readings: Sequence[Reading],
    corrections: Sequence[Correction] = (),
    house_rules: HouseRules | None = None,
    side_names: Mapping[str, str] | None = None,
    dispute: Dispute | None = None,
) -> Record:
    """The record of a game or a finished sheet; or, with a `dispute`, of the shots on one photo and its close-ups.

    The same readings, corrections and rules always give the same record.
    """
    rules = house_rules or HouseRules()
    record = rule(interpret(readings, rules, corrections, dispute), readings, rules, corrections, side_names or {})
    if dispute:
        record.final_sheet_only, record.outcome, record.next_side = False, None, None
    put_into_words(record)
    return record
