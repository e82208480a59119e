"""A desktop icon that starts the referee."""

import sys
from pathlib import Path

from PIL import Image

from referee.model.errors import BadRequest
from referee.web.routes.pages import STATIC

NAME = "Tanks"
SUFFIXES = {"win32": ".ico", "darwin": ".icns"}


def add_icon(home: Path) -> None:
    """Call it on the main thread: on Windows, the library works only on the thread that imported it."""
    from pyshortcuts import make_shortcut

    picture = home / f".icon{SUFFIXES.get(sys.platform, '.png')}"
    python = sys.executable if sys.platform == "win32" else f'"{sys.executable}"'  # the library quotes only on Windows
    try:
        with Image.open(STATIC / "icon.png") as icon:
            icon.save(picture)
        # -P, or a folder called "referee" in the user's own would be run instead.
        make_shortcut("-P -m referee", NAME, icon=str(picture), startmenu=False, executable=python)
    except Exception as error:  # Windows raises errors of its own kind
        raise BadRequest(f"The icon could not be made: {error}") from None
