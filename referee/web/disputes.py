"""Settling one shot from one photo, apart from any game. Settled shots are kept, with their photos."""

import re
import threading
from collections import OrderedDict
from pathlib import Path

from referee.io import store
from referee.io.anonymous import without_metadata
from referee.io.in_use import Place
from referee.io.source import Source, as_source
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.shapes import Reading
from referee.replay import replay
from referee.vision.framing import Hints
from referee.web.game import suffix_for
from referee.web.shelf import SETTLED
from referee.web.snapshot import Snapshot
from referee.web.view import View, key_of, shot_view, thinned

READINGS_KEPT, SHOTS_LISTED = 3, 12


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
            self._readings[reading.photo_id] = match
            while len(self._readings) > READINGS_KEPT:
                self._readings.popitem(last=False)
            return reading

    def ruled(self, photo_id: str, rules: HouseRules, shot: int | None = None) -> Snapshot:
        with self._one_at_a_time:
            if photo_id not in self._readings and re.fullmatch(r"[0-9a-f]+", photo_id):
                for path in self._folder.glob(f"{photo_id}.*"):
                    self._read(as_source(path))
            if photo_id not in self._readings:
                raise BadRequest("That photo is no longer here. Send it again.")
            match = self._readings[photo_id]
        return Snapshot(replay(match.readings, (), rules, dispute=Dispute(shot)), match)

    def _write(self, name: str, content: bytes) -> None:
        self._place.check()
        store.make_folder(self._folder, parents=False)
        store.write_file(self._folder / name, content)

    def add(self, content: bytes) -> str:
        """The photo's id."""
        content = without_metadata(content)
        photo_id = self._read(Source("the photo", lambda: content)).photo_id
        self._write(f"{photo_id}{suffix_for(content)}", content)
        return photo_id

    def strokes(self, photo_id: str, rules: HouseRules) -> View:
        """Those that can be tapped."""
        record = self.ruled(photo_id, rules).record
        page = record.photos[0].page
        assert page is not None
        strokes = [{"number": t.number, "path_mm": thinned(t.shot.path_mm)} for t in record.turns if t.shot]
        return {"picture": photo_id, "lie": key_of(page), "size_mm": page.size_mm, "strokes": strokes}

    def call(self, photo_id: str, rules: HouseRules, shot: int) -> View:
        record = self.ruled(photo_id, rules, shot).record
        turn = next(turn for turn in record.turns if turn.shot)
        return shot_view(record, record.photos[0], turn, record.shots[0])

    def keep(self, photo_id: str, rules: HouseRules, shot: int) -> View:
        call = self.call(photo_id, rules, shot)
        self._write(f"{photo_id}-{shot}.txt", f"{call['title']}. {call['detail']}".encode())
        return call

    def settled(self) -> list[View]:
        """The latest first."""
        notes = sorted((-path.stat().st_mtime, path) for path in self._folder.glob("*-*.txt"))[:SHOTS_LISTED]
        return [
            {"path": path.stem.replace("-", "/"), "time_s": -ago, "text": path.read_text("utf-8", "replace")}
            for ago, path in notes
        ]
