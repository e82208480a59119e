import json
from functools import cache
from pathlib import Path

import cv2

import referee

FOLDER = Path(__file__).parent.parent / "sample_scans"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


def photos(game):
    return sorted((FOLDER / game).glob("*.jpg"))


def pixels(game, number):
    return cv2.imread(str(photos(game)[number]))


@cache
def match(game):
    return referee.read(FOLDER / game)
