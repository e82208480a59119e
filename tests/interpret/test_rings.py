from dataclasses import replace

from referee.interpret.rings import rings_among
from referee.replay import replay
from tests.shapes import circle, readings, stroke, trail


def test_each_ring_is_found_once_and_a_chain_is_none():
    steps = ["ab", "ba", "bc", "cd", "de", "ec", "ef", "fg"]
    assert sorted("".join(sorted(ring)) for ring in rings_among([tuple(step) for step in steps])) == ["ab", "cde"]


def test_many_stray_trails_between_doubtful_circles_leave_the_armies_sure():
    """Taken half one way and half the other, each would explain its marks with no tank, and prolong the search."""
    marks = [stroke((30, 23), (10, 250))]
    for x in range(30, 200, 35):
        marks += [circle(x, 20), circle(x, 280, "filled")]
        for y in (105, 140, 175):
            *dashes, end = trail(x + 17, y, (5,))
            marks += [*dashes, *(replace(one, confidence=0.5) for one in (circle(x + 17, y), end))]
    (photo,) = replay(readings(marks)).photos
    assert [tank.sure for tank in photo.tanks] == [True] * 10
