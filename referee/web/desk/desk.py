"""All that an organiser can do. Each change is on disk before it is answered."""

import secrets
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace as changed

from referee.batch.pairing import next_round
from referee.batch.scoring import record_of, write_notes
from referee.io.desk_file import DeskFile, Round, System, read_desk, write_desk
from referee.io.folders import folded, natural_key
from referee.io.in_use import Place
from referee.io.kept import set_corrections
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.record import Correction
from referee.report.account import counted
from referee.report.corrections import effect_of, told
from referee.report.standings import Standing, standings
from referee.web.desk import arranging
from referee.web.desk.keys import Keys
from referee.web.desk.library import REQUEST, Library
from referee.web.desk.listed import Listed
from referee.web.desk.queue import queue_of
from referee.web.desk.tables import MOST_TABLES, Table
from referee.web.game import LiveGame
from referee.web.snapshot import Snapshot

Decide = Callable[[Snapshot], Correction]
LONGEST_NAME = 60


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.file, self.place = folder, read_desk(folder), Place(folder)
        self.tables: dict[int, Table] = {}
        self.unopened: dict[int, str] = {}  # the other tables of the round, each with the reason
        self.library = Library(folder, lambda: {table.folder for table in self.tables.values()})
        self.undos: list[tuple[str, Callable[[], object]]] = []  # what each would take back, and how
        self.is_closed = False
        self._changing = threading.RLock()
        self.change_file(id=self.file.id or secrets.token_hex(8))
        self.keys = Keys(folder, self.file.id)
        self._open_tables()

    def resume(self) -> None:
        for table in self.tables.values():
            with suppress(BadRequest):  # its own page will say why
                table.session.resume()

    def close(self) -> None:
        self.is_closed = True
        self.library.close()
        for table in self.tables.values():
            table.session.close()

    @property
    def games(self) -> list[Listed]:
        playing = {game.id: game for table in self.tables.values() if (game := table.listed())}
        return sorted((self.library.games | playing).values(), key=lambda game: natural_key(game.name))

    def game(self, game_id: str) -> Listed:
        if found := next((game for game in self.games if game.id == game_id), None):
            return found
        raise BadRequest("That game is no longer here.")

    def standings(self) -> list[Standing]:
        return standings([game.summary for game in self.games], [*self.file.unplayed()])

    def change_file(self, **changes: Any) -> None:
        with self._changing:
            write_desk(self.folder, file := changed(self.file, **changes))
            self.file = file

    def undo(self, label: str) -> str:
        with self._changing:
            if not self.undos or self.undos[-1][0] != label:
                raise BadRequest("Something has just changed. Look again before you take anything back.")
            self.undos[-1][1]()
            self.undos.pop()  # only now, so that one that fails can be tried again
            return f"Took back {label}."

    # One game

    def _store(self, game_id: str, write: Callable[[Listed], object]) -> None:
        """While nothing else is changing that game; then it is ruled again."""

        def at_the_table(live: LiveGame) -> None:
            write(self.game(game_id))
            live.read_again()

        if (game := self.game(game_id)).table:
            self.tables[game.table].session.act(at_the_table)
            return
        with self.library.changing:
            write(game)
            self.library.rule_again(game.game.pile.home)

    def _set_correction(self, game_id: str, correction: Correction, is_kept: bool) -> None:
        self._store(game_id, lambda game: set_corrections(game.game.pile, [correction], hold=is_kept))

    def correct(self, game_id: str, decide: Decide) -> str:
        with self._changing:
            game = self.game(game_id)
            correction, before = decide(game.snapshot), game.snapshot.record
            said = effect_of(correction, before, after := record_of(game.game, REQUEST, more=(correction,)))
            self._set_correction(game_id, correction, True)
            if correction not in before.corrections:
                label = f"“{told(after, correction).words}” in {game.name}"
                self.undos.append((label, partial(self._set_correction, game_id, correction, False)))
            return said or f"{game.name}: {self.game(game_id).summary.result}."

    def take_back(self, game_id: str, decide: Decide) -> str:
        with self._changing:
            game = self.game(game_id)
            words = told(game.snapshot.record, correction := decide(game.snapshot)).words
            self._set_correction(game_id, correction, False)
            self.undos.append((f"removing “{words}”", partial(self._set_correction, game_id, correction, True)))
            return f"Took back “{words}”."

    def _note(self, game_id: str, **changes: Any) -> None:
        self._store(game_id, lambda game: write_notes(game.game, changed(game.notes, **changes)))

    def name_side(self, game_id: str, side: str, name: str) -> str:
        with self._changing:
            game = self.game(game_id)
            if game.summary.side(side) is None:
                raise BadRequest("There is no such side.")
            self._note(game_id, side_names=game.notes.side_names | {side: name})
            return ""

    def accept(self, game_id: str, key: str) -> str:
        """The referee's guess at one item of the queue. If that has just gone, there is nothing to do."""
        with self._changing:
            game = self.game(game_id)
            if not (item := next((i for i in queue_of(self.games) if (i.game, i.key) == (game_id, key)), None)):
                return ""
            if winner := item.winner:
                return self.correct(game_id, lambda now: now.correcting.ending(winner))
            if item.kind in ("no game", "twice"):
                return self.move(game_id, arranging.Move(tuple(arranging.photos_of(game, self.folder)), arranging.OUT))
            self._note(game_id, accepted=(*game.notes.accepted, key))
            label = f"“{item.accept}” in {game.name}"
            self.undos.append((label, partial(self._note, game_id, accepted=game.notes.accepted)))
            return ""

    def call_time(self, at_the_tables: bool) -> str:
        """On the games of this round, or on all the others."""
        with self._changing, self._as_one("calling time"):
            games = [g for g in self.games if g.summary.status == "unfinished" and bool(g.table) == at_the_tables]
            for game in games:
                self.correct(game.id, lambda now: now.correcting.ending("time"))
            return f"Time is called on {counted(len(games), 'game')}."

    @contextmanager
    def _as_one(self, label: str) -> Iterator[None]:
        """What is done meanwhile is undone together."""
        start = len(self.undos)
        try:
            yield
        finally:
            if steps := self.undos[start:]:
                self.undos[start:] = [(label, lambda: [undo() for _, undo in reversed(steps)])]

    # Photos

    def _arrange(self, file: DeskFile, label: str | None = None) -> None:
        before = self.file
        self.change_file(arranged=file.arranged, left_out=file.left_out)
        if label:
            self.undos.append((label, partial(self._arrange, before)))
        self.library.forget(lambda game: set(arranging.photos_of(game, self.folder)) <= set(file.left_out))
        self.library.look_again()

    def move(self, game_id: str, move: arranging.Move) -> str:
        with self._changing, self.library.changing:
            game = self.game(game_id)
            what = f"{'leaving out' if move.to == arranging.OUT else 'moving'} {counted(len(move.photos), 'photo')}"
            self._arrange(arranging.moved(self.file, self.games, game, move, self.folder), f"{what} of {game.name}")
            return "Left out. The file itself is kept." if move.to == arranging.OUT else ""

    def put_back(self, photo: str) -> str:
        with self._changing:
            self._arrange(arranging.put_back(self.file, photo), f"putting back {photo}")
            return ""

    # Rounds

    def set_rules(self, rules: HouseRules) -> None:
        """For the tables now playing, and every game that has no rules of its own."""
        with self._changing:
            self.change_file(house_rules=rules)
            for table in self.tables.values():
                table.session.act(lambda game: game.change_settings(house_rules=rules))
            self.library.look_again()

    def set_players(self, names: Sequence[str], system: System) -> str:
        if len(names) > 2 * MOST_TABLES + 1:
            raise BadRequest(
                f"That is {len(names)} players. The limit is {2 * MOST_TABLES + 1}, at {MOST_TABLES} tables."
            )
        if long := next((name for name in names if len(name) > LONGEST_NAME), None):
            raise BadRequest(f"“{long[:20]}…” is too long for a name. Put each player on a line of their own.")
        counts = Counter(map(folded, names))
        if twice := next((name for name in names if counts[folded(name)] > 1), None):
            raise BadRequest(f"{twice} is listed twice. Add an initial to tell the two apart.")
        self.change_file(players=tuple(names), system=system)
        return f"{counted(len(names), 'player')}."

    @property
    def has_round_begun(self) -> bool:
        return bool(self.unopened) or any(
            table.pairing.walkover or table.session.game.now.readings or not table.session.is_resumed
            for table in self.tables.values()
        )

    def pair(self, after: int) -> str:
        """The round that follows number `after`. A round in which nobody has begun is paired afresh instead."""
        with self._changing:
            if after != len(self.file.rounds):
                raise BadRequest("That round has just been paired.")
            if len(self.file.players) < 2:
                raise BadRequest("List at least two players first.")
            if self.library.busy and self.file.system == "swiss":
                raise BadRequest("Games are still being read, and the pairing depends on them. Try again in a moment.")
            self.resume()
            earlier = self.file.rounds[: None if self.has_round_begun else -1]
            counted_so_far = standings(
                [g.summary for g in self.games], [*changed(self.file, rounds=earlier).unplayed()]
            )
            points = {folded(row.player): row.points for row in counted_so_far}
            self._begin_round((*earlier, next_round(self.file.players, earlier, self.file.system, points)))
            self.resume()
            return f"Round {len(self.file.rounds)} is paired."

    def _begin_round(self, rounds: tuple[Round, ...]) -> None:
        """The round is stored only once all its tables are there, so a full disk leaves the last one going on."""
        old, file = self.tables, changed(self.file, rounds=rounds)
        self.keys.cut_for(range(1, len(file.pairings) + 1))
        new = {number: Table(self.folder, file, number, pairing) for number, pairing in enumerate(file.pairings, 1)}
        self.change_file(rounds=rounds)
        with self.library.changing:
            for game in filter(None, (table.listed() for table in old.values())):
                with suppress(BadRequest):  # looking again will say why
                    self.library.take_over(game)
            self.tables, self.unopened = new, {}
            self.library.look_again()
        for table in old.values():
            table.session.close()

    def _open_tables(self) -> None:
        """Those of the stored round that are not open yet. A damaged file costs only its own table."""
        tables, unopened = dict(self.tables), {}
        self.keys.cut_for(range(1, len(self.file.pairings) + 1))
        for number, pairing in enumerate(self.file.pairings, 1):
            try:
                tables[number] = tables.get(number) or Table(self.folder, self.file, number, pairing)
            except BadRequest as error:
                unopened[number] = str(error)
        self.tables, self.unopened = tables, unopened

    def look_again(self) -> None:
        with self._changing:
            self._open_tables()
            self.resume()
            self.library.look_again()

    def give_walkover(self, number: int, winner: str | None) -> str:
        """To a player whose opponent is not there; None takes it back."""
        with self._changing:
            if (table := self.tables.get(number)) is None or winner not in (None, *table.pairing.players):
                raise BadRequest("Those players are not at that table now.")
            if winner and table.session.game.now.readings:
                raise BadRequest("That table has begun its game. Open the game to name its winner.")
            *earlier, last = self.file.rounds
            pairing = changed(table.pairing, walkover=winner)
            pairings = tuple(pairing if place == number else other for place, other in enumerate(last.tables, 1))
            self.change_file(rounds=(*earlier, changed(last, tables=pairings)))
            table.pairing = pairing
            return ""
