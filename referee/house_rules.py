"""What the game leaves open, and how the referee settles it unless told otherwise."""

from msgspec import Struct


class HouseRules(Struct, frozen=True, kw_only=True):
    """Lengths are millimetres. docs/rules.md explains each."""

    max_dash_mm: float = 8.0
    max_gap_mm: float = 8.0
    max_dashes: int = 5
    sliver_mm: float = 0.2
    max_skip_mm: float = 3.0
    min_shot_mm: float = 3.0
    max_origin_mm: float = 2.5
    friendly_fire: bool = True
    hits_every_tank: bool = True
    wrecks_block: bool = False
    second_graze_destroys: bool = False
    any_touch_destroys: bool = False
    move_by_flick: bool = False
    follow_players: bool = True
