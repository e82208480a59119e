"""Tells what the referee wrote, in any release, from a user's file of the same name. Only the first is replaced."""

import os
import re
from contextlib import suppress
from pathlib import Path

from referee.io.folders import OUTPUT_MARKER
from referee.io.store import write_atomically
from referee.model.errors import BadRequest

SIGNATURE = b"Made by referee"  # a picture's comment, and all that a folder's marker holds
START_BYTES = 1000
TABLE_HEADERS = (
    r"game,result,winner,sure,final_sheet_only,turns,photos,unread_photos,unsure_calls,ordered_by(,\w+_\d)+",
    "game,turn,photo,side,player,shooter,verdict,hits,sure,margin_mm,error_mm,decided_by,flags,reason",
    "place,player,points,played,won,drawn,lost,unfinished,shots,hits",
)
SIGNS = {  # near the start of each kind of file
    ".html": rb"""content="default-src 'none'; img-src data:;""",
    ".csv": f"^(\ufeff)?({'|'.join(TABLE_HEADERS).replace(',', '[,;]')})\r?\n".encode(),
    ".jpg": SIGNATURE,
}


def is_own(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        if re.search(SIGNS[path.suffix], file.read(START_BYTES)):
            return True
        # Earlier releases signed no picture, and left the marker empty.
        return path.suffix == ".jpg" and path.with_name(OUTPUT_MARKER).read_bytes() == b""
    return False


def write_own(path: Path, content: bytes) -> None:
    if os.path.lexists(path) and not is_own(path):
        raise BadRequest(
            f"{path}: the referee did not write this, so it is not replaced. Move it away, or give another --out."
        )
    write_atomically(path, content)


def write_own_picture(path: Path, jpeg: bytes) -> None:
    """An empty folder is marked first, so that its pictures are never taken for a game if it lies among the photos."""
    if not any(path.parent.glob("*")):
        write_atomically(path.with_name(OUTPUT_MARKER), SIGNATURE)
    write_own(path, jpeg)
