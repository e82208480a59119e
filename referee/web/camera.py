"""Frames from outside: a JPEG that a browser sends, or a camera, stream or film that is read here."""

import re
import threading
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from referee.io.files import File
from referee.io.film import opened_film
from referee.io.formats import damage_reported, opened
from referee.io.kinds import film_length_s
from referee.io.source import printable
from referee.model.curves import Array
from referee.model.errors import BadRequest, UnusablePhoto
from referee.watching.frames import FRAME_GAP_S, THUMBNAIL_PX, Frame, thumbnail_of
from referee.watching.watcher import HELD_S
from referee.web.session import OtherCamera, Session

MAX_FRAME_PIXELS = 9_500_000  # 4K
SHORTEST_SIDE_PX = 120
CAMERA_ID = "opencv"
WANTED_PX = 1920, 1080
RETRY_S, NETWORK_PATIENCE_S = 1.0, 5.0


def frame_from(content: bytes, time_s: float) -> Frame:
    """Most frames are only glanced at, and a JPEG is much quicker to decode at a quarter of its size."""
    with damage_reported():
        header = opened(content)
    if (
        header.format != "JPEG"
        or header.width * header.height > MAX_FRAME_PIXELS
        or min(header.size) < SHORTEST_SIDE_PX
    ):
        raise UnusablePhoto(f"A frame must be a JPEG, {SHORTEST_SIDE_PX} pixels or more a side and 4K at most.")

    def pixels(flag: int) -> Array:
        image: Array | None = cv2.imdecode(np.frombuffer(content, np.uint8), flag)
        if image is None:
            raise UnusablePhoto("The frame is damaged.")
        return image

    reduced = cv2.IMREAD_REDUCED_COLOR_4 if max(header.size) >= 4 * THUMBNAIL_PX else cv2.IMREAD_REDUCED_COLOR_2
    return Frame(time_s, thumbnail_of(pixels(reduced)), lambda: pixels(cv2.IMREAD_COLOR), content)


class _Stream:
    """A network camera, with the calls of an OpenCV capture. Some builds of OpenCV cannot read one."""

    def __init__(self, url: str) -> None:
        self._container: Any = None
        self._frames: Any = iter(())
        with suppress(av.FFmpegError, OSError):
            self._container = av.open(url, timeout=NETWORK_PATIENCE_S)
            self._frames = self._container.decode(self._container.streams.video[:1])

    def isOpened(self) -> bool:
        return bool(self._container and self._container.streams.video)

    def grab(self) -> bool:
        with suppress(av.FFmpegError, OSError, StopIteration):
            self._frame = next(self._frames)
            return True
        return False

    def retrieve(self) -> tuple[bool, Array]:
        return True, self._frame.to_ndarray(format="bgr24")

    def release(self) -> None:
        if self._container:
            self._container.close()


class Camera:
    """`--camera`. One that is unplugged is opened again until it is back; a film plays once, at its own pace."""

    def __init__(self, given: str) -> None:
        self._given, self._is_url = given, bool(re.match(r"[a-z][a-z0-9+]+://", given, re.IGNORECASE))
        self._is_film = not given.isdecimal() and not self._is_url and Path(given).is_file()
        # A camera's address often holds its password.
        shown = re.sub(r"//[^/]*@|\?.*", lambda part: "//" * part[0].startswith("//"), given)
        self.name = printable(shown if self._is_url else f"Camera {given}" if given.isdecimal() else Path(given).name)
        if not given.isdecimal() and not self._is_url and not Path(given).exists():
            raise BadRequest(f"--camera {given}: no such file. Give a camera's number, a URL or a video.")
        if not self._is_film:
            self._capture = self._opened()
        if film_length_s(File(Path(given))) is None if self._is_film else not self._capture.isOpened():
            raise BadRequest(f"--camera: {self.name} cannot be opened. Is it there, and is nothing else using it?")
        self._latest: tuple[float, Array] | None = None
        self._arrived = threading.Event()
        self._threads: list[threading.Thread] = []

    def _opened(self) -> Any:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # our complaints say what to do
        if self._is_url:
            return _Stream(self._given)
        capture = cv2.VideoCapture(int(self._given) if self._given.isdecimal() else str(Path(self._given).absolute()))
        # Uncompressed, most webcams give 1080p at only five frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_PX[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_PX[1])
        return capture

    def start(self, session: Session) -> None:
        session.use_camera(CAMERA_ID, self.name)
        for work in (self._play,) if self._is_film else (self._drain, self._hand_on):
            self._threads.append(threading.Thread(target=work, args=(session,), daemon=True))
            self._threads[-1].start()

    def wait(self, limit_s: float | None = None) -> None:
        """For a film to end, or a closed session's threads to leave OpenCV, which they must before Python exits."""
        for thread in self._threads:
            thread.join(limit_s)

    def _show(self, session: Session, pixels: Array, time_s: float) -> None:
        if not session.has_camera:  # a phone took over, and has left
            session.use_camera(CAMERA_ID, self.name)
        with suppress(OtherCamera, BadRequest):  # the game goes on once its folder is put right
            session.see(CAMERA_ID, Frame.of(pixels, time_s))

    def _play(self, session: Session) -> None:
        started_s, shown_s = time.monotonic(), -np.inf
        with suppress(UnusablePhoto), opened_film(File(Path(self._given))) as film:
            for frame in takewhile(lambda _: not session.is_closed, film.frames()):
                for time_s in np.arange(frame.time_s, frame.time_s + frame.lasts_s, HELD_S / 2).tolist():
                    if time_s - shown_s >= FRAME_GAP_S and not session.is_closed:
                        time.sleep(max(0.0, started_s + time_s - time.monotonic()))
                        self._show(session, frame.pixels(), started_s + (shown_s := time_s))

    def _drain(self, session: Session) -> None:
        """A capture queues what is not taken from it, and would then show the table as it was seconds ago."""
        kept_s = -np.inf
        while not session.is_closed:
            if not self._capture.grab():
                self._capture.release()
                time.sleep(RETRY_S)
                self._capture = self._opened()
            elif (now_s := time.monotonic()) - kept_s >= FRAME_GAP_S:
                is_read, pixels = self._capture.retrieve()
                if is_read:
                    self._latest, kept_s = (now_s, pixels), now_s
                    self._arrived.set()
        self._capture.release()

    def _hand_on(self, session: Session) -> None:
        while not session.is_closed:
            if self._arrived.wait(0.2) and self._latest:
                self._arrived.clear()
                time_s, pixels = self._latest
                self._show(session, pixels, time_s)
