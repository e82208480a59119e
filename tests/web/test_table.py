"""A live game, through the routes that the page uses."""

import copy
import json
import threading

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, VERDICTS, WON, Take, drawing
from referee.cli import app_for
from referee.io import store
from referee.model.errors import BadRequest
from referee.watching.frames import Frame, as_jpeg
from referee.web import camera
from referee.web.camera import Camera, frame_from
from referee.web.game import LiveGame
from tests.web.asking import done, game_of, overrule, shots, tank_states, verdicts


@pytest.fixture(scope="module")
def played(connect, film, tmp_path_factory):
    client = connect(tmp_path_factory.mktemp("games"), rules={"max_dashes": 2})
    for step in (MAP, FIRST_KILL, BLOCKED, WON):
        done(client.post("/api/photo", content=film.photo(Take(step))))
    return client


@pytest.fixture
def table(played):
    """The finished game, with whatever a test corrects in it undone afterwards."""
    before = copy.deepcopy(game_of(played))
    yield played
    while store.read_corrections(played.session.game.folder):
        done(played.post("/api/undo"))
    assert all(game_of(played)[part] == before[part] for part in ("calls", "board", "outcome"))
    assert game_of(played)["steps"]["undo"] == before["steps"]["undo"]


def test_photos_play_a_game_with_its_pictures(table):
    game = game_of(table)
    assert verdicts(table) == VERDICTS and game["outcome"]["winner"] == "open"
    for path in (f"page/{game['board']['picture']}", f"card/{shots(table)[0]['card']}"):
        assert table.get(f"/api/{path}").content.startswith(b"\xff\xd8")


def test_an_overruled_call_reopens_the_game_and_is_marked(table):
    last = shots(table)[-1]
    overrule(table, last, "disabled", last["targets"][0])
    assert game_of(table)["outcome"] is None and tank_states(table) == ["alive", "alive", "destroyed", "disabled"]
    record = json.loads((table.session.game.folder / "record.json").read_text())
    assert record["photos"][-1]["turns"][-1]["shot"]["decided_by"] == "person"


def test_a_stroke_can_be_ruled_no_shot(table):
    overrule(table, shots(table)[-1], "none")
    assert verdicts(table) == VERDICTS[:-1]


def test_a_flag_can_be_dismissed(table):
    flag = next(call for call in game_of(table)["calls"] if call.get("flag") == "too_many_dashes")
    done(table.post("/api/dismiss", json={"photo": flag["photo"], "kind": flag["flag"], "at_mm": flag["at_mm"]}))
    assert [c["dismissed"] for c in game_of(table)["calls"] if c.get("at_mm") == flag["at_mm"]] == [True]


def test_tanks_and_rocks_can_be_fixed(table):
    board = game_of(table)["board"]
    wreck = next(tank for tank in board["tanks"] if tank["state"] == "destroyed")
    done(table.post("/api/tank", json={"at_mm": wreck["at_mm"], "value": "rock"}))
    assert len(game_of(table)["board"]["rocks"]) == len(board["rocks"]) + 1
    done(table.post("/api/tank", json={"at_mm": wreck["at_mm"], "value": "none"}))
    done(table.post("/api/tank", json={"at_mm": wreck["at_mm"], "value": "filled"}))
    assert game_of(table)["board"]["rocks"] == board["rocks"] and game_of(table)["outcome"] is None
    assert table.post("/api/tank", json={"at_mm": [5, 5], "value": "destroyed"}).status_code == 400


def test_a_photo_that_adds_nothing_or_is_none_leaves_no_trace(table):
    folder = table.session.game.folder
    files = sorted(folder.iterdir())
    assert done(table.post("/api/photo", content=(folder / "003.jpg").read_bytes())) == "Nothing new on the page."
    assert table.post("/api/photo", content=b"<html>").status_code == 422
    assert sorted(folder.iterdir()) == files


def test_the_folder_resumes_and_scores_to_the_same_record(table, connect):
    overrule(table, shots(table)[1], "missed")
    folder = table.session.game.folder
    assert game_of(connect(folder.parent)) == game_of(table)
    scored = json.loads(CliRunner().invoke(app_for(), ["score", str(folder), "--json"]).stdout)
    live = json.loads((folder / "record.json").read_text())
    assert all(scored[part] == live[part] for part in ("photos", "sides", "outcome", "house_rules"))


def test_setting_up_then_undoing_a_photo_then_a_new_game(connect, film, tmp_path):
    client = connect(tmp_path)
    done(client.post("/api/photo", content=film.photo(Take(MAP))))
    assert game_of(client)["setting_up"] and game_of(client)["check"]["summary"]
    done(client.post("/api/name", json={"side": "open", "name": " ../Player\n1 "}))
    done(client.post("/api/tank", json={"at_mm": [20, 110], "value": "open"}))
    # The map is taken again, from the other end of the table: the added tank goes with it.
    done(client.post("/api/photo", content=film.photo(Take(MAP, turn_degrees=180))))
    (added,) = (tank for tank in game_of(client)["board"]["tanks"] if tank["decided_by"] == "person")
    assert added["at_mm"] == pytest.approx([277, 100], abs=2)
    done(client.post("/api/photo", content=film.photo(Take(FIRST_KILL))))
    assert verdicts(client) == ["destroyed"] and not game_of(client)["setting_up"]
    done(client.post("/api/undo"))
    assert verdicts(client) == [] and tank_states(client) == ["alive"] * 5
    assert [photo.name for photo in (tmp_path / "game-001").glob("*.jpg")] == ["000.jpg"]
    assert len(list((tmp_path / "game-001" / store.TAKEN_BACK).iterdir())) == 2  # and the first map
    done(client.post("/api/new-game"))
    assert game_of(client)["board"] is None
    assert store.read_settings(tmp_path / "game-002").side_names == {"open": "../Player 1"}


