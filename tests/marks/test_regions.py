import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from referee.marks.regions import BLOCK_PX, cells_of, regions_over

SHAPE = (1188, 840)


def area(regions):
    return sum(
        (rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in (r.shown for r in regions)
    )


@given(st.lists(st.tuples(st.integers(0, SHAPE[0] - 1), st.integers(0, SHAPE[1] - 1)), max_size=40))
def test_every_change_is_read_once_in_a_shape_that_the_network_takes(changes):
    changed, read = np.zeros(SHAPE, bool), np.zeros(SHAPE, int)
    for place in changes:
        changed[place] = True
    for region in regions_over(cells_of(changed), SHAPE, 24):
        read[region.own] += 1
        assert all((span.stop - span.start) % BLOCK_PX == 0 for span in region.shown)
    assert (read[changed] == 1).all()


def test_a_stroke_across_the_page_costs_a_fraction_of_the_page():
    changed = np.zeros(SHAPE, bool)
    changed[np.arange(840) + 100, np.arange(840)] = True
    assert area(regions_over(cells_of(changed), SHAPE, 24)) < 0.3 * changed.size
