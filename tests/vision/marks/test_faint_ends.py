import numpy as np
import pytest

from referee.vision.ink.layers import Layer
from referee.vision.marks.faint_ends import with_faint_ends
from tests.vision.marks.test_misleading_ink import flick, observed, tank_at
from tests.vision.marks.test_shapes_from_ink import NOWHERE, drawn

HEAD = np.linspace((50, 20), (50, 55), 24)
BARE = np.zeros(NOWHERE.shape, np.float32)


def followed(new, old=BARE, tanks=(), new_tanks=(), said=None):
    """The ends of HEAD, down the page, when this much more was drawn with it."""
    noises = np.random.default_rng(1).normal(0.05, 0.012, (2, *BARE.shape)).astype(np.float32)
    seen = observed(old + new + noises[0], said or {}, old + noises[1], old > 0.1, outlines=tanks)
    return sorted(with_faint_ends(HEAD, seen, new_tanks)[[0, -1], 1])


def line(start, end, darkness):
    return darkness * drawn([(50, start), (50, end)])


def test_a_faint_tail_is_followed_to_its_end():
    assert followed(line(20, 55, 0.2) + line(55, 120, 0.06)) == pytest.approx([20, 120], abs=2)


def test_a_line_that_has_ended_gains_nothing_from_noise_or_from_an_older_line_ahead():
    assert followed(line(20, 55, 0.2), old=line(56, 120, 0.3)) == pytest.approx([20, 55], abs=1)


@pytest.mark.parametrize("middle_mm", [50, 53])
def test_a_line_that_has_ended_is_not_carried_on_along_the_soft_shadow_of_a_pen(middle_mm):
    down, across = np.indices(BARE.shape, np.float32) / 4
    shadow = 0.4 * np.exp(-(((across - middle_mm) / 3.5) ** 2)) * np.clip((down - 45) / 10, 0, 1)
    assert followed(line(20, 55, 0.2) + shadow) == pytest.approx([20, 55], abs=3)


def test_a_stroke_is_followed_along_an_older_one():
    assert followed(line(20, 100, 0.25), old=line(50, 130, 0.25) + 0.3 * drawn([(90, 5), (90, 140)])) == pytest.approx(
        [20, 100], abs=2
    )


def test_a_stroke_is_not_followed_back_through_its_own_tank():
    assert followed(line(2, 55, 0.2), new_tanks=[tank_at((50, 16))])[0] == pytest.approx(20, abs=1)


@pytest.mark.parametrize(("weights", "begins_at"), [((0.3, 0.1), 20), ((0.2, 0.2), 2)])
def test_only_the_heavy_end_of_a_stroke_stops_at_an_older_tank(weights, begins_at):
    assert followed(flick(2, 55, weights), tanks=[tank_at((50, 16))])[0] == pytest.approx(begins_at, abs=1.5)


@pytest.mark.parametrize(("tanks", "ends_at"), [([tank_at((50, 90))], 55), ([], 84)], ids=["a trail", "skips"])
def test_dashes_ahead_are_a_tail_unless_they_lead_to_a_new_tank(tanks, ends_at):
    dashes = sum(line(start, start + 6, 1) for start in (57, 64, 71, 78))
    ends = followed(line(20, 55, 0.2) + 0.2 * dashes, new_tanks=tanks, said={Layer.DASH: dashes})
    assert ends[1] == pytest.approx(ends_at, abs=1)
