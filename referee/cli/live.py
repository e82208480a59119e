"""`live`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.table import Table, at_a_table


@at_a_table
def live(
    table: Table,
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where games are kept. The latest one there is resumed.")
    ] = Path("referee-games"),
    camera: Annotated[
        str | None, Option(metavar="INDEX|URL|FILE", help="Read this camera through OpenCV, not the browser's.")
    ] = None,
    lan: Annotated[bool, Option("--lan", help="Start with phones switched on, and print their QR code.")] = False,
    address: Annotated[
        str | None, Option(metavar="IP", help="Which of this computer's addresses the phones' QR code gives.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65534, help="8765 if it is free. For phones, HTTPS takes the next.")
    ] = None,
    new: Annotated[bool, Option("--new", help="Start a new game instead of resuming.")] = False,
    browser: Annotated[bool, Option("--open/--no-open", help="Open the page in the browser.")] = True,
) -> None:
    """Referee at the table, by webcam or phone, in the browser."""
    from referee.web.serve import Options, serve

    serve(folder, table.hints, table.given_rules, Options(camera, lan, address, port, new, browser))
