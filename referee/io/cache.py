"""What has already been read, so that a batch can be stopped and run again. Losing it costs only time.

An entry is plain data behind a checksum. The only classes that are made from it are the values of `referee.model`.
"""

import contextlib
import dataclasses
import hashlib
import io
import os
import sys
import time
from collections.abc import Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs
import shapely

from referee.io.store import write_atomically
from referee.model.errors import BadRequest

KEPT_DAYS = 30
CHECKSUM_BYTES = hashlib.sha256().digest_size
MODEL = "referee.model."
COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}


def folder() -> Path:
    return Path(os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_dir("referee", False)) / "readings"


@cache
def _program() -> str:
    """Differs after any change to the referee's code or networks."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".onnx"))
    return hashlib.sha256(ascii([(path, path.stat().st_mtime_ns) for path in files]).encode()).hexdigest()


def key_of(*inputs: object) -> str:
    return hashlib.sha256(ascii((_program(), inputs)).encode()).hexdigest()[:32]


def _as_data(value: Any) -> Any:
    """A scalar as itself, and all else as a list that starts with its kind."""
    kind = type(value)
    if isinstance(value, np.generic):
        return value.item()
    if value is None or kind in (bool, int, float, str, bytes):
        return value
    if kind in COLLECTIONS.values():
        return [kind.__name__, *map(_as_data, value)]
    if isinstance(value, Mapping):
        return ["dict", *map(_as_data, value.items())]
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        return ["array", buffer.getvalue()]
    if isinstance(value, shapely.Geometry):
        return ["shape", shapely.to_wkb(value)]
    if not kind.__module__.startswith(MODEL):
        raise TypeError(f"A {kind.__name__} cannot be cached.")
    if isinstance(value, Enum):
        return [f"{kind.__module__}:{kind.__name__}", value.name]
    names = value.__struct_fields__ if isinstance(value, msgspec.Struct) else [f.name for f in dataclasses.fields(kind)]
    return [f"{kind.__module__}:{kind.__name__}", _as_data({name: getattr(value, name) for name in names})]


def _from_data(data: Any) -> Any:
    if not isinstance(data, list):
        return data
    tag, *parts = data[0], *map(_from_data, data[1:])
    if tag == "array":
        return np.load(io.BytesIO(parts[0]), allow_pickle=False)
    if tag == "shape":
        return shapely.from_wkb(parts[0])
    if tag == "dict" or tag in COLLECTIONS:
        return COLLECTIONS.get(tag, dict)(parts)
    module, name = tag.split(":")
    kind = getattr(sys.modules[module], name)
    if not isinstance(kind, type) or not kind.__module__.startswith(MODEL):
        raise TypeError(tag)
    return kind[parts[0]] if issubclass(kind, Enum) else kind(**parts[0])


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def fetch(key: str) -> Any:
    """What was kept under this key; None if there is nothing, or if it is damaged."""
    with contextlib.suppress(OSError, LookupError, TypeError, ValueError, AttributeError):
        content = (path := folder() / f"{key}.data").read_bytes()
        if content[:CHECKSUM_BYTES] == _checksum(key, body := content[CHECKSUM_BYTES:]):
            os.utime(path)
            return _from_data(msgspec.msgpack.decode(body))
    return None


def keep(key: str, value: object) -> None:
    body = msgspec.msgpack.encode(_as_data(value))
    with contextlib.suppress(BadRequest, OSError):  # a full or read-only disk must not stop the scoring
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder() / f"{key}.data", _checksum(key, body) + body)


def drop_unused() -> None:
    with contextlib.suppress(OSError):
        for path in folder().iterdir():
            if path.suffix in (".data", ".pickle") and path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                path.unlink()
