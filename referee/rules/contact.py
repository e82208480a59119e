"""One stroke against one tank or rock."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import shapely

from referee.model.curves import Array, runs
from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.record import Verdict
from referee.model.shapes import Outline, Stroke
from referee.rules.chance import PLAUSIBLE_RISK, RISKS, Blur

SURE_ERRORS = 3.0  # no measurement is taken to be out by more standard errors than this
ERROR_GAIN = 1.15  # the gauge's own estimate is a little low on a soft picture
UNSEEN_SWERVE = 0.05  # radians: how far from straight on a tail may run where it cannot be seen
LOST_BESIDE_INK_MM, ABRUPT_MM = 0.5, 1.0  # blur hides so much of a line; a tail with a larger error is fading
MOST_OVERSHOOT_ERROR_MM = 1.6  # of 408 simulated tails with an error over 2 mm, 2 were 9 mm too long and 88 too short
SEEN_END_MM = 0.5  # the error of an end that plainly shows
PASSAGES_KEPT = 256  # a live game is ruled afresh after each photo, and has some five to a shot
Measure = Literal["gap", "overlap", "beyond", "tail"]


@dataclass(frozen=True)
class Alternative:
    """Another result, and how far the stroke is from it."""

    result: Verdict
    margin_mm: float
    error_mm: float
    doubt: Doubt | None = None  # a reason to doubt the call, whatever the margin
    blur: Blur = "edge"

    @property
    def errors(self) -> float:
        return self.margin_mm / max(self.error_mm, 1e-3)

    @property
    def plausible(self) -> bool:
        return self.doubt is not None or RISKS.of_margin(self.blur, self.errors) > PLAUSIBLE_RISK


@dataclass(frozen=True, eq=False)
class Contact:
    outline: Outline
    result: Verdict
    along_mm: float  # where on the stroke it begins
    measure: Measure
    distance_mm: float
    error_mm: float  # of that distance
    span_mm: Array
    alternatives: tuple[Alternative, ...]

    @property
    def nearest(self) -> Alternative:
        return min(self.alternatives, key=lambda alternative: alternative.margin_mm)


def edge_error_mm(stroke_error_mm: Array | float, outline_error_mm: Array | float) -> Array:
    """Of the distance between two measured edges."""
    error: Array = ERROR_GAIN * np.hypot(stroke_error_mm, outline_error_mm)
    return error


class _Passage:
    """An outline in the stroke's own terms: along it, and across it toward the outline's shallower side."""

    def __init__(self, stroke: Stroke, outline: Outline) -> None:
        self.stroke, self.outline = stroke, outline
        edge = outline.points_mm
        self.index = np.full(len(edge), np.hypot(*(stroke.path_mm - outline.centre_mm).T).argmin())
        for _ in range(3):  # each point slides along the stroke until it is abreast
            relative, way = edge - stroke.path_mm[self.index], stroke.tangents[self.index]
            self.along = stroke.along_mm[self.index] + (relative * way).sum(axis=1)
            self.index = np.minimum(np.searchsorted(stroke.along_mm, self.along), len(stroke.path_mm) - 1)
        relative, self.normal = edge - stroke.path_mm[self.index], stroke.tangents[self.index][:, ::-1] * (1, -1)
        self.across = (relative * self.normal).sum(axis=1)
        self.half = stroke.half_widths_mm[self.index]
        beside = (self.along >= 0) & (self.along <= stroke.length_mm)
        self.beside = beside if beside.any() else np.ones(len(edge), bool)
        if self.across[self.beside].max() > -self.across[self.beside].min():
            self.across, self.normal = -self.across, -self.normal
        self.tip = int(np.where(self.beside, self.across, -np.inf).argmax())
        self.in_line = np.abs(self.across) <= self.half + 0.12
        self.in_line[self.tip] |= not self.in_line.any()
        self.entry_mm = float(self.along[self.in_line].min())

    @property
    def overlap_mm(self) -> float:
        """How far the outline reaches past the stroke's near edge."""
        return float(self.across[self.tip] + self.half[self.tip])

    @property
    def beyond_mm(self) -> float:
        """How much of the outline shows past the stroke's far edge."""
        return float(self.across[self.tip] - self.half[self.tip])

    def error_mm(self) -> float:
        return float(edge_error_mm(self.stroke.errors_mm[self.index[self.tip]], self.outline.errors_mm[self.tip]))

    def outward_error_mm(self, behind_mm: Array) -> float:
        """Toward the stroke. Any doubtful part of the outline may be its true tip, though it lies this far behind."""
        errors = edge_error_mm(self.stroke.errors_mm[self.index], self.outline.errors_mm)
        return float((errors - behind_mm / SURE_ERRORS).max())

    def span(self, distance_mm: float) -> Array:
        tip = self.outline.points_mm[self.tip]
        return np.array([tip - self.normal[self.tip] * distance_mm, tip])

    def skip_mm(self) -> float:
        """The length of the skip that the whole touch lies in; 0 if any of it is real ink."""
        touching = self.index[self.in_line]
        if self.stroke.inked[touching.min() : touching.max() + 1].any():
            return 0.0
        skips = [(start, stop) for start, stop in runs(~self.stroke.inked) if start <= touching[0] < stop]
        return float(self.stroke.along_mm[skips[0][1] - 1] - self.stroke.along_mm[skips[0][0]]) + 0.1


