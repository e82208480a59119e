"""Runs a session on the real terminal."""

from contextlib import suppress

from rich.console import Console
from rich.live import Live

from referee.grid.board import Board
from referee.grid.terminal.keys import keyboard
from referee.grid.terminal.screen import last_screen, screen
from referee.grid.terminal.session import Session


def play(board: Board, news: str = "") -> None:
    """However the game ends, its last position stays on the screen."""
    console, session = Console(), Session(board, news)
    with (
        suppress(KeyboardInterrupt),
        keyboard() as keys,
        Live(console=console, screen=True, auto_refresh=False) as live,
    ):
        while not session.is_over:
            live.update(screen(session), refresh=True)
            if (key := next(keys, None)) is None:
                break
            session.press(key)
    console.print(last_screen(session))
