"""The marks of one photo, checked against the ink that it gained and lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from referee.model.curves import Array
from referee.model.shapes import InkBox, Marks, Rock, beside
from referee.runtime import networks
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import dilated, mask_of
from referee.vision.ink.new_ink import named, new_ink_chances, new_patches, was_bare
from referee.vision.marks.find import find_marks
from referee.vision.marks.nearby import NEAR_MM, with_nearby
from referee.vision.marks.observation import Observation
from referee.vision.marks.rings import unmapped_rings
from referee.vision.marks.shaded_rocks import measured_afresh, misread_rocks
from referee.vision.marks.spurs import with_spurs
from referee.vision.marks.unexplained import share_left, vanished_among, with_unexplained

PLAINLY_NEW = 0.6  # a chance

Measured = tuple[Marks, tuple[InkBox, ...]]
Measurer = Callable[[Observation], Measured]


def get_ready() -> None:
    """For a process that has time to spare before its first photo."""
    for name in ("portrait", "cross", "gauge", "dash"):
        networks.loaded(name)


def _finished(marks: Marks, seen: Observation, chances: Array, bare: Array) -> Measured:
    layers, mask = seen.layers, mask_of(new := new_patches(chances, bare, seen.clear, seen.has_edges), bare.shape)
    marks = with_spurs(marks, seen)
    marks = with_unexplained(marks, layers, seen.flat.dark, mask & bare & (chances > PLAINLY_NEW))
    return marks, tuple(named(patch, layers) for patch in new)


def measure_marks(seen: Observation) -> Measured:
    """The new marks, and a box round each patch of new ink."""
    if seen.earlier_dark is None or seen.gauge.earlier is None:
        return _finished(find_marks(seen), seen, seen.layers[Layer.NEW_INK], seen.clear)
    left = partial(share_left, page=seen.flat.image, earlier=seen.gauge.earlier, clear=seen.clear)
    bare = was_bare(seen.flat.dark, seen.earlier_dark) & ~seen.other_ink & ~dilated(~seen.clear, 1.5)
    chances = new_ink_chances(seen.layers, seen.flat, bare, seen.earlier_dark)
    rocks = [rock.area for rock in seen.outlines if isinstance(rock, Rock)]
    vanished = vanished_among([*rocks, *seen.unexplained], tanks := seen.old_tanks, left)
    misread = dict(misread_rocks(seen, vanished))
    gone, parts = tuple(rock.id for rock in misread), tuple(measured_afresh([*chain(*misread.values())], seen))
    outlines = Marks(rocks_gone=gone, rocks_left=parts).outlines_after(seen.outlines)
    marks = find_marks(seen := replace(seen, outlines=outlines, next_id=seen.next_id + len(parts)))
    unmapped = unmapped_rings(seen.layers, seen.other_ink, marks.strokes, seen.outlines + marks.circles + marks.rocks)
    strokes = tuple(replace(with_nearby(stroke, marks.blots, seen), unmapped=unmapped) for stroke in marks.strokes)
    met = (tank.area for stroke in strokes for tank in beside(tanks, stroke.rough_line, NEAR_MM))
    vanished += vanished_among([a for a in met if not any(b.area.intersects(a) for b in marks.blots)], tanks, left)
    marks = replace(marks, strokes=strokes, vanished=tuple(a for a in vanished if a not in rocks))
    return _finished(replace(marks, rocks_gone=gone, rocks_left=parts), seen, chances, bare)
