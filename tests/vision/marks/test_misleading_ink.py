from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import shapely

from referee.model.shapes import Blot, Circle, Marks
from referee.model.warp import Warp
from referee.vision.ink.layers import Layer
from referee.vision.marks.bodies import with_edge_doubted
from referee.vision.marks.gauge import Gauge, Gauged
from referee.vision.marks.observation import Observation
from referee.vision.marks.rings import unmapped_rings
from referee.vision.marks.shot_lines import shot_lines
from referee.vision.marks.strokes import measured_stroke
from referee.vision.marks.unexplained import with_unexplained
from referee.vision.page.flatten import Flat, Pyramid
from referee.vision.page.light import PAPER_LEVEL, PX_PER_MM
from tests.shapes import stroke
from tests.vision.marks.test_shapes_from_ink import NOWHERE, drawn, ring


class Said(dict):
    """Layers that are given rather than read. The rest are blank."""

    has_history = False

    def __missing__(self, layer):
        return np.zeros(NOWHERE.shape, np.float32)

    def has_any(self, layer, chance):
        return self[layer].max() > chance


def disc_at(x, y, radius):
    centre = round(x * PX_PER_MM), round(y * PX_PER_MM)
    return np.float32(cv2.circle(np.zeros(NOWHERE.shape, np.uint8), centre, round(radius * PX_PER_MM), 1, -1))


def flat_of(dark):
    return Flat(cv2.merge([(PAPER_LEVEL * (1 - dark)).astype(np.uint8)] * 3), ~NOWHERE)


def observed(dark, said, earlier_dark=None, other_ink=NOWHERE, along_stroke=None, outlines=()):
    layers, gauge = Said(said), SimpleNamespace(along_stroke=along_stroke)
    layers.has_history = earlier_dark is not None
    before = flat_of(earlier_dark).dark if layers.has_history else None
    return Observation(flat_of(dark), layers, gauge, ~NOWHERE, other_ink, True, before, tuple(outlines))


def flick(start_y, end_y, weights=(0.8, 0.2)):
    down = np.interp(np.arange(len(NOWHERE)) / PX_PER_MM, (start_y, end_y), weights)
    return drawn([(50, start_y), (50, end_y)]) * down[:, None].astype(np.float32)


def tank_at(centre, radius=3.0):
    return Circle(1, ring(centre, radius)[:-1], np.full(59, 0.05))


@pytest.mark.parametrize(("tail", "ends_at"), [(0.0, 60), (0.15, 75)])
def test_a_tail_runs_on_along_ruling_only_where_the_ruling_has_darkened(tail, ends_at):
    def credulous(path, wanted):
        ones = np.ones(len(path))
        return Gauged(0 * ones, 0.2 * ones, 0.05 * ones, 0.05 * ones, np.float32(path[:, 1] > 20), ones)

    ruling, ink = 0.2 * drawn([(50, 0), (50, 200)]), flick(20, 60)
    now = np.minimum(ruling + ink + flick(60, 75, (tail, tail)), 0.9)
    seen = observed(now, {Layer.NEW_INK: np.float32(ink > 0)}, ruling, along_stroke=credulous)
    found = measured_stroke(1, np.array([(50.0, 20), (50, 60)]), seen)
    assert found.path_mm[-1, 1] == pytest.approx(ends_at, abs=4.5)


@pytest.mark.parametrize(("ruling", "is_doubted"), [(0.15, False), (0.6, True)])
def test_an_edge_on_ruling_as_dark_as_the_pen_is_doubted(ruling, is_doubted):
    ink, tank = drawn(ring((50, 50), 2.8)), tank_at((50, 50))
    layers = {Layer.INK: ink, Layer.NEW_INK: ink, Layer.SHOT: 0 * ink, Layer.DASH: 0 * ink}
    flat = flat_of(np.maximum(0.5 * ink, ruling * drawn([(52.8, 0), (52.8, 200)])))
    on_ruling, opposite = with_edge_doubted(tank, Said(layers), flat).errors_mm[[0, 30]]
    assert (on_ruling > 0.2, opposite > 0.2) == (is_doubted, False)


