"""What the network takes for a thing on the paper is checked against the photo."""

import cv2
import numpy as np
import pytest

from referee.vision.ink.cover import AS_PAPER, shade_among
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL

PATCH = cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 120, 1, -1)


@pytest.mark.parametrize(
    ("colour", "blur_px", "is_shade", "is_bare"),
    [
        ((1, 1, 1), 1, True, True),
        ((0.6, 0.58, 0.55), 15, True, False),
        ((0.6, 0.58, 0.55), 1, False, False),
        ((0.55, 0.7, 0.95), 15, False, False),
        ((0.1, 0.1, 0.1), 15, False, False),
    ],
    ids=["bare paper", "a shadow", "a grey rubber", "a moving hand", "a moving black sleeve"],
)
def test_only_what_is_grey_and_has_no_edge_is_paper(colour, blur_px, is_shade, is_bare):
    cover = cv2.GaussianBlur(PATCH.astype(np.float32), (0, 0), blur_px)[..., None]
    flat = Flat((PAPER_LEVEL * (1 - cover * (1 - np.array(colour)))).astype(np.uint8), np.ones(PATCH.shape, bool))
    assert shade_among(PATCH > 0, flat).any() == is_shade
    assert shade_among(PATCH > 0, flat, -AS_PAPER).any() == is_bare
