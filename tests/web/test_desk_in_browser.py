"""The real desk and its page, in Chromium: from the drop to the standings, and two tables at once."""

import json
import os
from pathlib import Path

from playwright.sync_api import expect

from calibration.live_rig import Server
from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, WON, Take
from tests.web.browsing import (
    LAPTOP,
    MARKUP,
    PHONE,
    expect_accessible,
    expect_call,
    expect_no_overflow,
    expect_picture,
    send,
    tap,
)

NAMES = [MARKUP, 'Bo "B" O\'Neil', "=1+1", "Zoë"]
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def open_tab(page, name):
    page.locator("#tabs").get_by_role("link", name=name).click()


def expect_standings(page, *rows):
    open_tab(page, "Standings")
    expect(page.locator("#standings td:is(:nth-child(2), :nth-child(3))")).to_have_text([c for r in rows for c in r])


def test_from_the_drop_to_the_standings_by_keyboard(visit, film, tmp_path):
    def drop(*files):
        page.evaluate(DROP, [(name, list(content)) for name, content in files])

    with Server(tmp_path, command="desk") as server:
        page = visit(server.url, LAPTOP)
        drop(*((f"{step}.jpg", film.photo(Take(step))) for step in (MAP, FIRST_KILL)), (f"{MARKUP}.txt", b"words"))
        expect(page.locator("#refused")).to_contain_text("is no photo")
        expect(page.locator("#games li")).to_have_count(1)
        expect_accessible(page)
        open_tab(page, "Check")
        expect(page.locator("#doubt")).to_contain_text("Time was called: Blue wins")
        expect(page.get_by_placeholder("Who was Blue?")).to_be_focused()
        expect_accessible(page)
        page.keyboard.type(f"{NAMES[0]}\n{NAMES[2]}\n")
        expect(page.locator("#all-checked")).to_contain_text("Nothing is left")

        drop(*((f"{step}.jpg", film.photo(Take(step))) for step in (MAP, FIRST_KILL, BLOCKED, WON)))
        expect(page.locator("#games li")).to_have_count(2)
        open_tab(page, "Check")
        expect(page.get_by_placeholder("Who was Blue?")).to_be_focused()
        page.keyboard.type("=1\n")
        expect(page.locator("#names input").first).to_have_value("=1")  # though =1+1 is known
        page.locator("#names input").first.fill("=1+1")
        page.keyboard.press("Enter")
        expect(page.locator("#keys").get_by_text("1, 2 winner")).to_be_hidden()
        page.keyboard.type("1\n")
        expect(page.locator("#toast")).to_contain_text("=1+1 wins")
        expect(page.locator("#names input").last).to_have_value("")
        page.locator("#names input").last.focus()
        page.keyboard.insert_text("=1+1")
        page.keyboard.press("Escape")
        expect(page.locator("#doubt")).to_contain_text("Two sides are called =1+1")
        page.locator("#names input").last.fill(NAMES[1])
        page.keyboard.press("Escape")
        expect(page.locator("#all-checked")).to_be_visible()
        expect_standings(page, (MARKUP, "1"), ("=1+1", "1"), (NAMES[1], "0"))
        expect_accessible(page)
        with page.expect_download() as saved:
            tap(page, "Standings (CSV)")
        assert "'=1+1" in saved.value.path().read_text("utf-8-sig")
        page.get_by_role("link", name="Show on the projector").click()
        expect(page.locator("#leaders li").first).to_contain_text(MARKUP)
        expect_accessible(page)
        assert page.locator("img[src=x]").count() == 0

        page.goto(f"{server.url}#standings")
        tap(page, "=1+1")
        page.keyboard.type("Cy\n")
        expect_standings(page, (MARKUP, "1"), ("Cy", "1"), (NAMES[1], "0"))
        open_tab(page, "Games")
        page.locator("#games a").first.click()
        tap(page, "Photos")
        page.get_by_role("button", name="Leave it out").last.click()
        expect(page.locator("dialog[open] .photos li")).to_have_count(1)
        expect_accessible(page)


def test_two_tables_play_at_once_and_go_on_after_a_kill(visit, film, tmp_path):
    def play(step, *phones):
        for phone in phones:
            send(phone, film.photo(Take(step)))

    with Server(tmp_path, "--address", "127.0.0.1", command="desk") as server:
        page = visit(f"{server.url}#tables", LAPTOP)
        page.locator("#players").fill("\n".join(NAMES))
        tap(page, "Pair round 1")
        tap(page, "Switch phones on, and show the QR cards")
        expect_picture(page.get_by_alt_text("QR code of table 2"))
        expect_accessible(page)
        tokens = json.loads(next(Path(os.environ["REFEREE_KEYS"]).iterdir()).read_text())["tables"]
        one, two = (visit(f"{server.url}table/{n}/?token={tokens[n]}", PHONE) for n in "12")
        pairs = [table["players"] for table in json.loads((tmp_path / "desk.json").read_text())["rounds"][0]["tables"]]
        expect(two.locator("#status")).to_contain_text(f"{pairs[1][0]} draws open")
        play(MAP, one, two)
        for phone in (one, two):
            expect(phone.locator("#found")).to_contain_text("Found 4 tanks")
        play(FIRST_KILL, one, two)
        for phone in (one, two):
            expect_call(phone, "Destroyed")
            expect_no_overflow(phone)

    with Server(tmp_path, "--address", "127.0.0.1", command="desk", port=server.port):
        expect(one.locator("#status")).to_contain_text(" v ")
        play(BLOCKED, one)
        expect_call(one, "Blocked")
        play(WON, one)
        expect(one.locator("#winner-text")).to_contain_text(f"{pairs[0][0]} wins")
        open_tab(page, "Tables")
        expect(page.locator(".tables li").first).to_contain_text(f"{pairs[0][0]} wins")
        tap(page, "Call time")
        expect(two.locator("#winner")).to_contain_text("Time was called")
        expect(page.locator(".tables .over")).to_have_count(2)
        expect_accessible(page)
        tap(page, "Pair round 2")
        expect(one.locator("#no-board")).to_be_visible()
        winners, losers = (sorted((pair[place] for pair in pairs), key=str.casefold) for place in (0, 1))
        expect_standings(page, *((name, "1") for name in winners), *((name, "0") for name in losers))
