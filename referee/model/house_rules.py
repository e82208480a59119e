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

    min_tank_mm: Annotated[float, _says("The smallest size of a tank.", 1, 30)] | None = None
    max_tank_mm: Annotated[float, _says("The largest size of a tank; anything larger is a rock.", 3, 40)] | None = None
    sides: Annotated[int, _says("How many sides play.", 2, MOST_SIDES)] | None = None
    tanks: Annotated[int, _says("How many tanks each side begins with.", 1, 50)] | None = None
    sides_by: Annotated[SidesBy, _says("What tells the sides apart.")] = "any"
    turn_order: Annotated[tuple[str, ...], _says("The sides' names, in the order that they play.")] = ()
    fouls: Annotated[Literal["all", "long_dashes", "none"], _says("Which fouls are called.")] = "all"
    take_turns: Annotated[bool, _says("Playing out of turn is a foul.")] = True
    firing_optional: Annotated[bool, _says("A turn may end without a shot.")] = True
    max_dashes: Annotated[int, _says("The most dashes for one tank in one turn.", 0, 100)] = 5
    max_dash_mm: Annotated[float, _says("The longest dash.", 1, 100)] = 8.0
    max_gap_mm: Annotated[float, _says("The longest gap between two dashes.", 0.5, 100)] | None = None
    move_by_flick: Annotated[bool, _says("A tank may move by a flick, to where the line ends.")] = False
    max_origin_mm: Annotated[float, _says("How far from its tank's edge a shot may start.", 0, 20)] = 2.5
    min_shot_mm: Annotated[float, _says("The shortest line that counts as a shot.", 0, 300)] = 3.0
    max_skip_mm: Annotated[float, _says("The longest break in a shot, if the pen skips.", 0, 50)] = 3.0
    sliver_mm: Annotated[float, _says("How much must show on both sides of a shot to destroy a tank.", 0, 6)] = 0.2
    any_touch_destroys: Annotated[bool, _says("Any touch destroys; no tank is ever disabled.")] = False
    second_graze_destroys: Annotated[bool, _says("A touch destroys a tank that is already disabled.")] = False
    past_centre_destroys: Annotated[bool, _says("A shot that stops in a tank, past its middle, destroys it.")] = True
    friendly_fire: Annotated[bool, _says("A shot hits its own side's tanks too.")] = True
    hits_every_tank: Annotated[bool, _says("A shot goes on past the first tank that it hits.")] = True
    wrecks_block: Annotated[bool, _says("Destroyed tanks stop a shot, as rocks do.")] = False
    vacated_block: Annotated[bool, _says("Circles that tanks have left stop a shot, as rocks do.")] = False
    benefit_of_doubt: Annotated[bool, _says("An unsure call goes the way that is kinder to the tank.")] = False
    follow_players: Annotated[bool, _says("If scribbles or smoke disagree with a call, the game follows them.")] = True
    stalemate_draws: Annotated[bool, _says("It is a draw when no tank can move or hit another.")] = True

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
