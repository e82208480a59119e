from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.model.curves import rotated
from referee.model.doubts import Why
from referee.model.house_rules import HouseRules
from referee.model.shapes import Scale, Stroke, StrokeEnd
from referee.replay import replay
from referee.rules.contact import tank_contact
from tests.shapes import (
    GRAZE,
    PAGE,
    WIDE,
    circle,
    cross,
    filled_fires,
    game,
    open_fires,
    opposed,
    readings,
    rock,
    scribble,
    smoke,
    states,
    stroke,
    trail,
    whys,
)


def shot(mark, *more, rules=None):
    return game(opposed(*more), [mark], rules=rules).shots[0]


@pytest.mark.parametrize(
    ("aside", "verdict", "margin"),
    [
        (0, "destroyed", 2.6),
        (2.3, "destroyed", 0.3),
        (3.0, "disabled", 0.2),
        (3.6, "missed", 0.4),
        (-3.6, "missed", 0.4),
    ],
)
def test_verdict_and_margin(aside, verdict, margin):
    called = shot(open_fires(aside))
    assert (called.shooter, called.verdict, called.sure) == ("O1", verdict, True)
    assert called.margin_mm == pytest.approx(margin, abs=0.01)


def test_a_hairline_is_unsure_and_names_the_runner_up():
    called = shot(open_fires(3.22))
    assert (called.verdict, called.sure, called.runner_up, called.needs_look) == ("missed", False, "disabled", True)
    assert whys(called) == [Why.HAIRLINE]


def test_a_sliver_that_shows_is_never_sure():
    called = shot(open_fires(2.75))
    assert (called.verdict, called.sure, called.runner_up) == ("disabled", False, "destroyed")


def test_a_rock_blocks_whether_or_not_a_tank_lies_behind():
    assert shot(open_fires(), rock(50, 150)).verdict == "blocked"
    assert shot(open_fires(WIDE), rock(52.2, 150)).verdict == "blocked"


def test_doubt_between_blocked_and_missed_needs_no_human():
    called = shot(open_fires(WIDE), rock(51.81, 150))
    assert (called.sure, called.needs_look) == (False, False)


def test_a_stroke_acts_on_friend_and_foe_up_to_the_first_rock():
    called = shot(open_fires(), circle(53, 80), circle(50, 200, "filled"), rock(50, 230))
    assert [(hit.tank[0], hit.result) for hit in called.hits] == [("O", "disabled"), ("F", "destroyed")]
    assert called.verdict == "destroyed"


@pytest.mark.parametrize(("ends_at", "verdict"), [(255, "missed"), (258.5, "disabled"), (261.5, "destroyed")])
def test_a_stroke_that_ends_inside_destroys_only_past_the_centre(ends_at, verdict):
    called = shot(stroke((50, 33), (50, ends_at)))
    assert (called.verdict, called.sure) == (verdict, True)


@pytest.mark.parametrize(
    "tail", [StrokeEnd(overrun_mm=10), StrokeEnd(cut_off=True), StrokeEnd(error_mm=2), StrokeEnd(faded_mm=10)]
)
def test_a_tail_that_might_reach_is_unsure(tail):
    called = shot(stroke((50, 33), (50, 253), ends=(StrokeEnd(), tail)))
    assert (called.verdict, called.sure) == ("missed", False)


@pytest.mark.parametrize(("overrun_mm", "is_sure"), [(10, True), (30, False)])
def test_a_tail_that_is_lost_along_an_older_line_may_go_on_beyond_it(overrun_mm, is_sure):
    called = shot(stroke((50, 33), (50, 180), ends=(StrokeEnd(), StrokeEnd(overrun_mm=overrun_mm))))
    assert (called.verdict, called.sure) == ("missed", is_sure)


def test_a_line_that_is_lost_at_the_edge_of_a_solid_tank_has_probably_touched_it():
    lost, plain = (shot(stroke((50, 33), (50, 256.8), ends=(StrokeEnd(), StrokeEnd(0.5, mm)))) for mm in (6, 0))
    assert (lost.verdict, lost.sure, plain.verdict) == ("disabled", False, "missed")


def test_a_line_that_is_lost_only_on_a_tanks_rim_has_not_skipped_it():
    line = open_fires()
    on_the_rim = abs(abs(line.path_mm[:, 1] - 260) - 3) < 0.35
    call = shot(replace(line, inked=~on_the_rim))
    assert (call.verdict, call.sure) == ("destroyed", True)


