import io
import zipfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import referee as package
from calibration.agreement import agreement
from referee.batch.packing import packed
from referee.io import store
from referee.io.source import Source
from tests import samples


def tagged(image, kind="JPEG", **options):
    tags = Image.Exif()
    tags[0x0112], tags[0x0110], tags.get_ifd(0x8825)[28] = 6, "SECRET PHONE", b"SECRET PLACE"
    image.rotate(90, expand=True).save(file := io.BytesIO(), kind, exif=tags.tobytes(), quality=95, **options)
    return file.getvalue()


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


def test_only_the_sheet_and_its_margin_are_packed_and_the_calls_stay(referee):
    (folder := Path("game")).mkdir()
    onlooker = (255, 0, 255)
    for number in range(3):
        beside = cv2.copyMakeBorder(samples.pixels("webcam", number), 0, 0, 0, 300, cv2.BORDER_CONSTANT, value=onlooker)
        cv2.imwrite(str(folder / f"{2 * number}.png"), beside)
    cv2.imwrite(str(folder / "3.png"), np.full_like(beside, onlooker))
    record = package.score(folder)
    assert [bool(photo.problem) for photo in record.photos] == [False, False, True, False]
    assert referee("pack", folder, "--out", "game.zip").code == 0
    with zipfile.ZipFile("game.zip") as archive:
        photos = [Source(name, partial(archive.read, name)).load() for name in archive.namelist() if ".jpg" in name]
    for photo, read in zip(photos, (photo for photo in record.photos if photo.page), strict=True):
        sheet = cv2.fillConvexPoly(np.zeros(beside.shape[:2], np.uint8), np.int32(read.page.corners_px), 1)
        away_mm = cv2.distanceTransform(1 - sheet, cv2.DIST_L2, 5) / read.page.warp.px_per_mm()
        assert np.ptp(photo.pixels[away_mm > 20], axis=0).max() <= 2
        assert np.abs(photo.pixels.astype(int) - cv2.imread(str(folder / read.file)))[away_mm < 5].mean() < 2
    assert [shot.verdict for shot in package.score("game.zip").shots] == [shot.verdict for shot in record.shots]


def test_where_the_sheets_edges_are_not_found_only_paper_is_packed():
    part = samples.pixels("webcam", 0)[300:800, 900:].copy()
    cv2.circle(part, (part.shape[1] - 50, 250), 45, (255, 0, 255), cv2.FILLED)
    match = package.Match()
    assert not match.add(part, lenient=True).page.edges_found
    with zipfile.ZipFile(io.BytesIO(packed(match, package.HouseRules(), []))) as archive:
        sent = Source("", partial(archive.read, "000.jpg")).load().pixels
    assert np.ptp(sent[:, -100:], axis=(0, 1)).max() <= 2
    assert np.abs(sent.astype(int) - part)[:, :600].mean() < 2
