"""What Undo can take back at a table. The game's folder is the truth, and the steps only put it in order."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace as changed

from referee.io import store
from referee.io.folders import photos_in
from referee.model.record import Correction, Record
from referee.report.corrections import told


class TableEvent(Struct, frozen=True, omit_defaults=True):
    kind: Literal["photo", "correction", "start", "map"]
    label: str = ""
    file: str = ""
    corrections: tuple[Correction, ...] = ()


START = TableEvent("start", "the start of the game")


def photo_step(file: str) -> TableEvent:
    return TableEvent("photo", file=file)


def correction_step(correction: Correction) -> TableEvent:
    return TableEvent("correction", corrections=(correction,))


def _bare(step: TableEvent) -> TableEvent:
    return changed(step, label="") if step.kind in ("photo", "correction") else step


def worded(step: TableEvent, record: Record) -> TableEvent:
    """As the game stands now: a correction can renumber its turns. A photo's step is that of the latest photo."""
    if step.kind == "correction":
        return changed(step, label=f"“{told(record, step.corrections[0]).words}”")
    if step.kind == "photo":
        photo = record.photos[-1]
        turns = " and ".join(dict.fromkeys(f"turn {turn.number}" for turn in photo.turns))
        return changed(step, label="the close-up" if photo.role == "close_up" else turns or "the last picture")
    return step


def in_line(
    done: Iterable[TableEvent], record: Record, corrections: Sequence[Correction], is_started: bool
) -> tuple[list[TableEvent], bool]:
    """The steps that the game still holds, then those that it has gained; and whether it has gained any."""
    photos = [photo_step(photo.file) for photo in record.photos[1:]]
    held = dict.fromkeys([*[START] * is_started, *photos, *map(correction_step, corrections)])
    kept = dict.fromkeys(step for step in map(_bare, done) if step.kind == "map" or step in held)
    in_order = iter(photos)  # one that was copied in by hand may come before the others
    steps = [next(in_order) if step.kind == "photo" else step for step in kept | held]
    return [*steps[:-1], *(worded(step, record) for step in steps[-1:])], len(steps) > len(kept)


def on_a_new_map(done: Iterable[TableEvent], corrections: Iterable[Correction]) -> list[TableEvent]:
    """The fixes that come with a map are undone only after every change of map."""
    return [*map(correction_step, corrections), *(step for step in done if step.kind == "map")]


class _EarlierNotes(store.LiveNotes, frozen=True, kw_only=True):
    """How live.json held the steps until they had a file of their own."""

    photos_before_correction: tuple[int, ...] = ()
    corrections_before_start: int = 0
    earlier_maps: tuple[TableEvent, ...] = ()
    undone: tuple[TableEvent, ...] = ()


def earlier_steps(
    folder: Path, corrections: Sequence[Correction]
) -> tuple[list[TableEvent], Sequence[TableEvent]] | None:
    """Those done and those undone, if an earlier release left any in the folder."""
    notes = store.read(folder / store.LIVE, _EarlierNotes)
    if not (notes.photos_before_correction or notes.earlier_maps or notes.undone):
        return None
    # Each step is placed by the number of photos that the game then had, and then by its rank among those.
    placed = [*((1, 0, step) for step in notes.earlier_maps), *[(1, 2, START)] * notes.started]
    placed += [(count, 0, photo_step(path.name)) for count, path in enumerate(photos_in(folder)[1:], 2)]
    for number, (correction, photos) in enumerate(zip(corrections, notes.photos_before_correction, strict=False)):
        placed.append((photos, 1 if number < notes.corrections_before_start else 3, correction_step(correction)))
    return [step for *_, step in sorted(placed, key=lambda one: one[:2])], notes.undone
