"""The real command and the real page, in Chromium. Its webcam shows what each test puts before it."""

import json
import re

from playwright.sync_api import expect

from calibration.live_rig import Server
from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, WON, Take
from tests.web.browsing import (
    LAPTOP,
    MARKUP,
    PHONE,
    choose_from_menu,
    expect_accessible,
    expect_call,
    expect_in_view,
    expect_no_overflow,
    expect_picture,
    send,
    tap,
    tap_sheet,
)

WATCH_VIEWS = """
window.views = new Set();
new MutationObserver(() => views.add(document.body.dataset.view)).observe(document.body, {attributes: true});
"""
REFUSED = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));"
NO_CAMERA = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotFoundError'));"


def play_by_photos(page, film, *steps):
    for step in steps:
        with page.expect_response("**/api/photo"):
            send(page, film.photo(Take(step)))


def test_a_game_by_webcam_with_an_overrule_a_kill_and_a_new_game(visit, webcam, film, tmp_path):
    def draw(step):
        webcam.show(film.frame(Take(step, hand_mm=(170, 110))))
        expect(page.locator("#status")).to_have_text("Waiting for hands to leave")
        webcam.show(film.frame(Take(step)))

    webcam.show(film.frame(Take(MAP)))
    with Server(tmp_path) as server:
        page = visit(server.url, LAPTOP)
        page.get_by_role("link", name="Play", exact=True).click()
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
        expect(page.locator("#call .to-do")).to_have_text(re.compile(r"Scribble out \w+'s tank \d\."))
        page.evaluate(WATCH_VIEWS)
    expect(page.locator("#status")).to_contain_text("The referee has stopped")
    page.evaluate("heard.length = 0")
    webcam.show(film.frame(Take(BLOCKED)))  # play goes on while it is down

    with Server(tmp_path, port=server.port):
        expect_call(page, "Blocked")
        page.wait_for_function("() => heard.some((words) => /blocked/i.test(words))")
        said = " ".join(page.evaluate("heard"))
        assert "estroyed" not in said and len(re.findall(r"\w+: Dash too long", said)) == 1
        assert page.evaluate("[...views]") == ["play"]
        expect_accessible(page)
        draw(WON)
        expect(page.locator("#winner-text")).to_contain_text(f"{MARKUP} wins")
        page.wait_for_function("() => heard.at(-1).includes('wins')")
        for part in ("#winner-text", "#history li >> nth=1", "text=Overrule >> visible=true"):
            expect_in_view(page.locator(part))
        expect(page.locator("#sides .cue")).to_have_text(["2 hits from 2 shots", "0 hits from 1 shot"])
        tap(page, "Sound on")
        heard = page.evaluate("heard.length")
        tap(page, "Overrule")
        tap(page, "Missed")
        expect(page.locator("#call .when")).to_contain_text("decided by the players")
        expect(page.locator("#winner")).to_be_hidden()
        record = json.loads((tmp_path / "game-001" / "record.json").read_text())
        assert record["photos"][-1]["turns"][-1]["shot"]["decided_by"] == "person"
        expect(page.locator("#undo")).to_contain_text("Missed")
        page.locator("#undo").dblclick(delay=120)
        expect(page.locator("#winner")).to_be_visible()
        page.evaluate("() => new Promise((done) => setTimeout(done, 100))")
        assert page.evaluate("heard.length") == heard
        page.reload()
        expect(page.locator("#history .shot")).to_have_count(3)
        tap(page, "Play again")
        expect(page.locator("#status")).to_contain_text("the game that has ended")
        webcam.show(film.frame(Take(MAP)))
        expect(page.get_by_label("Name for open")).to_have_value(MARKUP)
        expect(page.locator("#setup")).to_be_visible()
        assert page.locator("img[src=x]").count() == 0


def test_a_phone_sends_photos_settles_a_shot_and_becomes_the_camera(visit, webcam, film, tmp_path):
    with Server(tmp_path, "--lan", "--address", "127.0.0.1") as server:
        stranger = visit(server.url.partition("?")[0], PHONE)
        expect(stranger.locator("h1")).to_have_text("This link is out of date.")
        expect(stranger.locator("body")).to_have_css("background-color", "rgb(20, 35, 31)")
        expect_accessible(stranger)
        page = visit(server.url, PHONE)
        page.get_by_role("link", name="Play", exact=True).click()
        expect(page.locator("#no-board")).to_be_visible()
        assert not re.search("webcam|laptop|Rule now|Look again", page.locator("body").inner_text(), re.IGNORECASE)
        assert [page.get_attribute(way, "capture") for way in ("#photo-camera", "#photo")] == ["environment", None]
        send(page, b"no photo at all")
        expect(page.locator("#toast")).to_contain_text("not a picture")
        send(page, film.photo(Take(MAP)))
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        tap_sheet(page, "#board", 20, 110)
        page.get_by_role("button", name="Add one for").first.click()
        expect(page.locator("#found")).to_contain_text("Found 5 tanks")
        expect(page.locator("#unequal")).to_contain_text("unequal")
        expect_accessible(page)
        page.get_by_label("Name for filled").fill("Bartholomew")
        tap(page, "Start the game")
        expect(page.locator("#sides")).to_contain_text("Bartholomew")
        page.evaluate("scrollTo(0, 9999)")
        held = []
        page.route("**/api/photo", lambda route: held.append(route))
        send(page, film.photo(Take(FIRST_KILL)))
        expect(page.locator("#toast.busy")).to_be_visible()
        while not held:  # the page may say that it is busy before its request has got here
            page.wait_for_timeout(20)
        held[0].continue_()
        expect_call(page, "Destroyed")
        expect(page.locator("#toast")).to_be_hidden()
        expect_in_view(page.locator("#call h2"))
        expect_no_overflow(page)
        expect_accessible(page)
        tap(page, "Overrule")
        assert page.locator(".target strong").first.bounding_box()["height"] < 30
        expect_accessible(page)
        tap(page, "Close")

        choose_from_menu(page, "Settle one shot")
        send(page, film.photo(Take(BLOCKED)), "#settle-photo")
        expect(page.locator("#settle-hint")).to_contain_text("Tap the one")
        tap_sheet(page, "#settle-board", 180, 138)
        expect(page.locator("#settle-call h2")).to_have_text(re.compile("blocked", re.IGNORECASE))
        expect_picture(page.locator("#settle-call .evidence img"))
        expect_accessible(page)

        page.reload()
        with page.expect_download() as saved:
            tap(page, "Save")
        assert saved.value.path().read_bytes().startswith(b"\xff\xd8")

        page.get_by_role("link", name="Back").click()
        choose_from_menu(page, "Phones")
        expect_picture(page.get_by_alt_text("QR code: Be the camera"))
        link = page.evaluate("async () => (await (await fetch('/api/phones')).json()).links.camera")
        assert link.startswith("https://127.0.0.1:")
        webcam.show(film.frame(Take(BLOCKED)))
        expect_call(visit(link, PHONE), "Blocked")