def test_settles_one_shot_without_touching_the_game(connect, film, tmp_path):
    client = connect(tmp_path)
    photo = client.post("/api/settle", content=film.photo(Take(BLOCKED))).json()
    stroke = max(photo["strokes"], key=lambda stroke: max(y for _, y in stroke["path_mm"]))
    call = client.get(path := f"/api/settle/{photo['picture']}/{stroke['number']}").json()
    assert call["verdict"] == "blocked" and client.get(f"{path}/{call['card']}").content.startswith(b"\xff\xd8")
    assert client.get(f"/api/settle/{photo['picture']}/99").status_code == 400
    assert game_of(client)["board"] is None


def test_only_the_latest_camera_is_heard(connect, film, tmp_path):
    client, frame = connect(tmp_path), film.photo(Take(MAP))
    for name in ("laptop", "phone"):
        done(client.post("/api/camera", json={"id": name, "name": name}))
    assert [client.post(f"/api/frame?camera={c}", content=frame).status_code for c in ("laptop", "phone")] == [409, 200]
    assert client.post("/api/frame?camera=phone", content=frame[:100]).status_code == 422
    assert done(client.post("/api/rule-now")) == "The map is read."


def test_a_full_disk_delays_a_picture_and_does_not_lose_it(connect, film, tmp_path, monkeypatch):
    session, frame = connect(tmp_path).session, film.photo(Take(MAP))
    session.use_camera("a", "A camera")

    def full(*_):
        raise BadRequest("No space left.")

    with monkeypatch.context() as patch:
        patch.setattr(store, "write_file", full)
        for time_s in (0, 0.3):
            session.see("a", frame_from(frame, time_s))
    assert session.state().problem == "No space left." and not session.game.now.readings
    session.see("a", frame_from(frame, 3))
    assert (tmp_path / "game-001" / "000.jpg").exists()


@pytest.mark.parametrize("is_plain", [True, False])
def test_the_first_clear_frame_is_read_ahead_and_kept_only_if_its_calls_are_plain(
    connect, film, tmp_path, monkeypatch, is_plain
):
    if not is_plain:
        monkeypatch.setattr("referee.web.game.is_plain", lambda photo: False)
    client, rng = connect(tmp_path), np.random.default_rng(0)
    done(client.post("/api/photo", content=film.photo(Take(MAP))))
    (session := client.session).act(LiveGame.start)
    session.use_camera("a", "A camera")
    takes = Take(FIRST_KILL, hand_mm=(170, 110)), *[Take(FIRST_KILL)] * 3
    frames = [cv2.add(p, rng.integers(0, 3, p.shape, np.uint8)) for p in map(film.frame, takes)]
    for number, pixels in enumerate(frames):
        assert verdicts(client) == []
        session.see("a", Frame.of(pixels, number / 10))
    assert verdicts(client) == ["destroyed"]
    assert ((session.game.folder / "001.jpg").read_bytes() == as_jpeg(frames[1])) is is_plain
    assert connect(tmp_path).session.game.now.record == session.game.now.record


def test_a_film_can_be_the_camera(connect, film, tmp_path):
    writer = cv2.VideoWriter(str(path := tmp_path / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, film.size_px)
    for _, pixels in film.frames([(Take(MAP), 0.4), *drawing(MOVED), (Take(FIRST_KILL), 0.4)], fps=5):
        writer.write(pixels)
    writer.release()
    client, source = connect(tmp_path), Camera(str(path))
    source.start(client.session)
    source.wait()
    assert verdicts(client) == ["destroyed"]


def test_an_unplugged_camera_is_opened_again(connect, film, tmp_path, monkeypatch):
    opened, is_back = [], threading.Event()

    class Device:
        def __init__(self, *given):
            opened.append(given[0])
            self.grab = lambda: len(opened) > 2 and not is_back.wait(0.01)
            self.isOpened = self.release = lambda: True
            self.retrieve = lambda: (True, film.frame(Take(MAP)))

    monkeypatch.setattr(camera, "_Stream", Device)
    monkeypatch.setattr(camera, "RETRY_S", 0.01)
    session, source = connect(tmp_path).session, Camera("rtsp://me:secret@localhost/live?key=secret")
    monkeypatch.setattr(session, "see", lambda *_: is_back.set())
    source.start(session)
    try:
        assert is_back.wait(60)
    finally:
        session.is_closed = True
        source.wait()
    assert session.state().camera.name == "rtsp://localhost/live"


def test_wrong_calls_are_refused_before_anything_starts(tmp_path):
    for options, cause in ((["--camera", "none.mp4"], "no such file"), (["--address", "nowhere"], "this computer")):
        result = CliRunner().invoke(app_for(), ["live", str(tmp_path / "games"), *options])
        assert isinstance(result.exception, BadRequest) and cause in str(result.exception).lower()
    assert not (tmp_path / "games").exists()
