"""What Windows, macOS and a full disk do, as their documentation has it."""

import asyncio
import io
import mimetypes
import queue
import sys

import ifaddr
import pytest
import wakepy

from calibration.simulator.film import FIRST_KILL, MAP, Take
from referee.io import store
from referee.model.errors import BadRequest
from referee.web import serve
from referee.web.guard import Access
from referee.web.listener import Listener
from referee.web.network import USUAL_PORT, lan_addresses
from referee.web.phones import Phones
from tests.web.asking import done, overrule, shots, verdicts


@pytest.mark.parametrize(
    "other",
    [
        ("VMware Virtual Ethernet Adapter for VMnet8", "192.168.17.1", 24),
        ("Hyper-V Virtual Ethernet Adapter", "172.20.0.5", 20),
        ("Cisco AnyConnect Secure Mobility Client", "192.168.9.7", 24),
        ("bridge100", "192.168.64.1", 24),
        ("Ethernet-Adapter #2", "192.168.56.1", 24),
        ("Work", "10.0.0.2", 32),
        ("Mesh", "100.70.1.2", 10),
        ("en5", "169.254.3.4", 16),
    ],
    ids=lambda other: other[0],
)
def test_the_wifi_wins_the_qr_code(monkeypatch, other):
    adapters = [other, ("Intel(R) Wi-Fi 6 AX201 160MHz", "172.31.5.23", 16), ("lo", "127.0.0.1", 8)]
    found = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, prefix, name)]) for name, ip, prefix in adapters]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)
    assert lan_addresses() == ["172.31.5.23", other[1]]


def test_the_invitation_has_its_own_colours_and_names_the_firewall(monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := type("Terminal", (io.StringIO,), {"isatty": lambda _: True})())
    access = Access(plain_url="http://127.0.0.1:1/", secure_url="https://127.0.0.1:2/")
    serve._invite(access, ["127.0.0.1"], "")
    rows = [line for line in terminal.getvalue().splitlines() if "█" in line]
    assert rows and all(row.startswith("\x1b[97m\x1b[40m") for row in rows) and "firewall" in terminal.getvalue()


def test_windows_gets_the_loop_that_survives_a_failed_accept(monkeypatch):
    config = Listener(lambda *_: None).config
    monkeypatch.setattr(sys, "platform", "win32")
    assert config.get_loop_factory() is asyncio.SelectorEventLoop


def test_scripts_are_served_as_scripts_whatever_windows_registry_calls_them(connect, tmp_path):
    mimetypes.add_type("text/plain", ".js")
    assert connect(tmp_path).get("/static/main.js").headers["content-type"].startswith("text/javascript")


def test_the_laptops_display_is_held_while_phones_are_on(monkeypatch):
    held = queue.Queue()

    def run(_, sockets):
        sockets[0].close()
        held.put(wakepy.current_mode().name)

    monkeypatch.setattr(Listener, "run", run)
    (phones := Phones(Access(), USUAL_PORT, "127.0.0.1")).app = lambda *_: None
    phones.switch(True)
    assert held.get(timeout=60) == wakepy.ModeName.KEEP_PRESENTING


def test_on_a_nearly_full_disk_a_change_fails_only_if_it_was_not_kept(connect, film, tmp_path, monkeypatch):
    client, write, no_room = connect(tmp_path), store.write_file, {store.RECORD, store.LIVE}

    def written(path, *more):
        if path.name in no_room:
            raise BadRequest(f"{path}: cannot be written: No space left on device.")
        write(path, *more)

    monkeypatch.setattr(store, "write_file", written)
    done(client.post("/api/photo", content=film.photo(Take(MAP))))
    assert "No space" in client.post("/api/start").json()["error"]
    no_room.add("001.jpg")
    assert "No space" in client.post("/api/photo", content=film.photo(Take(FIRST_KILL))).json()["error"]
    assert verdicts(client) == []
    no_room.remove("001.jpg")
    done(client.post("/api/photo", content=film.photo(Take(FIRST_KILL))))
    overrule(client, shots(client)[0], "missed")
    no_room.clear()
    assert verdicts(client) == verdicts(connect(tmp_path)) == ["missed"]
