"""A video's frames: upright, with square pixels, and each with its own time."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from referee.io import limits
from referee.io.files import File
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto

# FFmpeg also opens playlists, which name other files and addresses, and takes text and pictures for video.
CONTAINERS = "mov,mpegts,matroska,avi,asf,mpeg,flv,ogg,dv,mxf,yuv4mpegpipe,h264,hevc"
USUAL_FPS = 30.0  # for a stream that states no times
SLACK_S, SOUND_SLACK_S = 0.35, 1.5  # by which a video's stated length may exceed its frames; and a whole file's
NOT_A_VIDEO = "This cannot be opened as a video. Copy it from the camera again, or save it as MP4."


@dataclass(frozen=True, eq=False)
class FilmFrame:
    time_s: float
    lasts_s: float  # until the next: some films leave out the frames in which nothing moves
    _decoded: Any
    _film: "Film"

    def pixels(self, longest_px: int | None = None) -> Array:
        """BGR; the whole frame, or quickly a copy that is only this long."""
        width, height = self._decoded.width * self._film.pixel_shape, self._decoded.height
        scale = longest_px / max(width, height) if longest_px else max(1, 1 / self._film.pixel_shape)
        size, how = (max(1, round(width * scale)), max(1, round(height * scale))), "AREA" if longest_px else "BICUBIC"
        pixels = self._film.scalers[longest_px].reformat(self._decoded, *size, "bgr24", interpolation=how).to_ndarray()
        turn = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
        quarters = round(self._decoded.rotation / 90) % 4
        upright: Array = cv2.rotate(pixels, turn[quarters]) if quarters else np.ascontiguousarray(pixels)
        return upright


def _is_a_cover(stream: Any) -> bool:
    """Whether it is the one picture that goes with a song or a voice memo."""
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


class Film:
    """Made by `opened_film`. Once its frames have been gone through, `problem` says if some were missing."""

    def __init__(self, container: Any) -> None:
        self.container, self._stream = container, container.streams.best("video")
        if (stream := self._stream) is None or stream.codec_context is None or _is_a_cover(stream):
            raise UnusablePhoto(NOT_A_VIDEO)
        self.pixel_count: int = stream.width * stream.height or limits.MAX_FRAME_PIXELS  # of a frame
        limits.check_pixels(self.pixel_count, limits.MAX_FRAME_PIXELS)
        stream.thread_type = "AUTO"
        self.pixel_shape = float(np.clip(float(stream.sample_aspect_ratio or 1), 0.25, 4))  # width over height
        self.frame_s = 1 / float(stream.average_rate or stream.guessed_rate or USUAL_FPS)
        self.length_s = float(stream.duration * stream.time_base if stream.duration else 0)  # 0 if not stated
        self._slack_s = SLACK_S if self.length_s else SOUND_SLACK_S
        self.length_s = self.length_s or (container.duration or 0) / av.time_base
        self.scalers = defaultdict[int | None, VideoReformatter](VideoReformatter)  # slower to make than to use
        self.problem: str | None = None
        self._is_damaged = False

    def _decoded(self) -> Iterator[Any]:
        try:
            for packet in self.container.demux(self._stream):
                self._is_damaged |= packet.is_corrupt
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    self._is_damaged = True
        except av.FFmpegError:
            self._is_damaged = True

    def frames(self, from_s: float = 0.0) -> Iterator[FilmFrame]:
        """From the key frame before `from_s`. Times are the frames' own, because phones film at no fixed rate."""
        stream, start = self._stream, self._stream.start_time or 0
        if from_s:
            try:
                self.container.seek(start + int(from_s / stream.time_base), stream=stream)
            except av.FFmpegError:
                return
        last, last_s = None, -self.frame_s
        for frame in self._decoded():
            stated_s = -1.0 if frame.pts is None else float((frame.pts - start) * stream.time_base)
            time_s = stated_s if stated_s > max(last_s, -1e-9) else last_s + self.frame_s
            if last is not None:
                yield FilmFrame(last_s, time_s - last_s, last, self)
            last, last_s = frame, time_s
        if last is None:
            self.problem = NOT_A_VIDEO
            return
        lasts_s = max(self.frame_s, float((last.duration or 0) * stream.time_base))
        yield FilmFrame(last_s, lasts_s, last, self)
        if last_s + lasts_s < self.length_s - max(self._slack_s, self.frame_s):
            self.problem = f"The video stops at {last_s:.0f} s of {self.length_s:.0f}. Copy it from the camera again."
        elif self._is_damaged:
            self.problem = "Part of the video is damaged or cut off. Copy it from the camera again."


@contextmanager
def opened_film(file: File) -> Iterator[Film]:
    """Raises UnusablePhoto if the file holds no video, whatever its name."""
    with ExitStack() as held:
        stream = held.enter_context(file.opened())
        try:
            container = av.open(stream, "r", options={"format_whitelist": CONTAINERS}, metadata_errors="replace")
        except (av.FFmpegError, OSError):
            raise UnusablePhoto(NOT_A_VIDEO) from None
        yield Film(held.enter_context(container))
