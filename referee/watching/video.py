"""A film of a game, read in order and in constant memory."""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from referee.io.folders import VIDEO_SUFFIXES
from referee.io.source import Source, printable
from referee.match import Match
from referee.model.progress import Progress, silently
from referee.watching.follow import Trial, tried
from referee.watching.frames import Frame
from referee.watching.watcher import Moment, Watcher

USUAL_FPS = 30.0  # for a stream that states no times
CUT_SHORT_SHARE = 0.9  # of the stated length; containers overstate it a little
NOT_A_VIDEO = "This cannot be opened as a video. Copy it from the camera again, or save it as MP4."


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def quieten() -> None:
    """FFmpeg and OpenCV print their own complaints; ours say what to do."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def times_of(capture: Any) -> Iterator[float]:
    """Steps through a film. Times come from the frames themselves, because phones film at no fixed rate."""
    fps = capture.get(cv2.CAP_PROP_FPS)
    step_s, time_s = 1 / (fps if 0 < fps < 1000 else USUAL_FPS), -math.inf
    while capture.grab():
        stated_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time_s = stated_s if stated_s > time_s else max(0.0, time_s + step_s)
        yield time_s


class _Spool:
    """Keeps the chosen pictures on disk for as long as anything refers to them."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def kept(self, content: bytes) -> Callable[[], bytes]:
        with self._lock:
            start, size = self._file.seek(0, os.SEEK_END), self._file.write(content)

        def read() -> bytes:
            with self._lock:
                self._file.seek(start)
                return self._file.read(size)

        return read


class _Viewing:
    def __init__(self, name: str, match: Match) -> None:
        self.name, self.match, self.watcher = name, match, Watcher()
        self.unread: Trial | None = None  # the latest picture with something in it that could not be read
        self._spool, self._has_begun = _Spool(), False

    def take(self, moment: Moment | None) -> None:
        if moment is None:
            self.unread = None if self.watcher.status == "ready" else self.unread
            return
        source = Source(self.name, lambda: moment.jpeg, time_s=round(moment.time_s, 3))
        trial = tried(self.match, source, moment, has_begun=self._has_begun)
        trial.tell(self.watcher, moment)
        if trial.is_kept:
            self.match.adopt(trial.match)
            self.match.move_last(replace(source, content=self._spool.kept(moment.jpeg)))
            self.watcher.follows_the_camera = trial.kind == "map"
            self._has_begun = self._has_begun or (trial.kind == "added" and bool(self.match.record().turns))
        if trial.kind != "refused":
            self.unread = None
        elif moment.change or moment.shows_other_sheet or not self.match.readings:
            self.unread = trial

    def report(self, problem: str, time_s: float | None = None) -> None:
        source = Source(self.name, lambda: f"{self.name} {time_s}".encode(), time_s=time_s)
        self.match.add_problem(source, problem)


def frames_of(capture: Any, watcher: Watcher) -> Iterator[Frame]:
    for time_s in times_of(capture):
        if watcher.wants(time_s):
            is_read, pixels = capture.retrieve()
            if is_read:
                yield Frame.of(pixels, time_s)


def read_video(path: Path, match: Match, progress: Progress = silently, name: str = "") -> None:
    """Fills an empty match: its sources are then the chosen frames, each with its `time_s`.

    What cannot be read, be it the file or its last turn, is a reading with a `problem`.
    """
    viewing, time_s = _Viewing(name or printable(path.name), match), None
    quieten()
    capture = cv2.VideoCapture(printable(str(path.absolute())), cv2.CAP_FFMPEG)  # absolute, so never taken for a URL
    try:
        count, fps = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
        length_s = count / fps if count > 0 and fps > 0 else 0.0
        for frame in frames_of(capture, viewing.watcher):
            viewing.take(viewing.watcher.see(frame))
            time_s = frame.time_s
            progress(f"Watching {viewing.name}", time_s, length_s)
    finally:
        capture.release()
    if time_s is None:
        return viewing.report(NOT_A_VIDEO)
    viewing.take(viewing.watcher.last_chance())
    if viewing.unread:
        viewing.report(str(viewing.unread.reading.problem), viewing.unread.reading.time_s)
    if time_s < CUT_SHORT_SHARE * length_s - 2:
        viewing.report(f"The video stops at {time_s:.0f} s of {length_s:.0f}. Copy it from the camera again.", time_s)
    return None
