import cv2
import numpy as np
import pytest

from calibration.simulator.camera import random_view
from referee.model.errors import BadRequest
from referee.vision.page import quality, size


@pytest.mark.parametrize("name", ["A4", "Letter"])
@pytest.mark.parametrize("seed", range(6))
def test_a4_is_told_from_letter_through_the_perspective(name, seed):
    view = random_view(np.random.default_rng(seed), (3024, 4032), size.PAPERS_MM[name], fill=0.85, tilt=0.45)
    assert size.standard_paper(size.proportions(view.corners_px, view.size_px)) == name


def test_any_other_shape_is_accepted_and_says_what_was_assumed():
    (short, long), scale = size.assumed_size(1.05)
    assert long / short == pytest.approx(1.05, abs=0.01)
    assert scale.error > 0.1
    assert "Not a standard shape" in scale.note


def test_paper_is_given_by_name_or_size():
    assert size.parse_paper("a5") == (148, 210)
    assert size.parse_paper("11 x 8,5in") == pytest.approx(size.PAPERS_MM["Letter"])
    with pytest.raises(BadRequest, match="foolscap"):
        size.parse_paper("foolscap")


@pytest.mark.parametrize("width_px", [2, 14])
def test_blur_is_measured_whatever_the_pen(width_px):
    ink = cv2.circle(np.zeros((300, 300), np.float32), (150, 150), 100, 0.8, width_px)
    sharp, soft = (quality.blur_mm(cv2.GaussianBlur(ink, (0, 0), sigma), ink > 0) for sigma in (0.8, 5))
    assert sharp < quality.WORST_BLUR_MM / 2 < quality.WORST_BLUR_MM < soft


def test_a_low_camera_and_a_little_curl_leave_the_proportions_near():
    rng = np.random.default_rng(0)
    views = [random_view(rng, (1920, 1080), size.PAPERS_MM["A4"], fill=0.92, tilt=0.6) for _ in range(300)]
    ratios = [size.proportions(view.corners_px + rng.normal(0, 2, (4, 2)), view.size_px) for view in views]
    assert ratios == pytest.approx([2**0.5] * len(views), rel=0.12)
