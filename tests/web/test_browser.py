"""The real command and the real page, in Chromium. Its webcam shows what each test puts before it."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from calibration.live_rig import Server, Webcam, chromium_path, launched
from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, WON, Take

pytestmark = pytest.mark.skipif(chromium_path() is None, reason="browser tests need `chromium` on PATH, or $CHROMIUM")

PATIENCE_MS = 120_000  # only ever waited out by a test that fails
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "ignore_https_errors": True}
MARKUP = "<img src=x onerror=f()>"
EARS = """
window.heard = [];
speechSynthesis.speak = (utterance) => heard.push(utterance.text);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...given) { heard.push("(noise)"); start.apply(this, given); };
"""


@pytest.fixture(scope="module")
def webcam(film, tmp_path_factory):
    return Webcam(tmp_path_factory.mktemp("webcam") / "view.y4m", film.frame(Take(MAP)), fps=5)


@pytest.fixture(scope="module")
def browser(webcam):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield (browser := launched(playwright, webcam))
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page. An error in its scripts, or a breach of its security policy, fails the test."""
    errors = []

    def opened(url, device):
        page = browser.new_context(**device).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
        page.add_init_script(EARS)
        page.goto(url)
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert errors == []


def tap(page, label):
    page.get_by_role("button", name=label, exact=True).locator("visible=true").click()


def send(page, content, chooser="#photo"):
    page.set_input_files(chooser, {"name": f"{MARKUP}.jpg", "mimeType": "image/jpeg", "buffer": content})


def tap_sheet(page, sheet, x_mm, y_mm):
    page.locator(sheet).scroll_into_view_if_needed()
    to_screen = "(sheet, at) => new DOMPoint(...at).matrixTransform(sheet.getScreenCTM()).toJSON()"
    at = page.locator(sheet).evaluate(to_screen, [x_mm, y_mm])
    page.touchscreen.tap(at["x"], at["y"])


def expect_call(page, title):
    expect(page.locator("#call h2")).to_have_text(re.compile(title, re.IGNORECASE))


def expect_picture(image):
    expect(image).not_to_have_js_property("naturalWidth", 0)


def test_a_game_by_webcam_with_an_overrule_a_kill_and_a_new_game(visit, webcam, film, tmp_path):
    def draw(step):
        webcam.show(film.frame(Take(step, hand_mm=(170, 110))))
        expect(page.locator("#status")).to_have_text("Waiting for hands to leave")
        webcam.show(film.frame(Take(step)))

    webcam.show(film.frame(Take(MAP)))
    with Server(tmp_path) as server:
        page = visit(server.url, LAPTOP)
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        expect(page.locator("#outline")).to_have_attribute("points", re.compile(r"\d"))
        page.get_by_label("Name for open").fill(MARKUP)
        tap(page, "Start the game")
        draw(MOVED)
        expect_call(page, "Moved")
        draw(FIRST_KILL)
        expect_call(page, "Destroyed")
        expect_picture(page.locator("#call .evidence img"))
        expect(page.locator("#call .detail")).to_contain_text(f"{MARKUP} fired")
        expect(page.locator("#sides .count")).to_have_text(["2", "1"])
        page.wait_for_function("() => heard.includes('(noise)') && heard.some((words) => /destroyed/i.test(words))")
    expect(page.locator("#status")).to_contain_text("The referee has stopped")
    webcam.show(film.frame(Take(BLOCKED)))  # play goes on while it is down

    with Server(tmp_path, port=server.port):
        expect_call(page, "Blocked")
        draw(WON)
        expect(page.locator("#winner-text")).to_contain_text(f"{MARKUP} wins")
        page.wait_for_function("() => heard.at(-1).includes('wins')")
        tap(page, "Sound on")
        heard = page.evaluate("heard.length")
        tap(page, "Overrule")
        tap(page, "Missed")
        expect(page.locator("#call .when")).to_contain_text("decided by the players")
        expect(page.locator("#winner")).to_be_hidden()
        record = json.loads((tmp_path / "game-001" / "record.json").read_text())
        assert record["photos"][-1]["turns"][-1]["shot"]["decided_by"] == "person"
        tap(page, "Undo")
        expect(page.locator("#winner")).to_be_visible()
        page.evaluate("() => new Promise((done) => setTimeout(done, 100))")
        assert page.evaluate("heard.length") == heard
        page.reload()
        expect(page.locator("#history .shot")).to_have_count(3)
        webcam.show(film.frame(Take(MAP)))
        tap(page, "Play again")
        expect(page.get_by_label("Name for open")).to_have_value(MARKUP)
        expect(page.locator("#setup")).to_be_visible()
        assert page.locator("img[src=x]").count() == 0


def test_a_phone_sends_photos_settles_a_shot_and_becomes_the_camera(visit, webcam, film, tmp_path):
    with Server(tmp_path, "--lan", "--address", "127.0.0.1") as server:
        stranger = visit(server.url.partition("?")[0], PHONE)
        expect(stranger.locator("body")).to_contain_text("Scan the QR code")
        page = visit(server.url, PHONE)
        send(page, b"no photo at all")
        expect(page.locator("#toast")).to_contain_text("not a picture")
        send(page, film.photo(Take(MAP)))
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        tap_sheet(page, "#board", 20, 110)
        page.get_by_role("button", name="Add one for").first.click()
        expect(page.locator("#found")).to_contain_text("Found 5 tanks")
        send(page, film.photo(Take(FIRST_KILL)))
        expect_call(page, "Destroyed")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

        page.get_by_role("link", name="Settle one shot").click()
        send(page, film.photo(Take(BLOCKED)), "#settle-photo")
        expect(page.locator("#settle-hint")).to_contain_text("Tap the one")
        tap_sheet(page, "#settle-board", 180, 138)
        expect(page.locator("#settle-call h2")).to_have_text(re.compile("blocked", re.IGNORECASE))
        expect_picture(page.locator("#settle-call .evidence img"))

        tap(page, "Phones")
        expect_picture(page.get_by_alt_text("QR code: Be the camera"))
        link = page.evaluate("async () => (await (await fetch('/api/links')).json()).camera")
        assert link.startswith("https://127.0.0.1:")
        webcam.show(film.frame(Take(BLOCKED)))
        expect_call(visit(link, PHONE), "Blocked")