def test_a_newcomer_learns_watches_the_sample_and_sets_the_table_up_with_no_terminal(visit, tmp_path):
    with Server(tmp_path, "--address", "127.0.0.1") as server:
        page = visit(server.url, LAPTOP, NO_CAMERA)
        expect(page.locator("#cover svg")).to_be_visible()
        expect_accessible(page)
        page.get_by_role("link", name="How to play").click()
        expect(page.locator("#learn")).to_contain_text("Five tanks a side")
        expect_picture(page.locator("#learn .maps img").first)
        expect_accessible(page)
        page.get_by_role("link", name="Back").click()
        expect(page.locator("#learn")).to_be_hidden()  # it has a link of the same name
        page.get_by_role("link", name="Watch a sample game").locator("visible=true").click()
        expect(page.get_by_role("link", name="Back")).to_have_attribute("href", "#")  # and not to the camera
        expect_call(page, "The map")
        while page.locator("#step-on").is_enabled():
            page.keyboard.press("ArrowRight")
        expect(page.locator("#winner-text")).to_contain_text("wins")
        expect_accessible(page)
        expect_picture(page.locator("#call .evidence img"))
        page.get_by_role("link", name="Play", exact=True).click()
        expect(page.locator("#no-board")).to_be_visible()
        tap(page, "House rules: standard")
        page.get_by_text("Each rule by itself").click()
        page.get_by_label("The longest dash.").fill("a yard")
        tap(page, "Use these rules")
        expect(page.locator("dialog .warning")).to_contain_text('“The longest dash” "a yard"')
        expect_accessible(page)
        page.get_by_role("button", name="Relaxed").click()
        expect(page.locator("#house-rules")).to_contain_text("relaxed")
        tap(page, "Phones")
        tap(page, "Switch phones on")
        expect_picture(page.get_by_alt_text("QR code: Send a photo"))
        expect_accessible(page)
        link = page.evaluate("async () => (await (await fetch('/api/phones')).json()).links.camera")
        expect(visit(link.removesuffix("#camera"), PHONE).locator("#welcome")).to_be_visible()
        expect(page.locator("#alarm")).to_be_hidden()


def test_a_refused_camera_is_seen_from_afar_and_the_game_goes_on_by_photos_and_keyboard(visit, film, tmp_path):
    def press(thing):
        thing.focus()
        page.keyboard.press("Enter")

    with Server(tmp_path) as server:
        page = visit(f"{server.url}#play", LAPTOP, REFUSED)
        expect(page.locator("#alarm")).to_contain_text("choose Allow")
        assert page.locator("#alarm h2").bounding_box()["height"] > 48
        expect_accessible(page)
        press(page.get_by_role("button", name="Send photos instead"))
        expect(page.locator("#alarm")).to_be_hidden()
        play_by_photos(page, film, MAP)
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        page.locator("#board").press("Shift+ArrowDown")
        page.keyboard.press("Shift+ArrowDown")
        page.keyboard.press("Enter")
        press(page.get_by_role("button", name="Add one for").first)
        expect(page.locator("#found")).to_contain_text("Found 5 tanks")
        play_by_photos(page, film, FIRST_KILL)
        expect_call(page, "Destroyed")
        press(page.locator("#history .word"))
        expect(page.locator("#history .word")).to_be_focused()
        press(page.get_by_role("button", name="Take it back"))
        expect(page.locator("#sides .count")).to_have_text(["2", "1"])
        choose_from_menu(page, "End the game")
        tap(page, "Time is up: most tanks wins")
        expect(page.locator("#winner")).to_contain_text("Time was called")
        expect_accessible(page)
        with page.expect_download() as saved:
            tap(page, "Save the report")
        report = saved.value.path().read_text()
        assert "wins" in report and str(tmp_path) not in report
        page.get_by_role("link", name="Replay").click()
        expect(page.locator("#sides .count")).to_have_text(["2", "2"])
        page.get_by_role("link", name="Back").click()
        tap(page, "Play again")
        expect(page.locator("#no-board")).to_be_visible()
        choose_from_menu(page, "Past games")
        page.locator("dialog .list button").click()
        expect(page.locator("#winner")).to_be_visible()
