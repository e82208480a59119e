"""House rules from a TOML file and from flags, and back into a file. A wrong key or value is named."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from msgspec import structs

from referee.io.text import small_text
from referee.model.errors import BadRequest
from referee.model.house_rules import MOST_SIDES, HouseRules
from referee.model.lengths import length_mm

HEADING = "house_rules"  # the record's name for them, so a file may put them under it
LARGEST_FILE_BYTES = 100_000
MOST_LETTERS = 4000  # outside comment lines: five times what all the rules take, and too few to stall the parser
AUTO = "auto"  # TOML has no null
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Rule:
    """One field of HouseRules, as a user meets it."""

    field: str
    kind: Any
    default: Any
    meaning: str
    least: float
    most: float

    @property
    def key(self) -> str:
        return self.field.removesuffix("_mm")

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def written(self, value: Any) -> str:
        """As TOML."""
        if isinstance(value, float):
            return f'"{value:g} mm"'
        return json.dumps(AUTO if value in (None, ()) else value, ensure_ascii=False)

    def in_words(self, value: Any) -> str:
        """For a page, where nobody knows the keys."""
        said = ", ".join(value) if isinstance(value, tuple) else self.written(value).strip('"').replace("_", " ")
        return f"{self.meaning.rstrip('.')}: {('yes' if value else 'no') if self.kind is bool else said}"

    def value_of(self, given: Any) -> Any:
        """Raises ValueError with what is wrong."""
        word = str(given).strip().lower()
        if word == AUTO and not self.default and self.kind is not bool:
            return self.default
        if self.kind is bool:
            if word not in SWITCHES:
                raise ValueError("must be true or false")
            return SWITCHES[word]
        if self.choices:
            if (word := word.replace("color", "colour")) not in self.choices:
                raise ValueError(f"must be one of {', '.join(self.choices)}")
            return word
        if self.kind is int:
            if not re.fullmatch(r"\d{1,9}(\.0)?", word) or not self.least <= float(word) <= self.most:
                raise ValueError(f"must be a whole number from {self.least:g} to {self.most:g}")
            return int(float(word))
        if self.kind is float:
            if not self.least <= (length := length_mm(word)) <= self.most:
                raise ValueError(f"is {length:g} mm, but must be from {self.least:g} to {self.most:g} mm")
            return length
        return _side_names(given)


def _side_names(given: Any) -> tuple[str, ...]:
    listed = re.split(r"[,;]", given) if isinstance(given, str) else given
    if isinstance(listed, list) and all(isinstance(name, str) for name in listed):
        names = tuple(name.strip().lower() for name in listed if name.strip())
        if len(set(names)) == len(names) <= MOST_SIDES:
            return names
    raise ValueError(f'must name up to {MOST_SIDES} sides, each once, as "red, blue"')


def _rules() -> Iterator[Rule]:
    for field in structs.fields(HouseRules):
        annotated = get_args(field.type)[0] if field.default is None else field.type
        kind, meta = get_args(annotated)
        yield Rule(field.name, kind, field.default, meta.description, meta.ge, meta.le)


RULES = tuple(_rules())
_BY_KEY = {name: rule for rule in RULES for name in (rule.key, rule.field)}


def _rule_called(key: str, path: Path) -> Rule:
    plain = re.sub(r"[\s-]+", "_", key.strip().lower()).replace("center", "centre")
    if rule := _BY_KEY.get(plain):
        return rule
    close = difflib.get_close_matches(plain, [rule.key for rule in RULES], 1)
    advice = f"Did you mean {close[0]}?" if close else "`referee rules` lists them."
    raise BadRequest(f"{path}: {key!r} is not a house rule. {advice}")


def _table_in(path: Path) -> dict[str, Any]:
    try:
        text = small_text(path, LARGEST_FILE_BYTES)
    except FileNotFoundError as error:
        raise BadRequest(f"{path}: the house rules cannot be read: {error.strerror}.") from None
    lines = text.replace("\xa0", " ").splitlines()  # as pasted from a web page
    no_rules = BadRequest(f"{path}: this is no file of house rules. `referee rules` prints one to start from.")
    if "\0" in text or sum(len(line.strip()) for line in lines if not line.lstrip().startswith("#")) > MOST_LETTERS:
        raise no_rules
    try:
        return tomllib.loads("\n".join([*lines, ""]))
    except RecursionError:
        raise no_rules from None
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        line = lines[min(int(found[1]) if found else len(lines), len(lines)) - 1].strip()
        raise BadRequest(
            f"{path}: `{line[:80]}` is not valid TOML: {error}. Give each rule once, with text in straight"
            ' quotes, as max_dash = "6,5 mm" or friendly_fire = false.'
        ) from None


def _checked(rule: Rule, given: Any, named: str) -> Any:
    try:
        return rule.value_of(given)
    except ValueError as error:
        raise BadRequest(f"{named} {json.dumps(given, ensure_ascii=False, default=str)} {error}.") from None


def _values_in(path: Path) -> dict[str, Any]:
    table, values = _table_in(path), dict[str, Any]()
    headed = table.pop(HEADING) if isinstance(table.get(HEADING), dict) else {}
    for key, given in [*table.items(), *headed.items()]:
        if (rule := _rule_called(key, path)).field in values:
            raise BadRequest(f"{path}: {rule.key} is given twice, the second time as {key}.")
        values[rule.field] = _checked(rule, given, f"{path}: {key} =")
    return values


def given_rules(path: Path | None, flags: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The file's rules, and over them the `flags`, all by field; None stands for a flag that was not given."""
    values = _values_in(path) if path else {}
    for field, given in (flags or {}).items():
        if given is not None:
            values[field] = _checked(_BY_KEY[field], given, _BY_KEY[field].flag)
    return values


def rules_with(given: Mapping[str, Any], base: HouseRules | None = None) -> HouseRules:
    rules = structs.replace(base or HouseRules(), **given)
    if rules.min_tank_mm and rules.max_tank_mm and rules.min_tank_mm >= rules.max_tank_mm:
        raise BadRequest(f"min_tank ({rules.min_tank_mm:g} mm) must be less than max_tank ({rules.max_tank_mm:g} mm).")
    if rules.sides and len(rules.turn_order) > rules.sides:
        raise BadRequest(f"turn_order names {len(rules.turn_order)} sides, but sides is {rules.sides}.")
    if rules.sides_by == "style" and (rules.sides or 2) > 2:
        raise BadRequest(f'sides_by "style" tells two sides apart, open and filled, but sides is {rules.sides}.')
    return rules


def as_toml(rules: HouseRules) -> str:
    """Every rule, with its meaning."""
    return "\n".join(f"# {rule.meaning}\n{rule.key} = {rule.written(getattr(rules, rule.field))}\n" for rule in RULES)
