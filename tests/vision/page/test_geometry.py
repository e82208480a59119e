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
