"""Where the cache lies, and what it drops. Every command prunes it, so this imports nothing that is slow to load.

An entry's first line lists the files that it was made from.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

KEPT_DAYS = 30
SUFFIX = ".data"
OWN_SUFFIXES = (SUFFIX, ".partial", ".pickle")  # a killed referee leaves the second, and an earlier one the third


def folder() -> Path:
    return Path(os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_dir("referee", False)) / "readings"


def first_line(made_from: Iterable[Path]) -> bytes:
    return json.dumps(sorted({os.path.realpath(path) for path in made_from})).encode() + b"\n"


def _is_of_use(entry: Path) -> bool:
    with entry.open("rb") as file:
        try:
            is_whole = all(map(os.path.exists, json.loads(file.readline())))
        except (ValueError, TypeError):  # damaged, or from a release whose entries are never read again
            return False
    return is_whole and entry.stat().st_mtime > time.time() - KEPT_DAYS * 86400


def prune() -> None:
    """Drops each entry that has long been unused, or that was made from a file that is gone."""
    with suppress(OSError):
        for entry in folder().iterdir():
            with suppress(OSError):  # another referee may have it
                if entry.suffix in OWN_SUFFIXES and not _is_of_use(entry):
                    entry.unlink()
