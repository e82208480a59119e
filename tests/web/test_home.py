"""The home page: one server for all three, one place for games, and nothing for anyone but this computer."""

import shlex
import shutil
import sys
import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from referee.io import store
from referee.io.in_use import sole_use_of
from referee.web import guard, phones
from referee.web.home import place
from referee.web.home.app import home_app
from referee.web.home.rooms import Rooms
from tests.web.asking import done
from tests.web.organising import Organiser

HERE, SCHOOL = "http://localhost:8765", "192.0.2.10"  # never bound
PAGES = {"play": "main.js", "club": "desk.js", "tank": "grid.js"}
OWN_ACTIONS = "quit", "icon", "open", "look", "forget", "show-folder"


@pytest.fixture
def start(tmp_path):
    started = []

    def client():
        for rooms in started:
            rooms.leave_all()
        store.make_folder(home := tmp_path / "home")
        started.append(rooms := Rooms(home, 8765))
        made = TestClient(home_app(rooms, (stopping := threading.Event()).set), HERE, client=("127.0.0.1", 1))
        made.rooms, made.stopping = rooms, stopping
        return made

    yield client
    started[-1].leave_all()


def test_all_three_are_on_one_server_and_open_only_when_visited(start, tmp_path):
    client = start()
    assert client.get("/api/home").json()["folder"] == str(tmp_path / "home") and not any((tmp_path / "home").iterdir())
    for address, script in PAGES.items():
        assert f'href="{address}/' in client.get("/").text and script in client.get(f"/{address}").text
        assert "default-src" in client.get(f"/{address}/static/{script}").headers["content-security-policy"]
    done(client.post("/club/api/players", json={"text": "Ann\nBo"}))
    done(client.post("/club/api/pair", json={"after": 0}))
    assert client.post("/tank/api/new-on-paper").status_code == 200
    assert start().get("/club/table/1/api/state").json()["table"]["title"] == "Table 1"
    assert sorted(path.name for path in (tmp_path / "home").iterdir()) == ["Club", "Games", "TANK"]


def test_each_keeps_its_own_limits(start):
    client, large = start(), b" " * (guard.ACTIONS.most_bytes + 1)
    for path in ("/api/open", "/play/api/name", "/tank/api/play", "/club/api/pair"):
        assert client.post(path, content=large).status_code == 413
    for path in ("/play/api/photo", "/tank/api/photo?game=1", "/club/api/players"):
        assert client.post(path, content=large).status_code in (400, 422)


@pytest.mark.parametrize(
    ("who", "headers", "status"),
    [
        ("phone", {}, 401),
        ("127.0.0.1", {"host": "example.test"}, 403),
        ("127.0.0.1", {"origin": "http://example.test"}, 403),
    ],
)
def test_no_other_device_or_site_can_do_or_open_anything(start, tmp_path, who, headers, status):
    client = start()
    other = TestClient(client.app, HERE, client=(who, 1), headers=headers)
    for _ in ("before they are open", "and after"):
        answers = [other.get(f"/{address}/") for address in PAGES] + [other.get("/"), other.get("/api/home")]
        answers += [other.post(f"/api/{action}", json={"at": str(tmp_path)}) for action in OWN_ACTIONS]
        assert {answer.status_code for answer in answers} == {status} and not client.stopping.is_set()
        assert client.rooms.if_open("club") is None
        assert client.get("/play/").status_code == client.get("/tank/").status_code == 200


