"""A person's word on the game as a whole: who won, and that time was called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from referee.model.record import Correction, Outcome, Record
from referee.model.shapes import Marks, Reading


def photos_in_time(readings: Sequence[Reading], corrections: Sequence[Correction]) -> int:
    """How many of the photos came before time was first called."""
    called = {word.photo for word in corrections if word.kind == "ending" and word.value == "time"}
    return next((count for count, seen in enumerate(readings, 1) if seen.photo_id in called), len(readings))


def without_late_marks(readings: Sequence[Reading], corrections: Sequence[Correction]) -> list[Reading]:
    """Ink after time is called changes nothing. A close-up adds none, and may still settle a call."""
    count = photos_in_time(readings, corrections)
    return [*readings[:count], *(seen if seen.close_up else replace(seen, marks=Marks()) for seen in readings[count:])]


def at_time(record: Record) -> Outcome:
    """The side with most tanks wins; then the one with fewer disabled."""
    tanks = record.photos[-1].tanks
    left = Counter(tank.side for tank in tanks if tank.state != "destroyed")
    disabled = Counter(tank.side for tank in tanks if tank.state == "disabled")
    (best, leader), (second, _) = sorted(((left[s.id], -disabled[s.id]), s.id) for s in record.sides)[:-3:-1]
    in_doubt = sum(not tank.sure for tank in tanks)
    is_sure = not in_doubt or best[0] - second[0] > in_doubt
    return Outcome(winner=leader if best > second else None, reason="time", sure=is_sure)


def end_as_told(record: Record) -> None:
    """The latest word holds. Players can go on against a named result, but no mark counts after time is called."""
    steps, sides = {photo.id: step for step, photo in enumerate(record.photos)}, [side.id for side in record.sides]
    own, has_tanks = record.outcome, any(photo.tanks for photo in record.photos)
    for word in (one for one in record.corrections if one.kind == "ending" and one.photo in steps):
        if word.value not in ("draw", "time", *sides) or (word.value == "time" and len(sides) < 2) or not has_tanks:
            continue
        record.unmatched_corrections = [other for other in record.unmatched_corrections if other != word]
        if any(turn.moves or turn.shot for photo in record.photos[steps[word.photo] + 1 :] for turn in photo.turns):
            continue
        if word.value == "time":
            record.outcome = own or at_time(record)
        else:
            record.outcome = Outcome(winner=None if word.value == "draw" else word.value, reason="named")
        record.next_side = None
