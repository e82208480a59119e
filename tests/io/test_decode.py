import io
import struct
import zlib
from datetime import datetime, timedelta, timezone

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from referee.io import decode, limits
from referee.io.decode import decoded, pages_of
from referee.io.formats import capture_time
from referee.io.source import Source, as_source
from referee.model.errors import UnusablePhoto
from referee.model.warp import UNIT_SQUARE
from referee.vision.page.prepared import Prepared, prepare

pillow_heif.register_heif_opener()
UNDONE_BY = {2: 2, 3: 3, 4: 4, 5: 5, 6: 8, 7: 7, 8: 6}


def page():
    """Paper with one dark corner, so that every turn and flip of it differs."""
    pixels = np.full((96, 64, 3), 255, np.uint8)
    pixels[:32, :16] = (30, 30, 120)
    return Image.fromarray(pixels)


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def assert_is_the_page(pixels):
    assert pixels.shape == (96, 64, 3) and pixels.dtype == np.uint8
    assert pixels[4:28, 2:12].mean() < 90 and pixels[40:].min() > 215 and pixels[:, 24:].min() > 215


def exif(tags=(), **details):
    whole = Image.Exif()
    whole.update(dict(tags))
    whole.get_ifd(0x8769).update({{"when": 36867, "zone": 36881, "part": 37521}[k]: v for k, v in details.items()})
    return whole


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "AVIF", "WEBP", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_format_comes_upright(kind, orientation):
    lying = page()
    lying.getexif()[274] = UNDONE_BY[orientation]
    lying = Image.fromarray(np.asarray(ImageOps.exif_transpose(lying)))
    assert_is_the_page(decoded(saved(lying, kind, exif=exif({274: orientation}).tobytes()))[0])


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("LA", "PNG"), ("1", "TIFF"), ("F", "TIFF")]
)
def test_every_colour_mode(mode, kind):
    assert_is_the_page(decoded(saved(page().convert(mode, dither=Image.Dither.NONE), kind))[0])


@pytest.mark.parametrize(("white", "kind", "order"), [(65535, "PNG", "<"), (4095, "TIFF", "<"), (65535, "TIFF", ">")])
def test_deep_grey_is_not_all_white(white, kind, order):
    deep = (np.asarray(page().convert("L")) / 255 * white).astype(f"{order}u2")
    assert_is_the_page(decoded(saved(Image.fromarray(deep), kind))[0])


def test_transparent_paper_is_white():
    ink = np.zeros((96, 64, 4), np.uint8)
    ink[:32, :16, 3] = 255
    assert_is_the_page(decoded(saved(Image.fromarray(ink), "PNG"))[0])


def test_a_black_and_white_scan_is_given_the_darkness_of_real_ink():
    scan = page().convert("1", dither=Image.Dither.NONE)
    for kind in ("TIFF", "PDF"):
        assert decoded(saved(scan, kind))[0].min() == decode.DARKEST_INK


def test_colours_come_as_opencv_has_them():
    for kind in ("JPEG", "PNG", "PDF"):
        blue, _, red = decoded(saved(page(), kind))[0][8, 4].tolist()
        assert blue > 100 > 50 > red


def test_a_motion_photos_film_is_ignored():
    assert_is_the_page(decoded(saved(page(), "JPEG") + b"\0\0\0\x18ftypmp42 %PDF- and a film")[0])


@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGB"), ("TIFF", "1")])
def test_a_huge_photo_is_reduced_and_says_by_how_much(kind, mode, monkeypatch):
    monkeypatch.setattr(decode, "WORKING_PIXELS", 96 * 64)
    huge = page().resize((256, 384), Image.Resampling.NEAREST).convert(mode, dither=Image.Dither.NONE)
    pixels, reduction = decoded(saved(huge, kind))
    assert_is_the_page(pixels)
    assert reduction == 4


@pytest.mark.parametrize(("sheet_px", "reduction"), [(1200, 2), (600, 1)])
def test_a_large_jpeg_is_read_at_half_size_unless_the_sheet_is_small_in_it(sheet_px, reduction, monkeypatch):
    monkeypatch.setattr(decode, "THRIFTY_PIXELS", 100_000)
    monkeypatch.setattr(Prepared, "rough_corners_px", UNIT_SQUARE * sheet_px)
    data = saved(page().resize((640, 960)), "JPEG")
    picture = prepare(Source("a", lambda: data)).picture
    assert (picture.reduction, picture.pixels.shape[0]) == (reduction, 960 // reduction)


def test_a_scan_in_a_pdf_keeps_its_own_size():
    assert decoded(saved(page().resize((1200, 1800)), "PDF", resolution=150))[0].shape == (1800, 1200, 3)


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_pages(kind, monkeypatch):
    data = saved(page(), kind, save_all=True, append_images=[Image.new("RGB", (64, 96)), page()])
    assert pages_of(data) == [0, 1, 2]
    assert decoded(data, 1)[0].mean() < 10 < decoded(data, 2)[0].mean()
    with pytest.raises(UnusablePhoto, match="3 pages where one photo"):
        decoded(data)
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(UnusablePhoto, match="over 2 pages"):
        pages_of(data)


def vast_png():
    data = saved(page(), "PNG")
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def cut(kind):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8))
    data = saved(noise, kind)
    return data[: len(data) // 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\xef\xbb\xbf <html>", "web page"),
        (lambda: b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (lambda: b"Rar!\x1a\7", "RAR"),
        (lambda: b"\0\0\0\x14ftypqt  ", "video"),
        (vast_png, "900 megapixels"),
        (lambda: saved(page(), "PDF").replace(b"/Width 64", b"/Width 30000").replace(b"t 96", b"t 30000"), "900 mega"),
        *((lambda kind=kind: cut(kind), "damaged") for kind in ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "PDF")),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnusablePhoto, match=cause):
        decoded(content())


def test_too_many_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", limits.MB)
    (path := tmp_path / "a.jpg").write_bytes(bytes(2 * limits.MB))
    with pytest.raises(UnusablePhoto, match="2 MB; the limit is 1"):
        as_source(path).load()


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "WEBP", "PNG"])
def test_capture_time(kind):
    tags = exif(when="2024:05:06 07:08:09", part="25", zone="-05:00").tobytes()
    zone = timezone(timedelta(hours=-5))
    assert capture_time(saved(page(), kind, exif=tags)) == datetime(2024, 5, 6, 7, 8, 9, 250_000, zone)
    assert capture_time(saved(page(), kind)) is None
    assert capture_time(saved(page(), kind, exif=exif(when="0000:00:00 00:00:00").tobytes())) is None
