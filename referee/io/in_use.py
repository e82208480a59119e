"""A folder while a referee works in it: no other referee does, and it stays where it was."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from referee.io import store
from referee.io.folders import is_hidden
from referee.model.errors import BadRequest

LOCK = ".referee-lock"


class Place:
    """Where a folder was when it was opened. Another folder that takes its name is not it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._found = folder, folder.stat()

    @property
    def problem(self) -> str | None:
        with suppress(OSError):
            if os.path.samestat(self._folder.stat(), self._found):
                return None
        return (
            f"The folder {self._folder} has been renamed, moved or deleted."
            " Put it back, or start the referee again where the games are now."
        )

    def check(self) -> None:
        if problem := self.problem:
            raise BadRequest(problem)


def folders_under(top: Path) -> set[Path]:
    """Each by its true path, `top` too. Hidden ones are not searched."""
    found = set[Path]()
    for path, inner, _ in os.walk(top, followlinks=True):
        if (folder := Path(path).resolve()) in found or (is_hidden(folder.name) and found):
            inner.clear()  # links may lead in a circle
        found.add(folder)
    return found


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system drops the lock with the process, however that ends."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / LOCK, blocking=False, thread_local=False))
        except Timeout:
            raise BadRequest(f"{folder}: another referee is using it. Stop that, or name another.") from None
        except OSError as error:
            raise BadRequest(f"{folder}: games cannot be kept here: {error.strerror}.") from None
        yield


@contextmanager
def sole_use_of(home: Path, inner: Iterable[Path]) -> Iterator[None]:
    """Refused while another referee has `home`, one of its `inner` folders, or a folder that holds any of those."""
    store.make_folder(home)
    used = {home := home.resolve(), *inner}
    own = {home} | {linked for linked in used if not linked.is_relative_to(home) and _holds(linked, store.LIVE)}
    with ExitStack() as held:
        for folder in own:
            held.enter_context(_locked(folder))
        for folder in {near for one in used for near in (one, *one.parents)} - own:
            if _holds(folder, LOCK):
                with _locked(folder):
                    pass
        for folder in used:
            store.remove_partials(folder)
        yield


def _holds(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)  # which never raises
