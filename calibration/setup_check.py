"""Holds the set-up check's promise, made from a photo of tanks alone, against the close calls then shot at them.

uv run python -m calibration.setup_check
"""

import argparse
from dataclasses import replace

import numpy as np

from calibration.simulator.firing_range import firing_range
from calibration.simulator.ink import PEN_KINDS, random_pen
from calibration.simulator.paper import random_stationery
from calibration.simulator.photograph import Studio
from calibration.simulator.play import A4_MM
from referee.match import Match
from referee.setup.check import check_setup

STREAM = 11
DEVICES = ("720p", "webcam", "chat")


def trial(seed: int) -> tuple[float, list[bool], list[bool]] | None:
    """The stated over the promised error; and which calls were sure, of those wider than promised and narrower."""
    rng = np.random.default_rng([STREAM, seed])
    device, pen = DEVICES[seed % len(DEVICES)], list(PEN_KINDS)[seed % len(PEN_KINDS)]
    duels = firing_range(rng, (random_pen(rng, pen), random_pen(rng, pen)))
    studio, match = Studio(rng, A4_MM, random_stationery(rng), device), Match()
    studio.optics = replace(studio.optics, blur_px=rng.uniform(0.5, 1.9))
    studio.page.add([tank for duel in duels for tank in (duel.shooter, duel.target)])
    found = check_setup(pixels := studio.snap().pixels, reading=match.add(pixels))
    studio.page.add([duel.shot for duel in duels])
    match.add(studio.snap().pixels)
    shots = [(shot.margin_mm, shot) for shot in match.record().shots if shot.margin_mm is not None]
    label = f"{device:7}{pen:10} blur {studio.optics.blur_px:.1f} px: {found.grade}"
    if not (shots and found.finest_call_mm and found.error_mm):
        print(f"{label}, no calls")
        return None
    stated = float(np.median([shot.error_mm for _, shot in shots]))
    print(f"{label}, promised {found.error_mm:.3f} mm, stated {stated:.3f};", *(advice.kind for advice in found.advice))
    wider = [shot.sure for margin, shot in shots if margin > found.finest_call_mm]
    return stated / found.error_mm, wider, [shot.sure for margin, shot in shots if margin <= found.finest_call_mm]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sheets", type=int, default=12)
    ratios, wide, narrow = zip(*filter(None, map(trial, range(parser.parse_args().sheets))), strict=True)
    print(f"Stated over promised error: median {np.median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")
    for name, sure in (("wider", np.concatenate(wide)), ("narrower", np.concatenate(narrow))):
        print(f"{len(sure)} calls {name} than promised: {sure.mean():.0%} sure")
