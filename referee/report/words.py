"""The words for every call, doubt and flag. A child of ten should be able to read them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from referee.model.doubts import Cause, Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.record import Contact, Flag, Missing, Move, Photo, Question, Record, Shot, Turn, number_of
from referee.report.naming import tank_name, thing_name

DOUBTS = {  # {it} is the tank, rock or side that the doubt is about
    Why.HAIRLINE: "The line is too close to the edge of {it} for the photo to tell.",
    Why.SEVERAL_EDGES: "The line passes several edges too closely to tell.",
    Why.SLIVER: "A tiny bit of the tank shows on the other side of the line.",
    Why.STRETCHED_SHEET: "The tanks all look stretched, so the sheet's corners may be wrong in the first photo.",
    Why.HARD_TO_READ: "The ink here is hard to read, so the referee may have mistaken a mark.",
    Why.PEN_SKIPPED: "The pen skipped just there.",
    Why.LONG_BREAK: "The line has a long break in it, so it may be two lines.",
    Why.OUT_OF_SIGHT: "The end of the line is out of sight.",
    Why.PART_UNSEEN: "The photo does not show all of the line.",
    Why.OVER_OLDER_INK: "The line ends on other ink, so it may go further.",
    Why.FADES_OUT: "The line grows too faint to follow in this photo, so it may go further.",
    Why.TWO_LINES: "There is more than one new line. They may be one shot, or one of them may be no shot.",
    Why.INK_GOES_ON: "There is more ink where the line ends, so it may go further.",
    Why.UNEXPLAINED_INK: "The line meets some ink that the referee cannot make out.",
    Why.MERGED_LINES: "The line runs together with another, so it is not clear which of them goes on where.",
    Why.OTHER_SHOOTER: "It may be {it} that fired.",
    Why.FROM_FURTHER_BACK: "The line may have started further back, and only passed {it}.",
    Why.NO_SHOOTER: "It is not clear which tank fired.",
    Why.DIRECTION: "It is not clear which way the line was flicked.",
    Why.ORDER_OF_PLAY: "It depends on which side played first.",
    Why.NOT_REDRAWN: "{it} was not drawn again at the end of its dashes.",
    Why.MAY_BE_ELSEWHERE: "{it} may have been somewhere else when the shot was fired.",
    Why.MAY_BE_HERE: "{it} may have been in that circle when the shot was fired.",
    Why.UNCOUNTED_CIRCLE: "The line meets a circle that may be a tank.",
    Why.NEW_ROCK: "The line meets a new rock, which may have been drawn after the shot.",
    Why.MAY_BE_NO_ROCK: "The line meets a pale patch with no outline, which may be a stain and no rock.",
    Why.TARGET_UNSEEN: "The photo does not show whether the line meets {it}. The call waits for one that does.",
    Why.SCRIBBLED_OVER: "{it} is scribbled out, which hides whether this shot hit it.",
    Why.EARLIER_CALL: "An earlier shot at {it} was too close to call.",
    Why.MAY_BE_NO_TANK: "{it} may be an old circle, or no tank at all.",
    Why.MAY_BE_TWO_TANKS: "There may be one more tank near {it} or its dashes.",
    Why.WRECK_OR_NOT: "It is hard to see whether {it} is scribbled out.",
    Why.UNMARKED_HIT: "A line goes right through {it}, but nobody scribbled it out.",
    Why.UNEQUAL_ARMIES: "{it} may be no tank: its side seems to have had more than the other.",
    Why.EXTRA_SIDE: "{it} looks like one side too many. If it is right, say how many sides play in the house rules.",
}
CAUSES = {
    Cause.SECOND_FLICK: "{tank} moved by flick after it had already moved.",
    Cause.TOO_FAR: "{tank} moved further than its dashes and their gaps can cover.",
    Cause.FAR_FROM_TANK: "The shot starts too far from {tank}.",
    Cause.FROM_A_WRECK: "The shot starts at {tank}, which is destroyed.",
    Cause.FROM_A_LEFT_CIRCLE: "The shot starts at a circle that its tank had left.",
    Cause.BEFORE_THEIR_SHOT: "{side} played before {other} had fired.",
    Cause.IN_THEIR_TURN: "{side} played in {other}'s turn.",
    Cause.MOVED_AFTER_SHOT: "{side} moved after its shot.",
    Cause.FIRED_TWICE: "{side} fired twice.",
    Cause.SCRIBBLED: "{tank} was ruled {state}, but the players scribbled it out. The game goes on their way.",
    Cause.SMOKED: "{tank} was ruled {state}, but the players gave it smoke. The game goes on their way.",
    Cause.STILL_USED: "{tank} was ruled {state}, but the players went on using it. The game goes on their way.",
}
FLAGS = {
    "long_dash": "Dash {count} of {tank} is {perhaps}too long.",
    "long_gap": "A gap between the dashes of {tank} is {perhaps}too long.",
    "too_many_dashes": "{tank} moved {count} dashes; the limit is {dashes}.",
    "disabled_tank_moved": "{tank} is {state} and cannot move.",
    "through_rock": "{tank} drove through a rock.",
    "new_tank": "{tank} was drawn after play began, and no trail leads to it. It counts from now on.",
    "new_rock": "A rock was drawn after play began. It counts from now on.",
}
FLAG_TITLES = {
    "long_dash": "Dash too long",
    "long_gap": "Gap too long",
    "too_many_dashes": "Too many dashes",
    "disabled_tank_moved": "A disabled tank moved",
    "through_rock": "Through a rock",
    "bad_origin": "Not fired from a tank",
    "out_of_turn": "Out of turn",
    "played_differently": "Played against the call",
}
FIGURES = {
    "long_dash": "It is {length}; the limit is {limit:g} mm.",
    "long_gap": "It is {length}; the limit is {limit:g} mm.",
    Cause.TOO_FAR: "It moved {distance}.",
    Cause.FAR_FROM_TANK: "It starts {distance} away; the limit is {origin:g} mm.",
}
NO_HIT = {"missed": "Play it as a miss.", "blocked": "Play it as stopped by the rock.", None: ""}
NO_CALL = {  # {it} is one photo or several
    "after_time": "Time had been called, so nothing in {it} counts. Take that call back to play on.",
    "unread": "There is new ink in {it} that was not read as a move or a shot. If it was one, go by the paper.",
}
MISSING = {  # {part} is a part of the sheet, and {it} one photo or several; then what to do
    "out_of_frame": ("{part} is outside {it}.", "Take one of the whole sheet."),
    "covered": ("{part} is covered in {it}.", "Move what lies there, and take another."),
    "glare": ("{part} is lost in glare in {it}.", "Turn the flash off or move the lamp, and take another."),
    "blur": ("{part} is blurred in {it}.", "Wipe the lens, turn off any background blur, and take another."),
}
MOST_NAMED = 3  # photos in one note
A_CLOSER_LOOK_HELPS = {Why.HAIRLINE, Why.SEVERAL_EDGES}
DEEP_MM = 3.0  # a line that is further into a rock has plainly hit it
FAR_MM = 15.0  # a line that misses by more came nowhere near


def mm(distance_mm: float) -> str:
    """Every distance is written this way, so that one distance never looks like two."""
    return f"{distance_mm:.2f} mm" if distance_mm < 0.995 else f"{distance_mm:.1f} mm"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith('sh') else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_of(contact: Contact, record: Record) -> str:
    names = {"rock": "a rock", "vacated": "an old circle", "circle": "a circle"}
    return names.get(contact.kind) or tank_name(record, contact.target)


def doubt_in_words(doubt: Doubt, record: Record) -> str:
    return capitalised(DOUBTS[doubt.why].format(it=thing_name(record, doubt.about) if doubt.about else "a circle"))


def _hits_in_words(shot: Shot, record: Record, how: str = "") -> str:
    return " and ".join(f"{tank_name(record, hit.tank)} is {how}{hit.result}" for hit in shot.hits)


def headline(shot: Shot, record: Record) -> str:
    """Such as "Zoe's tank 3 is destroyed", or "probably missed"."""
    if shot.verdict is None:
        return "cannot be told"
    how = "" if shot.sure else "probably "
    return _hits_in_words(shot, record, how) or f"{how}{shot.verdict}"


def who_fired(turn: Turn, shot: Shot, record: Record) -> str:
    return f"{record.side_name(turn.side)} fired" + (f" from tank {number_of(shot.shooter)}" if shot.shooter else "")


def move_in_words(move: Move, record: Record) -> str:
    how = counted(len(move.dashes_mm), "dash") if move.dashes_mm else "to a new place"
    return f"{capitalised(tank_name(record, move.tank))} moved {how}"


def _is_passed_over(contact: Contact) -> bool:
    """Whether the line runs into something that is no target."""
    return contact.result == "missed" and contact.kind != "tank" and contact.kind != "rock"


def _what_happened(contact: Contact, record: Record) -> str:
    name = name_of(contact, record)
    if _is_passed_over(contact):
        return "hits no tank that is still in play"
    if contact.result == "missed":
        return f"stops short of {name}" if contact.measure == "tail" else f"passes {name} without touching it"
    if contact.measure == "beyond":
        return f"goes through {name}, which shows on both sides of it"
    if contact.measure == "tail":
        return f"stops inside {name}, before it gets through"
    if contact.result == "blocked":
        return f"hits {name}, which stops it"
    return f"touches {name}" + (" but does not go through it" if contact.result == "disabled" else "")


def deciding(shot: Shot) -> Contact | None:
    return next((contact for contact in shot.contacts if contact.decisive), None)


def _story(shot: Shot, record: Record) -> str:
    touches = [contact for contact in shot.contacts if contact.result != "missed"]
    hit = {hit.tank for hit in shot.hits}
    told = [contact for contact in touches if contact.target in hit] or touches[:1]
    if not told and (contact := deciding(shot)) and contact.distance_mm < FAR_MM:
        told = [contact]
    events = "; then it ".join(_what_happened(contact, record) for contact in told)
    return f"The line {events or 'comes near no tank'}."


def _what_is_certain(shot: Shot, record: Record) -> str:
    contact, possible = deciding(shot), set(shot.possible)
    if possible and possible <= {"missed", "blocked"}:
        return "No tank was hit."
    if contact is None or contact.kind != "tank" or not possible:
        return ""
    if len(shot.hits) == 1 and shot.hits[0].tank == contact.target and possible == {"disabled", "destroyed"}:
        return f"It touched {name_of(contact, record)}."
    return "" if "destroyed" in possible else capitalised(f"{name_of(contact, record)} is not destroyed.")


def is_deep(contact: Contact) -> bool:
    """So far into a rock that there is nothing to measure."""
    return contact.result == "blocked" and contact.distance_mm > DEEP_MM


def measurement(contact: Contact, record: Record) -> str:
    """What the distance of this contact is; empty where it decides nothing."""
    if _is_passed_over(contact) or is_deep(contact):
        return ""
    name, is_miss = name_of(contact, record), contact.result == "missed"
    what = {
        "gap": f"The gap between the line and {name} is",
        "overlap": f"The line reaches into {name} by",
        "beyond": f"The part of {name} on the far side of the line is",
        "tail": f"The line stops short of {name} by" if is_miss else f"To destroy {name}, it had to go on for",
    }[contact.measure]
    return f"{what} {mm(contact.distance_mm)}, give or take {mm(max(2 * contact.error_mm, 0.01))}."


def _rule(contact: Contact | None, rules: HouseRules) -> str:
    if contact and contact.kind == "rock":
        return "The rule: a line that touches a rock stops there."
    if contact and contact.kind != "tank":
        return "The rule: wrecks, and circles that a tank has left, cannot be hit."
    if rules.any_touch_destroys:
        return "The rule: a line that touches a tank destroys it."
    return (
        f"The rule: a tank is destroyed if at least {rules.sliver_mm:g} mm of it shows on both sides of the line."
        " If the line only touches it, it is disabled."
    )


@dataclass(frozen=True)
class Explanation:
    """A call, from the plainest words to the finest."""

    plain: str
    ruling: str  # for an unsure call: what to play on with, and what might settle it
    rule: str
    figure: str

    @property
    def without_figures(self) -> str:
        return f"{self.plain} {self.ruling}".strip()


def explained(shot: Shot, record: Record) -> Explanation:
    contact, rules = deciding(shot), record.house_rules
    figure = measurement(contact, record) if contact else ""
    if shot.decided_by == "person":
        said = f" The referee had said {shot.referee_said}." if shot.referee_said not in (None, shot.verdict) else ""
        return Explanation(f"A person ruled it {shot.verdict}.{said}", "", "", figure)
    is_unseen = shot.shooter is None and not any(doubt.why is Why.NO_SHOOTER for doubt in shot.doubts)
    unseen = "It comes from outside the photo, so only the part that shows is judged." * is_unseen
    if shot.sure:
        story = f"{_story(shot, record)} {unseen}".strip()
        return Explanation(story, "", _rule(contact, rules) * bool(shot.hits), figure)
    whys = [doubt_in_words(doubt, record) for doubt in shot.doubts]
    if shot.doubts[0].why is Why.HAIRLINE and {"disabled", "destroyed"} == set(shot.possible):
        whys[0] = "The photo cannot tell whether enough of the tank shows on the other side."
    is_hairline = shot.doubts[0].why in (Why.HAIRLINE, Why.SLIVER, Why.PEN_SKIPPED) or rules.benefit_of_doubt
    first = _what_is_certain(shot, record) or ("" if is_hairline or shot.verdict is None else _story(shot, record))
    as_what = f"it as {shot.verdict}" if len(shot.hits) == 1 else f"on as if {_hits_in_words(shot, record)}"
    ruling = f"Play {as_what}." if shot.hits else NO_HIT[shot.verdict]
    if could_look_closer(shot):
        ruling += " A close-up photo of the spot could settle it."
    elif shot.needs_look:
        ruling += " If the paper shows otherwise, go by the paper."
    plain = " ".join(filter(None, [first, *list(dict.fromkeys(whys))[:2], unseen]))
    return Explanation(plain, ruling.strip(), _rule(contact, rules) * bool(shot.needs_look and shot.verdict), figure)


def could_look_closer(shot: Shot) -> bool:
    """Whether a tank's fate hangs on nothing but a distance that a close-up would measure better."""
    is_fine = all(doubt.why in A_CLOSER_LOOK_HELPS for doubt in shot.doubts)
    return shot.needs_look and shot.decided_by == "referee" and is_fine


