"""The size of the paper: when it is in question, and the readings at the size that a person says it is."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.scene import Scene
from referee.model.house_rules import HouseRules
from referee.model.record import ANSWERS, Correction
from referee.model.shapes import AnyOutline, InkBox, Marks, PageView, Reading, Scale, Stroke, Unseen

A4_MM = (210.0, 297.0)
LONG_ON_A4_MM = 6.6  # honest 5 mm dashes on an A5 sheet measure 7.1 mm when it is taken for A4
SHARES_OF_A4 = {"A4": 1.0, "A5": A4_MM[0] / A4_MM[1]}


_kept = WeakKeyDictionary[Reading, dict[str, Reading]]()  # so that what is settled of a long game is found again


def _is_taken_for_a4(page: PageView) -> bool:
    return page.scale.source == "paper" and tuple(sorted(page.warp.size_mm)) == A4_MM


def may_be_a5(page: PageView, scene: Scene) -> bool:
    """An A4-shaped sheet on which the dashes all run long, of every side that has moved."""
    rules, armies = scene.rules, scene.story.evidence.armies
    if not _is_taken_for_a4(page) or len(armies) < 2:
        return False
    if rules.move_by_flick or rules.max_dash_mm > HouseRules().max_dash_mm:
        return False  # long marks are then to be expected
    dashes = ([d.length_mm for j in scene.tanks if j.army is a for w in j.ways for d, _ in w.dashes] for a in armies)
    usual_mm = [np.percentile(lengths, 30) for lengths in dashes if lengths]
    return bool(usual_mm) and bool(min(usual_mm) > LONG_ON_A4_MM)


def _scaled(marks: Marks, share: float) -> Marks:
    def area(shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda points: points * share)

    def outline(old: AnyOutline) -> AnyOutline:
        return replace(old, points_mm=old.points_mm * share, errors_mm=old.errors_mm * share)

    def stroke(old: Stroke) -> Stroke:
        first, last = (replace(e, error_mm=e.error_mm * share, overrun_mm=e.overrun_mm * share) for e in old.ends)
        return replace(
            old,
            path_mm=old.path_mm * share,
            half_widths_mm=old.half_widths_mm * share,
            errors_mm=old.errors_mm * share,
            ends=(first, last),
            nearby={number: outline(near) for number, near in old.nearby.items()},
            unmapped=tuple(map(outline, old.unmapped)),
        )

    return Marks(
        tuple(map(outline, marks.circles)),
        tuple(map(outline, marks.rocks)),
        tuple(map(stroke, marks.strokes)),
        tuple(replace(dash, path_mm=dash.path_mm * share, error_mm=dash.error_mm * share) for dash in marks.dashes),
        tuple(replace(blot, area=area(blot.area)) for blot in marks.blots),
        tuple(map(area, marks.unexplained)),
        tuple(Unseen(part.why, area(part.area)) for part in marks.unseen),
        vanished=tuple(map(area, marks.vanished)),
        rocks_gone=marks.rocks_gone,
        rocks_left=tuple(map(outline, marks.rocks_left)),
        ghosts=tuple(map(outline, marks.ghosts)),
    )


def _on_paper(reading: Reading, name: str) -> Reading:
    if reading.page is None or not _is_taken_for_a4(page := reading.page):
        return reading
    if name not in (known := _kept.setdefault(reading, {})):
        share, (width, height) = SHARES_OF_A4[name], page.warp.size_mm
        scale = Scale("user", page.scale.error, f"Taken as {name}, by a person's word.")
        boxes = ((ink.kind, np.multiply(ink.box_mm, share).tolist()) for ink in reading.new_ink)
        known[name] = replace(
            reading,
            page=PageView(page.warp.resized((width * share, height * share)), page.edges_found, scale),
            marks=_scaled(reading.marks, share),
            new_ink=tuple(InkBox(kind, tuple(box)) for kind, box in boxes),
        )
    return known[name]


def words_on_paper(readings: Sequence[Reading], corrections: Sequence[Correction]) -> list[Correction]:
    ids = {reading.photo_id for reading in readings}
    return [one for one in corrections if one.kind == "paper" and one.value in ANSWERS["paper"] and one.photo in ids]


def on_paper_as_told(readings: Sequence[Reading], corrections: Sequence[Correction]) -> list[Reading]:
    """The latest word holds, unless the size was given when the photos were read."""
    words = words_on_paper(readings, corrections)
    return [_on_paper(reading, words[-1].value) if words else reading for reading in readings]
