"""One more process, for work that is mostly Python's. Two threads would pass its lock to and fro."""

from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from referee.runtime import cores
from referee.runtime.shared_memory import Parcel, SharedMemory
from referee.runtime.workers import Pool, result_of

Result = TypeVar("Result")

_memory: SharedMemory  # in the second process


def _keep(memory: SharedMemory) -> None:
    global _memory
    _memory = memory


def _get_ready(module: str) -> None:
    import_module(module).get_ready()


def _run(parcel: Parcel) -> Any:
    work, *given = _memory.unpacked(parcel)
    return work(*given)


class SecondProcess(Pool):
    """Takes half of the cores."""

    def __init__(self, module: str, wanted: bool = True) -> None:
        """It imports `module` and calls its `get_ready`, while this process is still importing its own."""
        threads = cores.usable_cores() // 2
        super().__init__(1, threads)
        if wanted and threads:
            with suppress(OSError):  # some sandboxes allow no other process
                self._memory = SharedMemory()
                self._at_start = partial(_keep, self._memory)
                self._submit(_get_ready, module)

    def sharing_cores(self) -> AbstractContextManager[None]:
        return cores.opencv_held_to(cores.threads() - cores.threads() // 2) if self._processes else nullcontext()

    def run(self, work: Callable[..., Result], *given: Any) -> Result:
        """The result: from the second process, or from this one if there is none or it has died."""
        if self._processes:
            try:
                result: Result = result_of(self._submit(_run, self._memory.packed((work, *given))))
                return result
            except BrokenProcessPool:
                self.stop()
        return work(*given)
