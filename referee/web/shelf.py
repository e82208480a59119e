"""The folder in which a table keeps its games."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from referee.io import store
from referee.model.errors import BadRequest

REOPENED = ".reopened"  # names the game in play, while that is not the newest


def home_of(folder: Path) -> Path:
    """Where new games go: in the folder, or beside it if it is itself a game."""
    return folder.resolve().parent if (folder / store.LIVE).exists() else folder


@contextmanager
def sole_use_of_games(folder: Path) -> Iterator[None]:
    """Locks the folder that games are kept in, and the true home of any game that is only linked into it."""
    with ExitStack() as held:
        held.enter_context(store.sole_use_of(home := home_of(folder)))
        for other in {game.resolve().parent for game in Shelf(home).games()} - {home.resolve()}:
            held.enter_context(store.sole_use_of(other))
        yield


@dataclass(frozen=True)
class Shelf:
    home: Path

    def _numbered(self) -> dict[int, Path]:
        found = ((re.fullmatch(r"game-(\d+)", path.name), path) for path in self.home.iterdir())
        return {int(name[1]): path for name, path in found if name}

    def games(self) -> list[Path]:
        """Oldest first."""
        return [path for _, path in sorted(self._numbered().items()) if (path / store.LIVE).exists()]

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
            store.write_atomically(self.home / REOPENED, game.name.encode())
        else:
            (self.home / REOPENED).unlink(missing_ok=True)

    def next_game(self) -> Path:
        return self.home / f"game-{max(self._numbered(), default=0) + 1:03}"