def test_a_jet_black_tank_is_gauged_as_well_as_any():
    photo = cv2.circle(np.full((2400, 2400, 3), 200, np.uint8), (1200, 1200), 240, (6, 6, 6), -1)
    photo = cv2.GaussianBlur(cv2.resize(photo, (150, 150), interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    photo = np.uint8(np.clip(photo + np.random.default_rng(1).normal(0, 3, photo.shape), 0, 255))
    tank = Gauge(Pyramid(photo), Warp((30.0, 30.0), np.diag([5.0, 5.0, 1.0])), None).measured(tank_at((15, 15), 2.8))
    assert np.hypot(*(tank.points_mm - tank.centre_mm).T) == pytest.approx(3, abs=0.2)
    assert tank.errors_mm.max() < 0.15


def test_a_ring_beside_a_stroke_is_unmapped_unless_it_is_known_or_made_of_crossing_lines():
    triangle = [(50, 100), (57, 104), (50, 108), (50, 100)]
    ink = drawn([(50, 20), (50, 150)], ring((53, 40)), ring((53, 70)), ring((90, 70)), triangle)
    (found,) = unmapped_rings({Layer.INK: ink}, ink > 1, [stroke((50, 20), (50, 150))], [tank_at((53, 40))])
    assert found.centre_mm == pytest.approx((53, 70), abs=0.5)


def test_a_filled_or_unclosed_tank_beside_a_stroke_is_unmapped_but_a_dash_or_a_known_tank_is_not():
    old = np.zeros((round(200 * PX_PER_MM), round(100 * PX_PER_MM)), np.uint8)
    x, radius = round(53 * PX_PER_MM), round(3 * PX_PER_MM)
    known, filled, unclosed, dash = (round(y * PX_PER_MM) for y in (40, 70, 100, 130))
    for y in (known, filled):
        cv2.circle(old, (x, y), radius, 1, -1)
    cv2.ellipse(old, (x, unclosed), (radius, radius), 0, 30, 330, 1, 2)
    cv2.line(old, (x - radius, dash), (x + radius, dash), 1, 2)
    layers = {Layer.INK: old.astype(np.float32)}
    found = unmapped_rings(layers, old > 0, [stroke((50, 20), (50, 150))], [tank_at((53, 40))])
    assert sorted(round(ring.centre_mm[1]) for ring in found) == [70, 100]


def test_ink_past_a_strokes_end_and_a_lost_rock_are_unexplained_and_writing_is_not():
    word, read = drawn([(90, 20), (100, 20)]), Marks(strokes=(stroke((50, 20), (50, 100)),))
    ink = drawn([(50, 20), (50, 100), (58, 108)]) + word > 0.5
    marks = with_unexplained(read, Said({Layer.WRITING: word, Layer.ROCK: disc_at(20, 150, 8)}), word * 0, ink)
    assert [end.ink_goes_on for end in marks.strokes[0].ends] == [False, True]
    assert np.allclose([patch.centroid.coords[0] for patch in marks.unexplained], [(54, 104), (20, 150)], atol=1)


def test_a_wider_loop_of_a_scribble_is_not_unexplained_and_a_ring_beside_it_is():
    read = Marks(blots=(Blot("scribble", shapely.Point(50, 50).buffer(5)),))
    ink = drawn([(47.5, 42.3), (52.5, 42.3)]) + drawn(ring((62, 50))) > 0.5
    (patch,) = with_unexplained(read, Said({}), ink * np.float32(0), ink).unexplained
    assert patch.centroid.dwithin(shapely.Point(62, 50), 1)


def test_a_stroke_that_steps_aside_is_uncertain_there():
    def obedient(path, wanted):
        ones = np.ones(len(path))
        return Gauged(0 * ones, 0.2 * ones, 0.03 * ones, 0.03 * ones, np.float32(abs(path[:, 1] - 60) < 40), ones)

    rough = np.array([(50.0, 20), (50, 59), (52, 62), (52, 100)])
    found = measured_stroke(
        1, rough, observed(0.5 * drawn(rough), {Layer.NEW_INK: drawn(rough)}, along_stroke=obedient)
    )
    assert np.interp(60, found.path_mm[:, 1], found.errors_mm) > 0.3 > 4 * np.median(found.errors_mm)


@pytest.mark.parametrize(("now", "before", "lines"), [("line", "bare", 1), ("bare", "shade", 0), ("shade", "bare", 0)])
def test_a_line_that_the_network_sees_is_a_shot_only_if_the_photo_has_gained_one(now, before, lines):
    said, shade = drawn([(50, 20), (62, 150)]), np.zeros(NOWHERE.shape, np.float32)
    cv2.fillPoly(shade, [np.int32(np.array([(50, 20), (62, 150), (68, 150), (56, 20)]) * PX_PER_MM)], 0.4)
    darks = {"line": 0.2 * said, "bare": 0 * said, "shade": shade}
    assert len(shot_lines(observed(darks[now], {Layer.SHOT: said}, darks[before]), [])) == lines


@pytest.mark.parametrize(("darkness", "lines"), [(0.38, 0), (0.55, 1)])
def test_a_line_on_older_ink_is_a_shot_only_if_it_is_a_second_coat(darkness, lines):
    said, other = drawn([(50, 20), (62, 150)]), drawn([(20, 5), (20, 155)]) + drawn([(85, 5), (85, 155)])
    seen = observed(darkness * said + 0.3 * other, {Layer.SHOT: said}, 0.3 * (said + other), ~NOWHERE)
    assert len(shot_lines(seen, [])) == lines


@pytest.mark.parametrize(("has_a_shot", "lines"), [(True, [62]), (False, [20])])
def test_a_line_that_the_network_sees_only_a_piece_of_is_no_shot_beside_a_plain_one(has_a_shot, lines):
    shot, ruled = has_a_shot * drawn([(50, 20), (62, 150)]), drawn([(15, 20), (20, 150)])
    seen = observed(0.3 * (shot + ruled), {Layer.SHOT: shot + drawn([(15, 20), (16, 46)])}, 0 * ruled)
    assert [line[:, 0].max() for line in shot_lines(seen, [])] == pytest.approx(lines, abs=1)


def test_the_new_tail_of_a_shot_along_an_older_one_is_kept_though_the_rest_has_hardly_darkened():
    older, tail = 0.8 * drawn([(50, 5), (50, 170)]), 0.2 * drawn([(50, 172), (50, 195)])
    said = {Layer.SHOT: drawn([(50, 5), (50, 80)]) + np.float32(tail > 0)}
    (line,) = shot_lines(observed(older + tail, said, older, older > 0), [])
    assert line[:, 1].max() == pytest.approx(195, abs=3)
