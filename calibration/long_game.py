"""What a photo costs late in a live game against early on, and how long the game takes to resume.

uv run python -m calibration.long_game FOLDER    # of the photos of one game, the map first
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from referee.io.folders import photos_in
from referee.vision.framing import Hints
from referee.web.game import LiveGame

AROUND = 5  # photos, whose median is taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    photos, seconds = photos_in(parser.parse_args().folder), []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REFEREE_CACHE"] = scratch
        (folder := Path(scratch) / "game").mkdir()
        game = LiveGame(folder, Hints(), {})
        for content in map(Path.read_bytes, photos):
            started = time.perf_counter()
            game.offer(content)
            seconds.append(time.perf_counter() - started)
        started = time.perf_counter()
        LiveGame(folder, Hints(), {}).read_folder()
        resumed_s = time.perf_counter() - started
    early, late = statistics.median(seconds[3 : 3 + AROUND]), statistics.median(seconds[-AROUND:])
    print(f"a photo costs {early:.2f} s around photo 5, and {late:.2f} s in the last {AROUND} of {len(photos)}")
    print(f"resuming takes {resumed_s:.1f} s")


if __name__ == "__main__":
    main()
