"""The real command, on a pseudo-terminal, judged by what an emulated screen shows."""

import os
import signal
import subprocess
import sys

import cv2
import numpy as np
import pexpect
import pyte
import pytest

from calibration.simulator.boards import random_turns
from referee.grid import rules
from referee.grid.board import OPENING, Board, Cell, enemy_of
from referee.grid.rules import Shell
from tests.grid.drawn import drawn_board

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal"),
    pytest.mark.filterwarnings("ignore:.*forkpty.*:DeprecationWarning"),
]
UP, DOWN, RIGHT, LEFT, ENTER, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\r", "\x1b"
COMMAND = ["-m", "referee", "grid", "play"]


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test run in the background inherits it ignored


class Terminal:
    def __init__(self, *words: str) -> None:
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)
        environment = {**os.environ, "TERM": "xterm", "PYTHONUTF8": "1", "COLUMNS": "80", "LINES": "24"}
        self.child = pexpect.spawn(
            sys.executable, [*COMMAND, *words], env=environment, dimensions=(24, 80), preexec_fn=hear_ctrl_c
        )
        self.child.delaybeforesend = None

    def press(self, keys: str, until: str) -> None:
        self.child.send(keys)
        while until not in "\n".join(self._screen.display):
            self._stream.feed(self.child.read_nonblocking(65536, timeout=120))

    def shows(self, board: Board) -> None:
        for number, row in enumerate(board.rows, 1):
            self.press("", f"{number}  {'  '.join(row)}")

    def exit_status(self) -> int:
        self.child.expect(pexpect.EOF, timeout=120)
        self.child.close()
        return self.child.exitstatus


def pointing(start: Cell, end: Cell) -> str:
    down, across = end.row - start.row, end.column - start.column
    return DOWN * down + UP * -down + RIGHT * across + LEFT * -across + ENTER


def keys_for(board, side, action) -> str:
    if isinstance(action, Shell):
        return DOWN + ENTER + pointing(board.centre, action.target)
    keys = ENTER + pointing(board.centre, action.start) + pointing(action.start, action.end)
    if len(captives := rules.capture_targets(board, side, action.end)) > 1:
        keys += pointing(captives[0], action.capture.target if action.capture else action.end)
    if action.capture or len(captives) == 1:
        keys += DOWN * ["destroy", "commandeer", "move"].index(action.kind) + ENTER
    return keys


def test_a_whole_game():
    turns = list(random_turns(np.random.default_rng(4), OPENING, "O"))
    assert {action.kind for action, _ in turns} == {"move", "shell", "destroy", "commandeer"}
    terminal, board, side = Terminal(), OPENING, "O"
    terminal.press("", "1 PLAY")
    terminal.press("2", "THE OBJECT")
    terminal.press(ENTER + "1", "Who starts?")
    terminal.press("2", "O to play.")
    terminal.press(ENTER + ENTER, "There is no O tank at d4")
    terminal.press(DOWN * 4 + ENTER, "[θ]")
    terminal.press(ESCAPE, "> 1 MOVE")
    for action, after in turns:
        terminal.press(keys_for(board, side, action), rules.described(board, side, action))
        terminal.shows(after)
        board, side = after, enemy_of(side)
    terminal.press("", f"{enemy_of(side)} wins: {side} has no tanks left.")
    assert terminal.exit_status() == 0


def test_a_paper_game_goes_on_at_the_terminal(tmp_path):
    board = Board.of("X..O .*.. ...X O...")
    cv2.imwrite(str(tmp_path / "paper.png"), drawn_board(board))
    terminal = Terminal("--from", str(tmp_path / "paper.png"))
    terminal.press("", "1 PLAY")
    terminal.press(ENTER, "Who starts?")
    terminal.shows(board)
    terminal.press(ENTER + DOWN + ENTER + UP + RIGHT * 2 + ENTER, "X at d3 shells d1.")
    terminal.press("\x03", "left unfinished")
    assert terminal.exit_status() == 0


def test_without_a_terminal_it_says_so():
    run = subprocess.run([sys.executable, *COMMAND], input="", capture_output=True, text=True)
    assert run.returncode == 2
    assert "needs a terminal" in run.stderr
