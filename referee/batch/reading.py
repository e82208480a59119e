"""A pile in; its game read in the right order, or else the several games that it turns out to hold."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from referee.io.folders import stem_of, suffix_of
from referee.io.piles import Entry, Pile
from referee.io.source import Source
from referee.match import Match
from referee.model.errors import UnusablePhoto
from referee.model.shapes import Reading
from referee.sorting.order import by_capture_time, read_while_ink_grows
from referee.vision.aside import Aside
from referee.vision.framing import Hints
from referee.vision.read import Watcher

if TYPE_CHECKING:
    from referee.sorting.glance import Glance

MANY_PHOTOS = 60  # more than one game has, so they are sorted before any is read
MOST_THREADS = 4  # each holds a decoded photo

Progress = Callable[[str, float, float], None]  # what is being done, how much of it is, and out of how much
Glancer = Callable[[Sequence[Entry], Hints], Iterable["Glance | None"]]


def silently(doing: str, done: float, total: float) -> None:
    """The `Progress` for when nobody is watching."""


def fault_in(what: str, error: BaseException) -> str:
    return f"The referee failed on this {what} ({type(error).__name__}: {error}). That is a fault in the referee."


def glance_or_none(hints: Hints, entry: Entry) -> "Glance | None":
    from referee.sorting.glance import glance_at

    try:
        return glance_at(entry.source(), hints)
    except Exception:  # reading the photo meets the same fault, and reports it
        return None


def _glances_in_threads(entries: Sequence[Entry], hints: Hints) -> Iterator["Glance | None"]:
    with ThreadPoolExecutor(max(1, min(cv2.getNumThreads(), MOST_THREADS))) as threads:
        yield from threads.map(partial(glance_or_none, hints), entries)


@dataclass
class Game:
    """One sheet's photos, read."""

    pile: Pile  # settled, in playing order
    match: Match
    has_fault: bool = False  # so it is worth trying again next time


@dataclass
class Reader:
    hints: Hints = field(default_factory=Hints)
    progress: Progress = silently
    glancer: Glancer = _glances_in_threads
    watcher_for: Callable[[Match], Watcher] | None = None
    aside: Aside | None = None

    def _new_game(self, pile: Pile) -> Game:
        match = Match(self.hints, name=pile.name)
        match.watcher = self.watcher_for(match) if self.watcher_for else None
        match.aside = self.aside
        return Game(pile, match)

    def _readings(self, game: Game) -> Iterator[Reading]:
        """Of the photos not yet read. Whatever goes wrong with one of them costs only that one."""
        match, sources = game.match, [entry.source() for entry in game.pile.entries]
        while len(match.readings) < len(sources):
            try:
                for reading in match.add_each(sources[len(match.readings) :]):
                    self.progress(f"Reading {game.pile.name}", len(match.readings), len(sources))
                    yield reading
            except Exception as error:
                source, game.has_fault = sources[len(match.readings)], True
                match.sources.append(source)
                match.readings.append(Reading(source.id(), source.name, problem=fault_in("photo", error)))
                yield match.readings[-1]

    def _watched(self, pile: Pile) -> Game:
        from referee.watching.video import read_video

        game, (entry,) = self._new_game(pile), pile.entries
        progress = partial(self.progress, f"Watching {pile.name}")
        if not entry.file.members:
            read_video(entry.file.path, game.match, progress)
            return game
        with tempfile.TemporaryDirectory() as scratch:  # OpenCV plays only real files
            try:
                entry.file.unpack_to(path := Path(scratch) / f"video{suffix_of(entry.name)}")
            except UnusablePhoto as refusal:
                game.match.add(replace(entry, problem=str(refusal)).source())
                return game
            read_video(path, game.match, progress)
        game.match.readings[:] = [replace(reading, file=entry.name) for reading in game.match.readings]
        return game

    def sorted(self, pile: Pile, agreed: int = 0) -> list[Pile]:
        """The games in a pile, by their ink."""
        from referee.sorting.split import games_among

        glances = []
        for glance in self.glancer(pile.entries, replace(self.hints, corners_px=None)):
            glances.append(glance)
            self.progress(f"Sorting {pile.name}", len(glances), len(pile.entries))
        games, piles = games_among(glances, agreed), []
        for game in games:
            entries = tuple(pile.entries[number] for number in game.numbers)
            one = replace(
                pile, entries=entries, ordered_by="ink" if game.reordered else pile.ordered_by, is_settled=True
            )
            if len(games) > 1:  # named for its map, which stays the same when other games are added to the pile
                first = entries[0].name if entries[0].page is not None else stem_of(entries[0].name)
                one = replace(one, name=f"{pile.name} ({first.removeprefix(f'{pile.name} ')})", shares_home=True)
            piles.append(one)
        return piles

    def read(self, pile: Pile) -> Game | list[Pile]:
        """While the page agrees with the order claimed, each photo is decoded and read just once."""
        if pile.is_video:
            return self._watched(pile)
        game = self._new_game(pile if pile.is_settled else in_claimed_order(pile))
        if not pile.is_settled:
            if len(pile.entries) <= MANY_PHOTOS and read_while_ink_grows(game.match, self._readings(game)):
                return replace(game, pile=replace(game.pile, is_settled=True))
            done = len(game.match.readings)
            if len(piles := self.sorted(game.pile, max(0, done - 1))) > 1:
                return piles
            if piles[0].entries[:done] != game.pile.entries[:done]:
                is_same_map = piles[0].entries[0] == game.pile.entries[0]
                game = self._new_game(piles[0])
                game.match.hints = self.hints if is_same_map else replace(self.hints, corners_px=None)
            game.pile = piles[0]
        for _ in self._readings(game):
            pass
        return game


def in_claimed_order(pile: Pile) -> Pile:
    """By capture time if the photos have it, unless someone chose the order."""
    entries: dict[Source, Entry] = {entry.source(): entry for entry in pile.entries}
    if pile.ordered_by != "name" or (timed := by_capture_time([*entries])) is None:
        return pile
    return replace(pile, entries=tuple(entries[source] for source in timed), ordered_by="time")
