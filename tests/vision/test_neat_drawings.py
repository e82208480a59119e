"""What a ruler, a stencil or a paint program draws, and what on a real page is mostly print, a hole or a thing."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest
import shapely
from PIL import ImageDraw, ImageFilter

from calibration.simulator import doodles
from calibration.simulator.ink import Pen
from referee.model.curves import unit
from referee.model.doubts import Why
from referee.model.shapes import Rock
from referee.vision.compare import SOLID_ROCK
from referee.vision.marks.bodies import with_gaps_doubted
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL
from referee.vision.registration.register import register
from tests.vision.sketch import BLACK, BLUE, FINE, PENCIL, Sketch, places, plain, ring, webcam

BOX = np.array([(36, 60), (64, 60), (64, 80), (36, 80), (36, 60)])
OVAL = ring(0, 0, 12) * (1.4, 0.9) + (50, 70)
LOOKS = pytest.mark.parametrize("look", [webcam, lambda picture: picture], ids=["webcam", "tablet"])


def with_armies(look=webcam, inset_mm=20):
    sketch = Sketch(look)
    for x in (25, 50, 75):
        sketch.tank(x, inset_mm, ink=BLUE)
        sketch.tank(x, 140 - inset_mm, solid=True)
    return sketch


@LOOKS
@pytest.mark.parametrize(
    ("outline", "ink", "solid"),
    [(BOX, BLACK, False), (BOX, (0, 160, 0), True), (OVAL, BLACK, True), (OVAL, (235, 170, 110), True)],
    ids=["box", "green box", "black", "skin colour"],
)
def test_a_box_or_a_patch_of_even_colour_is_a_rock_and_blocks_a_ruled_shot(look, outline, ink, solid):
    sketch = with_armies(look)
    sketch.line(*outline, ink=ink, solid=solid)
    (rock,) = sketch.read().rocks
    assert rock.area.bounds == pytest.approx((*outline.min(axis=0), *outline.max(axis=0)), abs=1)
    sketch.line((50, 23.6), (51, 100), ink=BLUE)
    sketch.read()
    (shot,) = sketch.match.record().shots
    assert (shot.verdict, shot.sure) == ("blocked", True)


@pytest.mark.parametrize(
    ("look", "is_outlined", "doubts"),
    [(webcam, False, [Why.MAY_BE_NO_ROCK]), (webcam, True, []), (lambda picture: picture, False, [])],
    ids=["stain", "pond", "paint program"],
)
def test_a_pale_patch_on_real_paper_surely_blocks_a_shot_only_if_it_has_an_outline(look, is_outlined, doubts):
    sketch = with_armies(look)
    sketch.line(*OVAL, ink=(232, 214, 188), solid=True)
    if is_outlined:
        sketch.line(*OVAL, ink=PENCIL)
    sketch.read()
    sketch.line((50, 23.6), (51, 135), ink=BLUE)
    sketch.read()
    (shot,) = sketch.match.record().shots
    assert (shot.verdict, shot.sure, [doubt.why for doubt in shot.doubts]) == ("blocked", not doubts, doubts)


def test_the_edge_of_a_broad_rock_that_is_coloured_in_is_no_gap_in_its_outline():
    page = cv2.circle(np.full((200, 200, 3), PAPER_LEVEL, np.uint8), (100, 100), 56, (20, 20, 110), cv2.FILLED)
    page = cv2.GaussianBlur(page + np.random.default_rng(0).integers(0, 20, page.shape, np.uint8), (0, 0), 1)
    rock = Rock(0, edge := ring(25, 25, 14.2, 300)[:-1], np.full(len(edge), 0.1))
    assert with_gaps_doubted(rock, Flat(page, np.ones((200, 200), bool))).errors_mm.max() == 0.1


@pytest.mark.parametrize(("overshoot_mm", "label"), [(3, ""), (0, "WALL")])
def test_a_box_is_a_rock_though_its_sides_overshoot_or_it_has_a_label(overshoot_mm, label):
    sketch = with_armies(lambda picture: picture)
    for start, end in pairwise(BOX):
        sketch.line(start - (beyond := np.sign(end - start) * overshoot_mm), end + beyond, ink=BLUE)
    sketch.write(label, 50, 70, 6)
    sketch.read()
    sketch.line((50, 23.6), (51, 135), ink=BLUE)
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["blocked"]


@pytest.mark.parametrize("outline", [ring(0, 0, 5.6), np.array([(-11, -1.6), (11, -1.6), (11, 1.6), (-11, 1.6)])])
def test_a_small_black_disc_or_wall_blocks_a_shot(outline):
    sketch = with_armies(lambda picture: picture, 12)
    for x in (21, 79):  # as far apart as a ring binder's holes
        sketch.line(*np.vstack([outline, outline[0]]) + np.array([x, 70]), ink=(0, 0, 0), solid=True)
    sketch.read()
    sketch.line((25, 15.6), (20, 100), ink=BLUE)
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["blocked"]


def test_a_shot_through_a_tank_too_pale_to_count_is_no_sure_miss():
    sketch = Sketch()
    for x in (20, 40, 60, 80):
        sketch.tank(x, 20, ink=(195, 195, 195) if x == 40 else BLACK)
        sketch.tank(x, 120, solid=True)
    sketch.read()
    sketch.line((40, 116.4), (40, 8))
    sketch.read()
    (shot,) = sketch.match.record().shots
    assert shot.verdict == "destroyed" or not shot.sure


@pytest.mark.parametrize(("shooter_x", "count"), [(40, 8), (60, 7)])
def test_a_very_pale_tank_of_a_short_army_counts_once_it_fires(shooter_x, count):
    sketch = Sketch()
    for x in (20, 40, 60, 80):
        sketch.tank(x, 20, ink=(195, 195, 195) if x == 40 else BLACK)
        sketch.tank(x, 120, solid=True)
    assert len(sketch.read().ghosts) == 1
    sketch.line((shooter_x, 23.4), (shooter_x + 9, 100))
    sketch.read()
    record = sketch.match.record()
    assert len(record.photos[0].tanks) == count
    shooter = next(tank for tank in record.photos[0].tanks if tank.id == record.shots[0].shooter)
    assert shooter.at_mm == pytest.approx((shooter_x, 20), abs=1)


def test_a_hit_on_a_tank_that_has_been_rubbed_out_is_unsure():
    sketch = with_armies()
    for x, y in ((14, 48), (84, 95)):
        sketch.line(*ring(x, y, 10, 7))
    sketch.read()
    sketch.tank(50, 20, 4.5, ink=(250, 250, 250), solid=True)
    sketch.line((50, 116.4), (50, 8))
    sketch.read()
    assert [shot.sure for shot in sketch.match.record().shots] == [False]


def test_a_thing_that_casts_a_shadow_is_not_taken_for_a_patch_of_colour():
    sketch = with_armies()
    ImageDraw.Draw(shadow := sketch.picture.convert("L").point(lambda _: 0)).polygon(
        [tuple(corner) for corner in FINE * (BOX + 1.5)], 110
    )
    sketch.picture.paste((0, 0, 0), mask=shadow.filter(ImageFilter.GaussianBlur(FINE / 2)))
    sketch.line(*BOX, ink=(230, 120, 140), solid=True)
    reading = sketch.match.add(np.asarray(webcam(sketch.picture.reduce(3)))[..., ::-1].copy())
    assert not reading.marks.rocks
    assert SOLID_ROCK not in reading.warnings


@pytest.mark.parametrize("ink", [(70, 70, 75), (90, 120, 160)])
def test_a_printed_table_is_no_rock(ink):
    sketch = with_armies()
    for x in range(10, 41, 5):
        sketch.line((x, 53), (x, 72), ink=ink, width_mm=0.3)
    for y in range(55, 71, 5):
        sketch.line((8, y), (42, y), ink=ink, width_mm=0.3)
    assert not sketch.read().rocks


def test_a_box_round_an_army_is_no_rock():
    sketch = with_armies()
    sketch.line((17, 12), (83, 12), (83, 28), (17, 28), (17, 12))
    assert not sketch.read().rocks


def test_a_rock_keeps_its_long_narrow_tip():
    sketch = with_armies()
    sketch.line(*ring(32, 70, 14)[3:-4], (82, 66), ring(32, 70, 14)[3])
    (rock,) = sketch.read().rocks
    assert rock.area.bounds[2] > 70


@LOOKS
def test_armies_of_perfect_circles_close_to_both_ends_are_no_punched_holes(look):
    sketch = with_armies(look, inset_mm=13)
    sketch.read()
    assert sorted(tank.style for tank in sketch.match.record().photos[0].tanks) == ["filled"] * 3 + ["open"] * 3


def test_a_patch_on_the_map_that_has_gone_by_the_next_photo_was_no_rock():
    sketch = with_armies()
    for x, y in ((14, 48), (84, 95)):  # two rows of rings are too little to align by
        sketch.line(*ring(x, y, 10, 7))
    bare = sketch.picture.copy()
    sketch.line(*OVAL, ink=(120, 120, 125), solid=True)
    assert len(sketch.read().rocks) == 3
    sketch.picture.paste(bare)
    sketch.line((50, 23.6), (50, 132), ink=BLUE)
    sketch.read()
    record = sketch.match.record()
    assert (len(record.rocks), record.shots[0].verdict) == (2, "destroyed")


def test_the_hard_shadow_of_a_finger_is_no_new_rock():
    sketch = with_armies()
    sketch.read()
    sketch.line((60, 70), (110, 95), ink=(95, 98, 105), width_mm=16)
    sketch.line((25, 23.6), (25, 132), ink=BLUE)
    assert not sketch.read().rocks


def test_no_stretch_of_a_river_is_a_rock():
    sketch, across = with_armies(), np.arange(2.0, 99)
    for bank_mm, phase in ((62, 0), (71, 2)):
        sketch.line(*np.column_stack([across, bank_mm + 6 * np.sin(across / 17) + 0.3 * np.sin(across / 1.5 + phase)]))
    assert not sketch.read().rocks


def shaded(sketch, *points, width_mm):
    """Under the soft shadow of something long."""
    shadow = sketch.picture.convert("L").point(lambda _: 0)
    ImageDraw.Draw(shadow).line([(x * FINE, y * FINE) for x, y in points], 120, width_mm * FINE)
    sketch.picture.paste((0, 0, 0), mask=shadow.filter(ImageFilter.GaussianBlur(FINE)))


def test_the_shadow_of_a_pen_on_the_map_is_neither_a_rock_nor_blur():
    shaded(sketch := with_armies(), (45, 60), (104, 85), width_mm=7)
    assert not sketch.read().rocks


def test_a_rock_that_lies_half_in_a_shadow_is_whole():
    sketch = with_armies()
    sketch.line(*OVAL, ink=PENCIL)
    for x in np.arange(36, 66, 2.0):
        reach = 10.5 * np.sqrt(1 - ((x - 50) / 16.8) ** 2)
        sketch.line((x, 70 - reach), (x, 70 + reach), ink=PENCIL)
    shaded(sketch, (-5, 84), (105, 80), width_mm=30)
    (rock,) = sketch.read().rocks
    assert rock.area.bounds == pytest.approx((33, 59, 67, 81), abs=1)


@pytest.mark.parametrize(("inner_mm", "inside_mm"), [(15, 60), (21, 63.5)])
def test_the_bay_of_a_crescent_is_open_ground(inner_mm, inside_mm):
    sketch, turn = with_armies(), np.linspace(-np.pi / 2, np.pi / 2, 30)
    outer, inner = (np.column_stack([40 + reach * np.cos(turn), 70 + 13 * np.sin(turn)]) for reach in (26, inner_mm))
    sketch.line(*outer, *inner[::-1])
    (rock,) = sketch.read().rocks
    assert rock.distance_mm(np.array([inside_mm, 70])) < 0 < rock.distance_mm(np.array([48, 70]))


def test_a_ring_far_paler_than_the_rest_of_the_ink_is_not_vouched_for_by_its_looks():
    sketch = Sketch()
    sketch.line(*OVAL, width_mm=0.9)
    sketch.tank(30, 30, 4, width_mm=0.9)
    sketch.tank(70, 110, 4, ink=(215, 215, 215))
    assert places(plain(sketch.read().circles)) == pytest.approx(np.array([(30, 30)]), abs=0.5)


def test_a_photo_that_fits_poorly_is_read_but_no_later_one_is_aligned_to_it(monkeypatch):
    sketch = with_armies()
    sketch.read()
    anchor = sketch.match.sheet.anchor
    sketch.line((25, 23.6), (25, 132), ink=BLUE)
    with monkeypatch.context() as patch:
        patch.setattr("referee.vision.compare.register", lambda *given: replace(register(*given), fit=0.7))
        assert len(sketch.read().strokes) == 1
    assert sketch.match.sheet.anchor is anchor
    assert not sketch.match.sheet.landmarks[4 * 40 : 4 * 100].any()
    sketch.line((75, 116.4), (75, 8))
    assert len(sketch.read().strokes) == 1


def test_a_rock_that_runs_off_the_sheet_is_found():
    sketch = with_armies()
    sketch.line((0, 58), (14, 57), (27, 63), (29, 72), (18, 80), (0, 82))
    sketch.line((2, 69), (4, 71))
    (rock,) = sketch.read().rocks
    assert rock.area.bounds[1:] == pytest.approx((57, 29, 82), abs=1)


def test_a_crescent_with_a_gap_in_its_outline_keeps_both_horns():
    sketch, across = with_armies(), np.linspace(-1, 1, 61)
    outer, inner = (np.column_stack([50 + 36 * across, 90 - depth * (1 - across**2)]) for depth in (38, 27))
    sketch.line(*outer[32:], *inner[::-1], *outer[:30])
    (rock,) = sketch.read().rocks
    assert rock.area.bounds[0] < 20 < 80 < rock.area.bounds[2]
    assert rock.distance_mm(np.array([50, 75])) > 5


@LOOKS
def test_a_wall_that_is_drawn_a_side_at_a_time_is_a_rock_though_its_corners_are_open(look):
    sketch, corners = with_armies(look), np.array([(22, 58), (78, 66), (76, 80), (20, 72), (22, 58)])
    for start, end in pairwise(corners):
        sketch.line(start, end - 2 * unit(end - start))
    (rock,) = sketch.read().rocks
    assert rock.area.bounds == pytest.approx((20, 58, 78, 80), abs=1.5)


@LOOKS
@pytest.mark.parametrize("has_fold", [False, True])
def test_perfect_discs_at_both_ends_of_a_curved_row_are_no_punched_holes(look, has_fold):
    sketch = Sketch(look)
    for x, inset_mm in ((14, 10), (38, 24), (62, 24), (86, 10)):
        sketch.tank(x, inset_mm)
        sketch.tank(x, 140 - inset_mm, solid=True)
    if has_fold:
        sketch.line((2, 70), (98, 70))
    assert not sketch.read().ghosts
    assert sorted(tank.style for tank in sketch.match.record().photos[0].tanks) == ["filled"] * 4 + ["open"] * 4


@pytest.mark.parametrize(("course_mm", "ink"), [(2.6, BLUE), (3.2, PENCIL), (4, BLACK)])
def test_a_brick_wall_is_a_rock(course_mm, ink):
    sketch, shake = with_armies(), np.random.default_rng(0).normal
    courses = [((0, y), (10, y)) for y in range(4)]
    joints = [((x, y), (x, y + 1)) for y in range(3) for x in (0, *range(1 + y % 2, 10, 2), 10)]
    for ends in courses + joints:
        sketch.line(*np.linspace(*ends, 4) * course_mm + (30, 65) + shake(0, 0.1, (4, 2)), ink=ink, width_mm=0.6)
    (rock,) = sketch.read().rocks
    assert rock.area.bounds == pytest.approx((30, 65, 30 + 10 * course_mm, 65 + 3 * course_mm), abs=1.5)


@LOOKS
def test_the_edge_of_the_sheet_closes_a_rock(look):
    sketch = with_armies(look)
    sketch.line(*ring(-3, 70, 30), ink=BLUE)
    (rock,) = sketch.read().rocks
    assert rock.area.bounds == pytest.approx((0, 40, 27, 100), abs=2)


CASTLE = [
    (-1, 0.7),
    (1, 0.7),
    *((x, -0.7 + 0.3 * (n // 2 % 2)) for n, x in enumerate(np.linspace(1, -1, 8).repeat(2)[1:-1])),
]
FIGURES = {
    "castle": [[*CASTLE, CASTLE[0]], [(-0.2, 0.7), (-0.2, 0.2), (0.2, 0.2), (0.2, 0.7)]],
    "fir": [[(0, -1), (0.45, -0.4), (0.2, -0.4), (0.9, 0.8), (-0.9, 0.8), (-0.2, -0.4), (-0.45, -0.4), (-0.05, -0.93)]],
    "sandbags": [ring(0, 0, 1) * (0.3, 0.18) + (x + y, y) for y in (-0.3, 0, 0.3) for x in (-0.9, -0.3, 0.3, 0.9)],
    "stones": [ring(x, y, 0.45) for x, y in ((-0.45, 0.3), (0.45, 0.3), (0, -0.4))],
}


@pytest.mark.parametrize("size_mm", [8, 18])
@pytest.mark.parametrize("figure", FIGURES)
def test_no_shot_is_sure_to_pass_through_a_closed_figure(figure, size_mm):
    sketch = Sketch()
    for x in range(10, 91, 20):
        sketch.tank(x, 20, ink=BLUE)
        sketch.tank(x, 120, solid=True)
    for line in FIGURES[figure]:
        sketch.line(*np.add(np.multiply(line, size_mm), (51, 70)), ink=BLUE)
    sketch.read()
    sketch.line((50.5, 23.6), (49.5, 130), ink=BLUE)
    sketch.read()
    (shot,) = sketch.match.record().shots
    assert shot.verdict == "blocked" or not shot.sure


def test_perfect_rings_at_the_ends_of_both_armies_are_no_punched_holes():
    sketch = Sketch()
    for x in (12, 31, 50, 69, 88):
        sketch.tank(x, 25, ink=BLUE)
        sketch.tank(x, 115, ink=(190, 30, 30))
    sketch.read()
    assert len(sketch.match.record().photos[0].tanks) == 10


def test_the_holes_of_a_spiral_do_not_make_rocks_of_the_tanks():
    sketch = Sketch()
    for y in np.arange(6, 135, 6):
        sketch.tank(5, y, 1.3, solid=True)
    for x in (28, 43, 58, 73, 88):
        sketch.tank(x, 20, 4.2)
        sketch.tank(x, 120, 4.2, solid=True)
    marks = sketch.read()
    assert (sum(circle.diameter_mm > 8 for circle in plain(marks.circles)), marks.rocks) == (10, ())


def test_squares_of_the_paper_that_show_darker_in_one_place_close_no_figure():
    sketch = Sketch()
    for at in np.arange(2, 140, 5):
        for ends in (((0, at), (100, at)), ((at, 0), (at, 140))):
            sketch.line(*ends, ink=(192,) * 3, width_mm=0.33)
    for at in np.arange(52, 78, 5):
        for ends in (((32, at), (57, at)), ((at - 20, 52), (at - 20, 77))):
            sketch.line(*ends, ink=(172,) * 3, width_mm=0.33)
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 120, solid=True)
    marks = sketch.read()
    assert (marks.rocks, marks.unexplained) == ((), ())


@pytest.mark.parametrize(("thickest_mm", "ink"), [(8, BLUE), (10, PENCIL)])
def test_a_hatched_crescent_is_rock_to_the_ends_of_its_arms_and_not_in_its_bay(thickest_mm, ink):
    sketch, along = with_armies(), np.linspace(-1, 1, 60)
    outer, inner = (np.column_stack([50 + 22 * along, top + (97 - top) * along**2]) for top in (55, 55 + thickest_mm))
    sketch.line(*outer, *inner[::-1], ink=ink)
    crescent = shapely.Polygon([*outer, *inner[::-1]]).buffer(0)
    for x in np.arange(-60, 120, 1.8):
        for part in shapely.get_parts(crescent.intersection(shapely.LineString([(x, 50), (x + 50, 100)]))):
            if part.length:
                sketch.line(*part.coords, ink=ink, width_mm=0.35)
    (rock,) = sketch.read().rocks
    assert rock.area.intersection(crescent).area > 0.97 * crescent.area
    assert rock.area.within(crescent.buffer(1.5))


def test_a_joined_up_name_that_touches_the_sheets_edge_is_no_rock():
    sketch, word = with_armies(), doodles.word(np.random.default_rng(76), Pen(0.5, BLACK), np.zeros(2), 0).points_mm
    sketch.line(*(word - word.min(axis=0)) * 13 / np.ptp(word[:, 1]) + (25, 1.5), ink=BLUE, width_mm=0.35)
    assert sketch.read().rocks == ()
