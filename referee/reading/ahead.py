"""Adds photos to a `Match` on several cores: while one is measured, the next is compared and a third decoded."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from importlib import import_module

from referee.io.source import PhotoLike, Source, as_source
from referee.match import Match
from referee.runtime.second_process import SecondProcess
from referee.vision.compare import Comparison
from referee.vision.measuring import Measurer, measure_marks
from referee.vision.page.prepared import Prepared, prepare
from referee.vision.registration.register import get_ready
from referee.vision.see import Sight, compared, sight_of
from referee.vision.sheet import Sheet

PHOTOS_AHEAD = 3  # one for each stage; each holds a decoded photo


@contextmanager
def measuring_in(second: SecondProcess | None) -> Iterator[Measurer]:
    with second.sharing_cores() if second else nullcontext():
        yield partial(second.run, measure_marks) if second else measure_marks


def read_ahead(match: Match, photos: Iterable[PhotoLike], second: SecondProcess | None = None) -> Iterator[Sight]:
    """What each photo gave, as it is added. The match ends as `Match.add` would leave it."""
    sources = (as_source(photo, number) for number, photo in enumerate(photos, len(match.sources)))
    sheet, waiting = match.sheet, deque[tuple[Source, Future[Comparison | str]]]()  # after the last photo compared

    def decode(source: Source, known: Sheet | None) -> Prepared:
        prepared = prepare(source, match.hints.lens)
        if known:
            get_ready(prepared, known)
        return prepared

    def compare(prepared: Callable[[], Prepared]) -> Comparison | str:
        nonlocal sheet
        seen = compared(prepared, sheet, match.hints)
        sheet = sheet if isinstance(seen, str) else seen.sheet
        return seen

    def keep_all_but(count: int) -> Iterator[Sight]:
        while len(waiting) > count:
            source, seen = waiting.popleft()
            match.keep(sight := sight_of(source, seen.result(), match.sheet, measure))
            yield sight

    with ExitStack() as held:
        measure = held.enter_context(measuring_in(second))
        decoder, comparer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        for pool in (decoder, comparer):
            held.callback(pool.shutdown, cancel_futures=True)
        for source in sources:
            waiting.append((source, comparer.submit(compare, decoder.submit(decode, source, sheet).result)))
            yield from keep_all_but(PHOTOS_AHEAD)
        comparer.submit(import_module, "referee.replay")  # while the last photo is measured
        yield from keep_all_but(0)
