"""A photo without its metadata: no place, camera, thumbnail or film. It has the very same pixels, and the same id."""

import io
import re
import zlib
from collections.abc import Callable
from contextlib import suppress

from PIL import Image, ImageSequence, TiffImagePlugin
from PIL.ExifTags import IFD, Base

from referee.io import boxes, formats, limits
from referee.io.source import content_id, with_id
from referee.model.errors import UnusablePhoto

TIME_TAGS = Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal
EXIF_START = b"Exif\0\0"
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
END, SCAN, JFIF, EXIF, ADOBE = 0xD9, 0xDA, 0xE0, 0xE1, 0xEE  # metadata has the markers from JFIF up
PNG_PICTURE = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"pHYs", b"gAMA", b"cHRM", b"sRGB", b"sBIT"}
WEBP_PICTURE = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF"}
WEBP_FLAGS_AT, WEBP_HAS_EXIF, WEBP_HAS_NOTES = 12, 0x08, 0x2C  # in what follows the file's length
TIFF_NOTES = {IFD.GPSInfo, IFD.Exif, Base.XMLPacket, Base.IPTCNAA, Base.ImageResources, Base.Make, Base.Model,
              Base.Artist, Base.ImageDescription}  # fmt: skip
JPEG_NOTES = re.compile(rb"\xff[\xe1\xed](..)(?:Exif\0\0|http://ns\.adobe\.com/|Photoshop 3\.0\0)", re.DOTALL)
XMP = re.compile(rb"<x:xmpmeta(?:(?!<x:xmpmeta).)*?</x:xmpmeta>", re.DOTALL)


def _needed_tags(image: Image.Image, keep_time: bool) -> Image.Exif:
    tags = Image.Exif()
    with suppress(UnusablePhoto), formats.damage_reported():  # reading passes over damaged tags too
        if image.format == "PNG":  # whose tags may follow its pixels
            limits.check_pixels(image.width * image.height, limits.MAX_OTHER_PIXELS)
        own = image.getexif()
        if own.get(Base.Orientation) in range(2, 9) and image.format != "AVIF":  # which has its own way to say it
            tags[Base.Orientation] = int(own[Base.Orientation])
        details = own.get_ifd(IFD.Exif) if keep_time else {}
        if times := {tag: details[tag] for tag in TIME_TAGS if isinstance(details.get(tag), str)}:
            tags[IFD.Exif] = times
    return tags


def _jpeg_segment(kind: int, content: bytes) -> bytes:
    return bytes([0xFF, kind]) + (len(content) + 2).to_bytes(2) + content


def _jpeg(data: bytes, tags: Image.Exif) -> bytes:
    start, parts, at, is_scan = [data[:2]], [], 2, False
    while (found := MARKER.search(data, at)) and (kind := data[found.start() + 1]) != END:
        end = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        parts += [data[at : found.start()]] if is_scan else []
        parts += [data[found.start() : end]] if kind == ADOBE or kind < JFIF else []
        if kind == JFIF and (content := data[found.end() + 2 : end]).startswith(b"JFIF"):
            start.append(_jpeg_segment(JFIF, content[:12] + b"\0\0"))  # the pixels' shape, and no thumbnail
        at, is_scan = end, kind == SCAN
    start += [_jpeg_segment(EXIF, tags.tobytes())] if tags else []
    return b"".join([*start, *parts, data[at : found.end() if found else None]])  # one that is cut short stays so


def _png(data: bytes, tags: Image.Exif) -> bytes:
    parts, at, kind = [data[:8]], 8, b""
    while at < len(data) and kind != b"IEND":
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        parts += [data[at:end]] if kind in PNG_PICTURE else []
        at = end
    if tags:
        chunk = b"eXIf" + tags.tobytes().removeprefix(EXIF_START)
        parts.insert(2, (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4))
    return b"".join(parts)


def _webp(data: bytes, tags: Image.Exif) -> bytes:
    body, at = bytearray(b"WEBP"), 12
    while at < len(data):
        end = at + 8 + (size := int.from_bytes(data[at + 4 : at + 8], "little")) + size % 2
        body += data[at:end] if data[at : at + 4] in WEBP_PICTURE else b""
        at = end
    if body.startswith(b"WEBPVP8X"):
        body[WEBP_FLAGS_AT] = body[WEBP_FLAGS_AT] & ~WEBP_HAS_NOTES | WEBP_HAS_EXIF * bool(tags)
    if tags:
        exif = tags.tobytes().removeprefix(EXIF_START)
        body += b"EXIF" + len(exif).to_bytes(4, "little") + exif + bytes(len(exif) % 2)
    return b"RIFF" + len(body).to_bytes(4, "little") + body


def _heif(data: bytes, tags: Image.Exif) -> bytes:
    boxes.blank_photo(blanked := bytearray(data), tags.tobytes())
    return bytes(blanked)


def _tiff(data: bytes, tags: Image.Exif) -> bytes:
    """Its tags are woven through it, so it is saved again, without loss. That also turns it upright."""
    formats.tiff_pages(data)  # refuses too many
    if all(TIFF_NOTES.isdisjoint(page.getexif()) for page in ImageSequence.Iterator(formats.opened(data))):
        return data
    times = {IFD.Exif: tags[IFD.Exif]} if IFD.Exif in tags else {}
    with TiffImagePlugin.AppendingTiffWriter(saved := io.BytesIO()) as writer:
        for page in ImageSequence.Iterator(formats.opened(data)):
            limits.check_pixels(page.width * page.height, limits.MAX_OTHER_PIXELS)
            kept = {Base.NewSubfileType: page.getexif().get(Base.NewSubfileType, 0)} | times
            bare = page.copy()
            bare.info = {}
            # libtiff, which compresses, cannot write the time.
            packing = "raw" if times else "tiff_adobe_deflate"
            bare.save(writer, "TIFF", compression=packing, tiffinfo=kept, dpi=page.info.get("dpi"))
            writer.newFrame()
        return saved.getvalue()


def _pdf(data: bytes) -> bytes:
    """Phones put their JPEGs into a PDF whole."""
    blanked = bytearray(XMP.sub(lambda found: b" " * len(found[0]), data))
    for found in JPEG_NOTES.finditer(data):
        notes = slice(found.end(1), found.start(1) + int.from_bytes(found[1]))
        blanked[notes] = bytes(len(blanked[notes]))
    return bytes(blanked)


BY_FORMAT: dict[str | None, Callable[[bytes, Image.Exif], bytes]] = {
    "JPEG": _jpeg, "MPO": _jpeg, "PNG": _png, "WEBP": _webp, "HEIF": _heif, "AVIF": _heif, "TIFF": _tiff,
}  # fmt: skip


def without_metadata(data: bytes, keep_time: bool = False) -> bytes:
    """Raises UnusablePhoto if it is no picture or PDF. The way up is kept, and if asked the time that it was taken."""
    with formats.damage_reported():
        if formats.is_pdf(data):
            bare = _pdf(data)
        elif (image := formats.opened(data)).format in BY_FORMAT:
            bare = BY_FORMAT[image.format](data, _needed_tags(image, keep_time))
        else:
            bare = data  # BMP and GIF have no place for any
    return data if bare == data else with_id(bare, content_id(data))
