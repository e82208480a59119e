"""The folder in which a table keeps its games."""

import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from referee.io import store
from referee.io.in_use import folders_under, sole_use_of
from referee.model.errors import BadRequest

REOPENED = ".reopened"  # names the game in play, while that is not the newest
SETTLED = ".settled"  # hidden, so that `referee score` takes its photos for no game


def home_of(folder: Path) -> Path:
    """Where new games go: in the folder, or beside it if it is itself a game."""
    return folder.resolve().parent if (folder / store.LIVE).exists() else folder


def sole_use_of_games(folder: Path) -> AbstractContextManager[None]:
    store.make_folder(home := home_of(folder))
    kept = {folder, home / SETTLED, *Shelf(home).games()} - {home}
    return sole_use_of(home, (inner for top in kept for inner in folders_under(top)))


def numbered_games(home: Path) -> dict[int, Path]:
    found = ((re.fullmatch(r"game-(\d+)", path.name), path) for path in home.iterdir())
    return {int(name[1]): path for name, path in found if name}


@dataclass(frozen=True)
class Shelf:
    home: Path

    def games(self) -> list[Path]:
        """Oldest first."""
        return [path for _, path in sorted(numbered_games(self.home).items()) if (path / store.LIVE).exists()]

    def called(self, name: str) -> Path:
        if found := next((game for game in self.games() if game.name == name), None):
            return found
        raise BadRequest("There is no such game.")

    def in_play(self) -> Path | None:
        with suppress(OSError, BadRequest):
            return self.called((self.home / REOPENED).read_text(errors="replace"))
        return next(reversed(self.games()), None)

    def put_in_play(self, game: Path) -> None:
        if game in self.games()[:-1]:
            store.write_file(self.home / REOPENED, game.name.encode())
        else:
            (self.home / REOPENED).unlink(missing_ok=True)

    def next_game(self) -> Path:
        return self.home / f"game-{max(numbered_games(self.home), default=0) + 1:03}"
