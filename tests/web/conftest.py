import csv

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient

from calibration.live_rig import Webcam, chromium_path, launched
from calibration.simulator.film import MAP, Film, Take
from referee.vision.framing import Hints
from referee.web.app import make_app
from referee.web.disputes import Disputes
from referee.web.guard import Access
from referee.web.session import Session
from tests.batch.conftest import shoebox as shoebox
from tests.web.browsing import EARS, PATIENCE_MS


@pytest.fixture(scope="session")
def film():
    return Film()


@pytest.fixture(scope="session")
def connect():
    """A referee on a folder, and a client that talks to it without a socket."""

    def connected(folder, access=None, rules=None):
        folder.mkdir(exist_ok=True)
        session = Session(folder, Hints(), rules or {})
        session.resume()
        client = TestClient(make_app(session, Disputes(folder, Hints()), access or Access()), "http://localhost:8765")
        client.session = session
        return client

    return connected


@pytest.fixture
def same_as_score(referee, tmp_path):
    """Each player's points, once the desk and `referee score` are seen to agree."""

    def check(client):
        client.desk.library.catch_up()
        referee("score", client.desk.folder, "--out", tmp_path / "out", "--jobs", 1, "--csv", "comma")
        table = client.get("/api/downloads/standings.csv").content
        assert (tmp_path / "out" / "standings.csv").read_bytes() == table
        return {row["player"]: row["points"] for row in csv.DictReader(table.decode("utf-8-sig").splitlines())}

    return check


@pytest.fixture(scope="module")
def webcam(film, tmp_path_factory):
    return Webcam(tmp_path_factory.mktemp("webcam") / "view.y4m", film.frame(Take(MAP)), fps=5)


@pytest.fixture(scope="module")
def browser(webcam):
    if chromium_path() is None:
        pytest.skip("browser tests need `chromium` on PATH, or $CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield (browser := launched(playwright, webcam))
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page. An error in its scripts, or a breach of its security policy, fails the test."""
    errors = []

    def opened(url, device, script=""):
        page = browser.new_context(**device).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
        page.add_init_script(EARS + script)
        page.goto(url)
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert errors == []
