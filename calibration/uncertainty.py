"""Fits the referee's stated error to its actual error on simulated close calls, and checks `sure` on fresh ones.

uv run python -m calibration.uncertainty fit
uv run python -m calibration.uncertainty check --plot docs/images/uncertainty.png
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import shapely

import referee
from calibration.simulator.answers import answer, depths_mm
from calibration.simulator.firing_range import Duel, firing_range
from calibration.simulator.ink import PEN_KINDS, random_pen
from calibration.simulator.paper import random_stationery
from calibration.simulator.photograph import Snapshot, Studio
from calibration.simulator.play import A4_MM
from referee.model.curves import Array
from referee.model.record import Shot
from referee.rules.contact import ERROR_FLOOR_MM, ERROR_GAIN, SURE_ERRORS

# Training has stream 1. A stream whose failures were studied is no longer fresh: check on a higher one.
STREAMS = {"fit": 3, "check": 6}
DEVICES = ("720p", "webcam", "chat", "720p", "webcam", "phone", "chat")
SAME_PLACE_MM = 3.0


@dataclass(frozen=True)
class Trial:
    device: str
    pen: str
    right: bool = False
    sure: bool = False
    reason: str = "No shot was found."
    stated_mm: float = np.nan
    actual_mm: float = np.nan  # the measured distance less the true one


@dataclass(frozen=True)
class Shoot:
    device: str
    pen: str
    duels: list[Duel]
    snapshots: list[Snapshot]  # of the tanks, and then with the shots


def rendered(stream: int, seed: int) -> Shoot:
    rng = np.random.default_rng([stream, seed])
    device, pen = DEVICES[seed % len(DEVICES)], list(PEN_KINDS)[seed % len(PEN_KINDS)]
    duels = firing_range(rng, (random_pen(rng, pen), random_pen(rng, pen)))
    studio, snapshots = Studio(rng, A4_MM, random_stationery(rng), device), []
    studio.optics = replace(studio.optics, blur_px=rng.uniform(0.5, 1.4))
    for marks in ([tank for duel in duels for tank in (duel.shooter, duel.target)], [duel.shot for duel in duels]):
        studio.page.add(marks)
        snapshots.append(studio.snap())
    return Shoot(device, pen, duels, snapshots)


def trials(stream: int, seed: int) -> list[Trial]:
    """One sheet, read from its photos as any game is."""
    shoot = rendered(stream, seed)
    return marked(shoot, referee.score([snapshot.pixels for snapshot in shoot.snapshots]).shots)


def marked(shoot: Shoot, shots: list[Shot]) -> list[Trial]:
    device, pen, duels, snapshot, found = shoot.device, shoot.pen, shoot.duels, shoot.snapshots[-1], []
    for duel in duels:
        line, reach_px = duel.shot.lines[0], SAME_PLACE_MM * snapshot.view.px_per_mm
        middle_px, target_px = snapshot.view.to_px(
            np.array([line.path_mm[len(line.path_mm) // 3], duel.target.centre_mm])
        )
        shot = next(
            (s for s in shots if shapely.LineString(s.path_px).distance(shapely.Point(middle_px)) < reach_px), None
        )
        if shot is None:
            found.append(Trial(device, pen))
            continue
        truth = answer(line, [t for other in duels for t in (other.shooter, other.target) if t is not duel.shooter], [])
        trial = Trial(device, pen, shot.verdict == truth.verdict, shot.sure, f"{shot.reason} It was {truth.verdict}.")
        overlap, beyond = depths_mm(line, duel.target)
        for contact in shot.contacts:
            true_mm = {"gap": -overlap, "overlap": overlap, "beyond": beyond}.get(contact.measure)
            if true_mm is not None and np.hypot(*(np.mean(contact.outline_px, axis=0) - target_px)) < reach_px:
                trial = replace(trial, stated_mm=contact.error_mm, actual_mm=contact.distance_mm - true_mm)
        found.append(trial)
    return found


def fitted(stated_mm: Array, actual_mm: Array) -> tuple[float, float]:
    """The likeliest gain and floor under a Student's t; then both scaled to the tail, where sure calls go wrong."""
    raw = np.sqrt(np.maximum(stated_mm**2 - ERROR_FLOOR_MM**2, 0)) / ERROR_GAIN
    gains, floors = np.arange(0.3, 3, 0.02), np.arange(0, 0.15, 0.005)
    errors = np.hypot(gains[:, None, None] * raw, floors[:, None]) + 1e-4
    cost = (np.log(errors) + 5.5 * np.log1p((actual_mm / errors) ** 2 / 8)).sum(axis=2)  # ten degrees of freedom
    gain, floor = np.unravel_index(cost.argmin(), cost.shape)
    covered = math.erf(SURE_ERRORS / math.sqrt(2))  # the share of normal errors that a sure call allows for
    widening = np.quantile(np.abs(actual_mm) / errors[gain, floor], covered) / SURE_ERRORS
    return float(widening * gains[gain]), float(widening * floors[floor])


def plot(stated_mm: Array, actual_mm: Array, path: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure((7, 4.5), layout="constrained")).subplots()
    groups, limit = np.array_split(np.argsort(stated_mm), 12), float(np.percentile(stated_mm, 99.5))
    axes.plot(stated_mm, np.abs(actual_mm), ".", color="0.65", markersize=2.5, label="one shot")
    axes.plot([0, limit], [0, limit], "k", label="as stated")
    axes.plot([0, limit], [0, SURE_ERRORS * limit], "k--", label="the margin that a sure call needs")
    spread = [np.sqrt(np.mean(actual_mm[group] ** 2)) for group in groups]
    axes.plot([stated_mm[group].mean() for group in groups], spread, "o", label="root mean square, in twelfths")
    axes.set(xlim=(0, limit), ylim=(0, SURE_ERRORS * limit), xlabel="stated error (mm)", ylabel="actual error (mm)")
    axes.set_title(f"{len(stated_mm)} rendered shots")
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


def summary(name: str, some: list[Trial]) -> str:
    actual, sure = np.array([trial.actual_mm for trial in some]), [trial for trial in some if trial.sure]
    right, stated = np.mean([trial.right for trial in some]), np.nanmedian([trial.stated_mm for trial in some])
    return (
        f"{name:10}{len(some):6} shots, {right:4.0%} right,{len(sure):5} sure, {sum(not t.right for t in sure)} of them"
        f" wrong; error stated {stated:.3f} mm, actual {1.48 * np.nanmedian(np.abs(actual)):.3f},"
        f" bias {np.nanmedian(actual):+.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=STREAMS)
    parser.add_argument("--sheets", type=int, default=252, help="of 48 shots each")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    with ProcessPoolExecutor(args.jobs, initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        shots = [
            trial for sheet in pool.map(partial(trials, STREAMS[args.step]), range(args.sheets)) for trial in sheet
        ]
    for name in (*dict.fromkeys(DEVICES), *PEN_KINDS, "all"):
        if some := [trial for trial in shots if name in (trial.device, trial.pen, "all")]:
            print(summary(name, some))
    for trial in shots:
        if trial.sure and not trial.right:
            print(f"Wrong and sure ({trial.device}, {trial.pen}): {trial.reason}")
    stated, actual = np.array([(t.stated_mm, t.actual_mm) for t in shots if np.isfinite(t.actual_mm)]).T
    if args.step == "fit":
        print(
            "For referee/rules/contact.py: ERROR_GAIN = {:.2f}, ERROR_FLOOR_MM = {:.3f}".format(*fitted(stated, actual))
        )
    if args.plot:
        plot(stated, actual, args.plot)
