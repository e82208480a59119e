"""Blanking the metadata of HEIC, AVIF and MP4 files, which are made of boxes. Nothing moves, so every offset holds."""

import io
import mmap
from collections.abc import Iterator

Buffer = bytearray | mmap.mmap

PICTURES_AND_SOUND = {b"ftyp", b"mdat", b"moov", b"moof", b"mfra", b"sidx", b"styp"}  # of the outermost boxes
NOTES = {b"udta", b"meta", b"uuid", b"free"}  # of those in a film or a track
HEADER_BYTES, VERSION_BYTES = 8, 4


def _boxes(data: Buffer, at: int, end: int) -> Iterator[tuple[bytes, int, int, int]]:
    """The kind of each whole box, and where it starts, where its content starts, and where it ends."""
    while at + HEADER_BYTES <= end:
        size, body = int.from_bytes(data[at : at + 4]), at + HEADER_BYTES
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        if not body <= (stop := at + size if size else end) <= end:
            return
        yield bytes(data[at + 4 : at + HEADER_BYTES]), at, body, stop
        at = stop


def _blank(data: Buffer, start: int, body: int, end: int) -> None:
    data[start + 4 : start + HEADER_BYTES], data[body:end] = b"free", bytes(end - body)


def _blank_notes(data: Buffer, at: int, stop: int, is_track: bool = False) -> None:
    for kind, start, body, end in _boxes(data, at, stop):
        if kind in NOTES:
            _blank(data, start, body, end)
        elif kind == b"trak" and not is_track:
            _blank_notes(data, body, end, is_track=True)


def blank_film(data: Buffer, keeping: bytes = b"") -> None:
    for kind, start, body, end in _boxes(data, 0, len(data)):
        if kind == b"moov":
            _blank_notes(data, body, end)
        elif kind not in PICTURES_AND_SOUND and kind != keeping:
            _blank(data, start, body, end)


def _item_kinds(data: Buffer, body: int, end: int) -> Iterator[tuple[int, bytes]]:
    """From an `iinf` box."""
    for _, _, entry, _ in _boxes(data, body + VERSION_BYTES + (4 if data[body] else 2), end):
        after_id = entry + VERSION_BYTES + (4 if data[entry] > 2 else 2)
        yield int.from_bytes(data[entry + VERSION_BYTES : after_id]), bytes(data[after_id + 2 : after_id + 6])


def _item_places(iloc: bytes, idat_at: int) -> Iterator[tuple[int, int, int]]:
    """Each item's id, with the start and the length of each of its parts."""
    stream = io.BytesIO(iloc)

    def number(size: int) -> int:
        if len(read := stream.read(size)) < size:
            raise EOFError
        return int.from_bytes(read)

    version = number(VERSION_BYTES) >> 24
    (offset_size, length_size), (base_size, index_size) = divmod(number(1), 16), divmod(number(1), 16)
    for _ in range(number(id_size := 4 if version > 1 else 2)):
        item, is_in_idat, _, base = number(id_size), number(2 if version else 0) == 1, number(2), number(base_size)
        for _ in range(number(2)):
            number(index_size if version else 0)
            yield item, idat_at * is_in_idat + base + number(offset_size), number(length_size)


def blank_photo(data: bytearray, exif: bytes) -> None:
    """`exif` takes the place of the photo's own."""
    blank_film(data, keeping=b"meta")
    for _, _, meta, stop in (box for box in _boxes(data, 0, len(data)) if box[0] == b"meta"):
        inner = {kind: (body, end) for kind, _, body, end in _boxes(data, meta + VERSION_BYTES, stop)}
        kinds = dict(_item_kinds(data, *inner[b"iinf"]))
        for item, at, length in _item_places(bytes(data[slice(*inner[b"iloc"])]), inner.get(b"idat", (0, 0))[0]):
            room = len(data[at : at + length])
            if kinds.get(item) == b"Exif":  # it starts by saying how long "Exif\0\0" is
                data[at : at + room] = (b"\0\0\0\6" + exif).ljust(room, b"\0")[:room]
            elif kinds.get(item) in (b"mime", b"uri "):  # XMP, and a maker's own notes
                data[at : at + room] = b" " * room
