"""Runs one function over many things on every core. It outlives a worker that dies, and stops at once when told."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Self, TypeVar

import cv2

from referee.runtime.cores import tune_for_reading, usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")
AHEAD_PER_WORKER = 4  # results wait their turn, so this bounds the memory that one slow game can cost
MOST_WORKERS = 61  # on Windows


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    tune_for_reading()
    cv2.setNumThreads(1)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker started meanwhile inherits this, so Ctrl-C during its imports prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Workers:
    """No process is started until there is work for one; with a count of 1, none is."""

    def __init__(self, count: int | None = None) -> None:
        self.count = min(count or usable_cores(), MOST_WORKERS)
        self._pool: ProcessPoolExecutor | None = None
        self._others = set(multiprocessing.active_children())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._pool:
            for process in set(multiprocessing.active_children()) - self._others:
                process.terminate()
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _submit(self, work: Callable[[Item], Result], item: Item) -> Future[Result]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(self.count, multiprocessing.get_context("spawn"), _start_worker)
        try:
            with _ctrl_c_held():
                return self._pool.submit(work, item)
        except BrokenProcessPool as error:
            future: Future[Result] = Future()
            future.set_exception(error)
            return future

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], if_killed: Callable[[Item], Result]
    ) -> Iterator[Result]:
        """In order. An item that kills its worker even when it runs alone gets `if_killed` instead."""
        if self.count == 1:
            yield from map(work, items)
            return
        waiting, running = deque(items), deque[tuple[Item, Future[Result]]]()
        while waiting or running:
            while waiting and len(running) < AHEAD_PER_WORKER * self.count:
                running.append((waiting[0], self._submit(work, waiting.popleft())))
            item, future = running.popleft()
            try:
                result = future.result()
            except BrokenProcessPool:
                self._stop()
                waiting.extendleft(other for other, _ in reversed(running))
                running.clear()
                try:
                    result = self._submit(work, item).result()
                except BrokenProcessPool:
                    self._stop()
                    result = if_killed(item)
            yield result