def test_a_short_skip_counts_as_ink_but_is_unsure():
    short, long = (shot(open_fires(3.1, skip=(260 - half, 260 + half))) for half in (1.4, 4))
    assert (short.verdict, short.sure, long.verdict, long.sure) == ("disabled", False, "missed", False)


def test_a_mark_under_3_mm_is_no_shot():
    assert not game(opposed(), [stroke((50, 33), (50, 35.5))]).shots


def test_a_stroke_traced_backwards_still_finds_its_shooter():
    assert shot(open_fires().reversed()).shooter == "O1"


def test_wrecks_and_vacated_circles_stop_nothing():
    behind = circle(50, 278, "filled")
    wrecked = game(
        opposed(behind), [stroke((50, 33), (50, 268)), scribble(50, 260)], [filled_fires(WIDE)], [open_fires()]
    )
    vacated = game(opposed(behind), trail(50, 260, way=(1, 0), style="filled"), [open_fires()])
    assert [len(record.shots[-1].hits) for record in (wrecked, vacated)] == [1, 1]


def test_a_second_graze_leaves_a_tank_disabled():
    photos = opposed(), [open_fires(GRAZE)], [filled_fires(WIDE)], [open_fires(-GRAZE)]
    assert states(game(*photos))["F1"] == "disabled"
    assert states(game(*photos, rules=HouseRules(second_graze_destroys=True)))["F1"] == "destroyed"


@given(st.floats(0, 2 * np.pi), st.floats(0.7, 1.6), st.floats(0.1, 0.5))
def test_a_stroke_swept_across_a_tank_passes_through_every_verdict_in_order(angle, stretch, half_width):
    tank = circle(0, 0)
    tank = replace(tank, points_mm=rotated(tank.points_mm * (stretch, 1), angle))
    line = stroke((0, -12), (0, 12))
    line = replace(line, half_widths_mm=np.full(len(line.path_mm), half_width))
    swept = (replace(line, path_mm=line.path_mm + np.array([x, 0])) for x in np.arange(-6, 6, 0.2))
    results = [result for result, _ in groupby(tank_contact(line, tank, HouseRules()).result for line in swept)]
    assert results == ["missed", "disabled", "destroyed", "disabled", "missed"]


@given(st.floats(-5, 5), st.floats(40, 70), st.floats(0, 2 * np.pi), st.booleans())
def test_turning_or_mirroring_the_page_changes_no_verdict(aside, rock_x, angle, mirrored):
    def moved(mark):
        field = "path_mm" if isinstance(mark, Stroke) else "points_mm"
        return replace(mark, **{field: rotated((getattr(mark, field) - 140) * (-1 if mirrored else 1, 1), angle) + 140})

    photos = opposed(rock(rock_x, 150)), [open_fires(aside)]
    plain, turned = game(*photos).shots[0], game(*([moved(mark) for mark in marks] for marks in photos)).shots[0]
    assert turned.margin_mm == pytest.approx(plain.margin_mm, abs=0.005)
    assert turned.verdict == plain.verdict or plain.margin_mm < 0.005


def test_a_shot_through_a_circle_that_was_not_counted_is_unsure():
    crossed_out = [circle(62, 150), cross(62, 150)]
    through, past = (game(opposed(*crossed_out), [open_fires(aside)]).shots[0] for aside in (WIDE, 2 * WIDE))
    assert (through.verdict, through.sure, past.sure) == ("missed", False, True)
    assert "may be a tank" in through.reason


def test_a_doubtful_stretch_of_edge_just_behind_the_nearest_point_makes_a_miss_unsure():
    tank, line = circle(0, 0), stroke((3.6, -12), (3.6, 12))
    behind = np.abs(tank.points_mm[:, 1] - 1.2) < 0.3
    blurred = replace(tank, errors_mm=np.where(behind, 0.3, tank.errors_mm))
    clean, doubtful = (tank_contact(line, outline, HouseRules()) for outline in (tank, blurred))
    assert (clean.result, doubtful.result) == ("missed", "missed")
    assert (clean.nearest.plausible, doubtful.nearest.plausible) == (False, True)


