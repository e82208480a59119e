"""A photo that has been named, and the same photo once it is loaded."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from referee.curves import Array
from referee.errors import UnusablePhoto
from referee.photos.decode import MAX_BYTES, decoded, from_array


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

    def _id_of(self, content: bytes | Array) -> str:
        digest = hashlib.sha256(content if isinstance(content, bytes) else np.ascontiguousarray(content).data)
        digest.update(b"" if not self.page else str(self.page).encode())
        return digest.hexdigest()[:8]

    def id(self) -> str:
        """From the content; of a file that cannot even be opened, from its name."""
        try:
            return self._id_of(self.content())
        except UnusablePhoto:
            return self._id_of(self.name.encode(errors="replace"))

    def load(self) -> Picture:
        content = self.content()
        pixels, reduction = decoded(content, self.page) if isinstance(content, bytes) else (from_array(content), 1.0)
        return Picture(self._id_of(content), pixels, reduction)


PhotoLike = str | os.PathLike[str] | np.ndarray | Source


def file_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise UnusablePhoto(
                f"The file is {size / 2**20:.0f} MB; the limit is {MAX_BYTES / 2**20:.0f}. Save a smaller copy."
            )
        return path.read_bytes()
    except OSError as error:
        raise UnusablePhoto(f"The file cannot be opened: {error.strerror}.") from None


def printable(name: str) -> str:
    """A file name that is not valid text would break the JSON."""
    return name.encode(errors="replace").decode()


def as_source(photo: PhotoLike, number: int = 0) -> Source:
    if isinstance(photo, Source):
        return photo
    if isinstance(photo, np.ndarray):
        return Source(f"array {number}", lambda: photo)
    path = Path(photo)
    return Source(printable(path.name), lambda: file_bytes(path))
