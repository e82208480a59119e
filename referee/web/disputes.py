"""Settling one shot from one photo, apart from any game."""

import threading
from collections import OrderedDict

from referee.io.source import Source
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.record import Record
from referee.model.shapes import Reading
from referee.replay import replay
from referee.vision.framing import Hints
from referee.web.game import Snapshot
from referee.web.view import View, shot_view, thinned

PHOTOS_KEPT = 3


class Disputes:
    def __init__(self, hints: Hints, rules: HouseRules | None) -> None:
        # The table's corners and lens belong to its own camera, not to the phone that sends this photo.
        self._hints, self._rules = Hints(paper_mm=hints.paper_mm), rules or HouseRules()
        self._photos: OrderedDict[str, tuple[Reading, Source]] = OrderedDict()
        self._one_at_a_time = threading.Lock()

    def ruled(self, photo_id: str, shot: int | None = None) -> Snapshot:
        if not (found := self._photos.get(photo_id)):
            raise BadRequest("That photo is no longer here. Send it again.")
        record: Record = replay([found[0]], (), self._rules, dispute=Dispute(shot))
        return Snapshot(record, (found[0],), (found[1],), False, False, None)

    def add(self, content: bytes) -> View:
        """The strokes that can be tapped."""
        source = Source("the photo", lambda: content)
        with self._one_at_a_time:
            reading = Match(self._hints).add(source)
            if reading.page is None:
                raise UnusablePhoto(reading.problem)
            self._photos[reading.photo_id] = reading, source
            while len(self._photos) > PHOTOS_KEPT:
                self._photos.popitem(last=False)
            turns = self.ruled(reading.photo_id).record.turns
        strokes = [{"number": turn.number, "path_mm": thinned(turn.shot.path_mm)} for turn in turns if turn.shot]
        return {"picture": reading.photo_id, "size_mm": reading.page.warp.size_mm, "strokes": strokes}

    def call(self, photo_id: str, shot: int) -> View:
        record = self.ruled(photo_id, shot).record
        return shot_view(record, record.photos[0], record.turns[0], record.shots[0])
