"""What every command does around the reading itself: progress, pictures, output and exit status."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import typer

from referee.cli.options import prepare_out
from referee.cli.progress import Progress
from referee.cli.table import Table
from referee.io.source import PhotoLike
from referee.match import Match
from referee.model.record import Record
from referee.reading.ahead import read_ahead
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.stages import stage_pictures

T = TypeVar("T")


def with_progress(steps: Iterable[T], total: int, doing: str) -> Iterator[T]:
    with Progress() as progress:
        for done, step in enumerate(steps, 1):
            progress(doing, done, total)
            yield step


class Run:
    """One game, from the options to the exit status."""

    def __init__(self, table: Table, out: Path | None, debug: bool, name: str = "") -> None:
        prepare_out(out, debug)
        self.out, self._debug = out, debug
        self.match = Match(table.hints, name=name, stage_viewer=self._write_stages if debug else None)

    def _write_stages(self, flat: Flat, layers: Layers) -> None:
        from referee.report.pictures import write_stages

        assert self.out is not None
        write_stages(self.out, len(self.match.readings), stage_pictures(flat, layers))

    def read(self, photos: Sequence[PhotoLike]) -> None:
        for _ in with_progress(read_ahead(self.match, photos), len(photos), f"Reading {self.match.name or 'photos'}"):
            pass

    def report(
        self, record: Record, lines: Iterable[str], as_json: bool, lone: bool = False, cards: bool = True
    ) -> None:
        for photo in record.photos:
            if photo.problem:
                typer.echo(f"{photo.file}: {photo.problem}", err=True)
        typer.echo(record.to_json().encode() if as_json else "\n".join(lines))
        if self.out is not None:
            from referee.report.pictures import write_pictures

            written = write_pictures(
                record, self.match.sources, self.match.readings, self.out, lone=lone, cards=cards, debug=self._debug
            )
            shown = written if len(written) <= 3 else dict.fromkeys(path.parent for path in written)
            typer.echo("".join(f"Wrote {path}\n" for path in shown), err=True, nl=False)
        if not record.all_read:
            raise typer.Exit(1)
