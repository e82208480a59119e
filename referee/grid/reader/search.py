"""Every board that a photo might show: sought at several sizes, then straightened and traced again."""

from collections.abc import Iterable, Iterator

import numpy as np

from referee.grid.reader.lattice import Lattice, lattices_among
from referee.grid.reader.lines import long_lines
from referee.grid.reader.position import Reading, reading_of
from referee.grid.reader.view import CELL_PX, View, view_of_board, view_of_frame
from referee.page.flatten import Pyramid
from referee.warp import Warp

FRAME_SIZES_PX = (176, 280, 448, 720)  # the network knows cells over a threefold range, so two of these suit any board
FINEST_FRAME_PX = 1200  # for tiny cells; tried only if nothing else shows a board
LEAST_CHANCES = (0.45, 0.2)  # lines are traced at both: one leaves out printed rules, the other keeps a faint line
SMALLEST_CELL_IN_PHOTO_PX = 12
MOST_SEEDS = 6
MOST_RETRACINGS = 3
SAME_PLACE_CELLS = 0.3
UPRIGHT_CELLS = 0.35  # a view suits a lattice whose cells are this near the size and slant intended


def _lattices_in(view: View) -> Iterator[Lattice]:
    for least_chance in LEAST_CHANCES:
        yield from lattices_among(*long_lines(view.answers, view.dark, least_chance))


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


def _readings_from(view: View, seed: Lattice, retracings: int = MOST_RETRACINGS) -> list[Reading]:
    """A seed may be only part of a board. The view of it shows more, and so on until the board is whole."""
    board_view = view_of_board(view, seed)
    lattices = list(_lattices_in(board_view))
    readings = [reading_of(board_view, lattice) for lattice in lattices if _suits(board_view, lattice)]
    others = [lattice for lattice in lattices if not _suits(board_view, lattice)]
    if others and retracings > 1:
        readings += _readings_from(board_view, max(others, key=_promise), retracings - 1)
    return readings


def _promise(lattice: Lattice) -> float:
    return float(lattice.firmness * len(lattice.lines) ** 0.25)


def _readings_in(views: Iterable[View]) -> list[Reading]:
    seeds = [(view, lattice) for view in views for lattice in _lattices_in(view)]
    readings, tried, settled = list[Reading](), list[Lattice](), list[Lattice]()
    for view, seed in sorted(seeds, key=lambda seed: -_promise(seed[1])):
        in_photo = seed.mapped(view.to_photo)
        is_old = any(_is_part_of(in_photo, other) for other in settled)
        is_old |= any(_is_part_of(in_photo, other) and _is_part_of(other, in_photo) for other in tried)
        if is_old or len(tried) == MOST_SEEDS or in_photo.cell_px.min() < SMALLEST_CELL_IN_PHOTO_PX:
            continue
        tried.append(in_photo)
        readings += (found := _readings_from(view, seed))
        settled += [reading.layout.lattice.mapped(reading.view.to_photo) for reading in found if reading.is_clean]
    return readings


def readings_in(photo: Pyramid, frames: list[Warp]) -> list[Reading]:
    """Best first. The first frame is the likeliest."""
    usual = [(frame, size) for frame in frames for size in FRAME_SIZES_PX[: None if frame is frames[0] else -1]]
    finer = [(frame, FRAME_SIZES_PX[-1]) for frame in frames[1:]] + [(frames[0], FINEST_FRAME_PX)]
    readings = _readings_in(view_of_frame(photo, *each) for each in usual)
    if not any(reading.support > 1 for reading in readings):
        readings += _readings_in(view_of_frame(photo, *each) for each in finer)
    return sorted(readings, key=lambda reading: -reading.merit)


def looked_at_closely(reading: Reading) -> Reading:
    """The same lines, in the view that suits them best, with the marks read all four ways up."""
    lattice = reading.layout.lattice
    view = view_of_board(reading.view, lattice, ways=4)
    return reading_of(view, lattice.mapped(np.linalg.inv(view.to_photo) @ reading.view.to_photo))
