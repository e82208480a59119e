"""The watcher alone: each moment that it picks is taken as read."""

import cv2
import numpy as np
import pytest

from calibration.simulator.film import FIRST_KILL, MAP, MOVED, SHEET_MM, Film, Take, drawing
from calibration.simulator.paper import Stationery
from referee.model.warp import UNIT_SQUARE
from referee.watching.frames import Frame
from referee.watching.patience import PATIENCE_S
from referee.watching.stills import combined
from referee.watching.watcher import Watcher

CLEAR_OF_THE_SHOT, ACROSS_THE_SHOT = (130, 150), (150, 62)


@pytest.fixture(scope="module")
def film():
    return Film(stationery=Stationery("ruled", 8.0))


def corners(film, take):
    return np.array([film.to_px(corner, take) for corner in UNIT_SQUARE * SHEET_MM])


def watching(film, step):
    watcher = Watcher()
    watcher.know(film.frame(Take(step)), corners(film, Take(step)), SHEET_MM)
    return watcher


def chosen(film, step, script, fps=10):
    """The times of the moments picked."""
    watcher, times = watching(film, step), []
    takes = [take for take, seconds in script for _ in range(round(seconds * fps))]
    for take, (time_s, pixels) in zip(takes, film.frames(script, fps), strict=True):
        if watcher.wants(time_s) and (moment := watcher.see(Frame.of(pixels, time_s))):
            times.append(round(moment.frame.time_s, 2))
            watcher.know(moment.frame.pixels, corners(film, take), SHEET_MM, moment.change)
    return times


@pytest.mark.parametrize("fps", [5, 10, 30])
def test_picks_one_moment_just_after_the_hand_leaves(film, fps):
    (time_s,) = chosen(film, MOVED, [*drawing(FIRST_KILL), (Take(FIRST_KILL), 1.6)], fps)
    assert 0.4 < time_s <= 0.7


def test_a_hand_lifted_between_moving_and_firing_gives_two_moments(film):
    script = [*drawing(MOVED), (Take(MOVED), 0.5), *drawing(FIRST_KILL), (Take(FIRST_KILL), 0.5)]
    assert chosen(film, MAP, script) == [0.6, 1.5]


@pytest.mark.parametrize(
    "nuisance",
    [
        Take(MOVED, hand_mm=(170, 110)),
        Take(MOVED, pen_mm=(150, 100)),
        Take(MOVED, shadow_mm=(170, 110)),
        Take(MOVED, blur_px=2.5),
        Take(MOVED, slide_mm=(9, -5), turn_degrees=2),
    ],
    ids=["hand", "pen", "shadow", "blur", "slide"],
)
def test_nothing_but_ink_is_new(film, nuisance):
    assert chosen(film, MOVED, [(Take(MOVED), 0.4), (nuisance, 2.5), (Take(MOVED), 0.6)]) == []


@pytest.mark.parametrize(
    "in_the_way",
    [Take(FIRST_KILL, hand_mm=(170, 110)), Take(FIRST_KILL, pen_mm=ACROSS_THE_SHOT), Take(FIRST_KILL, blur_px=2.5)],
    ids=["hand", "pen", "blur"],
)
def test_waits_while_the_new_stroke_cannot_be_seen_whole(film, in_the_way):
    assert chosen(film, MOVED, [(in_the_way, 1.2), (Take(FIRST_KILL), 0.8)]) in ([1.3], [1.4], [1.5])


@pytest.mark.parametrize(
    "harmless",
    [
        Take(FIRST_KILL, pen_mm=CLEAR_OF_THE_SHOT),
        Take(FIRST_KILL, shadow_mm=(170, 80)),
        Take(FIRST_KILL, slide_mm=(-12, 4), turn_degrees=-2),
        Take(FIRST_KILL, turn_degrees=180),
        Take(FIRST_KILL, is_held=True),
    ],
    ids=["pen", "shadow", "slide", "turned round", "held"],
)
def test_does_not_wait_for_what_hides_nothing(film, harmless):
    (time_s,) = chosen(film, MOVED, [*drawing(FIRST_KILL), (harmless, 1.0), (Take(FIRST_KILL), 0.6)])
    assert time_s <= 1.0


def test_waits_for_a_hand_that_lingers_at_the_edge_unless_it_stays(film):
    lingering = Take(FIRST_KILL, hand_mm=(290, 200))
    assert chosen(film, MOVED, [(lingering, 1.8), (Take(FIRST_KILL), 0.4)]) == [2.0]
    assert len(chosen(film, MOVED, [(lingering, 3.4)])) == 1


def test_the_tip_of_a_pen_on_a_tank_is_no_shadow(film):
    watcher, frame = watching(film, MOVED), film.frame(Take(FIRST_KILL))
    ends = (np.rint(film.to_px(at_mm, Take(MAP))).astype(int).tolist() for at_mm in ((-20, 150), (40, 160)))
    cv2.line(frame, *ends, (60, 20, 12), round(6 * film.px_per_mm))
    assert not any(watcher.see(Frame.of(frame, tenth / 10)) for tenth in range(10))
    assert watcher.status == "hand"


