"""Options that several commands share."""

import math
import re
from pathlib import Path
from typing import Annotated

from typer import Option

from referee.model.errors import BadRequest

Json = Annotated[bool, Option("--json", help="Print JSON instead of words, one line for each game.")]
Out = Annotated[Path | None, Option(metavar="FOLDER", help="Save pictures of what the referee saw here.")]
Debug = Annotated[bool, Option("--debug", help="With --out, also save each step of the reading.")]
Paper = Annotated[
    str | None, Option(metavar="SIZE", help="The sheet's size: A4, A5, Letter, ..., 180x240 (mm) or 8.5x11in.")
]
Corners = Annotated[
    str | None, Option(metavar="X,Y,...", help="The sheet's four corners in the first photo, in pixels.")
]
Port = Annotated[
    int | None, Option(metavar="N", min=0, max=65534, help="The page's port. By default, 8765 if it is free.")
]
Browser = Annotated[bool, Option("--open/--no-open", help="Open the page in the browser.")]


def pixels_from(text: str | None, count: int, option: str) -> list[tuple[float, float]] | None:
    if text is None:
        return None
    try:
        numbers = [float(word) for word in re.split(r"[\s,;]+", text.strip())]
    except ValueError:
        numbers = []
    if len(numbers) != 2 * count or not all(map(math.isfinite, numbers)):
        raise BadRequest(f"{option} takes {2 * count} numbers, as {','.join(['X,Y'] * count)}; got {text!r}.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def check_exist(paths: list[Path], files_only: bool = False) -> None:
    for path in paths:
        if not path.exists():
            raise BadRequest(f"{path}: no such file or folder.")
        if files_only and path.is_dir():
            raise BadRequest(
                f"{path}: this is a folder, where a photo is wanted. Use `referee score` for a whole game."
            )


def prepare_out(out: Path | None, debug: bool = False) -> None:
    """Fails before the work, not after it."""
    if debug and out is None:
        raise BadRequest("--debug writes pictures, so it needs --out.")
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadRequest(f"{out}: cannot be used for --out: {error.strerror}.") from None
