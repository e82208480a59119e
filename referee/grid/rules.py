"""What a side may do, what that does, and when the game is over. No pixels, no keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from referee.grid.board import CRATER, FREE, SIDES, Board, Cell, Side, enemy_of

MOVE_DISTANCES = (1, 2)
SHELL_DISTANCE = 2
CAPTURE_DISTANCE = 1

Fate = Literal["destroy", "commandeer"]
Kind = Literal["move", "shell", "destroy", "commandeer"]
FATES: tuple[Fate, Fate] = ("destroy", "commandeer")


@dataclass(frozen=True)
class Capture:
    target: Cell
    fate: Fate


@dataclass(frozen=True)
class Move:
    start: Cell
    end: Cell
    capture: Capture | None = None

    @property
    def kind(self) -> Kind:
        return self.capture.fate if self.capture else "move"


@dataclass(frozen=True)
class Shell:
    target: Cell

    @property
    def kind(self) -> Kind:
        return "shell"


Action = Move | Shell


@dataclass(frozen=True)
class Outcome:
    winner: Side | None
    reason: Literal["last_side", "no_action", "resigned", "agreed"]

    def __str__(self) -> str:
        if self.winner is None:
            return "A draw, by agreement." if self.reason == "agreed" else "A draw: neither side can act."
        how = "resigned" if self.reason == "resigned" else "has no tanks left"
        return f"{self.winner} wins: {enemy_of(self.winner)} {how}."


def destinations(board: Board, tank: Cell) -> list[Cell]:
    return [cell for cell in board.at_distance(tank, *MOVE_DISTANCES) if board[cell] == FREE]


def gunners(board: Board, side: Side, target: Cell) -> list[Cell]:
    return [cell for cell in board.at_distance(target, SHELL_DISTANCE) if board[cell] == side]


def shell_targets(board: Board, side: Side) -> list[Cell]:
    return [cell for cell in board.holding(enemy_of(side)) if gunners(board, side, cell)]


def capture_targets(board: Board, side: Side, landing: Cell) -> list[Cell]:
    return [cell for cell in board.at_distance(landing, CAPTURE_DISTANCE) if board[cell] == enemy_of(side)]


def threatened_by(board: Board, tank: Cell) -> list[Cell]:
    """Where an enemy could be shelled or captured by this tank."""
    beside = (cell for end in destinations(board, tank) for cell in board.at_distance(end, CAPTURE_DISTANCE))
    cells = {*beside, *board.at_distance(tank, SHELL_DISTANCE)}
    return sorted(cell for cell in cells if board[cell] not in (CRATER, board[tank]))


def legal_actions(board: Board, side: Side) -> Iterator[Action]:
    yield from map(Shell, shell_targets(board, side))
    for start in board.holding(side):
        for end in destinations(board, start):
            yield Move(start, end)
            for target in capture_targets(board, side, end):
                yield from (Move(start, end, Capture(target, fate)) for fate in FATES)


def can_act(board: Board, side: Side) -> bool:
    return any(legal_actions(board, side))


def holds_no_tank_of(board: Board, side: Side, cell: Cell) -> str | None:
    """What is there instead, as a sentence."""
    if cell not in board:
        return "That cell is off the board."
    found = {FREE: "is empty", CRATER: "is a crater"}.get(board[cell], f"holds a tank of {board[cell]}")
    return None if board[cell] == side else f"There is no {side} tank at {cell}: it {found}."


def _objection_to_shell(board: Board, side: Side, target: Cell) -> str | None:
    if problem := holds_no_tank_of(board, enemy_of(side), target):
        return problem
    if not gunners(board, side, target):
        return f"A shell flies exactly {SHELL_DISTANCE} cells, and no {side} tank is that far from {target}."
    return None


def _objection_to_move(board: Board, side: Side, move: Move) -> str | None:
    if problem := holds_no_tank_of(board, side, move.start):
        return problem
    if move.end not in board:
        return "That cell is off the board."
    if (distance := move.start.distance_to(move.end)) not in MOVE_DISTANCES:
        return f"A tank moves 1 or 2 cells, and {move.start} to {move.end} is {distance}."
    if board[move.end] == CRATER:
        return f"Nothing may land on the crater at {move.end}."
    if board[move.end] != FREE:
        return f"A tank must land on a free cell, and {move.end} holds a tank of {board[move.end]}."
    if move.capture is None:
        return None
    target = move.capture.target
    if problem := holds_no_tank_of(board, enemy_of(side), target):
        return problem
    if move.end.distance_to(target) != CAPTURE_DISTANCE:
        return f"A capture is made from directly beside the enemy, and {move.end} is not beside {target}."
    return None


def objection(board: Board, side: Side, action: Action) -> str | None:
    """The rule that the action breaks, or None if it is legal."""
    if isinstance(action, Shell):
        return _objection_to_shell(board, side, action.target)
    return _objection_to_move(board, side, action)


def after(board: Board, side: Side, action: Action) -> Board:
    if isinstance(action, Shell):
        return board.changed({action.target: CRATER})
    changes: dict[Cell, str] = {action.start: FREE, action.end: side}
    if action.capture:
        changes[action.capture.target] = CRATER if action.capture.fate == "destroy" else side
    return board.changed(changes)


def side_to_act(board: Board, due: Side) -> Side:
    """A side that cannot act passes."""
    return due if can_act(board, due) else enemy_of(due)


def outcome_of(board: Board) -> Outcome | None:
    standing = [side for side in SIDES if board.holding(side)]
    if len(standing) == 1:
        return Outcome(standing[0], "last_side")
    return None if any(can_act(board, side) for side in SIDES) else Outcome(None, "no_action")


def described(board: Board, side: Side, action: Action) -> str:
    """One sentence; `board` is the one before the action."""
    if isinstance(action, Shell):
        origin = next((f" at {cell}" for cell in gunners(board, side, action.target)), "")
        return f"{side}{origin} shells {action.target}."
    capture = f" and {action.capture.fate}s {action.capture.target}" if action.capture else ""
    return f"{side} moves from {action.start} to {action.end}{capture}."
