"""`score`, `judge` and `scan`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Corners, Debug, Json, Out, Paper, check_exist, pixels_from
from referee.errors import BadRequest


def score(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="A folder of photos, or the photos in order.")],
    close_up: Annotated[
        list[Path] | None, Option(metavar="PHOTO", help="A close-up of an unsure call. Repeatable.")
    ] = None,
    paper: Paper = None,
    corners: Corners = None,
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Tell the story of a game, from a photo of the map and one after each turn."""
    from referee.api import photos_of
    from referee.cli.running import Run
    from referee.report.account import story

    check_exist(paths, files_only=len(paths) > 1)
    check_exist(close_up or [], files_only=True)
    name, photos = photos_of(paths[0] if len(paths) == 1 else paths)
    run = Run(paper, corners, out, debug, name)
    run.read(photos)
    for path in close_up or []:
        run.match.add(path, close_up=True)
    record = run.match.record()
    run.report(record, story(record), as_json)


def judge(
    photos: Annotated[
        list[Path], Argument(metavar="[BEFORE] PHOTO", help="One photo, or one from before the turn and one after.")
    ],
    shot: Annotated[int | None, Option(metavar="N", help="In one photo, rule only on shot N.")] = None,
    at: Annotated[
        str | None, Option(metavar="X,Y", help="In one photo, rule only on the stroke through this pixel.")
    ] = None,
    paper: Paper = None,
    corners: Corners = None,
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
    run = Run(paper, corners, out, debug)
    run.read(photos)
    record = judged(run.match, None, shot, pixel)
    if lone and record.shots and out is None and not as_json:
        run.out = Path(tempfile.mkdtemp(prefix="referee-"))  # the numbers mean nothing without their picture
    lines = [*story(record, lone=lone, with_result=record.outcome is not None)]
    if lone and record.all_read and shot is None and pixel is None:
        lines.append(
            "Pick the latest shot with --shot N for a firmer call." if record.shots else "No shot can be traced."
        )
    run.report(record, lines, as_json, lone)


def scan(
    photo: Annotated[Path, Argument(metavar="PHOTO")],
    paper: Paper = None,
    corners: Corners = None,
    as_json: Json = False,
    out: Out = None,
    debug: Debug = False,
) -> None:
    """Show how one photo is read: the page, the rocks and the tanks."""
    from referee.cli.running import Run
    from referee.report.account import story, tank_list

    check_exist([photo], files_only=True)
    run = Run(paper, corners, out, debug)
    run.match.add(photo, lenient=True)
    record = run.match.record()
    run.report(record, [*story(record, with_result=False), *tank_list(record)], as_json)
