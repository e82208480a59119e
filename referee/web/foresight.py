"""Reads the first frame that a hand has left, while the next ones show whether the page stays still."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from referee.io.source import Source
from referee.match import Match
from referee.model.record import Photo
from referee.vision.see import Sight, see
from referee.watching.watcher import Moment
from referee.web import crowding


@dataclass(frozen=True, eq=False)
class _Begun:
    hunch: Moment
    match: Match
    sight: Future[Sight]


def _seen(source: Source, match: Match) -> Sight:
    try:
        return see(source, match.sheet, match.hints)
    finally:
        crowding.reading.release()


def is_plain(photo: Photo) -> bool:
    """Whether one frame was enough. Whatever is close is worth a picture that is averaged from several."""
    flags = [*photo.flags, *(flag for turn in photo.turns for flag in turn.flags)]
    calls = [*(turn.shot.sure for turn in photo.turns if turn.shot), *(flag.sure for flag in flags)]
    return bool(photo.turns) and all(calls) and not (photo.no_call or photo.missing or photo.notes)


class Foresight:
    def __init__(self) -> None:
        self._reader = ThreadPoolExecutor(1)
        self._begun: _Begun | None = None

    def begin(self, hunch: Moment, source: Source, match: Match) -> None:
        """Unless it is still reading an earlier hunch, or other tables need the cores."""
        if (self._begun is None or self._begun.sight.done()) and crowding.reading.acquire(blocking=False):
            self._begun = _Begun(hunch, match, self._reader.submit(_seen, source, match.branch()))

    def sight_of(self, hunch: Moment, match: Match) -> Sight | None:
        """None unless that very hunch was begun, as the next picture of that very match."""
        begun = self._begun
        return begun.sight.result() if begun and begun.hunch is hunch and begun.match is match else None

    def forget(self) -> None:
        """A sight holds its photo and the sheet's pictures."""
        self._begun = None
