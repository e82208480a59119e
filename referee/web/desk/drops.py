"""Files that are dropped on the page. Each drop gets a folder of its own, and nothing in it is ever replaced."""

import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from referee.io import store
from referee.io.files import File
from referee.io.folders import is_hidden
from referee.io.kinds import kinds_among
from referee.io.moving import replace_patiently
from referee.io.uploads import OWN_FILES, TELLING_BYTES, is_passed_over, strip_metadata
from referee.model.errors import BadRequest

DROP = re.compile(r"Added (\d+)")
UNFIT = re.compile(r'[\x00-\x1f<>:"|?*]|[ .]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)  # on Windows
LONGEST_NAME_BYTES, DEEPEST = 150, 8
_naming = threading.Lock()


def new_drop(folder: Path) -> str:
    with _naming:
        numbers = (DROP.fullmatch(path.name) for path in folder.iterdir())
        name = f"Added {max((int(found[1]) for found in numbers if found), default=0) + 1}"
        try:
            (folder / name).mkdir()
        except OSError as error:
            raise BadRequest(f"Nothing can be kept in the desk's folder: {error.strerror}.") from None
        return name


def drop_called(folder: Path, name: str) -> Path:
    if not DROP.fullmatch(name) or not (folder / name).is_dir():
        raise BadRequest("That drop is no longer there. Drop the files again.")
    return folder / name


def _fit(name: str) -> str:
    """As a name that every system can store."""
    stem, dot, suffix = UNFIT.sub("_", name).rpartition(".")
    stem, suffix = (stem, dot + suffix) if dot and len(suffix) < 16 else (stem + dot + suffix, "")
    return stem.encode(errors="replace")[:LONGEST_NAME_BYTES].decode(errors="ignore") + suffix


def _place(partial: Path, wanted: Path) -> None:
    """Phones call every photo image.jpg."""
    with _naming:
        others = (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2))
        wanted.parent.mkdir(parents=True, exist_ok=True)
        replace_patiently(partial, next(other for other in others if not other.exists()) if wanted.exists() else wanted)


def _finish(name: str, partial: Path) -> None:
    strip_metadata(name, partial)
    with partial.open("r+b") as file:
        os.fsync(file.fileno())


async def keep(drop: Path, way: str, chunks: AsyncIterator[bytes]) -> None:
    """On disk before it returns. `way` is the file's path within what was dropped; what is hidden is passed over."""
    parts = [part for part in re.split(r"[/\\]", way) if part not in ("", ".", "..")][-DEEPEST:]
    if is_passed_over(parts):
        return
    partial = store.new_partial(drop)
    try:
        with partial.open("xb") as file:
            async for chunk in chunks:
                file.write(chunk)
        await run_in_threadpool(_finish, parts[-1], partial)
        _place(partial, drop.joinpath(*map(_fit, parts)))
    except OSError as error:
        raise BadRequest(f"It cannot be saved: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def clear_unused(drop: Path) -> list[str]:
    """Removes and names the files that hold no picture. What a camera keeps beside a photo is no news."""
    unused = []
    for folder, _, names in os.walk(drop):
        kinds = kinds_among({name: File(Path(folder, name)) for name in names})
        stems = {Path(name).stem for name in kinds}
        for name in (name for name in names if not (name in kinds or is_hidden(name) or name.endswith(OWN_FILES))):
            unused += [name] if Path(name).stem not in stems and not name.endswith(".json") else []
            with suppress(OSError):
                if (path := Path(folder, name)).stat().st_size <= TELLING_BYTES:  # all that `keep` left of it
                    path.unlink()
    return sorted(unused)
