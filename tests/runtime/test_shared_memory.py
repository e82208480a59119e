import numpy as np
import pytest

from referee.runtime.shared_memory import SharedMemory

PICTURE = np.random.default_rng(0).random((301, 200), np.float32)
MIXED = {"odd": PICTURE[:, :101] > 0.5, "whole": PICTURE, "turned": PICTURE.T, "gaps": PICTURE[::2], "few": PICTURE[0]}


@pytest.mark.parametrize("size", [1, 300_000, 2_000_000], ids=["none fits", "some fit", "all fit"])
def test_arrays_arrive_whole_whether_or_not_there_is_room(size):
    memory = SharedMemory(size)
    arrived = memory.unpacked(memory.packed(MIXED))
    assert arrived.keys() == MIXED.keys()
    assert all(np.array_equal(arrived[name], sent) and arrived[name].flags.aligned for name, sent in MIXED.items())


def test_a_picture_that_fits_is_not_in_the_pickle():
    pickled, _ = SharedMemory(PICTURE.nbytes).packed(PICTURE)
    assert len(pickled) < 1000
