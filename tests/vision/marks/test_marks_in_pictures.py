"""Marks that are easily taken for others, read from pictures."""

from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter, ImageOps

from referee.model.shapes import Circle
from referee.vision.ink.segment import Layers, segment
from referee.vision.marks.bodies import bodies_in
from referee.vision.page.flatten import Flat
from referee.vision.page.light import levelled
from referee.vision.solid_rocks import with_solid_rocks
from tests.vision.sketch import BLUE, PENCIL, Sketch, places, plain, ring, webcam

ARMY = [(20 + 18 * i, 20) for i in range(4)]


@pytest.fixture
def sketch():
    sketch = Sketch()
    for at in ARMY:
        sketch.tank(*at)
    return sketch


@pytest.fixture
def mapped(sketch):
    """With the other army and a rock, and read once."""
    for x, _ in ARMY:
        sketch.tank(x, 120, solid=True)
    sketch.line(*ring(75, 70, 10, 7))
    sketch.read()
    return sketch


def test_a_ring_is_found_between_the_strokes_that_cross_it_and_a_mere_arc_is_not(sketch):
    for x in (48.5, 52.8):
        sketch.line((x, 35), (x + 0.5, 130))
    sketch.tank(50, 60)
    sketch.line(*ring(50, 100)[:24])
    (found,) = [circle for circle in plain(sketch.read().circles) if circle.centre_mm[1] > 30]
    assert (*found.centre_mm, found.diameter_mm) == pytest.approx((50, 60, 6.5), abs=0.5)


def test_paper_between_a_rock_and_crossing_shots_is_no_part_of_the_rock(sketch):
    sketch.line(*ring(50, 60, 10))
    sketch.line((34, 40), (56, 120))
    sketch.line((66, 40), (44, 120))
    (found,) = sketch.read().rocks
    assert found.diameter_mm == pytest.approx(20.5, abs=1.5)


@pytest.mark.parametrize("word", ["HOT", "BOOM"])
def test_an_o_inside_a_word_is_no_sure_tank_and_a_tank_with_a_label_is(sketch, word):
    sketch.write(word, 50, 60)
    sketch.tank(50, 100)
    sketch.write("1", 57, 100)
    assert places(plain(sketch.read().circles)) == pytest.approx(np.array([*ARMY[:2], (50, 100), *ARMY[2:]]), abs=1)


@pytest.mark.parametrize(("pale", "kept"), [(1, 4), (4, 8)])
def test_a_lone_pale_circle_was_rubbed_out_but_a_row_of_them_is_a_side_in_pencil(sketch, pale, kept):
    for x, _ in ARMY[:pale]:
        sketch.tank(x, 120, ink=(205, 205, 205))
    assert len(plain(sketch.read().circles)) == kept


@pytest.mark.parametrize(("at", "circles", "blots"), [(ARMY[1], 0, ["scribble"]), ((50, 60), 1, [])])
def test_a_large_dark_disc_over_a_known_tank_is_its_scribble_and_elsewhere_a_tank(sketch, at, circles, blots):
    for x, y in ((25, 90), (70, 115)):  # one row of rings is too little to align by
        sketch.line(*ring(x, y, 11, 7))
    sketch.read()
    sketch.tank(*at, 4.6, solid=True)
    marks = sketch.read()
    assert (len(marks.circles), [blot.kind for blot in marks.blots]) == (circles, blots)


def test_a_game_that_shows_through_from_the_back_is_passed_over_with_a_note(sketch):
    ghost = {"ink": (215, 215, 220), "width_mm": 0.8}
    for x, _ in ARMY:
        sketch.tank(x, 120, solid=True)
        sketch.tank(x + 9, 30, solid=True, **ghost)
        sketch.tank(x + 9, 110, **ghost)
    sketch.line(*ring(30, 70, 10), **ghost)
    sketch.line((47, 33), (60, 135), **ghost)
    sketch.line(*ring(75, 70, 9))
    marks = sketch.read()
    assert (len(sketch.match.record().photos[0].tanks), len(marks.rocks), len(marks.strokes)) == (8, 1, 0)
    assert "back of the sheet" in sketch.match.readings[0].warnings[0]


