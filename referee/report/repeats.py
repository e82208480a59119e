"""Sheets that were brought in for a table which already has its result."""

from collections.abc import Iterator, Sequence
from datetime import date

from referee.io.desk_file import DeskFile, game_name, round_of
from referee.io.folders import folded, natural_key
from referee.report.summary import GameSummary

LATEST_DAYS = 6  # a teacher may take the sheets home, but a week on, the club has met again
Meeting = tuple[frozenset[str], date]


def _meeting(game: GameSummary) -> Meeting | None:
    return (frozenset(folded(side.player) for side in game.sides), game.day) if game.day else None


def _results(games: Sequence[GameSummary], desks: Sequence[DeskFile]) -> Iterator[tuple[str, Meeting]]:
    for game in games:
        if round_of(game.name) and game.status in ("won", "drawn") and (meeting := _meeting(game)):
            yield game.name, meeting
    for number, one in (numbered for desk in desks for numbered in enumerate(desk.rounds, 1)):
        for table, pairing in enumerate(one.tables, 1):
            if pairing.has_result and pairing.day:
                yield game_name(number, table), (frozenset(map(folded, pairing.players)), pairing.day)


def repeats(games: Sequence[GameSummary], desks: Sequence[DeskFile]) -> dict[str, str]:
    """The name of each such game, with that of its table. It has the same two players, and came that day or soon after.

    A table has only one sheet, and the organiser can say that a game was another.
    """
    results, found = dict(_results(games, desks)), dict[str, str]()
    for game in sorted(games, key=lambda game: natural_key(game.name)):
        if round_of(game.name) or game.is_another_game or not (sheet := _meeting(game)):
            continue
        for table, (players, day) in results.items():
            if players == sheet[0] and 0 <= (sheet[1] - day).days <= LATEST_DAYS:
                found[game.name] = table
                del results[table]
                break
    return found
