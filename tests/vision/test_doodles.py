"""What children add to the page in play, which is neither a move nor a shot."""

import numpy as np
import pytest

from referee.model.curves import rotated
from tests.vision.sketch import BLACK, BLUE, Sketch, ring

HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, 9)
BOWL = np.column_stack([np.cos(HALF_TURN), np.sin(HALF_TURN) / 2])
LETTERS = {  # two units high
    "B": [[(-0.6, 1), (-0.6, -1), *(BOWL * (1.1, 1) - 0.5), *(BOWL * (1.3, 1) + (-0.5, 0.5))]],
    "O": [ring(0, 0, 1)],
    "M": [[(-0.8, 1), (-0.8, -1), (0, 0.4), (0.8, -1), (0.8, 1)]],
}


def word(text):
    return [np.add(line, (2.5 * place, 0)) for place, letter in enumerate(text) for line in LETTERS[letter]]


def with_a_kill():
    sketch = Sketch(width_mm=0.4)
    for x in (20, 45, 70):
        sketch.tank(x, 15, ink=BLUE)
        sketch.tank(x, 125, solid=True)
    sketch.read()
    sketch.line((45, 18.5), (46, 135), ink=BLUE)
    return sketch


def after_a_kill(lines, at, size_mm, angle):
    sketch = with_a_kill()
    for line in lines:
        sketch.line(*(rotated(np.array(line, float) * size_mm, angle) + at), ink=BLUE)
    sketch.read()
    return sketch.match.record()


def assert_only_the_kill(record):
    (turn,) = record.turns
    assert (turn.shot.verdict, turn.shot.sure) == ("destroyed", True)
    assert (turn.moves, turn.flags, record.photos[-1].flags) == ([], [], [])
    assert len(record.photos[-1].tanks) == 6


@pytest.mark.parametrize(("at", "angle"), [((38, 75), 0.4), ((33, 90), -0.6), ((10, 70), 0)])
def test_an_o_of_boom_is_no_tank_even_on_the_shot(at, angle):
    assert_only_the_kill(after_a_kill(word("BOOM"), at, 3, angle))


@pytest.mark.parametrize("angle", [0.2, -0.2, 1.3])
def test_a_slash_through_a_kill_is_no_move_that_brings_it_back(angle):
    sketch = with_a_kill()
    sketch.read()
    sketch.line(*np.add(rotated(np.array([(-5.4, 4.5), (5.4, -4.5)]), angle), (45, 125)), ink=BLUE)
    sketch.line((70, 121.7), (70, 3))
    sketch.read()
    record = sketch.match.record()
    assert [(turn.moves, turn.flags) for turn in record.turns] == [([], [])] * 2
    assert [tank.id for tank in record.photos[-1].tanks if tank.state == "destroyed"] == ["O3", "F2"]


CLOUD = ring(0, 0, 1, 80) * (6 + 1.2 * np.abs(np.sin(np.linspace(0, 7 * np.pi, 81))))[:, None]
ZIGZAG = np.array([(-4 + 0.9 * step, 4 * (-1) ** step) for step in range(10)])
CROSS = [np.array([(-4, -4), (4, 4)]), np.array([(-4, 4), (4, -4)])]


@pytest.mark.parametrize("tail_mm", [2.5, 3.5])
@pytest.mark.parametrize("lines", [[], [CLOUD, rotated(0.8 * ZIGZAG, 1.2)], CROSS], ids=["alone", "explosion", "cross"])
def test_a_short_tail_beyond_a_solid_tank_makes_a_sure_kill(lines, tail_mm):
    sketch = Sketch(width_mm=0.4)
    for x in (20, 45, 70):
        sketch.tank(x, 15, ink=BLUE)
        sketch.tank(x, 120, 4, solid=True)
    sketch.read()
    sketch.line((45, 18.5), (45.4, 108), ink=BLUE)
    sketch.line((45.4, 108), (45.5, 124.2 + tail_mm), ink=(130, 140, 200), width_mm=0.3)
    for line in lines:
        sketch.line(*np.add(line, (45, 120)), ink=BLUE)
    sketch.read()
    assert_only_the_kill(sketch.match.record())


@pytest.mark.parametrize(("ink", "size", "angle"), [(BLUE, 0.9, 0), (BLUE, 1.1, 0.3), (BLACK, 0.9, 0.3)])
def test_a_cross_on_a_solid_tank_is_a_sure_kill_on_a_finished_sheet(ink, size, angle):
    sketch = Sketch(width_mm=0.4)
    for x in (20, 45, 70):
        sketch.tank(x, 15, ink=ink)
        sketch.tank(x, 115, 3.5, solid=True)
    sketch.line((20, 111), (32, 4))
    sketch.line((45, 18.5), (45.5, 132), ink=ink)
    for line in CROSS:
        sketch.line(*(rotated(line * size, angle) + np.array((45, 115))), ink=ink)
    sketch.read()
    tanks = sketch.match.record().photos[0].tanks
    assert [(tank.id, tank.state) for tank in tanks if tank.state != "alive"] == [("F2", "destroyed")]
    assert [tank.sure for tank in tanks] == [True] * 6
