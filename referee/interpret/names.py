"""Short names for the tanks, which last the game."""

from collections.abc import Mapping, Sequence

import numpy as np

from referee.interpret.armies import Army
from referee.interpret.journeys import Journey
from referee.interpret.places import SURE_CIRCLE


def _initials(army: Army) -> str:
    return "".join(word[0] for word in army.side.id.split("-")).upper()


def next_name(army: Army, armies: Sequence[Army], taken: Mapping[Journey, str]) -> str:
    """Its side's initials, unless those are another side's too, or a rock's R; and the next number."""
    letters = _initials(army)
    if letters == "R" or sum(_initials(other) == letters for other in armies) > 1:
        letters = "".join(word.capitalize() for word in army.side.id.split("-"))
    numbers = (int(name.removeprefix(letters)) for name in taken.values() if name.removeprefix(letters).isdigit())
    return f"{letters}{1 + max(numbers, default=0)}"


def named(journeys: Sequence[Journey], armies: Sequence[Army]) -> dict[Journey, str]:
    """Numbered along each home row; faint circles last, so that no name shifts if a later photo counts one in."""
    names: dict[Journey, str] = {}
    for army in armies:
        own = [
            journey
            for journey in journeys
            if journey.army is army and not (journey.home.given_side or journey.home.photo)
        ]
        along = int(np.ptp([journey.home.circle.centre_mm for journey in own], axis=0).argmax()) if own else 0
        for journey in sorted(
            own, key=lambda j: (j.home.circle.confidence < SURE_CIRCLE, j.home.circle.centre_mm[along])
        ):
            names[journey] = next_name(army, armies, names)
    for journey in sorted((j for j in journeys if j.home.is_late), key=lambda journey: journey.home.photo):
        names[journey] = next_name(journey.army, armies, names)
    return names
