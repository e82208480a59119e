"""Keeps a Mac or a Windows laptop from falling asleep while nobody touches it. Its screen may still go dark."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

ES_CONTINUOUS, ES_SYSTEM_REQUIRED = 0x80000000, 0x1  # Windows holds these for the thread that set them


@contextmanager
def kept_awake() -> Iterator[None]:
    """Enter and leave it in one thread."""
    with ExitStack() as held:
        if sys.platform == "win32":
            set_state = ctypes.windll.kernel32.SetThreadExecutionState
            set_state(ctypes.c_uint(ES_CONTINUOUS | ES_SYSTEM_REQUIRED))
            held.callback(set_state, ctypes.c_uint(ES_CONTINUOUS))
        elif sys.platform == "darwin":
            with suppress(OSError):  # -w ends it with this process, however that ends
                process = held.enter_context(subprocess.Popen(["/usr/bin/caffeinate", "-i", "-w", str(os.getpid())]))
                held.callback(process.terminate)
        yield
