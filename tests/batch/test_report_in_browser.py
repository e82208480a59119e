import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.batch.games import open_wins, unsure_and_unfinished
from tests.web.browsing import PATIENCE_MS, expect_accessible

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAME = "<img src=x onerror=alert(1)> #1?"


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed, so the report is not tried in a browser")
def test_from_the_index_to_a_call_and_through_the_turns(referee, shoebox, tmp_path):
    shoebox.add("a", *open_wins())
    shoebox.add(NAME, *unsure_and_unfinished())
    referee("score", shoebox.root, "--out", "out", "--jobs", 1)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page, complaints = browser.new_page(viewport={"width": 390, "height": 800}), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.goto((tmp_path / "out" / "index.html").as_uri())
        assert page.evaluate("[...document.querySelectorAll('html, .scrolls')].every((s) => s.scrollWidth <= 390)")
        expect_accessible(page)
        page.get_by_role("link", name=NAME).first.click()
        expect(page.get_by_role("link", name="All games")).to_be_visible()
        step = page.locator(".step:visible")
        expect(step).to_contain_text("tank 1 is probably disabled")
        expect(step.locator(".card")).to_have_count(2)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert "give or take" not in step.inner_text()
        strip = step.locator(".card").first.bounding_box()
        step.get_by_text("Measurements").click()
        assert step.locator(".card").first.bounding_box()["height"] > strip["width"] > 2 * strip["height"]
        assert "give or take" in step.inner_text()
        expect_accessible(page)
        page.keyboard.press("ArrowLeft")
        expect(step).to_contain_text("The map")
        assert " mm" not in step.inner_text()
        page.get_by_label("Marks").uncheck()
        expect(step.locator("svg")).to_be_hidden()
        page.get_by_label("Next photo").click()
        expect(step).to_contain_text("Dash too long?")  # on A5 it might be legal
        page.goto(shutil.copy(next(tmp_path.glob("out/games/a-*/report.html")), tmp_path / "mailed.html").as_uri())
        expect(page.get_by_text("All games")).to_be_hidden()
        browser.close()
    assert complaints == []
