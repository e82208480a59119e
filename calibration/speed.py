"""Times the referee on a folder of photos: by stage on one core, and then as the command runs it.

uv run python -m calibration.speed [FOLDER]
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from referee import match, replay
from referee.runtime import cores
from referee.vision import compare, measuring, see
from referee.vision.ink.segment import Layers
from referee.vision.marks import find
from referee.vision.marks.gauge import Gauge
from referee.vision.page import flatten, prepared

STAGES: dict[str, list[tuple[Any, str]]] = {
    "decode": [(see, "prepare")],
    "find the page": [(compare, "first_frame"), (prepared, "find_outline"), (prepared, "rough_corners")],
    "align": [(compare, "register")],
    "flatten": [(compare, "flattened"), (flatten, "darkness")],
    "tell a repeat": [(compare, "has_same_ink")],
    "find changes": [(compare, "changed_cells"), (compare, "segment_changes"), (compare, "segment")],
    "marks network": [(Layers, "read")],
    "hands, blur, crowding": [(see, "compare_first"), (see, "compare_next")],
    "update the sheet": [(compare, "with_photo")],
    "trace strokes": [(find, "shot_lines")],
    "other marks": [(measuring, "find_marks")],
    "gauge": [(Gauge, "along_stroke"), (Gauge, "around")],
    "dash network": [(Gauge, "along_dashes")],
    "explain the ink": [(see, "sight_of")],
    "interpret and rule": [(replay, "replay")],
}


def seconds_by_stage(photos: list[Path]) -> Counter[str]:
    """A stage that calls another is not charged for it."""
    spent: Any = Counter()

    def timed(stage: str, work: Callable[..., object]) -> Callable[..., object]:
        def run(*args: object, **named: object) -> object:
            started, inner = time.process_time(), spent.total()
            result = work(*args, **named)
            spent[stage] += time.process_time() - started - (spent.total() - inner)
            return result

        return run

    for stage, places in STAGES.items():
        for owner, name in places:
            setattr(owner, name, timed(stage, getattr(owner, name)))
    cores.use_threads(1)
    game, started = match.Match(), time.process_time()
    for photo in photos:
        game.add(photo)
    game.record()
    spent["the rest"] = time.process_time() - started - spent.total()
    return Counter(spent)


def wall_seconds(*words: object) -> float:
    """The middle one of three runs."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "referee", *map(str, words)], capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return sorted(times)[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("sample_scans/webcam"))
    folder = parser.parse_args().folder
    photos = sorted(folder.glob("*.jpg"))
    stages = seconds_by_stage(photos)
    for stage, seconds in [*stages.items(), ("in all", stages.total())]:
        print(f"{stage:24}{1000 * seconds / len(photos):6.0f} ms of one core per photo")
    for words in (["--help"], ["judge", *photos[:2]], ["score", folder]):
        print(f"{f'referee {words[0]}':24}{wall_seconds(*words):6.2f} s")
