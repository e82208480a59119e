"""A board as a value, and the names of its cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Final, Literal, NamedTuple

Side = Literal["X", "O"]
SIDES: tuple[Side, Side] = ("X", "O")
FREE: Final = "."
CRATER: Final = "*"
FEWEST_CELLS = 3  # each way


def enemy_of(side: Side) -> Side:
    return "O" if side == "X" else "X"


def column_name(column: int) -> str:
    """a to z, then aa, as in a spreadsheet."""
    rounds, letter = divmod(column, len(ascii_lowercase))
    return (column_name(rounds - 1) if rounds else "") + ascii_lowercase[letter]


class Cell(NamedTuple):
    """Counted from the top left, which is a1."""

    row: int
    column: int

    def __str__(self) -> str:
        return f"{column_name(self.column)}{self.row + 1}"

    def distance_to(self, other: "Cell") -> int:
        return abs(self.row - other.row) + abs(self.column - other.column)

    def turned(self, quarters: int, shape: tuple[int, int]) -> "Cell":
        """Where it goes when a board of this shape is turned anticlockwise."""
        if quarters % 4 == 0:
            return self
        return Cell(shape[1] - 1 - self.column, self.row).turned(quarters - 1, (shape[1], shape[0]))


@dataclass(frozen=True)
class Board:
    rows: tuple[str, ...]

    def __post_init__(self) -> None:
        if len({len(row) for row in self.rows}) != 1 or min(self.shape) < FEWEST_CELLS:
            raise ValueError(f"A board is a rectangle of at least {FEWEST_CELLS} by {FEWEST_CELLS} cells.")
        if strangers := set("".join(self.rows)) - {*SIDES, CRATER, FREE}:
            raise ValueError(f"A cell holds X, O, * or a dot, not {min(strangers)!r}.")

    @classmethod
    def of(cls, text: str) -> "Board":
        """From rows with white space between them."""
        return cls(tuple(text.split()))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def centre(self) -> Cell:
        return Cell((self.shape[0] - 1) // 2, (self.shape[1] - 1) // 2)

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell.row][cell.column]

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell.row < self.shape[0] and 0 <= cell.column < self.shape[1]

    def __iter__(self) -> Iterator[Cell]:
        return (Cell(row, column) for row in range(self.shape[0]) for column in range(self.shape[1]))

    def holding(self, symbol: str) -> list[Cell]:
        rows = enumerate(self.rows)
        return [Cell(row, column) for row, cells in rows for column, held in enumerate(cells) if held == symbol]

    def at_distance(self, cell: Cell, *distances: int) -> list[Cell]:
        steps = range(-max(distances), max(distances) + 1)
        near = (Cell(cell.row + down, cell.column + across) for down in steps for across in steps)
        return [other for other in near if other in self and cell.distance_to(other) in distances]

    def changed(self, symbols: Mapping[Cell, str]) -> "Board":
        rows = [list(row) for row in self.rows]
        for cell, symbol in symbols.items():
            rows[cell.row][cell.column] = symbol
        return Board(tuple(map("".join, rows)))

    def turned(self, quarters: int) -> "Board":
        """Anticlockwise."""
        rows = self.rows
        for _ in range(quarters % 4):
            rows = tuple(map("".join, zip(*rows, strict=True)))[::-1]
        return Board(rows)


OPENING = Board((".XXXXXX.", *["........"] * 6, ".OOOOOO."))
