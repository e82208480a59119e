"""On Windows a file cannot be moved or replaced while it is open, and virus scanners and sync programs open each."""

from pathlib import Path
from time import sleep

RETRIES, PAUSE_S = 20, 0.1


def replace_patiently(source: Path, target: Path) -> None:
    """`source.replace(target)`, tried for about two seconds."""
    for _ in range(RETRIES):
        try:
            source.replace(target)
        except PermissionError:  # both "access is denied" and "being used by another process"
            sleep(PAUSE_S)
        else:
            return
    source.replace(target)
