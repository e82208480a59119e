"""A pile's readings, or its division into games, as the cache holds them."""

from dataclasses import replace
from os.path import realpath
from typing import Any

from referee.io import cache
from referee.io.piles import Entry, Pile
from referee.match import Match
from referee.reading.reader import Game
from referee.vision.framing import Hints
from referee.vision.see import Sight


def key_of(pile: Pile, hints: Hints) -> str:
    files = [(e.name, e.page, e.time_s, realpath(e.file.path), e.file.members, e.file.stamp()) for e in pile.entries]
    return cache.key_of(files, pile.ordered_by, pile.is_settled, hints)


def remember(key: str, pile: Pile, result: Game | list[Pile]) -> None:
    """Free of the pile's name and path, which depend on how it was asked for."""
    places = {(entry.file, entry.page): number for number, entry in enumerate(pile.entries)}
    parts = [
        (
            one.name.removeprefix(pile.name),
            [(places[entry.file, entry.page], entry.time_s, entry.frame, entry.problem) for entry in one.entries],
            one.ordered_by,
        )
        for one in ([result.pile] if isinstance(result, Game) else result)
    ]
    cache.keep(key, (parts, [*result.match.readings] if isinstance(result, Game) else None))


def recall(key: str, pile: Pile, hints: Hints) -> Game | list[Pile] | None:
    """What `remember` was given; None if it is not there."""

    def entry(number: int, time_s: float | None, frame: Any, problem: str | None) -> Entry:
        return replace(pile.entries[number], is_film=False, time_s=time_s, frame=frame, problem=problem)

    if (kept := cache.fetch(key)) is None:
        return None
    parts, readings = kept
    piles = [
        replace(
            pile.as_a_part() if len(parts) > 1 else pile,
            name=pile.name + ending,
            entries=tuple(entry(*described) for described in entries),
            ordered_by=ordered_by,
            is_settled=True,
        )
        for ending, entries, ordered_by in parts
    ]
    if readings is None:
        return piles
    match = Match(hints, name=pile.name)
    for photo, reading in zip(piles[0].entries, readings, strict=True):
        match.keep(Sight(photo.source(), reading))
    return Game(piles[0], match)
