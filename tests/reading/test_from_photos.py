"""Ordering and splitting, from pixels."""

import json

import cv2
import numpy as np
import pytest

from calibration.simulator.ink import Pen
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import photographed
from calibration.simulator.play import Game
from referee.io.source import Source
from referee.match import Match
from referee.reading.ahead import read_ahead
from referee.sorting.order import read_while_ink_grows

PEN = Pen(0.6, (0.1, 0.1, 0.1))


@pytest.fixture(scope="module")
def games():
    def photos(seed, count):
        rng = np.random.default_rng(seed)
        snapshots = photographed(rng, Game(rng, count - 1, 3, 0, (PEN, PEN)), Stationery(), "webcam")
        return [cv2.imencode(".jpg", snapshot.pixels)[1].tobytes() for snapshot in snapshots]

    return photos(1, 3), photos(2, 1)


def scored(referee, folder, photos):
    for name, photo in photos.items():
        (folder / f"{name}.jpg").write_bytes(photo)
    ran = referee("score", folder, "--json", "--jobs", 1)
    assert ran.code == 0, ran.err
    records = map(json.loads, ran.out.splitlines())
    return [("".join(photo["file"][0] for photo in record["photos"]), record["ordered_by"]) for record in records]


def test_a_photo_that_lacks_the_latest_turn_speaks_against_the_order(games):
    match = Match()
    photos = [Source("", lambda number=number: games[0][number]) for number in (0, 1, 0, 2)]
    assert not read_while_ink_grows(read_ahead(match, photos)) and len(match.readings) == 3


def test_photos_in_order_are_decoded_once(referee, games, tmp_path, monkeypatch):
    loaded, load = [], Source.load
    monkeypatch.setattr(Source, "load", lambda source, **how: loaded.append(source.name) or load(source, **how))
    assert scored(referee, tmp_path, dict(zip("abc", games[0], strict=True))) == [("abc", "name")]
    assert loaded == ["a.jpg", "b.jpg", "c.jpg"]


def test_two_swapped_photos_are_noticed_and_another_games_sheet_is_split_off(referee, games, tmp_path):
    photos = dict(zip("acbd", games[0] + games[1], strict=True))
    assert scored(referee, tmp_path, photos) == [("acb", "ink"), ("d", "name")]
