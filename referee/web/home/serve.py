"""Starts the home page, or opens the one that is already running."""

import threading
import webbrowser

from referee.web.home.app import home_app
from referee.web.home.place import first_start, home_folder
from referee.web.home.rooms import Rooms
from referee.web.phones import THIS_COMPUTER
from referee.web.serve import run


def serve_home(wanted_port: int | None, browser: bool) -> None:
    with first_start(home := home_folder(), wanted_port) as (listener, port):
        url = f"http://{THIS_COMPUTER}:{port}/"
        if listener is None:
            print(f"The referee is already running at {url}")
            if browser:
                webbrowser.open(url)
            return
        print(f"The referee is at {url}\nGames are kept in {home}")
        print("Leave this window open while you play. To stop, choose Quit on the page, or press Ctrl-C.")
        rooms, stopping = Rooms(home, port), threading.Event()
        try:
            run(home_app(rooms, stopping.set), listener, url if browser else None, rooms.close, stopping)
        finally:
            rooms.leave_all()
