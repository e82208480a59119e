import multiprocessing

from referee.runtime.workers import Workers
from tests.runtime.fragile import doubled


def test_a_worker_that_dies_costs_only_its_own_item():
    before = multiprocessing.active_children()
    with Workers(2) as workers:
        assert [*workers.map(doubled, range(6), lambda _: None)] == [0, 2, 4, None, 8, 10]
    assert multiprocessing.active_children() == before
