import pytest

from referee.vision.repeats import has_same_ink
from tests.vision.marks.test_misleading_ink import flat_of
from tests.vision.marks.test_shapes_from_ink import drawn

OLD, NEW = drawn([(20, 20), (90, 120)], width_px=3), drawn([(20, 100), (80, 20)], width_px=3)
RULING = sum(drawn([(0, y), (100, y)], width_px=1) for y in range(8, 120, 8))


def is_repeat(now, before):
    return has_same_ink(flat_of(now.clip(0, 0.9)), flat_of(before), OLD > 0.3)


@pytest.mark.parametrize("darkness", [0.6, 0.25], ids=["as dark as the old", "faint"])
def test_a_new_line_makes_a_photo_no_repeat(darkness):
    assert not is_repeat(0.6 * OLD + darkness * NEW, 0.6 * OLD)


def test_a_twin_whose_ruling_is_now_as_dark_as_its_ink_was_is_a_repeat():
    plain = 0.3 * OLD + 0.1 * RULING
    assert is_repeat(3 * plain, plain)
