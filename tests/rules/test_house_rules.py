"""Each house rule changes the replay of some game."""

from dataclasses import replace

import numpy as np
import pytest

from referee.io.rules_file import RULES
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.replay import replay
from tests.shapes import (
    GRAZE,
    HAIRLINE_GRAZE,
    WIDE,
    circle,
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
)

RED, BLUE = (0.7, 0.2, 0.2), (0.15, 0.2, 0.6)
FLICK = HouseRules(move_by_flick=True)


def verdict(record):
    return record.shots[-1].verdict


def hits(record):
    return [hit.tank for hit in record.shots[-1].hits]


def tanks(record):
    return len(record.photos[0].tanks)


def sides(record):
    return sorted(side.id for side in record.sides)


def f1(record):
    return states(record)["F1"]


def stalemate():
    """Two disabled open tanks against one disabled filled one, with a rock between."""
    page = [circle(50, 30), circle(50, 45), circle(50, 260, "filled"), rock(50, 145, 9)]
    there, back = stroke((50, 48), (70, 145), (53, 230), (53, 280)), stroke((50, 257), (30, 145), (47, 60), (47, 10))
    return [page, [there], [back]]


def both_styles_in_two_colours():
    return [circle(x, y, style, c) for y, c in ((30, RED), (260, BLUE)) for x, style in ((50, "open"), (70, "filled"))]


CASES = {  # the rule's value, the photos, what to look at, and what that is by default and by the rule
    "min_tank_mm": (7, [opposed()], tanks, 4, 0),
    "max_tank_mm": (25, [opposed(rock(100, 40))], tanks, 4, 5),
    "sides": (2, [[circle(x, y) for x in (50, 70) for y in (100, 170)]], sides, ["open"], ["bottom", "top"]),
    "tanks": (2, [opposed(circle(100, 150))], tanks, 5, 4),
    "benefit_of_doubt": (True, [opposed(), [open_fires(HAIRLINE_GRAZE)]], f1, "disabled", "alive"),
    "sides_by": ("colour", [both_styles_in_two_colours()], lambda record: len(record.sides), 4, 2),
    "turn_order": (("filled",), [opposed(), [open_fires(WIDE)]], flags, [], ["out_of_turn"]),
    "fouls": (
        "long_dashes",
        [opposed(), trail(50, 30, (5, 12, 5, 5, 5, 5))],
        lambda record: sorted(flags(record)),
        ["long_dash", "too_many_dashes"],
        ["long_dash"],
    ),
    "take_turns": (False, [opposed(), [open_fires(WIDE)], [open_fires(-WIDE)]], flags, ["out_of_turn"], []),
    "firing_optional": (False, [opposed(), trail(50, 30), [filled_fires(WIDE)]], flags, [], ["out_of_turn"]),
    "max_dashes": (2, [opposed(), trail(50, 30)], flags, [], ["too_many_dashes"]),
    "max_dash_mm": (12.7, [opposed(), trail(50, 30, (12,))], flags, ["long_dash"], []),
    "max_gap_mm": (3, [opposed(), trail(50, 30, (5,), gap=5)], flags, [], ["long_gap"] * 2),
    "move_by_flick": (True, [opposed(), [stroke((50, 33), (50, 99)), circle(50, 102)]], flags, ["long_dash"], []),
    "max_origin_mm": (6, [opposed(), [stroke((50, 38), (80, 200))]], flags, ["bad_origin"], []),
    "min_shot_mm": (40, [opposed(), [stroke((50, 33), (50, 65))]], lambda record: len(record.shots), 1, 0),
    "max_skip_mm": (10, [opposed(), [open_fires(skip=(256, 264))]], verdict, "missed", "destroyed"),
    "sliver_mm": (1.0, [opposed(), [open_fires(2.2)]], verdict, "destroyed", "disabled"),
    "any_touch_destroys": (True, [opposed(), [open_fires(GRAZE)]], verdict, "disabled", "destroyed"),
    "second_graze_destroys": (
        True,
        [opposed(), [open_fires(GRAZE)], [open_fires(-GRAZE)]],
        f1,
        "disabled",
        "destroyed",
    ),
    "past_centre_destroys": (False, [opposed(), [stroke((50, 33), (50, 261.5))]], verdict, "destroyed", "disabled"),
    "friendly_fire": (False, [opposed(circle(50, 60)), [open_fires()]], lambda record: len(hits(record)), 2, 1),
    "hits_every_tank": (False, [opposed(circle(50, 240, "filled")), [open_fires()]], lambda r: len(hits(r)), 2, 1),
    "wrecks_block": (
        True,
        [opposed(), [open_fires(), scribble(50, 260)], [open_fires(1)]],
        verdict,
        "missed",
        "blocked",
    ),
    "vacated_block": (
        True,
        [opposed(), trail(50, 260, way=(1, 0), style="filled"), [open_fires()]],
        verdict,
        "missed",
        "blocked",
    ),
    "follow_players": (False, [opposed(), [open_fires(4.5)], [scribble(50, 260)]], f1, "destroyed", "alive"),
    "stalemate_draws": (False, stalemate(), lambda record: record.outcome.winner, None, "open"),
}


