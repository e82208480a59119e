"""One stroke that was traced twice."""

from dataclasses import replace

from referee.vision.marks.merging import SHARED, SHARED_IN_A_TURN, distinct
from tests.shapes import stroke


def test_a_crayons_line_that_is_traced_along_either_side_is_one():
    sides = [stroke((x, 20), (x, 200)) for x in (50, 50.9)]
    assert len(distinct([replace(side, half_widths_mm=side.half_widths_mm + 0.4) for side in sides], SHARED)) == 1


def test_of_two_ways_on_from_a_fork_a_turn_keeps_the_one_that_looks_more_like_a_shot():
    true, astray = stroke((50, 20), (50, 150), (54, 230)), stroke((50, 20), (50, 240), confidence=0.6)
    assert distinct([astray, true], SHARED_IN_A_TURN) == (true,)
    assert distinct([astray, true], SHARED) == (astray, true)
