"""Measuring in a second process, while this one lays the next photo.

As threads, the two pass Python's lock back and forth thousands of times a game, and each takes half as long again.
This module imports little, so that the process can start while the command is still importing.
"""

import contextlib
import mmap
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from referee.runtime.cores import tune_for_reading, usable_cores

if TYPE_CHECKING:
    from referee.vision.measuring import Before, Measured, Now

LARGEST_PIPED_BYTES = 50_000  # larger arrays go through a file that both processes have open
ALIGNMENT_BYTES = 64


class Aside:
    """A `Measure`. If there is no second process, or anything goes wrong with it, it measures in this one."""

    def __init__(self, wanted: bool = True) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._held = contextlib.ExitStack()
        if wanted and os.name == "posix" and usable_cores() > 1:
            with contextlib.suppress(OSError):
                self._start()

    def _start(self) -> None:
        self._pictures = self._held.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        number, home = self._pictures.fileno(), str(Path(__file__).parents[2])
        program = f"import sys; sys.path.append({home!a}); from {__name__} import serve; serve({number})"
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[number],
            start_new_session=True,  # out of Ctrl-C's reach; it ends when its input does
        )
        self._process = self._held.enter_context(process)
        self._held.callback(process.kill)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextlib.contextmanager
    def sharing_cores(self) -> Iterator[None]:
        """OpenCV's threads wait for each other, so they lose time on a core that the second process has."""
        import cv2

        threads = cv2.getNumThreads()
        cv2.setNumThreads(threads - threads // 2 if self._process else threads)
        try:
            yield
        finally:
            cv2.setNumThreads(threads)

    def close(self) -> None:
        self._process = None
        with contextlib.suppress(OSError):
            self._held.close()

    def __call__(self, now: "Now", before: "Before | None") -> "Measured":
        from referee.vision.measuring import measured

        if self._process and self._process.stdin and self._process.stdout:
            try:
                pickle.dump(_packed((now, before), self._pictures), self._process.stdin)
                self._process.stdin.flush()
                answer: Measured = pickle.load(self._process.stdout)
                return answer
            except (OSError, EOFError, pickle.UnpicklingError):  # a fault in the measuring itself shows again below
                self.close()
        return measured(now, before)


def _packed(question: object, pictures: IO[bytes]) -> tuple[bytes, list[slice]]:
    spans = list[slice]()

    def is_piped(buffer: pickle.PickleBuffer) -> bool:
        if (content := buffer.raw()).nbytes <= LARGEST_PIPED_BYTES:
            return True
        end = spans[-1].stop if spans else 0
        start = pictures.seek(end + -end % ALIGNMENT_BYTES)
        if pictures.write(content) < content.nbytes:
            raise OSError("The disk is full.")
        spans.append(slice(start, start + content.nbytes))
        return False

    return pickle.dumps(question, 5, buffer_callback=is_piped), spans


def serve(pictures: int) -> None:
    """The second process."""
    tune_for_reading()
    import cv2

    from referee.runtime import networks
    from referee.vision.measuring import measured

    cv2.setNumThreads(usable_cores() // 2)
    networks.load("gauge", cv2.getNumThreads())
    shared = memoryview(b"")
    while True:
        try:
            question, spans = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        if spans and spans[-1].stop > len(shared):
            shared = memoryview(mmap.mmap(pictures, 0, access=mmap.ACCESS_READ))
        pickle.dump(measured(*pickle.loads(question, buffers=[shared[span] for span in spans])), sys.stdout.buffer)
        sys.stdout.buffer.flush()
