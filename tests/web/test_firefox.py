"""A short game in a second engine. Playwright drives the system's own Firefox, over WebDriver BiDi."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from calibration.live_rig import Server
from calibration.simulator.film import FIRST_KILL, MAP, Take
from tests.web.browsing import LAPTOP, PATIENCE_MS, expect_call, expect_no_overflow, expect_picture, tap

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox on PATH, or $FIREFOX")
def test_a_game_by_photos_with_an_overrule(film, tmp_path):
    def send(step):
        (photo := tmp_path / "photo.jpg").write_bytes(film.photo(Take(step)))
        page.set_input_files("#photo", photo)

    expect.set_options(timeout=PATIENCE_MS)
    with Server(tmp_path / "games") as server, sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which(FIREFOX))
        page, errors = browser.new_page(**LAPTOP), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        page.get_by_role("link", name="Play", exact=True).click()
        send(MAP)
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        tap(page, "Start the game")
        send(FIRST_KILL)
        expect_call(page, "Destroyed")
        expect_picture(page.locator("#call .evidence img"))
        expect_no_overflow(page)
        tap(page, "Overrule")
        tap(page, "Missed")
        expect(page.locator("#sides .count")).to_have_text(["2", "2"])
        browser.close()
    assert errors == []
