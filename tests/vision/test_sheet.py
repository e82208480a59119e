import numpy as np

from referee.vision.ink.segment import Layers
from referee.vision.registration.align import Anchor
from referee.vision.sheet import Sheet, with_photo
from tests.shapes import PAGE
from tests.vision.marks.test_misleading_ink import flat_of
from tests.vision.marks.test_shapes_from_ink import NOWHERE, drawn


def after(*pictures):
    """The sheet, bare at first, when the network makes nothing of any of these."""
    bare = flat_of(np.zeros(NOWHERE.shape))
    sheet = Sheet(PAGE, True, bare.image, bare.dark, NOWHERE, ~NOWHERE, Anchor(bare.dark, (210, 297)), bare)
    for flat in map(flat_of, pictures):
        sheet = with_photo(sheet, flat, Layers(flat.image, sheet.look, sheet.ink), ~NOWHERE)
    return sheet


def test_a_dark_band_that_goes_again_was_a_shadow_and_one_that_stays_is_ink():
    band = 0.8 * drawn([(20, 20), (90, 120)], width_px=16)
    assert after(band).ink.any() and not after(band).anchor.dark.any()
    assert not after(band, 0 * band).ink.any()
    assert after(band, band, 0 * band).ink.any()
