"""Who played: one CSV for a whole batch, a row for each side of each game, as any spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.io.files import printable
from referee.io.folders import folded
from referee.model.errors import BadRequest
from referee.model.record import Side
from referee.report.spreadsheets import as_csv, needs_guarding
from referee.report.summary import GameSummary

PLAYERS = "players.csv"  # under the output folder
MAX_BYTES = 5 * 2**20
COLUMNS = {"game": ("game", "games", "folder"), "side": ("side", "sides"), "player": ("player", "name", "playername")}
DELIMITERS = ",;\t|"
ENCODINGS = (  # those that spreadsheets save in
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874", "cp932",
    "gb18030", "cp949", "big5", "mac_roman",
)  # fmt: skip
LEAST_CONFIDENCE = 0.7  # chardet gives Unicode 0.8 or more, and a code page about 0.1, whether right or wrong
MOST_ROWS_NAMED = 5
SAVE_AGAIN = 'Save it as "CSV UTF-8".'


@dataclass(frozen=True)
class Row:
    line: int
    game: str
    side: str
    player: str


def _as_number(game: str) -> float | None:
    """A spreadsheet saves the game 007 as 7."""
    return float(game.replace(",", ".")) if re.fullmatch(r"\d+([.,]0+)?", game) else None


@dataclass(frozen=True)
class Names:
    rows: Sequence[Row] = ()
    path: Path | None = None
    delimiter: str | None = None
    text: str = ""  # the file as it was read, and how it is laid out, so that rows can be added in its own style
    encoding: str = "utf-8-sig"
    header: Sequence[str] = ("game", "side", "player", "drawn_as")
    blank_rows: Sequence[Row] = ()

    def rows_for(self, game: str, sides: Iterable[Side]) -> dict[str, Row]:
        """By side id."""
        key = folded(game)
        rows = [row for row in self.rows if folded(row.game) == key]
        if not rows and (number := _as_number(key)) is not None:
            rows = [row for row in self.rows if _as_number(row.game) == number]
        by_side, found = {folded(row.side).rstrip("."): row for row in rows}, {}
        for side in sides:
            if row := by_side.get(folded(side.id)) or by_side.get(folded(side.name)):
                found[side.id] = row
        return found

    def with_new_games(self, games: Sequence[GameSummary], delimiter: str) -> bytes | None:
        """The file with a row for each side that has none; None if none lacks one. What it holds stays as it is."""
        listed, rows = Names([*self.rows, *self.blank_rows]), list[list[str]]()
        titles = {place: title for title, place in zip(COLUMNS, _found([*self.header]), strict=True)}
        for game in (game for game in games if game.status != "no game"):
            sides = (Side(id=s.id, name=s.label, style="open", colour=s.colour) for s in game.sides)
            known = listed.rows_for(game.name, sides)
            for side in (side for side in game.sides if side.id not in known):
                looks = side.looks + f", named {side.player}" * bool(side.player)
                cells = {"game": game.name, "side": side.id, "drawn_as": looks}
                rows.append([cells.get(titles.get(i, title), "") for i, title in enumerate(self.header)])
        if not self.text:
            return as_csv([self.header, *rows], delimiter)
        ending = "" if self.text.endswith(("\n", "\r")) else "\r\n"
        text = self.text + ending + as_csv(rows, self.delimiter or delimiter).decode("utf-8-sig")
        try:
            return text.encode(self.encoding) if rows else None
        except UnicodeError:
            return text.encode("utf-8-sig")

    def unused(self, used_lines: set[int]) -> list[str]:
        """A warning for each of the first few rows that named nobody, and one for all the rest."""
        rows = [row for row in self.rows if row.line not in used_lines]
        return [
            f"{self.path}, line {row.line}: no game {row.game!r} with a side {row.side!r} was scored,"
            f" so {row.player} is left out."
            for row in rows[:MOST_ROWS_NAMED]
        ] + [f"{self.path}: {len(rows) - MOST_ROWS_NAMED} more rows match no game."] * (len(rows) > MOST_ROWS_NAMED)


def _encoding_of(path: Path, content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)
    if found["confidence"] < LEAST_CONFIDENCE and not content.isascii():
        line = next(number for number, text in enumerate(content.splitlines(), 1) if not text.isascii())
        raise BadRequest(
            f"{path}, line {line}: there are letters beyond A to Z, and the file does not say how they are encoded."
            f" {SAVE_AGAIN} Or give --names-encoding: cp1252 in Western Europe and the Americas, cp1250 in Central"
            " Europe."
        )
    return found["encoding"] or "utf-8"


def _text_of(path: Path, encoding: str | None) -> tuple[str, str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise BadRequest(f"{path}: over {MAX_BYTES // 2**20} MB, which is too large for a list of names.")
        if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise BadRequest(f"{path}: this is a workbook, not a CSV file. {SAVE_AGAIN}")
        encoding = encoding or _encoding_of(path, content)
        return content.decode(encoding), encoding
    except OSError as error:
        raise BadRequest(f"{path}: cannot be read: {error.strerror}.") from None
    except LookupError:
        raise BadRequest(f"--names-encoding: {encoding!r} is not a text encoding. Try cp1252.") from None
    except UnicodeError:
        raise BadRequest(f"{path}: this is not text in {encoding}. {SAVE_AGAIN}") from None


def _cleaned(cell: str) -> str:
    """Less the apostrophe that keeps text from being taken for a formula or a number."""
    text = " ".join("".join(c for c in cell if c not in "\ufeff\u200b\x1a\0").split())
    if formula := re.fullmatch(r'="(.*)"', text):
        return printable(formula[1])
    return printable(text[1:] if text[:1] == "'" and needs_guarding(text[1:]) else text)


def _table(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise BadRequest(f"{path}, line {reader.line_num}: {error}.") from None


def _found(cells: list[str]) -> list[int]:
    titles = [re.sub(r"[\W_]", "", folded(cell)) for cell in cells]
    return [next((titles.index(title) for title in known if title in titles), -1) for known in COLUMNS.values()]


def _places(cells: list[str]) -> list[int] | None:
    """Of the columns, if this is the header."""
    return None if -1 in (found := _found(cells)) else found


def _rows(path: Path, lines: list[tuple[int, list[str]]], places: list[int], width: int, delimiter: str) -> list[Row]:
    rows, blank = dict[tuple[str, str], Row](), list[Row]()
    for line, cells in lines:
        if _places(cells) or (cells and cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cell.partition("\n")[2].count(delimiter) >= max(places) for cell in cells):
            raise BadRequest(f"{path}, up to line {line}: a quotation mark is never closed.")
        if any(map(_cleaned, cells[width:])):
            raise BadRequest(
                f"{path}, line {line}: more cells than the header has. Put quotes round a name with commas."
            )
        row = Row(line, *(_cleaned(cells[place]) if place < len(cells) else "" for place in places))
        if not row.player:
            blank.append(row)
        else:
            earlier = rows.setdefault((folded(row.game), folded(row.side)), row)
            if folded(earlier.player) != folded(row.player):
                raise BadRequest(
                    f"{path}, lines {earlier.line} and {line}: {earlier.player} and {row.player} both play the side"
                    f" {row.side!r} in {row.game!r}. Delete one row."
                )
    return [*rows.values(), *blank]


def read_names(path: Path, encoding: str | None = None) -> Names:
    text, used = _text_of(path, encoding)
    if not text.strip():
        return Names(path=path)
    for delimiter in DELIMITERS:
        lines = _table(path, text, delimiter)
        for number, (_, cells) in enumerate(lines):
            if places := _places(cells):
                rows = _rows(path, lines[number + 1 :], places, len(cells), delimiter)
                named, blank = [row for row in rows if row.player], [row for row in rows if not row.player]
                return Names(named, path, delimiter, text, used, cells, blank)
    headers = (_found(cells) for delimiter in DELIMITERS for _, cells in _table(path, text, delimiter))
    nearest = min(headers, key=lambda places: places.count(-1))
    missing = " or ".join(title for title, place in zip(COLUMNS, nearest, strict=True) if place < 0)
    raise BadRequest(f"{path}: no column is headed {missing}. The header must have game, side and player.")
