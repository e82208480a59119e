"""Stories for the shoebox."""

from tests.shapes import HAIRLINE_GRAZE, WIDE, filled_fires, open_fires, opposed, scribble, trail


def open_wins():
    return opposed(), [open_fires()], [filled_fires(WIDE)], [open_fires(x=150)]


def unsure_and_unfinished():
    return opposed(), [*trail(150, 30, (5, 12), way=(1, 0)), open_fires(HAIRLINE_GRAZE)]


def final_sheet():
    return ([*opposed(), open_fires(), filled_fires(), scribble(50, 30), scribble(150, 30)],)