def test_a_pen_is_left_out_of_the_picture_that_is_ruled_from(film):
    watcher, with_pen = watching(film, MOVED), Take(FIRST_KILL, pen_mm=CLEAR_OF_THE_SHOT)
    (moment,) = filter(None, (watcher.see(Frame.of(pixels, t)) for t, pixels in film.frames([(with_pen, 0.3)])))
    off = cv2.blur(cv2.absdiff(moment.frame.pixels, film.frame(Take(FIRST_KILL))), (5, 5))
    assert off.max() < 20


def test_a_sheet_that_trembles_in_the_hands_is_still_enough(film):
    jitter = np.random.default_rng(0).normal(0, 0.35, (14, 2))
    script = [(Take(FIRST_KILL, slide_mm=(x, y), is_held=True), 0.1) for x, y in jitter]
    assert len(chosen(film, MOVED, script)) == 1


def test_what_stays_in_the_way_is_left_to_the_reader_in_the_end(film):
    (time_s,) = chosen(film, MOVED, [(Take(FIRST_KILL, pen_mm=ACROSS_THE_SHOT), 2.4)])
    assert time_s >= PATIENCE_S["object"]


def test_a_refused_picture_is_offered_again_ever_more_seldom(film):
    watcher, times = watching(film, MOVED), []
    for time_s, pixels in film.frames([(Take(FIRST_KILL), 8)], fps=4):
        if watcher.see(Frame.of(pixels, time_s)):
            times.append(time_s)
            watcher.refused()
    assert times == [0.25, 2.25, 6.25]


def test_frames_from_before_a_slow_reading_are_not_blended_into_the_next_picture(film):
    watcher, before = watching(film, MOVED), film.frame(Take(FIRST_KILL))
    assert [bool(watcher.see(Frame.of(before, time_s))) for time_s in (0, 0.25)] == [False, True]
    watcher.refused()
    after = cv2.subtract(before, np.full_like(before, 2))
    assert np.array_equal(watcher.see(Frame.of(after, 10)).frame.pixels, after)


def test_combining_frames_lowers_the_noise_and_leaves_out_a_blurred_one(film):
    rng, clean = np.random.default_rng(0), film.frame(Take(MAP))
    noisy = [np.clip(clean + rng.normal(0, 4, clean.shape), 0, 255).astype(np.uint8) for _ in range(2)]
    frames = [Frame.of(pixels, 0) for pixels in (*noisy, film.frame(Take(MAP, blur_px=3)))]
    picture = combined(frames, corners(film, Take(MAP)) / film.size_px)
    assert cv2.norm(picture, clean) < 0.8 * cv2.norm(noisy[0], clean)


def offered_and_refused(film, script):
    watcher, times = Watcher(), []
    for time_s, pixels in film.frames(script, fps=5):
        if watcher.see(Frame.of(pixels, time_s)):
            times.append(time_s)
            watcher.refused()
    return times


def test_a_hand_that_keeps_resting_on_an_unknown_sheet_is_waited_out(film):
    resting = [(Take(MAP, hand_mm=(120 + 25 * (rest % 2), 80)), 0.8) for rest in range(3)]
    assert offered_and_refused(film, [*resting, (Take(MAP), 0.4)]) == [2.6]


def test_after_each_refusal_an_unknown_sheet_must_lie_still_for_longer(film):
    nudged = [(Take(MAP, slide_mm=(20 * (pause % 2), 0)), 0.8) for pause in range(4)]
    assert offered_and_refused(film, [*nudged, (Take(MAP), 1.4)]) == [0.2, 1.4, 4.2]


@pytest.mark.parametrize(
    ("first", "then", "is_hunch", "is_borne_out"),
    [
        (Take(FIRST_KILL), Take(FIRST_KILL), True, True),
        (Take(MOVED), Take(FIRST_KILL), True, False),
        (Take(FIRST_KILL), Take(FIRST_KILL, slide_mm=(15, 0)), True, False),
        (Take(FIRST_KILL, pen_mm=CLEAR_OF_THE_SHOT), Take(FIRST_KILL, pen_mm=CLEAR_OF_THE_SHOT), False, False),
        (Take(FIRST_KILL, blur_px=2.5), Take(FIRST_KILL), False, False),
    ],
    ids=["still", "more ink", "slid", "pen", "blur"],
)
def test_the_first_clear_frame_is_a_hunch_that_only_the_same_still_page_bears_out(
    film, first, then, is_hunch, is_borne_out
):
    watcher, hunches, moments = watching(film, MAP), [], []
    for time_s, pixels in film.frames([*drawing(MOVED), (first, 0.1), (then, 0.4)]):
        moments.append(watcher.see(Frame.of(pixels, time_s)))
        hunches.append(watcher.hunch())
    assert [*map(bool, hunches[:5])] == [False] * 4 + [is_hunch]
    assert (is_hunch and next(filter(None, moments)).hunch is hunches[4]) is is_borne_out