def test_filled_tanks_on_the_back_are_passed_over_though_they_are_nearly_as_dark_as_open_ones_in_pencil():
    sketch = Sketch(width_mm=0.35)
    for x, y in ARMY:
        sketch.tank(x, y, ink=PENCIL)
        sketch.tank(x, 120, ink=(70, 80, 170), solid=True)
        sketch.tank(x + 9, 108, ink=(195, 195, 225), solid=True)
        sketch.tank(x + 9, 32, ink=(222, 222, 222), width_mm=0.5)
    sketch.read()
    assert len(sketch.match.record().photos[0].tanks) == 8


@pytest.mark.parametrize("shows_through", [False, True])
def test_a_pale_even_patch_is_a_rock_unless_the_back_of_the_sheet_shows_through(shows_through):
    page = np.full((400, 400, 3), 200, np.uint8)
    page[150:230, 140:240] = 160
    layers, flat = Layers(page, None), Flat(page, np.ones(page.shape[:2], bool))
    assert with_solid_rocks(layers, flat, shows_through)[2].any() != shows_through


def test_a_dead_straight_shot_square_to_the_sheet_is_read_to_its_end(sketch):
    sketch.line(*ring(70, 100, 11, 7))
    sketch.read()
    sketch.line((20, 23.5), (20, 125))
    (shot,) = sketch.read().strokes
    assert shot.length_mm == pytest.approx(101.5, abs=2)


def test_a_line_square_to_the_sheet_is_a_shot_unless_it_spans_the_sheet():
    sketch = Sketch(lambda picture: webcam(ImageOps.expand(picture, 60, (90, 60, 40))))
    for at in ARMY:
        sketch.tank(*at)
    sketch.line((12, 0), (12, 140), ink=(200, 90, 90), width_mm=0.3)
    sketch.line((38, 23.5), (38, 125))
    (shot,) = sketch.read().strokes
    assert (*shot.path_mm.mean(axis=0), shot.length_mm) == pytest.approx((38, 74, 101.5), abs=2)


def test_a_new_streak_from_edge_to_edge_is_no_shot():
    sketch = Sketch(lambda picture: webcam(ImageOps.expand(picture, 60, (90, 60, 40))))
    for at in ARMY:
        sketch.tank(*at)
    sketch.line(*ring(70, 100, 11, 7))
    sketch.read()
    sketch.line((30, 0), (30, 140), ink=PENCIL, width_mm=0.3)
    assert not sketch.read().strokes


