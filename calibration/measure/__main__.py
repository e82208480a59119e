"""Referees simulated games, firing ranges and finished sheets on fresh seeds, and reports each stage and each trait.

Photos and readings are kept in --cache. Each is made again when the code that made it changes.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from calibration.agreement import agreement
from calibration.measure.blame import blamed
from calibration.measure.cache import add_options, read_case
from calibration.measure.cases import KINDS, Kind
from calibration.measure.marking import Result, marked
from calibration.measure.traits import TRAITS
from referee.replay import replay
from referee.runtime.cores import use_threads

Row = tuple[Kind, int, str, Result]  # with the case's seed and trait
FAULTS = ("invented", "wrong and sure", "false flags", "refused")  # figures for which True is bad
OF_CALLS = ("clear shots right", "plain shots sure", "wrong and sure")
BY_TRAIT: dict[Kind, tuple[str, ...]] = {
    "game": (*OF_CALLS, "moves counted", "false flags", "endings right"),
    "range": OF_CALLS,
    "sheet": ("survivors right", "survivors sure", "survivors wrong and sure", *OF_CALLS),
}


def _rows(args: argparse.Namespace, wanted: tuple[Kind, int]) -> list[Row]:
    kind, seed = wanted
    case, readings = read_case(kind, seed, args)
    results = list(marked(case, readings, replay(readings)))
    results += list(blamed(case, readings, results)) if args.blame else []
    return [(kind, seed, case.trait, result) for result in results]


def _count(rows: list[Row], figure: str) -> str:
    values = [result.value for *_, result in rows if result.figure == figure]
    return f"{sum(values)}/{len(values)}" if values else "-"


def _report(rows: list[Row]) -> str:
    kinds = {kind: [row for row in rows if row[0] == kind] for kind in KINDS}
    lines = [" " * 36 + "".join(f"{kind + 's':>12}" for kind in KINDS)]
    for figure in sorted({result.figure for *_, result in rows}):
        lines.append(f"{figure:36}" + "".join(f"{_count(some, figure):>12}" for some in kinds.values()))
    for kind, figures in BY_TRAIT.items():
        lines += ["", f"{kind + 's':12}" + "".join(f"   {figure}" for figure in figures)] * bool(kinds[kind])
        for trait in TRAITS:
            if some := [row for row in kinds[kind] if row[2] == trait]:
                lines.append(f"{trait:12}" + "".join(_count(some, figure).rjust(len(figure) + 3) for figure in figures))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration.measure", description=__doc__)
    add_options(parser)
    parser.add_argument("--rounds", type=int, default=3, help="each is a game, a range and a sheet of every trait")
    parser.add_argument("--first-round", type=int, default=0, help="rounds whose failures you studied are not fresh")
    parser.add_argument("--only", nargs="+", choices=[*TRAITS, *KINDS], default=[], metavar="TRAIT_OR_KIND")
    parser.add_argument("--blame", action="store_true", help="find which stage each wrong call goes away with")
    parser.add_argument("--failures", metavar="TEXT", help="list the failures of the figures that hold this text")
    parser.add_argument("--games", nargs="+", type=Path, metavar="ZIP", help="from `referee pack`, in place of these")
    args = parser.parse_args()
    if args.games:
        print(agreement(args.games))
        return
    traits = set(args.only) & set(TRAITS) or set(TRAITS)
    seeds = range(args.first_round * len(TRAITS), (args.first_round + args.rounds) * len(TRAITS))
    wanted = [
        (kind, seed)
        for seed in seeds
        for kind in [kind for kind in KINDS if kind in args.only] or KINDS
        if list(TRAITS)[seed % len(TRAITS)] in traits
    ]
    with ProcessPoolExecutor(args.jobs, initializer=use_threads, initargs=(1,)) as pool:
        rows = [row for some in pool.map(partial(_rows, args), wanted) for row in some]
    for kind, seed, trait, result in rows if args.failures is not None else ():
        if args.failures in result.figure and result.value == result.figure.endswith(FAULTS):
            place = "" if result.at_mm is None else " at {:.0f},{:.0f} mm".format(*result.at_mm)
            print(f"{result.figure}: {kind} {seed} ({trait}), photo {result.photo}{place}")
    print(_report(rows))


if __name__ == "__main__":
    main()
