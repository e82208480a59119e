"""Progress on standard error: a bar on a terminal; in a log, a line now and then."""

import sys
from typing import Any, Self

import typer

LINES_PER_TASK, FEWEST_BETWEEN_LINES = 10, 5


class Progress:
    """Call it with what is being done, how much of that is done, and how much there is (0 if not known)."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._doing, self._said = "", 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        """Before anything else is printed. The next call brings the bar back."""
        if self._bar:
            self._bar.stop()

    def __call__(self, doing: str, done: float, total: float) -> None:
        is_new, self._doing = doing != self._doing, doing
        if sys.stderr.isatty():
            return self._draw(done, total, is_new)
        self._said = 0 if is_new else self._said
        step = max(FEWEST_BETWEEN_LINES, total / LINES_PER_TASK)
        if total > 2 and (done >= self._said + step or done == total != self._said):
            self._said = done
            typer.echo(f"{doing}: {done:.0f} of {total:.0f}", err=True)
        return None

    def _draw(self, done: float, total: float, is_new: bool) -> None:
        from rich import progress
        from rich.console import Console

        if self._bar is None:
            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=4,
                redirect_stdout=False,
            )
            self._bar.add_task("")
        (task,) = self._bar.task_ids
        if is_new:
            self._bar.reset(task)
        self._bar.update(task, description=self._doing, completed=done, total=total or None)
        self._bar.start()
