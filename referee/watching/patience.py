"""How long a picture must stay still, with something in the way, before the reader is asked about it anyway."""

PATIENCE_S = {
    "holding": 0.4,
    "missing ink": 1.2,
    "blur": 1.5,
    "object": 2.0,
    "no focus": 3.0,
    "hand": 3.0,
    "other sheet": 0.5,
    "bare paper": 2.0,  # its edges are out of view
    "no paper": 8.0,  # probably the players' faces, between showings of a sheet that they hold up
}
BEFORE_A_MAP_S = PATIENCE_S | {"other sheet": 0.0, "bare paper": 0.4, "no paper": 1.0}
AFTER_A_REFUSAL_S = 0.5, 4.0  # at first, and at most


def after_a_refusal_s(needed_s: float) -> float:
    """A picture of no known page can take seconds to refuse, and real footage pauses several times a second."""
    return max(needed_s, AFTER_A_REFUSAL_S[0], min(2 * needed_s, AFTER_A_REFUSAL_S[1]))
