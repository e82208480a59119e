import cv2
import numpy as np
import pypdfium2
import pytest

from calibration.simulator.wide_angle import WideWebcam
from referee.io import profiles
from referee.io.decode import decoded
from referee.model.warp import fitted_homography, projected
from referee.setup import board
from referee.setup.board import Sighting, sighting_in
from referee.setup.fit import CannotFit, error_mm, fit_lens
from tests.playing import Sheet, pen

GRID_MM = np.stack(np.meshgrid(np.linspace(10, 200, 8), np.linspace(10, 287, 10)), axis=-1).reshape(-1, 2)
AROUND = [(0, 0), (120, 40), (-120, -40), (120, -40), (-120, 40)]


def sighted(camera, at_mm=(0, 0), curl_mm=0.0):
    return Sighting(str(at_mm), camera.size_px, GRID_MM, camera.view(at_mm=at_mm, curl_mm=curl_mm).to_px(GRID_MM))


@pytest.fixture(scope="module")
def camera():
    return WideWebcam(np.random.default_rng(5), "720p")


@pytest.fixture(scope="module")
def board_photos(camera, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    for number, taken in enumerate(camera.board_photos(5)):
        cv2.imwrite(str(folder / f"{number}.jpg"), taken.pixels)
    return folder


@pytest.mark.parametrize(("paper", "size_mm"), [("A4", (210, 297)), ("Letter", (215.9, 279.4))])
def test_the_printed_board_is_true_to_size(referee, tmp_path, paper, size_mm):
    status, listed, _ = referee("calibrate", "sheets", "--out", tmp_path)
    assert (status, len(listed.splitlines())) == (0, 6)
    content = (tmp_path / f"referee-lens-{paper}.pdf").read_bytes()
    with pypdfium2.PdfDocument(content) as document:
        assert np.allclose(np.array(document[0].get_size()) * 25.4 / 72, size_mm, atol=0.01)
    seen = sighting_in(decoded(content)[0], paper)
    on_paper = seen.points_px * size_mm[1] / seen.size_px[1] - np.subtract(size_mm, board.SIZE_MM) / 2
    assert (len(seen.points_mm), np.abs(on_paper - seen.points_mm).max() < 0.3) == (70, True)


@pytest.mark.parametrize(("degrees", "k"), [(70, 1.0), (90, 0.8), (150, 0.1), (70, 1.2)])
def test_lenses_from_pincushion_to_fisheye(degrees, k):
    camera = WideWebcam(np.random.default_rng(0), degrees=degrees, k=k)
    lens = fit_lens([sighted(camera, at) for at in AROUND]).lens
    assert error_mm(lens, sighted(camera, (30, 0))) < 0.1


def test_a_bent_sheet_is_left_out(camera):
    fitted = fit_lens([*(sighted(camera, at) for at in AROUND), sighted(camera, (5, 5), curl_mm=2)])
    assert (fitted.used, fitted.notes[0].startswith("(5, 5): left out")) == (5, True)


def test_a_board_that_stays_in_the_middle_is_refused(camera):
    small = [Sighting("", camera.size_px, GRID_MM, GRID_MM + np.array([500 + i, 200])) for i in range(4)]
    with pytest.raises(CannotFit, match="edges and corners"):
        fit_lens(small)


def test_a_profile_from_photos_puts_tanks_in_their_true_places(referee, tmp_path, camera, board_photos):
    status, said, _ = referee("calibrate", "lens", board_photos, "--name", "desk")
    assert (status, "without the profile" in said, referee("calibrate", "profiles")[1][:5]) == (0, True, "desk:")
    sheet = Sheet(tmp_path, seed=6)
    tanks = [sheet.tank(pen("black"), x, y) for x in (30, 105, 180) for y in (30, 100, 267)]
    true_mm, view = np.array([tank.centre_mm for tank in tanks]), sheet.snap(camera.view()).view
    page = referee("scan", sheet.photos[0], "--json", "--profile", "desk").record["photos"][0]
    read_mm = np.array([tank["at_mm"] for tank in page["tanks"]])
    corners = np.array(page["page"]["corners_px"])
    order = np.linalg.norm(corners[:, None] - view.corners_px, axis=2).argmin(axis=1)
    assert np.abs(corners - view.corners_px[order]).max() < 4  # in the photo's own, bent, pixels
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    read_mm = projected(read_mm, fitted_homography(square * page["page"]["size_mm"], (square * view.sheet_mm)[order]))
    assert np.linalg.norm(read_mm[:, None] - true_mm, axis=2).min(axis=0).max() < 0.8
    assert error_mm(None, Sighting("", camera.size_px, true_mm, view.to_px(true_mm))) > 2
    assert referee("calibrate", "lens", board_photos, "--name", "desk")[0] == 2  # not without --replace


def test_a_profile_from_a_film(referee, tmp_path, camera, board_photos):
    film = cv2.VideoWriter(str(tmp_path / "board.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 8, camera.size_px)
    for path in sorted(board_photos.iterdir()):
        for _ in range(4):
            film.write(cv2.imread(str(path)))
    film.release()
    status, said, _ = referee("calibrate", "lens", tmp_path / "board.avi", "--name", tmp_path / "wide.json")
    lens = profiles.load(str(tmp_path / "wide.json")).lens
    assert (status, "from 5 pictures" in said, error_mm(lens, sighted(camera)) < 0.15) == (0, True, True)


def test_pictures_with_no_board_save_nothing(referee, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((480, 640), 200, np.uint8))
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    status, _, warning = referee("calibrate", "lens", tmp_path, "--name", "desk")
    assert (status, "wall.png" in warning, "cut.jpg" in warning, profiles.names()) == (1, True, True, [])


@pytest.mark.parametrize("command", [["score"], ["judge"], ["scan"], ["grid", "check"], ["calibrate", "check"]])
def test_every_command_takes_a_profile(referee, tmp_path, command):
    (photo := tmp_path / "photo.jpg").touch()
    status, _, warning = referee(*command, photo, "--profile", "attic")
    assert (status, "There is no profile 'attic'" in warning) == (2, True)


@pytest.mark.parametrize("content", ["", "[]", '{"lens": {"size_px": [0, 0], "focal_px": 0, "centre_px": [0, 0]}}'])
def test_a_damaged_profile_is_named(referee, tmp_path, content):
    (path := tmp_path / "old.json").write_text(content)
    (photo := tmp_path / "photo.jpg").touch()
    status, _, warning = referee("scan", photo, "--profile", path)
    assert (status, "old.json" in warning) == (2, True)
