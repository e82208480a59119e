"""A desk that commit 8a2a502 wrote, with made-up tokens and places. Never make it anew."""

import json
import shutil
from pathlib import Path

import pytest

from tests.web.asking import shots
from tests.web.organising import Organiser

RELEASE = Path(__file__).parent / "8a2a502"
STANDINGS = (RELEASE / "standings.csv").read_bytes()


@pytest.fixture
def desk(tmp_path):
    return shutil.copytree(RELEASE / "desk", tmp_path / "desk")


def test_it_scores_to_the_same_standings(referee, desk, tmp_path):
    referee("score", desk, "--out", tmp_path / "out", "--jobs", 1, "--csv", "comma")
    assert (tmp_path / "out" / "standings.csv").read_bytes() == STANDINGS


def test_it_opens_whole_and_its_printed_cards_work_once_their_keys_have_left_the_folder(desk):
    kept = {path: path.read_bytes() for pattern in ("*.jpg", "corrections.json") for path in desk.rglob(pattern)}
    Organiser(desk)
    client = Organiser(desk)
    assert client.results() == {"Added 1": "A draw", "Round 1/Table 1": "Playing"}
    assert client.get("/api/downloads/standings.csv").content == STANDINGS
    assert client.desk.file.house_rules.max_dash_mm == 7.5
    assert {path: path.read_bytes() for path in kept} == kept

    assert not any(b"made-up-token" in path.read_bytes() for path in desk.rglob("*") if path.is_file())
    assert (client.desk.keys.stored.port, client.desk.keys.stored.phones_at) == (8765, "127.0.0.1")
    assert client.phone("https").get("/?token=made-up-token-0").status_code == 401  # the organiser's
    phone = client.phone()
    phone.base_url = "http://localhost:8765/table/1"
    assert phone.get("/?token=made-up-token-1").status_code == 200
    assert [(shot["verdict"], shot["decided_by"]) for shot in shots(phone)] == [("blocked", "person")]


def test_its_file_is_raised_to_format_2_and_a_photo_that_it_left_out_can_be_put_back(desk):
    old = json.loads((desk / "desk.json").read_bytes()) | {"left_out": ["Added 1/sheet.jpg"]}
    (desk / "desk.json").write_text(json.dumps(old))
    client = Organiser(desk)
    new = json.loads((desk / "desk.json").read_bytes())
    assert new["format"] == 2 and all(new[part] == old[part] for part in ("players", "rounds", "left_out"))
    client.do("put-back", photo=client.now["left_out"][0]["photo"])
    assert client.results()["Added 1 (sheet)"] == "A draw"
    assert client.get("/api/downloads/standings.csv").content == STANDINGS
