"""The command that a report prints for correcting its game. It holds no path above what was scored."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from referee.io.desk_file import DESK
from referee.io.files import printable
from referee.io.piles import Pile
from referee.report.web import Command


def _target(pile: Pile, scored: Sequence[Path]) -> tuple[Path, list[Path], bool]:
    """The thing in whose folder it is run, the paths to give, and whether they hold other games too."""
    if pile.is_listed:
        photos = [entry.file.path for entry in pile.entries]
        return photos[0], photos, False
    root = next((path for path in scored if pile.home.is_relative_to(path)), pile.home)
    return (root, [root], True) if (root / DESK).exists() else (root, [pile.home], pile.shares_home)


def correcting(pile: Pile, scored: Sequence[Path], options: Sequence[str]) -> Command:
    """`options` are those that it was scored with, without which its turns might be numbered otherwise."""
    beside, paths, is_shared = _target(pile, scored)
    beside = Path(os.path.abspath(beside))  # noqa: PTH100 (`resolve` would follow a link to another name)
    ways = (os.path.relpath(path, beside.parent) for path in paths)
    words = ["referee", "correct", *(f"./{way}" if way.startswith("-") else way for way in ways)]
    words += [*[f"--game={pile.name}"] * is_shared, *options]
    return Command(
        printable((subprocess.list2cmdline if os.name == "nt" else shlex.join)(words)), printable(beside.name)
    )
