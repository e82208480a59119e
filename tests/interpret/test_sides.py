from dataclasses import replace

import numpy as np
import pytest

from referee.model.house_rules import HouseRules
from tests.shapes import circle, flags, game, scribble, stroke

INKS = {"red": (0.7, 0.2, 0.2), "blue": (0.15, 0.2, 0.6), "green": (0.1, 0.5, 0.3), "black": (0.1, 0.1, 0.1)}
SEATS = [
    [(x, 25) for x in range(50, 170, 25)],
    [(x, 272) for x in range(50, 170, 25)],
    [(22, y) for y in range(100, 220, 25)],
    [(188, y) for y in range(100, 220, 25)],
]


def page(inks, styles=("open",) * 4, seed=0, count=5):
    rng = np.random.default_rng(seed)
    return [
        circle(*at, style, tuple(np.add(INKS[ink], rng.normal(0, 0.03, 3))))
        for ink, style, seat in zip(inks, styles, SEATS, strict=False)
        for at in seat[:count]
    ]


def forces(record):
    return {side.id: sum(tank.side == side.id for tank in record.photos[0].tanks) for side in record.sides}


@pytest.mark.parametrize("inks", [("red", "blue"), ("red", "blue", "green"), ("black", "blue", "green", "red")])
def test_sides_by_colour(inks):
    assert forces(game(page(inks))) == dict.fromkeys(inks, 5)


def test_two_pens_of_one_colour_are_parted_by_style():
    record = game(page(("blue", "blue", "red"), ("open", "filled", "open")))
    assert forces(record) == {"blue-open": 5, "blue-filled": 5, "red": 5}


def test_four_players_with_one_pen_are_parted_by_place_when_the_rules_say_four():
    record = game(page(["black"] * 4), rules=HouseRules(sides=4))
    assert forces(record) == dict.fromkeys(("top", "bottom", "left", "right"), 5)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_odd_circles_make_no_third_side(seed):
    odd = [circle(12, y, "filled", (0.5, 0.3, 0.1)) for y in (120, 180)]
    assert set(forces(game(page(("blue", "black"), ("open", "filled"), seed) + odd))) == {"open", "filled"}


def test_a_tank_read_in_the_wrong_style_stays_with_its_colour():
    assert forces(game([*page(("red", "blue", "green")), circle(175, 25, "filled", INKS["red"])]))["red"] == 6


def test_no_tank_has_a_rocks_name():
    assert {tank.id for tank in game(page(("red", "green"), count=1)).photos[0].tanks} == {"Red1", "G1"}


def misses(ink):
    return [
        stroke(*{"red": ((50, 28), (90, 90)), "blue": ((50, 269), (90, 200)), "green": ((25, 100), (90, 120))}[ink])
    ]


def three():
    return page(("red", "blue", "green"), count=1)


def test_the_order_of_the_first_round_holds():
    record = game(three(), *map(misses, ("blue", "red", "green", "blue")))
    assert (flags(record), record.next_side) == ([], "red")
    late = game(three(), *map(misses, ("blue", "red", "green", "red"))).turns[-1]
    assert [flag.message for flag in late.flags] == ["Red played in Blue's turn."]


def test_the_house_order_holds_from_the_start():
    rules = HouseRules(turn_order=("green", "blue", "red"))
    assert game(three(), rules=rules).next_side == "green"
    assert flags(game(three(), misses("green"), misses("red"), rules=rules)) == ["out_of_turn"]


def test_rules_that_do_not_fit_the_map_are_noted():
    notes = game(three(), rules=HouseRules(sides=4, turn_order=("pink", "red"))).notes
    assert ["4 sides" in notes[0], "pink" in notes[1]] == [True, True]


def red_hits_green(aside):
    return [stroke((50, 28), (22 + aside, 60), (22 + aside, 130))]


def test_a_side_with_no_tank_left_is_passed_over():
    first_round = [misses(ink) for ink in ("red", "green", "blue")]
    record = game(three(), *first_round, [*red_hits_green(0), scribble(22, 100)], misses("blue"))
    assert (flags(record), record.next_side, record.outcome) == ([], "red", None)


@pytest.mark.parametrize(("aside", "then"), [(2.58, "green"), (2.58, "blue"), (2.62, "green"), (2.62, "blue")])
def test_after_an_unsure_call_on_a_last_tank_the_players_may_go_either_way(aside, then):
    first_round = [misses(ink) for ink in ("red", "green", "blue")]
    assert flags(game(three(), *first_round, red_hits_green(aside), misses(then))) == []


def test_filled_tanks_that_a_scanner_has_hollowed_stay_with_their_army():
    styles = ["open"] * 7 + ["filled"] * 3
    record = game([circle(*at, style) for at, style in zip(SEATS[0] + SEATS[1], styles, strict=True)])
    assert forces(record) == {"open": 5, "filled": 5}


def test_an_army_whose_pale_ink_measures_as_two_hues_is_one_side():
    hues = [(0.79, 0.6, 0.15), (0.68, 0.74, 0.15), (0.15, 0.18, 0.43), (0.26, 0.42, 0.15), (0.18, 0.36, 0.15)]
    pale = [circle(*at, colour=hue) for at, hue in zip(SEATS[0], hues, strict=True)]
    assert forces(game([*pale, *(circle(*at, "filled") for at in SEATS[1])])) == {"open": 5, "filled": 5}


def test_rings_that_are_neither_plainly_open_nor_filled_do_not_split_a_side():
    styles, rows = ("open", "open", "open", "filled", "filled"), ((25, INKS["red"]), (272, INKS["black"]))
    tanks = [circle(25 + 40 * n, y, style, ink) for y, ink in rows for n, style in enumerate(styles)]
    record = game([replace(tank, style_confidence=0.6) for tank in tanks])
    ends = {(tank.side, tank.at_mm[1] < 150) for tank in record.photos[0].tanks}
    assert (len(ends), [*forces(record).values()]) == (2, [5, 5])
