"""Shots that share their way with older ink or fade away, read from pictures."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter

from referee.model.doubts import Why
from referee.vision.ink.masks import at_points
from tests.vision.sketch import BLUE, PENCIL, Sketch, webcam

OPEN, FILLED = [(25, 20), (50, 20), (75, 20)], [(25, 120), (50, 120), (75, 120)]


def with_armies(sketch, ink=BLUE):
    for at in OPEN + FILLED:
        sketch.tank(*at, ink=ink, solid=at in FILLED)
    return sketch


def flick(sketch, start, end, ink, weights):
    """From one weight to the other. It darkens the ink that it crosses."""
    coat, shares = Sketch(paper=(255, 255, 255)), np.linspace(0, 1, 40)
    points = np.add(start, np.outer(shares, np.subtract(end, start)))
    for first, second, weight in zip(points, points[1:], np.interp(shares, (0, 1), weights), strict=False):
        coat.line(first, second, ink=tuple(round(255 - weight * (255 - part)) for part in ink))
    sketch.picture.paste(ImageChops.multiply(sketch.picture, coat.picture))


def test_return_fire_whose_tail_lies_on_a_darker_shot_is_not_turned_round():
    sketch = with_armies(Sketch())
    sketch.read()
    flick(sketch, (49, 23.5), (46, 85), BLUE, (1, 0.7))
    sketch.read()
    flick(sketch, (44.5, 116), (49.2, 20), BLUE, (0.8, 0.25))
    (stroke,) = sketch.read().strokes
    fired = stroke if stroke.fade > 0 else stroke.reversed()
    assert fired.path_mm[[0, -1], 1] == pytest.approx([116, 20], abs=4)


@pytest.mark.parametrize(("last_weight", "is_sure"), [(0.5, True), (0, False)])
def test_a_shot_that_fades_into_the_noise_short_of_a_tank_is_no_sure_miss(last_weight, is_sure):
    def noisy(picture):
        pixels = np.asarray(webcam(picture), float)
        grain = np.random.default_rng(int(pixels.sum()) % 1000).normal(0, 6, (*pixels.shape[:2], 1))
        return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))

    sketch = with_armies(Sketch(noisy))
    sketch.read()
    flick(sketch, (26, 23.5), (46, 104), BLUE, (0.6, last_weight))
    sketch.read()
    (shot,) = sketch.match.record().shots
    assert (shot.verdict, [doubt.why for doubt in shot.doubts]) == ("missed", [Why.FADES_OUT] * (not is_sure))


def test_a_shot_is_followed_through_a_large_solid_tank_of_its_own_colour():
    sketch = Sketch(width_mm=1.2)
    for at in OPEN + FILLED:
        sketch.tank(*at, 5.5, solid=at in FILLED)
    sketch.read()
    sketch.line((27, 26.5), (40, 80), (51.8, 131))
    sketch.read()
    assert sketch.match.record().shots[0].verdict == "destroyed"


def test_ink_that_is_kept_from_an_earlier_photo_is_no_pale_blot_in_this_one():
    sketch = with_armies(Sketch())
    sketch.line((20, 70), (32, 72), ink=PENCIL)
    sketch.read()
    sketch.line((20, 70), (32, 72), ink=(250, 250, 250), width_mm=1)
    flick(sketch, (76, 23.5), (85, 100), BLUE, (1, 0.5))
    shade = Sketch(paper=(255, 255, 255))
    shade.line((0, 50), (50, 50), (50, 90), (0, 90), ink=(175, 175, 175), solid=True)
    sketch.picture.paste(ImageChops.multiply(sketch.picture, shade.picture.filter(ImageFilter.BoxBlur(60))))
    sketch.read()
    beside, further, ink = at_points(sketch.match.sheet.look[..., 1], np.array([[26, 72.2], [26, 80], [26, 71]]))
    assert int(beside) == pytest.approx(int(further), abs=12)
    assert ink < 0.8 * further


@pytest.mark.parametrize("ink", [BLUE, PENCIL], ids=["ballpoint", "pencil"])
def test_a_shot_that_lies_wholly_on_an_older_one_is_called_once_and_not_surely(ink):
    sketch = with_armies(Sketch(), ink)
    sketch.read()
    for start, end in ((25.4, 23.5), (38, 125)), ((74.5, 116.5), (64, 15)), ((25.5, 23.5), (38.1, 125)):
        flick(sketch, start, end, ink, (0.75, 0.4))
        sketch.read()
    sketch.tank(8, 70, radius=0.1, ink=(240, 240, 240))  # another photo of the same
    sketch.read()
    first, _, again = sketch.match.record().shots
    assert (again.shooter, again.verdict, again.sure) == (first.shooter, "missed", False)


def test_lines_that_have_all_grown_darker_are_no_shot():
    sketch = with_armies(Sketch())
    sketch.read()
    for start, end in ((25.4, 23.5), (38, 125)), ((74.5, 116.5), (64, 15)):
        flick(sketch, start, end, BLUE, (0.75, 0.4))
        sketch.read()
    sketch.picture.paste(ImageChops.multiply(sketch.picture, sketch.picture))
    assert not sketch.read().strokes


def test_a_short_shot_along_a_printed_margin_is_found():
    sketch = with_armies(Sketch())
    sketch.line((25, 40), (25, 105), ink=(215, 110, 110))
    sketch.read()
    for y in (25, 31):
        sketch.line((25, y), (25, y + 4), ink=BLUE)
    sketch.tank(25, 40, ink=BLUE)
    flick(sketch, (25, 43.5), (25, 91), BLUE, (1, 0.7))
    assert [stroke.length_mm for stroke in sketch.read().strokes] == pytest.approx([48], abs=5)


def test_a_kill_that_is_inked_over_in_its_own_photo_is_no_noise_for_the_tail_to_sink_into():
    sketch = with_armies(Sketch())
    sketch.read()
    flick(sketch, (50, 116.5), (50.4, 8), BLUE, (1, 0.6))
    sketch.tank(50, 20, radius=5.5, sides=11, ink=BLUE, solid=True)
    sketch.read()
    assert [(shot.verdict, shot.sure) for shot in sketch.match.record().shots] == [("destroyed", True)]