def _tail_doubt(stroke: Stroke, short_by_mm: float) -> Doubt | None:
    tail = stroke.ends[1]
    if tail.cut_off:
        return Doubt(Why.OUT_OF_SIGHT)
    if short_by_mm < tail.hidden_mm:
        return Doubt(Why.OVER_OLDER_INK)
    return Doubt(Why.FADES_OUT) if short_by_mm < tail.faded_mm else None


def _error_if_shorter_mm(stroke: Stroke) -> float:
    """A vague tail may go further than it seems to, but it seldom stops sooner, unless it has sunk into the noise."""
    tail = stroke.ends[1]
    return (
        tail.error_mm
        if tail.faded_mm
        else min(tail.error_mm, MOST_OVERSHOOT_ERROR_MM, SEEN_END_MM + tail.unseen_mm / 2)
    )


def _untouched(passage: _Passage, touch: Verdict) -> Contact:
    stroke, outline = passage.stroke, passage.outline
    span = shapely.get_coordinates(shapely.shortest_line(stroke.ink, outline.area))
    gap = float(np.hypot(*(span[1] - span[0])))
    past_the_ends = passage.along - np.clip(passage.along, 0, stroke.length_mm)
    gaps = np.hypot(np.maximum(np.abs(passage.across) - passage.half, 0), past_the_ends)
    error = passage.outward_error_mm(gaps - gaps.min())
    astray_mm = SURE_ERRORS * error + UNSEEN_SWERVE * gap
    if passage.entry_mm > stroke.length_mm - 0.1 and passage.across.max() + passage.half.max() > -astray_mm:
        error = float(np.hypot(error, stroke.ends[1].error_mm))
        short = Alternative(touch, gap, error, _tail_doubt(stroke, gap), "end")
        return Contact(outline, "missed", passage.entry_mm, "tail", gap, error, span, (short,))
    return Contact(outline, "missed", passage.entry_mm, "gap", gap, error, span, (Alternative(touch, gap, error),))


def _ends_in(stroke: Stroke, outline: Outline) -> bool:
    """A plain line that is lost just as it meets dark ink has more likely gone in than stopped there."""
    tail = stroke.ends[1]
    is_plain = tail.error_mm < ABRUPT_MM or not tail.unseen_mm
    unseen = np.outer([0, min(LOST_BESIDE_INK_MM, tail.overrun_mm) * is_plain], stroke.tangents[-1])
    return bool(shapely.contains_xy(outline.area, stroke.path_mm[-1] + unseen).any())


