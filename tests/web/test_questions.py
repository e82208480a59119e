"""The set-up page's question, from a photo to the stored answer."""

import cv2
import numpy as np
from playwright.sync_api import expect

from calibration.live_rig import Server
from tests.playing import Sheet, pen
from tests.web.browsing import PHONE, expect_accessible, expect_in_view, expect_no_overflow, send, tap


def test_doubtful_figures_are_asked_about_once_and_score_obeys_the_answer(visit, referee, tmp_path):
    sheet = Sheet(tmp_path, 5)
    for x in (60, 105, 150):
        sheet.tank(pen("blue"), x, 33)
        sheet.tank(pen("black"), x, 262, "solid")
    for x, y in ((40, 120), (170, 180)):
        sheet.tank(pen("green"), x, y)
    first = sheet.snap().pixels
    with Server(games := tmp_path / "games") as server:
        page = visit(f"{server.url}#play", PHONE)
        send(page, cv2.imencode(".jpg", first)[1].tobytes())
        expect(page.locator("#questions")).to_contain_text("Are they tanks, rocks or just drawing?")
        expect(page.locator("#board .asked")).to_have_count(2)
        expect_in_view(page.locator("#questions"))
        expect_no_overflow(page)
        expect_accessible(page)
        tap(page, "Just drawing")
        expect(page.locator("#found")).to_have_text("Found 6 tanks and 0 rocks")
        drawn = page.locator("#board image").last.get_attribute("href")
        send(page, cv2.imencode(".jpg", np.roll(first, 20, axis=1), [cv2.IMWRITE_JPEG_QUALITY, 98])[1].tobytes())
        expect(page.locator("#board image").last).not_to_have_attribute("href", drawn)
        expect(page.locator("#questions")).to_be_hidden()
    record = referee("score", next(games.glob("game-*")), "--json").record
    assert (record["questions"], record["rocks"], record["unmatched_corrections"]) == ([], [], [])
