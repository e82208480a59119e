from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.simulator.camera import random_view
from calibration.simulator.ink import Pen
from calibration.simulator.play import A4_MM
from calibration.simulator.wide_angle import WideWebcam
from referee.match import Match
from referee.setup.check import check_setup
from tests.playing import Sheet, pen


def sheet_of(folder, ink, device="webcam"):
    sheet = Sheet(folder, seed=7, device=device)
    sheet.studio.optics = replace(sheet.studio.optics, blur_px=0.7, noise=0.005)
    for x in (40, 105, 170):
        sheet.tank(ink, x, 35)
        sheet.tank(ink, x, 260, "spiral")
    return sheet


def kinds(found):
    return {advice.kind for advice in found.advice}


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    pixels = sheet_of(tmp_path_factory.mktemp("good"), pen("black")).snap().pixels
    pixels = cv2.convertScaleAbs(pixels, alpha=200 / np.percentile(pixels, 97))
    return pixels, Match().add(pixels)


def test_a_good_set_up_needs_no_change(good):
    found = check_setup(good[0], reading=good[1])
    assert (found.grade in ("good", "fair"), found.advice, 0.05 < found.finest_call_mm < 0.5) == (True, [], True)


def glared(pixels):
    return cv2.add(pixels, cv2.blur(cv2.circle(np.zeros_like(pixels), (960, 540), 110, (120,) * 3, -1), (91, 91)))


def shaded(pixels):
    return np.hstack([pixels[:, :900] // 3, pixels[:, 900:]])


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda pixels: pixels // 3, "more_light"),
        (lambda pixels: cv2.convertScaleAbs(pixels, alpha=1.7), "less_light"),
        (lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 2), "focus"),
        (glared, "glare"),
        (shaded, "shadow"),
    ],
)
def test_each_fault_gets_its_own_advice(good, spoil, kind):
    assert kinds(check_setup(spoil(good[0]), reading=good[1])) == {kind}


def test_a_distant_camera_and_a_faint_pen_make_coarser_calls(referee, tmp_path, good):
    sheet = sheet_of(tmp_path, Pen(0.4, (0.35, 0.35, 0.35), 0.6))
    sheet.snap(random_view(sheet.rng, (1920, 1080), A4_MM, fill=0.68, tilt=0.05, turn=0))
    found = referee("calibrate", "check", sheet.photos[0], "--json").record
    assert {"closer", "turn", "pen"} <= {advice["kind"] for advice in found["advice"]}
    assert found["finest_call_mm"] > check_setup(good[0], reading=good[1]).finest_call_mm


def test_a_wide_lens_is_told_to_calibrate(tmp_path):
    sheet = sheet_of(tmp_path, pen("black"), "720p")
    assert "lens" in kinds(check_setup(sheet.snap(WideWebcam(sheet.rng, "720p", 100, 0.7).view()).pixels))


def test_a_picture_that_cannot_be_used_says_why(referee, tmp_path):
    cv2.imwrite(str(tmp_path / "dark.png"), np.zeros((720, 1280), np.uint8))
    status, said, _ = referee("calibrate", "check", tmp_path / "dark.png")
    assert (status, said.startswith("dark.png: unusable."), "too dark" in said) == (1, True, True)
