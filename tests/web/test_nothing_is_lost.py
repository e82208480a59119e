"""No tap and no photo loses anything."""

import cv2
import pytest
from typer.testing import CliRunner

from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, WON, Film, Take
from referee.cli import app_for
from referee.io import store
from referee.web import session
from tests import samples
from tests.web.asking import done, game_of, overrule, shots, verdicts

OTHER_MAP = samples.photos("phone")[0].read_bytes()


@pytest.fixture
def play(film):
    return lambda client, *steps: [done(client.post("/api/photo", content=film.photo(Take(step)))) for step in steps]


@pytest.fixture
def client(connect, tmp_path, play):
    play(client := connect(tmp_path), MAP)
    return client


def test_another_sheet_after_the_start_is_refused_and_the_first_turn_is_still_ruled(client, play, film, tmp_path):
    kept = (tmp_path / "game-001" / "000.jpg").read_bytes()
    done(client.post("/api/start"))
    assert "not the same sheet" in client.post("/api/photo", content=OTHER_MAP).json()["error"]
    play(client, FIRST_KILL)
    assert verdicts(client) == ["destroyed"] and (tmp_path / "game-001" / "000.jpg").read_bytes() == kept


def test_another_sheet_before_the_start_is_asked_about_and_can_be_undone_with_the_old_maps_fixes(client):
    done(client.post("/api/tank", json={"at_mm": [20, 110], "value": "open"}))
    first = game_of(client)["board"]
    for yes in (False, True):
        done(client.post("/api/photo", content=OTHER_MAP))
        assert "another sheet" in client.get("/api/state").json()["question"] and game_of(client)["board"] == first
        done(client.post("/api/answer", json={"yes": yes}))
        assert client.get("/api/state").json()["question"] is None
    second = game_of(client)["board"]
    assert done(client.post("/api/undo")) == "Took back the change of map."
    assert game_of(client)["board"] == first != second
    done(client.post("/api/redo"))
    assert game_of(client)["board"] == second


def test_a_question_about_another_sheet_ends_when_the_first_turn_comes(client, play):
    done(client.post("/api/photo", content=OTHER_MAP))
    play(client, FIRST_KILL)
    done(client.post("/api/answer", json={"yes": True}))
    assert verdicts(client) == ["destroyed"]


def test_a_blurred_copy_does_not_replace_the_map(client, film):
    first = game_of(client)["board"]
    assert done(client.post("/api/photo", content=film.photo(Take(MAP, blur_px=1.2)))) == session.NOTHING_NEW
    assert game_of(client)["board"] == first


def test_an_earlier_turns_photo_is_refused_and_a_second_end_of_turn_too(client, play, film, tmp_path):
    play(client, FIRST_KILL, BLOCKED)
    before = game_of(client)
    for earlier in ((tmp_path / "game-001" / "001.jpg").read_bytes(), film.photo(Take(FIRST_KILL))):
        assert "earlier" in client.post("/api/photo", content=earlier).json()["error"]
    assert game_of(client) == before
    assert [client.post("/api/end-turn", json={"side": "open"}).status_code for _ in range(2)] == [200, 400]


def test_looking_at_a_past_game_leaves_its_time(client):
    done(client.post("/api/new-game"))
    before = client.get("/api/games").json()
    done(client.post("/api/reopen", json={"name": "game-001"}))
    assert client.get("/api/games").json() == before


def test_a_close_up_settles_the_shot_on_show_and_is_kept(connect, film, tmp_path):
    client, near = connect(tmp_path), Film((2560, 1440))
    photo = client.post("/api/settle", content=film.photo(Take(FIRST_KILL))).json()
    x, y = near.to_px((215, 65), Take(FIRST_KILL)).astype(int)
    close_up = bytes(cv2.imencode(".jpg", near.frame(Take(FIRST_KILL))[y - 280 : y + 280, x - 400 : x + 400])[1])
    assert (
        client.post(f"/api/settle?on_show={photo['picture']}", content=close_up).json()["picture"] == photo["picture"]
    )
    assert connect(tmp_path).get(f"/api/settle/{photo['picture']}/1").json()["decided_by"] == "close_up"
    assert (
        client.post(f"/api/settle?on_show={photo['picture']}", content=OTHER_MAP).json()["picture"] != photo["picture"]
    )


