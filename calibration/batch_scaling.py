"""Time and memory of `referee score` on a small batch and a large one, of rendered games. Not for Windows.

uv run python -m calibration.batch_scaling [--games 10 100] [--turns 5] [--reports]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import photographed
from calibration.simulator.play import Game

DIFFERENT_GAMES = 2  # the rest are copies, which are read afresh all the same
# Runs the command from a small process, because a child starts with its parent's peak memory as its own.
MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "referee", *sys.argv[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def rendered(seed: int, turns: int) -> list[bytes]:
    rng = np.random.default_rng(seed)
    snapshots = photographed(rng, Game(rng, turns), Stationery(), "webcam")
    return [cv2.imencode(".jpg", snapshot.pixels)[1].tobytes() for snapshot in snapshots]


def measured(folder: Path, reports: bool) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the peak of the largest process in MB."""
    words = ["score", str(folder / "games"), "--json", *(["--out", str(folder / "out")] if reports else [])]
    started, environment = time.perf_counter(), os.environ | {"REFEREE_CACHE": str(folder / "cache")}
    cpu_s, peak_mb = subprocess.check_output([sys.executable, "-c", MEASURED, *words], env=environment).split()
    return time.perf_counter() - started, float(cpu_s), float(peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--reports", action="store_true", help="also write the reports")
    options = parser.parse_args()
    games = [rendered(seed, options.turns) for seed in range(DIFFERENT_GAMES)]
    print("games  photos  seconds  CPU s  CPU s/photo  peak MB  CPU s again")
    for count in options.games:
        with tempfile.TemporaryDirectory() as scratch:
            for number in range(count):
                (folder := Path(scratch, "games", f"game {number}")).mkdir(parents=True)
                for turn, photo in enumerate(games[number % DIFFERENT_GAMES]):
                    (folder / f"{turn}.jpg").write_bytes(photo)
            photos = len([*Path(scratch).rglob("*.jpg")])
            (seconds, cpu_s, peak_mb), (_, again_s, _) = (measured(Path(scratch), options.reports) for _ in range(2))
            each_s = cpu_s / photos
            print(
                f"{count:5}{photos:8}{seconds:9.1f}{cpu_s:7.1f}{each_s:13.2f}{peak_mb:9.0f}{again_s:13.1f}", flush=True
            )


if __name__ == "__main__":
    main()
