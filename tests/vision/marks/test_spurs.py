"""Thin ink that sticks out of a body is a part of it."""

import numpy as np
import pytest

from tests.vision.sketch import PENCIL, Sketch, plain, ring

PALE_BLUE = (150, 170, 215)


def with_armies(sides=48):
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 15, 5, sides)
        sketch.tank(x, 125, 5, sides, solid=True)
    return sketch


def test_a_shot_across_the_tip_of_a_rock_is_blocked():
    sketch = with_armies()
    sketch.line(*ring(22, 70, 11, 24)[2:-3], (47, 68), ring(22, 70, 11, 24)[2])
    sketch.line((47, 68), (49.5, 67.6))
    sketch.read()
    sketch.line((46, 20.4), (49.5, 100))
    sketch.read()
    assert [shot.verdict for shot in sketch.match.record().shots] == ["blocked"]


@pytest.mark.parametrize("sides", [4, 48], ids=["square", "round"])
def test_a_tank_reaches_to_the_end_of_its_gun(sides):
    sketch = with_armies(sides=sides)
    for x in (20, 45, 70):
        sketch.line((x + (3.5 if sides == 4 else 5), 15), (x + 8, 15), width_mm=0.7)
    reaches = sorted(tank.area.bounds[2] for tank in sketch.read().circles if tank.style == "open")
    assert reaches == pytest.approx([28.35, 53.35, 78.35], abs=0.4)


def test_neither_ruling_nor_a_dash_that_touches_a_tank_is_a_part_of_it():
    sketch = Sketch()
    for y in np.arange(3, 140, 8.0):
        sketch.line((0, y), (100, y), ink=PALE_BLUE, width_mm=0.35)
    for x in (20, 45, 70):
        sketch.tank(x, 20)
        sketch.tank(x, 122, solid=True)
    tanks = sketch.read().circles
    for y in (25, 32, 39):
        sketch.line((45, y), (45, y + 5))
    sketch.tank(45, 47)
    tanks += sketch.read().circles
    assert [np.ptp(tank.points_mm, axis=0).max() for tank in tanks] == pytest.approx([6.3] * 7, abs=0.6)


@pytest.mark.parametrize(("sides", "solid", "radius"), [(4, True, 3), (3, False, 4)], ids=["square", "triangle"])
def test_the_last_dash_of_a_trail_is_no_gun_though_it_touches_a_tank_that_is_not_round(sides, solid, radius):
    sketch = Sketch()
    for x in (20, 45, 70):
        sketch.tank(x, 15, radius, sides, solid=solid)
        sketch.tank(x, 125, radius, sides, solid=not solid)
    sketch.read()
    sketch.line(*(corners := ring(45, 48, radius, sides)), solid=solid)
    x, top = corners[corners[:, 1].argmin()] if sides == 3 else (45, corners[:, 1].min())
    for start, end in (((0, 0), (0.6, 3.5)), ((2, 7.5), (2, 11.5)), ((1.5, 14.5), (1, 19.5))):
        sketch.line(*((x + aside, top - up) for aside, up in (start, end)))
    (tank,) = sketch.read().circles
    assert tank.area.bounds[1] == pytest.approx(top, abs=0.6)


def test_a_tank_that_is_drawn_in_play_keeps_a_gun_that_ends_on_dark_ruling():
    sketch = with_armies(sides=4)
    for y in np.arange(4, 140, 8.0):
        sketch.line((0, y), (100, y), ink=(110, 120, 150), width_mm=0.35)
    sketch.read()
    sketch.tank(45, 53, 5, 4, ink=PENCIL)
    sketch.line((48.5, 50.8), (53, 52), ink=PENCIL)
    (tank,) = plain(sketch.read().circles)
    assert tank.area.bounds[2] == pytest.approx(53.2, abs=0.8)
