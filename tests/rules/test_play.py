import pytest

from referee.model.house_rules import HouseRules
from referee.model.record import Correction
from tests.shapes import (
    GRAZE,
    HAIRLINE_GRAZE,
    HAIRLINE_MISS,
    THROUGH,
    WIDE,
    circle,
    cross,
    filled_fires,
    flags,
    game,
    open_fires,
    opposed,
    rock,
    scribble,
    smoke,
    states,
    stroke,
    trail,
)


def order(record):
    return [(turn.number, turn.side) for turn in record.turns]


def f1_moves():
    return trail(50, 260, way=(1, 0), style="filled")


def test_a_photo_may_hold_nothing_part_of_a_turn_or_two_turns():
    record = game(opposed(), [], trail(150, 30), [open_fires(WIDE)], [open_fires(-WIDE), filled_fires(WIDE)])
    assert (order(record), flags(record)) == ([(1, "open"), (1, "open"), (2, "filled"), (3, "open")], [])
    assert record.next_side == "filled"


def test_the_next_sides_mark_ends_a_turn_with_no_shot():
    assert order(game(opposed(), trail(50, 30), [filled_fires(WIDE)])) == [(1, "open"), (2, "filled")]


def test_within_a_photo_a_tank_fires_before_it_is_destroyed():
    record = game(opposed(), [open_fires(), stroke((53, 259), (90, 100)), scribble(50, 260)])
    assert (order(record), flags(record)) == ([(1, "filled"), (2, "open")], [])


@pytest.mark.parametrize("step", [1, -1])
def test_of_a_sides_two_shots_in_a_photo_the_kill_comes_after_its_victims_own(step):
    shots = [open_fires(), open_fires(WIDE, x=150)][::step]
    record = game(opposed(), [filled_fires(-WIDE)], [*shots, stroke((53, 259), (90, 100))])
    assert ([shot.verdict for shot in record.shots], flags(record)) == (["missed"] * 3 + ["destroyed"], [])


@pytest.mark.parametrize(
    "photos",
    [
        ([open_fires(WIDE)], [open_fires(-WIDE)]),
        ([open_fires(WIDE)], trail(150, 30)),
        ([open_fires(WIDE), *trail(50, 30, way=(1, 0))],),
    ],
)
def test_out_of_turn(photos):
    assert flags(game(opposed(), *photos)) == ["out_of_turn"]


@pytest.mark.parametrize(("then", "expected"), [((5, 5), []), ((5, 5, 5), ["too_many_dashes"])])
def test_a_tank_that_is_drawn_twice_in_a_photo_need_not_have_moved_after_a_comrades_shot(then, expected):
    record = game(opposed(), [*trail(150, 30), *trail(150, 59, then), open_fires(WIDE)])
    assert (order(record), flags(record)) == ([(1, "open")], expected)


@pytest.mark.parametrize(
    ("aside", "then", "state", "expected"),
    [
        (HAIRLINE_MISS, [smoke(50, 260)], "disabled", []),
        (HAIRLINE_GRAZE, f1_moves(), "alive", []),
        (2.62, [scribble(50, 260)], "destroyed", []),
        (2.62, [cross(50, 260)], "destroyed", []),
        (4.5, [scribble(50, 260)], "destroyed", ["played_differently"]),
        (0, [smoke(50, 260)], "disabled", ["played_differently"]),
        (0, f1_moves(), "alive", ["played_differently"]),
        (GRAZE, f1_moves(), "disabled", ["disabled_tank_moved"]),
        (HAIRLINE_GRAZE, [smoke(50, 260), *f1_moves()], "disabled", ["disabled_tank_moved"]),
        (0, [scribble(50, 260), filled_fires(WIDE, x=50)], "destroyed", ["bad_origin"]),
    ],
)
def test_the_state_follows_the_players_but_the_verdict_does_not(aside, then, state, expected):
    alone, record = game(opposed(), [open_fires(aside)]), game(opposed(), [open_fires(aside)], then)
    assert (states(record)["F1"], flags(record)) == (state, expected)
    assert record.shots[0] == alone.shots[0]


def test_the_last_side_wins_and_a_game_can_reopen():
    photos = [circle(50, 30), circle(50, 260, "filled")], [open_fires(2.58)]
    outcome = game(*photos).outcome
    assert (outcome.winner, outcome.reason, outcome.sure) == ("open", "last_side", False)
    assert game(*photos, [filled_fires(WIDE, x=50)]).outcome is None


