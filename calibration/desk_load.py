"""Twelve tables at one desk, each sending a rendered 12 MP photo every 30 s. Fails if it is slow or large.

uv run python -m calibration.desk_load [--tables 12] [--turns 6] [--every 30] [--together] [--keep FOLDER]
"""

import argparse
import json
import os
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil

from calibration.live_rig import Server
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import photographed
from calibration.simulator.play import Game

DIFFERENT_GAMES = 2  # the other tables play copies, which are read afresh all the same
MOST_S, MOST_MB = 4.0, 1500


def rendered(seed: int, turns: int, folder: Path) -> list[bytes]:
    if not (game := folder / f"{seed}-{turns}").exists():
        rng = np.random.default_rng(seed)
        pixels = (snapshot.pixels for snapshot in photographed(rng, Game(rng, turns), Stationery(), "phone"))
        photos = [cv2.imencode(".jpg", one, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes() for one in pixels]
        game.mkdir(parents=True)
        for number, photo in enumerate(photos):
            (game / f"{number:02}.jpg").write_bytes(photo)
    return [path.read_bytes() for path in sorted(game.iterdir())]


def fetched(url: str, body: bytes | None = None) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body) as answer:
        return bytes(answer.read())


def follow(api: str, is_table: bool, is_over: threading.Event) -> None:
    """As a page does: it waits for each change, and a table's then fetches the sheet and the latest card."""
    since, seen = "", set[str]()
    while not is_over.is_set():
        try:
            state: dict[str, Any] = json.loads(fetched(f"{api}state?since={since}"))
            since, game = state["key"], state["game"] if is_table else dict[str, Any](board=None)
            if game["board"]:
                cards = [f"card/{call['card']}" for call in game["calls"] if call.get("card")]
                for picture in {"page/{picture}?lie={lie}".format(**game["board"]), *cards[-1:]} - seen:
                    seen.add(picture)
                    fetched(api + picture)
        except OSError:
            is_over.wait(0.5)


def play(api: str, photos: list[bytes], first_s: float, every_s: float) -> list[float]:
    """From sending each photo to having its call; a photo that is refused never has one."""
    waits_s = []
    for number, photo in enumerate(photos):
        time.sleep(max(0.0, (due_s := first_s + number * every_s) - time.monotonic()))
        try:
            fetched(f"{api}photo", photo)
            fetched(f"{api}state")
            waits_s.append(time.monotonic() - due_s)
        except urllib.error.HTTPError as refusal:
            print(f"{api}, photo {number}: {refusal.read().decode()}")
            waits_s.append(np.inf)
    return waits_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=12)
    parser.add_argument("--turns", type=int, default=6)
    parser.add_argument("--every", type=float, default=30)
    parser.add_argument("--together", action="store_true", help="all tables send at one moment, not at random ones")
    parser.add_argument("--keep", type=Path, help="keep the rendered photos here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REFEREE_KEYS"] = str(Path(scratch, "keys"))
        games = [rendered(seed, options.turns, options.keep or Path(scratch)) for seed in range(DIFFERENT_GAMES)]
        with Server(Path(scratch, "desk"), command="desk") as server, ThreadPoolExecutor(options.tables) as phones:
            names = "\n".join(f"Player {number}" for number in range(2 * options.tables))
            fetched(f"{server.url}api/players", json.dumps({"text": names}).encode())
            fetched(f"{server.url}api/pair", b"{}")
            apis = [f"{server.url}table/{number + 1}/api/" for number in range(options.tables)]
            is_over, desk = threading.Event(), psutil.Process(server.process.pid)
            for api in (f"{server.url}api/", *apis):
                threading.Thread(target=partial(follow, api, api in apis, is_over), daemon=True).start()
            offsets_s = np.random.default_rng(0).uniform(0, options.every * (not options.together), options.tables)
            start_s, start_cpu_s, peak_mb = time.monotonic(), sum(desk.cpu_times()[:2]), 0.0
            playing = [
                phones.submit(play, api, games[number % DIFFERENT_GAMES], start_s + offsets_s[number], options.every)
                for number, api in enumerate(apis)
            ]
            while not all(table.done() for table in playing):
                peak_mb = max(peak_mb, desk.memory_info().rss / 2**20)
                time.sleep(0.05)
            cpu_s = sum(desk.cpu_times()[:2]) - start_cpu_s
            is_over.set()
    waits_s = np.sort([wait_s for table in playing for wait_s in table.result()])
    in_time = float(np.mean(waits_s <= MOST_S))
    print(
        f"{options.tables} tables, {len(waits_s)} photos: {in_time:.0%} of calls within {MOST_S:g} s;"
        f" median {np.median(waits_s):.1f} s, 95th percentile {np.percentile(waits_s, 95, method='higher'):.1f} s;"
        f" {cpu_s / len(waits_s):.1f} CPU s a photo; peak {peak_mb:.0f} MB"
    )
    sys.exit(in_time < 0.95 or peak_mb > MOST_MB)


if __name__ == "__main__":
    main()