@lru_cache(maxsize=PASSAGES_KEPT)
def _passing(stroke: Stroke, outline: Outline, touch: Verdict) -> tuple[Contact | None, _Passage]:
    """The miss, if it is one, and the passage. No house rule bears on them."""
    passage = _Passage(stroke, stroke.nearby.get(outline.id, outline))
    touches = stroke.ink.intersects(passage.outline.area) or _ends_in(stroke, passage.outline)
    return None if touches else _untouched(passage, touch), passage


def _touch(stroke: Stroke, outline: Outline, rules: HouseRules, touch: Verdict) -> tuple[Contact, _Passage]:
    miss, passage = _passing(stroke, outline, touch)
    if miss:
        return miss, passage
    overlap, error, skip = max(passage.overlap_mm, 0), passage.error_mm(), passage.skip_mm()
    doubt = Doubt(Why.PEN_SKIPPED) if skip else None
    if skip > rules.max_skip_mm:
        lifted = (Alternative(touch, skip - rules.max_skip_mm, stroke.ends[1].error_mm, doubt),)
        return Contact(passage.outline, "missed", passage.entry_mm, "gap", 0, error, passage.span(0), lifted), passage
    short = Alternative("missed", max(stroke.length_mm - passage.entry_mm, 0), _error_if_shorter_mm(stroke), blur="end")
    alternatives = (Alternative("missed", overlap, error, doubt), short)
    span = passage.span(overlap)
    return Contact(passage.outline, touch, passage.entry_mm, "overlap", overlap, error, span, alternatives), passage


def rock_contact(stroke: Stroke, rock: Outline, rules: HouseRules) -> Contact:
    """Blocked by any touch of the inks."""
    return _touch(stroke, rock, rules, "blocked")[0]


def _exit_mm(passage: _Passage, centre_mm: float) -> float:
    """Where the stroke's line leaves the outline."""
    return max(centre_mm, float(passage.along[passage.in_line].max()))


def tank_contact(stroke: Stroke, tank: Outline, rules: HouseRules) -> Contact:
    """Destroyed if the tank shows on both sides of the stroke, disabled if only touched."""
    contact, passage = _touch(stroke, tank, rules, "destroyed" if rules.any_touch_destroys else "disabled")
    if contact.result != "disabled":
        return contact
    spare, error, tail_error = passage.beyond_mm - rules.sliver_mm, passage.error_mm(), stroke.ends[1].error_mm
    if spare < 0:
        error = passage.outward_error_mm(np.abs(passage.across - passage.across[passage.tip]))
        doubt = Doubt(Why.SLIVER) if passage.beyond_mm > 0 else None
        return replace(contact, alternatives=(*contact.alternatives, Alternative("destroyed", -spare, error, doubt)))
    centre_mm = float(passage.along.min() + passage.along.max()) / 2
    past_centre = stroke.length_mm - (centre_mm if rules.past_centre_destroys else _exit_mm(passage, centre_mm))
    if past_centre < 0 and _ends_in(stroke, passage.outline):
        further = Alternative("destroyed", -past_centre, tail_error, _tail_doubt(stroke, -past_centre), "end")
        span = np.array([stroke.path_mm[-1], stroke.path_mm[-1] - stroke.tangents[-1] * past_centre])
        alternatives = (*contact.alternatives, further)
        ending = replace(contact, measure="tail", distance_mm=-past_centre, error_mm=tail_error, span_mm=span)
        return replace(ending, alternatives=alternatives)
    shorter = Alternative("disabled", abs(past_centre), _error_if_shorter_mm(stroke), blur="end")
    return replace(
        contact,
        result="destroyed",
        measure="beyond",
        distance_mm=passage.beyond_mm,
        span_mm=passage.span(passage.beyond_mm),
        alternatives=(Alternative("disabled", spare, error), shorter, *contact.alternatives),
    )
