"""How often sides are told apart by colour alone, on simulated maps and in whole games, with no house rule given.

uv run python -m calibration.sides
"""

import argparse
from collections import Counter

import numpy as np

from calibration.simulator.chance import pick
from calibration.simulator.ink import random_pen
from calibration.simulator.paper import random_stationery
from calibration.simulator.photograph import photographed
from calibration.simulator.play import Game
from referee.match import Match

STREAM = 13
COLOURS, DEVICES = ("black", "blue", "red", "green"), ("720p", "webcam", "chat", "webcam")
SAME_TANK_MM = 3.0


def trial(seed: int, sides: int, turns: int) -> Counter[str]:
    """Every side draws open circles."""
    rng = np.random.default_rng([STREAM, seed])
    pens = {
        str(c): random_pen(rng, pick(rng, ["ballpoint", "gel", "felt"]), c) for c in rng.permutation(COLOURS)[:sides]
    }
    game, match = Game(rng, turns, untidy=0.05, players={c: (pen, None) for c, pen in pens.items()}), Match()
    places = []
    for taken in photographed(rng, game, random_stationery(rng), DEVICES[seed % len(DEVICES)]):
        match.add(taken.pixels)
        places.append(taken.view.to_px(np.array([tank.mark.centre_mm for tank in game.turns[0].tanks])))
    record, counts = match.record(), Counter(maps=1)
    if (first := record.photos[0]).page is None or not first.tanks:
        return counts
    apart = np.linalg.norm(first.page.warp.to_mm(places[0])[:, None] - [tank.at_mm for tank in first.tanks], axis=2)
    pairs = {
        (tank.side, first.tanks[row.argmin()].side if row.min() < SAME_TANK_MM else None)
        for tank, row in zip(game.turns[0].tanks, apart, strict=True)
    }
    counts["parted"] = len(pairs) == len({read for _, read in pairs}) == len(record.sides) == sides
    counts["named"] = counts["parted"] and all(true == read for true, read in pairs)
    for photo, turn in zip(record.photos[1:], game.turns[1:], strict=True):
        counts["turns"] += 1
        counts["right"] += len(photo.turns) == 1 and (turn.side, photo.turns[0].side) in pairs
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--maps", type=int, default=12, help="for each number of sides")
    parser.add_argument("--games", type=int, default=1, help="how many of those are played for 12 turns")
    args = parser.parse_args()
    for sides in (2, 3, 4):
        seen = sum((trial(1000 * sides + i, sides, 12 * (i < args.games)) for i in range(args.maps)), Counter[str]())
        print(
            f"{sides} sides: every tank on its side in {seen['parted']} of {seen['maps']} maps, and every colour named"
            f" in {seen['named']}; {seen['right']} of {seen['turns']} turns given to the right side",
            flush=True,
        )
