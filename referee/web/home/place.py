"""Where the home page keeps games, and how a second start finds the first."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from socket import socket

import platformdirs
from filelock import FileLock, Timeout

from referee.io import store
from referee.model.errors import BadRequest
from referee.web.network import listening, port_of
from referee.web.phones import THIS_COMPUTER

FOLDER_VARIABLE = "REFEREE_HOME"
STARTING, RUNNING, PORT = ".starting", ".running", ".port.json"
LONGEST_START_S = 30


class _Port(store.Versioned, frozen=True, kw_only=True):
    port: int = 0


def home_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_documents_path() / "Tanks referee").resolve()


def _is_free(lock: FileLock, held: ExitStack) -> bool:
    try:
        held.enter_context(lock.acquire(blocking=False))
    except Timeout:
        return False
    return True


@contextmanager
def first_start(home: Path, port: int | None) -> Iterator[tuple[socket | None, int]]:
    """A socket and its port; or no socket, and the port of the referee that is already running.

    The system drops the locks with the process, so a crash leaves nothing to clear up.
    """
    store.make_folder(home)
    with ExitStack() as held:
        try:
            with FileLock(home / STARTING, timeout=LONGEST_START_S):  # or a double click could read last week's port
                if _is_free(FileLock(home / RUNNING), held):
                    listener = held.enter_context(listening(THIS_COMPUTER, port))
                    store.write(home / PORT, stored := _Port(port=port_of(listener)))
                else:
                    listener, stored = None, store.read(home / PORT, _Port)
        except Timeout:
            raise BadRequest("Another referee is stuck in starting. Close its window, and try again.") from None
        except OSError as error:
            raise BadRequest(f"{home}: games cannot be kept here: {error.strerror}.") from None
        yield listener, stored.port
