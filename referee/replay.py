"""Readings in, the record out. It touches no pixel, so a correction or a new house rule costs only this."""

from collections.abc import Mapping, Sequence

from referee.interpret.paper import on_paper_as_told
from referee.interpret.play import interpret
from referee.interpret.solver import TooTangled
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.record import Correction, Record
from referee.model.shapes import Reading
from referee.report.words import put_into_words
from referee.rules.game import rule
from referee.rules.last_word import without_late_marks

TANGLED = "The marks in this photo are too many and too tangled to be read as play. Send a plain, sharp photo."


def _without_the_most_crowded(readings: Sequence[Reading]) -> list[Reading]:
    """Noise that was taken for ink comes as a great many lines."""
    counts = [1 + len(seen.marks.strokes) + len(seen.marks.dashes) if seen.page else 0 for seen in readings]
    return [
        Reading(seen.photo_id, seen.file, problem=TANGLED, time_s=seen.time_s) if 2 * count > max(counts) else seen
        for seen, count in zip(readings, counts, strict=True)
    ]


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
    rules, readings = (
        house_rules or HouseRules(),
        without_late_marks(on_paper_as_told(readings, corrections), corrections),
    )
    try:
        play = interpret(readings, rules, corrections, dispute)
    except TooTangled:
        return replay(_without_the_most_crowded(readings), corrections, rules, side_names, dispute)
    record = rule(play, readings, rules, corrections, side_names or {})
    if dispute:
        record.final_sheet_only, record.outcome, record.next_side = False, None, None
    put_into_words(record)
    return record
