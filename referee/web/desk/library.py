"""The games in the desk's folder, found and read as `referee score` finds and reads them."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from msgspec.structs import replace as changed

from referee.batch.scoring import (
    Request,
    corrections_of,
    failed,
    notes_of,
    read_pile,
    record_of,
    rules_of,
    with_settings,
    write_notes,
)
from referee.io import store
from referee.io.formats import capture_time
from referee.io.in_use import Place
from referee.io.piles import NoPhotos, Pile
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.reading import remembered
from referee.reading.joining import games_in
from referee.reading.reader import Game, Reader
from referee.vision.see import Sight
from referee.web.desk.listed import Listed, listed
from referee.web.fingerprint import key_of

REQUEST = Request(use_cache=True)
LOOK_AT_DISK_S = 1.0  # for folders that have been renamed
PATIENCE_S = 3.0
log = logging.getLogger(__name__)


def _without_pictures(game: Game, photos: int | None = None) -> Game:
    """A sheet's pictures are needed only to read its next photo, and a term's worth would fill the memory."""
    match = Match(game.match.hints, name=game.pile.name)
    for source, reading in [*zip(game.match.sources, game.match.readings, strict=True)][:photos]:
        match.keep(Sight(source, reading))
    return replace(game, match=match)


def _day_of(game: Game) -> date:
    """When its last photo was taken or, if that does not say, stored."""
    last, content = game.pile.entries[-1], None
    with suppress(UnusablePhoto):
        content = last.source().content()
    taken = capture_time(content) if isinstance(content, bytes) else None
    return (taken or datetime.fromtimestamp(last.file.path.stat().st_mtime)).date()


def _dated_notes(game: Game) -> store.GameNotes:
    """A game counts for someone once it is named, and from then on it keeps its day."""
    if (notes := notes_of(game)).side_names and notes.day is None:
        notes = changed(notes, day=_day_of(game))
        with store.if_there_is_room():
            write_notes(game, notes)
    return notes


def _settled_key(pile: Pile) -> str:
    return remembered.key_of(*with_settings(replace(pile, is_settled=True), REQUEST))


def _unscored(pile: Pile, error: Exception) -> Listed:
    return listed(Game(pile, Match()), failed(pile, error), store.GameNotes())


class Library:
    def __init__(self, folder: Path, in_play: Callable[[], Collection[Path]]) -> None:
        """The folders that are `in_play` are left to their tables."""
        self._folder, self._place, self._in_play = folder, Place(folder), in_play
        self.games: dict[str, Listed] = {}  # by id; replaced whole, so that it can be read at any time
        self.busy: str | None = "Looking for games"
        self.problem: str | None = None
        self.changing = threading.RLock()
        self._wanted, self._is_closed = threading.Event(), False
        self._read_as: dict[str, str] = {}  # by id: the key of the files that it was read from
        self._settled_as: dict[str, str] = {}  # the same, in their playing order
        self._ruled_by: dict[str, object] = {}
        self._stamps: dict[Path, object] = {}
        self._wanted.set()

    def look_again(self) -> None:
        with self.changing:
            self._wanted.set()
            self.busy = self.busy or "Looking for games"

    def wait_until_read(self) -> None:
        """For what depends on every game. A look that finds nothing new is soon over."""
        deadline_s = time.monotonic() + PATIENCE_S
        while self.busy:
            if time.monotonic() > deadline_s:
                raise BadRequest("Games are still being read, and this depends on them. Try again in a moment.")
            time.sleep(PATIENCE_S / 100)

    def close(self) -> None:
        self._is_closed = True

    def keep_up(self) -> None:
        """Until it is closed."""
        while not self._is_closed:
            if self._place.problem:
                time.sleep(LOOK_AT_DISK_S)
            else:
                self._wanted.wait(LOOK_AT_DISK_S)
            self.catch_up()

    def catch_up(self) -> None:
        if self._place.problem:  # the games stay as they were, rather than lose their names and corrections
            self._wanted.set()  # for when it is back
            return
        if self.problem is None and not all(game.game.pile.home.exists() for game in self.games.values()):
            self.look_again()
        while self._wanted.is_set() and not self._is_closed:
            self._wanted.clear()
            try:
                self._scan()
                self.problem = None
            except Exception as error:
                self.problem = str(error)
                if not isinstance(error, BadRequest):
                    log.exception("The folder could not be read.")
        with self.changing:
            self.busy = self.busy if self._wanted.is_set() else None

    def homes_behind(self) -> dict[Path, object]:
        """Those whose corrections have been replaced since their games were ruled on."""
        homes = set() if self._place.problem else {game.game.pile.home for game in self.games.values()}
        stamps = {home: store.corrections_stamp(home) for home in homes}
        return {home: stamp for home, stamp in stamps.items() if stamp != self._stamps.get(home) and home.exists()}

    def rule_those_behind(self) -> None:
        with self.changing:
            for home, stamp in self.homes_behind().items():
                self._stamps[home] = stamp
                self.rule_again(home)

    def _progress(self, doing: str, done: float, total: float) -> None:
        self.busy = f"{doing}: {done / total:.0%}" if total else doing

    def _scan(self) -> None:
        try:
            piles = games_in([self._folder], progress=self._progress)
        except NoPhotos:
            piles = []
        waiting, found = deque(pile for pile in piles if pile.home not in self._in_play()), set[str]()
        while waiting and not self._is_closed:
            pile = waiting.popleft()
            self.busy = f"Reading game {len(found) + 1} of {len(found) + 1 + len(waiting)}"
            if parts := self._read(pile):
                waiting.extendleft(reversed(parts))
            else:
                found.add(key_of(pile.name))
        with self.changing:
            if not self._wanted.is_set():  # or a game that has just left its table might be missed
                self.games = {key: game for key, game in self.games.items() if key in found}

    def _is_start_of(self, pile: Pile, known: Listed) -> bool:
        """A photo is read against those before it, so leaving out the last ones changes no reading."""
        read = known.game
        is_start = pile.is_settled and pile.entries == read.pile.entries[: len(pile.entries)]
        is_whole = len(read.match.readings) == len(read.pile.entries) and not read.has_fault
        return is_start and is_whole and self._settled_as.get(known.id) == _settled_key(read.pile)

    def _read(self, pile: Pile) -> list[Pile]:
        """Its games, if it turns out to hold several. What goes wrong with one game costs only that one."""
        game_id = key_of(pile.name)
        try:
            key = remembered.key_of(*with_settings(pile, REQUEST))
            if (known := self.games.get(game_id)) and self._read_as.get(game_id) == key:
                read = known.game.pile
                ordered_by = pile.ordered_by if pile.is_settled else read.ordered_by
                game = replace(known.game, pile=replace(pile, entries=read.entries, ordered_by=ordered_by))
            elif known and self._is_start_of(pile, known):
                game = replace(_without_pictures(known.game, len(pile.entries)), pile=pile)
                remembered.remember(key, pile, game)
                self._ruled_by.pop(game_id, None)
            elif isinstance(found := read_pile(pile, REQUEST, Reader(progress=self._progress)), list):
                return found
            else:
                game = _without_pictures(found)
                self._ruled_by.pop(game_id, None)
            self._read_as[game_id], self._settled_as[game_id] = key, _settled_key(game.pile)
            self._rule(game)
        except Exception as error:
            self._read_as.pop(game_id, None)
            self._put(_unscored(pile, error))
        return []

    def _put(self, game: Listed) -> None:
        with self.changing:
            self.games = self.games | {game.id: game}

    def _rule(self, game: Game) -> None:
        with self.changing:
            game_id, notes = key_of(game.pile.name), _dated_notes(game)
            given = game.pile, notes, corrections_of(game), rules_of(game.pile, REQUEST)
            if self._ruled_by.get(game_id) != given or game_id not in self.games:
                self._put(listed(game, record_of(game, REQUEST), notes))
                self._ruled_by[game_id] = given

    def rule_again(self, home: Path) -> None:
        """Those of its games whose corrections or names have changed."""
        with self.changing:
            for known in [game for game in self.games.values() if game.game.pile.home == home]:
                try:
                    if not known.game.match.readings:
                        continue
                    self._rule(known.game)
                except Exception as error:
                    self._read_as.pop(known.id, None)
                    self._put(_unscored(known.game.pile, error))

    def forget(self, is_gone: Callable[[Listed], bool]) -> None:
        with self.changing:
            self.games = {key: game for key, game in self.games.items() if not is_gone(game)}

    def take_over(self, known: Listed) -> None:
        """From its table. Its readings go into the cache, so that its photos need not be read again."""
        game = _without_pictures(known.game)
        pile, *_ = games_in([game.pile.home])  # other files may lie among its photos
        pile, hints = with_settings(replace(pile, name=known.name, paper_mm=game.match.hints.paper_mm), REQUEST)
        if len(pile.entries) == len(game.match.readings):
            remembered.remember(remembered.key_of(pile, hints), pile, game := replace(game, pile=pile))
        self._put(listed(game, known.snapshot.record, known.notes))
