"""The story of a game, in words."""

from collections import Counter
from collections.abc import Iterator

from referee.model.record import Flag, Photo, Record, Shot, Turn


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith('sh') else 's'}"


def headline(shot: Shot) -> str:
    """Such as "F3 destroyed", or "probably missed"."""
    if shot.verdict is None:
        return "cannot be told"
    what = ", ".join(f"{hit.tank} {hit.result}" for hit in shot.hits) or shot.verdict
    return what if shot.sure else f"probably {what}"


def _flag_line(flag: Flag) -> str:
    return f"! {'' if flag.sure else 'possible '}{flag.kind.replace('_', ' ')}: {flag.message}"


def _turn_lines(record: Record, turn: Turn, label: str) -> Iterator[str]:
    yield f"{label} {turn.number}, {record.side_name(turn.side)}"
    for move in turn.moves:
        lengths = ", ".join(f"{length:.1f}" for length in move.dashes_mm)
        yield f"  {move.tank} moves {counted(len(move.dashes_mm), 'dash')}" + (f" ({lengths} mm)" if lengths else "")
    if shot := turn.shot:
        by = {"referee": "", "close_up": " (from the close-up)", "person": " (by a person)"}[shot.decided_by]
        yield f"  {shot.shooter or 'Someone'} fires: {headline(shot).upper() if shot.sure else headline(shot)}{by}"
        yield f"    {shot.reason}"
        if shot.needs_look and shot.decided_by == "referee":
            yield "    Look at the paper, or add a close-up of the spot."
    yield from (f"  {_flag_line(flag)}" for flag in turn.flags)


def _forces(record: Record, photo: Photo) -> str:
    parts = []
    for side in record.sides:
        states = Counter(tank.state for tank in photo.tanks if tank.side == side.id)
        notes = [f"{states[state]} {state}" for state in ("disabled", "destroyed") if states[state]]
        parts.append(
            f"{side.name} has {counted(states['alive'] + states['disabled'], 'tank')}"
            + (f" ({', '.join(notes)})" if notes else "")
        )
    return "; ".join(parts) + "." if parts else "No tanks."


def _map_lines(record: Record, photo: Photo) -> Iterator[str]:
    assert photo.page is not None
    width, height = photo.page.size_mm
    yield f"{'Sheet' if photo.page.edges_found else 'In view'}: {width:.0f} by {height:.0f} mm. {photo.page.scale.note}"
    vacated = f" {counted(len(photo.vacated), 'vacated circle').capitalize()}." if photo.vacated else ""
    yield f"{counted(len(record.rocks), 'rock')}. {_forces(record, photo)}{vacated}"


def photo_lines(record: Record, photo: Photo, lone: bool = False) -> Iterator[str]:
    """In a `lone` photo, shots and trails are numbered but their order is unknown."""
    if photo.problem:
        yield f"Not used. {photo.problem}"
        return
    if photo.role == "map":
        yield from _map_lines(record, photo)
    elif photo.role == "close_up":
        used = any(shot.evidence_photo == photo.id for shot in record.shots)
        yield "A close-up." if used else "A close-up, which shows no unsure call."
    elif not photo.turns:
        kinds = Counter(ink.kind for ink in photo.new_ink)
        yield (
            "No move and no shot. New ink: " + ", ".join(f"{kind} ({n})" for kind, n in kinds.items())
            if kinds
            else "Nothing new."
        )
    for turn in photo.turns:
        yield from _turn_lines(record, turn, "Turn" if not lone else "Shot" if turn.shot else "Trail")
    yield from map(_flag_line, photo.flags)
    yield from photo.notes


def result(record: Record) -> str:
    if record.outcome is None:
        return "The game is not over." + (
            f" {record.side_name(record.next_side)} is to play." if record.next_side else ""
        )
    doubt = "" if record.outcome.sure else " That rests on an unsure call."
    if record.outcome.winner:
        return f"{record.side_name(record.outcome.winner)} wins.{doubt}"
    why = (
        "every tank is disabled, and rocks stand between them"
        if record.outcome.reason == "stalemate"
        else "no tank is left"
    )
    return f"A draw: {why}.{doubt}"


def story(record: Record, *, lone: bool = False, with_result: bool = True) -> Iterator[str]:
    for photo in record.photos:
        yield photo.file if photo.time_s is None else f"{photo.file} at {photo.time_s:.1f} s"
        yield from (f"  {line}" for line in photo_lines(record, photo, lone))
    if with_result and len(record.sides) > 1:
        yield ""
        yield f"{result(record)} {_forces(record, record.photos[-1])}"
        if record.final_sheet_only:
            yield "Read from the final sheet only: a hit that nobody marked is not counted."
        if looks := [str(turn.number) for turn in record.turns if turn.shot and turn.shot.needs_look]:
            yield f"Worth a second look: {'turn' if len(looks) == 1 else 'turns'} {', '.join(looks)}."
    elif with_result and any(photo.page for photo in record.photos):
        yield "\nThis sheet shows no game of Tanks: that takes two sides of small circles."
    yield from record.notes
    for correction in record.unmatched_corrections:
        where = f"at {correction.at_px} in photo {correction.photo}"
        yield f"A correction matches nothing: {correction.kind} {correction.value} {where}."


def tank_list(record: Record) -> Iterator[str]:
    for tank in record.photos[-1].tanks:
        x, y = tank.at_mm
        place = f"at ({x:.0f}, {y:.0f}) mm, {tank.diameter_mm:.1f} mm across"
        yield f"    {tank.id:4} {tank.style:7}{tank.state:10} {place}"
