"""Fits the story's costs to simulated games, one at a time, and prints each that the games would have otherwise.

uv run python -m calibration.story_costs --first-round 60 --rounds 4
"""

import argparse
import copy
import importlib
import math
import pkgutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import numpy as np

import referee.interpret
from calibration.measure.cache import add_options, read_case
from calibration.measure.marking import RIGHT, marked
from calibration.measure.traits import TRAITS
from referee.replay import replay
from referee.runtime.cores import use_threads

FACTORS = (0.6, 1.6)
WORTH = {RIGHT: 3, "plain shots sure": 1, "moves counted": 1, "fouls flagged": 1, "false flags": -2, "endings right": 2}
TELLING = 2.0  # standard errors, over the games
MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.iter_modules(referee.interpret.__path__, "referee.interpret.")
]


def costs() -> dict[str, float]:
    named = ((name, value) for module in MODULES for name, value in vars(module).items())
    return {name: value for name, value in named if name.startswith(("COST_", "ODDS_")) and isinstance(value, float)}


def _scores(options: argparse.Namespace, trials: Sequence[dict[str, float]], seed: int) -> Iterator[float]:
    case, readings = read_case("game", seed, options)
    for trial in trials:
        with ExitStack() as changed:
            for module in MODULES:
                for name in trial.keys() & vars(module).keys():
                    changed.enter_context(patch.object(module, name, trial[name]))
            own = [copy.copy(reading) for reading in readings]  # or the last story would be remembered
            results = marked(case, own, replay(own), seeing=False)
            yield sum(WORTH.get(result.figure, 0) * result.value for result in results)


def _gains(options: argparse.Namespace, trials: Sequence[dict[str, float]], seed: int) -> list[float]:
    as_it_is, *others = _scores(options, [{}, *trials], seed)
    return [score - as_it_is for score in others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first-round", type=int, required=True)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--only", nargs="+", choices=costs(), default=costs(), metavar="COST")
    add_options(parser)
    options = parser.parse_args()
    trials = [{name: round(costs()[name] * factor, 2)} for name in options.only for factor in FACTORS]
    seeds = range(options.first_round * len(TRAITS), (options.first_round + options.rounds) * len(TRAITS))
    with ProcessPoolExecutor(options.jobs, initializer=use_threads, initargs=(1,)) as pool:
        gains = np.array(list(pool.map(partial(_gains, options, trials), seeds)))
    for trial, own in sorted(zip(trials, gains.T, strict=True), key=lambda pair: -pair[1].sum()):
        error = math.sqrt(len(own)) * own.std()
        print(f"{trial}: {own.sum():+.0f}, give or take {error:.0f}", "<- take it" * bool(own.sum() > TELLING * error))


if __name__ == "__main__":
    main()
