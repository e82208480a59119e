"""How many cores there are to use, and the settings under which a process makes the most of its own."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_SIDE_BY_SIDE = 4  # each holds what a network makes of a region
BYTES_PER_WORKER = 800 * 2**20
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -2, -3, -8  # glibc's allocator's settings


_threads: int | None = None


def usable_cores() -> int:
    """Fewer, if the memory would not go round."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().total // BYTES_PER_WORKER))


def threads() -> int:
    """How many threads one piece of work may use. OpenCV alone will not do: on macOS it always says every core."""
    import cv2

    return _threads or max(1, cv2.getNumThreads())


def use_threads(count: int) -> None:
    import cv2

    global _threads
    _threads = count
    cv2.setNumThreads(count if count > 1 else 0)  # on macOS only 0, which means no threads, is obeyed


@contextmanager
def opencv_held_to(count: int) -> Iterator[None]:
    """OpenCV's threads wait for each other, so they lose time on a core that another process has."""
    import cv2

    before = threads()
    use_threads(before)
    cv2.setNumThreads(count if count > 1 else 0)
    try:
        yield
    finally:
        use_threads(before)


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results, in order. For work that lets go of Python's lock."""
    if (count := min(threads(), len(items), MOST_SIDE_BY_SIDE)) < 2:
        return [*map(work, items)]
    with ThreadPoolExecutor(count) as helpers:
        return [*helpers.map(work, items)]


def tune_for_reading() -> None:
    """For a process that is the referee's own, before it imports numpy."""
    # The matrices are small, and idle BLAS threads spin on the cores that OpenCV needs.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    sys.setswitchinterval(0.0005)  # threads hand Python's lock back and forth between short calls
    # Nearly all objects are made by imports and live to the end, so looking through them for garbage is time lost.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    keep_freed_memory()


def keep_freed_memory() -> None:
    """Each picture needs the memory that the last one freed. Handed back, every page of it would be faulted in anew."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for setting, size in ((M_MMAP_THRESHOLD, 2**25), (M_TRIM_THRESHOLD, 2**28), (M_TOP_PAD, 2**26)):
                mallopt(setting, size)
            mallopt(M_ARENA_MAX, 1)  # so that one thread can use what another freed
