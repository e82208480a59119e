import threading

import pytest

from referee.runtime import cores


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setattr(cores, "_threads", 2)


def test_work_side_by_side_is_done_at_once_and_comes_back_in_order(two_threads):
    both = threading.Barrier(2, timeout=60)
    assert cores.side_by_side(lambda number: (both.wait(), number * 2)[1], [1, 2, 3, 4]) == [2, 4, 6, 8]


def test_a_fault_in_work_side_by_side_reaches_the_caller(two_threads):
    with pytest.raises(ZeroDivisionError):
        cores.side_by_side(lambda number: 1 / number, [1, 0])
