"""Shadows that pass for ink."""

from functools import partial

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from calibration.simulator import filters
from referee.vision.marks.unexplained import share_left, vanished_among
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM
from tests.vision.sketch import BLUE, FINE, PENCIL, Sketch, plain, ring, webcam
from tests.vision.test_landscapes import five_a_side


@pytest.mark.parametrize("is_drawn", [False, True])
def test_a_fingertips_shadow_vanishes_from_squared_paper_and_a_pencil_outline_does_not(is_drawn):
    paper = np.full((200, 200, 3), PAPER_LEVEL, np.uint8)
    paper[::20] = paper[1::20] = paper[:, ::20] = paper[:, 1::20] = 130
    shape = cv2.circle(np.ones(paper.shape), (105, 95), round(6 * PX_PER_MM) - 1, [0.75] * 3, 2 if is_drawn else -1)
    earlier, area = (paper * shape).astype(np.uint8), shapely.Point(105 / PX_PER_MM, 95 / PX_PER_MM).buffer(6)
    now = (earlier if is_drawn else paper) // 5 * 3
    vanished = vanished_among([area], [], lambda one: share_left(one, now, earlier, np.ones((200, 200), bool)))
    assert (area in vanished) != is_drawn


def test_a_shadow_vanishes_though_one_of_its_sides_lay_along_a_ruled_line():
    paper = np.full((200, 200, 3), PAPER_LEVEL, np.uint8)
    paper[:, 60::32] = paper[:, 61::32] = 110
    earlier = (paper * cv2.rectangle(np.ones(paper.shape), (60, 60), (140, 140), [0.85] * 3, -1)).astype(np.uint8)
    area = shapely.box(15, 15, 35, 35)
    assert vanished_among([area], [], lambda one: share_left(one, paper, earlier, np.ones((200, 200), bool)))


def test_an_outline_that_a_filter_has_turned_white_has_not_vanished():
    earlier, now = (
        cv2.circle(np.full((200, 200, 3), paper, np.uint8), (100, 100), 39, [ink] * 3, 2)
        for paper, ink in ((PAPER_LEVEL, 60), (60, PAPER_LEVEL))
    )
    assert share_left(shapely.Point(25, 25).buffer(10), now, earlier, np.ones((200, 200), bool)) > 0.5


def test_a_shadows_rim_that_one_photo_shows_as_ink_does_not_get_the_next_refused():
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    for x, y in ((20, 45), (20, 95), (85, 35)):
        sketch.line(*ring(x, y, 8, 7))
    sketch.read()
    sketch.line((45, 23.5), (35, 112))
    clean = sketch.picture.copy()
    sketch.line((99, 55), (55, 60), (56, 72), (99, 67), ink=(110, 110, 110), width_mm=1.2)
    sketch.read()
    sketch.picture.paste(clean)
    sketch.line((70, 116.5), (68, 10))
    assert [stroke.length_mm for stroke in sketch.read().strokes] == pytest.approx([106.5], abs=3)


def test_rocks_stay_when_a_plain_photo_of_pencil_follows_a_scan():
    looks = [lambda picture: picture.convert("L").point(lambda level: 255 * (level > 225)), webcam]
    sketch = Sketch(look=lambda picture: looks.pop(0)(picture))
    for x in (20, 45, 70):
        sketch.tank(x, 20, ink=PENCIL)
        sketch.tank(x, 120, ink=PENCIL, solid=True)
    sketch.line(*ring(70, 70, 12, 9), ink=PENCIL)
    assert len(sketch.read().rocks) == 1
    sketch.line((45, 23.5), (35, 112), ink=PENCIL)
    assert sketch.read().rocks_gone == ()


def test_a_rock_stays_though_it_pales_far_more_than_the_tanks():
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    bare = sketch.picture.copy()
    sketch.line(*ring(70, 70, 12, 9), ink=(0, 0, 0), width_mm=1)
    assert len(sketch.read().rocks) == 1
    sketch.picture.paste(bare)
    sketch.line(*ring(70, 70, 12, 9), ink=PENCIL)
    sketch.line((45, 23.5), (35, 112))
    assert sketch.read().rocks_gone == ()


def an_arms_rim(width_mm, blur_mm, ink):
    rim = Sketch(paper=(255, 255, 255))
    rim.line((102, 50), (30, 55), (12, 70), (30, 85), (102, 88), ink=ink, width_mm=width_mm)
    return rim.picture.filter(ImageFilter.GaussianBlur(FINE * blur_mm))


