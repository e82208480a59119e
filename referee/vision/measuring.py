"""The marks of one photo, measured from plain data that can be handed to another process."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.shapes import Circle, InkBox, Marks, Outline, Rock, beside
from referee.model.warp import Warp
from referee.runtime import networks
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import grown, mask_of
from referee.vision.ink.new_ink import named, new_ink_chances, new_patches, was_bare
from referee.vision.ink.segment import Layers
from referee.vision.marks.find import find_marks
from referee.vision.marks.gained import Surroundings
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.nearby import NEAR_MM, cells_near_bodies, with_nearby, with_own_outlines
from referee.vision.marks.rings import unmapped_rings
from referee.vision.marks.spurs import with_spurs
from referee.vision.marks.unexplained import share_left, vanished_among, with_unexplained
from referee.vision.page.flatten import Flat, Pyramid
from referee.vision.sheet import inked

PLAINLY_NEW = 0.6  # a chance


@dataclass(frozen=True, eq=False)
class Now:
    photo: Pyramid
    warp: Warp
    alignment_error_mm: Callable[[Array], float]
    flat: Flat
    layers: Layers
    clear: Array
    has_edges: bool


@dataclass(frozen=True, eq=False)
class Before:
    """As in `Sheet`."""

    look: Array
    look_dark: Array
    ink: Array
    seen: Array
    outlines: tuple[Outline, ...]
    unexplained: tuple[BaseGeometry, ...]
    ghosts: tuple[Outline, ...]
    next_id: int


Measured = tuple[Marks, tuple[InkBox, ...]]


def get_ready() -> None:
    """For a process that has time to spare before its first photo."""
    for name in ("portrait", "gauge", "dash"):
        networks.loaded(name)


def _finished(marks: Marks, now: Now, chances: Array, bare: Array, clear: Array) -> Measured:
    mask = mask_of(new := new_patches(chances, bare, clear, now.has_edges), bare.shape)
    marks = with_unexplained(with_spurs(marks, now.layers, now.flat), now.layers, mask & bare & (chances > PLAINLY_NEW))
    return marks, tuple(named(patch, now.layers) for patch in new)


def measured(now: Now, before: Before | None) -> Measured:
    """The new marks, and a box round each patch of new ink."""
    layers, clear, has_edges = now.layers, now.clear, now.has_edges
    new_ink = layers[Layer.NEW_INK]
    if before is None:
        around = Surroundings(now.flat, new_ink, inked(layers, now.flat) & clear, ~clear, has_edges)
        gauge = Gauge(now.photo, now.warp, None)
        marks = with_own_outlines(find_marks(layers, gauge, around, (), count(1)), gauge)
        return _finished(marks, now, new_ink, clear, clear)
    gauge, comparable = Gauge(now.photo, now.warp, before.look), clear & before.seen
    left = partial(share_left, page=now.flat.image, earlier=before.look, clear=comparable)
    rocks: dict[BaseGeometry, int] = {rock.area: rock.id for rock in before.outlines if isinstance(rock, Rock)}
    tanks = [outline for outline in before.outlines if isinstance(outline, Circle)]
    vanished = vanished_among([*rocks, *before.unexplained], tanks, left)
    gone = tuple(rocks[area] for area in vanished if area in rocks)
    known = tuple(outline for outline in before.outlines if outline.id not in gone)
    near_bodies = cells_near_bodies(known, layers)
    old_ink = grown(before.ink, 0.25)
    around = Surroundings(now.flat, new_ink, old_ink, ~comparable, has_edges, near_bodies, before.look_dark)
    marks = with_own_outlines(find_marks(layers, gauge, around, known, count(before.next_id)), gauge)
    unmapped = unmapped_rings(layers, old_ink, marks.strokes, known + marks.circles + marks.rocks)
    strokes = tuple(
        replace(
            with_nearby(stroke, known, marks.blots, gauge, now.alignment_error_mm),
            unmapped=unmapped,
            ghosts=tuple(beside(before.ghosts, stroke.rough_line, NEAR_MM)),
        )
        for stroke in marks.strokes
    )
    met = (tank.area for stroke in strokes for tank in beside(tanks, stroke.rough_line, NEAR_MM))
    vanished += vanished_among([a for a in met if not any(b.area.intersects(a) for b in marks.blots)], tanks, left)
    bare = was_bare(now.flat.dark, before.look_dark) & ~old_ink & ~grown(~comparable, 1.5)
    chances = new_ink_chances(layers, now.flat, bare, before.look_dark)
    marks = replace(marks, strokes=strokes, vanished=tuple(a for a in vanished if a not in rocks), rocks_gone=gone)
    return _finished(marks, now, chances, bare, comparable)
