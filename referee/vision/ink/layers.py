"""What the marks network says of each pixel of a flat page."""

from enum import IntEnum

DASH_TRIM_MM = 0.3  # the dash layer stops this short of each end, so that dashes that nearly touch stay apart


class Layer(IntEnum):
    """All but INK and HIDDEN speak only of what is new since the earlier picture."""

    INK = 0
    NEW_INK = 1
    SHOT = 2  # centre line, carried on through skips and over older ink
    DASH = 3  # centre line
    OPEN_TANK = 4  # the whole disc
    FILLED_TANK = 5
    TANK_CORE = 6  # the middle of the disc, which keeps touching tanks apart
    ROCK = 7  # the whole area
    ROCK_EDGE = 8
    SCRIBBLE = 9
    SMOKE = 10
    CROSS = 11
    HIDDEN = 12  # a hand, a pen, glare or the table
    WRITING = 13  # and any other ink that is no part of the game
