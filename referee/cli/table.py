"""The options that describe the table and its house rules, which every command for Tanks takes."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from referee.cli.options import Corners, Paper, pixels_from
from referee.io.rules_file import AUTO, RULES, Rule, given_rules, rules_with
from referee.model.house_rules import HouseRules

if TYPE_CHECKING:
    from referee.model.lens import Lens
    from referee.vision.framing import Hints

ProfileName = Annotated[
    str | None, Option("--profile", metavar="NAME", help="The camera's lens profile, from `referee calibrate lens`.")
]
RulesFile = Annotated[
    Path | None,
    Option("--rules", metavar="FILE", help="A file of house rules. See `referee rules --help`."),
]


@dataclass(frozen=True)
class Table:
    paper: str | None = None
    corners: str | None = None
    profile: str | None = None
    given_rules: Mapping[str, Any] = field(default_factory=dict)  # by field of HouseRules

    @functools.cached_property
    def hints(self) -> "Hints":
        """Made when first wanted, as it takes the import of OpenCV."""
        from referee.api import hints_from

        hints = hints_from(self.paper, pixels_from(self.corners, 4, "--corners"))
        return replace(hints, lens=lens_called(self.profile))

    @property
    def house_rules(self) -> HouseRules | None:
        """None if the user gave none."""
        return self.rules_over(None)

    def as_options(self) -> list[str]:
        """The same table as words for another command. A profile's file goes by its name alone."""
        named = {
            "--paper": self.paper,
            "--corners": self.corners,
            "--profile": self.profile and Path(self.profile).name,
        }
        words = [f"{flag}={value}" for flag, value in named.items() if value]
        for rule in (rule for rule in RULES if rule.field in self.given_rules):
            value = self.given_rules[rule.field]
            text = ",".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
            switch = rule.flag if value else f"--no-{rule.flag[2:]}"
            words.append(switch if rule.kind is bool else f"{rule.flag}={text or AUTO}")
        return words

    def rules_over(self, kept: HouseRules | None) -> HouseRules | None:
        """The rules that a game has kept, but for those that the user has now given."""
        return rules_with(self.given_rules, kept) if self.given_rules else kept


def lens_called(profile: str | None) -> "Lens | None":
    if profile is None:
        return None
    from referee.io.profiles import load

    return load(profile).lens


def _flag(rule: Rule, hidden: bool) -> inspect.Parameter:
    meaning = f"{rule.meaning} Default: {rule.written(rule.default).strip(chr(34))}."
    kind: Any = bool | None if rule.kind is bool else str | None
    if rule.kind is bool:
        option = Option(f"{rule.flag}/--no-{rule.flag[2:]}", help=meaning, hidden=hidden)
    else:
        metavar = "|".join(rule.choices) or {float: "LENGTH", int: "N"}.get(rule.kind, "SIDE,...")
        option = Option(rule.flag, metavar=metavar, help=meaning, hidden=hidden)
    return inspect.Parameter(
        rule.field, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _with_options(
    command: Callable[..., None], name: str, make: Callable[..., Any], hidden: bool
) -> Callable[..., None]:
    """Replaces the command's parameter `name` with the options of `make`, and a flag for each house rule."""
    shared = [p for p in inspect.signature(make).parameters.values() if p.kind is not p.VAR_KEYWORD]
    shared += [_flag(rule, hidden) for rule in RULES]
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name]

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        made = make(**{parameter.name: given.pop(parameter.name) for parameter in shared})
        command(**{name: made}, **given)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared)]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options


def _house_rules(rules_file: RulesFile = None, **flags: Any) -> HouseRules:
    return rules_with(given_rules(rules_file, flags))


def _table(
    paper: Paper = None,
    corners: Corners = None,
    profile: ProfileName = None,
    rules_file: RulesFile = None,
    **flags: Any,
) -> Table:
    rules_with(given := given_rules(rules_file, flags))  # so that rules at odds stop the command before its work
    return Table(paper, corners, profile, given)


def at_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's `table` parameter with the options that make one."""
    return _with_options(command, "table", _table, hidden=True)


def with_house_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's `house_rules` parameter with their flags, which its help then lists."""
    return _with_options(command, "house_rules", _house_rules, hidden=False)
