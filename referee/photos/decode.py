"""One loading path for every kind of picture. What a file is comes from its content, never its name."""

import io
import threading
import warnings

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from referee.curves import Array
from referee.errors import UnusablePhoto

MAX_BYTES = 400 * 2**20
MAX_JPEG_PIXELS = 260_000_000  # phones reach 200 MP, and a JPEG can be decoded at a fraction of its size
MAX_OTHER_PIXELS = 110_000_000
WORKING_PIXELS = 26_000_000  # about 17 px/mm on a sheet that fills the frame; more adds nothing
PDF_LONG_SIDE_PX = 3500  # 300 dpi on A4
_PDF_LOCK = threading.Lock()  # PDFium is not thread-safe

# Sizes are checked here, with a reason for the user, before anything is decoded.
Image.MAX_IMAGE_PIXELS = None


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def _opened(data: bytes) -> Image.Image:
    if not data:
        raise UnusablePhoto("The file is empty. Copy it from the camera again.")
    if data[4:8] == b"ftyp" and b"avif" not in data[8:32]:
        import pillow_heif

        pillow_heif.register_heif_opener()
    try:
        return Image.open(io.BytesIO(data), formats=None)
    except UnidentifiedImageError:
        if data.lstrip()[:1] == b"<":
            raise UnusablePhoto("This is a web page, not a picture. Download the photo itself.") from None
        raise UnusablePhoto(
            "This is not a picture in any known format. Use JPEG, HEIC, AVIF, WebP, PNG, TIFF or PDF."
        ) from None


def _as_bgr(image: Image.Image) -> Array:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        deep = np.asarray(image, np.float32)
        image = Image.fromarray(np.clip(deep * (255 / max(float(deep.max()), 1e-6)), 0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, rgb.width, 3)


def _picture(data: bytes, page: int) -> tuple[Array, float]:
    image = _opened(data)
    if page:
        image.seek(page)
    pixels, full_side = image.width * image.height, max(image.size)
    limit = MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_OTHER_PIXELS
    if pixels > limit:
        raise UnusablePhoto(
            f"The file claims {pixels / 1e6:.0f} megapixels; the limit is {limit / 1e6:.0f}. Save a smaller copy."
        )
    if pixels > WORKING_PIXELS:
        shrink = int(np.ceil(np.sqrt(pixels / WORKING_PIXELS)))
        image.draft(None, (image.width // (1 << (shrink - 1).bit_length()), 1))
        if (shrink := int(np.ceil(np.sqrt(image.width * image.height / WORKING_PIXELS)))) > 1 and image.mode in (
            "L",
            "RGB",
            "RGBA",
        ):
            image = image.reduce(shrink)
    ImageOps.exif_transpose(image, in_place=True)
    return _as_bgr(image), full_side / max(image.size)


def pdf_page_count(data: bytes) -> int:
    import pypdfium2

    with _PDF_LOCK:
        try:
            with pypdfium2.PdfDocument(data) as document:
                return len(document)
        except pypdfium2.PdfiumError as error:
            raise UnusablePhoto(f"The PDF cannot be opened ({error}). Export it again, without a password.") from None


def _pdf_page(data: bytes, page: int) -> Array:
    import pypdfium2

    with _PDF_LOCK, pypdfium2.PdfDocument(data) as document:
        sheet = document[page]
        pixels: Array = sheet.render(scale=PDF_LONG_SIDE_PX / max(sheet.get_size())).to_numpy()[..., :3].copy()
        return pixels


def decoded(data: bytes, page: int | None = None) -> tuple[Array, float]:
    """Upright 8-bit BGR, and how many of the photo's own pixels each of these spans."""
    if is_pdf(data) and (pages := pdf_page_count(data)) != 1 and page is None:
        raise UnusablePhoto(
            f"The PDF has {pages} pages where one photo is wanted. Use `referee score` for a whole game."
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of odd metadata, which changes no pixel
            return (_pdf_page(data, page or 0), 1.0) if is_pdf(data) else _picture(data, page or 0)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnusablePhoto(f"The file is damaged or cut short ({error}). Copy it from the camera again.") from None


def from_array(pixels: Array) -> Array:
    """Grey, BGR or BGRA, as OpenCV gives them."""
    if pixels.dtype != np.uint8 or not pixels.size or pixels.shape[2:] not in ((), (3,), (4,)) or pixels.ndim < 2:
        raise UnusablePhoto(f"An array must be 8-bit grey, BGR or BGRA, not {pixels.dtype} of shape {pixels.shape}.")
    colour: Array = (
        cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else np.ascontiguousarray(pixels[..., :3])
    )
    return colour