def a_band_of_specks():
    band, rng = Sketch(paper=(255, 255, 255)), np.random.default_rng(0)
    for x, aside in zip(rng.uniform(0, 90, 2000), rng.normal(0, 1.5, 2000), strict=True):
        band.line((x, 80 - x / 4 + aside), (x + 0.5, 80 - x / 4 + aside), width_mm=0.3)
    return band.picture


@pytest.mark.parametrize(
    "shadow",
    [partial(an_arms_rim, 4, 1, (50, 10, 70)), partial(an_arms_rim, 3, 0.6, (150, 150, 150)), a_band_of_specks],
)
def test_a_shadow_that_a_scan_of_the_map_shows_as_ink_does_not_get_the_game_refused(shadow):
    sketch = Sketch(lambda picture: picture)
    for x in (10, 30, 50, 70, 90):
        sketch.tank(x, 12)
        sketch.tank(x, 128, solid=True)
    for x, y in ((15, 33), (75, 108), (15, 108), (80, 30)):
        sketch.line(*ring(x, y, 10))
        for aside in range(-8, 9, 2):
            sketch.line(*((x + aside, y + way * np.sqrt(100 - aside**2)) for way in (-1, 1)))
    clean = sketch.picture.copy()
    sketch.picture.paste(ImageChops.multiply(clean, shadow()))
    sketch.read()
    sketch.picture.paste(clean)
    sketch.line((50, 15.5), (50, 136))
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["destroyed"]


def test_a_sheet_is_known_by_the_pen_lines_over_its_colouring_in():
    sketch = Sketch()
    for x in range(10, 80, 5):
        sketch.line((x, 105), (x + 12, 35), ink=(110, 170, 60), width_mm=3.5)
    grain = np.random.default_rng(0).integers(0, 220, (350, 250), np.uint8)
    sketch.picture.paste((250, 250, 250), mask=Image.fromarray(grain).resize(sketch.picture.size))
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    sketch.line((30, 70), (75, 70))
    sketch.read()
    assert sketch.match.sheet.landmarks[4 * 69 : 4 * 71, 4 * 35 : 4 * 70].any(axis=0).mean() > 0.9


def test_the_grain_of_one_filtered_photo_is_not_aligned_to():
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    sketch.read()
    sketch.line((45, 23.5), (45, 112))
    grain = np.random.default_rng(0).integers(190, 256, (350, 250), np.uint8)
    sketch.picture.paste(
        ImageChops.multiply(sketch.picture, Image.fromarray(grain).resize(sketch.picture.size).convert("RGB"))
    )
    sketch.read()
    bare_paper = np.s_[4 * 40 : 4 * 100, 4 * 60 : 4 * 90]
    assert sketch.match.sheet.anchor.dark[bare_paper].mean() < sketch.match.sheet.latest.dark[bare_paper].mean() / 3


def test_a_broad_markers_lines_are_not_left_out_of_the_landmarks_as_shadows():
    sketch = Sketch(width_mm=2.2)
    for y in (70, 95, 120):
        sketch.line((20, y), (80, y + 4))
        sketch.line((y / 2 - 10, 60), (y / 2 - 5, 128))
    sketch.read()
    assert sketch.match.sheet.landmarks[sketch.match.sheet.ink].mean() > 0.9


def mapped(look=webcam):
    sketch = Sketch(look)
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    sketch.line(*ring(30, 72, 10, 7))
    return sketch


@pytest.mark.parametrize("tint", [(84, 56, 92), (70, 76, 56), (50, 48, 90)])
def test_a_deep_hard_shadow_on_the_map_is_no_hand_where_a_rock_shows_in_it(tint):
    sketch = mapped()
    ImageDraw.Draw(light := Image.new("RGB", sketch.picture.size, "white")).polygon(
        [(x * FINE, y * FINE) for x, y in ((0, 52), (100, 40), (100, 100), (0, 92))], tint
    )
    sketch.picture.paste(ImageChops.multiply(sketch.picture, light))
    assert len(plain(sketch.read().circles)) == 6


