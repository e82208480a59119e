"""One plain turn in unlike looks. Weights that read any of them worse must not land."""

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image, ImageFilter, ImageOps

import referee
from referee.vision.marks.unexplained import VANISHED, share_left
from referee.vision.page.negative import is_pale_on_dark
from tests.vision.sketch import BLACK, BLUE, PENCIL, Sketch, places, plain, ring, webcam

OPEN, FILLED, ARRIVED = [(25, 20), (50, 20), (75, 20)], [(25, 120), (50, 120), (75, 120)], (25, 50)


def under_a_hard_shadow(picture):
    pixels = np.array(picture, float)
    pixels[np.add(*np.indices(pixels.shape[:2])) > 600] *= 0.55
    return webcam(Image.fromarray(pixels.astype(np.uint8)))


LOOKS = {
    "tablet": ({"look": lambda picture: picture, "paper": (255, 255, 255)}, (0, 0, 0), 48),
    "two-tone": ({"look": lambda picture: picture.convert("1", dither=Image.Dither.NONE)}, BLACK, 48),
    "pencil": ({"width_mm": 0.4}, PENCIL, 48),
    "marker on yellow": ({"paper": (250, 235, 130), "width_mm": 1.1}, BLUE, 48),
    "hard shadow": ({"look": under_a_hard_shadow}, BLUE, 48),
    "posterised": ({"look": lambda p: ImageOps.posterize(webcam(p).filter(ImageFilter.SHARPEN), 4)}, BLUE, 48),
    "squares": ({}, BLUE, 4),
    "dark mode": ({"look": lambda picture: picture, "paper": (25, 25, 28)}, (255, 255, 255), 48),
    "yellow on black paper": ({"paper": (40, 40, 40)}, (250, 220, 90), 48),
}


@pytest.mark.parametrize("look", LOOKS)
def test_a_map_and_a_turn_are_read_whatever_they_look_like(look):
    how, ink, sides = LOOKS[look]
    sketch = Sketch(**how)
    for at in OPEN + FILLED:
        sketch.tank(*at, 3.5, sides, ink=ink, solid=at in FILLED)
    sketch.line(*(ring(0, 0, 10) * (1.3, 0.8) + (72, 70)), ink=ink)
    the_map = sketch.read()
    for style, expected in (("open", OPEN), ("filled", FILLED)):
        found = sorted(tank.at_mm for tank in sketch.match.record().photos[0].tanks if tank.style == style)
        assert np.array(found) == pytest.approx(np.array(expected), abs=1)
    assert places(the_map.rocks) == pytest.approx(np.array([(72, 70)]), abs=1)

    for y in (25.5, 32.5, 39.5):
        sketch.line((25, y), (25.3, y + 5), ink=ink)
    sketch.tank(*ARRIVED, 3.5, sides, ink=ink)
    sketch.line((26, 53.5), (40, 90), (54, 132), ink=ink)
    turn = sketch.read()
    assert [dash.length_mm for dash in plain(turn.dashes)] == pytest.approx([5] * 3, abs=0.8)
    assert places(plain(turn.circles)) == pytest.approx(np.array([ARRIVED]), abs=1)
    assert sketch.match.record().shots[0].verdict == "destroyed"


def test_a_pale_photo_after_a_scan_is_placed_on_the_whole_sheet_and_not_on_a_tank_or_two():
    looks = [
        lambda p: p.convert("L").point(lambda v: 255 * (v > 205)),
        lambda p: webcam(p.point(lambda v: 130 + v / 2)),
    ]
    sketch = Sketch(lambda picture: looks.pop(0)(picture))
    for at in OPEN + FILLED:
        sketch.tank(*at, ink=BLUE if at in FILLED else PENCIL, solid=at in FILLED)
    sketch.line(*ring(75, 70, 11, 9), ink=PENCIL)
    sketch.read()
    sketch.line((50, 116.5), (50, 8), ink=BLUE)
    assert sketch.read().unseen == ()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["destroyed"]


def drawn_map(ground, ink, radius_px):
    """A4 at 5 pixels a mm."""
    picture = np.full((1485, 1050, 3), ground, np.uint8)
    for x in range(175, 1000, 175):
        cv2.circle(picture, (x, 150), radius_px, (ink,) * 3, 3, cv2.LINE_AA)
        cv2.circle(picture, (x, 1330), radius_px, (ink,) * 3, cv2.FILLED, cv2.LINE_AA)
    return picture


def test_only_a_drawing_in_pale_ink_is_turned_into_its_negative():
    dim_on_granite, clock = drawn_map(60, 15, 16), np.zeros((720, 1280, 3), np.uint8)
    dim_on_granite[:40:8, ::40] = dim_on_granite[-40::8, ::40] = 255
    cv2.putText(clock, "2026-01-01 12:00:00", (30, 60), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3, 2)
    assert [*map(is_pale_on_dark, (drawn_map(20, 240, 16), dim_on_granite, clock))] == [True, False, False]


def test_a_scan_of_a4s_shape_is_a4_however_large_its_tanks():
    assert referee.Match().add(drawn_map(255, 0, 30)).page.warp.size_mm == (210, 297)


def test_a_rock_stays_though_a_photo_shows_it_a_little_out_of_place():
    def picture(aside_px):
        return cv2.circle(np.full((200, 200, 3), 200, np.uint8), (100 + aside_px, 100), 40, (20,) * 3, 1, cv2.LINE_AA)

    rock, clear = shapely.Point(25, 25).buffer(10.2), np.ones((200, 200), bool)
    moved, gone = (share_left(rock, now, picture(0), clear) for now in (picture(3), picture(300)))
    assert gone < VANISHED < moved


def test_a_turn_in_pale_pencil_is_seen_though_the_other_side_has_a_black_marker():
    sketch, pale = Sketch(width_mm=0.35), (208, 208, 210)
    for at in OPEN:
        sketch.tank(*at, ink=(170, 170, 172))
    for at in FILLED:
        sketch.tank(*at, 4, solid=True)
    sketch.read()
    sketch.line((50, 23.5), (50, 132), ink=pale)
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["destroyed"]
