"""A short game in a second engine: the system's own Firefox.

It is driven over plain WebDriver BiDi, since Playwright sends commands that Firefox's long-term release lacks.
"""

import json
import os
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from calibration.live_rig import Server
from calibration.simulator.film import FIRST_KILL, MAP, Take
from tests.web.browsing import LAPTOP, PATIENCE_MS

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
WATCH = """() => {
  window.errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
  window.shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  window.words = (selector) => shown(selector).map((e) => e.textContent.trim().toLowerCase()).join();
}"""


class Tab:
    def __init__(self, socket):
        self.socket = socket
        self.ask("session.new", capabilities={})
        self.ask("script.addPreloadScript", functionDeclaration=WATCH)
        self.context = self.ask("browsingContext.create", type="tab")["context"]
        self.ask("browsingContext.setViewport", context=self.context, **LAPTOP)

    def ask(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(PATIENCE_MS / 1000))
        assert answer["type"] == "success", answer
        return answer["result"]

    def once(self, expression):
        """Its value, as soon as that is true."""
        waiting = f"(async () => {{ while (!({expression})) await new Promise((go) => setTimeout(go, 50)); "
        script = f"{waiting}return {expression}; }})()"
        return self.ask("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)[
            "result"
        ]

    def tap(self, label):
        button = self.once(f"shown('a, button:enabled').find((e) => e.textContent.trim() == '{label}')")
        target, click = {"context": self.context}, "(button) => button.click()"
        self.ask("script.callFunction", functionDeclaration=click, arguments=[button], target=target, awaitPromise=True)

    def choose(self, photo):
        chooser = self.once("document.querySelector('#photo')")
        self.ask("input.setFiles", context=self.context, element=chooser, files=[str(photo)])


@pytest.fixture
def tab(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.kill()


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH, or $FIREFOX")
def test_a_game_by_photos_with_an_overrule(tab, film, tmp_path):
    def send(step):
        (photo := tmp_path / f"{step}.jpg").write_bytes(film.photo(Take(step)))
        tab.choose(photo)

    with Server(tmp_path / "games") as server:
        tab.ask("browsingContext.navigate", context=tab.context, url=server.url, wait="complete")
        tab.tap("Play")
        send(MAP)
        tab.once("words('#found').includes('found 4 tanks')")
        tab.tap("Start the game")
        send(FIRST_KILL)
        tab.once("words('#call h2').includes('destroyed') && shown('#call .evidence img')[0]?.naturalWidth")
        assert sorted(tab.once("words('#sides .count')")["value"].split(",")) == ["1", "2"]
        assert tab.once("document.documentElement.scrollWidth")["value"] <= LAPTOP["viewport"]["width"]
        tab.tap("Overrule")
        tab.tap("Missed")
        tab.once("words('#sides .count') == '2,2'")
        assert tab.once("JSON.stringify(errors)")["value"] == "[]"