def flag_title(flag: Flag) -> str:
    return FLAG_TITLES.get(flag.kind, flag.kind.replace("_", " ").capitalize()) + ("" if flag.sure else "?")


def flag_in_words(flag: Flag, side: str | None, record: Record) -> tuple[str, str]:
    """What was done, and its measurement if it has one."""
    facts = {
        "tank": tank_name(record, flag.tank) if flag.tank else "the nearest circle",
        "side": record.side_name(side),
        "other": record.side_name(flag.other),
        "state": "untouched" if flag.state == "alive" else flag.state,
        "perhaps": "" if flag.sure else "perhaps ",
        "count": flag.count,
        "length": mm(flag.length_mm or 0),
        "distance": mm(flag.distance_mm or 0),
        "limit": flag.limit_mm,
        "origin": record.house_rules.max_origin_mm,
        "dashes": record.house_rules.max_dashes,
    }
    plain = CAUSES[flag.cause] if flag.cause else FLAGS[flag.kind]
    return capitalised(plain.format(**facts)), FIGURES.get(flag.cause or flag.kind, "").format(**facts)


def army_doubt_in_words(doubt: Doubt, record: Record) -> str:
    if doubt.why is not Why.UNEQUAL_ARMIES:
        return doubt_in_words(doubt, record)
    sizes = Counter(tank.side for tank in record.photos[-1].tanks)
    armies = ", ".join(f"{side.name} {sizes[side.id]}" for side in record.sides)
    advice = " If they began equal, say how many each had in the house rules." * (not record.house_rules.tanks)
    return f"The sides seem to have begun with different numbers of tanks: {armies}.{advice}"


