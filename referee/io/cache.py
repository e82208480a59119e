"""What has already been read, so that a batch can be stopped and run again. Losing it costs only time.

It is kept in the user's own cache folder, never among files that others send: a pickle is trusted like code.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import time
from functools import cache
from pathlib import Path

import referee
from referee.io.store import write_atomically
from referee.model.errors import BadRequest

KEPT_DAYS = 30


def folder() -> Path:
    if chosen := os.environ.get("REFEREE_CACHE"):
        return Path(chosen) / "readings"
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    root = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return (Path(root) if root else Path(os.path.expanduser("~")) / usual) / "referee" / "readings"  # noqa: PTH111


@cache
def _program() -> str:
    """Differs after any change to the referee's code or networks."""
    files = sorted(path for path in Path(referee.__file__).parent.rglob("*") if path.suffix in (".py", ".onnx"))
    return hashlib.sha256(ascii([(path, path.stat().st_mtime_ns) for path in files]).encode()).hexdigest()


def key_of(*inputs: object) -> str:
    return hashlib.sha256(ascii((_program(), inputs)).encode()).hexdigest()[:32]


def fetch(key: str) -> object:
    """None if there is nothing, or nothing usable."""
    path = folder() / f"{key}.pickle"
    try:
        kept = pickle.loads(path.read_bytes())
        os.utime(path)
    except Exception:  # a damaged pickle can raise anything
        return None
    return kept


def keep(key: str, value: object) -> None:
    with contextlib.suppress(BadRequest, OSError):  # a full or read-only disk must not stop the scoring
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder() / f"{key}.pickle", pickle.dumps(value))


def drop_unused() -> None:
    with contextlib.suppress(OSError):
        for path in folder().glob("*.pickle"):
            if path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                path.unlink()
