"""The folder of TANK! games. Each game has a folder, with its `game.json` and, if it is on paper, its photos."""

import threading
from collections.abc import Callable
from pathlib import Path

from referee.grid.paper_game import PaperGame
from referee.grid.screen_game import ScreenGame
from referee.io import store
from referee.model.errors import BadRequest
from referee.web.shelf import numbered_games

Game = ScreenGame | PaperGame
GAME_FILE = "game.json"


class Kept(store.Versioned, frozen=True, kw_only=True):
    game: Game | None = None


class GridShelf:
    """The files are the only state, so a restart loses nothing."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._one_writer = threading.Lock()

    def folder(self, number: int) -> Path:
        return self._home / f"game-{number:03}"

    def numbers(self) -> list[int]:
        return [*numbered_games(self._home)] if self._home.is_dir() else []

    def last_played(self) -> list[tuple[int, float]]:
        """Each game's number and time, the latest first."""
        files = ((number, self.folder(number) / GAME_FILE) for number in self.numbers())
        times = ((number, file.stat().st_mtime) for number, file in files if file.is_file())
        return sorted(times, key=lambda game: game[::-1], reverse=True)

    def read(self, number: int) -> Game:
        if (game := store.read(self.folder(number) / GAME_FILE, Kept).game) is None:
            raise BadRequest("That game is not here any more.")
        return game

    def add(self, game: Game) -> int:
        with self._one_writer:
            store.make_folder(folder := self.folder(number := max(self.numbers(), default=0) + 1))
            store.write(folder / GAME_FILE, Kept(game=game))
            return number

    def change(self, number: int, change: Callable[[Game], Game]) -> Game:
        """A photo that leaves the game is put aside, not deleted."""
        with self._one_writer:
            folder, before = self.folder(number), self.read(number)
            if (game := change(before)) != before:
                store.write(folder / GAME_FILE, Kept(game=game))
            for name in _photos_of(before) - _photos_of(game):
                if (photo := folder / Path(name).name).is_file():
                    store.take_back(photo)
            return game


def _photos_of(game: Game) -> set[str]:
    return {photo.file for photo in game.photos} if isinstance(game, PaperGame) else set()
