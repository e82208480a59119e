"""A photo without its metadata: no place, time, camera, thumbnail or film."""

import re

import cv2
from PIL import ExifTags, Image

from referee.io import formats
from referee.io.source import Source

MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
END, SCAN, JFIF, EXIF, ADOBE = 0xD9, 0xDA, 0xE0, 0xE1, 0xEE  # metadata has the markers from JFIF up
BARE_JFIF_BYTES = 18  # a longer one holds a thumbnail
QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def _bare_jpeg(data: bytes) -> bytes:
    """The very same pixels, which saving it again would not give. Of the tags, only the way up is kept."""
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = formats.opened(data).getexif().get(ExifTags.Base.Orientation, 1)
    exif = tags.tobytes()
    parts, at, is_scan = [data[:2], bytes([0xFF, EXIF]), (len(exif) + 2).to_bytes(2), exif], 2, False
    while (found := MARKER.search(data, at)) and (kind := data[found.start() + 1]) != END:
        end = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        parts += [data[at : found.start()]] if is_scan else []
        is_needed = kind == ADOBE or (kind == JFIF and end - found.start() == BARE_JFIF_BYTES)
        parts += [data[found.start() : end]] if is_needed or kind < JFIF else []
        at, is_scan = end, kind == SCAN
    return b"".join([*parts, data[at : found.start() if found else None], bytes([0xFF, END])])


def without_metadata(source: Source) -> tuple[bytes, float]:
    """A JPEG, and how many of the photo's pixels each of its own spans. Raises UnusablePhoto if it is no picture."""
    picture, content = source.load(), source.content()
    if isinstance(content, bytes) and content.startswith(b"\xff\xd8"):
        return _bare_jpeg(content), 1.0
    return bytes(cv2.imencode(".jpg", picture.pixels, QUALITY)[1]), picture.reduction
