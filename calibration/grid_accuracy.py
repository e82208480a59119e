"""Measures the board reader on rendered photos of whole sheets. See docs/grid.md."""

import argparse
import time
from collections import Counter

import numpy as np

from calibration.simulator.boards import PaperBoard, random_board, random_hand
from calibration.simulator.chance import pick
from calibration.simulator.paper import random_stationery
from referee.grid.board import Board
from referee.grid.reader.read import read_board
from referee.io.source import as_source
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto

MEASURING_STREAM = 3  # apart from the scenes that the network learns from


def photographed_board(seed: int) -> tuple[Array, Board]:
    """Any pens, paper and size of board; half of them have been played on, and show what was rubbed out."""
    rng = np.random.default_rng([MEASURING_STREAM, seed])
    rows, columns = pick(rng, [(3, 3), (8, 8), rng.integers(3, 11, 2).tolist()])
    shape = rows, columns
    paper = PaperBoard(rng, shape, random_hand(rng, shape), random_stationery(rng), pick(rng, ["chat", "webcam"]))
    if rng.random() < 0.5:
        paper.show(random_board(rng, shape, 0.25))
    paper.show(board := random_board(rng, shape, 0.7 if rows * columns < 20 else 0.3))
    return paper.snap().pixels, board


def _result(pixels: Array, board: Board) -> str:
    try:
        reading = read_board(as_source(pixels))
    except UnusablePhoto:
        return "refused"
    is_right = any(reading.board.turned(quarters) == board for quarters in range(4))
    return ("right" if is_right else "wrong") + (", with a cell in doubt" if reading.alternatives else "")


def main(photos: int, first_seed: int) -> None:
    results, seconds = Counter[str](), []
    for seed in range(first_seed, first_seed + photos):
        pixels, board = photographed_board(seed)
        started = time.process_time()
        results[_result(pixels, board)] += 1
        seconds.append(time.process_time() - started)
    for result, count in sorted(results.items()):
        print(f"{result}: {count} of {photos}")
    print(f"median CPU time: {np.median(seconds):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=1000)
    main(**vars(parser.parse_args()))
