"""A photo that has been named, and the same photo once it is loaded."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from referee.io.decode import decoded, from_array
from referee.io.files import File
from referee.io.files import printable as printable
from referee.model.curves import Array
from referee.model.errors import BadRequest, UnusablePhoto

# Ends a photo whose metadata was taken out, so that its corrections still find it. HEIC takes it for an empty box.
ID_NOTE = b"\0\0\0\x1cfreereferee id: "


def with_id(content: bytes, photo_id: str) -> bytes:
    return content + ID_NOTE + photo_id.encode()


def content_id(content: bytes | Array) -> str:
    if isinstance(content, bytes) and (noted := re.search(ID_NOTE + rb"([0-9a-f]{8})\Z", content[-64:])):
        return noted[1].decode()
    return hashlib.sha256(content if isinstance(content, bytes) else np.ascontiguousarray(content).data).hexdigest()[:8]


@dataclass(frozen=True, eq=False)
class Picture:
    id: str
    pixels: Array  # upright BGR
    reduction: float = 1.0  # over 1 if the photo was too large to keep at full size

    @property
    def to_full_size(self) -> Array:
        """The homography from these pixels to the photo's own."""
        shift = (self.reduction - 1) / 2
        return np.array([[self.reduction, 0, shift], [0, self.reduction, shift], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Source:
    """Loading is put off until it is needed, and can be done again, so a long game holds one photo at a time."""

    name: str
    content: Callable[[], bytes | Array]
    page: int | None = None  # of a PDF or TIFF
    time_s: float | None = None
    file_id: str | None = None  # of a file with many pages, so that it is hashed only once

    def _id_of(self, content: bytes | Array) -> str:
        whole = self.file_id or content_id(content)
        return content_id(f"{whole} {self.page}".encode()) if self.page else whole

    def id(self) -> str:
        """From the content; of a file that cannot even be opened, from its name."""
        try:
            return self._id_of(self.content())
        except UnusablePhoto:
            return self._id_of(self.name.encode(errors="replace"))

    def load(self, thrifty: bool = False) -> Picture:
        """If `thrifty`, a large JPEG comes at half the size."""
        content = self.content()
        pixels, reduction = (
            decoded(content, self.page, thrifty) if isinstance(content, bytes) else (from_array(content), 1.0)
        )
        return Picture(self._id_of(content), pixels, reduction)


PhotoLike = str | os.PathLike[str] | np.ndarray | Source


def as_source(photo: PhotoLike, number: int = 0) -> Source:
    if isinstance(photo, Source):
        return photo
    if isinstance(photo, np.ndarray):
        return Source(f"array {number}", lambda: photo)
    if not isinstance(photo, str | os.PathLike):
        raise BadRequest(f"A photo is a path or an array, not {type(photo).__name__}.")
    path = Path(photo)
    return Source(printable(path.name), File(path).read)