def shaded(sketch, *points, width_mm):
    """Reads it with a hard, deep shadow along these points, and then takes that away."""
    clean, light = sketch.picture.copy(), Sketch(paper=(255, 255, 255))
    light.line(*points, ink=(95, 95, 100), width_mm=width_mm)
    sketch.picture.paste(ImageChops.multiply(clean, light.picture))
    marks = sketch.read()
    sketch.picture.paste(clean)
    return marks


@pytest.mark.parametrize(
    ("radius", "points", "width_mm"),
    [(10, [(42, 40), (42, 100)], 7), (22, [(42, 47), (42, 40), (0, 32)], 10), (22, [(15, 76), (0, 80)], 12)],
    ids=["across a small one", "on a large one", "from there to the edge"],
)
def test_a_rock_that_a_shadow_joined_on_the_map_has_its_own_outline_once_that_has_gone(radius, points, width_mm):
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    sketch.line(*ring(42, 72, radius, 9), width_mm=0.8)
    true = shapely.Polygon(ring(42, 72, radius, 9)).buffer(0.4)
    (joined,) = shaded(sketch, *points, width_mm=width_mm).rocks
    assert joined.area.area > 1.1 * true.area
    sketch.line((70, 23.5), (80, 112))
    sketch.read()
    (rock,) = sketch.match.record().rocks
    assert shapely.hausdorff_distance(shapely.Polygon(rock.outline_mm), true) < 0.7
    assert rock.drawn_in is None


@pytest.mark.parametrize(("points", "width_mm"), [([(100, 72), (60, 72)], 44), ([(72, 40), (72, 104)], 7)])
def test_a_solid_rock_with_no_outline_stays_when_a_shadow_leaves_it(points, width_mm):
    sketch = mapped()
    sketch.line(*ring(72, 72, 12, 9), ink=(60, 130, 90), solid=True)
    sketch.read()
    shaded(sketch, *points, width_mm=width_mm)
    sketch.line((45, 23.5), (46, 112))
    sketch.read()
    areas = sorted(shapely.Polygon(rock.outline_mm).area for rock in sketch.match.record().rocks)
    assert areas == pytest.approx([290, 436], rel=0.05)


def test_a_pencilled_rock_that_catches_the_light_keeps_its_outline():
    sketch = mapped()
    sketch.line(*ring(72, 72, 14, 9), ink=(90, 90, 95), solid=True)
    assert len(sketch.read().rocks) == 2
    sheen = Image.new("L", sketch.picture.size)
    ImageDraw.Draw(sheen).circle((84 * FINE, 72 * FINE), 11 * FINE, 255)
    sketch.picture.paste((250, 250, 250), mask=sheen.filter(ImageFilter.GaussianBlur(3 * FINE)))
    sketch.line((45, 23.5), (46, 112))
    assert sketch.read().rocks_gone == ()


def copier(picture):
    return Image.fromarray(filters.photocopied(np.random.default_rng(0), np.asarray(webcam(picture)), 5))


def test_a_pens_shadow_that_a_copier_makes_black_is_not_aligned_to():
    sketch = mapped(copier)
    sketch.read()
    light = Image.new("RGB", sketch.picture.size, "white")
    ImageDraw.Draw(light).line([(99 * FINE, 30 * FINE), (55 * FINE, 100 * FINE)], (160, 160, 160), 10 * FINE)
    sketch.picture.paste(ImageChops.multiply(sketch.picture, light.filter(ImageFilter.GaussianBlur(3 * FINE))))
    sketch.read()
    assert (sketch.match.sheet.anchor.dark[140:420, 220:] > 0.3).sum() < 100


@pytest.mark.parametrize("radius_mm", [4, 6])
def test_a_sheet_is_the_same_without_the_ragged_blots_that_a_filter_made_of_a_shadow_on_its_map(radius_mm):
    sketch = five_a_side(look=lambda picture: picture)
    sketch.line(*ring(35, 70, 9))
    blotted, rng = sketch.photo(), np.random.default_rng(0)
    down, across = np.indices(blotted.shape[:2]) / 5
    for x, y in ((12, 40), (88, 52), (12, 64), (88, 76), (14, 88))[: 3 if radius_mm > 5 else 5]:
        blotted[np.hypot(across - x, down - y) + rng.normal(0, 0.8, down.shape) < radius_mm] = 40
    sketch.match.add(blotted)
    sketch.line((50.3, 21.8), (49.7, 134), ink=BLUE)
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["destroyed"]
