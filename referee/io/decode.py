"""One loading path for every kind of picture: upright 8-bit BGR, no larger than is of use."""

import math

import cv2
import numpy as np
from PIL import ExifTags, Image

from referee.io import formats, limits
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto

WORKING_PIXELS = 30_000_000  # halving a larger picture leaves the gauge its 10 px/mm, if the sheet fills the frame
THRIFTY_PIXELS = 8_500_000  # a JPEG over this is worth decoding at half size, in a quarter of the time
CAMERA_FORMATS = ("JPEG", "MPO", "HEIF", "AVIF")
REDUCED_JPEG = {
    1: cv2.IMREAD_COLOR,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    8: cv2.IMREAD_REDUCED_COLOR_8,
}
DARKEST_INK = 70  # of 255: black ink on white paper, as a camera sees it
SAMPLE_STEP_PX = 13
FILLER_BYTES = 64  # more than one block of a JPEG takes
MOST_OBLONG = 4.2  # a fax has 204 by 98 dots an inch; much more is an error in the header
END_OF_JPEG = b"\xff\xd9"
# For each EXIF orientation: whether to swap rows with columns, and then the axis to flip (-1 for both).
UPRIGHTING = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


def _shrink_for(image: Image.Image) -> int:
    return 1 << max(0, math.ceil(math.log2(image.width * image.height / WORKING_PIXELS) / 2))


def _whole_jpeg(image: Image.Image, data: bytes, shrink: int) -> Array | None:
    """The pixels, in less than half of Pillow's time; None if it is no plain JPEG. Half a file would pass here."""
    if image.format not in ("JPEG", "MPO") or image.mode not in ("RGB", "L"):
        return None
    flags = REDUCED_JPEG[shrink] | cv2.IMREAD_IGNORE_ORIENTATION
    pixels: Array | None = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return pixels


def _with_its_end(data: bytes) -> bytes:
    """A JPEG that lacks only its end marker, mended. If no pixel depends on what follows the file, none is missing."""
    ends = [data + filler * FILLER_BYTES + END_OF_JPEG for filler in (b"\0", b"\xaa")]
    first, second = (formats.opened(ended).tobytes() for ended in ends)
    if first != second:
        raise UnusablePhoto(formats.DAMAGED)
    return ends[0]


def _with_square_pixels(pixels: Array, image: Image.Image) -> Array:
    """Faxes and some scanners have more dots across than down."""
    across, down = (float(dots) for dots in image.info.get("dpi") or image.info.get("jfif_density") or (1, 1))
    if not (across > 0 and down > 0 and 1.05 < max(across / down, down / across) <= MOST_OBLONG):
        return pixels
    finest = max(across, down)
    square: Array = cv2.resize(pixels, None, fx=finest / across, fy=finest / down, interpolation=cv2.INTER_CUBIC)
    return square


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scaled by its lightest part: scanners put 10, 12 or 16 bits in the same kind of file."""
    deep = np.asarray(image).astype(np.uint16 if image.mode.startswith("I;16") else np.float32, copy=False)
    grey = cv2.convertScaleAbs(deep, alpha=255 / max(float(np.nanmax(deep)), 1e-6))
    if isinstance(clear := image.info.get("transparency"), int):
        grey[deep == clear] = 255
    return Image.fromarray(grey)


def _any_picture(image: Image.Image) -> Array:
    shrink = _shrink_for(image)
    image.draft(None, (image.width // shrink, image.height // shrink))
    image.load()
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        image = _eight_bit(image)
    plain = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    image = image if image.mode == plain else image.convert(plain)
    if (shrink := _shrink_for(image)) > 1:
        image = image.reduce(shrink)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, rgb.width, 3)


def _upright(pixels: Array, image: Image.Image) -> Array:
    try:
        with formats.damage_reported():
            swapped, axis = UPRIGHTING.get(image.getexif().get(ExifTags.Base.Orientation, 1), (False, None))
    except UnusablePhoto:  # only the metadata is damaged
        return pixels
    pixels = cv2.transpose(pixels) if swapped else pixels
    return pixels if axis is None else cv2.flip(pixels, axis)


def _picture(data: bytes, page: int, thrifty: bool) -> tuple[Array, float]:
    image = formats.opened(data)
    if page:
        image.seek(page)
    limit = limits.MAX_CAMERA_PIXELS if image.format in CAMERA_FORMATS else limits.MAX_OTHER_PIXELS
    limits.check_pixels(image.width * image.height, limit)
    is_jpeg = image.format in ("JPEG", "MPO")
    if is_mended := is_jpeg and data.find(END_OF_JPEG, image.fp.tell()) < 0:  # type: ignore[attr-defined]
        image = formats.opened(_with_its_end(data))
    shrink = _shrink_for(image)
    jpeg_shrink = 2 * shrink if thrifty and image.width * image.height > THRIFTY_PIXELS * shrink**2 else shrink
    if not is_mended and (pixels := _whole_jpeg(image, data, jpeg_shrink)) is not None:
        return _upright(_with_square_pixels(pixels, image), image), float(jpeg_shrink)
    return _upright(_with_square_pixels(_any_picture(image), image), image), float(shrink)


def _as_real_ink(pixels: Array) -> Array:
    """A black-and-white scan says only where ink is. Left jet black, old marks would seem to have been drawn again."""
    sample = pixels[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX, 1]
    if (sample > 250).mean() < 0.5 or (sample < 16).sum() <= 0.5 * (sample < 128).sum():
        return pixels
    lifted: Array = cv2.convertScaleAbs(pixels, alpha=1 - DARKEST_INK / 255, beta=DARKEST_INK)
    return lifted


def pages_of(data: bytes) -> list[int]:
    """Just the first, for all but a PDF or a TIFF."""
    if formats.is_pdf(data):
        from referee.io import pdf

        return list(range(pdf.page_count(data)))
    return formats.tiff_pages(data) if data.startswith(formats.TIFF_STARTS) else [0]


def decoded(data: bytes, page: int | None = None, thrifty: bool = False) -> tuple[Array, float]:
    """The pixels, and how many of the photo's own each of them spans."""
    if page is None:
        if len(pages := pages_of(data)) != 1:
            raise UnusablePhoto(f"The file has {len(pages)} pages where one photo is wanted. Choose a single page.")
        page = pages[0]
    with formats.damage_reported():
        if formats.is_pdf(data):
            from referee.io import pdf

            return _as_real_ink(pdf.rendered(data, page)), 1.0
        pixels, reduction = _picture(data, page, thrifty)
    return _as_real_ink(pixels), reduction


def from_array(pixels: Array) -> Array:
    """Grey, BGR or BGRA, as OpenCV gives them."""
    if pixels.dtype != np.uint8 or not pixels.size or pixels.shape[2:] not in ((), (3,), (4,)) or pixels.ndim < 2:
        raise UnusablePhoto(f"An array must be 8-bit grey, BGR or BGRA, not {pixels.dtype} of shape {pixels.shape}.")
    colour: Array = (
        cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else np.ascontiguousarray(pixels[..., :3])
    )
    return colour
