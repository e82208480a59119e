"""What an earlier photo did not show goes back to the turn in which it was played."""

from dataclasses import replace

import shapely

from referee.model.correcting import Correcting
from referee.model.doubts import Why
from referee.model.shapes import StrokeEnd, Unseen
from referee.replay import replay
from tests.shapes import WIDE, circle, filled_fires, flags, open_fires, opposed, readings, states, stroke, trail, whys

TOP, BOTTOM = shapely.box(0, 0, 210, 120), shapely.box(0, 200, 210, 297)
CUT = StrokeEnd(cut_off=True)


def blind(seen, area, *numbers):
    unseen = (Unseen("blur", area),)
    return [replace(r, marks=replace(r.marks, unseen=unseen)) if n in numbers else r for n, r in enumerate(seen)]


def cut_short():
    return stroke((50, 33), (50, 200), ends=(StrokeEnd(), CUT))


def turns(record):
    return [[(t.side, len(t.moves), t.shot and t.shot.verdict) for t in photo.turns] for photo in record.photos[1:]]


def test_a_turn_that_went_wholly_unseen_is_played_before_the_answer_to_it():
    first = [*trail(50, 30, (5,) * 4), stroke((50, 69), (70, 115))]
    third = [*trail(50, 66, (5,) * 4), stroke((50, 105), (50, 285))]
    answer = stroke((150, 257), (170, 140))
    record = replay(blind(readings(opposed(), [], [answer], first + third), TOP, 1, 2))
    assert turns(record) == [[("open", 1, "missed")], [("filled", 0, "missed")], [("open", 1, "destroyed")]]
    assert not flags(record) and not record.notes and all(shot.sure for shot in record.shots)


def test_a_shot_at_a_tank_that_may_have_moved_before_it_or_after_is_unsure():
    answer, rest = stroke((150, 257), (150, 120), ends=(StrokeEnd(), CUT)), stroke((150, 120), (150, 8))
    hidden = [stroke((50, 33), (70, 115)), *trail(150, 30, way=(1, 0)), rest, open_fires(WIDE)]
    record = replay(blind(readings(opposed(), [], [answer], hidden), TOP, 1, 2))
    (shot,) = (turn.shot for turn in record.photos[2].turns)
    assert not shot.sure and Why.MAY_BE_HERE in whys(shot)


def test_a_call_waits_for_as_many_photos_as_hide_its_target():
    seen = blind(readings(opposed(), [cut_short()], [], [stroke((50, 200), (50, 285))]), BOTTOM, 1, 2)
    waiting, shown = replay(seen[:3]), replay(seen)
    assert (waiting.shots[0].verdict, set(states(waiting).values())) == (None, {"alive"})
    assert "blurred in 2.jpg" in waiting.notes[0] and waiting.photos[1].is_waiting
    assert turns(shown) == [[("open", 0, "destroyed")], [], []] and shown.shots[0].sure and not shown.notes


def test_a_persons_word_on_a_call_that_waits_outlasts_the_wait():
    seen = blind(readings(opposed(), [cut_short()], [stroke((50, 200), (50, 285))]), BOTTOM, 1)
    word = Correcting(replay(seen[:2]), seen[:2]).verdict(1, "missed")
    assert [(shot.verdict, shot.decided_by) for shot in replay(seen, [word]).shots] == [("missed", "person")]


def test_return_fire_out_of_the_hidden_part_is_no_piece_of_the_shot_before():
    later = [stroke((50, 200), (50, 215)), stroke((52, 257), (54, 60))]
    record = replay(blind(readings(opposed(), [cut_short()], later), BOTTOM, 1))
    assert turns(record) == [[("open", 0, "missed")], [("filled", 0, "missed")]]


def test_a_part_with_no_play_in_it_is_not_missed():
    record = replay(blind(readings(opposed(), [open_fires()], [filled_fires(WIDE)]), shapely.box(80, 90, 120, 200), 1))
    assert all(shot.sure for shot in record.shots) and not any(photo.notes for photo in record.photos)


def test_a_tank_whose_trail_is_hidden_is_not_called_new():
    seen = readings(opposed(), [open_fires(WIDE)], [circle(150, 215, "filled"), stroke((150, 212), (160, 60))])
    assert not flags(replay(blind(seen, shapely.box(120, 221, 210, 297), 2)))


def test_a_shot_that_a_later_photo_shows_to_be_longer_is_still_one_shot():
    first, later = stroke((50, 33), (50, 190)), stroke((50, 90), (50, 205))
    record = replay(blind(readings(opposed(), [first], [later]), shapely.box(30, 110, 70, 160), 1))
    assert [photo for photo in turns(record) if photo] == [[("open", 0, "missed")]]


def test_a_shot_from_a_tank_that_moved_out_of_sight_is_given_to_it_once_that_shows():
    cut = stroke((50, 80), (50, 285), ends=(CUT, StrokeEnd()))
    seen = readings(opposed(), [cut], [*trail(50, 30, (5, 5)), filled_fires(WIDE)])
    record = replay(blind(seen, shapely.box(0, 0, 210, 80), 1))
    assert turns(record) == [[("open", 1, "destroyed")], [("filled", 0, "missed")]]