def test_a_fading_square_shot_from_a_tank_by_one_edge_and_off_the_other_is_no_streak():
    sketch = Sketch(lambda picture: webcam(ImageOps.expand(picture, 60, (90, 60, 40))))
    for x in (20, 45, 70):
        sketch.tank(x, 5, 2.5, solid=True)
        sketch.tank(x, 132)
    sketch.line(*ring(70, 70, 11, 7))
    sketch.read()
    for y in range(8, 140, 4):
        sketch.line((20, y), (20, y + 4), ink=(70 + y // 2,) * 3, width_mm=0.35)
    assert len(sketch.read().strokes) == 1


def test_a_broad_shot_is_one_stroke(sketch):
    sketch.line(*ring(70, 100, 11, 7))
    sketch.read()
    sketch.line((21, 24), (30, 70), (42, 125), ink=BLUE, width_mm=2.4)
    assert len(sketch.read().strokes) == 1


@pytest.mark.parametrize(
    ("older", "dashes", "lengths"),
    [
        ([((10, 36), (60, 40))], [((20, 31), (21, 43)), ((21, 45.5), (21, 50.5))], [5, 12]),
        (
            [],
            [((29 + way * y, 32 + y), (29 + way * (y + 4), 36 + y)) for way in (-1, 1) for y in (-7.5, -2, 3.5)],
            [5.7] * 6,
        ),
        ([], [((20, 26), (23, 30)), ((23, 31.5), (20, 35.5)), ((19, 37.5), (19, 42.5))], [5, 5, 5]),
        ([], [((20, 26), (20, 31)), ((20, 31.85), (20, 36.85)), ((20, 39), (20, 49))], [5.3, 5.3, 10.4]),
    ],
    ids=["a long one over an older line", "two trails that cross", "a corner", "a gap that has all but closed"],
)
def test_each_dash_is_measured_whole_and_apart_from_the_next(sketch, older, dashes, lengths):
    for line in [ring(70, 100, 11, 7), *older]:
        sketch.line(*line)
    sketch.read()
    for dash in dashes:
        sketch.line(*dash)
    assert sorted(dash.length_mm for dash in sketch.read().dashes) == pytest.approx(lengths, abs=0.8)


def test_a_pens_hard_shadow_is_no_ink_and_is_not_missed_when_it_has_gone():
    is_shaded = iter([False, True, False])

    def look(picture):
        pixels = np.array(picture, float)
        pixels[np.abs(np.subtract(*np.indices(pixels.shape[:2])) - 150) < 18] *= 0.38 if next(is_shaded) else 1
        return webcam(Image.fromarray(pixels.astype(np.uint8)))

    sketch = Sketch(look)
    for at in ARMY:
        sketch.tank(*at)
    sketch.line(*ring(25, 110, 11, 7))
    sketch.read()
    assert not sketch.read().strokes
    sketch.line((56, 23.5), (60, 70), (66, 125))
    assert len(sketch.read().strokes) == 1


def test_two_shots_in_line_through_a_tank_are_never_one_sure_shot(sketch):
    for x, _ in ARMY:
        sketch.tank(x, 125, solid=True)
    sketch.tank(24, 70, solid=True)
    sketch.line(*ring(70, 70, 11, 7))
    sketch.read()
    sketch.line((20.3, 23.5), (23.2, 60))
    sketch.line((24.3, 73.5), (27.5, 113))
    sketch.read()
    shots = sketch.match.record().shots
    assert shots
    assert not any(shot.sure and shot.hits for shot in shots)


def test_a_pale_shot_in_a_dim_and_grainy_photo_is_read():
    rng = np.random.default_rng(1)

    def look(picture):
        soft = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.9)), float) * 0.5
        return Image.fromarray((soft + rng.normal(0, 9, (*soft.shape[:2], 1))).clip(0, 255).astype(np.uint8))

    sketch = Sketch(look)
    for at in ARMY:
        sketch.tank(*at, solid=True, ink=PENCIL)
    sketch.line(*ring(25, 110, 11, 7), ink=PENCIL)
    sketch.read()
    sketch.line((56, 23.5), (60, 70), (66, 125), ink=(165, 165, 165))
    (shot,) = sketch.read().strokes
    assert shot.length_mm == pytest.approx(102, abs=6)


def test_a_spirals_holes_are_no_army(sketch):
    for y in range(6, 140, 8):
        sketch.tank(7, y, 2.4, 4, solid=True)
    assert places(sketch.read().circles) == pytest.approx(np.array(ARMY), abs=1)


def test_dots_between_a_tank_and_its_new_circle_are_dashes(sketch):
    for x, _ in ARMY:
        sketch.tank(x, 120, solid=True)
    sketch.read()
    for y in (28, 34, 40, 46):
        sketch.tank(20, y, 0.3, solid=True)
    sketch.tank(20, 54)
    sketch.read()
    ((move,),) = [turn.moves for turn in sketch.match.record().turns]
    assert len(move.dashes_mm) == 4


@pytest.mark.parametrize(
    ("level", "width_mm", "taken_for"),
    [(170, 3.5, "unexplained"), (140, 3.5, "unexplained"), (120, 7, "unseen"), (170, 2.5, "strokes")],
)
def test_a_narrow_shadow_casts_no_doubt_on_a_shot_once_it_has_gone(sketch, level, width_mm, taken_for):
    for x, _ in ARMY:
        sketch.tank(x, 120, solid=True)
    sketch.line(*ring(28, 70, 12, 7))
    sketch.read()
    bare, shadow = sketch.picture.copy(), Sketch(paper=(255, 255, 255))
    shadow.line((-5, 73), (105, 65), ink=(level,) * 3, width_mm=width_mm)
    sketch.picture.paste(ImageChops.multiply(bare, shadow.picture.filter(ImageFilter.GaussianBlur(6))))
    shaded = sketch.read()
    assert getattr(shaded, taken_for)
    sketch.picture.paste(bare)
    sketch.line((56, 23.5), (63, 70), (65, 135))
    assert sketch.read().vanished == shaded.unexplained
    assert [(shot.verdict, shot.sure) for shot in sketch.match.record().shots] == [("missed", True)]


