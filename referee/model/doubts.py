"""Why a call may be wrong, and why a flag was raised. report/words.py has the words for each."""

from enum import StrEnum, auto

from msgspec import Struct


class Why(StrEnum):
    # The measurement
    HAIRLINE = auto()
    SEVERAL_EDGES = auto()
    SLIVER = auto()
    STRETCHED_SHEET = auto()
    HARD_TO_READ = auto()
    # The stroke
    PEN_SKIPPED = auto()
    LONG_BREAK = auto()
    OUT_OF_SIGHT = auto()
    PART_UNSEEN = auto()
    OVER_OLDER_INK = auto()
    FADES_OUT = auto()
    INK_GOES_ON = auto()
    TWO_LINES = auto()
    UNEXPLAINED_INK = auto()
    MERGED_LINES = auto()
    # Who fired it, and when
    OTHER_SHOOTER = auto()
    FROM_FURTHER_BACK = auto()
    NO_SHOOTER = auto()
    DIRECTION = auto()
    ORDER_OF_PLAY = auto()
    # What it met
    NOT_REDRAWN = auto()
    MAY_BE_ELSEWHERE = auto()
    MAY_BE_HERE = auto()
    UNCOUNTED_CIRCLE = auto()
    NEW_ROCK = auto()
    MAY_BE_NO_ROCK = auto()
    TARGET_UNSEEN = auto()
    SCRIBBLED_OVER = auto()
    EARLIER_CALL = auto()
    # A tank
    MAY_BE_NO_TANK = auto()
    MAY_BE_TWO_TANKS = auto()
    WRECK_OR_NOT = auto()
    UNMARKED_HIT = auto()
    # The armies
    UNEQUAL_ARMIES = auto()
    EXTRA_SIDE = auto()


class Doubt(Struct, frozen=True, omit_defaults=True):
    why: Why
    about: str | None = None  # the id of a tank, a rock or a side
    along_mm: float = 0.0  # where on a stroke it arises; past a rock, it does not matter


class Cause(StrEnum):
    """What was done, where one kind of flag covers several things."""

    SECOND_FLICK = auto()
    TOO_FAR = auto()
    FAR_FROM_TANK = auto()
    FROM_A_WRECK = auto()
    FROM_A_LEFT_CIRCLE = auto()
    BEFORE_THEIR_SHOT = auto()
    IN_THEIR_TURN = auto()
    MOVED_AFTER_SHOT = auto()
    FIRED_TWICE = auto()
    SCRIBBLED = auto()
    SMOKED = auto()
    STILL_USED = auto()
