"""The options that describe the table and its house rules, which every command for Tanks takes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from referee.cli.options import Corners, Paper, pixels_from

if TYPE_CHECKING:
    from referee.house_rules import HouseRules
    from referee.seeing.framing import Hints


@dataclass(frozen=True)
class Table:
    hints: "Hints"
    house_rules: "HouseRules | None" = None  # None if the user gave none


def _table(paper: Paper = None, corners: Corners = None) -> Table:
    from referee.api import hints_from

    return Table(hints_from(paper, pixels_from(corners, 4, "--corners")))


def at_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's `table` parameter with the options that make one."""
    shared = inspect.signature(_table).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "table"]

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        command(table=_table(**{name: given.pop(name) for name in shared}), **given)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
