"""The games' folder is renamed, full, damaged, or wanted by two referees at once."""

import errno
import os
import shutil

import pytest

from calibration.simulator.film import FIRST_KILL, MAP, Take
from referee.io import store
from referee.io.in_use import folders_under, sole_use_of
from referee.model.errors import BadRequest
from referee.web.shelf import sole_use_of_games
from tests.batch.games import open_wins
from tests.web.asking import done, game_of, verdicts
from tests.web.organising import NAMES, Organiser


def as_a_desk(folder):
    return sole_use_of(folder, folders_under(folder))


@pytest.fixture
def room_for(monkeypatch):
    """The disk is full after so many more files."""
    left = [float("inf")]

    def fsync(_):
        if left[0] <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        left[0] -= 1

    monkeypatch.setattr(os, "fsync", fsync)
    return lambda files=float("inf"): left.__setitem__(0, files)


@pytest.mark.parametrize(("moved", "is_replaced"), [("games", False), ("games", True), ("games/game-001", False)])
def test_a_live_game_whose_folder_is_renamed_says_so_and_writes_nothing(connect, film, tmp_path, moved, is_replaced):
    client = connect(tmp_path / "games")
    done(client.post("/api/photo", content=film.photo(Take(MAP))))
    done(client.post("/api/name", json={"side": "open", "name": "Zoë"}))
    done(client.post("/api/tank", json={"at_mm": [20, 110], "value": "open"}))
    before, turn = game_of(client), film.photo(Take(FIRST_KILL))
    (tmp_path / moved).rename(tmp_path / "Monday")
    if is_replaced:
        (tmp_path / "games" / "game-001").mkdir(parents=True)
    files = sorted(tmp_path.rglob("*"))
    state = client.get("/api/state").json()
    assert "renamed" in state["folder_problem"] and state["game"] == before
    for action in ("photo", "undo", "start", "new-game", *["settle"] * (moved == "games")):
        assert "renamed" in client.post(f"/api/{action}", content=turn * (action in ("photo", "settle"))).text
    assert all(client.get(f"/api/{path}").status_code < 500 for path in ("games", "report", "replay", "settle"))
    assert sorted(tmp_path.rglob("*")) == files
    shutil.rmtree(tmp_path / moved, ignore_errors=True)
    (tmp_path / "Monday").rename(tmp_path / moved)
    done(client.post("/api/photo", content=turn))
    assert verdicts(client) == ["destroyed"] and client.get("/api/state").json()["folder_problem"] is None


def test_a_desk_whose_folder_is_renamed_says_so_and_writes_nothing(shoebox, tmp_path):
    shoebox.add("a", *open_wins())
    client = Organiser(shoebox.root).pair()
    client.name("a", *NAMES[:2])
    client.do("end-game", "a", winner="filled")
    before = client.now
    shoebox.root.rename(tmp_path / "Monday")
    assert "renamed" in client.now["problem"] and client.now["standings"] == before["standings"]
    game = f"games/{before['games'][0]['id']}"
    for path in ("api/drops", "api/pair", "api/undo", "api/look-again", f"api/{game}/name", "table/1/api/start"):
        assert "renamed" in client.post(f"/{path}", json={}).json()["error"]
    assert "renamed" in client.get("/api/downloads/reports.zip").json()["error"] and not shoebox.root.exists()
    (tmp_path / "Monday").rename(shoebox.root)
    assert client.now == before


def test_a_game_that_is_renamed_within_the_desk_keeps_its_corrections(shoebox):
    game = shoebox.add("a", *open_wins())
    client = Organiser(shoebox.root)
    client.do("end-game", "a", winner="filled")
    game.rename(shoebox.root / "final")
    assert client.results() == {"final": "Filled wins"} and not game.exists()


def test_on_a_full_disk_undo_keeps_its_step_and_a_failed_change_makes_none(shoebox, room_for):
    shoebox.add("a", *open_wins())
    client = Organiser(shoebox.root)
    client.do("end-game", "a", winner="filled")
    key, game = client.now["steps"]["key"], client.now["games"][0]["id"]
    room_for(0)
    assert "No space" in client.post("/api/undo", json={"key": key}).text
    assert "No space" in client.post(f"/api/games/{game}/move", json={"photos": ["a/3.jpg"], "to": "out"}).text
    room_for()
    client.do("undo", key=key)
    assert client.results() == {"a": "Open wins"} and client.now["steps"]["undo"] is None


