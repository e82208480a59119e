"""`pack`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from referee.cli.correct import the_game
from referee.cli.score import Games, KeepOrder
from referee.cli.table import Table, at_a_table
from referee.model.errors import BadRequest


@at_a_table
def pack(
    table: Table,
    paths: Games,
    out: Annotated[Path, Option(metavar="ZIP", help="The file to write.")] = Path("referee-game.zip"),
    game: Annotated[str | None, Option(metavar="NAME", help="Which game, if there are several.")] = None,
    keep_order: KeepOrder = False,
) -> None:
    """Make a zip of a game, for a bug report.

    It holds the sheet and the corrections. It holds no names, and nothing about where the photos were taken.
    """
    from referee.batch.packing import packed
    from referee.batch.scoring import Request, corrections_of, record_of
    from referee.io.store import write_atomically
    from referee.reading.frames import on_these_frames
    from referee.report.account import counted

    if out.exists():
        raise BadRequest(f"{out} already exists. Name another file with --out.")
    request = Request(table.hints, table.given_rules, keep_order, use_cache=True)
    found = the_game(paths, game, request)
    corrections = on_these_frames(corrections_of(found), found.match.readings)
    write_atomically(out, packed(found.match, record_of(found, request).house_rules, corrections))
    typer.echo(f"Wrote {out}, with {counted(len(corrections), 'correction')}.")
    typer.echo("Each photo shows only the sheet and 10 mm round it, with whatever is written or lying there.")
