"""The desk, through the routes that its page uses."""

import io
import shutil
import zipfile

import pytest

from calibration.simulator.film import FIRST_KILL, MAP, Take
from referee.io import store
from referee.io.anonymous import without_metadata
from referee.web.desk.tables import MOST_TABLES
from tests.batch.games import open_wins, unsure_and_unfinished
from tests.web.asking import done
from tests.web.organising import NAMES, Organiser


@pytest.fixture
def client(shoebox):
    shoebox.add("a", *open_wins())
    shoebox.add("b", *unsure_and_unfinished())
    return Organiser(shoebox.root)


def test_dropped_files_stay_in_their_drop_and_bad_ones_cost_only_themselves(shoebox, tmp_path):
    photos = [path.read_bytes() for path in sorted(shoebox.add("a", *open_wins()).iterdir())]
    client = Organiser(tmp_path / "desk")
    files = [("../../t1/image.jpg", photo) for photo in photos]
    files += [("C:\\bad\\con.jpg", b"no photo"), ("essay.docx", b"words"), (".hidden/x.jpg", b"")]
    assert client.drop(files) == ["essay.docx"]
    assert client.results() == {"Added 1/C_/bad": "Not read", "Added 1/t1": "Open wins"}
    assert "not a picture" in client.now["queue"][0]["what"]
    stored = sorted(path.read_bytes() for path in tmp_path.glob("desk/Added 1/t1/*"))
    assert stored == sorted(map(without_metadata, photos))
    assert client.post("/api/drops/nowhere/file?path=x.jpg", content=b"x").status_code == 400
    answer = client.post("/api/drops/Added 1/file?path=x.mp4", content=b"x", headers={"content-length": str(2**32)})
    assert (answer.status_code, answer.json()["error"]) == (413, "That is too large: the limit is 2 GB.")


def test_the_queue_is_worst_first_and_accepting_all_gives_the_standings_of_score(client, shoebox, same_as_score):
    shutil.copytree(shoebox.root / "a", shoebox.root / "copy")
    (shoebox.add("damaged", *open_wins()) / store.CORRECTIONS).write_text("{")
    client.do("look-again")
    client.name("a", *NAMES[:2])
    client.name("b", NAMES[2], NAMES[2])
    assert client.kinds() == ["no game", "twice", "unfinished", "one name", "call", "names"]
    client.name("b", *NAMES[2:])
    for kind, turn in (("no game", None), ("twice", None), ("unfinished", 1)):
        item = client.now["queue"][0]
        assert (item["kind"], item["turn"]) == (kind, turn)
        done(client.post(f"/api/games/{item['game']}/accept", json={"key": item["key"]}))
    assert client.kinds() == [] and client.now["names"] == sorted(NAMES)
    assert same_as_score(client) == {NAMES[0]: "1", "'=1+1": "1", NAMES[1]: "0", NAMES[3]: "0"}
    assert Organiser(shoebox.root).now["standings"] == client.now["standings"]
    reports = zipfile.ZipFile(io.BytesIO(client.get("/api/downloads/reports.zip").content))
    assert len(reports.namelist()) == 6 and b"<b>Ann" not in reports.read("index.html")


def test_calling_time_is_undone_as_one_and_only_once(client, shoebox):
    shoebox.add("c", *unsure_and_unfinished())
    client.do("look-again")
    before = client.results()
    assert client.do("time") == "Time is called on 2 games." and set(client.results().values()) != {*before.values()}
    seen = {"key": client.now["steps"]["key"]}
    assert [client.post("/api/undo", json=seen).status_code for _ in range(2)] == [200, 400]
    assert client.results() == before
    assert client.do("redo") == "Put back calling time." and "Unfinished" not in client.results().values()


def test_a_typed_correction_and_the_desks_house_rules_show_and_hold_for_score(client, referee, shoebox):
    assert client.results()["a"] == "Open wins"
    referee("correct", shoebox.root / "a", "--winner", "filled")
    client.do("house-rules", any_touch_destroys=True)
    assert client.results()["a"] == "Filled wins" and client.now["games"][1]["score"] == "Open 2, Filled 1"
    assert '"any_touch_destroys":true' in referee("score", shoebox.root, "--json", "--jobs", 1).out


def test_photos_can_be_split_joined_reordered_and_left_out_and_score_agrees(client, same_as_score, shoebox):
    def photos():
        views = (client.get(f"/api/games/{game['id']}/view").json() for game in client.now["games"])
        return {view["name"]: "".join(photo["name"][0] for photo in view["photos"]) for view in views}

    files = {path: path.read_bytes() for path in shoebox.root.rglob("*.jpg")}
    client.name("a", *NAMES[:2])
    home = client.now["games"][0]["id"]
    client.do("move", "a", photos=["a/2.jpg", "a/3.jpg"], to="new")
    assert photos() == {"a": "01", "a (2)": "23", "b": "01"} and same_as_score(client)[NAMES[0]] == "0"
    client.do("move", "a (2)", photos=["a/3.jpg", "a/2.jpg"], to=home)
    client.do("move", "a", photos=["a/2.jpg"], to=home, place=2)
    client.do("move", "b", photos=["b/1.jpg"], to="out")
    assert photos() == {"a": "0123", "b": "0"} and same_as_score(client)[NAMES[0]] == "1"
    client.do("put-back", photo="b/1.jpg")
    assert photos()["b"] == "01" and {path: path.read_bytes() for path in shoebox.root.rglob("*.jpg")} == files


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Ann\n ann ", "listed twice"), ("\n".join(map(str, range(99))), f"{MOST_TABLES} tables"), ("x" * 99, "too long")],
)
def test_a_list_of_players_that_cannot_be_paired_gets_its_reason(tmp_path, text, cause):
    assert cause in Organiser(tmp_path).post("/api/players", json={"text": text}).json()["error"]


def test_rounds_with_a_bye_a_walkover_and_time_give_the_standings_of_score(tmp_path, film, same_as_score):
    client = Organiser(tmp_path / "club")
    client.do("players", text="\n".join([*NAMES, "Eve"]), system="swiss")
    assert not client.now["busy"]
    client.do("pair", after=0)
    (first, second), (present, absent) = (table["players"] for table in client.now["tables"])
    bye = client.now["bye"]
    for step in (MAP, FIRST_KILL):
        done(client.post("/table/1/api/photo", content=film.photo(Take(step))))
    done(client.post("/table/1/api/swap"))
    client.do("result", round=1, table=2, winner=present)
    client.do("time", at_the_tables=True)
    assert client.get("/table/1/api/state").json()["game"]["outcome"]["headline"] == f"{second} wins!"
    client.do("pair", after=1)
    assert client.get("/table/1/api/state").json()["game"]["board"] is None
    points = {row["player"]: row["points"] for row in client.now["standings"]}
    assert points == {first: 0, absent: 0, second: 1, present: 1, bye: 1}
    for step in (MAP, FIRST_KILL):
        done(client.post("/table/2/api/photo", content=film.photo(Take(step))))
    assert len(same_as_score(client)) == 5
