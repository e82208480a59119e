"""The story of a game, in words."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from referee.model.doubts import Why
from referee.model.record import ANSWERS, Flag, Page, Photo, Record, Turn
from referee.report.corrections import decided_in
from referee.report.naming import tank_name
from referee.report.words import (
    capitalised,
    deciding,
    doubt_in_words,
    explained,
    headline,
    mm,
    move_in_words,
    name_of,
    photo_label,
    who_fired,
)
from referee.report.words import counted as counted

MOST_LISTED = 7  # of a lone photo's shots
NEAR_MM = 3.0
WHY_DRAWN = {
    "last_side": "no tank is left",
    "stalemate": "every tank is disabled, and rocks stand between them",
    "named": "a person said so",
    "time": "time was called with the sides level",
}


def _flag_line(flag: Flag) -> str:
    return f"! {'' if flag.sure else 'possible '}{flag.kind.replace('_', ' ')}: {flag.message}"


def _turn_lines(record: Record, turn: Turn, label: str) -> Iterator[str]:
    yield f"{label} {turn.number}, {record.side_name(turn.side)}"
    for move in turn.moves:
        lengths = ", ".join(f"{length:.1f}" for length in move.dashes_mm)
        yield f"  {move_in_words(move, record)}" + (f" ({lengths} mm)" if lengths else "")
    if shot := turn.shot:
        by = {"referee": "", "close_up": " (from the close-up)", "person": " (by a person)"}[shot.decided_by]
        call = headline(shot, record)
        yield f"  {who_fired(turn, shot, record)}: {call.upper() if shot.sure else call}{by}"
        words = explained(shot, record)
        yield from (
            f"    {line}" for line in (words.plain, words.rule * (not shot.sure), words.ruling, words.figure) if line
        )
    yield from (f"  {_flag_line(flag)}" for flag in turn.flags)


def _forces(record: Record, photo: Photo) -> str:
    parts = []
    for side in record.sides:
        states = Counter(tank.state for tank in photo.tanks if tank.side == side.id)
        left = counted(states["alive"] + states["disabled"], "tank")
        disabled = f" ({states['disabled']} disabled)" * bool(states["disabled"])
        parts.append(
            f"{side.name} has {left}{disabled}" + f" and lost {states['destroyed']}" * bool(states["destroyed"])
        )
    return "; ".join(parts) + "." if parts else "No tanks."


def size_in_words(page: Page) -> str:
    width, height = page.size_mm
    return f"{'Sheet' if page.edges_found else 'In view'}: {width:.0f} by {height:.0f} mm. {page.scale.note}"


def _map_in_words(record: Record, photo: Photo) -> str:
    left = f" The tanks have left {counted(len(photo.vacated), 'old circle')} behind." if photo.vacated else ""
    return f"{counted(sum(not rock.drawn_in for rock in record.rocks), 'rock')}. {_forces(record, photo)}{left}"


def _is_finished_later(record: Record, photo: Photo) -> bool:
    later = dropwhile(lambda other: other is not photo, record.photos)
    return not photo.no_call and bool(next((turn.moves for other in later for turn in other.turns), None))


def photo_in_words(record: Record, photo: Photo) -> Iterator[str]:
    """What it shows, if that is no turn."""
    if photo.problem:
        yield f"Not used. {photo.problem}"
    elif photo.role == "map":
        yield _map_in_words(record, photo)
    elif photo.role == "close_up":
        used = any(shot.evidence_photo == photo.id for shot in record.shots)
        yield "A close-up." if used else "A close-up, which measures no call better than the photos before it."
    elif not photo.turns and photo.no_call != "after_time":
        kinds = Counter(ink.kind for ink in photo.new_ink)
        what = "Part of a move" if "dash" in kinds and _is_finished_later(record, photo) else "No move and no shot"
        ink = ", ".join(f"{kind} ({n})" for kind, n in kinds.items())
        yield f"{what}. New ink: {ink}" if kinds else "Nothing new."


def photo_lines(record: Record, photo: Photo) -> Iterator[str]:
    if photo.role == "map" and photo.page:
        yield size_in_words(photo.page)
    yield from photo_in_words(record, photo)
    if photo.problem:
        return
    for turn in photo.turns:
        yield from _turn_lines(record, turn, "Turn")
    yield from map(_flag_line, photo.flags)
    yield from (f"A person decided: {words}." for words in decided_in(record, photo))
    yield from photo.notes


def result(record: Record) -> str:
    if record.outcome is None:
        return "The game is not over." + (
            f" {record.side_name(record.next_side)} is to play." if record.next_side else ""
        )
    outcome = record.outcome
    if outcome.winner:
        how = {"time": " on the count of tanks, as time was called", "named": ", by a person's word"}
        wins = "wins" if outcome.sure else "probably wins"
        return f"{record.side_name(outcome.winner)} {wins}{how.get(outcome.reason, '')}."
    return f"{'A' if outcome.sure else 'Probably a'} draw: {WHY_DRAWN[outcome.reason]}."


def tank_doubts(record: Record) -> list[str]:
    """What the result hangs on."""
    return [doubt_in_words(doubt, record) for tank in record.photos[-1].tanks for doubt in tank.doubts]


def _options_that_help(record: Record) -> Iterator[str]:
    """The notes are shown on pages too, so they name none."""
    whys = {doubt.why for doubt in record.doubts}
    for question in record.questions:
        yield f"Answer with `referee correct GAME --answer WORD`, where WORD is {' or '.join(ANSWERS[question.kind])}."
    if Why.UNEQUAL_ARMIES in whys and not record.house_rules.tanks:
        yield "Give --tanks N to say how many tanks each side began with."
    if Why.EXTRA_SIDE in whys:
        yield "Give --sides N to say how many sides play."


def story(record: Record, *, with_result: bool = True) -> Iterator[str]:
    for photo in record.photos:
        yield photo_label(photo)
        yield from (f"  {line}" for line in photo_lines(record, photo))
    if with_result and len(record.sides) > 1:
        yield ""
        yield f"{result(record)} {_forces(record, record.photos[-1])}"
        yield from (f"  To check: {doubt}" for doubt in tank_doubts(record))
        if record.final_sheet_only:
            yield "Read from the final sheet only, by the scribbles and smoke that the players drew."
        if looks := [str(turn.number) for turn in record.turns if turn.shot and turn.shot.needs_look]:
            yield f"Worth a second look: {'turn' if len(looks) == 1 else 'turns'} {', '.join(looks)}."
    elif with_result and any(photo.page for photo in record.photos):
        yield "\nThis sheet shows no game of Tanks: that takes two sides of small circles."
        yield "For X and O on a grid, use `referee grid check`."
    yield from record.notes
    yield from _options_that_help(record)
    for correction in record.unmatched_corrections:
        where = f"at {correction.at_px} in photo {correction.photo}"
        yield f"A correction matches nothing: {correction.kind} {correction.value} {where}."


def near_a_tank(photo: Photo) -> list[Turn]:
    """The few shots of a lone photo that a quarrel is likeliest to be about, the closest call first."""

    def closeness_mm(turn: Turn) -> float:
        near = (c for c in (turn.shot.contacts if turn.shot else ()) if c.kind == "tank")
        return min((c.margin_mm for c in near if c.result != "missed" or c.distance_mm < NEAR_MM), default=math.inf)

    return sorted((turn for turn in photo.turns if closeness_mm(turn) < math.inf), key=closeness_mm)[:MOST_LISTED]


def _choice_lines(record: Record, photo: Photo) -> Iterator[str]:
    near, fouls = near_a_tank(photo), [flag for turn in photo.turns for flag in turn.flags]
    yield f"{photo.file}: {counted(len(record.shots), 'shot')}, numbered in the picture. " + (
        "These come near a tank:" if near else "None comes near a tank that is still in play."
    )
    for turn in sorted(near, key=lambda turn: turn.number):
        assert turn.shot is not None
        contact = deciding(turn.shot)
        missed = contact if contact and contact.measure == "gap" else None
        past = f", {mm(missed.distance_mm)} from {name_of(missed, record)}" if missed else ""
        yield f"  {turn.number:2}. {record.side_name(turn.side)} fired: {headline(turn.shot, record)}{past}"
    if fouls:
        yield f"The dashes show {counted(len(fouls), 'foul')}, such as: {fouls[0].message}"
    yield "For a firm call on the latest shot, add --shot and its number."
    yield "Or run `referee live`, choose Settle one shot, and tap the line in your browser."


def dispute_lines(record: Record) -> Iterator[str]:
    """One shot in full, or a short list to pick from."""
    photo = record.photos[0]
    if photo.problem or not record.shots:
        yield from story(record, with_result=False)
        yield from ["No shot can be traced."] * (not photo.problem)
        return
    if len(record.shots) > 1:
        yield from _choice_lines(record, photo)
    for turn in photo.turns if len(record.shots) == 1 else ():
        if shot := turn.shot:
            words = explained(shot, record)
            yield f"{capitalised(headline(shot, record))}. {words.plain}"
            yield from filter(None, [words.rule * (not shot.sure), words.ruling])
            who = f"{who_fired(turn, shot, record)}. " if shot.shooter else ""
            yield f"  Shot {turn.number}. {who}{words.figure}" + " (From the close-up.)" * (
                shot.decided_by == "close_up"
            )
        yield from (f"  {_flag_line(flag)}" for flag in turn.flags)
    for close_up in record.photos[1:]:
        if all(shot.evidence_photo != close_up.id for shot in record.shots):
            yield from (f"{close_up.file}: {line}" for line in photo_lines(record, close_up))


def tank_list(record: Record) -> Iterator[str]:
    for tank in record.photos[-1].tanks:
        x, y = tank.at_mm
        place = f"at ({x:.0f}, {y:.0f}) mm, {tank.diameter_mm:.1f} mm across: {tank_name(record, tank.id)}"
        yield f"    {tank.id:4} {tank.style:7}{tank.state:10} {place}" + " (not sure)" * (not tank.sure)
