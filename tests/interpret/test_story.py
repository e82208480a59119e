"""The likeliest whole story: of a finished sheet, and of a game whose later photos mend an earlier one."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from referee.interpret.solver import Puzzle, TooTangled
from referee.model.curves import heading
from referee.model.doubts import Why
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.shapes import StrokeEnd
from referee.replay import replay
from referee.report.account import story
from referee.report.summary import summary_of
from tests.shapes import (
    THROUGH,
    WIDE,
    circle,
    cross,
    filled_fires,
    five_a_side,
    flags,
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


def places(record, photo=-1):
    return {tank.id: tank.at_mm for tank in record.photos[photo].tanks}


def resized(mark, factor):
    return replace(mark, points_mm=mark.centre_mm + (mark.points_mm - mark.centre_mm) * factor)


def test_a_game_ruled_again_under_other_house_rules_gets_their_call():
    seen = readings(opposed(), [open_fires(THROUGH)])
    assert [shot.verdict for shot in replay(seen).shots] == ["destroyed"]
    lenient = HouseRules(sliver_mm=6, turn_order=["open", "filled"])  # programs give a list
    assert [shot.verdict for shot in replay(seen, (), lenient).shots] == ["disabled"]


def test_a_circle_whose_trail_is_mostly_lost_makes_no_extra_tank():
    *_, dash, arrived = trail(50, 30)
    record = game(opposed(dash, arrived, filled_fires(WIDE)))
    assert (places(record)["O1"], len(places(record))) == ((50, 59), 4)


def test_a_ruled_shot_that_is_followed_to_the_middle_of_a_large_filled_tank_is_surely_its():
    tanks = [resized(circle(x, y, style), 1.8) for x in (50, 150) for y, style in ((30, "open"), (260, "filled"))]
    (shot,) = game(tanks, [stroke((150, 260), (110, 90), fade=0.0)]).shots
    assert (shot.shooter, shot.sure) == ("F2", True)


def test_a_tank_may_retreat_on_a_finished_sheet():
    marks = trail(50, 30, (5,) * 5) + trail(50, 73, way=(0.8, -0.6))
    assert places(game(opposed(*marks)))["O1"] == pytest.approx((73.2, 55.6))


def test_a_large_blot_that_was_shot_through_is_a_wreck_of_the_tank_whose_trail_leads_there():
    *dashes, blot = trail(50, 30, style="filled")
    record = game(opposed(*dashes, resized(blot, 1.5), stroke((150, 257), (40, 39))))
    assert (states(record)["O1"], all(tank.sure for tank in record.photos[0].tanks)) == ("destroyed", True)


def test_a_blot_that_may_or_may_not_be_a_wreck_is_doubted_and_listed_to_check():
    *dashes, blot = trail(50, 260, way=(0, -1), style="filled")
    record = game(opposed(*dashes, resized(blot, 1.08), stroke((150, 33), (42, 247))))
    assert [tank.id for tank in record.photos[0].tanks if not tank.sure] == ["F1"]
    assert [check.kind for check in summary_of(record).checks] == ["sheet"]


def test_a_stroke_clean_through_an_unmarked_tank_is_a_probable_kill():
    record = game(opposed(open_fires(), open_fires(x=150), scribble(50, 260)))
    assert (record.outcome.winner, record.outcome.sure) == ("open", False)
    assert [whys(tank) for tank in record.photos[0].tanks if not tank.sure] == [[Why.UNMARKED_HIT]]
    told = "\n".join(story(record))
    assert "Open probably wins" in told
    assert "A line goes right through Filled's tank 2, but nobody scribbled it out." in told


def test_the_last_shot_may_kill_two_tanks_that_had_moved():
    arrived = trail(20, 260, way=(0.8, -0.6), style="filled") + trail(
        69, 260, (5,) * 5, way=(-0.6, -0.8), style="filled"
    )
    homes = [circle(x, 30) for x in (43.2, 100, 150)] + [circle(x, 260, "filled") for x in (20, 69, 150)]
    (photo,) = game([*homes, *arrived, stroke((43.2, 33), (43.2, 285))]).photos
    assert [(tank.state, whys(tank)) for tank in photo.tanks if not tank.sure] == [
        ("destroyed", [Why.UNMARKED_HIT])
    ] * 2


def test_a_stroke_that_a_rock_stopped_kills_nothing_on_a_finished_sheet():
    assert states(game(opposed(open_fires(), rock(50, 150))))["F1"] == "alive"


def test_unequal_armies_are_pointed_out_and_the_house_can_give_their_size():
    page = opposed(circle(100, 30), open_fires(WIDE))
    record, told = game(page), game(page, rules=HouseRules(tanks=2))
    assert (whys(record), all(tank.sure for tank in record.photos[0].tanks)) == ([Why.UNEQUAL_ARMIES], False)
    assert "Open 3, Filled 2" in record.notes[0]
    assert (len(places(told)), told.doubts) == (4, [])


def test_a_few_circles_of_an_odd_colour_on_a_played_sheet_are_no_third_side():
    odd = (0.1, 0.18, 0.4)
    rows = [circle(x, y, style) for y, style in ((30, "open"), (260, "filled")) for x in range(30, 200, 20)]
    moves = [mark for x in (30, 50, 70, 90) for mark in trail(x, 30)]
    page = [*rows, *(replace(m, colour=odd) if hasattr(m, "style") else m for m in moves)]
    assert [side.id for side in game(page).sides] == ["open", "filled"]


def test_a_faint_circle_on_the_map_is_a_tank_once_it_fires():
    page = opposed(replace(circle(100, 30), confidence=0.2))
    assert len(places(game(page))) == 4
    record = game(page, [open_fires(WIDE, x=100)])
    assert (places(record, 0)["O3"], record.shots[0].shooter, flags(record)) == ((100, 30), "O3", [])


def test_a_move_whose_dashes_were_lost_is_mended_when_the_tank_fires_from_there():
    *_, arrived = trail(50, 30, (5,) * 5)
    photos = opposed(), [filled_fires(-WIDE)], [arrived], [filled_fires(WIDE)], [stroke((50, 76), (90, 280))]
    assert places(game(*photos[:3]))["O1"] == (50, 30)
    record = game(*photos)
    assert (places(record, 2)["O1"], record.shots[-1].shooter, flags(record)) == ((50, 73), "O1", [])


def test_a_scribble_on_a_tank_that_no_shot_came_near_and_that_moves_on_was_misread():
    record = game(opposed(), [open_fires(WIDE), scribble(150, 260)], trail(150, 260, way=(0, -1), style="filled"))
    assert (states(record)["F2"], flags(record)) == ("alive", [])


def test_nobody_is_accused_of_firing_twice_across_a_refused_photo():
    photos = readings(opposed(), [open_fires(WIDE)], [], [open_fires(-WIDE)])
    assert flags(replay(photos)) == ["out_of_turn"]
    photos[2] = replace(photos[2], page=None, problem="Blurred.")
    assert flags(replay(photos)) == []


def test_a_stroke_seen_in_two_pieces_is_one_shot():
    record = game(opposed(), [stroke((50, 33), (50, 150)), stroke((50, 152), (50, 285), fade=0.3)])
    assert ([shot.verdict for shot in record.shots], flags(record)) == (["destroyed"], [])


def test_a_stroke_that_runs_back_through_its_tank_starts_there():
    (shot,) = game(opposed(), [stroke((50, 18), (50, 285))]).shots
    assert (shot.shooter, [hit.tank for hit in shot.hits]) == ("O1", ["F1"])


def test_a_stroke_that_runs_far_back_behind_its_tank_is_an_unsure_shot_of_that_tank():
    (shot,) = game(opposed(), [stroke((50, 3), (50, 60), (52, 150), (60, 240), fade=0)]).shots
    assert (shot.shooter, shot.verdict, shot.sure) == ("O1", "missed", False)


def test_a_shot_that_grazes_a_comrade_who_has_just_moved_is_not_cut_in_two_there():
    tanks = [circle(50, 30), circle(71, 85), circle(100, 260, "filled"), circle(150, 260, "filled")]
    record = game(tanks, [*trail(71, 85, (3.5,), 4.5, (-1, 0)), stroke((50, 33), (49.7, 85), (46, 200))])
    assert [(shot.shooter, shot.verdict) for shot in record.shots] == [("O1", "disabled")]


@pytest.mark.parametrize("has_one_behind", [False, True])
def test_stray_ink_behind_a_shooter_matters_only_if_another_tank_stands_that_way(has_one_behind):
    tanks = [circle(x, 60) for x in (30, 65, 100, 135)] + [circle(70, 12) if has_one_behind else circle(170, 60)]
    tanks += [circle(x, 265, "filled") for x in range(30, 171, 35)]
    first, second = readings(tanks, [stroke((65, 63), (80, 285))])
    second = replace(second, marks=replace(second.marks, unexplained=(shapely.box(60, 25, 61, 45),)))
    (shot,) = replay([first, second]).shots
    assert (Why.FROM_FURTHER_BACK in whys(shot)) == has_one_behind


def test_a_ruled_line_is_no_shot():
    ruled = stroke((100, 0), (100, 297), fade=0, ends=(StrokeEnd(cut_off=True), StrokeEnd(cut_off=True)))
    assert len(game(opposed(), [open_fires(WIDE), ruled]).shots) == 1


@pytest.mark.parametrize(("more", "sure"), [([], False), ([rock(62, 100)], True)])
def test_a_stroke_whose_ink_goes_on_is_unsure_unless_a_rock_stopped_it(more, sure):
    fired = stroke((50, 33), (62, 60), (62, 200), ends=(StrokeEnd(), StrokeEnd(ink_goes_on=True)))
    assert game(opposed(*more), [fired]).shots[0].sure is sure


@pytest.mark.parametrize(("x", "expected"), [(62, [Why.UNEXPLAINED_INK]), (80, [])])
def test_unexplained_ink_makes_the_calls_that_meet_it_unsure(x, expected):
    photos = readings(opposed(), [open_fires(WIDE)])
    photos[0] = replace(photos[0], marks=replace(photos[0].marks, unexplained=(shapely.Point(x, 150).buffer(3),)))
    assert whys(replay(photos).shots[0]) == expected


@pytest.mark.parametrize(("size_mm", "sure"), [((6, 5), False), ((30, 20), True), ((9, 1), True)])
def test_ink_that_comes_in_play_is_in_the_way_only_if_it_could_be_a_tank(size_mm, sure):
    photos = readings(opposed(), [open_fires(WIDE)])
    patch = shapely.box(60, 150, 60 + size_mm[0], 150 + size_mm[1])
    photos[1] = replace(photos[1], marks=replace(photos[1].marks, unexplained=(patch,)))
    assert (Why.UNEXPLAINED_INK not in whys(replay(photos).shots[0])) is sure


def test_a_sheet_with_only_a_faint_circle_has_no_sides():
    record = game([replace(circle(50, 30), confidence=0.3), open_fires()])
    assert (record.sides, record.photos[0].tanks) == ([], [])


def test_part_of_a_played_sheet_may_hold_one_side_in_two_shades():
    tanks = [circle(20 + 15 * i, 30) for i in range(10)] + [circle(100, 250)]
    (reading,) = readings([*tanks, open_fires()])
    record = replay([replace(reading, page=replace(reading.page, edges_found=False))])
    assert len(record.sides) == 1 and len(record.photos[0].tanks + record.photos[0].vacated) == len(tanks)


def test_a_shot_with_a_loose_line_straight_ahead_of_it_is_no_sure_miss():
    first, rest = stroke((50, 33), (50.5, 120)), stroke((50.5, 190), (52, 230), (50.5, 285), fade=0.0)
    alone, followed = (game(opposed(), marks).shots for marks in ([first], [first, rest]))
    assert [(shot.verdict, shot.sure) for shot in alone] == [("missed", True)]
    assert Why.INK_GOES_ON in whys(followed[0]) and not followed[0].sure


def test_a_lone_line_that_runs_straight_through_a_comrade_may_be_that_tanks_shot():
    marks = opposed(circle(50, 42), circle(100, 260, "filled"), open_fires())
    (shot,) = replay(readings(marks), dispute=Dispute(shot=1)).shots
    assert Why.OTHER_SHOOTER in whys(shot) and not shot.sure


@pytest.mark.parametrize(("is_crossed", "is_a_wreck"), [(False, False), (True, False), (True, True)])
def test_in_one_photo_two_lines_that_meet_in_a_solid_comrade_may_have_been_joined_wrongly(is_crossed, is_a_wreck):
    other = stroke((150, 257), (10, 117)) if is_crossed else stroke((150, 257), (120, 5))
    marks = opposed(circle(50, 157, "filled"), circle(100, 30), stroke((50, 257), (50, 100)), other)
    marks += [scribble(50, 157)] * is_a_wreck
    shots = (replay(readings(marks), dispute=Dispute(shot=number)).shots[0] for number in (1, 2))
    (shot,) = (shot for shot in shots if shot.path_mm[0][0] < 100)
    assert (Why.OTHER_SHOOTER in whys(shot)) is (is_crossed and not is_a_wreck)


def test_two_new_lines_are_sure_as_two_turns_and_not_as_one_sides():
    turns = game(opposed(), [open_fires(WIDE), filled_fires(WIDE)])
    twice = game(opposed(), [open_fires(WIDE), open_fires(WIDE, x=150)])
    assert [[shot.sure for shot in record.shots] for record in (turns, twice)] == [[True, True], [False, False]]


def test_a_shot_across_a_bent_line_of_the_map_is_unsure_for_that_may_be_a_rock():
    bent = stroke((30, 150), (62, 135), (95, 150), fade=0.0)
    across, beside = (game(opposed(bent), [open_fires(WIDE, x=x)]).shots[-1] for x in (50, 150))
    assert Why.UNEXPLAINED_INK in whys(across) and beside.sure


def test_on_a_mapped_sheet_nothing_is_fired_from_out_of_the_picture():
    edge = stroke((205, 100), (204, 180), fade=0.15, ends=(StrokeEnd(cut_off=True), StrokeEnd()))
    assert not any(shot.sure for shot in game(opposed(), [edge]).shots)


def test_a_puzzle_too_large_to_search_for_rivals_leaves_every_call_unsure(monkeypatch):
    photos = opposed(), [open_fires(WIDE)]
    assert [shot.sure for shot in game(*photos).shots] == [True]
    monkeypatch.setattr("referee.interpret.solver.MOST_WORK", 0)
    assert [(shot.verdict, shot.sure) for shot in game(*photos).shots] == [("missed", False)]


def test_where_no_story_is_found_the_most_crowded_photo_is_refused_and_the_rest_are_ruled(monkeypatch):
    noise = [dash for x in range(20, 190, 8) for dash in trail(x, 40, (4,) * 8)]
    best = Puzzle.best

    def best_if_small(puzzle):
        if len(puzzle._costs) > 100:
            raise TooTangled
        return best(puzzle)

    monkeypatch.setattr(Puzzle, "best", best_if_small)
    record = game(opposed(), noise, [open_fires()])
    assert ["tangled" in (photo.problem or "") for photo in record.photos] == [False, True, False]
    assert [shot.verdict for shot in record.shots] == ["destroyed"]


def test_a_search_that_finds_no_answer_gives_up(monkeypatch):
    monkeypatch.setattr("referee.interpret.solver.WORK_FOR_ANY_ANSWER", 10_000)
    puzzle = Puzzle(lambda chosen: iter(()))
    puzzle.require([puzzle.choice(1.0) for _ in range(40)], least=20.5, most=20.5)
    with pytest.raises(TooTangled):
        puzzle.best()


@pytest.mark.parametrize(("x", "expected"), [(50, [Why.INK_GOES_ON]), (190, [])])
def test_a_new_line_that_was_not_read_may_be_the_rest_of_a_shot(x, expected):
    photos = readings(opposed(), [stroke((50, 33), (50, 120))])
    unread = shapely.LineString([(x, 150), (x, 200)]).buffer(1)
    photos[1] = replace(photos[1], marks=replace(photos[1].marks, unexplained=(unread,)))
    assert whys(replay(photos).shots[0]) == expected


def test_a_shot_that_runs_back_to_its_own_tanks_far_edge_is_not_surely_a_comrades_through_it():
    hidden_start = (StrokeEnd(overrun_mm=40), StrokeEnd())
    line = stroke((50, 62.2), (50, 70), (62, 285), ends=hidden_start)
    (shot,) = game(opposed(circle(50, 65), circle(100, 260, "filled")), [line]).shots
    assert not (shot.sure and shot.hits)


def test_a_trail_that_is_also_traced_as_a_line_with_skips_is_no_second_shot():
    *dashes, moved = trail(150, 30, (6, 6, 6, 6, 6), gap=1.0)
    unsure = [replace(dash, confidence=0.0) for dash in dashes]
    record = game(opposed(), [*unsure, moved, stroke((150, 34), (150, 68), fade=0.2), open_fires(WIDE)])
    (turn,) = record.turns
    assert (len(turn.moves[0].dashes_mm), turn.shot.shooter) == (5, "O1")


@pytest.mark.parametrize(("fade", "moves"), [(0.0, 1), (0.5, 0)])
def test_with_no_circle_at_its_end_such_a_line_is_a_move_if_it_is_even_and_a_shot_if_it_fades(fade, moves):
    unsure = [replace(dash, confidence=0.0) for dash in trail(150, 30, (6, 13, 6, 6, 6), gap=1.0, redrawn=False)]
    (turn,) = game(opposed(), [*unsure, stroke((150, 34), (150, 75), fade=fade)]).turns
    assert (len(turn.moves), turn.shot is None) == (moves, bool(moves))


def test_a_dashed_line_from_a_circle_of_a_diagram_leads_to_no_tank():
    record = game(
        [circle(50, 30), circle(150, 200), stroke((50, 33), (50, 150)), *trail(150, 200, [5] * 5, redrawn=False)]
    )
    assert sorted(tank.at_mm for tank in record.photos[0].tanks) == [(50, 30), (150, 200)]


def test_a_ruled_line_that_ends_at_a_rock_is_not_its_lost_side():
    ruling = stroke((110, 150), (40, 150), fade=0.0)
    (shot,) = game(opposed(rock(125, 150, 15), ruling), [open_fires(THROUGH)]).shots
    assert (shot.verdict, shot.sure) == ("destroyed", True)


@pytest.mark.parametrize("open_tanks", [4, 5])
def test_tank_sized_ink_that_is_not_counted_raises_a_doubt_only_if_an_army_is_short(open_tanks):
    rows = [circle(x, 260, "filled") for x in range(50, 171, 30)] + [circle(50 + 30 * n, 30) for n in range(open_tanks)]
    (shot,) = game(rows, [open_fires(WIDE, unmapped=(circle(62, 150),))]).shots
    assert shot.sure == (open_tanks == 5)


def test_a_shot_that_is_traced_back_along_its_tanks_new_trail_is_fired_from_that_tank():
    (shot,) = game(opposed(), [*trail(50, 30, (5,) * 5), stroke((50, 53), (50, 76), (54, 200))]).shots
    assert (shot.shooter, shot.verdict, shot.path_mm[0]) == ("O1", "missed", pytest.approx((50, 76), abs=0.5))


def test_with_both_armies_whole_in_a_picture_with_no_edges_nothing_is_fired_from_beyond_it():
    tanks = [circle(x, y, style) for x in range(30, 190, 35) for y, style in ((30, "open"), (260, "filled"))]
    line = stroke((65.5, 38), (75, 160), (90, 297), fade=0.0, ends=(StrokeEnd(), StrokeEnd(cut_off=True)))
    seen = [replace(one, page=replace(one.page, edges_found=False)) for one in readings(tanks, [line])]
    assert [shot.shooter for shot in replay(seen).shots] == ["O2"]


def test_a_line_that_fades_from_the_border_of_such_a_picture_was_fired_from_beyond_it():
    tanks = [circle(x, y, style) for x in range(30, 190, 35) for y, style in ((30, "open"), (260, "filled"))]
    line = stroke((210, 150), (150, 180), (90, 200), ends=(StrokeEnd(cut_off=True), StrokeEnd()))
    seen = [replace(one, page=replace(one.page, edges_found=False)) for one in readings(tanks, [line])]
    assert [(shot.shooter, shot.path_mm[0]) for shot in replay(seen).shots] == [(None, (210, 150))]


def test_a_shot_through_a_new_circle_that_no_dashes_lead_to_is_not_sure():
    turns = (
        [open_fires(WIDE, x=150)],
        [filled_fires(-WIDE)],
        [cross(50, 260), circle(62, 250, "filled"), open_fires(WIDE)],
    )
    assert [shot.sure for shot in game(opposed(), *turns).shots] == [True, True, False]


def test_a_miss_is_not_sure_if_the_players_then_scribble_on_its_line():
    (shot,) = game(opposed(), [open_fires(WIDE)], [scribble(50 + WIDE, 200)]).shots
    assert whys(shot) == [Why.UNEXPLAINED_INK]


def test_a_shooter_that_is_scribbled_out_in_the_photo_of_its_shot_may_be_the_victim_of_one_behind_it():
    (shot,) = game(opposed(), [open_fires(WIDE), scribble(50, 30)]).shots
    assert Why.FROM_FURTHER_BACK in whys(shot)


def test_a_shot_in_the_middle_of_a_move_may_be_another_tanks():
    (shot,) = game(opposed(), [*trail(50, 30), stroke((53, 59), (150, 160)), *trail(50, 59)]).shots
    assert whys(shot) == [Why.NO_SHOOTER]


def test_a_short_line_of_which_nothing_is_made_is_said_if_the_turn_has_no_shot():
    record = game(opposed(), [*trail(50, 30), stroke((100, 100), (104, 111))])
    assert (record.shots, record.photos[-1].no_call) == ([], "unread")


@pytest.mark.parametrize(("aside_mm", "expected"), [(1.5, []), (15, ["long_gap"])])
def test_a_gap_is_no_foul_if_a_bowed_dash_may_lie_under_the_line_beside_it(aside_mm, expected):
    first, _, _, last, arrived = trail(50, 30, (5,) * 4)
    older = stroke((50 + aside_mm, 257), (50 + aside_mm, 38))
    tanks = [circle(50, 30), circle(50 + aside_mm, 260, "filled")]
    assert flags(game(tanks, [older], [first, last, arrived])) == expected


def test_an_even_line_is_fired_by_the_side_that_moved_and_not_back_through_its_target():
    moved = trail(150, 260, way=(0, -1), style="filled")
    even = stroke((150, 226.2), (150, 17), fade=0.0)
    called = game(opposed(), [open_fires(WIDE)], [*moved, even]).shots[1]
    assert (called.shooter, called.verdict, called.sure) == ("F2", "destroyed", True)


def test_a_shot_that_is_traced_back_along_its_tanks_new_trail_does_not_fade_that_way():
    moved, line = trail(50, 260, way=(0, -1), style="filled"), stroke((50, 248), (50, 17), fade=-0.6)
    called = game(opposed(), [open_fires(WIDE, x=150)], [*moved, line]).shots[1]
    assert (called.shooter, called.verdict) == ("F1", "destroyed")


@pytest.mark.parametrize("depths", [(75, 45, 125, 100), (70, 45, 45, 20)], ids=["scattered", "in a wedge"])
def test_armies_that_began_in_no_row_are_counted_whole_on_a_finished_sheet(depths):
    homes = [(30, 20), *zip((70, 110, 150, 185), depths, strict=True)]
    tanks = [circle(x, y) for x, y in homes] + [circle(x, 297 - y, "filled") for x, y in homes]
    record = game([*tanks, stroke((30, 23), (45, 280)), stroke((110, 249), (95, 10))])
    assert [*states(record).values()] == ["alive"] * 10


def test_the_tail_of_a_hit_that_shows_darker_in_a_later_photo_is_no_shot_from_the_wreck():
    tail = stroke((50, 263), (50, 285), fade=0.25)
    record = game(opposed(), [open_fires(THROUGH)], [*trail(150, 30), tail])
    assert ([shot.verdict for shot in record.shots], states(record)["F1"]) == (["destroyed"], "destroyed")


def test_a_trail_with_no_new_circle_may_stop_just_short_of_another():
    stopped, passing = trail(50, 30, redrawn=False), trail(36, 36, (5,) * 5, way=(0.6, 0.8))
    the_map = [circle(50, 30), circle(36, 36), circle(50, 260, "filled"), circle(150, 260, "filled")]
    record = game(the_map, [*stopped, *passing, cross(36, 36)])
    assert sorted(len(move.dashes_mm) for move in record.turns[0].moves) == [3, 5]


@pytest.mark.parametrize("may_hide_a_dash", [False, True])
def test_a_shot_just_ahead_of_a_trail_with_no_circle_is_unsure_if_older_ink_lies_there(may_hide_a_dash):
    older = stroke((50, 257), (50 if may_hide_a_dash else 90, 56))
    record = game(opposed(), [older], trail(50, 30, redrawn=False), [stroke((149, 257), (70, 66), (30, 60))])
    assert (record.shots[-1].verdict, record.shots[-1].sure) == ("missed", not may_hide_a_dash)


def test_pieces_that_go_on_from_a_circle_just_drawn_may_be_a_shot_that_skipped_and_accuse_nobody():
    *_, arrived = moved = trail(50, 30)
    onward = trail(*arrived.centre_mm, (10.2, 4.6, 4, 3.2), gap=1.0, way=(0.8, 0.6), redrawn=False)
    assert flags(game(opposed(), [*moved, *onward])) == []
    assert "long_dash" in flags(game(opposed(), trail(50, 30, (10.2, 4.6, 4, 3.2), redrawn=False)))


def test_a_circle_that_looks_scribbled_is_a_wreck_and_one_that_plainly_is_not_stays_a_tank():
    def state_of(wreck_odds):
        *others, target, last = opposed()
        page = [*others, replace(target, wreck_odds=wreck_odds), last, open_fires(WIDE)]
        return [(tank.state, tank.sure) for tank in game(page).photos[0].tanks if tank.id == "F1"]

    assert [state_of(odds) for odds in (8, 2, -8)] == [[("destroyed", True)], [("alive", False)], [("alive", True)]]


def test_the_larger_sides_tanks_are_no_wrecks_for_their_size():
    small = [circle(x, 30) for x in (30, 60, 90, 120, 150)]
    large = [resized(circle(x, 260, "filled"), 2) for x in (30, 70, 110, 150, 190)]
    (photo,) = game([*small, *large, stroke((30, 33), (50, 280))]).photos
    assert {(tank.state, tank.sure) for tank in photo.tanks} == {("alive", True)}


def test_a_tank_that_moved_onto_a_line_is_likelier_alive_unless_that_ends_the_game():
    page = opposed(*trail(70, 260, way=(-0.69, -0.72), style="filled"), circle(70, 260, "filled"), circle(90, 30))
    (photo,) = game([*page[:2], *page[3:], circle(190, 260, "filled"), open_fires()]).photos
    assert [(tank.state, whys(tank)) for tank in photo.tanks if not tank.sure] == [("alive", [Why.UNMARKED_HIT])]


def test_in_one_photo_a_line_that_runs_back_through_a_tank_to_bare_paper_may_be_that_tanks():
    moved = trail(50, 30, (5,) * 5, way=(0.6, 0.8))
    x, y = moved[-1].centre_mm
    (shot,) = replay(readings(opposed(*moved, stroke((x, y - 35), (x, 280)))), dispute=Dispute(1)).shots
    assert (shot.shooter, shot.verdict, shot.sure) == ("O1", "missed", False)


def test_a_short_shot_that_a_skip_made_two_long_dashes_of_is_one_shot():
    record = game(opposed(), trail(50, 30, (15, 13), gap=1.0, redrawn=False))
    assert [shot.path_mm[-1][1] for shot in record.shots] == [pytest.approx(63, abs=0.5)]


def test_a_new_circle_that_looks_scribbled_is_no_wreck_if_no_shot_has_met_it():
    moved = trail(50, 30)
    assert states(game(opposed(), [*moved, scribble(*moved[-1].centre_mm)]))["O1"] == "alive"


def test_no_call_is_sure_where_a_second_game_shows_through():
    def army(x, y, style, colour):
        return [circle(x + 30 * n, y, style, colour) for n in range(5)]

    green, grey = (0.1, 0.6, 0.3), (0.6, 0.6, 0.6)
    front = [*army(50, 30, "open", green), *army(50, 260, "filled", green)]
    back = [*army(35, 35, "filled", grey), *army(35, 255, "open", grey), stroke((35, 38), (20, 280))]
    record = game([*front, *back, rock(50, 150)], [open_fires()])
    assert whys(record.shots[-1]) == [Why.EXTRA_SIDE]


def test_an_army_that_a_scanner_has_mostly_hollowed_keeps_its_tanks():
    tanks = five_a_side()
    tanks[1:7:2] = [replace(tank, style="open") for tank in tanks[1:7:2]]
    turns = [
        [mark for x in (30, 65, 100) for mark in trail(x, y + 29 * way * n, way=(0, way))]
        for n in range(4)
        for y, way in ((30, 1), (265, -1))
    ]
    assert [tank.side for tank in game(tanks, *turns).photos[-1].tanks] == ["open"] * 5 + ["filled"] * 5


def test_a_feeble_line_from_the_edge_of_the_picture_is_no_shot():
    ruling = stroke((209, 148), (15, 148), confidence=0.15, ends=(StrokeEnd(cut_off=True), StrokeEnd()))
    seen = [replace(one, page=replace(one.page, edges_found=False)) for one in readings(five_a_side(), [ruling])]
    assert replay(seen).shots == []


def test_a_line_that_turns_a_corner_at_a_tank_is_no_sure_shot_from_its_far_end():
    armies = opposed(circle(71, 73), circle(100, 260, "filled"))
    bent = stroke((51, 33), (74, 75), (50, 200))
    assert not any(shot.sure and shot.path_mm[0][1] < 40 for shot in game(armies, [bent]).shots)
    assert any(shot.path_mm[0][1] > 70 for shot in game(armies, [bent]).shots)


def test_a_long_shot_through_a_circle_that_shows_late_is_no_move_to_there():
    record = game(opposed(), [stroke((50, 33), (90, 240)), circle(86, 219.3)])
    assert [shot.path_mm[0] for shot in record.shots] == [(50, 33)]


def test_a_plain_shot_along_an_older_one_is_not_outdone_by_a_feeble_line_elsewhere():
    first, again = stroke((50, 33), (60, 200)), stroke((50.3, 33), (63.9, 260))
    shadow = stroke((190, 100), (192, 170), confidence=0.2)
    record = game(opposed(), [first], [filled_fires(20)], [again, shadow])
    assert [turn.shot.shooter for turn in record.photos[-1].turns] == [record.shots[0].shooter]


@pytest.mark.parametrize("is_gone_next", [True, False])
def test_ink_on_a_shots_way_casts_no_doubt_if_the_next_photo_shows_that_it_was_a_shadow(is_gone_next):
    photos, patch = readings(opposed(), [open_fires(WIDE)], [filled_fires(WIDE)]), shapely.Point(62, 150).buffer(5)
    photos[1] = replace(photos[1], marks=replace(photos[1].marks, unexplained=(patch,)))
    photos[2] = replace(photos[2], marks=replace(photos[2].marks, vanished=(patch,) * is_gone_next))
    assert replay(photos).shots[0].sure is is_gone_next


@pytest.mark.parametrize(("confidence", "sure"), [(0.25, True), (0.6, False)])
def test_a_faint_circle_casts_no_doubt_where_every_tank_is_accounted_for(confidence, sure):
    smudge = replace(circle(42, 150), confidence=confidence)
    (shot,) = game(five_a_side(), [*trail(170, 265, way=(0, -1), style="filled"), smudge], [open_fires(12, 30)]).shots
    assert shot.sure is sure


@pytest.mark.parametrize(("aside_mm", "sure"), [(2, True), (40, False)])
def test_a_feeble_line_is_in_doubt_unless_it_is_feeble_for_running_square_to_the_sheet(aside_mm, sure):
    (shot,) = game(opposed(), [stroke((50, 33), (50 + aside_mm, 200), confidence=0.3)]).shots
    assert shot.sure is sure


def test_a_name_beside_a_tank_that_no_shot_came_near_does_not_disable_it():
    record = game(opposed(), [open_fires(WIDE), smoke(150, 30)])
    assert set(states(record).values()) == {"alive"}


def test_a_shot_that_is_lost_at_the_scribble_on_its_target_is_no_sure_miss():
    short = stroke((50, 33), (50, 254.5))
    alone, scribbled = (game(opposed(), marks).shots[0] for marks in ([short], [short, scribble(50, 260)]))
    assert (alone.sure, scribbled.sure) == (True, False)


@pytest.mark.parametrize(("colour", "shooter_y"), [((0.73, 0.49, 0.53), 30), ((0.49, 0.55, 0.75), 260)])
def test_a_thin_line_from_tank_to_tank_is_known_by_its_pen_though_the_photo_has_lost_half_its_tint(colour, shooter_y):
    red, blue = (0.95, 0.15, 0.25), (0.15, 0.3, 0.9)
    tanks = [circle(x, y, "open", pen) for x in (50, 100, 150) for y, pen in ((30, red), (260, blue))]
    (shot,) = game(tanks, [stroke((50, 33), (53, 150), (50, 257), fade=0, colour=colour)]).shots
    assert shot.path_mm[0][1] == pytest.approx(shooter_y, abs=4)
    assert Why.DIRECTION not in whys(shot)


@pytest.mark.parametrize(("confidence", "sure"), [(0.9, True), (0.45, False)])
def test_a_shot_is_unsure_beside_a_left_over_line_that_is_nearly_as_plain(confidence, sure):
    stray = stroke((100, 110), (104, 150), (102, 190), fade=0, confidence=0.34)
    (shot,) = game(opposed(), [open_fires(WIDE, confidence=confidence), stray]).shots
    assert (Why.TWO_LINES not in whys(shot)) == sure


def test_return_fire_that_shows_only_at_both_ends_of_the_shot_it_answers_is_one_shot():
    fell_short = stroke((50, 33), (50, 200))
    record = game(opposed(), [fell_short], [stroke((50, 257), (50, 199)), stroke((50, 34), (50, 15), fade=0)])
    assert [(shot.shooter, shot.verdict) for shot in record.shots] == [("O1", "missed"), ("F1", "destroyed")]


def test_a_shot_that_ends_in_the_hollow_of_a_crescent_is_ruled_on():
    arc = heading(np.radians(np.linspace(-150, 150, 60)))
    edge = np.vstack([5 * arc, 3.5 * arc[::-1]]) + np.array([100, 200])
    crescent = replace(circle(0, 0), points_mm=edge, errors_mm=np.full(len(edge), 0.02))
    (shot,) = game(opposed(crescent), [stroke((50, 33), (60, 180), (80, 200), (101, 200))]).shots
    assert shot.verdict == "missed" and shot.shooter
