"""The house rules, as the page offers them."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from referee.io.rules_file import RULES, given_rules, rules_with
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules

PRESETS = {
    "Standard": ("The rules as in How to play.", HouseRules()),
    "Relaxed": ("For young players. Of the fouls, only long dashes are called.", HouseRules(fouls="long_dashes")),
    "Quick": ("Any touch destroys, so there is no smoke.", HouseRules(any_touch_destroys=True)),
    "Strict": (
        "Dashes of a quarter inch at most, a shot in every turn, and a second graze destroys.",
        HouseRules(max_dash_mm=6.35, firing_optional=False, second_graze_destroys=True),
    ),
}


class Preset(Struct, frozen=True):
    name: str
    text: str
    values: dict[str, str | bool]


class Field(Struct, frozen=True):
    name: str
    meaning: str
    choices: Sequence[str]


class Form(Struct, frozen=True):
    presets: list[Preset]
    fields: list[Field]
    values: dict[str, str | bool]


def preset_of(rules: HouseRules) -> str:
    return next((name for name, (_, preset) in PRESETS.items() if preset == rules), "Your own")


def _typed(rules: HouseRules) -> dict[str, str | bool]:
    """Each rule as its field in the form holds it."""
    typed: dict[str, str | bool] = {}
    for rule in RULES:
        value = getattr(rules, rule.field)
        text = ", ".join(value) if value and isinstance(value, tuple) else rule.written(value).strip('"')
        typed[rule.field] = value if rule.kind is bool else text
    return typed


def form_of(rules: HouseRules) -> Form:
    presets = [Preset(name, text, _typed(preset)) for name, (text, preset) in PRESETS.items()]
    return Form(presets, [Field(rule.field, rule.meaning, rule.choices) for rule in RULES], _typed(rules))


def rules_from(form: Mapping[str, str | bool]) -> HouseRules:
    """A rule that the form leaves out or blank is the usual one."""
    given = {rule.field: form[rule.field] for rule in RULES if form.get(rule.field, "") != ""}
    try:
        return rules_with(given_rules(None, given))
    except BadRequest as error:  # it names flags and keys, which the form does not show
        labels = {name: f"“{rule.meaning.rstrip('.')}”" for rule in RULES for name in (rule.flag, rule.key)}
        named = re.sub(r"^--[a-z-]+|\b[a-z]+_[a-z_]+", lambda found: labels.get(found[0], found[0]), str(error))
        raise BadRequest(named) from None
