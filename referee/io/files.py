"""A file's bytes, whether it lies on disk or in a zip. Nothing is ever unpacked to the name that a zip gives."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from referee.io import limits
from referee.model.errors import UnusablePhoto

ENCRYPTED, UTF8_NAMES = 0x1, 0x800  # a zip member's flags
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # Python unpacks the others without any limit
BYTES_PER_ENTRY = 400  # generous, for one file's line in a zip's directory
END_SEARCH_BYTES = 2**17  # Python 3.13 asks for over 64 kB at once when it looks for where that directory ends


def printable(name: str) -> str:
    """A file name that is not valid text would break the JSON, and a control character the terminal."""
    text = name.encode(errors="replace").decode()
    return "".join("?" if letter < " " or "\x7f" <= letter < "\xa0" else letter for letter in text)


@dataclass(frozen=True)
class File:
    path: Path
    members: tuple[str, ...] = ()  # the way to it through a zip, and any zip in that

    def __str__(self) -> str:
        return printable("/".join([str(self.path), *self.members]))

    def stamp(self) -> tuple[int, int, int]:
        """Changes whenever the file does."""
        try:
            status = self.path.stat()
        except OSError:
            return 0, 0, 0
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @property
    def folder(self) -> Path:
        """A name for where it lies, as if zips were folders."""
        return Path(self.path, *(member.lstrip("/") for member in self.members)).parent

    def within(self, member: str) -> "File":
        return File(self.path, (*self.members, member))

    def read(self, start_bytes: int | None = None) -> bytes:
        """All of the file, or only its start."""
        with self._stream() as (stream, size):
            limits.check_bytes(start_bytes or size)
            return stream.read(start_bytes or size + 1)  # bounded, even if a zip's stated size is a lie

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """A stream, for a file that is too large to hold."""
        with self._stream() as (stream, _):
            yield stream

    def _stream(self) -> AbstractContextManager[tuple[IO[bytes], int]]:
        return self._member() if self.members else self._on_disk()

    @contextmanager
    def _on_disk(self) -> Iterator[tuple[IO[bytes], int]]:
        try:
            if not stat.S_ISREG((status := self.path.stat()).st_mode):
                raise UnusablePhoto("This is not an ordinary file.")
            with self.path.open("rb") as stream:
                yield stream, status.st_size
        except OSError as error:
            raise UnusablePhoto(f"The file cannot be opened: {error.strerror}.") from None

    @contextmanager
    def _member(self) -> Iterator[tuple[IO[bytes], int]]:
        archive = File(self.path, self.members[:-1]).zip()
        try:
            member = archive.getinfo(self.members[-1])
            if member.flag_bits & ENCRYPTED:
                raise UnusablePhoto("The zip is locked with a password. Unpack it first.")
            if member.compress_type not in BOUNDED_METHODS:
                raise UnusablePhoto("The zip is compressed in an unusual way. Unpack it first.")
            with archive.open(member) as stream:
                yield stream, member.file_size
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, NotImplementedError) as error:
            raise UnusablePhoto(f"This file cannot be unpacked ({error}). Download the zip again.") from None

    def read_shared(self) -> bytes:
        """For a file of many pages, each of which asks for all of it."""
        return _last_read(self, self.stamp())

    def zip(self) -> zipfile.ZipFile:
        return _opened_zip(self, self.stamp())


@lru_cache(maxsize=1)
def _last_read(file: File, _stamp: object) -> bytes:
    return file.read()


class _Rationed(io.FileIO):
    """A zip's directory is read in one piece, so the size of that read tells of a vast one before it is parsed."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and (size or 0) > limits.MAX_ZIP_FILES * BYTES_PER_ENTRY + END_SEARCH_BYTES:
            raise _too_many_files()
        return super().read(-1 if size is None else size)

    def __del__(self) -> None:
        self.close()


def _too_many_files() -> UnusablePhoto:
    return UnusablePhoto(f"The zip holds over {limits.MAX_ZIP_FILES} files, which is the limit. Split it.")


@lru_cache(maxsize=limits.MAX_ZIP_DEPTH)
def _opened_zip(file: File, _stamp: object) -> zipfile.ZipFile:
    if len(file.members) >= limits.MAX_ZIP_DEPTH:
        raise UnusablePhoto(f"Zips are packed over {limits.MAX_ZIP_DEPTH} deep here. Unpack the outer one first.")
    try:
        if file.members:
            archive = zipfile.ZipFile(io.BytesIO(file.read()))
        else:
            archive = zipfile.ZipFile(stream := _Rationed(file.path))
            stream.listing = False
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UnusablePhoto("The zip is damaged or cut short. Download it again.") from None
    except OSError as error:
        raise UnusablePhoto(f"The file cannot be opened: {error.strerror}.") from None
    if len(archive.infolist()) > limits.MAX_ZIP_FILES:
        raise _too_many_files()
    if (size := sum(member.file_size for member in archive.infolist())) > limits.MAX_UNPACKED_BYTES:
        raise UnusablePhoto(
            f"The zip claims to unpack to {size / 2**30:.0f} GB; the limit is {limits.MAX_UNPACKED_BYTES // 2**30}."
            " Split it."
        )
    return archive


def member_name(member: zipfile.ZipInfo) -> str:
    """A Mac writes UTF-8 names without saying so, and old Windows tools write backslashes."""
    name = member.filename
    if not member.flag_bits & UTF8_NAMES:
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = member.filename
    return printable(name.replace("\\", "/"))
