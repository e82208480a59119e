"""One stroke against the whole position: the verdict, how sure it is, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from referee.model import record
from referee.model.curves import runs
from referee.model.house_rules import HouseRules
from referee.model.record import Hit, Verdict, points
from referee.model.shapes import Outline, PageView, Stroke
from referee.model.warp import Warp
from referee.rules.contact import Alternative, Contact, rock_contact, tank_contact
from referee.rules.position import Position, Tank

NEAR_MISS_MM = 3.0  # nearer than this, a miss is worth showing
VACATED = "a vacated circle"  # which has no id
CLEAR_OF_ORIGIN_POINTS = 20  # of a stroke, 4 mm
UNCOUNTED_EDGE_MM = 1.0  # a circle too faint to count may also be outlined too small
STRETCHED, ODD_SHEET_ERROR = 1.4, 0.05  # the tanks' length over their width; the scale's error on no known paper
PLAIN_BREAK_MM = 1.0  # longer than a skip may be
EDGE_SHOWN_MM = 14.0  # how much of the stroke to each side of a contact goes in the record


@dataclass(frozen=True, eq=False)
class Meeting:
    """A contact with something that has a name."""

    target: str
    contact: Contact
    is_tank: bool


@dataclass(frozen=True)
class Effect:
    verdict: Verdict
    hits: tuple[Hit, ...]


@dataclass(frozen=True, eq=False)
class Rival:
    """What the shot would have done, had one contact been read otherwise."""

    effect: Effect
    meeting: Meeting
    alternative: Alternative


@dataclass(frozen=True, eq=False)
class Ruling:
    stroke: Stroke
    effect: Effect
    meetings: list[Meeting]
    rivals: list[Rival]  # nearest first
    doubts: tuple[str, ...] = ()  # about the shot as a whole

    @property
    def plausible_rivals(self) -> list[Rival]:
        return [rival for rival in self.rivals if rival.alternative.plausible]

    @property
    def sure(self) -> bool:
        return not self.doubts and not self.plausible_rivals

    @property
    def decisive(self) -> Meeting | None:
        """The contact that the loser will want to see."""
        if self.plausible_rivals:
            return self.plausible_rivals[0].meeting
        hit = {hit.tank for hit in self.effect.hits}
        same = [meeting for meeting in self.meetings if meeting.contact.result == self.effect.verdict]
        if self.effect.verdict != "missed" and same:
            return next((meeting for meeting in same if meeting.target in hit), same[0])
        return self.rivals[0].meeting if self.rivals else None


def _effect(meetings: Sequence[Meeting], results: Sequence[Verdict], rules: HouseRules) -> Effect:
    """A stroke acts on every tank along it up to the first rock. Its verdict is the worst that it did."""
    hits, blocked = [], False
    for meeting, result in zip(meetings, results, strict=True):
        if blocked := result == "blocked":
            break
        if result != "missed":
            hits.append(Hit(tank=meeting.target, result="destroyed" if result == "destroyed" else "disabled"))
            if not rules.hits_every_tank:
                break
    if hits:
        return Effect("destroyed" if any(hit.result == "destroyed" for hit in hits) else "disabled", tuple(hits))
    return Effect("blocked" if blocked else "missed", ())


def doubted(contact: Contact, result: Verdict, doubt: str) -> Contact:
    """The contact, with one more way that it could have gone."""
    alternative = Alternative(result, contact.nearest.margin_mm, contact.nearest.error_mm, doubt)
    return replace(contact, alternatives=(*contact.alternatives, alternative))


def discounted(contact: Contact, doubt: str) -> Contact:
    """A touch on something that is probably, but not certainly, no target."""
    if contact.result == "missed":
        return contact
    return doubted(
        replace(contact, result="missed", alternatives=(replace(contact.nearest, result="missed"),)),
        contact.result,
        doubt,
    )


def _meet_tank(stroke: Stroke, tank: Tank, rules: HouseRules, is_friend: bool) -> Contact | None:
    if tank.state == "destroyed" and (is_friend or not tank.may_be_wrecked_or_not):
        return rock_contact(stroke, tank.circle, rules) if rules.wrecks_block else None
    rules_here = rules
    if tank.state == "disabled" and rules.second_graze_destroys:
        rules_here = HouseRules(any_touch_destroys=True, max_skip_mm=rules.max_skip_mm)
    contact = tank_contact(stroke, tank.circle, rules_here)
    if tank.state == "destroyed" and rules.wrecks_block and contact.result != "missed":
        return doubted(rock_contact(stroke, tank.circle, rules), contact.result, f"{tank.id} may be no wreck")
    if tank.state == "destroyed":
        return discounted(contact, f"{tank.id} may have survived the earlier shot")
    if not tank.redrawn and (contact.result != "missed" or contact.distance_mm < NEAR_MISS_MM):
        touch: Verdict = "destroyed" if rules_here.any_touch_destroys else "disabled"
        return doubted(contact, touch if contact.result == "missed" else "missed", f"{tank.id} was not drawn again")
    if contact.result != "missed" and tank.other_end is not None:
        return doubted(contact, "missed", f"{tank.id} may stand at the other end of its trail")
    if contact.result != "missed" and tank.may_be_wrecked_or_not:
        return doubted(contact, "missed", f"{tank.id} may already have been destroyed")
    return contact


def _reach_mm(stroke: Stroke, targets: Sequence[Outline]) -> float:
    """Nothing further from the stroke can bear on the call, or be its nearest miss."""
    nearest = min((float(target.area.distance(stroke.rough_line)) for target in targets), default=np.inf)
    return np.inf if stroke.ends[1].cut_off else max(nearest, stroke.ends[1].overrun_mm) + 2 * NEAR_MISS_MM


def meetings_of(stroke: Stroke, shooter: Tank | None, position: Position, rules: HouseRules) -> list[Meeting]:
    """The tank that fired is never hit. Wrecks and vacated circles stop nothing."""
    reach = _reach_mm(stroke, [tank.circle for tank in position.standing if not shooter or tank.side != shooter.side])
    rocks = {name: rock for name, rock in position.rocks.items() if rock.area.distance(stroke.rough_line) < reach}
    meetings = [Meeting(name, rock_contact(stroke, rock, rules), False) for name, rock in rocks.items()]
    for circle in position.vacated if rules.vacated_block else ():
        meetings.append(Meeting(VACATED, rock_contact(stroke, circle, rules), False))
    for tank in position.tanks.values():
        if tank.other_end is None and tank.circle.area.distance(stroke.rough_line) > reach:
            continue
        is_friend = shooter is not None and tank.side == shooter.side and not rules.friendly_fire
        spared = (shooter is not None and tank.id == shooter.id) or (is_friend and tank.state != "destroyed")
        if not spared and (contact := _meet_tank(stroke, tank, rules, is_friend)):
            meetings.append(Meeting(tank.id, contact, True))
            if tank.other_end is not None and (there := tank_contact(stroke, tank.other_end, rules)).result != "missed":
                meetings.append(
                    Meeting(tank.id, discounted(there, f"{tank.id} may stand at this end of its trail"), True)
                )
    return meetings


def doubts_on_the_way(stroke: Stroke, position: Position, rules: HouseRules) -> list[str]:
    """Past the place that it was fired from."""
    onward = shapely.LineString(stroke.path_mm[min(CLEAR_OF_ORIGIN_POINTS, len(stroke.path_mm) - 2) :])
    doubts, reach_mm = [], stroke.half_widths_mm.max() + UNCOUNTED_EDGE_MM
    if any(circle.area.dwithin(onward, reach_mm) for circle in (*position.doubtful, *stroke.unmapped)):
        doubts.append("it touches a circle that was not counted, and may be a tank")
    break_mm = max((np.ptp(stroke.along_mm[start:stop]) for start, stop in runs(~stroke.inked)), default=0)
    if break_mm > rules.max_skip_mm + PLAIN_BREAK_MM:
        doubts.append(f"the line breaks off for {break_mm:.0f} mm, and may be two")
    return doubts


def doubts_of_the_page(page: PageView, position: Position) -> list[str]:
    """A hard shadow taken for an edge gives a sheet of an odd shape, with tanks stretched one way and many lost."""
    if not page.edges_found or page.scale.error < ODD_SHEET_ERROR or len(position.tanks) < 4:
        return []
    spreads = [np.cov(tank.circle.points_mm.T) for tank in position.tanks.values()]
    across, along = np.linalg.eigvalsh(np.mean([spread / np.trace(spread) for spread in spreads], axis=0))
    doubt = "the tanks all look stretched, so the sheet's corners may be wrong in the first photo"
    return [doubt] if along > STRETCHED**2 * across else []


def rule_on(stroke: Stroke, meetings: Sequence[Meeting], rules: HouseRules, doubts: Sequence[str] = ()) -> Ruling:
    ordered = sorted(meetings, key=lambda meeting: meeting.contact.along_mm)
    results = [meeting.contact.result for meeting in ordered]
    effect, rivals = _effect(ordered, results, rules), []
    for i, meeting in enumerate(ordered):
        for alternative in meeting.contact.alternatives:
            other = _effect(ordered, [*results[:i], alternative.result, *results[i + 1 :]], rules)
            if other != effect:
                rivals.append(Rival(other, meeting, alternative))
    rivals.sort(key=lambda rival: rival.alternative.margin_mm)
    # Two doubtful rocks hide each other from the one-at-a-time search above.
    shaky = [next((a.result for a in m.contact.alternatives if a.plausible), m.contact.result) for m in ordered]
    if not any(rival.alternative.plausible for rival in rivals) and _effect(ordered, shaky, rules) != effect:
        doubts = (*doubts, "it passes several edges too closely to tell")
    return Ruling(stroke, effect, ordered, rivals, tuple(doubts))


def _mm(distance_mm: float) -> str:
    return f"{distance_mm:.2f} mm" if distance_mm < 1 else f"{distance_mm:.1f} mm"


def _described(meeting: Meeting) -> str:
    contact, name = (
        meeting.contact,
        meeting.target if meeting.is_tank or meeting.target == VACATED else f"rock {meeting.target}",
    )
    distance = _mm(contact.distance_mm)
    if contact.result == "missed":
        if contact.measure == "gap":
            return f"passes {name} by {distance}"
        return f"stops {distance} short of {name}" if contact.measure == "tail" else f"crosses the place of {name}"
    if contact.measure == "beyond":
        return f"goes through {name}, and {distance} of {name} shows on its far side"
    if contact.measure == "tail":
        return f"ends inside {name}, {distance} short of destroying it"
    if contact.result != "disabled":
        return f"runs {distance} into {name}" if contact.beyond_mm < 1 else f"runs into {name}"
    shows = f"only {_mm(contact.beyond_mm)}" if contact.beyond_mm > 0 else "none"
    return f"overlaps {name} by {distance}, and {shows} of {name} shows on its far side"


def _reason(ruling: Ruling) -> str:
    hit = {hit.tank for hit in ruling.effect.hits}
    told = [meeting for meeting in ruling.meetings if meeting.target in hit]
    if ruling.effect.verdict == "blocked":
        told = [next(meeting for meeting in ruling.meetings if meeting.contact.result == "blocked")]
    decisive = ruling.decisive
    if decisive and decisive not in told and (decisive.contact.distance_mm < 5 * NEAR_MISS_MM or not ruling.sure):
        told = sorted([*told, decisive], key=lambda meeting: meeting.contact.along_mm)
    reason = "The stroke " + ("; then it ".join(map(_described, told)) or "comes near no tank and no rock") + "."
    for rival in ruling.plausible_rivals[:1]:
        why = rival.alternative.doubt or f"the measurement is good to about {_mm(2 * rival.alternative.error_mm)}"
        other = rival.effect.verdict
        instead = (
            f"it may be {other}" if other != ruling.effect.verdict else f"{rival.meeting.target}'s fate may differ"
        )
        reason += f" Too close to call: {why}, so {instead}."
    return reason + "".join(f" Unsure: {doubt}." for doubt in ruling.doubts)


def _contact_record(meeting: Meeting, ruling: Ruling, warp: Warp) -> record.Contact:
    contact, stroke = meeting.contact, ruling.stroke
    near = np.hypot(*(stroke.path_mm - contact.span_mm[0]).T) < EDGE_SHOWN_MM
    edges, outline = [edge[near][::2] for edge in stroke.edges_mm], _thinned(contact.outline)
    return record.Contact(
        target=meeting.target,
        result=contact.result,
        decisive=meeting is ruling.decisive,
        measure=contact.measure,
        distance_mm=round(contact.distance_mm, 3),
        margin_mm=round(contact.nearest.margin_mm, 3),
        error_mm=round(contact.nearest.error_mm, 3),
        span_mm=points(contact.span_mm),
        span_px=points(warp.to_px(contact.span_mm)),
        outline_mm=points(outline),
        outline_px=points(warp.to_px(outline)),
        edges_mm=[points(edge) for edge in edges],
        edges_px=[points(warp.to_px(edge)) for edge in edges],
    )


def _thinned(outline: Outline) -> np.ndarray:
    return np.array(outline.area.exterior.simplify(0.01, preserve_topology=False).coords)


def shot_record(ruling: Ruling, shooter: Tank | None, warp: Warp, photo_id: str) -> record.Shot:
    rival = next(iter(ruling.plausible_rivals or ruling.rivals), None)
    shown = [
        meeting
        for meeting in ruling.meetings
        if meeting is ruling.decisive
        or meeting.contact.result != "missed"
        or meeting.contact.distance_mm < NEAR_MISS_MM
    ]
    path = np.array(ruling.stroke.line.simplify(0.05, preserve_topology=False).coords)
    fate_hangs = any(rival.effect.hits != ruling.effect.hits for rival in ruling.plausible_rivals)
    return record.Shot(
        shooter=shooter.id if shooter else None,
        verdict=ruling.effect.verdict,
        hits=list(ruling.effect.hits),
        sure=ruling.sure,
        margin_mm=round(ruling.rivals[0].alternative.margin_mm, 3) if ruling.rivals else None,
        error_mm=round(
            (ruling.rivals[0].alternative.error_mm if ruling.rivals else float(np.median(ruling.stroke.errors_mm))), 3
        ),
        runner_up=rival.effect.verdict if rival else None,
        needs_look=fate_hangs or bool(ruling.doubts and ruling.effect.hits),
        evidence_photo=photo_id,
        contacts=[_contact_record(meeting, ruling, warp) for meeting in shown],
        path_mm=points(path),
        path_px=points(warp.to_px(path)),
        reason=_reason(ruling),
    )
