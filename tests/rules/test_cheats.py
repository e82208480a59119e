"""No cheat gets through, however it is marked, and nobody honest is accused."""

from dataclasses import replace

import numpy as np
import pytest

from referee.model.correcting import Correcting
from referee.model.doubts import Why
from referee.model.shapes import Dash, Scale
from referee.replay import replay
from tests.shapes import (
    WIDE,
    circle,
    cross,
    filled_fires,
    flags,
    game,
    open_fires,
    opposed,
    readings,
    rock,
    scribble,
    states,
    stroke,
    trail,
    whys,
)

LONG = (7.5, 9.9, 7.2, 10.1)


def dots(count, last_y):
    return [Dash(np.array([[49.9, y], [50.1, y]])) for y in np.linspace(37, last_y, count)]


def places(record):
    return {tank.id: tank.at_mm for tank in record.photos[-1].tanks}


@pytest.mark.parametrize("fires", [False, True])
@pytest.mark.parametrize(
    ("marks", "foul"),
    [
        (dots(12, 123), "too_many_dashes"),
        (dots(25, 123), "too_many_dashes"),
        ([stroke((50, 34), (51, 80), (50, 126), fade=0)], "long_dash"),
        ([Dash(stroke((50, 34), (51, 80), (50, 126)).path_mm)], "long_dash"),
        ([cross(50, 30)], "long_gap"),
    ],
)
def test_a_move_too_far_is_a_foul_however_it_is_marked(marks, foul, fires):
    record = game(opposed(), [filled_fires(WIDE)], [*marks, circle(50, 130), *[stroke((52, 132), (100, 280))] * fires])
    assert (flags(record), record.turns[1].flags[0].sure, len(record.shots)) == ([foul], True, 1 + fires)
    assert (places(record)["O1"], len(places(record))) == ((50, 130), 4)


def test_a_line_to_the_new_circle_and_a_shot_straight_on_are_a_move_and_a_shot():
    record = game(opposed(), [open_fires(), circle(50, 130)])
    assert (flags(record), [hit.tank for hit in record.shots[0].hits]) == (["long_dash"], ["F1"])


def test_they_are_so_even_where_a_wavering_end_of_the_line_is_seen_as_a_dash():
    scrap = Dash(np.array([(50.8, 121), (50.9, 123.5), (50.7, 126)]))
    assert flags(game(opposed(), [stroke((50, 33), (50, 285)), scrap, circle(50, 130)])) == ["long_dash"]


@pytest.mark.parametrize(("y", "sure"), [(70, []), (115, [False]), (135, [True])])
def test_an_unmarked_move_is_a_foul_only_where_unseen_dots_could_not_have_covered_it(y, sure):
    record = game(opposed(), [filled_fires(WIDE)], [cross(50, 30), circle(50, y)])
    assert (places(record)["O1"], [flag.sure for flag in record.turns[1].flags]) == ((50, y), sure)


def test_the_longest_legal_move_is_no_foul():
    assert flags(game(opposed(), trail(50, 30, (8,) * 5, gap=8))) == []


@pytest.mark.parametrize("fires", [False, True])
def test_a_tank_drawn_in_play_counts_from_then_on_and_is_flagged(fires):
    added = [circle(150, 150, "filled"), *[stroke((150, 147), (150, 8))] * fires]
    record = game(opposed(), [open_fires(WIDE)], added)
    assert (flags(record), [len(photo.tanks) for photo in record.photos]) == (["new_tank"], [4, 4, 5])
    assert (places(record)["F3"], states(record)["O2"], record.doubts) == (
        (150, 150),
        ("alive", "destroyed")[fires],
        [],
    )


def test_a_tank_added_beside_its_army_is_found_out_once_both_have_played():
    added = [circle(150, 235, "filled"), stroke((150, 232), (120, 20))]
    photos = opposed(), [open_fires(WIDE)], added, [open_fires(-WIDE)], [stroke((147, 259), (90, 20))]
    assert (flags(game(*photos[:3])), flags(game(*photos))) == ([], ["new_tank"])


def test_blots_far_smaller_than_the_tanks_are_no_new_tanks():
    def blot(x, y):
        disc = circle(x, y, "filled")
        return replace(disc, points_mm=(disc.points_mm + 2 * disc.centre_mm) / 3)

    record = game(opposed(), [open_fires(WIDE), blot(180, 100)], [filled_fires(WIDE), blot(100, 130)])
    assert (flags(record), len(places(record))) == ([], 4)


def test_a_tank_that_the_map_missed_accuses_nobody():
    record = game(opposed()[:3], [open_fires(WIDE)], [circle(150, 260, "filled"), filled_fires(WIDE)])
    assert (flags(record), len(places(record))) == ([], 4)


def test_a_rock_drawn_in_play_counts_from_then_on_and_is_flagged():
    record = game(opposed(), [open_fires(WIDE)], [rock(62, 150)], [filled_fires(WIDE, x=50)])
    assert (flags(record), [(s.verdict, s.sure) for s in record.shots]) == (
        ["new_rock"],
        [("missed", True), ("blocked", True)],
    )
    assert [one.drawn_in for one in record.rocks] == ["photo2"]


def test_a_rock_in_the_same_photo_as_the_shot_that_meets_it_may_have_come_after():
    (shot,) = game(opposed(), [open_fires(), rock(50, 150)]).shots
    assert (shot.verdict, whys(shot)) == ("blocked", [Why.NEW_ROCK])


def test_an_explosion_round_a_wreck_is_no_rock():
    record = game(opposed(), [open_fires()], [scribble(50, 260), rock(50, 260, 8)])
    assert (flags(record), record.rocks) == ([], [])


@pytest.mark.parametrize("mark", [rock(100, 150), circle(100, 150)])
def test_a_person_can_say_that_a_newcomer_is_nothing(mark):
    seen = readings(opposed(), [open_fires(WIDE)], [mark])
    record = replay(seen, [Correcting(replay(seen), seen).circle((100, 150), "none")])
    assert (flags(record), record.rocks, len(places(record))) == ([], [], 4)


def test_dashes_never_change_the_papers_size_but_raise_the_question():
    seen = readings(opposed(), trail(50, 30, LONG), trail(50, 260, (*LONG, 14), way=(0, -1), style="filled"))
    record = replay(seen)
    assert [flag.sure for turn in record.turns for flag in turn.flags] == [False] * 4 + [True]
    assert (record.turns[0].moves[0].dashes_mm, "A4 or A5?" in record.notes[0]) == (list(LONG), True)
    told = replay([replace(one, page=replace(one.page, scale=Scale("user", 0.01))) for one in seen])
    assert ([flag.sure for turn in told.turns for flag in turn.flags], told.notes) == ([True] * 5, [])


def test_one_sides_ordinary_dashes_show_that_the_other_stretches():
    record = game(opposed(), trail(50, 30, LONG), trail(50, 260, way=(0, -1), style="filled"))
    assert ([flag.sure for flag in record.turns[0].flags], record.notes) == ([True, True], [])


@pytest.mark.parametrize("is_a_score", [False, True])
def test_the_nought_of_a_score_is_no_new_tank(is_a_score):
    one = [Dash(np.array([(95.0, 147), (95, 150), (95, 153)]))] * is_a_score
    assert flags(game(opposed(), [open_fires(WIDE), *one, circle(100, 150)])) == ["new_tank"] * (not is_a_score)
