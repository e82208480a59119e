"""What has already been read, so that a batch can be stopped and run again. Losing it costs only time.

An entry is plain data behind a checksum. The only classes that are made from it are those that its reader asks for.
"""

import contextlib
import hashlib
import io
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import shapely
from msgspec import DecodeError, msgpack

from referee.io.cache_folder import SUFFIX, first_line, folder
from referee.io.store import make_folder, write_file
from referee.model.errors import BadRequest

CHECKSUM_BYTES = hashlib.sha256().digest_size
ARRAY, SHAPE = 1, 2  # MessagePack's extension codes
Value = TypeVar("Value")


@cache
def _program() -> str:
    """Differs after any change to the referee's code or networks."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".onnx", ".json"))
    return hashlib.sha256(ascii([(path, path.stat().st_mtime_ns) for path in files]).encode()).hexdigest()


def key_of(*inputs: object) -> str:
    return hashlib.sha256(ascii((_program(), inputs)).encode()).hexdigest()[:32]


def _encoded(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        return msgpack.Ext(ARRAY, buffer.getvalue())
    if isinstance(value, shapely.Geometry):
        return msgpack.Ext(SHAPE, shapely.to_wkb(value))
    raise TypeError(f"A {type(value).__name__} cannot be cached.")


def _decoded(code: int, data: memoryview) -> object:
    return np.load(io.BytesIO(data), allow_pickle=False) if code == ARRAY else shapely.from_wkb(bytes(data))


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def fetch(key: str, kind: type[Value], dec_hook: Callable[[type, Any], Any] | None = None) -> Value | None:
    """What was kept under this key; None if there is nothing, or if it is damaged."""
    with contextlib.suppress(OSError, DecodeError):
        content = (path := folder() / f"{key}{SUFFIX}").read_bytes().partition(b"\n")[2]
        if content[:CHECKSUM_BYTES] == _checksum(key, body := content[CHECKSUM_BYTES:]):
            os.utime(path)
            return msgpack.decode(body, type=kind, ext_hook=_decoded, dec_hook=dec_hook)
    return None


def keep(key: str, value: object, made_from: Iterable[Path]) -> None:
    """It is dropped once any of those files is gone."""
    body = msgpack.encode(value, enc_hook=_encoded)
    with contextlib.suppress(BadRequest):  # a full or read-only disk must not stop the scoring
        make_folder(folder(), mode=0o700)
        write_file(folder() / f"{key}{SUFFIX}", first_line(made_from) + _checksum(key, body) + body)
