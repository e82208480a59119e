"""Settling one shot from one photo, apart from any game. Settled shots are kept, with their photos."""

import re
import threading
from collections import OrderedDict
from pathlib import Path

from msgspec import Struct

from referee.io import store
from referee.io.anonymous import without_metadata
from referee.io.in_use import Place
from referee.io.source import Source, as_source
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.record import Point
from referee.model.shapes import Reading
from referee.replay import replay
from referee.vision.framing import Hints
from referee.web.calls import ShotCall, shot_call, thinned
from referee.web.fingerprint import key_of
from referee.web.game import suffix_for
from referee.web.shelf import SETTLED
from referee.web.snapshot import Snapshot

READINGS_KEPT, SHOTS_LISTED = 3, 12


class Stroke(Struct, frozen=True):
    number: int
    path_mm: list[Point]


class Strokes(Struct, frozen=True):
    picture: str
    lie: str
    size_mm: Point
    strokes: list[Stroke]


class Settled(Struct, frozen=True):
    path: str
    time_s: float
    text: str


class Disputes:
    def __init__(self, home: Path, hints: Hints) -> None:
        # The table's corners and lens belong to its own camera, not to the phone that sends this photo.
        self._folder, self._hints = home / SETTLED, Hints(paper_mm=hints.paper_mm)
        self._place = Place(home)
        self._readings: OrderedDict[str, Match] = OrderedDict()
        self._one_at_a_time = threading.RLock()

    def _read(self, source: Source) -> Reading:
        with self._one_at_a_time:
            reading = (match := Match(self._hints)).add(source)
            if reading.page is None:
                raise UnusablePhoto(reading.problem)
            for path in sorted(self._folder.glob(f"{reading.photo_id}+*")):
                match.add(path, close_up=True)
            self._readings[reading.photo_id] = match
            while len(self._readings) > READINGS_KEPT:
                self._readings.popitem(last=False)
            return reading

    def _match(self, photo_id: str) -> Match:
        with self._one_at_a_time:
            if photo_id not in self._readings and re.fullmatch(r"[0-9a-f]+", photo_id):
                for path in self._folder.glob(f"{photo_id}.*"):
                    self._read(as_source(path))
            if photo_id not in self._readings:
                raise BadRequest("That photo is no longer here. Send it again.")
            return self._readings[photo_id]

    def ruled(self, photo_id: str, rules: HouseRules, shot: int | None = None) -> Snapshot:
        match = self._match(photo_id)
        return Snapshot(replay(match.readings, (), rules, dispute=Dispute(shot)), match)

    def _write(self, name: str, content: bytes) -> None:
        self._place.check()
        store.make_folder(self._folder, parents=False)
        store.write_file(self._folder / name, content)

    def _takes_as_a_close_up(self, photo_id: str, content: bytes) -> bool:
        with self._one_at_a_time:
            reading = (match := self._match(photo_id).branch()).add(Source("the close-up", lambda: content))
            if reading.problem or not reading.close_up:
                return False
            self._write(f"{photo_id}+{len(match.readings):03}{suffix_for(content)}", content)
            self._readings[photo_id] = match
            return True

    def add(self, content: bytes, on_show: str = "") -> str:
        """The photo's id; or, if it is a close-up of the photo `on_show`, that one's."""
        content = without_metadata(content)
        if on_show and self._takes_as_a_close_up(on_show, content):
            return on_show
        photo_id = self._read(Source("the photo", lambda: content)).photo_id
        self._write(f"{photo_id}{suffix_for(content)}", content)
        return photo_id

    def strokes(self, photo_id: str, rules: HouseRules) -> Strokes:
        """Those that can be tapped."""
        record = self.ruled(photo_id, rules).record
        page = record.photos[0].page
        assert page is not None
        strokes = [Stroke(turn.number, thinned(turn.shot.path_mm)) for turn in record.turns if turn.shot]
        return Strokes(photo_id, key_of(page), page.size_mm, strokes)

    def call(self, photo_id: str, rules: HouseRules, shot: int) -> ShotCall:
        record = self.ruled(photo_id, rules, shot).record
        turn = next(turn for turn in record.turns if turn.shot)
        return shot_call(record, record.photos[0], turn, record.shots[0])

    def keep(self, photo_id: str, rules: HouseRules, shot: int) -> ShotCall:
        call = self.call(photo_id, rules, shot)
        self._write(f"{photo_id}-{shot}.txt", f"{call.title}. {call.detail}".encode())
        return call

    def settled(self) -> list[Settled]:
        """The latest first."""
        notes = sorted((-path.stat().st_mtime, path) for path in self._folder.glob("*-*.txt"))[:SHOTS_LISTED]
        return [Settled(path.stem.replace("-", "/"), -ago, path.read_text("utf-8", "replace")) for ago, path in notes]
