"""A checked game in words."""

from collections.abc import Iterator, Sequence

from referee.grid.board import column_name
from referee.grid.record import GridPhoto, GridRecord
from referee.grid.turns import SYMBOL_NAMES


def board_lines(rows: Sequence[str]) -> Iterator[str]:
    yield "    " + "".join(f"{column_name(column):>2}" for column in range(len(rows[0])))
    for number, row in enumerate(rows, 1):
        yield f"{number:>4} {' '.join(row)}"


def doubts(photo: GridPhoto) -> str:
    listed = "; ".join(f"{cell} may be {SYMBOL_NAMES[symbol]}" for cell, symbol in photo.doubtful.items())
    return f"Look at the paper: {listed}." if listed else ""


def verdict(photo: GridPhoto) -> str:
    label = "" if photo.legal is not False else "ILLEGAL. " if photo.sure else "ILLEGAL, if read rightly. "
    return f"{label}{photo.reason} {doubts(photo)}".strip()


def story(record: GridRecord) -> Iterator[str]:
    read = [photo for photo in record.photos if photo.board]
    for photo in record.photos:
        yield f"{photo.file}: " + (verdict(photo) if photo.board else "Not read.")
        if photo.board and photo is read[0]:
            yield from board_lines(photo.board)
    if len(read) > 1:
        yield "The board now:"
        yield from board_lines(read[-1].board or [])
    if fouls := [photo.file for photo in read if photo.legal is False]:
        yield f"Illegal turns: {', '.join(fouls)}."
    if record.outcome:
        yield str(record.outcome)
    elif record.to_play:
        yield f"{record.to_play} to play."