def test_a_stroke_that_begins_behind_its_tank_may_have_come_from_further_back():
    called = shot(stroke((53.1, 25), (62, 285)))
    assert (called.shooter, called.verdict, called.sure) == ("O1", "missed", False)
    assert Why.FROM_FURTHER_BACK in whys(called)


@pytest.mark.parametrize(
    ("y", "style", "skip", "sure"),
    [(41, "open", (40, 42), False), (41, "open", None, True), (41, "filled", None, True), (60, "open", None, True)],
)
def test_a_friend_run_through_at_point_blank_may_have_fired_unless_the_line_shows_inside_it(y, style, skip, sure):
    called = shot(stroke((50, 33), (50, 200), skip=skip), circle(50, y, style))
    assert (called.verdict, called.sure) == ("destroyed", sure)
    assert (Why.OTHER_SHOOTER in whys(called)) is not sure


@pytest.mark.parametrize(("faded_mm", "sure"), [(0, True), (45, False)])
def test_a_vague_tail_well_beyond_a_tank_leaves_the_hit_sure_unless_it_may_be_noise(faded_mm, sure):
    called = shot(stroke((50, 33), (50, 271), ends=(StrokeEnd(), StrokeEnd(3.0, faded_mm=faded_mm))))
    assert (called.verdict, called.sure) == ("destroyed", sure)


@pytest.mark.parametrize(("comrade_x", "sure"), [(56.3, True), (55.2, False)])
def test_a_stroke_from_one_tanks_rim_is_its_own_unless_a_comrade_is_nearly_as_close(comrade_x, sure):
    called = shot(stroke((52, 32.2), (52, 200)), circle(comrade_x, 31))
    assert (called.shooter, Why.OTHER_SHOOTER not in whys(called)) == ("O1", sure)


def test_a_tank_that_has_just_come_is_not_grazed_by_its_own_shot():
    turn = [*trail(50, 30, (5, 5), way=(1, 0)), stroke((74.8, 30), (74.8, 200))]
    (called,) = game(opposed(circle(75, 14, "filled")), turn).shots
    assert (called.shooter, called.sure) == ("O1", True)


@pytest.mark.parametrize(
    ("start", "behind", "sure"),
    [((52.8, 30), (53, 14), False), ((52.8, 30), (80, 14), True), ((50, 33), (50, 14), True)],
)
def test_a_stroke_from_a_rim_with_another_tank_in_line_behind_may_be_a_graze(start, behind, sure):
    called = shot(stroke(start, (start[0], 200)), circle(*behind, "filled"))
    assert (called.verdict, called.sure) == ("missed", sure)
    assert (Why.FROM_FURTHER_BACK in whys(called)) is not sure


@pytest.mark.parametrize(
    ("mark", "why"), [(stroke((100, 90), (100, 180), fade=0), Why.TWO_LINES), (circle(150, 70), Why.HARD_TO_READ)]
)
def test_a_plain_mark_that_the_story_leaves_over_makes_its_photos_shot_unsure(mark, why):
    (called,) = game(opposed(), [open_fires(), mark]).shots
    assert (called.verdict, whys(called)) == ("destroyed", [why])


def test_a_likely_new_circle_on_the_line_that_the_story_cannot_place_may_be_a_tank():
    (called,) = game(opposed(), [open_fires(), replace(circle(50, 150, "filled"), confidence=0.7)]).shots
    assert whys(called) == [Why.UNCOUNTED_CIRCLE]


def test_a_doubt_about_who_fired_leaves_the_tank_behind_the_rock_in_none():
    record = game(opposed(circle(50, 41), rock(50, 150)), [open_fires(skip=(40, 42))])
    assert whys(record.shots[0]) == [Why.OTHER_SHOOTER]
    assert all(tank.sure for tank in record.photos[-1].tanks if tank.style == "filled")


def test_a_stroke_that_seems_to_start_inside_a_rock_keeps_its_doubts():
    (called,) = game(opposed(rock(120, 150)), [stroke((120, 150), (60, 250))]).shots
    assert (called.verdict, called.sure, whys(called)) == ("blocked", False, [Why.NO_SHOOTER])


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_stroke_from_a_rim_may_have_come_a_long_way_under_older_ink(is_hidden):
    smoking = [smoke(45, y) for y in range(40, 55, 3)] * is_hidden
    armies = [circle(50, 60), circle(53, 28), circle(150, 260, "filled"), circle(100, 260, "filled")]
    (called,) = game(armies, [stroke((52.8, 60), (52.8, 200)), *smoking]).shots
    assert (Why.FROM_FURTHER_BACK in whys(called)) is is_hidden


