"""A desk's file, games and tables, and the ways in which they are changed."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace as changed

from referee.io.desk_file import DeskFile, read_desk, write_desk
from referee.io.folders import natural_key
from referee.io.in_use import Place
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.web.desk.changes import Fields, Note, SetFields
from referee.web.desk.edits import Edits
from referee.web.desk.keys import Keys
from referee.web.desk.library import Library
from referee.web.desk.listed import Listed
from referee.web.desk.tables import Table
from referee.web.game import LiveGame
from referee.web.undoing import Outdated


class Desk:
    """Each change is on disk before it is answered. Whoever makes one holds `changing`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file, self.place = folder, read_desk(folder), Place(folder)
        self.tables: dict[int, Table] = {}
        self.unopened: dict[int, str] = {}  # the other tables of the round, each with the reason
        self.library = Library(folder, lambda: {table.folder for table in self.tables.values()})
        self.edits, self.changing, self.is_closed = Edits(self), threading.RLock(), False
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
    def is_behind(self) -> bool:
        return any(table.session.is_behind for table in self.tables.values()) or bool(self.library.homes_behind())

    def catch_up(self) -> None:
        """With what `referee correct` has stored."""
        for table in self.tables.values():
            table.session.caught_up()
        self.library.rule_those_behind()

    @property
    def games(self) -> list[Listed]:
        playing = {game.id: game for table in self.tables.values() if (game := table.listed())}
        return sorted((self.library.games | playing).values(), key=lambda game: natural_key(game.name))

    def game(self, game_id: str) -> Listed:
        if found := next((game for game in self.games if game.id == game_id), None):
            return found
        raise Outdated("That game is no longer here.")

    @property
    def has_round_begun(self) -> bool:
        return bool(self.unopened) or any(table.has_begun for table in self.tables.values())

    # Changes

    def change_file(self, **changes: Any) -> None:
        write_desk(self.folder, file := changed(self.file, **changes))
        self.file = file

    def change_file_and_seats(self, **changes: Any) -> None:
        self.change_file(**changes)
        for number, table in self.tables.items():
            table.game.pairing = self.file.pairings[number - 1]

    def setting(self, **fields: Any) -> SetFields:
        new = {name: value for name, value in fields.items() if value != getattr(self.file, name)}
        return SetFields(Fields(**{name: getattr(self.file, name) for name in new}), Fields(**new))

    @staticmethod
    def noting(game: Listed, **fields: Any) -> Note:
        return Note(game.id, game.notes, changed(game.notes, **fields))

    def store_with(self, game_id: str, write: Callable[[Listed], object]) -> None:
        """While nothing else is changing that game; then it is ruled again."""

        def at_the_table(live: LiveGame) -> None:
            write(self.game(game_id))
            live.read_again()

        if all(game.id != game_id for game in self.games):  # just after a start, it may not have been read yet
            self.resume()
            self.library.wait_until_read()
        if (game := self.game(game_id)).table:
            self.tables[game.table].session.act(at_the_table)
            return
        with self.library.changing:
            write(self.game(game_id))
            self.library.rule_again(game.game.pile.home)

    def set_rules(self, rules: HouseRules) -> None:
        """For the tables now playing, and every game that has no rules of its own."""
        self.change_file(house_rules=rules)
        for table in self.tables.values():
            table.session.act(lambda game: game.change_settings(house_rules=rules))
        self.library.look_again()

    # Tables

    def seat(self, file: DeskFile, keep_games: bool = True) -> None:
        """Its round is stored only once all its tables are there, so a full disk leaves the last one going on."""
        old = self.tables
        self.keys.cut_for(range(1, len(file.pairings) + 1))
        new = {number: Table(self.folder, file, number, pairing) for number, pairing in enumerate(file.pairings, 1)}
        with self.library.changing:  # first: while it waited, pages would show the new round and reach the old tables
            clock = self.file.clock.reset()
            self.change_file(rounds=file.rounds, is_between_rounds=file.is_between_rounds, clock=clock)
            for game in filter(None, (table.listed() for table in old.values() if keep_games)):
                with suppress(BadRequest):  # looking again will say why
                    self.library.take_over(game)
            self.tables, self.unopened = new, {}
            self.library.look_again()
        for table in old.values():
            table.session.close()
        self.resume()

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
        self._open_tables()
        self.resume()
        self.library.look_again()