def test_a_phone_with_a_rooms_token_reaches_only_that_room_and_the_club_keeps_its_port(start, monkeypatch):
    served = {}

    def listening(address, _, port):
        return nullcontext(SimpleNamespace(getsockname=lambda: (address, port)))

    monkeypatch.setattr(phones, "lan_addresses", lambda: [SCHOOL])
    monkeypatch.setattr(phones, "listening", listening)
    monkeypatch.setattr(phones, "_run_awake", lambda *_: None)
    monkeypatch.setattr(phones, "Listener", lambda app, _: served.update(app=app) or SimpleNamespace())
    client, links = start(), []
    for address, link in (("play", "camera"), ("club", "organiser"), ("tank", "camera")):
        done(client.post(f"/{address}/api/phones", json={"on": True}))
        links.append(client.get(f"/{address}/api/phones").json()["links"][link])
        phone = TestClient(served["app"], links[-1].partition("/?")[0], client=("phone", 1))
        assert phone.get("/api/state").status_code == 401 and PAGES[address] in phone.get(links[-1]).text
        assert {phone.post(f"/api/{one}?game=1&key=", json={"at": ""}).status_code for one in OWN_ACTIONS} == {404}
        assert {phone.get(path).status_code for path in ("/api/home", "/club/", "/play/", "/tank/")} <= {404, 405}
    assert [link.partition("/?")[0] for link in links] == [f"https://{SCHOOL}:{port}" for port in (8768, 8766, 8768)]
    assert start().get("/club/api/state").json()["address"] == f"http://{SCHOOL}:8765/"


def test_a_folder_of_live_or_desk_is_found_opened_remembered_and_let_go(start, tmp_path, connect):
    connect(tmp_path / "referee-games")
    Organiser(club := tmp_path / "Year 4 & 5").do("players", text="Ann\nBo")
    (tmp_path / "photos").mkdir()
    client = start()
    found = {one["name"]: one["kind"] for one in client.post("/api/look", json={"at": str(tmp_path)}).json()["inside"]}
    assert found == {"home": None, "photos": None, "referee-games": "play", club.name: "club"}
    games, address = (
        client.post("/api/open", json={"at": f'"{tmp_path / name}"'}).json()["address"]
        for name in ("referee-games", club.name)
    )
    for name, cause in (("photos", "no saved games"), ("gone", "no folder"), ("\0", "no folder")):
        assert cause in client.post("/api/open", json={"at": str(tmp_path / name)}).json()["error"]
    client = start()
    assert [*client.get("/api/home").json()["others"]] == [games, address] and not any((tmp_path / "photos").iterdir())
    assert client.get(f"/{address}/api/state").json()["players"] == ["Ann", "Bo"]
    done(client.post("/api/forget", json={"at": address}))
    with sole_use_of(club, ()):
        assert "another referee" in client.post("/api/open", json={"at": str(club)}).json()["error"]
    assert [*client.get("/api/home").json()["others"]] == [games] and (club / "desk.json").exists()
    shutil.rmtree(tmp_path / "referee-games")
    assert "not there" in client.get(f"/{games}/").text and not (tmp_path / "referee-games").exists()


def test_a_room_that_another_referee_has_says_so_and_opens_later(start, tmp_path):
    client = start()
    with sole_use_of(tmp_path / "home" / "Club", ()):
        assert "another referee" in client.get("/club/").text and client.get("/play/").status_code == 200
    assert client.get("/club/").status_code == 200


def test_a_second_start_opens_the_first_whichever_folder_it_is_typed_in(referee, monkeypatch):
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    with place.first_start(place.home_folder(), 0) as (_, port):
        assert referee().code == 0 and opened == [f"http://127.0.0.1:{port}/"]
    with place.first_start(place.home_folder(), 0) as (listener, _):
        assert listener is not None


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would go on the real desktop")
def test_the_icon_starts_this_referee_even_from_a_path_with_a_space(start, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SUDO_USER", raising=False)
    monkeypatch.setattr(sys, "executable", python := str(tmp_path / "Ann Smith" / "python"))
    done(start().post("/api/icon"))
    lines = (tmp_path / "Desktop" / "Tanks.desktop").read_text().splitlines()
    entry = dict(line.split("=", 1) for line in lines[1:])
    assert shlex.split(entry["Exec"]) == [python, "-P", "-m", "referee"] and entry["Icon"].startswith(str(tmp_path))