def test_the_long_arms_of_a_cross_are_no_shots():
    sketch = Sketch()
    for x, y in ((20, 20), (50, 60), (80, 25), (20, 120), (50, 115), (80, 120)):
        sketch.tank(x, y, 6, solid=y > 100)
    sketch.read()
    sketch.line((40, 52), (60, 67))
    sketch.line((58, 51), (43, 70))
    assert sketch.read().strokes == ()


@pytest.mark.parametrize("is_redrawn", [False, True])
def test_long_pieces_in_a_row_are_a_shot_that_skipped_unless_the_tank_is_drawn_again(mapped, is_redrawn):
    for top in (23.5, 36.5, 49.5):
        mapped.line((38 + top / 20, top), (38.55 + top / 20, top + 11))
    if is_redrawn:
        mapped.tank(41.3, 66)
    mapped.read()
    (turn,) = mapped.match.record().turns
    assert (turn.shot is None, len(turn.moves)) == (is_redrawn, is_redrawn)


@pytest.mark.parametrize("are_two", [False, True])
def test_a_long_dash_is_a_sure_foul_and_two_that_touch_are_not(mapped, are_two):
    mapped.line((38, 25), (38, 30))
    for dash in [[(38, 32), (38.2, 37.6)], [(37.85, 37.8), (38.1, 43.5)]] if are_two else [[(38, 32), (38.1, 43.5)]]:
        mapped.line(*dash)
    mapped.tank(38, 48.5)
    mapped.read()
    (turn,) = mapped.match.record().turns
    assert (len(turn.moves), any(flag.sure for flag in turn.flags)) == (1, not are_two)


def test_two_dashes_with_only_a_neck_between_them_are_two_and_a_grainy_one_is_one(mapped):
    mapped.line((38, 25), (38, 30.5), width_mm=0.7)
    mapped.line((38.1, 31.3), (38.1, 36.8), width_mm=0.7)
    for top in np.arange(39.5, 45, 0.5):
        mapped.line((38, top), (38, top + 0.4), ink=(190,) * 3 if top == 42 else PENCIL)
    mapped.tank(38, 50)
    assert [dash.length_mm for dash in mapped.read().dashes] == pytest.approx([5.6] * 3, abs=0.7)


@pytest.mark.parametrize(("word", "size_mm"), [("ab", 7), ("so", 11)])
def test_a_word_in_a_dark_pen_does_not_make_the_pale_army_beside_it_show_through(word, size_mm):
    sketch = Sketch()
    for x, y in ARMY:
        sketch.tank(x, y, ink=(170, 170, 170))
        sketch.tank(x, 120, solid=True)
    for x in (35, 65):
        sketch.write(word, x, 30, size_mm)
    sketch.read()
    assert len(sketch.match.record().photos[0].tanks) == 8


def test_a_blot_over_a_known_tank_is_its_scribble_though_it_is_as_large_as_a_rock(sketch):
    for x, y in ((25, 90), (70, 115)):
        sketch.line(*ring(x, y, 11, 7))
    sketch.read()
    sketch.line(*(ring(0, 0, 7.5, 9) * (1, 0.9) + ARMY[1]), solid=True)
    marks = sketch.read()
    assert (marks.rocks, [blot.kind for blot in marks.blots]) == ((), ["scribble"])


def test_specks_that_may_be_tanks_do_not_make_rocks_of_the_real_ones(sketch):
    army = sketch.read().circles
    specks = [Circle(0, ring(10 + 6 * i, 130, 1), np.ones(49), confidence=0.1) for i in range(12)]
    sketch.tank(50, 70)
    pixels = np.array(sketch.picture.resize((400, 560), Image.Resampling.BOX))
    flat = Flat(levelled(pixels), np.ones((560, 400), bool))
    tanks, rocks = bodies_in(segment(flat.image), flat, [*army, *specks])
    assert (len(plain(tanks)), rocks) == (5, [])


