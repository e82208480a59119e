"""`live` and `desk`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Browser, Port
from referee.cli.table import Table, at_a_table
from referee.model.errors import BadRequest

Address = Annotated[str | None, Option(metavar="IP", help="Which of this computer's addresses phones connect to.")]


@at_a_table
def live(
    table: Table,
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where games are kept. The latest one there is resumed.")
    ] = Path("referee-games"),
    camera: Annotated[
        str | None, Option(metavar="INDEX|URL|FILE", help="Use this camera instead of the browser's.")
    ] = None,
    lan: Annotated[bool, Option("--lan", help="Start with phones switched on, and print their QR code.")] = False,
    address: Address = None,
    port: Port = None,
    new: Annotated[bool, Option("--new", help="Start a new game instead of resuming.")] = False,
    browser: Browser = True,
) -> None:
    """Referee a game in the browser, by webcam or phone."""
    from referee.web.serve import Options, serve

    serve(folder, table.hints, table.given_rules, Options(camera, lan, address, port, new, browser))


@at_a_table
def desk(
    table: Table,
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where the games are, and where new ones are kept.")
    ] = Path("referee-desk"),
    lan: Annotated[bool, Option("--lan", help="Start with phones switched on.")] = False,
    address: Address = None,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Run a class or a club in the browser.

    Pair the rounds, bring games in, check them, and show the standings.
    """
    if table.corners or table.profile:
        raise BadRequest(f"{'--corners' if table.corners else '--profile'} is for one camera, and a desk has many.")
    from referee.web.desk.serve import serve_desk
    from referee.web.serve import Options

    serve_desk(folder, table.hints.paper_mm, table.given_rules, Options(None, lan, address, port, False, browser))
