"""`score`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Debug, Json, check_exist, prepare_out
from referee.cli.table import Table, at_a_table

Games = Annotated[
    list[Path], Argument(metavar="PATH...", help="Folders, photos, PDFs, zips or videos: one game, or many.")
]
CloseUps = Annotated[
    list[Path] | None, Option(metavar="PHOTO", help="A close-up of an unsure call. You may give several.")
]
KeepOrder = Annotated[
    bool, Option("--keep-order", help="Take each folder as one game, in the order of its files' names.")
]


class CsvStyle(StrEnum):
    comma = "comma"
    semicolon = "semicolon"


@at_a_table
def score(
    table: Table,
    paths: Games,
    as_json: Json = False,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Write reports, evidence cards and tables here.")] = None,
    names: Annotated[
        Path | None, Option(metavar="CSV", help="The players' names. Default: players.csv under --out.")
    ] = None,
    names_encoding: Annotated[
        str | None, Option(metavar="NAME", help="That file's encoding, such as cp1250, if it is not Unicode.")
    ] = None,
    csv: Annotated[
        CsvStyle | None, Option(help="The tables' separator. Default: as in the names file, or as Excel expects here.")
    ] = None,
    close_up: CloseUps = None,
    keep_order: KeepOrder = False,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="How many games to read at a time.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Read every photo again, even if it was read before.")] = False,
    debug: Debug = False,
) -> None:
    """Score games from their photos.

    Give a photo of the map and one from after each turn, or a photo of the finished sheet, or a folder of many games.
    """
    from referee.runtime.second_process import SecondProcess

    with SecondProcess("referee.vision.measuring", wanted=jobs != 1) as second:
        from referee.batch.identity import Identities
        from referee.batch.run import Job
        from referee.batch.scoring import Request
        from referee.cli.progress import Progress
        from referee.cli.scoring import Scoring, names_from
        from referee.io.desk_file import desks_in
        from referee.io.piles import NoPhotos
        from referee.reading.joining import games_in

        needs_pictures = bool(close_up) or debug  # the cache holds only shapes
        request = Request(table.hints, table.given_rules, keep_order, use_cache=not needs_pictures, refresh=fresh)
        check_exist(close_up or [], files_only=True)
        try:
            with Progress() as progress:
                piles = games_in(paths, table.hints, progress, jobs)
        except NoPhotos:
            if not any(desk.rounds for desk in desks_in(paths)):  # a club's results need no photo
                raise
            piles = []
        prepare_out(out, debug)
        job = Job(
            request,
            names_from(names, out, names_encoding),
            out,
            paths,
            [*table.as_options(), *["--keep-order"] * keep_order],
            Identities.under(out, piles),
        )
        delimiter = {CsvStyle.comma: ",", CsvStyle.semicolon: ";", None: None}[csv]
        Scoring(job, as_json, delimiter, jobs).run(piles, close_up or [], debug, second)
