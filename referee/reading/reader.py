"""A pile in; its game read in the right order, or else the several games that it turns out to hold."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from referee.io.folders import stem_of
from referee.io.kinds import LONGEST_LIVE_PHOTO_S, film_length_s
from referee.io.piles import Entry, Pile
from referee.io.source import Source
from referee.match import Match
from referee.model.progress import Progress, silently
from referee.model.shapes import Reading
from referee.reading.ahead import measuring_in, read_ahead
from referee.runtime import cores
from referee.runtime.second_process import SecondProcess
from referee.sorting.order import by_capture_time, read_while_ink_grows
from referee.vision.framing import Hints
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.see import Sight

if TYPE_CHECKING:
    from referee.sorting.ink_map import InkMap

MANY_PHOTOS = 60  # more than one game has, so they are sorted on every core
MOST_THREADS = 4  # each holds a decoded photo

InkMapper = Callable[[Sequence[Entry], Hints], Iterable["InkMap | None"]]


def fault_in(what: str, error: BaseException) -> str:
    return f"The referee failed on this {what} ({type(error).__name__}: {error}). That is a fault in the referee."


def ink_map_or_none(hints: Hints, entry: Entry) -> "InkMap | None":
    from referee.sorting.ink_map import ink_map_of

    try:
        return ink_map_of(entry.source(), hints)
    except Exception:  # reading the photo meets the same fault, and reports it
        return None


def _ink_maps_in_threads(entries: Sequence[Entry], hints: Hints) -> Iterator["InkMap | None"]:
    with ThreadPoolExecutor(min(cores.threads(), MOST_THREADS)) as threads:
        yield from threads.map(partial(ink_map_or_none, hints), entries)


def _jpeg_of(source: Source, reading: Reading) -> bytes | None:
    return None if reading.problem else bytes(source.content())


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
    ink_mapper: InkMapper = _ink_maps_in_threads
    stage_viewer: Callable[[int, Flat, Layers], None] | None = None  # also told the photo's number
    second: SecondProcess | None = None

    def _new_game(self, pile: Pile, hints: Hints) -> Game:
        viewer = self.stage_viewer
        numbered = None if viewer is None else lambda flat, layers: viewer(len(game.match.readings), flat, layers)
        game: Game = Game(pile, Match(hints, name=pile.name, stage_viewer=numbered))
        return game

    def _sights(self, game: Game) -> Iterator[Sight]:
        """Of the photos not yet read. Whatever goes wrong with one of them costs only that one."""
        match, sources = game.match, [entry.source() for entry in game.pile.entries]
        while len(match.readings) < len(sources):
            try:
                for sight in read_ahead(match, sources[len(match.readings) :], self.second):
                    self.progress(f"Reading {game.pile.name}", len(match.readings), len(sources))
                    yield sight
            except Exception as error:
                game.has_fault = True
                match.add_problem(sources[len(match.readings)], fault_in("photo", error))

    def _watched(self, pile: Pile, film: Entry) -> Game:
        """The film alone as a game, whose entries are the frames that count."""
        from referee.watching.video import read_video

        game = self._new_game(pile, self.hints)
        with measuring_in(self.second) as measure:
            read_video(film.file, film.name, game.match, self.progress, measure)
        frames = (
            replace(film, is_film=False, time_s=seen.time_s, problem=seen.problem, frame=_jpeg_of(source, seen))
            for source, seen in zip(game.match.sources, game.match.readings, strict=True)
        )
        return Game(replace(pile, entries=tuple(frames), is_settled=True), game.match)

    def without_films(self, pile: Pile) -> Pile:
        """The pile, with each film's frames in its place."""
        entries = list[Entry]()
        for entry in pile.entries:
            frames = self._watched(pile, entry).pile.entries if entry.is_film else (entry,)
            # The moment of film that is taken with a photo is often shaken, and nothing is lost with it.
            is_moment = entry.is_film and (film_length_s(entry.file) or math.inf) <= LONGEST_LIVE_PHOTO_S
            entries += [frame for frame in frames if not (is_moment and pile.is_loose and frame.problem)]
        return replace(pile, entries=tuple(entries))

    def sorted(self, pile: Pile, agreed: int = 0) -> list[Pile]:
        """The games in a pile, by their ink."""
        from referee.sorting.split import games_among

        ink_maps = []
        for ink_map in self.ink_mapper(pile.entries, replace(self.hints, corners_px=None)):
            ink_maps.append(ink_map)
            self.progress(f"Sorting {pile.name}", len(ink_maps), len(pile.entries))
        games, piles = games_among(ink_maps, agreed), []
        for game in games:
            entries = tuple(pile.entries[number] for number in game.numbers)
            one = replace(
                pile, entries=entries, ordered_by="ink" if game.reordered else pile.ordered_by, is_settled=True
            )
            if len(games) > 1:  # named for its map, which stays the same when other games are added to the pile
                shown = next((pile.entries[number] for number in game.numbers if ink_maps[number]), entries[0])
                first = shown.name if shown.page is not None else stem_of(shown.name)
                one = replace(one.as_a_part(), name=f"{pile.name} ({first.removeprefix(f'{pile.name} ')})")
            piles.append(one)
        return piles

    def read(self, pile: Pile) -> Game | list[Pile]:
        """While the page agrees with the order claimed, each photo is decoded and read just once."""
        if len(pile.entries) == 1 and pile.entries[0].is_film:
            return self._watched(pile, pile.entries[0])
        pile = self.without_films(pile)
        game = self._new_game(pile if pile.is_settled else in_claimed_order(pile), self.hints)
        if not pile.is_settled:
            if read_while_ink_grows(self._sights(game)):
                return replace(game, pile=replace(game.pile, is_settled=True))
            done = len(game.match.readings)
            if len(piles := self.sorted(game.pile, max(0, done - 1))) > 1:
                return piles
            if piles[0].entries[:done] != game.pile.entries[:done]:
                is_same_map = piles[0].entries[0] == game.pile.entries[0]
                game = self._new_game(piles[0], self.hints if is_same_map else replace(self.hints, corners_px=None))
            game.pile = piles[0]
        for _ in self._sights(game):
            pass
        return game


def in_claimed_order(pile: Pile) -> Pile:
    """By capture time if the photos have it, unless someone chose the order."""
    entries: dict[Source, Entry] = {entry.source(): entry for entry in pile.entries}
    if pile.ordered_by != "name" or (timed := by_capture_time([*entries])) is None:
        return pile
    return replace(pile, entries=tuple(entries[source] for source in timed), ordered_by="time")
