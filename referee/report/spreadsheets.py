"""CSV files that Excel opens rightly with a double click."""

import csv
import io
import locale
import re
from collections.abc import Iterable, Iterator, Sequence

from referee.report.standings import Desks, standings
from referee.report.summary import GameSummary

Cell = str | int | float | bool | None
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
NOT_KEPT_AS_TEXT = re.compile(
    rf"""\s*[=+\-@'\uff1d\uff0b\uff0d\uff20].*|[\t\r].*|true|false|[$€£(]?[.,]?\d[\d\s.,:/%e+)\-]*([ap]m)?
    |{MONTH}[\s./-]*\d[\d\s,./-]*|\d+[\s./-]*{MONTH}[\d\s,./-]*""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
UNHARMED_NUMBER = re.compile(r"[1-9][0-9]{0,10}")


def local_delimiter() -> str:
    """Where the decimal mark is a comma, Excel expects semicolons."""
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "")
        return ";" if locale.localeconv()["decimal_point"] == "," else ","
    except locale.Error:
        return ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def needs_guarding(text: str) -> bool:
    return bool(NOT_KEPT_AS_TEXT.fullmatch(text) and not UNHARMED_NUMBER.fullmatch(text))


def _written(cell: Cell, delimiter: str) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if needs_guarding(cell) else cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{round(cell, 2):g}".replace(".", "," if delimiter == ";" else ".")
    return "" if cell is None else str(cell)


def as_csv(rows: Iterable[Sequence[Cell]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([_written(cell, delimiter) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for the local code page


def game_rows(games: Sequence[GameSummary]) -> Iterator[Sequence[Cell]]:
    most = max([2, *(len(game.sides) for game in games)])
    each = ("side", "player", "tanks_left", "shots", "hits", "fouls")
    yield [
        *("game", "result", "winner", "sure", "final_sheet_only", "turns", "photos", "unread_photos"),
        *("unsure_calls", "ordered_by", *(f"{title}_{number}" for number in range(1, most + 1) for title in each)),
    ]
    for game in games:
        winner, is_over = game.side(game.winner), game.status in ("won", "drawn")
        yield [
            *(game.name, game.status, winner.name if winner else None, game.sure if is_over else None),
            *(game.final_sheet_only, game.turns, game.photos, game.unread, game.count("call", "close")),
            game.ordered_by,
            *(cell for s in game.sides for cell in (s.id, s.player, s.tanks_left, s.shots, s.hits, s.fouls)),
            *[None] * (len(each) * (most - len(game.sides))),
        ]


def shot_rows(games: Sequence[GameSummary]) -> Iterator[Sequence[Cell]]:
    yield [
        *("game", "turn", "photo", "side", "player", "shooter", "verdict", "hits", "sure", "margin_mm", "error_mm"),
        *("decided_by", "flags", "reason"),
    ]
    for game in games:
        for shot in game.shots:
            player = side.player if (side := game.side(shot.side)) else None
            yield [
                *(game.name, shot.turn, shot.photo, shot.side, player, shot.shooter, shot.verdict, shot.hits),
                *(shot.sure, shot.margin_mm, shot.error_mm, shot.decided_by, shot.flags, shot.reason),
            ]


def standing_rows(games: Sequence[GameSummary], desks: Desks) -> Iterator[Sequence[Cell]]:
    yield "place", "player", "points", "played", "won", "drawn", "lost", "unfinished", "shots", "hits"
    for r in standings(games, desks):
        yield r.place, r.player, r.points, r.played, r.won, r.drawn, r.lost, r.unfinished, r.shots, r.hits
