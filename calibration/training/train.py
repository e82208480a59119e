"""Trains the networks, on a GPU if there is one. Run it again to resume. See docs/training.md."""

import argparse
import multiprocessing
import os
import pickle
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import cv2
import torch

from calibration.training.examples import (
    TRAINING_STREAM,
    UNSEEN_LOOKS_STREAM,
    VALIDATION_STREAM,
    Examples,
    Sources,
    examples_of,
)
from calibration.training.learner import DEVICE, DIETS, Learner
from referee.runtime.cores import keep_freed_memory

WARM_UP_ROUNDS = 4
ROUNDS_AHEAD = 3  # for each process that makes examples
ROUNDS_TO_A_CHECK = 15  # of the validation loss, each with a checkpoint
VALIDATED = (VALIDATION_STREAM, UNSEEN_LOOKS_STREAM)


@dataclass(frozen=True)
class Recipe:
    rounds: int = 224
    seed: int = 1
    rounds_kept: int = 40  # examples are drawn from so many of the latest rounds; the first so many only gather
    validation_rounds: int = 3
    batch_scale: float = 1  # of each network's own batch
    rate_scales: tuple[float, ...] = (1,)  # one, or one a network: the full rate first undoes much of what they know
    networks: tuple[str, ...] = tuple(DIETS)
    compiled: bool = False


def _written(folder: Path, sources: Sources, stream: int, recipe: Recipe, number: int) -> Path:
    """Through a file, which is several times quicker than a pipe at this size, and is still there after a stop."""
    if not (path := folder / f"{stream}-{number}").exists():
        examples = examples_of(sources, stream, recipe.seed, number, recipe.networks)
        path.with_suffix(".new").write_bytes(pickle.dumps(examples, 5))
        path.with_suffix(".new").replace(path)
    return path


def _made(
    pool: Executor, folder: Path, sources: Sources, recipe: Recipe, wanted: list[tuple[int, int]], ahead: int
) -> Iterator[Examples]:
    """For each stream and round number, in order."""
    waiting, to_ask = deque[Future[Path]](), deque(wanted)
    while waiting or to_ask:
        while to_ask and len(waiting) < ahead:
            stream, number = to_ask.popleft()
            waiting.append(pool.submit(_written, folder, sources, stream, recipe, number))
        yield pickle.loads(waiting.popleft().result().read_bytes())


def _share_of_rate(number: int, recipe: Recipe) -> float:
    return min((number + 2 - recipe.rounds_kept) / WARM_UP_ROUNDS, 1, 1.25 * (1 - number / recipe.rounds) + 0.002)


def _save(out: Path, recipe: Recipe, done: int, curve: list[str], learners: list[Learner]) -> None:
    memory = [learner.memory() for learner in learners]
    torch.save({"recipe": vars(recipe), "done": done, "curve": curve, "memory": memory}, out / "unfinished.pt")
    (out / "unfinished.pt").replace(out / "checkpoint.pt")
    for learner in learners:
        learner.export(out / f"{learner.name}.onnx")
    columns = [f"{name}{looks}" for looks in ("", " in unseen looks") for name in recipe.networks]
    (out / "validation.csv").write_text("\n".join([",".join(["round", *columns]), *curve, ""]))
    for number in range(done - recipe.rounds_kept):
        (out / "examples" / f"{TRAINING_STREAM}-{number}").unlink(missing_ok=True)


