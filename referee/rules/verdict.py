"""What a stroke did to all that it met, and whether any plausible reading says otherwise."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.record import Hit, Verdict
from referee.model.shapes import Stroke
from referee.rules.chance import RISKS, Blur, Clues, Signs
from referee.rules.contact import Alternative
from referee.rules.meetings import Meeting

HARM: dict[Verdict, int] = {"missed": 0, "blocked": 0, "disabled": 1, "destroyed": 2}


@dataclass(frozen=True)
class Effect:
    verdict: Verdict
    hits: tuple[Hit, ...]

    @property
    def harm(self) -> int:
        return sum(HARM[hit.result] for hit in self.hits)

    def without(self, tanks: Collection[str | None]) -> "Effect":
        hits = tuple(hit for hit in self.hits if hit.tank not in tanks)
        return Effect(max((hit.result for hit in hits), key=HARM.__getitem__, default="missed"), hits)


@dataclass(frozen=True, eq=False)
class Rival:
    """What the shot would have done, had one contact been read otherwise."""

    effect: Effect
    meeting: Meeting
    alternative: Alternative


@dataclass(frozen=True, eq=False)
class Ruling:
    stroke: Stroke
    effect: Effect  # the likeliest
    meetings: list[Meeting]  # in order along the stroke
    rivals: list[Rival]  # nearest first
    doubts: tuple[Doubt, ...]  # about the shot as a whole
    clues: Clues

    @property
    def chance(self) -> float:
        return RISKS.chance(self.clues)

    @property
    def plausible_rivals(self) -> list[Rival]:
        """First those that change a tank's fate."""
        plausible = [rival for rival in self.rivals if rival.alternative.plausible]
        return sorted(plausible, key=lambda rival: rival.effect.hits == self.effect.hits)

    @property
    def sure(self) -> bool:
        return RISKS.is_sure(self.clues)

    @property
    def decisive(self) -> Meeting | None:
        """The contact that the loser will want to see: the one in doubt, the hit, the rock, or the nearest tank."""
        if self.plausible_rivals:
            return self.plausible_rivals[0].meeting
        if self.effect.verdict != "missed":
            return next(meeting for meeting in self.meetings if meeting.contact.result == self.effect.verdict)
        near = [meeting for meeting in self.meetings if meeting.kind == "tank"] or [r.meeting for r in self.rivals]
        return min(near, key=lambda meeting: meeting.contact.distance_mm, default=None)

    def played_as(self, rules: HouseRules) -> Effect:
        """The likeliest effect; or, where the house gives a tank the benefit of the doubt, the kindest."""
        rivals = self.plausible_rivals if rules.benefit_of_doubt else []
        return min([self.effect, *(rival.effect for rival in rivals)], key=lambda effect: effect.harm)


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
        return Effect(max((hit.result for hit in hits), key=HARM.__getitem__), tuple(hits))
    return Effect("blocked" if blocked else "missed", ())


def _clues(rivals: Sequence[Rival], doubts: Sequence[Doubt], signs: Signs) -> Clues:
    """Of each contact only the nearest result counts, since a further one lies beyond it."""
    margins: dict[tuple[Meeting, Blur], float] = {}
    for rival in rivals:
        if not (other := rival.alternative).doubt:
            margins[rival.meeting, other.blur] = min(other.errors, margins.get((rival.meeting, other.blur), math.inf))
    whys = (doubt.why for doubt in (*doubts, *(rival.alternative.doubt for rival in rivals)) if doubt)
    return Clues(tuple((blur, errors) for (_, blur), errors in margins.items()), frozenset(whys), signs)


def rule_on(
    stroke: Stroke, meetings: Iterable[Meeting], doubts: Sequence[Doubt], rules: HouseRules, signs: Signs
) -> Ruling:
    ordered = sorted(meetings, key=lambda meeting: meeting.contact.along_mm)
    results = [meeting.contact.result for meeting in ordered]
    effect, rivals = _effect(ordered, results, rules), []
    for i, meeting in enumerate(ordered):
        for alternative in meeting.contact.alternatives:
            other = _effect(ordered, [*results[:i], alternative.result, *results[i + 1 :]], rules)
            if other != effect:
                rivals.append(Rival(other, meeting, alternative))
    rivals.sort(key=lambda rival: rival.alternative.margin_mm)
    shaky = [next((a.result for a in m.contact.alternatives if a.plausible), m.contact.result) for m in ordered]
    stops = (
        m.contact.along_mm for m, result in zip(ordered, shaky, strict=True) if result == m.contact.result == "blocked"
    )
    stop_mm = next(stops, stroke.length_mm + 1)
    doubts = [doubt for doubt in doubts if doubt.along_mm <= max(stop_mm, 0)]  # it may seem to start within a rock
    # Two doubtful rocks hide each other from the one-at-a-time search above.
    if not any(rival.alternative.plausible for rival in rivals) and _effect(ordered, shaky, rules) != effect:
        doubts.append(Doubt(Why.SEVERAL_EDGES))
    ruling = Ruling(stroke, effect, ordered, rivals, tuple(doubts), _clues(rivals, doubts, signs))
    is_explained = ruling.sure or doubts or ruling.plausible_rivals
    return ruling if is_explained else replace(ruling, doubts=(Doubt(Why.HARD_TO_READ),))