def photo_label(photo: Photo) -> str:
    return photo.file if photo.time_s is None else f"{photo.file} at {photo.time_s:.1f} s"


def _notes_on_ink(record: Record) -> Iterator[str]:
    for why, words in NO_CALL.items():
        if labels := [photo_label(photo) for photo in record.photos if photo.no_call == why]:
            earlier = f" and {len(labels) - MOST_NAMED} before" * (len(labels) > MOST_NAMED)
            yield words.format(it=", ".join(labels[-MOST_NAMED:]) + earlier)


def missing_in_words(missing: Missing, record: Record, it: str = "this photo") -> str:
    what, to_do = MISSING[missing.why]
    tanks = " and ".join(tank_name(record, tank) for tank in missing.tanks)
    part = f"The part of the sheet by {tanks}" if tanks else "Part of the play"
    then = "A later photo shows it." if missing.shown_later else f"What was played there waits for a photo. {to_do}"
    return f"{what.format(part=part, it=it)} {then}"


def _notes_on_waiting(record: Record) -> Iterator[str]:
    """Of the latest photo that waits: the one that ends its wait ends that of all before it."""
    for photo in [photo for photo in record.photos if photo.is_waiting][-1:]:
        yield from (
            missing_in_words(part, record, photo_label(photo)) for part in photo.missing if not part.shown_later
        )


