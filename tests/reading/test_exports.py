"""One short game as libraries, editors and camcorders hand it over. Each is the same game, or says why not."""

import io
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

import referee as package
from referee.io.decode import decoded
from referee.io.files import File
from referee.io.film import opened_film
from referee.model.errors import UnusablePhoto
from tests import samples

PHOTOS = samples.photos("webcam")[:4]
VERDICTS = [turn["verdict"] for turn in samples.ANSWERS["webcam"]["turns"][:3]]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def picture(number):
    return Image.open(io.BytesIO(PHOTOS[number].read_bytes()))


def copied(numbers=range(4)):
    for number in numbers:
        Path(f"IMG_{number}.jpg").write_bytes(PHOTOS[number].read_bytes())


def filmed(name, numbers, fps=5, each=8, squeeze=1, kind=None, **options):
    with av.open(name, "w", kind, options=options) as film:
        stream, (width, height) = film.add_stream("libx264", Fraction(fps)), picture(0).size
        stream.width, stream.height, stream.options = int(width / squeeze), height, {"preset": "ultrafast", "crf": "16"}
        stream.codec_context.sample_aspect_ratio, stream.codec_context.gop_size = Fraction(squeeze), each
        for number in numbers:
            for _ in range(each):
                film.mux(stream.encode(av.VideoFrame.from_image(picture(number).resize((stream.width, height)))))
        film.mux(stream.encode())


def edited_twins():
    copied()
    ImageEnhance.Contrast(picture(1).convert("L")).enhance(1.4).filter(ImageFilter.UnsharpMask(2)).save(
        "IMG_1-edit.jpg"
    )
    Path("IMG_2 (1).jpg").write_bytes(PHOTOS[2].read_bytes())


def mirrored():
    copied()
    ImageOps.mirror(picture(2)).save("IMG_2.jpg", quality=95)


def live_photo():
    copied()
    filmed("IMG_1_HEVC.MOV", [1])


def filmed_to_the_end():
    copied(range(2))
    filmed("VID_1.mp4", [2, 3])


def recording_in_two_files():
    filmed("GX01.MP4", [0, 1])
    filmed("GX02.MP4", [1, 2, 3])


def two_scans():
    for name, (first, second) in (("a.pdf", (0, 1)), ("b.pdf", (2, 3))):
        picture(first).save(name, save_all=True, append_images=[picture(second)], quality=95)


def time_lapse():
    filmed("game.mp4", range(4), fps=30, each=2)


def no_repeated_frames():
    filmed("game.mkv", range(4), fps=Fraction(1, 3), each=1)


def camcorder():
    filmed("game.tod", range(4), squeeze=Fraction(4, 3), kind="mpegts")


@pytest.mark.parametrize(
    "export",
    [
        *(edited_twins, mirrored, live_photo, filmed_to_the_end, recording_in_two_files, two_scans),
        *(time_lapse, no_repeated_frames, camcorder),
    ],
)
def test_it_is_the_same_game(export):
    export()
    record = package.score(".")
    assert (record.all_read, [shot.verdict for shot in record.shots]) == (True, VERDICTS)
    assert [len(photo.turns) for photo in record.photos if photo.turns] == [1, 1, 1]


def test_a_film_of_another_sheet_stays_another_game_also_from_the_cache():
    filmed("film.mp4", [0, 1])
    Path("0.jpg").write_bytes(samples.photos("phone")[2].read_bytes())
    first = [*package.score_all(".")]
    assert [len(record.photos) for record in first] == [1, 2] and [*package.score_all(".")] == first


def test_a_photo_still_in_the_cloud_is_reported():
    copied([0])
    Path(".IMG_1.jpg.icloud").write_bytes(b"bplist00")
    _, absent = package.score(".").photos
    assert absent.file == "IMG_1.jpg" and "iCloud" in absent.problem


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
@pytest.mark.parametrize("share", [0.6, 1])
def test_a_film_that_is_cut_off_says_so(name, options, share):
    filmed(name, range(4), **options)
    Path(name).write_bytes((whole := Path(name).read_bytes())[: int(share * len(whole))])
    with opened_film(File(Path(name))) as film:
        assert len([*film.frames()]) > 8
    assert bool(film.problem) == (share < 1)


def test_a_films_tags_need_not_be_utf_8():
    with av.open("a.mkv", "w") as film:
        film.metadata["title"], stream = "Zoxx", film.add_stream("mpeg4", 5)
        film.mux([*stream.encode(av.VideoFrame(640, 480, "yuv420p")), *stream.encode()])
    Path("a.mkv").write_bytes(Path("a.mkv").read_bytes().replace(b"Zoxx", "Zoë!".encode("cp1252")))
    with opened_film(File(Path("a.mkv"))) as film:
        assert len([*film.frames()]) == 1


def test_a_playlist_is_no_film():
    filmed("real.mp4", [0])
    Path("list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(UnusablePhoto, match="cannot be opened as a video"), opened_film(File(Path("list.mp4"))):
        pass


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG"])
def test_a_scans_oblong_pixels_are_made_square(kind):
    Image.new("L", (400, 300), 200).save(file := io.BytesIO(), kind, dpi=(200, 100))
    assert decoded(file.getvalue())[0].shape == (600, 400, 3)


def test_a_jpeg_may_lack_its_end_marker_but_no_pixel():
    whole = PHOTOS[0].read_bytes()
    assert np.abs(decoded(whole[:-2])[0].astype(int) - decoded(whole)[0]).max() <= 2
    with pytest.raises(UnusablePhoto, match="cut short"):
        decoded(whole[:-300])


@pytest.mark.parametrize("cause", ["scribbled", "circles"])
def test_a_page_with_far_too_much_on_it_is_refused(cause):
    rng, pixels = np.random.default_rng(0), np.full((1200, 1600, 3), (60, 85, 120), np.uint8)
    pixels[100:1100, 93:1507] = 230
    if cause == "scribbled":
        cv2.polylines(pixels, [rng.integers((130, 130), (1470, 1070), (220, 2))], False, (90, 50, 40), 2, cv2.LINE_AA)
    for x, y in np.ndindex(27, 18) if cause == "circles" else ():
        cv2.circle(pixels, (150 + 50 * x, 160 + 50 * y), 15, (90, 50, 40), 2, cv2.LINE_AA)
    (photo,) = package.score([cv2.GaussianBlur(pixels, (0, 0), 0.8)]).photos
    assert cause in photo.problem and "the limit is" in photo.problem
