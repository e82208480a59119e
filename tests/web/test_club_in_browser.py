"""A club's afternoon in Chromium: three rounds on the laptop alone, and one in which two tables have phones."""

import csv
from collections import Counter

from playwright.sync_api import expect

from calibration.live_rig import Server
from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, WON, Take
from tests import samples
from tests.web.browsing import LAPTOP, PHONE, choose_from_menu, expect_call, expect_no_overflow, send, tap

NAMES = "Ada Bartholomew Cy Di Ed Flo Gus Hana Işıl Jo Kit Łucja Mo Νίκος Oz Pia".split()  # noqa: RUF001, SIM905


class Club:
    """The organiser's page, and the points that it should come to."""

    def __init__(self, page):
        self.page, self.points = page, Counter(dict.fromkeys(NAMES, 0))

    def tile(self, number):
        return self.page.locator("#round .tables li").nth(number - 1)

    def players(self, number):
        first, _, second = self.tile(number).locator(".result bdi").all_text_contents()
        return first, second

    def pair(self, number):
        tap(self.page, f"Pair round {number}")
        expect(self.page.locator("#round h2")).to_have_text(f"Round {number}")

    def give_results(self, tables):
        """Every third is drawn."""
        for number in tables:
            (choice := self.tile(number).locator(".result button").nth(number % 3)).click()
            expect(choice).to_have_attribute("aria-pressed", "true")
            first, second = self.players(number)
            self.points.update({first: 1 - number % 3 / 2, second: number % 3 / 2})


def test_three_rounds_with_no_phone_and_one_with_two(visit, webcam, film, referee, tmp_path):
    webcam.show(film.frame(Take(BLOCKED, is_held=True)))
    with Server(tmp_path / "club", command="desk") as server:
        club = Club(page := visit(f"{server.url}#tables", LAPTOP))
        page.locator("#players").fill("Name\n" + "\n".join(f"{n}. {name}" for n, name in enumerate(NAMES, 1)))
        club.pair(1)
        expect(page.locator("#players")).to_have_value("\n".join(NAMES))
        tap(page, "Start the clock")
        expect(page.locator("#round .clock")).to_contain_text("14:")
        club.give_results(range(2, 9))
        club.points[leader := club.players(1)[0]] += 1
        tap(page, "Show the sheet")
        tap(page, "Read the sheet")
        tap(page, "Time")
        expect(page.locator("#toast")).to_contain_text(f"{leader} wins")
        page.goto(f"{server.url}#projector")
        expect(page.locator("#on-now .clock")).to_be_visible()
        page.goto(f"{server.url}#tables")

        club.pair(2)
        club.tile(1).get_by_label("A draw").click()
        tap(page, "Cancel round 2")
        tap(page, "Cancel the round")
        expect(page.locator("#round .tables")).to_have_count(0)
        club.pair(2)
        club.give_results(range(1, 9))

        page.locator("#players").fill("\n".join(["Ada K", *NAMES[1:]]))
        page.locator("#players").blur()
        tap(page, "The same player")
        expect(page.locator("#round")).to_contain_text("Ada K")
        club.points["Ada K"] = club.points.pop("Ada")
        club.pair(3)
        club.give_results(range(1, 9))

        club.pair(4)
        one, two = (visit(f"{server.url}table/{number}/", PHONE) for number in (1, 2))
        send(one, film.photo(Take(WON)))  # of an earlier round
        expect(one.locator("#alarm")).to_contain_text("this round's game")
        tap(one, "No")
        for phone in (one, two):
            send(phone, film.photo(Take(MAP)))
            expect(phone.locator("#found")).to_contain_text("Found 4 tanks")
        send(two, samples.photos("webcam")[0].read_bytes())
        expect(two.locator("#alarm")).to_contain_text("another sheet")
        for phone in (one, two):
            send(phone, film.photo(Take(FIRST_KILL)))
            expect_call(phone, "Destroyed")
            expect_no_overflow(phone)
        tap(two, "Overrule")
        tap(two, "Missed")
        expect_call(two, "Missed")
        two.evaluate("heard.length = 0")
        two.locator("#undo").click()
        expect_call(two, "Destroyed")
        choose_from_menu(two, "End the game")
        tap(two, f"{club.players(2)[1]} wins")
        expect(two.locator("#winner")).to_be_visible()
        assert "Scribble" not in "".join(two.evaluate("heard"))
        tap(page, "Call time")
        expect(one.locator("#status")).to_have_text("The organiser has ended this game")
        send(one, film.photo(Take(BLOCKED)))
        expect(one.locator("#toast")).to_contain_text("Only the desk")
        club.give_results(range(3, 9))
        club.points.update(club.players(number)[0] for number in (1, 2))
        club.tile(2).get_by_text("Named against the score").click()
        page.get_by_role("button", name="Go by the score").click()
        expect(page.locator("#waiting")).to_be_hidden()

    with Server(tmp_path / "club", command="desk", port=server.port):
        page.goto(f"{server.url}#standings")
        page.reload()
        expect(page.locator("#status")).to_be_empty()
        cells = page.locator("#standings td:is(:nth-child(2), :nth-child(3))").all_text_contents()
        assert dict(zip(cells[::2], map(float, cells[1::2]), strict=True)) == club.points
        page.goto(f"{server.url}#games")
        page.get_by_role("link", name="Round 1/Table 1").click()
        tap(page, "Photos")
        page.get_by_role("button", name="Enlarge").click()
        expect(page.locator(".photos .large")).to_be_visible()
    referee("score", tmp_path / "club", "--out", tmp_path / "out", "--jobs", 1, "--csv", "comma")
    rows = csv.DictReader((tmp_path / "out" / "standings.csv").read_text("utf-8-sig").splitlines())
    assert {row["player"]: float(row["points"]) for row in rows} == club.points