def _question_in_words(question: Question) -> str:
    if question.kind == "paper":
        return "Is this sheet A4 or A5? On A4 the dashes run too long. On A5, which is half as big, they may be fair."
    if (count := len(question.at_mm)) == 1:
        return "One figure seems to be in neither army. Is it a tank, a rock or just drawing?"
    return f"{count} figures seem to be in neither army. Are they tanks, rocks or just drawing?"


def _notes(record: Record) -> Iterator[str]:
    rules, sides = record.house_rules, record.sides
    shown = ", ".join(side.name.lower() for side in sides)
    if sides and rules.sides and rules.sides != len(sides):
        yield f"The house rules say {rules.sides} sides, but the map shows {len(sides)}: {shown}."
    if sides and rules.turn_order and not rules.order_of({side.id: side.name for side in sides}):
        yield f"The order of play ({', '.join(rules.turn_order)}) is not used, as the sides on the map are {shown}."
    yield from (question.text for question in record.questions)
    if len(sides) < 2 and any(photo.new_ink for photo in record.photos if photo.role == "turn"):
        yield (
            f"{'Only one army' if sides else 'No army'} was found, so no shot is ruled on. Faint tanks, and little"
            " pictures of tanks, are easily missed. Ring each one firmly, and take the map's photo again."
        )
    yield from (army_doubt_in_words(doubt, record) for doubt in record.doubts)


def put_into_words(record: Record) -> None:
    """Fills in each shot's `reason`, each flag's `message`, and the `notes`."""
    for photo in record.photos:
        photo.notes += (missing_in_words(part, record) for part in photo.missing)
        if photo.no_call:
            photo.notes.append(NO_CALL[photo.no_call].format(it="this photo"))
        for flag in photo.flags:
            flag.message = " ".join(flag_in_words(flag, None, record)).strip()
        for turn in photo.turns:
            for flag in (*turn.flags, *turn.dismissed_flags):
                flag.message = " ".join(flag_in_words(flag, turn.side, record)).strip()
            if turn.shot:
                words = explained(turn.shot, record)
                turn.shot.reason = " ".join(filter(None, [words.plain, words.ruling, words.figure]))
    for question in record.questions:
        question.text = _question_in_words(question)
    record.notes = [*_notes(record), *_notes_on_waiting(record), *_notes_on_ink(record)]
