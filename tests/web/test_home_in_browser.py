"""From `referee` alone to all three, another folder and Quit, in Chromium."""

from playwright.sync_api import expect

from calibration.live_rig import Server
from calibration.simulator.film import MAP, Take
from tests.web.browsing import LAPTOP, PHONE, choose_from_menu, expect_accessible, expect_no_overflow, send, tap
from tests.web.organising import Organiser


def test_play_club_and_tank_then_another_folder_and_quit(visit, film, tmp_path):
    def go(name):
        page.get_by_role("link", name=name, exact=True).locator("visible=true").click()

    Organiser(tmp_path / "<b>Year 4").do("players", text="Cy\nDi")
    with Server(tmp_path / "home", command=None) as server:
        page = visit(server.url, PHONE)
        expect(page.locator("#folder")).to_have_text(str(tmp_path / "home"))
        expect_no_overflow(page)
        go("Play")
        expect(page.locator("#welcome")).to_be_visible()
        go("Play")
        send(page, film.photo(Take(MAP)))
        expect(page.locator("#found")).to_contain_text("Found 4 tanks")
        choose_from_menu(page, "Home")

        page.set_viewport_size(LAPTOP["viewport"])
        go("Club")
        expect(page.locator("#pair")).to_have_text("Pair round 1")
        page.locator("#players").fill("Ann\nBo")
        tap(page, "Pair round 1")
        tap(page, "Bo wins")
        expect(page.locator(".tables .over")).to_contain_text("Bo wins")
        go("Home")
        go("TANK!")
        expect(page.locator("#cover svg")).to_be_visible()
        go("Home")

        expect(page.locator("#folder")).not_to_be_empty()
        expect_accessible(page)
        tap(page, "Open games from another folder")
        page.get_by_label("The folder's path").fill(str(tmp_path / "nowhere"))
        tap(page, "Go")
        expect(page.locator("dialog .warning")).to_contain_text("no folder")
        page.get_by_label("The folder's path").fill(str(tmp_path))
        tap(page, "Go")
        expect(club := page.get_by_role("button", name="<b>Year 4")).to_be_visible()
        expect_accessible(page)
        club.click()
        go("Tables")
        expect(page.locator("#players")).to_have_value("Cy\nDi")
        go("Home")
        expect(page.locator("#others")).to_contain_text("<b>Year 4")
        tap(page, "Quit")
        tap(page, "Yes, quit")
        expect(page.locator("#stopped")).to_be_visible()
        assert server.process.wait(120) == 0
    assert (tmp_path / "home" / "Games" / "game-001" / "000.jpg").exists()
