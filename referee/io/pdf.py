"""A PDF's pages as pictures."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2

from referee.io import limits
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto

USUAL_LONG_SIDE_PX = 3500  # 300 dpi on A4
LONG_SIDE_LIMITS_PX = (1500, 5000)
SCANNED_SHARE = 0.25  # of a page: a smaller picture is a logo
_LOCK = threading.Lock()  # PDFium is not thread-safe


@contextmanager
def _document(data: bytes) -> Iterator[Any]:
    with _LOCK:
        try:
            with pypdfium2.PdfDocument(data) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise UnusablePhoto("The PDF is locked with a password. Export it again without one.") from None
            raise UnusablePhoto("The PDF is damaged or cut short. Export it again.") from None


def page_count(data: bytes) -> int:
    with _document(data) as document:
        limits.check_pages(len(document))
        return len(document)


def _long_side_px(sheet: Any) -> float:
    """That of the scan on the page, so that it is neither enlarged nor reduced."""
    width, height = sheet.get_size()
    sides, claimed = [], 0
    for picture in sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = picture.get_bounds()
        pixels, area = math.prod(picture.get_px_size()), (right - left) * (top - bottom)
        limits.check_pixels(claimed := claimed + pixels, limits.MAX_CAMERA_PIXELS)
        if area > SCANNED_SHARE * width * height:
            sides.append(max(width, height) * math.sqrt(pixels / area))
    return float(min(max(*(sides or [USUAL_LONG_SIDE_PX]), LONG_SIDE_LIMITS_PX[0]), LONG_SIDE_LIMITS_PX[1]))


def rendered(data: bytes, page: int) -> Array:
    with _document(data) as document:
        sheet = document[page]
        scale = (round(_long_side_px(sheet)) - 0.01) / max(sheet.get_size())  # the size is rounded up
        pixels: Array = sheet.render(scale=scale).to_numpy()[..., :3].copy()
        return pixels