@pytest.mark.parametrize("field", [rule.field for rule in RULES])
def test_every_rule_changes_a_game_and_is_kept_in_its_record(field):
    value, photos, look_at, by_default, by_the_rule = CASES[field]
    rules = HouseRules(**{field: value})
    record = game(*photos, rules=rules)
    assert (look_at(game(*photos)), look_at(record), record.house_rules) == (by_default, by_the_rule, rules)


def test_long_dashes_that_the_house_allows_do_not_shrink_the_sheet():
    photos = opposed(), trail(50, 30, (11, 11, 11)), trail(150, 260, (11, 11, 11), way=(0, -1), style="filled")
    record = game(*photos, rules=HouseRules(max_dash_mm=12.7))
    assert (record.turns[0].moves[0].dashes_mm, record.notes) == ([11, 11, 11], [])


def test_a_circle_over_the_largest_tank_is_a_rock():
    small = circle(50, 150)
    large = replace(small, points_mm=(small.points_mm - (50, 150)) * 1.8 + (50, 150))
    assert verdict(game(opposed(large), [open_fires()], rules=HouseRules(max_tank_mm=9))) == "blocked"


def test_under_any_touch_a_tank_that_the_players_spare_is_not_disabled():
    photos = opposed(), [open_fires(GRAZE)], [filled_fires(WIDE, x=50)]
    assert f1(game(*photos, rules=HouseRules(any_touch_destroys=True))) == "alive"


@pytest.mark.parametrize("split", [1, 2, 3])
def test_a_flick_and_the_shot_after_it_are_one_turn_wherever_a_photo_falls(split):
    marks = [stroke((50, 33), (80, 99)), circle(81, 102), stroke((81, 105), (47, 275))]
    record = game(opposed(), marks[:split], marks[split:], rules=FLICK)
    assert ({turn.number for turn in record.turns}, flags(record)) == ({1}, [])
    assert [(shot.shooter, shot.verdict) for shot in record.shots] == [("O1", "destroyed")]
    assert [vacated.at_mm for vacated in record.photos[-1].vacated] == [(50, 30)]


def test_a_flick_and_a_shot_in_one_line_are_parted_at_the_new_circle():
    record = game(opposed(), [open_fires(), circle(50, 102)], rules=FLICK)
    assert (len(record.turns), round(record.turns[0].moves[0].dashes_mm[0]), verdict(record)) == (1, 66, "destroyed")


def test_a_flick_that_lands_where_a_shot_ended_leaves_that_shot_alone():
    photos = opposed(), [stroke((50, 33), (100, 150))], [stroke((150, 257), (102, 154)), circle(101, 151, "filled")]
    record = game(*photos, rules=FLICK)
    assert [(turn.side, bool(turn.shot), len(turn.moves)) for turn in record.turns] == [
        ("open", True, 0),
        ("filled", False, 1),
    ]


@pytest.mark.parametrize(
    ("more", "flagged"),
    [([rock(50, 70)], "through_rock"), ([stroke((50, 105), (50, 160)), circle(50, 163)], "too_many_dashes")],
)
def test_fouls_in_a_flick(more, flagged):
    rocks, marks = (more, []) if flagged == "through_rock" else ([], more)
    assert flags(game(opposed(*rocks), [stroke((50, 33), (50, 99)), circle(50, 102), *marks], rules=FLICK)) == [flagged]


def test_a_short_flick_is_no_long_dash():
    assert flags(game(opposed(), trail(50, 30, (14,), gap=0.2), rules=FLICK)) == []


def test_one_photo_shows_which_strokes_were_flicks():
    page = opposed(stroke((50, 33), (80, 99)), circle(81, 102), stroke((81, 105), (47, 275)))
    record = replay(readings(page), (), FLICK, dispute=Dispute(1))
    assert (len(record.photos[0].tanks), verdict(record), flags(record)) == (4, "destroyed", [])
    assert np.allclose(record.photos[0].vacated[0].at_mm, (50, 30))


def test_in_one_photo_a_wreck_does_not_surely_block_the_shot_that_may_have_made_it():
    record = replay(
        readings(opposed(open_fires(), scribble(50, 260))), (), HouseRules(wrecks_block=True), dispute=Dispute(1)
    )
    assert not record.shots[0].sure
