import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from calibration.agreement import agreement
from referee.io import store
from referee.io.anonymous import without_metadata
from referee.io.source import Source
from tests import samples


def tagged(image, kind="JPEG", **options):
    tags = Image.Exif()
    tags[0x0112], tags[0x0110], tags.get_ifd(0x8825)[28] = 6, "SECRET PHONE", b"SECRET PLACE"
    image.rotate(90, expand=True).save(file := io.BytesIO(), kind, exif=tags.tobytes(), quality=95, **options)
    return file.getvalue()


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_loses_all_but_its_pixels_and_its_way_up(progressive):
    image = Image.fromarray(samples.pixels("webcam", 0))
    data = tagged(image, progressive=progressive, comment="SECRET", xmp=b"SECRET") + b"SECRET FILM" + tagged(image)
    bare, _ = without_metadata(source := Source("", lambda: data))
    assert b"SECRET" not in bare
    assert np.array_equal(Source("", lambda: bare).load().pixels, source.load().pixels)


def test_a_packed_game_keeps_its_corrections_names_nobody_and_can_be_compared(referee):
    (folder := Path("SECRET club")).mkdir()
    for number, (photo, kind) in enumerate(zip(samples.photos("webcam"), ("JPEG", "WEBP", "JPEG"), strict=False)):
        with Image.open(photo) as image:
            (folder / f"SECRET {number}.{kind}").write_bytes(tagged(image, kind))
    store.write_settings(folder, store.Settings(side_names={"open": "SECRET NAME"}))
    assert referee("correct", folder, "--turn", 1, "--verdict", "blocked").code == 0
    assert "with 1 correction" in referee("pack", folder, "--out", "game.zip").out
    assert b"SECRET" not in Path("game.zip").read_bytes()
    with zipfile.ZipFile("game.zip") as archive:
        archive.extractall("unpacked")
    shot = referee("score", "unpacked", "--json").record["photos"][1]["turns"][0]["shot"]
    assert (shot["verdict"], shot["decided_by"]) == ("blocked", "person")
    report = agreement([Path("game.zip")])
    assert "left them: 1 of 2" in report and "ruled on: 0 of 1" in report
    assert "already exists" in referee("pack", folder, "--out", "game.zip").err
