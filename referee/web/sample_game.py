"""The game that the first screen offers to show. It is read like any other, when first asked for."""

import threading
from functools import cache
from importlib import resources

from referee.io.source import Source
from referee.match import Match
from referee.reading.ahead import read_ahead
from referee.web.snapshot import Snapshot

PLAYERS = {"open": "Zoe", "filled": "Sam"}  # made up, as the game is

_one_at_a_time = threading.Lock()


@cache
def _read() -> Snapshot:
    files = sorted(resources.files("referee.web").joinpath("sample").iterdir(), key=lambda file: file.name)
    match = Match(name="A sample game")
    for _ in read_ahead(match, [Source(file.name, file.read_bytes) for file in files]):
        pass
    return Snapshot(match.record(side_names=PLAYERS), match)


def sample_game() -> Snapshot:
    with _one_at_a_time:
        return _read()