@pytest.mark.parametrize("is_first", [True, False])
def test_wherever_the_disk_fills_pairing_is_done_whole_or_not_at_all(tmp_path, room_for, is_first):
    client = Organiser(tmp_path)
    client.do("players", text="\n".join(NAMES))
    if not is_first:
        client.pair().do("result", round=1, table=1, winner=client.now["tables"][0]["players"][0])
    before = client.now
    for files in range(99):
        room_for(files)
        answer = client.post("/api/pair", json={"after": before["round"]})
        room_for()
        if answer.status_code == 200:
            break
        assert "No space" in answer.text and client.now == before
        assert Organiser(tmp_path).now["tables"] == before["tables"]
    assert client.now["round"] == before["round"] + 1 and client.get("/table/2/api/state").status_code == 200


def test_a_failed_pairing_leaves_no_other_names_at_a_table(tmp_path, room_for, film):
    client = Organiser(tmp_path).pair()
    players = client.now["tables"][0]["players"]
    client.do("players", text="Eve\nFay")
    room_for(2)
    assert "No space" in client.post("/api/pair", json={"after": 1}).text
    room_for()
    done(client.post("/table/1/api/photo", content=film.photo(Take(MAP))))
    assert [*store.read_settings(tmp_path / "Round 1" / "Table 1").side_names.values()] == players


@pytest.mark.parametrize("name", [store.SETTINGS, store.LIVE, store.CORRECTIONS])
def test_a_damaged_file_costs_only_its_own_table_until_it_is_moved_away(tmp_path, film, name):
    done(Organiser(tmp_path).pair().post("/table/1/api/photo", content=film.photo(Take(MAP))))
    (damaged := tmp_path / "Round 1" / "Table 1" / name).write_text("{")
    client = Organiser(tmp_path)
    first, second = client.now["tables"]
    assert f"{name}: the file is damaged" in first["problem"] and second["problem"] is None
    assert "Tell the organiser" in client.get("/table/1/api/state").json()["error"]
    assert client.get("/table/2/api/state").status_code == 200 and client.now["has_round_begun"]
    assert damaged.read_text() == "{"
    damaged.unlink()
    client.do("look-again")
    game = client.get("/table/1/api/state").json()["game"]
    assert game["board"] and [side["name"] for side in game["sides"]] == first["players"]


def test_what_a_killed_referee_half_wrote_is_removed_at_the_next_start(tmp_path):
    own = tmp_path / "Added 1" / ".holiday.partial"
    for folder in (own.parent, tmp_path / "game-001" / store.TAKEN_BACK):
        folder.mkdir(parents=True)
        store.new_partial(folder).write_bytes(b"half")
    own.write_bytes(b"the user's own")
    with as_a_desk(tmp_path):
        assert [*tmp_path.rglob("*.partial")] == [own]


@pytest.mark.parametrize(
    ("use", "other"),
    [
        *((as_a_desk, other) for other in ("club", "club/games", "club/games/game-001", "link", "shelf")),
        *((sole_use_of_games, other) for other in ("club/games", "club/games/game-001", "link", "shelf")),
    ],
)
def test_a_live_game_is_in_one_referee_at_a_time_whichever_starts_first(tmp_path, use, other):
    for folder in (game := tmp_path / "club" / "games" / "game-001", tmp_path / "shelf"):
        folder.mkdir(parents=True)
    store.write_live_notes(game, store.LiveNotes())
    for link in ("link", "shelf/game-001"):
        (tmp_path / link).symlink_to(game)
    referees = (lambda: sole_use_of_games(game.parent), lambda: use(tmp_path / other))
    for first, second in (referees, referees[::-1]):
        with first(), pytest.raises(BadRequest, match="another referee"), second():
            pass


def test_two_referees_can_work_side_by_side(tmp_path):
    with as_a_desk(tmp_path):
        pass
    with as_a_desk(tmp_path / "desk"), sole_use_of_games(tmp_path / "games"):
        pass
