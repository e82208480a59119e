"""What the game leaves open, and how the referee settles it unless told otherwise."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from referee.model.errors import BadRequest

MOST_SIDES = 4
SidesBy = Literal["any", "style", "colour", "place"]


def _says(text: str, least: float | None = None, most: float | None = None) -> Meta:
    return Meta(description=text, ge=least, le=most)


class HouseRules(Struct, frozen=True, kw_only=True):
    """Lengths are millimetres. The rules file, the flags and their help are all made from these fields."""

    min_tank_mm: Annotated[float, _says("A smaller circle is a dot.", 1, 30)] | None = None
    max_tank_mm: Annotated[float, _says("A larger outline is a rock, and no other is.", 3, 40)] | None = None
    sides: Annotated[int, _says("How many sides play.", 2, MOST_SIDES)] | None = None
    tanks: Annotated[int, _says("How many tanks each side begins with.", 1, 50)] | None = None
    sides_by: Annotated[SidesBy, _says("What tells the sides apart.")] = "any"
    turn_order: Annotated[tuple[str, ...], _says("The sides by name, from the one that starts.")] = ()
    fouls: Annotated[Literal["all", "long_dashes", "none"], _says("Which fouls are called.")] = "all"
    take_turns: Annotated[bool, _says("Flag play out of turn.")] = True
    firing_optional: Annotated[bool, _says("A turn may end without a shot.")] = True
    max_dashes: Annotated[int, _says("The most dashes for one tank in one turn.", 0, 100)] = 5
    max_dash_mm: Annotated[float, _says("The longest dash.", 1, 100)] = 8.0
    max_gap_mm: Annotated[float, _says("The longest gap in a trail, if not that of a dash.", 0.5, 100)] | None = None
    move_by_flick: Annotated[bool, _says("A tank may move by a flick, and is redrawn where that ends.")] = False
    max_origin_mm: Annotated[float, _says("How far from its tank's edge a shot may start.", 0, 20)] = 2.5
    min_shot_mm: Annotated[float, _says("A shorter mark is no shot.", 0, 300)] = 3.0
    max_skip_mm: Annotated[float, _says("The longest skip of the pen that counts as ink.", 0, 50)] = 3.0
    sliver_mm: Annotated[float, _says("How much of a tank must show beyond a stroke that destroys it.", 0, 6)] = 0.2
    any_touch_destroys: Annotated[bool, _says("Any touch destroys; no tank is ever disabled.")] = False
    second_graze_destroys: Annotated[bool, _says("A graze destroys a tank that is already disabled.")] = False
    past_centre_destroys: Annotated[bool, _says("A stroke that ends in a tank, past its centre, destroys it.")] = True
    friendly_fire: Annotated[bool, _says("A stroke hits its own side's tanks too.")] = True
    hits_every_tank: Annotated[bool, _says("A stroke goes on past the first tank that it hits.")] = True
    wrecks_block: Annotated[bool, _says("Wrecks stop a stroke, as rocks do.")] = False
    vacated_block: Annotated[bool, _says("Vacated circles stop a stroke, as rocks do.")] = False
    benefit_of_doubt: Annotated[bool, _says("An unsure call goes the way that is kinder to the tank.")] = False
    follow_players: Annotated[bool, _says("The game follows the players' scribbles and smoke over a call.")] = True
    stalemate_draws: Annotated[bool, _says("A stalemate is a draw; if not, the side with most tanks wins.")] = True

    def __post_init__(self) -> None:
        for field in _fields():
            value = getattr(self, field.name)
            try:
                msgspec.convert(value.item() if hasattr(value, "item") else value, field.type)  # numpy's numbers too
            except msgspec.ValidationError as error:
                raise BadRequest(f"The house rule {field.name} cannot be {value!r}. {error}.") from None

    @property
    def gap_limit_mm(self) -> float:
        return self.max_dash_mm if self.max_gap_mm is None else self.max_gap_mm

    @property
    def reach_mm(self) -> float:
        """The furthest that one legal move can go, from the edge of one circle to that of the next."""
        return self.max_dashes * self.max_dash_mm + (self.max_dashes + 1) * self.gap_limit_mm

    def order_of(self, sides: Mapping[str, str]) -> list[str]:
        """The ids in `turn_order`, given names by id. None if a name fits no side: half an order would accuse."""
        called = {word.casefold(): side for side, name in sides.items() for word in (name, side)}
        ids = [called[name.casefold()] for name in self.turn_order if name.casefold() in called]
        return ids if len(set(ids)) == len(self.turn_order) else []


@cache
def _fields() -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(HouseRules)
