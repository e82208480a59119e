"""Read, then replay: the one path that every command takes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from referee.errors import UnusablePhoto
from referee.house_rules import HouseRules
from referee.photos.source import PhotoLike, Source, as_source
from referee.record import Correction, Record
from referee.rules.replay import replay
from referee.seeing.close_up import is_close_up, read_close_up
from referee.seeing.framing import Hints
from referee.seeing.read import Prepared, Watcher, compare, prepare, read_first, read_next
from referee.seeing.sheet import Sheet
from referee.shapes import Reading


class Match:
    """One game. Each photo is read once, as it is added; `record` rules on them all afresh, without their pixels."""

    def __init__(self, hints: Hints | None = None, *, name: str = "", watcher: Watcher | None = None) -> None:
        self.hints, self.name = hints or Hints(), name
        self.sources: list[Source] = []
        self.readings: list[Reading] = []
        self.sheet: Sheet | None = None
        self.watcher = watcher

    def add(self, photo: PhotoLike, *, lenient: bool = False, close_up: bool = False) -> Reading:
        """Reads the next photo. One that cannot be used gets a `problem`, and changes nothing.

        A `lenient` first photo is read even if it is too poor to rule from. A `close_up` only measures earlier
        shots again; a photo of a small part of the sheet with no new play in it is taken for one unasked.
        """
        source = as_source(photo, len(self.sources))
        return self._read(source, lambda: self._prepare(source, self.sheet is None), lenient, close_up)

    def add_each(self, photos: Iterable[PhotoLike]) -> Iterator[Reading]:
        """As `add`, but each photo is decoded while the one before it is being read."""
        with ThreadPoolExecutor(1) as ahead:
            waiting: tuple[Source, Future[Prepared]] | None = None
            for number, photo in enumerate(photos, len(self.sources)):
                source = as_source(photo, number)
                if self.sheet is None:  # until there is a map, any photo may turn out to be it
                    yield self.add(source)
                    continue
                following = source, ahead.submit(self._prepare, source, False)
                if waiting:
                    yield self._read(waiting[0], waiting[1].result)
                waiting = following
            if waiting:
                yield self._read(waiting[0], waiting[1].result)

    def _prepare(self, source: Source, is_first: bool) -> Prepared:
        prepared = prepare(source, self.hints.corners_px if is_first else None, thorough=is_first, lens=self.hints.lens)
        if self.sheet and not self.sheet.camera_is_still:
            _ = prepared.rough_corners_px  # found now, while the photo before is still being read
        return prepared

    def _read(
        self, source: Source, prepared: Callable[[], Prepared], lenient: bool = False, close_up: bool = False
    ) -> Reading:
        try:
            if self.sheet is None:
                reading, self.sheet = read_first(prepared(), self.hints, lenient, self.watcher)
            else:
                now = compare(photo := prepared(), self.sheet, self.watcher)
                if close_up or is_close_up(now, self.sheet):
                    reading = read_close_up(photo, now, self.sheet)
                else:
                    reading, self.sheet = read_next(photo, now, self.sheet)
        except UnusablePhoto as refusal:
            reading = Reading(source.id(), source.name, problem=str(refusal), time_s=source.time_s, close_up=close_up)
        self.sources.append(source)
        self.readings.append(reading)
        return reading

    def record(
        self,
        house_rules: HouseRules | None = None,
        corrections: Sequence[Correction] = (),
        side_names: Mapping[str, str] | None = None,
    ) -> Record:
        record = replay(self.readings, corrections, house_rules, side_names)
        record.name = self.name
        return record
