"""A pile's readings, or its division into games, as the cache holds them."""

from dataclasses import replace
from functools import partial

from referee.io import cache
from referee.io.piles import Pile
from referee.match import Match
from referee.reading.reader import Game
from referee.vision.framing import Hints
from referee.vision.see import Sight


def key_of(pile: Pile, hints: Hints) -> str:
    files = [(e.name, e.page, e.file.path.resolve(), e.file.members, e.file.stamp()) for e in pile.entries]
    return cache.key_of(files, pile.ordered_by, pile.is_settled, hints)


def remember(key: str, pile: Pile, result: Game | list[Pile]) -> None:
    """Free of the pile's name and path, which depend on how it was asked for."""
    places = {entry: number for number, entry in enumerate(pile.entries)}
    parts = [
        (one.name.removeprefix(pile.name), [places[entry] for entry in one.entries], one.ordered_by)
        for one in ([result.pile] if isinstance(result, Game) else result)
    ]
    if not isinstance(result, Game):
        return cache.keep(key, (parts, None, None))
    sources = result.match.sources if pile.is_video else []
    frames = [replace(source, content=partial(bytes, source.content())) for source in sources]
    return cache.keep(key, (parts, result.match.readings, frames))


def recall(key: str, pile: Pile, hints: Hints) -> Game | list[Pile] | None:
    if not isinstance(kept := cache.fetch(key), tuple):
        return None
    parts, readings, frames = kept
    piles = [
        replace(
            pile,
            name=pile.name + ending,
            entries=tuple(pile.entries[number] for number in numbers),
            ordered_by=ordered_by,
            is_settled=True,
            shares_home=pile.shares_home or len(parts) > 1,
        )
        for ending, numbers, ordered_by in parts
    ]
    if readings is None:
        return piles
    match = Match(hints, name=pile.name)
    for source, reading in zip(frames or [entry.source() for entry in piles[0].entries], readings, strict=True):
        match.keep(Sight(source, reading))
    return Game(piles[0], match)
