"""Cases and their readings, kept on disk. Each is made again when the code that made it changes."""

import argparse
import hashlib
import pickle
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import referee
from calibration.measure.cases import Case, Kind, rendered
from referee.model.shapes import Reading

Value = TypeVar("Value")
SIMULATOR = ("calibration/simulator/*.py", "calibration/measure/cases.py", "calibration/measure/traits.py")
SIGHT = ("referee/vision/**/*.py", "referee/runtime/weights/*", "referee/model/shapes.py")


def _kept(path: Path, make: Callable[[], Value]) -> Value:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_bytes(pickle.dumps(make()))
        path.with_suffix(".new").replace(path)
    value: Value = pickle.loads(path.read_bytes())
    return value


@cache
def _version(*patterns: str) -> str:
    """Of the project's files with these names."""
    files = sorted(path for pattern in patterns for path in Path(__file__).parents[2].glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


def _read(case: Case) -> list[Reading]:
    match = referee.Match()
    return [match.add(step.pixels) for step in case.steps]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--real-ink", type=Path, help="a copy of hdBPMN: the folder that holds data/")
    parser.add_argument("--cache", type=Path, default=Path("checkpoints/measure"))
    parser.add_argument("--readings", metavar="FOLDER", help="use this folder of the cache, whatever code read it")
    parser.add_argument("--jobs", type=int)


def read_case(kind: Kind, seed: int, options: argparse.Namespace) -> tuple[Case, list[Reading]]:
    folder, name = options.cache / _version(*SIMULATOR), f"{kind}-{seed}{'-real' * bool(options.real_ink)}.pickle"
    case = _kept(folder / "cases" / name, partial(rendered, kind, seed, options.real_ink))
    return case, _kept(folder / (options.readings or _version(*SIGHT)) / name, partial(_read, case))
