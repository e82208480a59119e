"""Which photos make a game, and in what order. Marks are rubbed out in this game, so ink says nothing of order."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from referee.io.piles import Pile, piles_in
from referee.io.source import Source
from referee.sorting.order import by_capture_time

VIDEO = "The grid edition is checked from photos, not from a video. Take a photo after each turn."


def _in_order(pile: Pile) -> list[Source]:
    sources = [(replace(entry, problem=VIDEO) if entry.is_film else entry).source() for entry in pile.entries]
    return (by_capture_time(sources) if pile.ordered_by == "name" else None) or sources


def games_in(paths: Sequence[Path]) -> list[tuple[str, list[Source]]]:
    """The name and the photos of each folder, PDF or zip, and of the photos that are named one by one."""
    return [(pile.name, _in_order(pile)) for pile in piles_in(paths)]
