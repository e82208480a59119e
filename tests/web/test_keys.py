"""Who can open the desk, from where, and what a restart keeps."""

import os
import stat
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.model.errors import BadRequest
from referee.web import phones
from referee.web.desk import serve
from referee.web.serve import Options
from tests.web.organising import Organiser

SCHOOL, VPN, HOME = "192.0.2.10", "198.51.100.7", "203.0.113.5"  # never bound


def test_a_card_opens_its_own_table_and_nothing_else_and_outlives_a_restart_and_a_move(tmp_path):
    client = Organiser(tmp_path / "desk").pair()
    assert client.post("/api/pair", json={"after": 0}).status_code == 400
    token = client.desk.keys.stored.tables[1]
    phone = Organiser((tmp_path / "desk").rename(tmp_path / "moved")).phone()
    assert phone.get(f"/table/1/?token={token}").status_code == 200
    assert phone.get("/table/1/api/state").json()["table"]["title"] == "Table 1"
    assert phone.get("/table/1/static/main.js").status_code == 200
    for path in ("/", "/api/state", "/api/cards/2", "/api/phones", "/table/2/", "/table/2/api/state", "/table/01/"):
        assert phone.get(path, params={"token": token}).status_code == 401
    assert [phone.post(path).status_code for path in ("/table/2/api/undo", "/api/pair")] == [401, 401]
    assert {phone.post(f"/table/1/api/{route}").status_code for route in ("new-game", "house-rules", "phones")} == {404}


def test_the_organisers_token_works_only_over_https_and_only_until_a_restart(tmp_path):
    client = Organiser(tmp_path).pair()
    query = {"token": client.desk.keys.access.token}
    assert [client.phone().get(path, params=query).status_code for path in ("/", "/table/1/")] == [401, 401]
    phone = client.phone("https")
    cookie = phone.get("/", params=query).headers["set-cookie"]
    assert "Secure" in cookie and phone.get("/table/2/api/state").status_code == 200
    assert client.phone().get("/", headers={"cookie": cookie.partition(";")[0]}).status_code == 401
    assert Organiser(tmp_path).phone("https").get("/", params=query).status_code == 401


def test_no_token_lies_in_the_desks_folder_and_only_the_user_can_read_the_cards(tmp_path):
    keys = Organiser(tmp_path).pair().desk.keys
    stored = "".join(path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file())
    assert not any(token in stored for token in (keys.access.token, *keys.stored.tables.values()))
    (file,) = Path(os.environ["REFEREE_KEYS"]).iterdir()
    assert keys.access.token not in file.read_text()
    if sys.platform != "win32":  # where the settings folder is the user's alone
        assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


def test_a_desks_id_is_never_a_path(tmp_path):
    (tmp_path / "desk.json").write_text('{"id": "../profiles/webcam"}')
    with pytest.raises(BadRequest, match=r"desk\.json.*damaged"):
        Organiser(tmp_path)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts the desk on a computer with made-up addresses, and gives those that it would listen on for phones."""
    asked = []

    def listening(address, _, port):
        asked.append(address)
        return nullcontext(SimpleNamespace(getsockname=lambda: (address, port)))

    def started(addresses, **options):
        asked.clear()
        monkeypatch.setattr(phones, "lan_addresses", lambda: addresses)
        serve.serve_desk(tmp_path, None, {}, Options(port=0, browser=False, **options))
        return set(asked)

    monkeypatch.setattr(phones, "listening", listening)
    monkeypatch.setattr(phones, "_run_awake", lambda *_: None)
    monkeypatch.setattr(serve, "run", lambda app, listener, url, close: close())
    return started


def test_phones_come_on_at_one_address_and_again_only_at_that_one(start, capsys):
    assert start([SCHOOL, VPN]) == set()
    assert start([SCHOOL, VPN], lan=True) == {SCHOOL}
    assert start([VPN, SCHOOL]) == {SCHOOL}
    assert start([HOME]) == start([SCHOOL, VPN], address=VPN) == set()
    assert f"Phones are off. This computer's address is no longer {SCHOOL}." in capsys.readouterr().err
    assert start([SCHOOL, VPN], lan=True, address=VPN) == {VPN}
