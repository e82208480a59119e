"""`grid play` and `grid check`."""

import typer

app = typer.Typer(no_args_is_help=True, help="TANK! 3.x, the grid edition.")
