"""Which photos make a game, and in what order. Marks are rubbed out in this game, so ink says nothing of order."""

from collections.abc import Sequence
from pathlib import Path

from referee.errors import BadRequest
from referee.photos.folders import photos_in
from referee.photos.source import Source, as_source, printable
from referee.sequence.order import by_capture_time


def games_in(paths: Sequence[Path]) -> list[tuple[str, list[Source]]]:
    """Each folder is a game; the files named are one more."""
    games = []
    for folder in filter(Path.is_dir, paths):
        if not (sources := [as_source(path) for path in photos_in(folder)]):
            raise BadRequest(f"{folder}: there are no photos in this folder.")
        games.append((printable(folder.resolve().name), by_capture_time(sources) or sources))
    files = [as_source(path) for path in paths if not path.is_dir()]
    return [*games, ("", files)] if files else games
