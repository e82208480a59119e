"""An endless supply of examples for all three networks."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from calibration.simulator import doodles
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark
from calibration.simulator.play import Game
from calibration.training.gauge_examples import gauge_examples
from calibration.training.mark_examples import mark_example
from calibration.training.page_examples import page_example
from calibration.training.windows import Window, window_on
from referee.curves import Array, rotated


@lru_cache(1000)
def _turned(mark: Mark, angle: float) -> Mark:
    """Shots mostly run along the page, but the networks must know them at every angle."""
    return Mark(mark.kind, mark.pen, [replace(line, path_mm=rotated(line.path_mm, angle)) for line in mark.lines])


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
    return window_on(rng, old, new, centre, pick(rng, [1.0, rng.uniform(0.9, 1.1), log_uniform(rng, 0.7, 1.5)]))


def _other_window(rng: Rng) -> Window:
    marks = doodles.other_sheet(rng, 90)
    split = pick(rng, [0, 0, len(marks), int(rng.integers(len(marks) + 1)), max(0, len(marks) - 4)])
    return window_on(rng, marks[:split], marks[split:], rng.uniform(25, 65, 2), log_uniform(rng, 0.75, 1.5))


def batch_of_examples(seed: tuple[int, int]) -> dict[str, tuple[Array, Array]]:
    """Inputs and answers for each network, channels last, from one fresh game."""
    rng = np.random.default_rng(seed)
    game = Game(rng, turns=int(rng.integers(6, 22)), untidy=rng.uniform(0.05, 0.35))
    angles = any_angle(rng), any_angle(rng)
    windows = [_game_window(rng, game, angles[i % 2]) for i in range(21)] + [_other_window(rng) for _ in range(4)]
    marks = [mark for turn in game.turns for mark in turn.marks]
    examples = {
        "marks": [mark_example(window) for window in windows],
        "gauge": [example for window in windows for example in gauge_examples(rng, window)],
        "page": [page_example(rng, marks) for _ in range(11)],
    }
    return {
        name: (np.stack([inputs for inputs, _ in pairs]), np.stack([answers for _, answers in pairs]))
        for name, pairs in examples.items()
    }