@pytest.mark.parametrize(("radius", "drawn"), [(8, True), (2.5, False)])
def test_disabled_tanks_with_no_line_between_them_draw(radius, drawn):
    there, back = stroke((50, 33), (70, 145), (53, 230), (53, 280)), stroke((50, 257), (30, 145), (47, 60), (47, 10))
    outcome = game([circle(50, 30), circle(50, 260, "filled"), rock(50, 145, radius)], [there], [back]).outcome
    assert (outcome and (outcome.winner, outcome.reason)) == ((None, "stalemate") if drawn else None)


def test_a_position_is_worked_out_from_a_page_where_play_has_begun():
    page = opposed(
        *trail(50, 30), cross(50, 30), *trail(150, 260, way=(0, -1), style="filled"), scribble(50, 260), smoke(150, 30)
    )
    record = game(page)
    assert [(tank.at_mm, tank.state) for tank in record.photos[0].tanks] == [
        ((50, 59), "alive"),
        ((150, 30), "disabled"),
        ((50, 260), "destroyed"),
        ((150, 231), "alive"),
    ]
    assert record.final_sheet_only


def test_the_map_may_take_two_photos():
    record = game(opposed()[:2], opposed(rock(100, 150))[2:], [open_fires()])
    assert (len(record.rocks), record.shots[0].verdict) == (1, "destroyed")


@pytest.mark.parametrize(
    ("colours", "ids"),
    [(((0.1, 0.2, 0.6), (0.7, 0.2, 0.2)), {"blue", "red"}), (((0.1, 0.1, 0.1), (0.3, 0.3, 0.3)), {"top", "bottom"})],
)
def test_sides_that_draw_alike_are_told_by_colour_and_then_by_end(colours, ids):
    page = [circle(x, y, colour=colour) for y, colour in zip((30, 260), colours, strict=True) for x in (50, 100, 150)]
    assert {side.id for side in game(page).sides} == ids


def test_a_sheet_with_one_side_has_no_turns():
    assert not game([circle(50, 30), circle(70, 30)], [open_fires()]).turns


def test_overruling_a_call_works_the_later_turns_out_again():
    photos = opposed(), [open_fires(GRAZE)], f1_moves()
    record = game(*photos, corrections=[Correction(photo="photo1", kind="verdict", at_px=(530, 1500), value="missed")])
    assert (record.shots[0].verdict, record.shots[0].decided_by, record.unmatched_corrections) == (
        "missed",
        "person",
        [],
    )
    assert (flags(game(*photos)), flags(record), states(record)["F1"]) == (["disabled_tank_moved"], [], "alive")


def test_a_person_can_dismiss_a_flag_and_fix_the_map():
    corrections = [
        Correction(photo="photo1", kind="flag", at_px=(500, 400), value="long_dash"),
        Correction(photo="photo0", kind="tank", at_px=(1000, 2600), value="filled"),
        Correction(photo="photo0", kind="tank", at_px=(1500, 300), value="none"),
    ]
    record = game(opposed(), trail(50, 30, (12,)), corrections=corrections)
    assert (flags(record), len(record.turns[0].dismissed_flags), list(states(record))) == (
        [],
        1,
        ["O1", "F1", "F2", "F3"],
    )


def test_a_correction_that_matches_nothing_is_reported():
    stray = Correction(photo="photo1", kind="verdict", at_px=(1500, 1500), value="missed")
    assert game(opposed(), [open_fires()], corrections=[stray]).unmatched_corrections == [stray]


def test_a_house_rule_changes_the_ruling_and_is_kept_in_the_record():
    rules = HouseRules(any_touch_destroys=True)
    record = game(opposed(), [open_fires(GRAZE)], rules=rules)
    assert (record.shots[0].verdict, record.house_rules) == ("destroyed", rules)


def test_a_scribble_that_may_answer_an_unsure_kill_or_a_new_hit_does_not_make_that_hit_a_sure_miss():
    narrow_kill, wide = [open_fires(GRAZE - 0.42)], [filled_fires(WIDE)]
    record = game(opposed(), narrow_kill, wide, [open_fires(THROUGH), scribble(50, 260)])
    assert [(shot.verdict, shot.sure) for shot in record.shots[::2]] == [("destroyed", False), ("missed", False)]
    assert states(record)["F1"] == "destroyed"


def test_a_scribble_that_comes_with_a_new_hit_does_not_make_that_hit_a_sure_miss():
    near_miss, wide = [open_fires(HAIRLINE_MISS)], [filled_fires(WIDE)]
    record = game(opposed(), near_miss, wide, [open_fires(THROUGH), scribble(50, 260)])
    assert [shot.verdict for shot in record.shots] == ["missed", "missed", "destroyed"]
    assert states(record)["F1"] == "destroyed"
    assert not flags(record)