def train(
    recipe: Recipe,
    sources: Sources,
    out: Path,
    start: Path | None = None,
    stop_after: int | None = None,
    jobs: int | None = None,
) -> None:
    """Leaves the networks in `out`, as they are after the last round or after round `stop_after`."""
    (out / "examples").mkdir(parents=True, exist_ok=True)
    saved = torch.load(path, map_location="cpu") if (path := out / "checkpoint.pt").exists() else {}
    if saved and saved["recipe"] != vars(recipe):
        raise SystemExit(f"{path} is of another recipe, {saved['recipe']}. Name another --out, or move it away.")
    done, curve, started = saved.get("done", 0), saved.get("curve", []), time.monotonic()
    last = max(done, min(stop_after or recipe.rounds, recipe.rounds))
    numbers = range(max(0, done - recipe.rounds_kept), last)
    wanted = [*product(VALIDATED, range(recipe.validation_rounds)), *product([TRAINING_STREAM], numbers)]
    for stream in (TRAINING_STREAM, VALIDATION_STREAM):
        sources.loaded(stream)  # forked workers then share one copy
    cv2.setNumThreads(0)
    context, jobs = multiprocessing.get_context("fork" if os.name == "posix" else "spawn"), jobs or os.cpu_count() or 1
    with ProcessPoolExecutor(jobs, context) as pool:
        rounds = _made(pool, out / "examples", sources, recipe, wanted, ROUNDS_AHEAD * jobs)
        validation = [[next(rounds) for _ in range(recipe.validation_rounds)] for _ in VALIDATED]
        torch.manual_seed(recipe.seed)
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
        learners = [
            Learner(
                name, like, recipe.rounds_kept, round(recipe.batch_scale * DIETS[name].batch), start, recipe.compiled
            )
            for name, like in validation[0][0].items()
        ]
        for learner, memory in zip(learners, saved.get("memory", []), strict=False):
            for own, stored in zip(learner.memory(), memory, strict=True):
                own.copy_(stored)
        for number, examples in zip(numbers, rounds, strict=True):
            torch.manual_seed(recipe.seed * 1_000_003 + number)
            for learner in learners:
                learner.take(number, examples[learner.name])
            learning = learners if number >= max(done, recipe.rounds_kept - 1) else []
            for learner, scale in zip(learning, cycle(recipe.rate_scales)):
                learner.learn(scale * _share_of_rate(number, recipe))
            if number >= done and ((number + 1) % ROUNDS_TO_A_CHECK == 0 or number + 1 == last):
                losses = [one.loss_on([some[one.name] for some in stream]) for stream in validation for one in learners]
                curve.append(",".join([str(number + 1), *(f"{loss:.4f}" for loss in losses)]))
                _save(out, recipe, number + 1, curve, learners)
                print(f"{curve[-1]} after {time.monotonic() - started:.0f} s on {DEVICE}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-ink", type=Path, help="a copy of hdBPMN: the folder that holds data/")
    parser.add_argument("--scenery", type=Path, help="a folder of JPEG photos with no paper in them")
    parser.add_argument("--out", type=Path, default=Path("checkpoints"))
    parser.add_argument("--start-from", type=Path, metavar="FOLDER", help="of ONNX files, in place of nothing")
    parser.add_argument("--rounds", type=int, default=Recipe.rounds, help="each is a fixed number of steps")
    parser.add_argument("--rounds-kept", type=int, default=Recipe.rounds_kept, help="each takes 90 MB, on disk too")
    parser.add_argument("--batch-scale", type=float, default=Recipe.batch_scale)
    parser.add_argument("--only", nargs="+", choices=DIETS, default=DIETS, help="the networks to train")
    parser.add_argument("--seed", type=int, default=Recipe.seed)
    parser.add_argument("--rate-scale", type=float, nargs="+", default=[1], help="one, or one for each of --only")
    parser.add_argument("--stop-after", type=int, metavar="ROUND")
    parser.add_argument("--jobs", type=int, help="processes that make examples")
    parser.add_argument("--compile", action="store_true", help="quicker steps after some minutes; needs a C++ compiler")
    args = parser.parse_args()
    keep_freed_memory()
    rest = {"batch_scale": args.batch_scale, "rate_scales": tuple(args.rate_scale), "compiled": args.compile}
    recipe = Recipe(args.rounds, args.seed, args.rounds_kept, networks=tuple(args.only), **rest)
    train(recipe, Sources(args.real_ink, args.scenery), args.out, args.start_from, args.stop_after, args.jobs)
