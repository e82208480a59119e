"""Read, then replay: the one path that every command takes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import islice

from referee.io.source import PhotoLike, Source, as_source
from referee.model.errors import UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.record import Correction, Record
from referee.model.shapes import Reading
from referee.rules.replay import replay
from referee.vision.aside import Aside
from referee.vision.framing import Hints
from referee.vision.laying import Laid, lay_first, lay_next
from referee.vision.measuring import measured
from referee.vision.page.light import PX_PER_MM
from referee.vision.page.prepared import Prepared, prepare
from referee.vision.placing import COARSE_PX_PER_MM
from referee.vision.read import Watcher, read
from referee.vision.sheet import Sheet

PHOTOS_AHEAD = 3


class Match:
    """One game. Each photo is read once, as it is added; `record` rules on them all afresh, without their pixels."""

    def __init__(self, hints: Hints | None = None, *, name: str = "", watcher: Watcher | None = None) -> None:
        self.hints, self.name = hints or Hints(), name
        self.sources: list[Source] = []
        self.readings: list[Reading] = []
        self.sheet: Sheet | None = None
        self.watcher = watcher
        self.aside: Aside | None = None

    def add(self, photo: PhotoLike, *, lenient: bool = False, close_up: bool = False) -> Reading:
        """Reads the next photo. One that cannot be used gets a `problem`, and changes nothing.

        A `lenient` first photo is read even if it is too poor to rule from. A `close_up` only measures earlier
        shots again; a photo of a small part of the sheet with no new play in it is taken for one unasked.
        """
        source = as_source(photo, len(self.sources))
        laid = self._lay(lambda: self._prepare(source, self.sheet), self.sheet, lenient, close_up)
        return self._read(source, laid, close_up)

    def add_each(self, photos: Iterable[PhotoLike]) -> Iterator[Reading]:
        """As `add`, but while one photo is being measured, the next is laid on the sheet and a third decoded."""
        sources = (as_source(photo, number) for number, photo in enumerate(photos, len(self.sources)))
        sheet, waiting = self.sheet, deque[tuple[Source, Future[Laid | str]]]()  # the sheet after the last photo laid

        def lay(prepared: Callable[[], Prepared]) -> Laid | str:
            nonlocal sheet
            laid = self._lay(prepared, sheet)
            sheet = sheet if isinstance(laid, str) else laid.sheet
            return laid

        def read_all_but(count: int) -> Iterator[Reading]:
            while len(waiting) > count:
                source, laid = waiting.popleft()
                yield self._read(source, laid.result())

        for source in islice(sources, 1):  # nothing can go on beside it, so it has every core
            waiting.append((source, Future()))
            waiting[0][1].set_result(lay(partial(self._prepare, source, sheet)))
        with ExitStack() as held:
            if self.aside:
                held.enter_context(self.aside.sharing_cores())
            decoder, layer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
            for pool in (decoder, layer):
                held.callback(pool.shutdown, cancel_futures=True)
            for source in sources:
                waiting.append((source, layer.submit(lay, decoder.submit(self._prepare, source, sheet).result)))
                yield from read_all_but(PHOTOS_AHEAD)
            yield from read_all_but(0)

    def _prepare(self, source: Source, sheet: Sheet | None) -> Prepared:
        prepared = prepare(source, lens=self.hints.lens)
        if sheet:  # done now, while the photo before is still being laid
            for px_per_mm in (PX_PER_MM, COARSE_PX_PER_MM):
                prepared.photo.grey_at(sheet.page.warp.px_per_mm() / px_per_mm)
            if not sheet.camera_is_still:
                _ = prepared.rough_corners_px
        return prepared

    def _lay(
        self, prepared: Callable[[], Prepared], sheet: Sheet | None, lenient: bool = False, close_up: bool = False
    ) -> Laid | str:
        """Or why the photo cannot even be looked at."""
        try:
            if sheet is None:
                return lay_first(prepared().with_corners(self.hints.corners_px), self.hints, lenient)
            return lay_next(prepared(), sheet, close_up)
        except UnusablePhoto as refusal:
            return str(refusal)

    def _read(self, source: Source, laid: Laid | str, close_up: bool = False) -> Reading:
        if self.watcher and isinstance(laid, Laid):
            self.watcher(laid.flat, laid.layers)
        if isinstance(laid, Laid) and not laid.problem:
            reading, self.sheet = read(laid, self.sheet, self.aside or measured)
        else:
            problem = laid if isinstance(laid, str) else laid.problem
            reading = Reading(source.id(), source.name, problem=problem, time_s=source.time_s, close_up=close_up)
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
