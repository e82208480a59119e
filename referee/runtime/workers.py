"""Work in other processes. It outlives a worker that dies, stops at once when told, and never outlives its parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

from referee.runtime import cores

Item = TypeVar("Item")
Result = TypeVar("Result")
AHEAD_PER_WORKER = 4  # results wait their turn, so this bounds the memory that one slow game can cost
MOST_WORKERS = 61  # on Windows
WAKE_S = 0.2  # on Windows, Ctrl-C does not break a wait that has no limit


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker(threads: int, at_start: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    cores.tune_for_reading()
    cores.use_threads(threads)
    if at_start:
        at_start()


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


def result_of(future: Future[Result]) -> Result:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(WAKE_S)
    return future.result()


class Pool:
    """No process is started until there is work for one."""

    def __init__(self, count: int, threads_each: int) -> None:
        self.count, self._threads_each = count, threads_each
        self._at_start: Callable[[], None] | None = None  # called in each process
        self._pool: ProcessPoolExecutor | None = None
        self._processes = set[multiprocessing.process.BaseProcess]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        while self._processes:
            self._processes.pop().terminate()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _submit(self, work: Callable[..., Result], *given: Any) -> Future[Result]:
        spawn, others = multiprocessing.get_context("spawn"), set(multiprocessing.active_children())
        start = self._threads_each, self._at_start
        self._pool = self._pool or ProcessPoolExecutor(self.count, spawn, _start_worker, start)
        try:
            with _ctrl_c_held():
                future = self._pool.submit(work, *given)
                self._processes |= set(multiprocessing.active_children()) - others
        except BrokenProcessPool as error:
            (future := Future()).set_exception(error)
        return future


class Workers(Pool):
    """One function over many things, each on a core of its own. With a count of 1, all is done in this process."""

    def __init__(self, count: int | None = None) -> None:
        super().__init__(min(count or cores.usable_cores(), MOST_WORKERS), threads_each=1)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], if_killed: Callable[[Item], Result]
    ) -> Iterator[Result]:
        """The results, in order. An item that kills its worker even when it runs alone gets `if_killed` instead."""
        if self.count == 1:
            yield from map(work, items)
            return
        waiting, running = deque(items), deque[tuple[Item, Future[Result]]]()
        while waiting or running:
            while waiting and len(running) < AHEAD_PER_WORKER * self.count:
                running.append((waiting[0], self._submit(work, waiting.popleft())))
            item, future = running.popleft()
            try:
                result = result_of(future)
            except BrokenProcessPool:
                self.stop()
                waiting.extendleft(other for other, _ in reversed(running))
                running.clear()
                try:
                    result = result_of(self._submit(work, item))
                except BrokenProcessPool:
                    self.stop()
                    result = if_killed(item)
            yield result
