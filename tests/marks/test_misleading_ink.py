from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from referee.curves import length
from referee.marks.bodies import with_doubts
from referee.marks.gauge import Gauge, Gauged
from referee.marks.layers import Layer
from referee.marks.parting import parted
from referee.marks.strokes import Surroundings, measured_stroke
from referee.page.flatten import Flat, Pyramid
from referee.page.light import PAPER_LEVEL, PX_PER_MM
from referee.shapes import Circle
from referee.warp import Warp
from tests.marks.test_shapes_from_ink import NOWHERE, drawn, ring


def flat_of(dark):
    return Flat(cv2.merge([(PAPER_LEVEL * (1 - dark)).astype(np.uint8)] * 3), ~NOWHERE)


def flick(start_y, end_y, weights=(0.8, 0.2)):
    down = np.interp(np.arange(len(NOWHERE)) / PX_PER_MM, (start_y, end_y), weights)
    return drawn([(50, start_y), (50, end_y)]) * down[:, None].astype(np.float32)


def tank_at(centre, radius=3.0):
    return Circle(1, ring(centre, radius)[:-1], np.full(59, 0.05))


@pytest.mark.parametrize(("onward", "lengths"), [((0.8, 0.2), [40, 40]), ((0.2, 0.1), [92])])
def test_a_line_is_two_shots_only_if_it_grows_heavy_again_beyond_a_tank(onward, lengths):
    ink, old = flick(20, 60) + flick(72, 112, onward), drawn(ring((50, 68)))
    around = Surroundings(flat_of(np.maximum(ink, 0.8 * old)), np.float32(ink > 0.05), old > 0, NOWHERE, True)
    parts = parted(np.array([(50.0, 20), (50, 112)]), around, [tank_at((50, 68))])
    assert [length(part) for part in parts] == pytest.approx(lengths, abs=1.5)


@pytest.mark.parametrize(("tail", "ends_at"), [(0.0, 60), (0.15, 75)])
def test_a_tail_runs_on_along_ruling_only_where_the_ruling_has_darkened(tail, ends_at):
    def credulous(path, wanted):
        ones = np.ones(len(path))
        return Gauged(0 * ones, 0.2 * ones, 0.05 * ones, 0.05 * ones, np.float32(path[:, 1] > 20), ones)

    ruling, ink = 0.2 * drawn([(50, 0), (50, 200)]), flick(20, 60)
    now = np.minimum(ruling + ink + flick(60, 75, (tail, tail)), 0.9)
    around = Surroundings(flat_of(now), np.float32(ink > 0), NOWHERE, NOWHERE, True, None, flat_of(ruling).dark)
    stroke = measured_stroke(1, np.array([(50.0, 20), (50, 60)]), SimpleNamespace(along_stroke=credulous), around)
    assert stroke.path_mm[-1, 1] == pytest.approx(ends_at, abs=4.5)


@pytest.mark.parametrize(("ruling", "is_doubted"), [(0.15, False), (0.6, True)])
def test_an_edge_on_ruling_as_dark_as_the_pen_is_doubted(ruling, is_doubted):
    ink, tank = drawn(ring((50, 50), 2.8)), tank_at((50, 50))
    layers = {Layer.INK: ink, Layer.NEW_INK: ink, Layer.SHOT: 0 * ink, Layer.DASH: 0 * ink}
    flat = flat_of(np.maximum(0.5 * ink, ruling * drawn([(52.8, 0), (52.8, 200)])))
    on_ruling, opposite = with_doubts(tank, layers, flat).errors_mm[[0, 30]]
    assert (on_ruling > 0.2, opposite > 0.2) == (is_doubted, False)


def test_a_jet_black_tank_is_gauged_as_well_as_any():
    photo = cv2.circle(np.full((2400, 2400, 3), 200, np.uint8), (1200, 1200), 240, (6, 6, 6), -1)
    photo = cv2.GaussianBlur(cv2.resize(photo, (150, 150), interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    photo = np.uint8(np.clip(photo + np.random.default_rng(1).normal(0, 3, photo.shape), 0, 255))
    tank = Gauge(Pyramid(photo), Warp((30.0, 30.0), np.diag([5.0, 5.0, 1.0])), None).measured(tank_at((15, 15), 2.8))
    assert np.hypot(*(tank.points_mm - tank.centre_mm).T) == pytest.approx(3, abs=0.2)
    assert tank.errors_mm.max() < 0.15
