"""Decides what a picture from a running camera does to the game, by reading it on trial.

Only pictures that add something are kept. The rest leave no trace, so the kept ones, read again, give the same game.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from referee.io.source import Source
from referee.match import Match
from referee.model.house_rules import HouseRules
from referee.model.record import Correction
from referee.model.shapes import Marks, Reading
from referee.vision.compare import Comparison
from referee.vision.see import Sight, see
from referee.watching.changes import Change
from referee.watching.watcher import Moment, Watcher

AS_MUCH_SEEN = 0.98
NO_SHEET = "No sheet with tanks on it can be seen. Get the whole sheet in view."
UNDER_SOMETHING = "The new ink runs under something on the page. Move it away."


@dataclass(frozen=True, eq=False)
class Trial:
    """map: it replaces the map, since play has not begun. added: it follows the earlier pictures."""

    kind: Literal["map", "added", "nothing", "refused"]
    match: Match  # with the picture in it, as its last
    on_old_map: Reading | None = None  # how a new map lies on the one that it replaces
    comparison: Comparison | None = None  # with the earlier pictures, if it follows them

    @property
    def reading(self) -> Reading:
        return self.match.readings[-1]

    @property
    def is_kept(self) -> bool:
        return self.kind in ("map", "added")

    def tell(self, watcher: Watcher, moment: Moment) -> None:
        page = self.reading.page
        if self.kind == "refused" or page is None or self.reading.close_up:
            watcher.refused()
        else:
            change = None if self.kind == "map" else moment.change
            watcher.know(moment.frame.pixels, page.warp.corners_px, page.warp.size_mm, change)


def _is_cut_short(marks: Marks, change: Change) -> bool:
    """Half a stroke would get a wrong call now, and its other half another when the pen is picked up."""
    if any(change.covers(stroke.path_mm) for stroke in marks.strokes):
        return True
    cut_off = any(end.cut_off for stroke in marks.strokes for end in stroke.ends)
    return change.ink_runs_under and (cut_off or any(change.covers(dash.path_mm) for dash in marks.dashes))


def _ends_a_wait(match: Match, tried: Match, rules: HouseRules | None, corrections: Sequence[Correction]) -> bool:
    """Whether the picture shows a part of the play that the last one hid, if only as bare paper."""
    if not (match.sheet and match.sheet.unseen):
        return False
    before, after = (sum(p.is_waiting for p in one.record(rules, corrections).photos) for one in (match, tried))
    return after < before


def trial_of(
    match: Match,
    sight: Sight,
    change: Change | None,
    rules: HouseRules | None = None,
    corrections: Sequence[Correction] = (),
) -> Trial:
    """Of a picture that has been seen as the next of this game."""
    tried = match.branch()
    reading = tried.keep(sight)
    if change and _is_cut_short(reading.marks, change):
        reading = (tried := match.branch()).add_problem(sight.source, UNDER_SOMETHING)
    if reading.problem:
        return Trial("refused", tried)
    if reading.close_up:
        adds = any(shot.evidence_photo == reading.photo_id for shot in tried.record(rules, corrections).shots)
    else:
        adds = bool(reading.new_ink) or reading.marks.has_ink or _ends_a_wait(match, tried, rules, corrections)
    return Trial("added" if adds else "nothing", tried, comparison=sight.comparison)


def _sees_as_much(new: Match, old: Match) -> bool:
    assert new.sheet is not None and old.sheet is not None
    if new.sheet.has_edges != old.sheet.has_edges:
        return new.sheet.has_edges
    return bool(np.mean(new.sheet.seen) >= AS_MUCH_SEEN * np.mean(old.sheet.seen))


def tried(
    match: Match,
    source: Source,
    moment: Moment | None = None,
    rules: HouseRules | None = None,
    corrections: Sequence[Correction] = (),
    has_begun: bool = False,
) -> Trial:
    """Until someone moves or fires, the map is whichever picture last showed it whole.

    A caller who knows that play `has_begun` saves ruling on the whole game again to find out.
    """

    def as_the_next() -> Trial:
        sight = see(source, match.sheet, match.hints)
        return trial_of(match, sight, moment.change if moment else None, rules, corrections)

    if has_begun:
        return as_the_next()
    before = match.record(rules, corrections) if match.readings else None
    is_game = before is not None and len(before.sides) > 1
    following = None
    if before and is_game:
        following = as_the_next()
        if before.turns or (following.is_kept and following.match.record(rules, corrections).turns):
            return following
        if following.reading.close_up or following.reading.problem == UNDER_SOMETHING:
            return following
    fresh = match.branch(empty=True)
    if fresh.add(source).problem:
        return following or Trial("refused", fresh)
    has_sides = len(fresh.record(rules).sides) > 1
    if not has_sides and fresh.sheet and not fresh.sheet.has_edges:  # a face, or the ceiling
        (fresh := match.branch(empty=True)).add_problem(source, NO_SHEET)
        return following or Trial("refused", fresh)
    if following and (not has_sides or not _sees_as_much(fresh, match)):
        return following
    if following and following.kind == "refused" and moment and moment.change:
        return following  # it is the same sheet, badly seen
    return Trial("map", fresh, following.reading if following and following.reading.page else None)
