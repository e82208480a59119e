"""`judge` and `scan`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Debug, Json, Out, check_exist, pixels_from
from referee.cli.table import Table, at_a_table
from referee.model.errors import BadRequest


@at_a_table
def judge(
    table: Table,
    photos: Annotated[
        list[Path], Argument(metavar="[BEFORE] PHOTO", help="One photo, or one from before the turn and one after.")
    ],
    shot: Annotated[int | None, Option(metavar="N", help="In one photo, rule only on shot N.")] = None,
    at: Annotated[
        str | None, Option(metavar="X,Y", help="In one photo, rule only on the stroke through this pixel.")
    ] = None,
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Rule on one turn, or settle a dispute from a single photo."""
    from referee.api import check_pick, judged
    from referee.cli.running import Run
    from referee.report.account import story

    if len(photos) > 2:
        raise BadRequest("`judge` takes one photo or two. Use `referee score` for a whole game.")
    check_exist(photos, files_only=True)
    pixel, lone = next(iter(pixels_from(at, 1, "--at") or []), None), len(photos) == 1
    check_pick(len(photos), shot, pixel)
    run = Run(table, out, debug)
    run.read(photos)
    record = judged(run.match, table.house_rules, shot, pixel)
    if lone and record.shots and out is None and not as_json:
        run.out = Path(tempfile.mkdtemp(prefix="referee-"))  # the numbers mean nothing without their picture
    lines = [*story(record, lone=lone, with_result=record.outcome is not None)]
    if lone and record.all_read and shot is None and pixel is None:
        lines.append(
            "Pick the latest shot with --shot N for a firmer call." if record.shots else "No shot can be traced."
        )
    run.report(record, lines, as_json, lone)


@at_a_table
def scan(
    table: Table,
    photo: Annotated[Path, Argument(metavar="PHOTO")],
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Show how one photo is read: the page, the rocks and the tanks."""
    from referee.cli.running import Run
    from referee.report.account import story, tank_list

    check_exist([photo], files_only=True)
    run = Run(table, out, debug)
    run.match.add(photo, lenient=True)
    record = run.match.record(table.house_rules)
    run.report(record, [*story(record, with_result=False), *tank_list(record)], as_json)
