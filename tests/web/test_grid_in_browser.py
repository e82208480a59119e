"""TANK! in Chromium, at laptop and phone size."""

import threading

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.live_rig import Webcam
from referee.grid.board import Board
from referee.grid.screen_game import Computer, ScreenGame
from referee.web.grid.app import grid_app
from referee.web.grid.shelf import GridShelf
from referee.web.guard import Guard, this_computer_only
from referee.web.listener import Listener
from referee.web.network import listening, port_of
from referee.web.phones import Phones
from tests.grid.drawn import drawn_board
from tests.web.browsing import (
    LAPTOP,
    PHONE,
    expect_accessible,
    expect_call,
    expect_no_overflow,
    expect_picture,
    send,
    tap,
)

START = "X..X .... .... O..O"


def pixels_of(rows):
    return drawn_board(Board.of(rows))


@pytest.fixture(scope="module")
def webcam(tmp_path_factory):
    return Webcam(tmp_path_factory.mktemp("webcam") / "view.y4m", pixels_of(START), fps=5)


@pytest.fixture
def url(tmp_path):
    with listening("127.0.0.1", 0) as socket:
        phones = Phones(this_computer_only(), port_of(socket), "127.0.0.1")
        phones.app = Guard(grid_app(tmp_path, phones), phones.access)
        server = Listener(phones.app)
        (serving := threading.Thread(target=server.run, args=([socket],))).start()
        yield f"http://127.0.0.1:{port_of(socket)}/"
        phones.close()
        server.should_exit = True
        serving.join()


def cell(page, name):
    return page.locator(f"#board [data-key={name}]")


def expect_well_made(page):
    expect_no_overflow(page)
    expect_accessible(page)


def test_two_players_start_a_game_and_play_it_by_keyboard(visit, url):
    page = visit(url, LAPTOP)
    expect(page.locator("#cover svg")).to_be_visible()
    expect_well_made(page)
    tap(page, "Two players")
    page.get_by_label("Small").check()
    page.get_by_role("group", name="Who goes first").get_by_label("X").check()
    expect_well_made(page)
    tap(page, "Start")
    expect_call(page, "X's turn")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#board .reach")).to_have_count(5)
    expect_well_made(page)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#history")).to_contain_text("X moves from b1 to b3.")
    expect(cell(page, "b3")).to_be_focused()
    page.reload()
    expect_call(page, "O's turn")
    page.keyboard.press("u")
    expect(cell(page, "b1")).to_have_accessible_name("b1, X tank")
    page.get_by_role("link", name="Games").click()
    expect(page.locator("#saved")).to_contain_text("Two players")
    expect_well_made(page)
    tap(page, "Rules")
    expect_well_made(page)


def test_a_phone_captures_fires_and_beats_the_computer(visit, url, tmp_path):
    GridShelf(tmp_path).add(
        ScreenGame(Board.of(".*X.* ***** ***** ..*** X.*** ..*** .O***"), "O", Computer("X", "easy"))
    )
    page = visit(f"{url}#game/1", PHONE)
    cell(page, "a5").tap()
    expect(cell(page, "b7")).to_have_accessible_name("b7, O tank, in the enemy's reach")
    cell(page, "b7").tap()
    cell(page, "b5").tap()
    expect_call(page, "Capture a tank")
    expect_well_made(page)
    page.get_by_role("button", name="Commandeer a5").tap()
    expect(page.locator("#history li")).to_have_count(2)
    expect_call(page, "Your turn")
    tap(page, "Give up")
    tap(page, "Yes, give up")
    expect_call(page, "Computer wins!")

    GridShelf(tmp_path).add(ScreenGame(Board.of("X.. ... O.."), "O", Computer("X", "easy")))
    page.goto(f"{url}#game/2")
    expect(cell(page, "a1")).to_have_accessible_name("a1, X tank, you can hit it")
    cell(page, "a1").tap()
    expect_call(page, "You win!")
    expect_well_made(page)


def test_a_paper_game_is_watched_put_right_and_taken_to_the_screen(visit, url, webcam):
    page = visit(url, LAPTOP)
    tap(page, "Referee a game on paper")
    tap(page, "Use the camera")
    expect(page.locator("#video")).to_have_js_property("readyState", 4)
    expect_well_made(page)
    tap(page, "Check now")
    expect_call(page, "The board")
    webcam.show(pixels_of("X... ...X .... O..O"))
    expect(page.locator("#detail")).to_have_text("X moves from d1 to d2.")
    tap(page, "Camera off")
    send(page, cv2.imencode(".jpg", pixels_of("X... ...X O... O..O"))[1].tobytes())
    expect_call(page, "^Illegal$")
    expect_picture(page.locator("#board img"))
    expect_well_made(page)
    cell(page, "a4").click()
    expect_well_made(page)
    tap(page, "empty")
    expect(page.locator("#detail")).to_have_text("O moves from a4 to a3.")
    tap(page, "Go on with it on the screen")
    tap(page, "Start")
    expect_call(page, "X's turn")
    expect(cell(page, "a3")).to_have_accessible_name("a3, O tank, you can hit it")


def test_a_phone_scans_the_code_and_sends_the_photos_of_a_paper_game(visit, url):
    laptop = visit(url, LAPTOP)
    tap(laptop, "Referee a game on paper")
    expect(laptop.locator("#no-board")).to_contain_text("choose Phones")
    tap(laptop, "Phones")
    tap(laptop, "Switch phones on")
    expect_picture(code := laptop.get_by_alt_text("QR code: Send a photo each turn"))
    expect_well_made(laptop)
    scanned = cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    link = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.resize(scanned, None, fx=3, fy=3))[0]
    tap(laptop, "Close")
    phone = visit(link, PHONE)
    for rows, title in ((START, "The board"), ("X... ...X .... O..O", "Fair")):
        send(phone, cv2.imencode(".jpg", pixels_of(rows))[1].tobytes(), "#photo-camera")
        expect_call(phone, title)
    expect(laptop.locator("#detail")).to_have_text("X moves from d1 to d2.")
    assert "token=" in link and "token=" not in phone.url
    expect(phone.get_by_role("link", name="Home")).to_have_count(0)
    expect_well_made(phone)
