"""`score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Debug, Json, Out, check_exist
from referee.cli.table import Table, at_a_table


@at_a_table
def score(
    table: Table,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="A folder of photos, or the photos in order.")],
    close_up: Annotated[
        list[Path] | None, Option(metavar="PHOTO", help="A close-up of an unsure call. Repeatable.")
    ] = None,
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Tell the story of a game, from a photo of the map and one after each turn."""
    from referee.api import photos_of
    from referee.cli.running import Run
    from referee.report.account import story
    from referee.sequence.video import is_video, read_video

    check_exist(paths, files_only=len(paths) > 1)
    check_exist(close_up or [], files_only=True)
    name, photos = photos_of(paths[0] if len(paths) == 1 else paths)
    run = Run(table, out, debug, name)
    if len(paths) == 1 and is_video(paths[0]):
        read_video(paths[0], run.match)
    else:
        run.read(photos)
    for path in close_up or []:
        run.match.add(path, close_up=True)
    record = run.match.record(table.house_rules)
    run.report(record, story(record), as_json)
