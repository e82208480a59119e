import cv2
import numpy as np
import pytest

from referee.watching.pace import Pace


def is_lifelike(thumbnails):
    pace = Pace()
    for thumbnail in thumbnails:
        pace.see(thumbnail)
    return pace.is_lifelike


def paper():
    return np.full((135, 240, 3), 210, np.uint8)


@pytest.mark.parametrize(("speed", "expected"), [(1, True), (15, False)])
def test_a_hand_glides_in_life_and_jumps_in_a_time_lapse(speed, expected):
    places = (round(120 + 80 * np.sin(number * speed / 20)) for number in range(100))
    assert is_lifelike(cv2.circle(paper(), (x, 70), 30, (80, 110, 160), -1) for x in places) is expected


def test_ink_that_grows_with_no_hand_in_sight_may_be_a_time_lapse():
    page = paper()
    assert not is_lifelike(cv2.line(page, (20 + 5 * n, 10), (30 + 5 * n, 120), (150,) * 3).copy() for n in range(40))
