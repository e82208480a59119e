"""`referee`, `live` or `desk` as a process of its own, and Chromium with a webcam that shows whatever it is told to."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Self

import cv2
from playwright.sync_api import Browser, Playwright

from referee.model.curves import Array

BROWSERS = "chromium", "chromium-browser", "google-chrome"


def chromium_path() -> str | None:
    if named := os.environ.get("CHROMIUM"):
        return shutil.which(named) or named
    return next(filter(None, map(shutil.which, BROWSERS)), None)


class Server:
    """On loopback, and on any free port unless one is given. With no `command`, it is the home page."""

    def __init__(self, folder: Path, *options: str, port: int = 0, command: str | None = "live") -> None:
        words = [*([command, str(folder)] if command else []), "--no-open", "--port", str(port), *options]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "referee", *words],
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"REFEREE_HOME": str(folder)},
        )
        assert self.process.stdout is not None
        said = re.search(r"http://127\.0\.0\.1:(\d+)/\S*", self.process.stdout.readline())
        if said is None:
            self.kill()
            raise RuntimeError(f"referee {command} did not start.")
        self.url, self.port = said[0], int(said[1])

    def kill(self) -> None:
        """As `kill -9` does."""
        self.process.kill()
        self.process.communicate() if self.process.stdout and not self.process.stdout.closed else self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Webcam:
    """A film of one frame. Chromium loops it, reading the file each time, so writing over it changes the view."""

    def __init__(self, path: Path, first: Array, fps: int = 10) -> None:
        height, width = first.shape[:2]
        self.path, self._header = path, f"YUV4MPEG2 W{width} H{height} F{fps}:1 Ip A1:1 C420jpeg\nFRAME\n".encode()
        path.write_bytes(self._header)
        self.show(first)

    def show(self, pixels: Array) -> None:
        planes = cv2.cvtColor(pixels, cv2.COLOR_BGR2YUV_I420).tobytes()
        with self.path.open("r+b") as file:
            file.seek(len(self._header))
            file.write(planes)


def launched(playwright: Playwright, webcam: Webcam) -> Browser:
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--disable-gpu", "--disable-quic"]
    flags.append(f"--use-file-for-fake-video-capture={webcam.path}")
    return playwright.chromium.launch(executable_path=chromium_path(), args=flags)
