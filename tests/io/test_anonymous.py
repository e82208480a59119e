import io
import zipfile
from fractions import Fraction

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from referee.io.anonymous import without_metadata
from referee.io.decode import decoded, pages_of
from referee.io.files import File
from referee.io.film import opened_film
from referee.io.formats import capture_time
from referee.io.source import content_id
from referee.io.uploads import strip_metadata
from referee.model.errors import UnusablePhoto

pillow_heif.register_heif_opener()
PIXELS = np.random.default_rng(0).integers(0, 256, (96, 64, 3), np.uint8)
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">SECRET</x:xmpmeta>'
PLACE = "+51.5007-000.1246/"


def tagged(kind="JPEG", **options):
    tags = Image.Exif()
    tags[0x0112], tags[0x0110], tags[0x8825] = 6, "SECRET PHONE", {28: b"SECRET PLACE"}
    tags[0x8769] = {36867: "2026:03:01 10:00:05", 42033: "SECRET SERIAL"}
    Image.fromarray(PIXELS).save(file := io.BytesIO(), kind, exif=tags.tobytes(), xmp=XMP, **options)
    return file.getvalue()


PHOTOS = {kind: tagged(kind) for kind in ("HEIF", "AVIF", "WEBP", "PNG", "TIFF")} | {
    "JPEG with a film and a second picture": tagged(comment="SECRET") + b"SECRET FILM" + tagged(),
    "progressive": tagged(progressive=True),
    "oblong pixels": tagged(dpi=(200, 100)),
    "no end marker": tagged()[:-2],
    "PDF": tagged("PDF"),
    "pages": tagged("TIFF", save_all=True, append_images=[Image.fromarray(PIXELS[::-1])], dpi=(200, 100)),
}


@pytest.mark.parametrize("keep_time", [False, True])
@pytest.mark.parametrize("data", PHOTOS.values(), ids=PHOTOS)
def test_a_photo_loses_all_but_its_pixels_its_way_up_and_its_id(data, keep_time):
    bare = without_metadata(data, keep_time)
    assert b"SECRET" in data and b"SECRET" not in bare
    assert pages_of(bare) == pages_of(data)
    assert all(np.array_equal(decoded(bare, page)[0], decoded(data, page)[0]) for page in pages_of(data))
    assert content_id(bare) == content_id(without_metadata(bare)) == content_id(data)
    assert capture_time(bare) == (capture_time(data) if keep_time else None)


def test_a_photo_with_none_is_left_as_it_is_and_half_a_photo_stays_damaged():
    Image.fromarray(PIXELS).save(plain := io.BytesIO(), "JPEG")
    assert without_metadata(plain.getvalue()) == plain.getvalue()
    with pytest.raises(UnusablePhoto, match="cut short"):
        decoded(without_metadata(tagged()[:-999]))


def frames_of(path):
    with opened_film(File(path)) as film:
        return [(frame.time_s, frame.pixels().tobytes()) for frame in film.frames()]


@pytest.mark.parametrize("name", ["film.mov", "film.mp4", "film.mkv"])
def test_a_film_loses_its_place_and_keeps_its_frames(tmp_path, name):
    options = {} if name.endswith("mkv") else {"movflags": "use_metadata_tags"}
    with av.open(path := tmp_path / name, "w", options=options) as container:
        container.metadata["location"] = PLACE
        container.metadata["title"] = "Zoë"
        stream = container.add_stream("mpeg4", 5, width=64, height=96)
        way = container.add_mux_stream("mov_text") if name.endswith("mov") else None
        for number in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(PIXELS, number), "rgb24")))
            if way:
                packet = av.Packet(PLACE.encode())
                packet.time_base = Fraction(1, 5)
                packet.stream, packet.pts, packet.dts, packet.duration = way, number, number, 1
                container.mux(packet)
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes().replace("Zoë".encode(), b"Zo\xeb "))  # not UTF-8
    before = frames_of(path)
    assert PLACE.encode() in path.read_bytes()
    strip_metadata(name, path)
    assert PLACE.encode() not in path.read_bytes() and frames_of(path) == before and len(before) == 3


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_in_a_zip_so_does_every_file_and_the_games_own_are_kept(tmp_path):
    others = {"0.xmp": XMP, "0.jpg.json": b"SECRET", ".taken-back/1.jpg": tagged(), "2.dng": tagged("TIFF")}
    inner = zipped({"Zoë/0.jpg": tagged(), "Zoë/corrections.json": b"{}", "3.jpg": tagged()[2:]} | others)
    (path := tmp_path / "class.zip").write_bytes(zipped({"game.zip": inner, "cut short.zip": inner[:-30]}))
    strip_metadata(path.name, path)
    game = File(path).within("game.zip")
    assert b"SECRET" not in path.read_bytes() and [*tmp_path.iterdir()] == [path]
    assert content_id(game.within("Zoë/0.jpg").read()) == content_id(tagged())
    assert game.within("Zoë/corrections.json").read() == b"{}"


def test_a_zip_that_cannot_be_gone_through_is_refused_with_the_reason(tmp_path):
    (path := tmp_path / "class.zip").write_bytes(zipped({"game.zip": zipped({"0.jpg": tagged()})[:-30]}))
    with pytest.raises(UnusablePhoto, match="The zip is damaged"):
        strip_metadata(path.name, path)
    assert [*tmp_path.iterdir()] == [path]
