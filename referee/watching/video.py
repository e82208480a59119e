"""A film of a game, read in order. Only the frames that add to the game are kept."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial

from referee.io.files import File
from referee.io.film import Film, FilmFrame, opened_film
from referee.io.source import Source
from referee.match import Match
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.model.progress import Progress, silently
from referee.model.shapes import LONGEST_DASH_MM, Reading
from referee.runtime.prefetch import prefetched
from referee.vision.measuring import Measurer, measure_marks
from referee.vision.page.prepared import prepare
from referee.vision.see import Sight, compared, sight_of
from referee.watching.follow import NO_SHEET, Trial, trial_of, tried
from referee.watching.frames import THUMBNAIL_PX, Frame
from referee.watching.pace import Pace
from referee.watching.watcher import HELD_S, Moment, Watcher

MOST_TIME_LAPSE_FRAMES = 2400  # phones make theirs 20 to 40 s long, whatever they show
PIXELS_AHEAD = 35_000_000  # decoded while a frame is being read: 17 frames of 1080p, in about 50 MB
BUNCHED_STROKES = 2  # this many that share a frame with another, and the film may be too quick to wait in


def _read_ahead(film: Film) -> AbstractContextManager[Iterator[tuple[FilmFrame, Array]]]:
    """Each frame with its thumbnail."""
    frames = ((shown, shown.pixels(THUMBNAIL_PX)) for shown in film.frames())
    return prefetched(frames, 1 + PIXELS_AHEAD // film.pixel_count)


class _Viewing:
    """One pass through a film. In a time-lapse, each frame stands for `HELD_S` of the table's time."""

    def __init__(self, name: str, match: Match, measure: Measurer, is_time_lapse: bool = False) -> None:
        self.name, self.match, self._measure, self._is_time_lapse = name, match, measure, is_time_lapse
        self._watcher, self._has_begun, self._slowed_by = Watcher(), False, 1.0
        self._unread: Trial | None = None  # the latest picture with something in it that could not be read
        self._measurer = ThreadPoolExecutor(1)
        self._unmeasured: Future[Sight] | None = None
        self.frame_count, self.pace = 0, Pace()

    def _catch_up(self) -> None:
        if self._unmeasured and (trial := trial_of(self.match, self._unmeasured.result(), None)).is_kept:
            self.match.adopt(trial.match)
        self._unmeasured = None

    def _in_play(self, source: Source, moment: Moment) -> Trial | None:
        """None if the picture's marks cannot get it refused. They are then measured while the film goes on."""
        match, change = self.match, moment.change
        seen = compared(partial(prepare, source, match.hints.lens), match.sheet, match.hints)
        sight = partial(sight_of, source, seen, match.sheet, self._measure)
        if isinstance(seen, str) or seen.problem or seen.is_close_up or (change and change.cover.any()):
            return trial_of(match, sight(), change)
        self._unmeasured, self._unread, warp = self._measurer.submit(sight), None, seen.page_in_photo.warp
        self._watcher.know(moment.frame.pixels, warp.corners_px, warp.size_mm, change)
        return None

    def _take(self, moment: Moment | None) -> None:
        if moment is None:
            self._unread = None if self._watcher.status == "ready" else self._unread
            return
        self._catch_up()
        time_s = round(moment.frame.time_s / self._slowed_by, 3)
        source = Source(self.name, partial(bytes, moment.frame.jpeg), time_s=time_s)
        if not (trial := self._in_play(source, moment) if self._has_begun else tried(self.match, source, moment)):
            return
        trial.tell(self._watcher, moment)
        if trial.is_kept:
            self.match.adopt(trial.match)
            self._watcher.follows_the_camera = trial.kind == "map"
            self._has_begun = self._has_begun or (trial.kind == "added" and bool(self.match.record().turns))
        if trial.kind != "refused":
            self._unread = None
        elif moment.change or moment.shows_other_sheet or not self.match.readings:
            self._unread = trial

    def _report(self, problem: str, time_s: float | None) -> None:
        self.match.add_problem(Source(self.name, f"{self.name} {time_s}".encode, time_s=time_s), problem)

    def watch(self, file: File, progress: Progress) -> None:
        time_s, watcher = None, self._watcher
        try:
            with opened_film(file) as film, _read_ahead(film) as frames:
                self._slowed_by = max(1, HELD_S / film.frame_s) if self._is_time_lapse else 1
                for shown, thumbnail in frames:
                    self.frame_count += 1
                    self.pace.see(thumbnail)
                    time_s, is_held = shown.time_s, self._is_time_lapse or shown.lasts_s >= HELD_S
                    if is_held or watcher.wants(time_s):
                        frame = Frame(time_s * self._slowed_by, thumbnail, shown.pixels)
                        lasts_s = shown.lasts_s * self._slowed_by
                        self._take(watcher.see_held(frame, lasts_s) if is_held else watcher.see(frame))
                        progress(f"Watching {self.name}", time_s, film.length_s)
                self._take(watcher.last_chance())
                problem = film.problem
        except UnusablePhoto as refusal:
            problem = str(refusal)
        finally:
            self._measurer.shutdown()
        self._catch_up()
        if self._unread:
            self._report(str(self._unread.reading.problem), self._unread.reading.time_s)
        if problem or not self.match.readings:
            self._report(problem or NO_SHEET, time_s)


def _stroke_counts(readings: Sequence[Reading]) -> list[int]:
    """For each frame that was read. A shorter line may be a stretched dash, or the side of a rock."""
    read = (reading.marks for reading in readings if reading.page and not reading.close_up)
    return [sum(stroke.length_mm > 2 * LONGEST_DASH_MM for stroke in marks.strokes) for marks in read]


def read_video(
    file: File, name: str, match: Match, progress: Progress = silently, measure: Measurer = measure_marks
) -> None:
    """Fills an empty match: its sources are then the chosen frames, each with its `time_s`.

    What cannot be read, be it the file or its last turn, is a reading with a `problem`.
    """
    empty, viewing = match.branch(), _Viewing(name, match, measure)
    viewing.watch(file, progress)
    counts = _stroke_counts(match.readings)
    is_bunched = not counts or sum(counts) - sum(map(bool, counts[1:])) >= BUNCHED_STROKES
    if is_bunched and not viewing.pace.is_lifelike and 0 < viewing.frame_count <= MOST_TIME_LAPSE_FRAMES:
        _Viewing(name, empty, measure, is_time_lapse=True).watch(file, progress)
        if sum(map(bool, _stroke_counts(empty.readings)[1:])) > sum(map(bool, counts[1:])):
            match.adopt(empty)
