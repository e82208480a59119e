import cv2
import pytest

from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, VERDICTS, WON, Film, Take, drawing
from referee.io.files import File
from referee.match import Match
from referee.watching import video
from referee.watching.follow import NO_SHEET
from referee.watching.video import read_video
from tests.shapes import readings, stroke


@pytest.fixture(scope="module")
def film():
    return Film()


def watched(film, script, path):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, film.size_px)
    for _, pixels in film.frames(script, fps=5):
        writer.write(pixels)
    writer.release()
    read_video(File(path), path.name, match := Match())
    return match


def test_scores_a_filmed_game_from_the_frames_that_add_to_it(film, tmp_path):
    script = [(Take(MAP), 0.6)]
    for step in (MOVED, FIRST_KILL, BLOCKED):
        script += [*drawing(step), (Take(step), 0.6)]
    script += [(Take(BLOCKED, pen_mm=(130, 150)), 0.6), *drawing(WON), (Take(WON), 0.2)]  # it ends at once
    match = watched(film, script, tmp_path / "game.avi")
    record = match.record()
    assert [photo.time_s for photo in record.photos] == [0.2, 1.2, 2.2, 3.2, 4.6]
    assert [shot.verdict for shot in record.shots] == VERDICTS
    assert [turn.number for turn in record.turns] == [1, 1, 2, 3]  # the first stays open while the hand is lifted
    assert record.all_read and record.outcome.winner == "open"
    assert [source.load().id for source in match.sources] == [photo.id for photo in record.photos]


def test_a_film_gives_the_game_that_its_chosen_frames_give_as_photos(film, tmp_path):
    script = [(Take(MAP), 0.6)]
    for step in (MOVED, FIRST_KILL, BLOCKED):
        script += [*drawing(step), (Take(step), 0.6)]
    match, again = watched(film, script, tmp_path / "game.avi"), Match()
    assert len([*map(again.add, match.sources)]) == 4
    assert again.record() == match.record()


def test_a_stroke_under_a_pen_is_called_once_when_the_pen_is_gone(film, tmp_path):
    script = [(Take(MAP), 0.4), (Take(MOVED), 1.4), (Take(FIRST_KILL, pen_mm=(150, 62)), 2.6), (Take(FIRST_KILL), 0.6)]
    record = watched(film, script, tmp_path / "game.avi").record()
    assert [shot.verdict for shot in record.shots] == ["destroyed"]
    assert record.all_read


def test_a_sheet_held_up_by_its_edges_after_each_turn(film, tmp_path):
    script = []
    for step, x_mm, degrees in ((MAP, 0, 0), (FIRST_KILL, 30, -3)):
        script += [
            (Take(step, slide_mm=(x_mm + i % 2 / 2, 0), turn_degrees=degrees, is_held=True), 0.2) for i in range(5)
        ]
        script += [(Take(step, slide_mm=(0, 400)), 0.8)]  # out of sight, to be drawn on
    record = watched(film, script, tmp_path / "game.avi").record()
    assert [shot.verdict for shot in record.shots] == ["destroyed"]
    assert record.all_read and not any(turn.flags for turn in record.turns)


@pytest.mark.parametrize("content", [b"", b"not a film" * 100])
def test_a_file_that_is_no_video_is_a_problem(tmp_path, content):
    (path := tmp_path / "game.mp4").write_bytes(content)
    read_video(File(path), path.name, match := Match())
    assert [(reading.file, "video" in reading.problem) for reading in match.readings] == [("game.mp4", True)]


def test_the_sides_of_a_rock_on_the_map_are_no_sign_of_a_time_lapse():
    rock_sides, shot = [stroke((20, 20), (20, 50)), stroke((24, 20), (24, 48))], [stroke((50, 33), (50, 200))]
    assert video._stroke_counts(readings(rock_sides, shot)) == [0, 1]


def test_a_film_of_a_hand_that_never_leaves_part_of_a_sheet_is_refused_unread(film, tmp_path, monkeypatch):
    monkeypatch.setattr(video, "tried", None)
    writer = cv2.VideoWriter(str(path := tmp_path / "writing.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 360))
    for _, pixels in film.frames([(Take(MAP, hand_mm=(x_mm, 90)), 0.3) for x_mm in (120, 145, 170)]):
        writer.write(cv2.resize(pixels[len(pixels) // 4 :], (640, 360)))
    writer.release()
    read_video(File(path), path.name, match := Match())
    assert [reading.problem for reading in match.readings] == [NO_SHEET]
