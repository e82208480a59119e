"""Puts the truth in place of one stage at a time, to see which stage each wrong call goes away with."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from typing import Any
from unittest.mock import patch

import numpy as np
import shapely

import referee
from calibration.measure.cases import Case, Step, TrueShot
from calibration.measure.marking import CLEAR_MM, RIGHT, SAME_PLACE_MM, Result, marked
from calibration.measure.truth import moved, true_layers, true_page, true_shapes
from calibration.simulator.ink import Mark
from referee.model.curves import Array
from referee.model.house_rules import HouseRules
from referee.model.shapes import Circle, Marks, Reading
from referee.model.warp import Warp
from referee.replay import replay
from referee.rules.chance import Signs
from referee.rules.contact import rock_contact, tank_contact
from referee.rules.meetings import Meeting
from referee.rules.verdict import rule_on
from referee.vision.page.flatten import Flat, Pyramid, flattened
from referee.vision.registration.register import Registration

STAGES = ("warp", "network", "rough shapes", "measured shapes", "story")
TRUE_WARP_ERROR_MM = 0.03
Call = tuple[int, tuple[float, ...]]  # the photo, and where the shot ends


class _Oracle:
    """Stands in for parts of the referee while it reads one photo."""

    def __init__(self, step: Step, earlier: list[Mark]) -> None:
        self._step, self._earlier, self._warp = step, earlier, true_page(step.view).warp

    def _flattened(self, photo: Pyramid, warp: Warp, has_edges: bool) -> Flat:
        self._warp = warp
        return flattened(photo, warp, has_edges)

    def _layers(self, now: Array, before: Array | None = None, old_ink: Array | None = None, *_: object) -> Any:
        old, new = (moved(marks, self._step.view, self._warp) for marks in (self._earlier, self._step.marks))
        return true_layers(old, new if before is not None else old + new, now, before, old_ink)

    def _shapes(self) -> Marks:
        return true_shapes(moved(self._step.marks, self._step.view, self._warp), count())

    def stand_ins(self, stage: str) -> dict[str, Callable[..., Any]]:
        """By the name of what each replaces, under referee.vision."""
        page = true_page(self._step.view)
        by_stage: dict[str, dict[str, Callable[..., Any]]] = {
            "warp": {
                "compare.first_frame": lambda *_: page,
                "compare.register": lambda *_: Registration(page.warp, 1.0, lambda _: TRUE_WARP_ERROR_MM),
            },
            "network": {"compare.segment": self._layers, "compare.segment_changes": self._layers},
            "rough shapes": {
                "marks.find.shot_lines": lambda *_: [stroke.path_mm for stroke in self._shapes().strokes],
                "marks.find.bodies_in": lambda *_: (list(self._shapes().circles), list(self._shapes().rocks)),
                "marks.find.detect_dashes": lambda *_: self._shapes().dashes,
                "marks.find.blots_in": lambda *_: list(self._shapes().blots),
            },
        }
        return {"compare.flattened": self._flattened, **by_stage[stage]}


def _read_with_true(stage: str, case: Case) -> list[Reading]:
    if stage == "measured shapes":
        ids = count(1)
        return [Reading(str(n), "", true_page(s.view), true_shapes(s.marks, ids)) for n, s in enumerate(case.steps)]
    match, earlier = referee.Match(), list[Mark]()
    for step in case.steps:
        with ExitStack() as stack:
            for name, stand_in in _Oracle(step, earlier).stand_ins(stage).items():
                stack.enter_context(patch(f"referee.vision.{name}", stand_in))
            match.add(step.pixels)
        earlier = earlier + step.marks
    return list(match.readings)


def _is_right_in_the_true_story(true: TrueShot, step: Step, readings: Sequence[Reading]) -> bool:
    """The referee's own shapes, told which stroke is the shot, which way it ran and where the tanks stood."""
    if (page := readings[-1].page) is None or not readings[-1].marks.strokes:
        return False
    rules, seen = HouseRules(), [circle for reading in readings for circle in reading.marks.circles]

    def placed(points_mm: Array) -> Array:
        return page.warp.to_mm(step.view.to_px(points_mm))

    def circle_at(at_mm: Array) -> Circle | None:
        apart = {circle: float(np.hypot(*(circle.centre_mm - placed(at_mm)[0]))) for circle in seen}
        return min((c for c in apart if apart[c] < SAME_PLACE_MM), key=apart.__getitem__, default=None)

    path = shapely.LineString(placed(true.path_mm))
    stroke = min(readings[-1].marks.strokes, key=lambda one: shapely.hausdorff_distance(one.rough_line, path))
    first, last = (path.project(shapely.Point(end)) for end in stroke.path_mm[[0, -1]])
    stroke = stroke if first < last else stroke.reversed()
    tanks = filter(None, map(circle_at, true.targets_mm))
    meetings = [Meeting(str(tank.id), "tank", tank_contact(stroke, tank, rules)) for tank in tanks]
    meetings += [Meeting("", "rock", rock_contact(stroke, r, rules)) for one in readings for r in one.marks.rocks]
    effect = rule_on(stroke, meetings, (), rules, Signs()).effect
    hit = {circle and str(circle.id) for circle in map(circle_at, true.hits_mm)}
    return effect.verdict == true.verdict and {one.tank for one in effect.hits} == hit


def _call(photo: int, at_mm: Array | None) -> Call:
    return photo, () if at_mm is None else tuple(at_mm.tolist())


def blamed(case: Case, readings: Sequence[Reading], results: Sequence[Result]) -> Iterator[Result]:
    """For each clear shot that was called wrongly, whether it is right with the truth in place of each stage."""
    if not (wrong := {_call(r.photo, r.at_mm) for r in results if r.figure == RIGHT and not r.value}):
        return
    for stage in STAGES[:-1]:
        mended = _read_with_true(stage, case)
        for result in marked(case, mended, replay(mended)):
            if result.figure == RIGHT and _call(result.photo, result.at_mm) in wrong:
                yield replace(result, figure=f"mended by the true {stage}")
    for photo, step in enumerate(case.steps):
        for true in step.shots:
            if true.margin_mm >= CLEAR_MM and _call(photo, true.path_mm[-1]) in wrong:
                is_right = _is_right_in_the_true_story(true, step, readings[: photo + 1])
                yield Result(f"mended by the true {STAGES[-1]}", is_right, photo, true.path_mm[-1])
