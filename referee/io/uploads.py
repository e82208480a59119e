"""Taking the metadata out of our own copy of a file that was dropped on the desk, be it a photo, a film or a zip."""

import mmap
import re
import shutil
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path, PurePosixPath

import av

from referee.io import boxes, formats, limits, store
from referee.io.anonymous import without_metadata
from referee.io.desk_file import DESK
from referee.io.files import File, member_name
from referee.io.film import opened_film
from referee.io.folders import OUTPUT_MARKER, is_hidden
from referee.io.kinds import kind_of, name_in_the_cloud
from referee.io.moving import replace_patiently
from referee.model.errors import UnusablePhoto

OWN_FILES = store.CORRECTIONS, store.SETTINGS, store.LIVE, store.RECORD, DESK, OUTPUT_MARKER
TELLING_BYTES = 32  # of a file that cannot be read: enough to say why, and too few to say where
PLACE_TAG = re.compile("location|gps|xyz", re.IGNORECASE)


def is_passed_over(parts: list[str]) -> bool:
    """What is hidden is no part of any game."""
    return not parts or any(is_hidden(part) and part != OUTPUT_MARKER for part in parts)


def _cut(path: Path, length: int) -> None:
    with path.open("r+b") as file:
        file.truncate(min(length, path.stat().st_size))


def _strip_film(path: Path) -> None:
    """In place: written out again, a film that is cut short would seem whole."""
    tracks: list[tuple[int, int]] = []
    with opened_film(File(path)) as film:
        container = film.container
        tags = [tag for owner in (container, *container.streams) for tag in owner.metadata.items()]
        is_boxed = "mp4" in container.format.name
        # Action cameras and drones record their way in a track of its own.
        if is_boxed and (others := [one for one in container.streams if one.type not in ("video", "audio")]):
            with suppress(av.FFmpegError):
                tracks.extend((packet.pos, packet.size) for packet in container.demux(others) if packet.pos)
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        if is_boxed:
            boxes.blank_film(data)
        for at, size in tracks:
            data[at : at + size] = bytes(len(data[at : at + size]))
        for place in (
            value.encode(errors="replace") for name, value in tags if PLACE_TAG.search(name) and not is_boxed
        ):
            if len(place) > 8 and (at := data.find(place)) >= 0:  # a shorter one might be found in a frame
                data[at : at + len(place)] = b" " * len(place)


def _strip_member(name: str, member: File, unpacked: Path, depth: int) -> UnusablePhoto | None:
    """One that fails is kept as a damaged file, and costs only itself."""
    try:
        with unpacked.open("wb") as file, member.opened() as stream:
            shutil.copyfileobj(stream, file)
        strip_metadata(name, unpacked, depth + 1)
    except UnusablePhoto as refusal:
        _cut(unpacked, TELLING_BYTES)
        return refusal
    return None


def _strip_zip(path: Path, depth: int) -> None:
    if depth >= limits.MAX_ZIP_DEPTH:
        raise UnusablePhoto(f"Zips are packed over {limits.MAX_ZIP_DEPTH} deep here. Unpack the outer one first.")
    packed, unpacked, archive = store.new_partial(path.parent), store.new_partial(path.parent), File(path).zip()
    members, refusals = {member_name(member): member for member in archive.infolist() if not member.is_dir()}, []
    try:
        with archive.fp or nullcontext(), zipfile.ZipFile(packed, "w", compresslevel=1) as bare:
            for whole, member in members.items():
                *way, name = PurePosixPath(whole).parts or ["."]
                if not is_passed_over([*(part for part in way if part != ".."), name_in_the_cloud(name) or name]):
                    refusals.append(_strip_member(name, File(path).within(member.filename), unpacked, depth))
                    bare.write(unpacked, whole, zipfile.ZIP_DEFLATED if member.compress_type else zipfile.ZIP_STORED)
        if refusals and refusals[0] and all(refusals):  # it has a password, say
            raise refusals[0]
        replace_patiently(packed, path)
    finally:
        packed.unlink(missing_ok=True)
        unpacked.unlink(missing_ok=True)


def _is_openable(content: bytes) -> bool:
    with suppress(UnusablePhoto), formats.damage_reported():
        return formats.is_pdf(content) or bool(formats.opened(content))
    return False


def strip_metadata(name: str, path: Path, depth: int = 0) -> None:
    """A file that the referee has no use for is emptied, since there is no telling what it holds."""
    if name.endswith(OWN_FILES):
        return
    kind = kind_of(name, File(path))
    if kind == "zip":
        _strip_zip(path, depth)
    elif kind == "film":
        try:
            _strip_film(path)
        except UnusablePhoto:
            _cut(path, TELLING_BYTES)
    elif kind in ("photo", "pages") and _is_openable(content := File(path).read()):
        path.write_bytes(without_metadata(content, keep_time=True))  # the times put a game's photos in order
    else:
        _cut(path, 0 if kind == "side file" else TELLING_BYTES)
