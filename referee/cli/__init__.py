"""The `referee` command. Each command imports what it needs when it runs, so that help is instant."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from referee.cli.options import Browser, Port
from referee.io import cache_folder
from referee.model.errors import BadRequest
from referee.model.version import VERSION
from referee.runtime import onnx_runtime
from referee.runtime.cores import tune_for_reading

MODULE_OF_COMMAND = {  # the most wanted first, as in the help
    "live": "live",
    "desk": "live",
    "score": "score",
    "judge": "tanks",
    "grid": "grid",
    "correct": "correct",
    "rules": "rules",
    "calibrate": "calibrate",
    "scan": "tanks",
    "pack": "pack",
    "schema": "schema",
}
ALWAYS_READ_PHOTOS = (None, "score", "correct", "pack", "judge", "scan", "live", "desk")


class _InOrder(TyperGroup):
    """Typer would list the commands that have commands of their own last."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for name in MODULE_OF_COMMAND if name in self.commands]


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"referee {VERSION}")
        raise typer.Exit


def _referee(
    context: typer.Context,
    port: Port = None,
    browser: Browser = True,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Referees Tanks, the pen-flick game, from photos of the paper.

    Type `referee` alone to open the home page in your browser, with Play, Club and TANK!
    """
    cache_folder.prune()
    if onnx_runtime.ON_WINDOWS and context.invoked_subcommand in ALWAYS_READ_PHOTOS:
        onnx_runtime.imported()  # or the page would open, and every photo fail
    if context.invoked_subcommand is None:
        from referee.web.home.serve import serve_home

        serve_home(port, browser)
    elif port is not None or not browser:
        raise BadRequest(f"Put the options after the command: referee {context.invoked_subcommand} ...")


def app_for(word: str = "") -> typer.Typer:
    """With that command alone, if it is one: making all their options takes a tenth of a second."""
    app = typer.Typer(cls=_InOrder, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_referee)
    for name in [word] if word in MODULE_OF_COMMAND else MODULE_OF_COMMAND:
        module = import_module(f"referee.cli.{MODULE_OF_COMMAND[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    tune_for_reading()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # a file name that the terminal cannot show is no reason to stop
    try:
        app_for(*sys.argv[1:2])()
    except BadRequest as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:  # the output went to a full disk, say
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try the rest again as it leaves
        with suppress(OSError):
            typer.echo(f"Error: {error.filename or 'the output cannot be written'}: {error.strerror}.", err=True)
        sys.exit(1)
