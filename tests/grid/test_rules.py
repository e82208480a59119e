import numpy as np
import pytest

from calibration.simulator.boards import random_board, random_turns
from referee.grid import rules
from referee.grid.board import OPENING, Board, Cell, column_name
from referee.grid.rules import Capture, Move, Outcome, Shell

MIDDLE = Cell(3, 3)
LONE_X = Board((".......",) * 7).changed({MIDDLE: "X"})


def pattern(holds) -> list[str]:
    return ["".join("#" if holds(Cell(row, column)) else "." for column in range(7)) for row in range(7)]


def test_a_tank_moves_to_twelve_cells():
    wanted = [".......", "...#...", "..###..", ".##.##.", "..###..", "...#...", "......."]
    assert pattern(lambda cell: rules.objection(LONE_X, "X", Move(MIDDLE, cell)) is None) == wanted
    assert pattern(lambda cell: Move(MIDDLE, cell) in rules.legal_actions(LONE_X, "X")) == wanted
    assert len(rules.destinations(LONE_X, MIDDLE)) == 12


def test_a_tank_shells_eight_cells():
    wanted = [".......", "...#...", "..#.#..", ".#...#.", "..#.#..", "...#...", "......."]
    surrounded = Board(("OOOOOOO",) * 7).changed({MIDDLE: "X"})
    assert pattern(lambda cell: rules.objection(surrounded, "X", Shell(cell)) is None) == wanted
    assert pattern(lambda cell: Shell(cell) in rules.legal_actions(surrounded, "X")) == wanted
    assert len(rules.shell_targets(surrounded, "X")) == 8


def test_a_move_may_jump_but_not_land_on_anything_or_leave_the_board():
    assert list(map(str, rules.destinations(Board.of("X*. O*. ..."), Cell(0, 0)))) == ["c1", "a3"]


def test_a_tank_with_craters_on_all_four_sides_can_be_shelled_but_not_captured():
    board = Board.of("X.X.X ..*.. X*O*X .X*.. X.X.X")
    actions = list(rules.legal_actions(board, "X"))
    assert {action.kind for action in actions} == {"move", "shell"}
    assert Shell(Cell(2, 2)) in actions
    breached = board.changed({Cell(1, 2): "."})
    assert {"destroy", "commandeer"} <= {action.kind for action in rules.legal_actions(breached, "X")}


@pytest.mark.parametrize(
    ("action", "wanted"),
    [
        (Move(Cell(0, 0), Cell(1, 1)), "..O .XO ..."),
        (Move(Cell(0, 0), Cell(1, 1), Capture(Cell(1, 2), "destroy")), "..O .X* ..."),
        (Move(Cell(0, 0), Cell(1, 1), Capture(Cell(1, 2), "commandeer")), "..O .XX ..."),
        (Shell(Cell(0, 2)), "X.* ..O ..."),
    ],
)
def test_effects(action, wanted):
    board = Board.of("X.O ..O ...")
    assert rules.objection(board, "X", action) is None
    assert rules.after(board, "X", action) == Board.of(wanted)


def test_no_capture_on_the_diagonal():
    move = Move(Cell(0, 0), Cell(1, 1), Capture(Cell(0, 2), "destroy"))
    assert "directly beside" in rules.objection(Board.of("X.O ..O ..."), "X", move)


def test_the_end():
    assert rules.outcome_of(OPENING) is None
    assert rules.outcome_of(Board.of("X.. .*. ...")) == Outcome("X", "last_side")
    assert rules.outcome_of(Board.of("X** *** **O")) == Outcome(None, "no_action")
    only_o_can_act = Board.of("X** **. **O")
    assert rules.outcome_of(only_o_can_act) is None
    assert rules.side_to_act(only_o_can_act, "X") == "O"


@pytest.mark.parametrize("seed", range(3))
def test_the_legal_actions_are_exactly_those_with_no_objection(seed):
    board = random_board(np.random.default_rng(seed), (4, 4), 0.6)
    captures = [None, *(Capture(cell, fate) for cell in board for fate in rules.FATES)]
    every = [*map(Shell, board), *(Move(start, end, how) for start in board for end in board for how in captures)]
    assert {action for action in every if not rules.objection(board, "O", action)} == set(
        rules.legal_actions(board, "O")
    )


def test_a_game_never_gains_or_loses_a_piece():
    boards = [board for _, board in random_turns(np.random.default_rng(1), OPENING)]
    assert {len(board.holding(".")) for board in boards} == {52}
    assert rules.outcome_of(boards[-1]).reason == "last_side"


def test_cells_turn_with_their_board():
    board = Board.of("XO.. .*.. ...O")
    for quarters in range(4):
        assert all(board.turned(quarters)[cell.turned(quarters, board.shape)] == board[cell] for cell in board)


def test_names_and_bad_boards():
    assert [column_name(column) for column in (0, 25, 26)] == ["a", "z", "aa"]
    for text in ("XO. ...", "XO. .. ...", "XO. ... ..Q"):
        with pytest.raises(ValueError, match=r"A (board|cell)"):
            Board.of(text)
