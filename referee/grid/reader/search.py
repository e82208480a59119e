"""Every board that a photo might show: sought at several sizes, then straightened and traced again."""

from collections.abc import Iterator

import numpy as np

from referee.grid.reader.lattice import Lattice, lattices_among
from referee.grid.reader.lines import long_lines
from referee.grid.reader.position import Reading, reading_of
from referee.grid.reader.view import CELL_PX, View, view_of_board, view_of_frame
from referee.model.warp import Warp
from referee.vision.page.flatten import Pyramid

FRAME_SIZES_PX = (176, 280, 448, 720)  # the network knows cells over a threefold range, so two of these suit any board
FINEST_FRAME_PX = 1200  # for tiny cells; tried only if nothing else shows a board
LEAST_CHANCES = (0.45, 0.2)  # lines are traced at both: one leaves out printed rules, the other keeps a faint line
SMALLEST_CELL_IN_PHOTO_PX = 12
MOST_SEEDS = 4  # from one view
CONVINCING_SUPPORT = 1.5  # two marks
MANY_CROSSINGS = 40  # a board this large is looked at two ways up, not four
MOST_RETRACINGS = 4
SAME_PLACE_CELLS = 0.3
UPRIGHT_CELLS = 0.35  # a view suits a lattice whose cells are this near the size and slant intended


def _lattices_in(view: View, least_chance: float) -> list[Lattice]:
    return list(lattices_among(*long_lines(view.answers, view.dark, least_chance)))


def _is_part_of(part: Lattice, whole: Lattice) -> bool:
    """Both are in the photo's pixels, either way up."""
    ours, theirs = part.nodes_px.reshape(-1, 2), whole.nodes_px.reshape(-1, 2)
    strays_px = np.abs(ours[:, None] - theirs).max(axis=2).min(axis=1)
    return bool(strays_px.max() < SAME_PLACE_CELLS * whole.cell_px.min())


def _suits(view: View, lattice: Lattice) -> bool:
    """Whether the board is upright in the view, at the right size, with room round it."""
    nodes = lattice.nodes_px
    room_px = min(nodes.min(), (view.size_px - nodes).min())
    along = (nodes[:, -1] - nodes[:, 0]).mean(axis=0)
    size = np.sqrt(lattice.cell_px.prod()) / CELL_PX
    return bool(room_px > 1.4 * CELL_PX and max(abs(np.log(size)), abs(along[1] / along[0])) < UPRIGHT_CELLS)


def _carried(lattice: Lattice, source: View, target: View) -> Lattice:
    return lattice.mapped(np.linalg.inv(target.to_photo) @ source.to_photo)


def _readings_from(view: View, seed: Lattice, retracings: int = MOST_RETRACINGS) -> list[Reading]:
    """A seed may be only part of a board. The view of it shows more, and so on until the board is whole."""
    board_view = view_of_board(view, seed)
    readings, others = list[Reading](), list[Lattice]()
    for least_chance in LEAST_CHANCES:
        for lattice in _lattices_in(board_view, least_chance):
            if _suits(board_view, lattice):
                readings.append(reading_of(board_view, lattice))
            else:
                others.append(lattice)
        if any(reading.is_clean for reading in readings):
            return readings
    # Faint lines may have shown better at the size where they were found. But not so if the view shows more of them.
    if not readings and all(len(lattice.lines) <= len(seed.lines) for lattice in others):
        readings.append(reading_of(board_view, _carried(seed, view, board_view)))
    if others and retracings > 1:
        readings += _readings_from(board_view, max(others, key=_promise), retracings - 1)
    return readings


def _promise(lattice: Lattice) -> float:
    return float(lattice.firmness * len(lattice.lines) ** 0.25)


def _views(photo: Pyramid, frames: list[Warp]) -> Iterator[View]:
    """From coarse to fine, which is from cheap to dear."""
    for frame in frames:
        yield from (view_of_frame(photo, frame, size) for size in FRAME_SIZES_PX)
    yield view_of_frame(photo, frames[0], FINEST_FRAME_PX)


def _is_new(seed: Lattice, tried: list[Lattice], readings: list[Reading]) -> bool:
    settled = (reading.layout.lattice.mapped(reading.view.to_photo) for reading in readings if reading.is_clean)
    is_tried = any(_is_part_of(seed, other) and _is_part_of(other, seed) for other in tried)
    return not is_tried and not any(_is_part_of(seed, other) for other in settled)


def readings_in(photo: Pyramid, frames: list[Warp]) -> list[Reading]:
    """Best first. The search ends with the first view that shows a board beyond doubt."""
    readings, tried = list[Reading](), list[Lattice]()
    for view in _views(photo, frames):
        if max(view.size_px) == FINEST_FRAME_PX and any(reading.support > 1 for reading in readings):
            break
        seeds = [lattice for least_chance in LEAST_CHANCES for lattice in _lattices_in(view, least_chance)]
        for seed in sorted(seeds, key=_promise, reverse=True)[:MOST_SEEDS]:
            in_photo = seed.mapped(view.to_photo)
            if in_photo.cell_px.min() > SMALLEST_CELL_IN_PHOTO_PX and _is_new(in_photo, tried, readings):
                tried.append(in_photo)
                readings += _readings_from(view, seed)
        readings.sort(key=lambda reading: -reading.merit)
        if readings and readings[0].is_clean and readings[0].support > CONVINCING_SUPPORT:
            break
    return readings


def looked_at_closely(reading: Reading) -> Reading:
    """The same lines, in the view that suits them best, with the marks read several ways up."""
    lattice = reading.layout.lattice
    view = view_of_board(reading.view, lattice, ways=4 if lattice.nodes_px[..., 0].size < MANY_CROSSINGS else 2)
    return reading_of(view, _carried(lattice, reading.view, view))
