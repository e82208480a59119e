"""The processor time of a call late in a live game against early on, of a person's word there, and of resuming.

uv run python -m calibration.long_game FOLDER    # of the photos of one game, the map first
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from referee.io.folders import photos_in
from referee.match import Match
from referee.runtime import cores
from referee.vision.framing import Hints
from referee.web.game import LiveGame
from referee.web.view import game_view

EARLY, LATE = 10, 80  # photos after the map
AROUND = 8  # photos, whose mean is taken: one of so many settles a chapter
FINISHED_AT = 40


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _shown_s(game: LiveGame, change: Callable[[], object]) -> float:
    return _seconds(change) + _seconds(lambda: game_view(game.now))


def _words(game: LiveGame) -> dict[str, Callable[[], object]]:
    record, correcting = game.now.record, game.now.correcting
    first, *_, last = (turn.number for turn in record.turns if turn.shot)
    return {
        "a typed name": partial(game.name_side, record.sides[0].id, "Zoe"),
        "a verdict on the last shot": partial(game.correct, correcting.verdict(last, "blocked")),
        "a verdict on the first shot": partial(game.correct, correcting.verdict(first, "blocked")),
        "that the last shot is none": partial(game.correct, correcting.verdict(last, "none")),
        "that a tank is none": partial(game.correct, correcting.circle(record.photos[-1].tanks[0].id, "none", last)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    cores.tune_for_reading()
    cores.use_threads(1)
    photos, seconds = photos_in(parser.parse_args().folder)[: LATE + AROUND // 2], []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REFEREE_CACHE"] = scratch
        (folder := Path(scratch) / "game").mkdir()
        game = LiveGame(folder, Hints(), {})
        for content in map(Path.read_bytes, photos):
            seconds.append(_shown_s(game, partial(game.offer, content)))
            game.get_ready()
        early, late = statistics.mean(seconds[EARLY - AROUND // 2 :][:AROUND]), statistics.mean(seconds[-AROUND:])
        print(f"a call: {early:.2f} s round photo {EARLY}, {late:.2f} s round photo {len(photos) - AROUND // 2}")
        print(f"resuming: {_seconds((resumed := LiveGame(folder, Hints(), {})).read_folder):.2f} s")
        print(f"the same record: {resumed.now.record == game.now.record}")
        for what, word in _words(game).items():
            print(f"{what}: {_shown_s(game, word):.2f} s")
    sheet, photo = Match(), photos[: FINISHED_AT + 1][-1]
    reading_s = _seconds(partial(sheet.add, photo))
    print(f"{photo.name} alone: {reading_s:.1f} s to read, {_seconds(sheet.record):.1f} s to rule on")


if __name__ == "__main__":
    main()
