from itertools import count

import pytest

from referee.runtime.prefetch import prefetched


def test_items_come_in_order_and_a_fault_comes_in_its_place():
    def failing():
        yield from range(5)
        raise OSError("unplugged")

    got = []
    with pytest.raises(OSError, match="unplugged"), prefetched(failing(), 3) as items:
        got.extend(items)
    assert got == [0, 1, 2, 3, 4]


def test_it_keeps_only_so_far_ahead():
    endless = count()
    with prefetched(endless, 3) as items:
        assert next(items) == 0
    assert next(endless) <= 4
