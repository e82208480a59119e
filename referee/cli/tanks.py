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
        list[Path],
        Argument(
            metavar="PHOTO [PHOTO]",
            help="One photo; or one from before the turn and one after; or the whole sheet and then a close-up.",
        ),
    ],
    shot: Annotated[int | None, Option(metavar="N", help="In one photo, rule only on shot N.")] = None,
    at: Annotated[
        str | None, Option(metavar="X,Y", help="In one photo, rule only on the stroke through this pixel.")
    ] = None,
    close_up: Annotated[
        list[Path] | None, Option(metavar="PHOTO", help="A close-up of the spot. You may give several.")
    ] = None,
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Settle one shot, from one photo or two."""
    from referee.api import check_pick, is_a_dispute, judged
    from referee.cli.running import Run
    from referee.report.account import dispute_lines, story

    if len(photos) > 2:
        raise BadRequest("`judge` takes one photo or two. Use `referee score` for a whole game.")
    check_exist([*photos, *(close_up or [])], files_only=True)
    pixel = next(iter(pixels_from(at, 1, "--at") or []), None)
    check_pick(shot, pixel)
    run = Run(table, out, debug)
    run.read(photos)
    for near in close_up or []:
        run.match.add(near, close_up=True)
    record, lone = judged(run.match, table.house_rules, shot, pixel), is_a_dispute(run.match)
    if lone and record.shots and out is None and not as_json:
        run.out = Path(tempfile.mkdtemp(prefix="referee-"))  # the numbers mean nothing without their picture
    lines = dispute_lines(record) if lone else story(record, with_result=record.outcome is not None)
    run.report(record, lines, as_json, lone, cards=out is not None or len(record.turns) == 1)


@at_a_table
def scan(
    table: Table,
    photo: Annotated[Path, Argument(metavar="PHOTO")],
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """List the tanks and rocks seen in a photo."""
    from referee.cli.running import Run
    from referee.report.account import story, tank_list

    check_exist([photo], files_only=True)
    run = Run(table, out, debug)
    run.match.add(photo, lenient=True)
    record = run.match.record(table.house_rules)
    run.report(record, [*story(record, with_result=False), *tank_list(record)], as_json)
