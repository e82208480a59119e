import cv2
import numpy as np
import pytest

import referee
from calibration.simulator import scenery, table
from calibration.simulator.film import MAP, Film, Take
from referee.vision.compare import MUCH_OF_THE_PLAY
from referee.vision.page import outline
from referee.vision.page.quality import covers_play
from tests import samples
from tests.vision.sketch import Sketch, webcam


def blurred(pixels):
    return cv2.GaussianBlur(pixels, (0, 0), 6)


def shaken(pixels):
    return cv2.blur(pixels, (1, 17))


def dark(pixels):
    return pixels // 14


def with_a_hand(pixels):
    middle = np.divide(pixels.shape[1::-1], 2)
    scene, _ = table.with_hand(np.random.default_rng(1), pixels.astype(np.float32) / 255, middle, 4.5)
    return cv2.convertScaleAbs(scene, alpha=255)


def another_sheet(_):
    return samples.pixels("phone", 1)


@pytest.fixture(scope="module")
def mapped():
    match = referee.Match()
    match.add(samples.photos("webcam")[0])
    return match


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(blurred, "blurred"), (shaken, "blurred"), (dark, "dark"), (with_a_hand, "hand"), (another_sheet, "same sheet")],
)
def test_an_unusable_photo_gets_a_reason_and_the_game_goes_on(mapped, spoil, reason):
    match = mapped.branch()
    match.add(spoil(samples.pixels("webcam", 1)))
    match.add(samples.photos("webcam")[1])
    _, refused, following = match.record().photos
    assert reason in refused.problem
    assert (refused.page, refused.turns) == (None, [])
    assert following.turns[0].shot.verdict == samples.ANSWERS["webcam"]["turns"][0]["verdict"]


def test_a_speck_at_the_rim_does_not_stretch_the_play_to_a_hand_in_the_corner():
    hand, ink = np.zeros((2, 1188, 840), bool)
    hand[900:, 560:] = ink[100:500:20, 100:700:20] = ink[1180, 830] = True
    assert not covers_play(hand, ink)
    ink[1100, 760] = True
    assert covers_play(hand, ink)


@pytest.mark.parametrize("picture", [table.tabletop, scenery.heap_of_shapes])
@pytest.mark.parametrize("command", [referee.scan, lambda pixels: referee.score([pixels])])
def test_a_picture_with_no_paper_is_refused_as_that(picture, command):
    (photo,) = command(cv2.convertScaleAbs(picture(np.random.default_rng(3), (900, 1200)), alpha=220)).photos
    assert "No sheet of paper" in photo.problem
    assert (photo.page, photo.tanks) == (None, [])


def test_a_map_is_not_taken_with_a_hand_over_one_army():
    match, pixels = referee.Match(), samples.pixels("webcam", 0)
    tanks = referee.scan(pixels).photos[0]
    army_px = tanks.page.warp.to_px(np.array([tank.at_mm for tank in tanks.tanks if tank.style == "open"]))
    scene, _ = table.with_hand(np.random.default_rng(2), pixels.astype(np.float32) / 255, army_px.mean(axis=0), 4.5)
    assert "hand" in match.add(cv2.convertScaleAbs(scene, alpha=255)).problem
    assert match.add(pixels).problem is None
    assert len(match.record().photos[-1].tanks) == len(tanks.tanks) > 0


@pytest.mark.parametrize(("paper", "seed"), [((0.5, 0.72, 0.27), 1), ((0.35, 0.65, 0.63), 1), ((0.4, 0.6, 0.75), 3)])
def test_a_hand_that_is_no_darker_than_coloured_paper_is_no_shadow(paper, seed):
    page = samples.pixels("webcam", 0) * np.float32(paper) / 255
    scene, _ = table.with_hand(np.random.default_rng(seed), page, np.divide(page.shape[1::-1], 2), 4.5)
    assert "hand" in referee.Match().add(cv2.convertScaleAbs(scene, alpha=255)).problem


def test_an_earlier_photo_is_refused_as_that_and_not_as_covered():
    match = referee.Match()
    match.add(samples.photos("webcam")[5])
    assert "taken earlier" in match.add(samples.photos("webcam")[0]).problem


def test_one_corner_of_a_sheet_with_much_of_the_table_round_it_is_read():
    (photo,) = referee.scan(samples.pixels("webcam", 3)[:700, :1000]).photos
    assert photo.problem is None and photo.page is not None


@pytest.mark.parametrize("room_light", [(0.4, 0.55, 0.7), (0.7, 0.55, 0.45)])
def test_paper_is_read_where_a_flash_fades_into_the_rooms_coloured_light(room_light):
    sketch = Sketch()
    for x in (40, 55):
        sketch.tank(x, 60)
        sketch.tank(x, 80, solid=True)
    pixels, (y, x) = np.asarray(webcam(sketch.picture.reduce(3))), np.indices((700, 500))
    flash = np.exp(-((np.hypot(y - 350, x - 250) / 250) ** 2))[..., None]
    (photo,) = referee.scan((pixels[..., ::-1] * (flash + (1 - flash) * room_light)).astype(np.uint8)).photos
    assert photo.problem is None and len(photo.tanks) == 4


def test_paper_that_fills_the_picture_is_read_though_the_page_network_doubts_it(monkeypatch):
    monkeypatch.setattr(outline, "_paper_and_edge", lambda *_: np.zeros((2, 256, 256), np.float32))
    (photo,) = referee.scan(samples.pixels("webcam", 0)[200:900, 550:1350]).photos
    assert photo.problem is None and photo.page is not None


@pytest.mark.parametrize("earlier_frames", [1, 4])
def test_another_sheet_that_happens_to_fit_one_rock_is_neither_a_close_up_nor_a_hand(earlier_frames):
    film, match = Film(), referee.Match()
    *_, the_map = (film.photo(Take(MAP)) for _ in range(earlier_frames + 1))
    match.add(cv2.imdecode(np.frombuffer(the_map, np.uint8), cv2.IMREAD_COLOR))
    assert "not the same sheet" in match.add(samples.photos("webcam")[0]).problem


def test_a_hand_that_only_reaches_into_the_play_is_no_reason_to_refuse():
    hand, ink = np.zeros((2, 1188, 840), bool)
    hand[900:, 600:] = ink[100:1000:20, 100:700:20] = True
    assert covers_play(hand, ink)
    assert not covers_play(hand, ink, least_share=MUCH_OF_THE_PLAY)
    hand[600:, 400:] = True
    assert covers_play(hand, ink, least_share=MUCH_OF_THE_PLAY)


def test_a_sheet_is_still_itself_after_much_has_been_rubbed_out_bit_by_bit():
    sketch = Sketch()
    for x in (25, 50, 75):
        sketch.tank(x, 15)
        sketch.tank(x, 125, solid=True)
    for y in range(30, 111, 10):
        sketch.write("some notes here", 50, y, 7)
    sketch.read()
    for y in range(30, 71, 10):
        sketch.line((10, y), (90, y), ink=(250, 250, 250), width_mm=9)
        sketch.line((4, y), (4, y + 5))
        sketch.read()
    sketch.line((50, 18.5), (50, 135))
    sketch.read()
    assert sketch.match.record().shots[-1].verdict == "destroyed"
