"""The most that is accepted. Each is above what phones and scanners make, and is checked before any decoding."""

from referee.model.errors import UnusablePhoto

MB = 2**20
MAX_BYTES = 500 * MB  # a 200 MP photo is under 100 MB; a PDF of a whole club night, a few hundred
MAX_CAMERA_PIXELS = 260_000_000  # JPEG, HEIC and AVIF: phones reach 200 MP
MAX_OTHER_PIXELS = 150_000_000  # A4 at 1200 dpi is 139 MP
MAX_FRAME_PIXELS = 36_000_000  # of a video: 8K
MAX_PAGES = 2_000
MAX_ZIP_FILES = 50_000
MAX_UNPACKED_BYTES = 50 * 2**30
MAX_ZIP_DEPTH = 2  # a class's zips, downloaded as one zip


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UnusablePhoto(f"The file is {size / MB:.0f} MB; the limit is {MAX_BYTES // MB}. Save a smaller copy.")


def check_pixels(count: int, limit: int) -> None:
    if count > limit:
        raise UnusablePhoto(
            f"The file claims {count / 1e6:.0f} megapixels; the limit is {limit / 1e6:.0f}. Save a smaller copy."
        )


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnusablePhoto(f"The file has over {MAX_PAGES} pages, which is the limit. Split it.")
