"""How long a photo takes to be called late in a live game against early on, and how long the game takes to resume.

uv run python -m calibration.long_game FOLDER    # of the photos of one game, the map first
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from referee.io.folders import photos_in
from referee.runtime import cores
from referee.vision.framing import Hints
from referee.web.game import LiveGame
from referee.web.view import game_view

AROUND = 5  # photos, whose median is taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    cores.tune_for_reading()
    photos, seconds = photos_in(parser.parse_args().folder), []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REFEREE_CACHE"] = scratch
        (folder := Path(scratch) / "game").mkdir()
        game = LiveGame(folder, Hints(), {})
        for content in map(Path.read_bytes, photos):
            started = time.perf_counter()
            game.offer(content)
            game_view(game.now)
            seconds.append(time.perf_counter() - started)
            game.get_ready()
        started = time.perf_counter()
        LiveGame(folder, Hints(), {}).read_folder()
        resumed_s = time.perf_counter() - started
    early, late = statistics.median(seconds[3 : 3 + AROUND]), statistics.median(seconds[-AROUND:])
    print(f"a call takes {early:.2f} s around photo 5, and {late:.2f} s in the last {AROUND} of {len(photos)}")
    print(f"resuming takes {resumed_s:.1f} s")


if __name__ == "__main__":
    main()
