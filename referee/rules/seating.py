"""The house rules' sides and order of play, set against the sides on the page."""

from collections.abc import Sequence

from referee.model.house_rules import HouseRules
from referee.model.record import Side


def _called(name: str, sides: Sequence[Side]) -> str | None:
    return next((side.id for side in sides if name.casefold() in (side.id, side.name.casefold())), None)


def order_of(sides: Sequence[Side], rules: HouseRules) -> list[str]:
    """None at all if a name fits no side: half an order would accuse the innocent."""
    ids = [side for name in rules.turn_order if (side := _called(name, sides))]
    return ids if len(set(ids)) == len(rules.turn_order) else []


def seating_notes(sides: Sequence[Side], rules: HouseRules) -> list[str]:
    notes, shown = [], ", ".join(side.name.lower() for side in sides)
    if sides and rules.sides and rules.sides != len(sides):
        notes.append(f"The house rules say {rules.sides} sides, but the map shows {len(sides)}: {shown}.")
    if sides and rules.turn_order and not order_of(sides, rules):
        notes.append(f"turn_order ({', '.join(rules.turn_order)}) is not used, as the sides on the map are {shown}.")
    return notes
