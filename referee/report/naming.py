"""What tanks and rocks are called in front of players. The record's ids, such as O4, are for programs."""

from referee.model.record import Record, number_of

SHORT_NAME_LETTERS = 8


def _owner(record: Record, tank_id: str) -> str | None:
    tanks = (tank for photo in reversed(record.photos) for tank in photo.tanks)
    return next((record.side_name(tank.side) for tank in tanks if tank.id == tank_id), None)


def tank_name(record: Record, tank_id: str) -> str:
    """Such as "Zoe's tank 4"."""
    owner = _owner(record, tank_id)
    return f"{owner}'s tank {number_of(tank_id)}" if owner else "a tank"


def short_name(record: Record, tank_id: str) -> str:
    """Such as "Zoe 4", for a picture. Names are cut short only if that leaves them different."""
    owner, names = _owner(record, tank_id) or "", [side.name for side in record.sides]
    may_cut = len({name[:SHORT_NAME_LETTERS] for name in names}) == len(names)
    is_cut = may_cut and len(owner) > SHORT_NAME_LETTERS + 2
    return f"{owner[:SHORT_NAME_LETTERS].rstrip() + '…' if is_cut else owner} {number_of(tank_id)}".strip()


def thing_name(record: Record, thing_id: str) -> str:
    """Of a side, a rock or a tank."""
    if any(side.id == thing_id for side in record.sides):
        return record.side_name(thing_id)
    return "a rock" if any(rock.id == thing_id for rock in record.rocks) else tank_name(record, thing_id)
