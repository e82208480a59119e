"""Light that lays a pattern over the sheet, and moves it between photos."""

from itertools import count

import numpy as np
import pytest
from PIL import Image, ImageOps

from referee.vision.page.flicker import without_flicker
from referee.vision.page.quality import STRIPED
from tests.vision.sketch import BLUE, PX_PER_MM, Sketch, webcam

TABLE = (130, 90, 60)


def a_map(light):
    """`light` is given each pixel's place in mm, and the photo's number."""
    numbers = count()

    def look(picture):
        picture = ImageOps.expand(picture, 100, TABLE)
        y, x = np.indices(picture.size[::-1]) / PX_PER_MM
        return webcam(Image.fromarray((np.asarray(picture) * light(x, y, next(numbers))[..., None]).astype(np.uint8)))

    sketch = Sketch(look, size_mm=(210, 297))
    for x in range(35, 180, 35):
        sketch.tank(x, 30, ink=BLUE)
        sketch.tank(x, 265, solid=True)
    sketch.read()
    sketch.line((105, 33.5), (105.5, 280), ink=BLUE)
    return sketch


@pytest.mark.parametrize("period_mm", [17, 28])
def test_the_bands_of_a_flickering_lamp_are_no_hand(period_mm):
    sketch = a_map(lambda x, y, photo: 0.87 + 0.13 * np.sin(2 * np.pi * y / period_mm + 2 * photo))
    assert not sketch.read().unseen
    assert [(shot.verdict, shot.sure) for shot in sketch.match.record().shots] == [("destroyed", True)]


def test_a_photo_that_the_shadows_of_blinds_spoil_is_refused_as_that():
    sketch = a_map(lambda x, y, photo: np.where((y + 0.3 * x + 5 * photo) % 20 < 8, 0.55, 1))
    assert sketch.match.add(sketch.photo()).problem == STRIPED


@pytest.mark.parametrize("has_sheet", [False, True])
def test_stripes_are_evened_out_only_if_they_cross_the_sheet_too(has_sheet):
    stripes = np.broadcast_to(180 + 30 * np.sin(np.arange(1200) / 11)[:, None], (900, 1200, 3)).astype(np.uint8)
    if has_sheet:
        stripes[150:750, 400:800] = 230
    assert int(np.ptp(without_flicker(stripes)[:100])) == pytest.approx(60 * has_sheet, abs=10)
