import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from referee.vision.ink.masks import dilated, disc, patches

masks = st.builds(
    lambda seed, share: np.random.default_rng(seed).random((23, 31)) < share, st.integers(0, 10_000), st.floats(0, 0.8)
)


@given(masks)
def test_patches_are_the_connected_pieces_even_one_within_another(mask):
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    found = patches(mask)
    assert len(found) == count - 1
    for patch in found:
        (label,) = set(patch.values(labels))
        assert patch.mask.sum() == (labels == label).sum()


@given(masks, st.sampled_from([0.25, 0.75, 1.5]))
def test_a_mask_grows_alike_up_to_the_edge_of_the_page(mask, by_mm):
    mask[:, :12] = False
    assert (dilated(mask, by_mm) == cv2.dilate(mask.view(np.uint8), disc(by_mm))).all()
