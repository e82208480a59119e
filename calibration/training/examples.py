"""Writes training examples for the networks, from the simulator."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from calibration.simulator import doodles, handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import PEN_KINDS, Mark, random_pen
from calibration.simulator.play import Game
from calibration.simulator.skirmish import EXTENT_MM, skirmish
from calibration.training.gauge_examples import STRIPS_PER_WINDOW, gauge_examples
from calibration.training.mark_examples import mark_example
from calibration.training.page_examples import page_example
from calibration.training.windows import Window, window_on
from referee.model.curves import heading, rotated

TRAINING_STREAM = 1  # keeps these games apart from those that measure the referee


@lru_cache(1000)
def _turned(mark: Mark, angle: float) -> Mark:
    """Shots mostly run along the page, but the networks must know them at every angle."""
    return Mark(mark.kind, mark.pen, [replace(line, path_mm=rotated(line.path_mm, angle)) for line in mark.lines])


def _zoom(rng: Rng) -> float:
    return pick(rng, [1.0, rng.uniform(0.9, 1.1), log_uniform(rng, 0.7, 1.5)])


def _game_window(rng: Rng, game: Game, angle: float) -> Window:
    stop = int(rng.integers(1, len(game.turns) + 1))
    start = pick(rng, [0, 0, 0, stop - 1, stop - 1, stop - 1, stop - 1, max(0, stop - 2)])
    if rng.random() < 0.1:
        start, stop = 0, 1
    old, new = (
        [mark for turn in turns for mark in turn.marks] for turns in (game.turns[:start], game.turns[start:stop])
    )
    old, new = ([_turned(mark, angle) for mark in marks] for marks in (old, new))
    kinds = sorted({mark.kind for mark in new or old})
    kind = pick(rng, kinds + [kind for kind in kinds if kind in ("shot", "dash", "scribble")])
    subject = pick(rng, [mark for mark in new or old if mark.kind == kind]).points_mm
    centre = subject[pick(rng, [0, -1, int(rng.integers(len(subject)))])] + rng.uniform(-20, 20, 2)
    if old and rng.random() < 0.1:
        old, new = old + new, []
    return window_on(rng, old, new, centre, _zoom(rng))


def _other_window(rng: Rng) -> Window:
    marks = doodles.other_sheet(rng, 90)
    split = pick(rng, [0, 0, len(marks), int(rng.integers(len(marks) + 1)), max(0, len(marks) - 4)])
    return window_on(rng, marks[:split], marks[split:], rng.uniform(25, 65, 2), log_uniform(rng, 0.75, 1.5))


def _tanks_window(rng: Rng) -> Window:
    """Many tanks, the loosely filled ones most of all, and shots that graze them."""
    kind, tank_mm = pick(rng, list(PEN_KINDS)), rng.uniform(4.5, 8.5)
    pens, tanks, shots = (random_pen(rng, kind), random_pen(rng, kind)), [], []
    for at_mm in product(np.arange(-21, 22, 14.0), repeat=2):
        fill = pick(rng, [None, None, None, "loops", "loops", "loops", *handwriting.FILLS[1:3]])
        tanks.append(handwriting.tank(rng, pens[fill is None], at_mm + rng.normal(0, 1, 2), tank_mm, fill))
    for _ in range(rng.integers(3)):
        shot, angle = handwriting.flick(rng, pick(rng, pens), rng.uniform(40, 90)), any_angle(rng)
        path = rotated(shot.lines[0].path_mm, angle)
        beside = pick(rng, tanks).centre_mm + heading(angle + np.pi / 2) * rng.normal(tank_mm / 2, 0.5)
        shot.lines[0].path_mm = path + beside - path[rng.integers(len(path))]
        shots.append(shot)
    old = tanks if shots and rng.random() < 0.6 else []
    return window_on(rng, old, tanks[len(old) :] + shots, np.zeros(2), _zoom(rng))


def write_examples(folder: Path, names: list[str], scenes: str, seed: int) -> None:
    """Inputs and answers for these networks, channels last, from 25 fresh scenes of this kind."""
    rng = np.random.default_rng([TRAINING_STREAM, seed])
    windows, marks, strips = [], [], 16 if scenes == "tanks" else STRIPS_PER_WINDOW
    if scenes == "other":
        windows = [_other_window(rng) for _ in range(25)]
    elif scenes == "tanks":
        windows = [_tanks_window(rng) for _ in range(25)]
    elif scenes == "crowded":
        windows = [window_on(rng, *skirmish(rng), np.full(2, EXTENT_MM / 2), _zoom(rng)) for _ in range(25)]
    else:
        game = Game(rng, turns=int(rng.integers(6, 22)), untidy=rng.uniform(0.05, 0.35))
        angles, marks = (any_angle(rng), any_angle(rng)), [mark for turn in game.turns for mark in turn.marks]
        if names != ["page"]:
            windows = [_game_window(rng, game, angles[i % 2]) for i in range(21)]
            windows += [_other_window(rng) for _ in range(4)]
    examples = {
        "marks": (mark_example(window) for window in windows),
        "gauge": (example for window in windows for example in gauge_examples(rng, window, strips)),
        "page": (page_example(rng, marks) for _ in range(11)),
    }
    for name in names:
        for part, arrays in zip(("inputs", "answers"), zip(*examples[name], strict=True), strict=True):
            unfinished = folder / f"unfinished-{seed}.npy"  # training may be reading the folder already
            np.save(unfinished, np.stack(arrays))
            unfinished.replace(folder / f"{name}-{seed}-{part}.npy")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=["marks", "gauge", "page"])
    parser.add_argument("--scenes", choices=["game", "crowded", "tanks", "other"], default="game")
    parser.add_argument("--folder", type=Path, default=Path("checkpoints/examples"))
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(args.jobs, initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        seeds = range(args.first_seed, args.first_seed + args.games)
        for done, _ in enumerate(pool.map(partial(write_examples, args.folder, args.names, args.scenes), seeds), 1):
            print(f"{done} of {args.games} games", end="\r", flush=True)
