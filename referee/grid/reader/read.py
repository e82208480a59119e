"""One photo, read as a board."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.errors import UnusablePhoto
from referee.grid.board import FEWEST_CELLS, FREE, Board, Cell
from referee.grid.reader import layout
from referee.grid.reader.cells import Ink, ink_by_cell
from referee.grid.reader.ghosts import without_ghosts
from referee.grid.reader.lattice import Lattice, lattices_among
from referee.grid.reader.lines import long_lines, sampled
from referee.grid.reader.straighten import CELL_PX, Straightened, straightened
from referee.page.flatten import Flat, flattened
from referee.photos.source import Source
from referee.seeing.framing import Hints, first_frame, whole_picture
from referee.seeing.read import Prepared, prepare
from referee.warp import Warp

# Lines are sought at each of these. One lies between a board's lines and the paper's ruling, whatever the pen.
DARKNESS_LADDER = (0.5, 0.39, 0.3, 0.23, 0.17, 0.125, 0.09, 0.06)
FRAME_MM = 280.0  # a picture with no sheet in it is read at about the size of one
SMALLEST_DOUBT_PX = 0.4 * CELL_PX  # smaller ink that is no symbol is a slip of the pen
NO_BOARD = (
    "No board can be seen. Photograph all of it, sharply and from above; "
    "on lined paper, its lines must be darker than the printed ones."
)
PARTLY_SEEN = "Part of the board is covered, or its lines are too faint there. Clear it and take the photo again."
SEVERAL_BOARDS = "There is more than one board in the picture. Move closer, or crop it to the one in play."


@dataclass(frozen=True, eq=False)
class Reading:
    """A position, and what it was read from."""

    board: Board
    view: Straightened
    marks: dict[Cell, Ink]
    doubts: list[Cell]  # cells with ink that is no symbol
    is_whole: bool

    @property
    def merit(self) -> float:
        """On the true lines the marks fall whole into cells; wrong lines cut them up or leave them out."""
        rows, columns = self.board.shape
        return len(self.marks) - 1.5 * len(self.doubts) - (not self.is_whole) + 0.5 * (1 - 1 / (rows * columns))


def _is_doubtful(ink: Ink, has_marked_neighbour: bool) -> bool:
    is_spill = ink.touches_line and has_marked_neighbour and ink.size_px < 0.7 * CELL_PX
    return ink.size_px > SMALLEST_DOUBT_PX and not is_spill


def _reading_of(view: Straightened) -> Reading | None:
    line_darkness = float(np.median(sampled(view.dark, np.vstack(view.across + view.down))))
    inks = without_ghosts(ink_by_cell(view), line_darkness)
    marked = [cell for cell, ink in inks.items() if ink.symbol]
    rows, columns = layout.extent(view, marked)
    if min(len(rows), len(columns)) < FEWEST_CELLS:
        return None
    marks, doubts = {}, []
    for cell, ink in inks.items():
        if cell.row in rows and cell.column in columns:
            place = Cell(cell.row - rows.start, cell.column - columns.start)
            is_ruled_in = 0 < cell.row < len(view.across) and 0 < cell.column < len(view.down)
            if ink.symbol:
                marks[place] = ink
            elif _is_doubtful(ink, any(cell.distance_to(other) == 1 for other in marked)) and (
                is_ruled_in or _is_near(view, ink)
            ):
                doubts.append(place)
    board = Board((FREE * len(columns),) * len(rows)).changed({cell: ink.symbol or FREE for cell, ink in marks.items()})
    is_whole = layout.unseen_sides(view, line_darkness) < 2 and layout.overhangs(view).max() < layout.LONGEST_OVERHANG
    r = Reading(board, view, marks, doubts, bool(is_whole))
    object.__setattr__(r, "dbg", (ink_by_cell(view), line_darkness))  # DBG
    return r


def _is_near(view: Straightened, ink: Ink) -> bool:
    """Beyond an open edge there may be writing, or the edge of the sheet."""
    nodes = view.nodes_px.reshape(-1, 2)
    return bool(np.abs(nodes - ink.centre_px).max(axis=1).min() < 0.75 * CELL_PX) and ink.size_px < 1.1 * CELL_PX


def _lattices_on(flat: Flat) -> list[Lattice]:
    """Each different one, as traced where its lines came out longest."""
    dark, found = cv2.GaussianBlur(flat.dark, (0, 0), 0.7), list[Lattice]()
    for least_darkness in DARKNESS_LADDER:
        for lattice in lattices_among(*long_lines(dark, least_darkness)):
            twin = next((i for i, other in enumerate(found) if lattice.is_like(other)), None)
            if twin is None:
                found.append(lattice)
            elif lattice.firm_px > found[twin].firm_px:
                found[twin] = lattice
    return found


def _frames(prepared: Prepared) -> Iterator[tuple[Warp, bool]]:
    if prepared.corners_px is not None:
        yield first_frame(prepared.photo, prepared.corners_px, Hints()).warp, True
    yield whole_picture(prepared.photo, FRAME_MM), False


def _lie_apart(first: Array, second: Array) -> bool:
    hulls = (cv2.convexHull(nodes.reshape(-1, 2).astype(np.float32)) for nodes in (first, second))
    return bool(cv2.intersectConvexConvex(*hulls)[0] <= 0)


def _best_in_frame(prepared: Prepared, warp: Warp, has_edges: bool) -> Reading | None:
    flat = flattened(prepared.photo, warp, has_edges)
    options = [
        (reading, lattice)
        for lattice in _lattices_on(flat)
        if (reading := _reading_of(straightened(prepared.photo, warp, flat.in_view, lattice)))
    ]
    _best_in_frame.log.append((flat, options))  # DBG
    if not options:
        return None
    best, its_lattice = max(options, key=lambda option: option[0].merit)
    for other, lattice in options:
        if len(other.marks) > max(1, len(best.marks) / 2) and _lie_apart(lattice.nodes_px, its_lattice.nodes_px):
            raise UnusablePhoto(SEVERAL_BOARDS)
    return best


def _problem_with(reading: Reading) -> str | None:
    if len(reading.doubts) > max(2, len(reading.marks)):
        return NO_BOARD
    if not reading.is_whole:
        return PARTLY_SEEN
    if reading.doubts:
        return (
            f"What is in {', '.join(map(str, reading.doubts))} (a1 is the photo's top left) is not clearly X, O or *. "
            "Rub it out or draw it afresh, and take the photo again."
        )
    return None


def read_board(source: Source) -> Reading:
    """Raises UnusablePhoto rather than guess."""
    prepared, problems = prepare(source), []
    _best_in_frame.log = []  # DBG
    for warp, has_edges in _frames(prepared):
        if reading := _best_in_frame(prepared, warp, has_edges):
            if (problem := _problem_with(reading)) is None:
                return reading
            problems.append(problem)
    raise UnusablePhoto(problems[0] if problems else NO_BOARD)
