"""Fits referee/rules/chance.json to simulated calls, or checks it on fresh ones. See docs/accuracy.md."""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
from scipy.stats import beta

import referee.rules
from calibration.chance.calls import Call, calls_in
from calibration.chance.fit import fitted
from calibration.measure.cache import add_options, read_case
from calibration.measure.cases import Kind
from calibration.measure.traits import TRAITS
from referee.rules.chance import RISKS, SURE_CHANCE
from referee.runtime.cores import use_threads

KEPT_BACK = ("crayon", "coloured", "tablet", "bleeding", "photocopy")  # looks that the fit never sees
BANDS = (0, 0.5, 0.7, 0.85, 0.91, 0.95, 0.98, 0.99, 1.01)  # of the chance


def _calls(options: argparse.Namespace, wanted: tuple[Kind, int]) -> list[Call]:
    return calls_in(*read_case(*wanted, options))


def _summary(name: str, calls: list[Call]) -> str:
    sure = [call for call in calls if RISKS.is_sure(call.clues)]
    out = [call.errors_out for call in calls if call.errors_out is not None and not call.clues.doubts]
    return (
        f"{name}: {len(calls)} calls, {sum(not call.is_right for call in calls)} wrong; {len(sure)} sure,"
        f" {sum(not call.is_right for call in sure)} wrong; {sum(call.is_plain and call.is_right for call in sure)} of"
        f" {sum(call.is_plain for call in calls)} plain ones sure; {sum(errors < 2 for errors in out)} of {len(out)}"
        " close margins within two stated errors"
    )


def _curve(calls: list[Call]) -> Iterator[tuple[float, int, int]]:
    """For each band of the chance: the mean risk that was stated, how many calls were wrong, and of how many."""
    chances, is_wrong = np.array([(RISKS.chance(call.clues), not call.is_right) for call in calls]).T
    for low, high in pairwise(BANDS):
        if (own := (low <= chances) & (chances < high)).any():
            yield 1 - float(chances[own].mean()), int(is_wrong[own].sum()), int(own.sum())


def _plot(groups: dict[str, list[Call]], path: Path) -> None:
    from matplotlib.figure import Figure

    axes, least = (figure := Figure((6, 5), layout="constrained")).subplots(), 5e-4
    axes.plot([least, 1], [least, 1], "k", linewidth=1, label="as stated")
    axes.axvline(1 - SURE_CHANCE, color="k", linestyle=":", label="no call to the right is sure")
    for name, calls in groups.items():
        stated, wrong, count = np.array([*_curve(calls)]).T
        low, high = np.nan_to_num(beta.ppf(0.05, wrong, count - wrong + 1)), beta.ppf(0.95, wrong + 1, count - wrong)
        shown, bars = np.maximum(wrong / count, least), np.maximum([low, np.nan_to_num(high, nan=1)], least)
        axes.errorbar(stated, shown, np.abs(bars - shown), fmt="o", label=f"{len(calls)} calls in {name}")
    axes.set(xscale="log", yscale="log", xlabel="stated risk: 1 less the chance", ylabel="share that were wrong")
    axes.set_title("Rendered calls, with 90% intervals. None wrong is drawn at the foot.", fontsize=10)
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration.chance", description=__doc__)
    parser.add_argument("step", choices=("fit", "check"))
    parser.add_argument("--first-round", type=int, required=True, help="a check must not use the fit's rounds")
    parser.add_argument("--games", type=int, default=8, metavar="ROUNDS", help="each is a game of every trait")
    parser.add_argument("--ranges", type=int, default=18, metavar="ROUNDS", help="each is a range of every trait")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    add_options(parser)
    options = parser.parse_args()
    rounds: dict[Kind, int] = {"game": options.games, "range": options.ranges}
    wanted = [
        (kind, (options.first_round + number) * len(TRAITS) + place)
        for kind, count in rounds.items()
        for number in range(count)
        for place, trait in enumerate(TRAITS)
        if options.step == "check" or trait not in KEPT_BACK
    ]
    with ProcessPoolExecutor(options.jobs, initializer=use_threads, initargs=(1,)) as pool:
        calls = [call for some in pool.map(partial(_calls, options), wanted) for call in some]
    if options.step == "fit":
        path = Path(referee.rules.__file__).with_name("chance.json")
        path.write_bytes(msgspec.json.format(msgspec.json.encode(fitted(calls))) + b"\n")
        print(f"{path} is fitted to {len(calls)} calls, {sum(call.kind == 'game' for call in calls)} of them in games.")
        return
    groups = {f"{kind}s": own for kind in rounds if (own := [call for call in calls if call.kind == kind])}
    for name, own in groups.items():
        print(_summary(name, own))
        print(_summary("  in looks kept back", [call for call in own if call.trait in KEPT_BACK]))
        for stated, wrong, count in _curve(own):
            print(f"  stated risk {stated:.4f}: {wrong} of {count} wrong")
    if options.plot:
        _plot(groups, options.plot)


if __name__ == "__main__":
    main()
