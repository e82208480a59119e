"""What a file is, and what its header says. That comes from its content, never its name."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count

from PIL import ExifTags, Image, UnidentifiedImageError

from referee.io import limits
from referee.model.errors import UnusablePhoto

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF")  # some of Pillow's others run outside programs
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
DAMAGED = "The file is damaged or cut short. Copy it from the camera again."
NOT_PICTURES = {
    b"<": "This is a web page, not a picture. Download the photo itself.",
    b"PK\3\4": "This is a zip, where one photo is wanted. Unpack it, and choose a photo from it.",
    b"Rar!": "RAR archives are not read. Unpack it, or send a zip.",
    b"7z\xbc\xaf": "7z archives are not read. Unpack it, or send a zip.",
    b"\xff\x0a": "JPEG XL is not read. Export the photo as JPEG.",
    b"\0\0\0\x0cJXL ": "JPEG XL is not read. Export the photo as JPEG.",
    b"\xff\xd8\xff": DAMAGED,
    b"\x89PNG": DAMAGED,
}
DNG_VERSION_TAG, SUBFILE_TYPE_TAG = 50706, 254

Image.MAX_IMAGE_PIXELS = None  # sizes are checked against `limits`, with a reason for the user
warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, which changes no pixel


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024] and not is_picture(data)


def _is_heif(data: bytes) -> bool:
    return data[4:8] == b"ftyp" and data[8:12] in HEIF_BRANDS and b"avif" not in data[8:32]


def is_picture(start: bytes) -> bool:
    """From the first 32 bytes."""
    known = start.startswith((b"\xff\xd8\xff", b"\x89PNG", *TIFF_STARTS))
    return known or _is_heif(start) or start[8:12] in (b"WEBP", b"avif")


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, struct.error) as error:
        raise UnusablePhoto(DAMAGED) from error


def _why_not_a_picture(data: bytes) -> str:
    start = data[:64].removeprefix(b"\xef\xbb\xbf").lstrip()
    if known := next((reason for mark, reason in NOT_PICTURES.items() if start.startswith(mark)), None):
        return known
    if is_picture(data):
        return "The file is damaged, or of a kind that is not read. Export the photo again, as JPEG."
    if data[4:8] == b"ftyp":
        return "This is a video, where one photo is wanted. Choose a photo, or score the video by itself."
    return "This is not a picture in any known format. Use JPEG, HEIC, AVIF, WebP, PNG, TIFF or PDF."


def opened(data: bytes) -> Image.Image:
    """Only the header is read."""
    if not data:
        raise UnusablePhoto("The file is empty. Copy it from the camera again.")
    formats: tuple[str, ...] = FORMATS
    if _is_heif(data):
        import pillow_heif

        pillow_heif.register_heif_opener(thumbnails=False, depth_images=False)
        formats = ("HEIF",)
    try:
        image = Image.open(io.BytesIO(data), formats=formats)
    except UnidentifiedImageError:
        raise UnusablePhoto(_why_not_a_picture(data)) from None
    if image.format == "TIFF" and (DNG_VERSION_TAG in image.getexif() or data[8:10] == b"CR"):
        raise UnusablePhoto("This is a camera's raw file. Export the photo as JPEG.")
    return image


def tiff_pages(data: bytes) -> list[int]:
    """Its frames, less the thumbnails that some scanners add."""
    with damage_reported():
        image, pages = opened(data), []
        for frame in count():
            try:
                image.seek(frame)
            except EOFError:
                break
            limits.check_pages(frame + 1)
            if not image.getexif().get(SUBFILE_TYPE_TAG, 0) & 1:
                pages.append(frame)
    return pages or [0]


def capture_time(data: bytes) -> datetime | None:
    """By the camera's clock; aware if the photo gives its time zone."""
    try:
        with damage_reported():
            image = opened(data)
            if image.format == "PNG" and "exif" not in image.info:  # looking further would decode it
                return None
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
            when, fraction, zone = (
                str(tags.get(tag, "")).strip("\0 :")
                for tag in (
                    ExifTags.Base.DateTimeOriginal,
                    ExifTags.Base.SubsecTimeOriginal,
                    ExifTags.Base.OffsetTimeOriginal,
                )
            )
            return datetime.fromisoformat(f"{when.replace(':', '-', 2)}.{fraction or 0}{zone}")
    except UnusablePhoto:
        return None
