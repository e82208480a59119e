"""A pile's readings, or its division into games, as the cache holds them."""

from dataclasses import replace
from os.path import realpath

from msgspec import Struct

from referee.io import cache
from referee.io.piles import Entry, Pile
from referee.match import Match
from referee.model.record import OrderedBy
from referee.model.shapes import Reading
from referee.reading.reader import Game
from referee.vision.framing import Hints
from referee.vision.see import Sight


class _Photo(Struct):
    number: int  # of its entry in the pile that was asked for
    time_s: float | None
    frame: bytes | None
    problem: str | None


class _Part(Struct):
    """One game of a pile, free of the pile's name and path, which depend on how it was asked for."""

    name_ending: str
    photos: list[_Photo]
    ordered_by: OrderedBy


def key_of(pile: Pile, hints: Hints) -> str:
    files = [(e.name, e.page, e.time_s, realpath(e.file.path), e.file.members, e.file.stamp()) for e in pile.entries]
    return cache.key_of(files, pile.is_settled or pile.ordered_by, hints)  # a settled order is read as it stands


def remember(key: str, pile: Pile, result: Game | list[Pile]) -> None:
    places = {(entry.file, entry.page): number for number, entry in enumerate(pile.entries)}
    parts = [
        _Part(
            one.name.removeprefix(pile.name),
            [_Photo(places[e.file, e.page], e.time_s, e.frame, e.problem) for e in one.entries],
            one.ordered_by,
        )
        for one in ([result.pile] if isinstance(result, Game) else result)
    ]
    readings = result.match.readings if isinstance(result, Game) else None
    cache.keep(key, (parts, readings), (entry.file.path for entry in pile.entries))


def recall(key: str, pile: Pile, hints: Hints) -> Game | list[Pile] | None:
    """What `remember` was given; None if it is not there."""

    def entry(photo: _Photo) -> Entry:
        whole = pile.entries[photo.number]
        return replace(whole, is_film=False, time_s=photo.time_s, frame=photo.frame, problem=photo.problem)

    if (kept := cache.fetch(key, tuple[list[_Part], list[Reading] | None])) is None:
        return None
    parts, readings = kept
    piles = [
        replace(
            pile.as_a_part() if len(parts) > 1 else pile,
            name=pile.name + part.name_ending,
            entries=tuple(map(entry, part.photos)),
            ordered_by=pile.ordered_by if pile.is_settled else part.ordered_by,
            is_settled=True,
        )
        for part in parts
    ]
    if readings is None:
        return piles
    match = Match(hints, name=pile.name)
    for photo, reading in zip(piles[0].entries, readings, strict=True):
        match.keep(Sight(photo.source(), reading))
    return Game(piles[0], match)