@pytest.mark.parametrize(("stretch", "scale_error", "sure"), [(1.7, 0.25, False), (1.7, 0.01, True), (1.1, 0.25, True)])
def test_no_call_is_sure_on_a_sheet_of_an_odd_shape_whose_tanks_are_all_stretched(stretch, scale_error, sure):
    tanks = [replace(t, points_mm=t.centre_mm + (t.points_mm - t.centre_mm) * (stretch, 1)) for t in opposed()]
    page = replace(PAGE, scale=Scale("paper", scale_error))
    (called,) = replay([replace(photo, page=page) for photo in readings(tanks, [open_fires()])]).shots
    assert (called.verdict, called.sure, "stretched" in called.reason) == ("destroyed", sure, not sure)


def test_a_shot_at_a_tank_that_left_without_being_drawn_again_is_unsure():
    left, not_drawn = (trail(50, 260, way=(1, 0), style="filled", redrawn=redrawn) for redrawn in (True, False))
    calls = [game(opposed(), move, [open_fires()]).shots[0] for move in (left, not_drawn)]
    assert [(called.verdict, called.sure) for called in calls] == [("missed", True), ("missed", False)]


def test_a_shot_through_a_ring_that_the_map_missed_is_unsure():
    through, past = (shot(open_fires(WIDE, unmapped=(circle(x, 150),))) for x in (62, 70))
    assert (through.verdict, through.sure, past.sure) == ("missed", False, True)


def test_a_hit_beyond_a_long_break_is_unsure():
    skipping, broken = (shot(open_fires(skip=(150, 150 + gap))) for gap in (2.5, 12))
    assert (skipping.sure, broken.verdict, broken.sure) == (True, "destroyed", False)


def test_a_faint_scrap_between_two_tanks_of_a_map_is_no_move():
    *dashes, neighbour = trail(50, 30, (4, 4), way=(1, 0))
    counts = [
        len(game(opposed(neighbour, *(replace(dash, confidence=chance) for dash in dashes))).photos[0].tanks)
        for chance in (0.6, 0.95)
    ]
    assert counts == [5, 4]


def test_a_tank_destroyed_by_a_doubtful_shot_may_still_be_hit():
    later = [filled_fires(WIDE)], [open_fires()]
    calls = [game(opposed(), [open_fires(skip=skip)], *later).shots[-1] for skip in (None, (150, 162))]
    assert [(called.verdict, called.sure) for called in calls] == [("missed", True), ("missed", False)]


def test_long_lines_between_an_open_and_a_filled_circle_do_not_make_them_one_tank():
    assert len(game(opposed(*trail(50, 30, (12, 20), style="filled"))).photos[0].tanks) == 5


@pytest.mark.parametrize(("aside", "is_sure"), [(3.4, False), (6, True)])
def test_a_tail_that_is_lost_in_older_ink_may_swerve_a_little(aside, is_sure):
    called = shot(stroke((50, 33), (50 + aside, 60), (50 + aside, 245), ends=(StrokeEnd(), StrokeEnd(overrun_mm=30))))
    assert (called.verdict, called.sure) == ("missed", is_sure)


@pytest.mark.parametrize(("confidence", "sure"), [(0.3, False), (0.8, True)])
def test_a_line_that_the_network_hardly_sees_is_no_sure_shot(confidence, sure):
    called = shot(stroke((50, 33), (80, 120), confidence=confidence))
    assert (called.verdict, called.sure) == ("missed", sure)


@pytest.mark.parametrize(("unseen_mm", "verdict"), [(0, "disabled"), (6, "missed")])
def test_a_line_that_plainly_shows_until_it_meets_a_solid_tank_has_touched_it(unseen_mm, verdict):
    tail = StrokeEnd(error_mm=3, overrun_mm=6, unseen_mm=unseen_mm)
    call = shot(stroke((50, 33), (50, 256.7), ends=(StrokeEnd(), tail)))
    assert (call.verdict, call.sure) == (verdict, False)
