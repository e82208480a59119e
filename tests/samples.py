import json
from functools import cache
from pathlib import Path

import cv2

import referee

SCANS = Path(__file__).parent.parent / "sample_scans"
FOLDER = Path(__file__).parent / "short_games"  # rendered as the samples are, but two a side, and so quick to read


def answers_in(folder):
    return json.loads((folder / "answers.json").read_text())


ANSWERS = answers_in(FOLDER)


def photos(game):
    return sorted((FOLDER / game).glob("*.jpg"))


def pixels(game, number):
    return cv2.imread(str(photos(game)[number]))


@cache
def _read(folder):
    return referee.read(folder)


def match(game, folder=FOLDER):
    return _read(folder / game)