def test_a_lumpy_figure_of_a_tanks_size_that_is_drawn_in_play_may_be_a_tank(sketch):
    for x, y in ((25, 90), (70, 115)):
        sketch.line(*ring(x, y, 11, 7))
    sketch.read()
    sketch.line((46, 58), (54, 57), (54.5, 60), (51.5, 61), (52, 64), (46.5, 64), (46, 58))
    marks = sketch.read()
    assert (places(marks.circles), marks.rocks) == (pytest.approx(np.array([(50, 60.5)]), abs=1), ())


@pytest.mark.parametrize(("ink", "is_a_rock"), [(PENCIL, True), ((232, 232, 235), False)], ids=["pencil", "below"])
def test_an_outline_far_fainter_than_any_pencil_blocks_no_shot(sketch, ink, is_a_rock):
    for x, _ in ARMY:
        sketch.tank(x, 120, solid=True)
    sketch.line(*ring(45, 70, 11, 9), ink=ink, width_mm=0.8)
    sketch.read()
    sketch.line((38.3, 23.5), (44, 70), (47, 135))
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["blocked" if is_a_rock else "missed"]


@pytest.mark.parametrize("seed", range(3))
def test_a_shaky_line_from_a_tank_to_a_new_circle_is_a_move_and_too_long(mapped, seed):
    down = np.arange(24.5, 100, 3.5)
    mapped.line(*zip(38 + np.random.default_rng(seed).normal(0, 0.55, len(down)), down, strict=True))
    mapped.tank(38, 102.5)
    mapped.read()
    (turn,) = mapped.match.record().turns
    assert (len(turn.moves), turn.shot, bool(turn.flags)) == (1, None, True)


def test_a_shot_from_a_new_circle_into_an_outline_round_its_target_is_no_move(mapped):
    for top in (25, 32, 39):
        mapped.line((38, top), (38, top + 5))
    mapped.tank(38, 50)
    mapped.line((38.8, 53.4), (56, 120))
    mapped.line(*(ring(0, 0, 1, 11) * np.resize([12, 9.5], 12)[:, None] + (56, 118)))
    assert max((stroke.length_mm for stroke in mapped.read().strokes), default=0) > 55


@pytest.mark.parametrize(("ink", "stop"), [(BLUE, (38, 108)), (PENCIL, (37.7, 93))])
def test_a_second_try_along_a_shot_that_fell_short_is_not_turned_round(mapped, ink, stop):
    for start, end in (((38, 23), stop), ((20, 117), (8, 40)), ((38, 23), (38, 127))):
        for gone, piece in zip(np.linspace(0, 1, 39), pairwise(np.linspace(start, end, 40)), strict=True):
            paled = tuple(round(level + (250 - level) * 0.4 * gone**3) for level in ink)
            mapped.line(*piece, ink=paled, width_mm=0.7 - 0.4 * gone**2)
        mapped.read()
    first, _, again = mapped.match.record().shots
    assert (again.shooter, again.verdict) == (first.shooter, "destroyed")


@pytest.mark.parametrize(("sway_mm", "wave_mm"), [(1.5, 30), (1.0, 24), (0.8, 19)])
def test_a_shot_that_wavers_as_a_finger_draws_it_goes_through_a_filled_tank(sway_mm, wave_mm):
    sketch, down = Sketch(), np.arange(17, 130, 0.5)
    for x in (20, 38, 56, 74):
        sketch.tank(x, 14)
        sketch.tank(x, 118, solid=True)
    sketch.line(*ring(85, 60, 8, 7))
    sketch.read()
    sketch.line(*zip(38 + sway_mm * np.sin((down - 118) * 2 * np.pi / wave_mm), down, strict=True))
    sketch.read()
    assert [(shot.shooter, shot.verdict) for shot in sketch.match.record().shots] == [("O2", "destroyed")]
