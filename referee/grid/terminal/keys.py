"""Key presses, the same on every system."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto


class Key(Enum):
    UP = auto()
    DOWN = auto()
    LEFT = auto()
    RIGHT = auto()
    SELECT = auto()
    CANCEL = auto()
    HELP = auto()


Press = Key | int  # a number picks that line of a menu

ESCAPE = "\x1b"
END_OF_INPUT = "\x04"
SEQUENCE_WAIT_S = 0.05  # an arrow begins like the Esc key; over a slow link the rest may come a moment later
ARROWS = (Key.UP, Key.DOWN, Key.RIGHT, Key.LEFT)
MEANINGS: dict[str, Press] = {
    **{
        prefix + letter: arrow
        for prefix, letters in (("\x1b[", "ABCD"), ("\x1bO", "ABCD"), ("\xe0", "HPMK"), ("\x00", "HPMK"), ("", "wsda"))
        for letter, arrow in zip(letters, ARROWS, strict=True)
    },
    **dict.fromkeys("\r\n ", Key.SELECT),
    **dict.fromkeys((ESCAPE, "\x7f", "\x08"), Key.CANCEL),
    **dict.fromkeys("hH?", Key.HELP),
    **{str(number): number for number in range(1, 10)},
}
ONE_PRESS = re.compile(r"\x1b\[[0-9;]*[@-~]|\x1bO.|[\xe0\x00].|\r\n|.", re.DOTALL)


def keys_in(typed: str) -> list[Press]:
    """Keys that the game has no use for are dropped whole."""
    presses = (press.replace("\r\n", "\r") for press in ONE_PRESS.findall(typed))
    return [MEANINGS[press] for press in presses if press in MEANINGS]


if sys.platform == "win32":
    import typer

    def _presses() -> Iterator[Press]:
        while True:
            try:
                yield from keys_in(typer.getchar())
            except EOFError:
                return

    @contextmanager
    def keyboard() -> Iterator[Iterator[Press]]:
        yield _presses()

else:
    import select
    import termios
    import tty

    def _presses(terminal: int) -> Iterator[Press]:
        while typed := os.read(terminal, 1024):
            while (
                typed.endswith((b"\x1b", b"\x1b[", b"\x1bO")) and select.select([terminal], [], [], SEQUENCE_WAIT_S)[0]
            ):
                if not (rest := os.read(terminal, 1024)):
                    return
                typed += rest
            text, ended, _ = typed.decode("ascii", "ignore").partition(END_OF_INPUT)
            yield from keys_in(text)
            if ended:
                return

    @contextmanager
    def keyboard() -> Iterator[Iterator[Press]]:
        """Holds the terminal for the whole game: `getchar` would drop what is typed while the screen is drawn."""
        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)
            yield _presses(terminal)
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
