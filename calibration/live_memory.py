"""Whether memory stays flat over an hour of 1080p frames, given to the live session as a browser sends them.

uv run python -m calibration.live_memory [--minutes 60]

The frames come as fast as they can be taken, stamped ten to the second. A game is played every five minutes, with
hands, a pen, a shadow, lost focus and a sliding page between its turns. Linux only: it reads /proc.
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, MOVED, WON, Film, Take, drawing
from referee.vision.framing import Hints
from referee.web import pictures
from referee.web.calls import calls_of
from referee.web.camera import frame_from
from referee.web.session import Session

FPS, GAME_S = 10, 300
MOST_GROWTH_MB = 20  # a leak of 1 kB a frame would be more


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def _script() -> list[tuple[Take, float]]:
    script = [(Take(MAP), 20.0)]
    for step, nuisance in (
        (MOVED, Take(MOVED, pen_mm=(130, 150))),
        (FIRST_KILL, Take(FIRST_KILL, shadow_mm=(170, 110))),
        (BLOCKED, Take(BLOCKED, slide_mm=(8, -4), turn_degrees=2)),
        (WON, Take(WON, blur_px=2.0)),
    ):
        script += [*drawing(step) * 50, (Take(step), 30), (nuisance, 10), (Take(step), 10)]
    return script


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    games = max(2, parser.parse_args().minutes * 60 // GAME_S)
    film, script = Film((1920, 1080)), _script()
    photos = {take: [film.photo(take) for _ in range(2)] for take in dict(script)}
    takes = [take for take, seconds in script for _ in range(round(seconds * FPS))]
    del film
    frames, sizes_mb, started_s = count(), [], time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(folder), Hints(), {})
        session.use_camera("webcam", "A webcam")
        for game in range(1, games + 1):
            for take, number in zip(takes, frames, strict=False):
                session.see("webcam", frame_from(photos[take][number % 2], number / FPS))
            calls = [*calls_of(session.game.now.record, session.game.now.readings)]
            for card in filter(None, (call.card for call in calls)):
                pictures.card_picture(session.game.now, card, whole=False)
            sizes_mb.append(resident_mb())
            verdicts = ", ".join(str(shot.verdict) for shot in session.game.now.record.shots)
            print(f"minute {game * GAME_S // 60:3}: {sizes_mb[-1]:4.0f} MB  {verdicts}", flush=True)
            session.new_game()
    total, half = next(frames), games // 2
    growth_mb = max(sizes_mb[half:]) - max(sizes_mb[:half])
    print(f"{total} frames, {1000 * (time.process_time() - started_s) / total:.1f} ms of CPU each, rulings included")
    print(f"peak of the second half less that of the first: {growth_mb:+.0f} MB")
    sys.exit(growth_mb > MOST_GROWTH_MB)


if __name__ == "__main__":
    main()
