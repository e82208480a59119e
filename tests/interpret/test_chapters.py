"""What is long past is settled, alike for a game that is followed live and one that is scored afterwards."""

import gc
from dataclasses import replace

import pytest

from referee.interpret import chapters, evidence, play
from referee.interpret.solver import Puzzle
from referee.model.correcting import Correcting
from referee.model.house_rules import HouseRules
from referee.replay import replay
from referee.rules import game as ruling
from tests.shapes import GRAZE, circle, flags, game, open_fires, opposed, readings, scribble, states, stroke, trail


@pytest.fixture(autouse=True)
def _short_chapters(monkeypatch):
    monkeypatch.setattr(chapters, "CHAPTER", 2)
    monkeypatch.setattr(chapters, "HINDSIGHT", 2)


def marching(turns):
    """O2 and F2 each take one step a turn, and fire a short miss."""
    photos = []
    for turn in range(turns):
        home, way, style = ((30, 1, "open"), (260, -1, "filled"))[turn % 2]
        y = home + way * 15 * (turn // 2)
        photos.append(
            [*trail(150, y, (5,), way=(0, way), style=style), stroke((153, y + way * 15), (200, y + way * 15))]
        )
    return photos


def places(record, photo=-1):
    return {tank.id: tank.at_mm for tank in record.photos[photo].tanks}


def test_a_long_game_is_ruled_as_if_it_were_one_story(monkeypatch):
    seen = readings(opposed(), *marching(10), [open_fires(GRAZE)], [scribble(150, 185)])
    record = replay(seen)
    assert [shot.sure for shot in record.shots] == [True] * 11
    monkeypatch.setattr(chapters, "HINDSIGHT", 100)
    assert replay([*map(replace, seen)]) == record


def test_live_play_gives_the_record_that_scoring_does_and_solves_no_more_as_it_goes_on(monkeypatch):
    seen, sizes, best = readings(opposed(), *marching(12)), [], Puzzle.best
    monkeypatch.setattr(Puzzle, "best", lambda puzzle: sizes[-1].append(len(puzzle._costs)) or best(puzzle))
    for count in range(1, len(seen) + 1):
        sizes.append([])
        live = replay(seen[:count])
    assert max(map(sum, sizes[9:])) < 1.5 * max(map(sum, sizes[:9]))
    assert live == replay([replace(reading) for reading in seen])


def test_a_new_photo_is_the_only_one_that_is_weighed_and_ruled_on(monkeypatch):
    monkeypatch.setattr(chapters, "HINDSIGHT", 100)
    seen, calls = readings(opposed(replace(circle(100, 150), is_round=False)), *marching(6)), []
    replay(seen[:-1])
    for module, name in ((evidence, "_added_by_the_last"), (ruling, "_ruled")):
        work = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, name=name, work=work: calls.append(name) or work(*given))
    record = replay(seen)
    assert calls == ["_added_by_the_last", "_ruled"]
    assert record == replay([*map(replace, seen)])


def test_a_flick_whose_circle_is_first_seen_in_the_next_chapter_is_a_move():
    turns = [[open_fires(12)], [stroke((50, 257), (50, 200))], [circle(50, 196, "filled"), open_fires(20)]]
    record = game(opposed(), *turns, *marching(6)[1:], rules=HouseRules(move_by_flick=True))
    assert places(record)["F1"] == (50, 196)


def test_settled_chapters_go_with_their_game():
    gc.collect()
    memos = play._plays, play._as_drawn, play._as_played, evidence._added, ruling._rulings
    before = [*map(len, kept := (chapters._kept, *(memo._known for memo in memos)))]
    game(opposed(), *marching(6))
    gc.collect()
    assert [*map(len, kept)] == before


def test_a_move_whose_dashes_were_lost_long_ago_is_still_mended():
    photos = marching(8)
    photos[0].append(circle(50, 70))
    record = game(opposed(), *photos, [stroke((50, 73), (90, 280))])
    assert (places(record, 1)["O1"], record.shots[-1].shooter, flags(record)) == ((50, 70), "O1", [])


def test_a_faint_tank_that_first_fires_late_was_there_all_along():
    record = game(opposed(replace(circle(100, 30), confidence=0.2)), *marching(8), [open_fires(x=100)])
    assert (places(record, 0)["O3"], record.shots[-1].shooter, flags(record)) == ((100, 30), "O3", [])


def test_a_circle_that_was_left_long_ago_cannot_fire_or_be_hit():
    record = game(opposed(), *marching(8), [stroke((147, 32), (110, 200), (165, 282))])
    assert (flags(record), record.shots[-1].verdict) == (["bad_origin"], "missed")


def test_a_wreck_on_the_first_photo_stays_one():
    record = game(opposed(open_fires(), scribble(50, 260)), *marching(8))
    assert (states(record)["F1"], flags(record)) == ("destroyed", [])


@pytest.mark.parametrize("turn", [0, 2, 8])
@pytest.mark.parametrize(("which", "value"), [("O1", "none"), ("O1", "filled"), ((100, 150), "open")])
def test_a_persons_word_reaches_back_into_what_was_settled(which, value, turn, monkeypatch):
    seen = readings(opposed(), *marching(8))
    said = [Correcting(replay(seen), seen).circle(which, value, turn)]
    record = replay(seen, said)
    monkeypatch.setattr(chapters, "HINDSIGHT", 100)
    assert record == replay([*map(replace, seen)], said)


def test_a_name_or_a_verdict_solves_nothing_again_and_leaves_the_earlier_record_as_it_was(monkeypatch):
    seen = readings(opposed(), *marching(6), [open_fires(GRAZE)])
    before = replay(seen)
    as_it_was, names = before.to_json(), {"open": "Zoe", "filled": "Max"}
    said = [Correcting(before, seen).verdict(7, "missed")]
    afresh = replay([*map(replace, seen)], said, side_names=names)
    monkeypatch.setattr(Puzzle, "best", None)
    assert replay(seen, said, side_names=names) == afresh != before
    assert (before.to_json(), replay(seen).to_json()) == (as_it_was, as_it_was)


def test_a_stroke_that_is_struck_out_reaches_back_into_what_was_settled():
    seen = readings(opposed(), *marching(8))
    for turn in (1, 8):
        said = [Correcting(replay(seen), seen).verdict(turn, "none")]
        assert len((record := replay(seen, said)).shots) == 7 and record == replay([*map(replace, seen)], said)


@pytest.mark.parametrize(("which", "value"), [("O2", "none"), ("O2", "filled"), ("O2", "rock"), ((100, 150), "open")])
def test_a_late_word_on_a_tank_keeps_the_early_chapters_and_gives_what_scoring_does(which, value):
    seen = readings(opposed(), *marching(10))
    said = [Correcting(replay(seen), seen).circle(which, value, 10)]
    first = chapters._kept[seen[4]]
    assert replay(seen, said) == replay([*map(replace, seen)], said) and chapters._kept[seen[4]] is first