def test_undo_names_each_thing_from_the_latest_and_redo_puts_all_back_after_a_restart(client, play, connect, tmp_path):
    done(client.post("/api/tank", json={"at_mm": [20, 110], "value": "open"}))
    done(client.post("/api/start"))
    play(client, FIRST_KILL)
    overrule(client, shots(client)[0], "missed")
    before, named = game_of(client), []
    while label := game_of(client)["steps"]["undo"]:
        named.append(label)
        assert label in done(client.post("/api/undo"))
    assert named[:3] == ["“Turn 1: Missed”", "turn 1", "the start of the game"] and len(named) == 4
    client = connect(tmp_path)
    while game_of(client)["steps"]["redo"]:
        done(client.post("/api/redo"))
    assert game_of(client) == before


def test_a_second_tap_on_undo_takes_back_nothing_more(client, play):
    play(client, FIRST_KILL, BLOCKED)
    seen = {"key": game_of(client)["steps"]["key"]}
    assert [client.post("/api/undo", json=seen).status_code for _ in range(2)] == [200, 400]
    assert verdicts(client) == ["destroyed"]


def test_a_typed_correction_shows_at_once_and_keeps_its_place_for_undo(client, play, tmp_path):
    def typed(verdict):
        words = ["correct", str(tmp_path / "game-001"), "--turn", "1", "--verdict", verdict]
        assert CliRunner().invoke(app_for(), words).exit_code == 0

    play(client, FIRST_KILL)
    typed("disabled")
    assert verdicts(client) == ["disabled"] and "Disabled" in game_of(client)["steps"]["undo"]
    typed("missed")
    play(client, BLOCKED)  # with no look at the page in between
    done(client.post("/api/undo"))
    assert verdicts(client) == ["missed"]


def test_a_page_is_never_told_that_an_empty_game_has_loaded(client, play, connect, tmp_path, monkeypatch):
    play(client, FIRST_KILL)
    seen, show = [], session.Session._show
    monkeypatch.setattr(session.Session, "_show", lambda self: (seen.append(self.state()), show(self)))
    assert connect(tmp_path).session.state().loaded and [state.loaded for state in seen] == [False]


def test_one_photo_in_two_games_has_two_addresses(client, film):
    turned, addresses = film.photo(Take(FIRST_KILL, turn_degrees=180)), []
    for _ in range(2):  # as a turn of the upright map, then as a map of its own
        done(client.post("/api/photo", content=turned))
        addresses.append("/api/page/{picture}?lie={lie}".format(**game_of(client)["board"]))
        assert "immutable" not in client.get(addresses[-1].partition("?")[0]).headers["cache-control"]
        done(client.post("/api/new-game"))
    assert addresses[0] != addresses[1] and len({address.partition("?")[0] for address in addresses}) == 1


def test_a_fresh_sheet_after_a_win_is_offered_and_the_finished_one_is_no_map(client, play, film, connect, tmp_path):
    play(client, FIRST_KILL, BLOCKED, WON)
    done(client.post("/api/new-game"))
    client = connect(tmp_path)
    assert "has ended" in client.post("/api/photo", content=film.photo(Take(WON))).json()["error"]
    assert [game["name"] for game in client.get("/api/games").json()] == ["game-001"]
    done(client.post("/api/reopen", json={"name": "game-001"}))
    assert client.post("/api/reopen", json={"name": ".."}).status_code == 400
    client = connect(tmp_path)
    assert "fresh sheet" in done(client.post("/api/photo", content=OTHER_MAP)) and game_of(client)["outcome"]
    done(client.post("/api/new-game"))
    assert game_of(client)["setting_up"] and game_of(client)["board"]["tanks"]
    assert len(store.read_record(tmp_path / "game-001").shots) == 3


def test_a_settled_shot_outlives_a_restart(connect, film, tmp_path):
    client = connect(tmp_path)
    photo = client.post("/api/settle", content=film.photo(Take(BLOCKED))).json()
    call = client.post(f"/api/settle/{photo['picture']}/{photo['strokes'][0]['number']}").json()
    client = connect(tmp_path)
    (kept,) = client.get("/api/settle").json()
    assert client.get(f"/api/settle/{kept['path']}").json() == call


@pytest.mark.parametrize("name", ["مه\u200cرو", "👩\u200d👩\u200d👧\u200d👦 Zoë"])
def test_a_name_stays_as_typed(client, name):
    done(client.post("/api/name", json={"side": "open", "name": name}))
    assert name in [side["name"] for side in game_of(client)["sides"]]
