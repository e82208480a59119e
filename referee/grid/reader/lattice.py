"""Which lines make up a board: two families, evenly spaced, in which each line crosses all of the other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from referee.grid.reader.lines import Line
from referee.model.curves import Array, unit
from referee.model.warp import projected

SHORTFALL = 0.15  # of its length: a line may stop this far before one that it was meant to meet
LEAST_CROSSED = 0.6  # the share of the other family that a line must meet
USUAL_LENGTH = (0.45, 1.5)  # against its family: shorter is part of a mark, longer is a margin or a crease
NARROWEST_GAP = 0.45  # of the usual gap: two lines nearer than this do not both belong
WIDEST_GAP = 1.8  # of the usual gap: any wider, and a line has been missed
UNREACHED_CELLS = 0.4  # an outer line that the others stop this far short of is a margin or the edge of the sheet
FAINTEST_OUTER_LINE = 0.4  # against its family, which one pen drew
GAP_BETWEEN_BOARDS = 1.3  # of the usual gap: if every line also breaks there, these are two boards in a row
BROKEN_LINE = 0.1  # the chance below which there is no line
SMALLEST_CELL_PX = 16


@dataclass(frozen=True, eq=False)
class Lattice:
    across: list[Line]  # from the top
    down: list[Line]  # from the left
    nodes_px: Array  # where across[i] meets down[j]

    @property
    def lines(self) -> list[Line]:
        return self.across + self.down

    @cached_property
    def cell_px(self) -> Array:
        """The usual width and height."""
        return np.array([_usual(_gaps(self.nodes_px.swapaxes(0, 1))), _usual(_gaps(self.nodes_px))])

    @cached_property
    def nodes_in_cells(self) -> Array:
        """Where each crossing belongs on a perfect board, leaving room for any line that was missed."""
        places = []
        for gaps in (_gaps(self.nodes_px.swapaxes(0, 1)), _gaps(self.nodes_px)):
            shares = gaps / _usual(gaps)
            places.append(np.cumsum([0, *np.where(shares > WIDEST_GAP, np.rint(shares), 1)]))
        return np.stack(np.meshgrid(*places), axis=-1).astype(float)

    @property
    def lacks_a_line(self) -> bool:
        return bool(self.nodes_in_cells[-1, -1].sum() > len(self.lines) - 2)

    @property
    def firmness(self) -> float:
        return float(np.mean([line.firmness for line in self.lines]))

    @cached_property
    def overhangs(self) -> Array:
        """How far the lines run on past the last that they cross, in cells, as [[top, left], [bottom, right]]."""
        reaches = np.empty((2, 2))
        for axis, (family, nodes) in enumerate(
            ((self.down, self.nodes_px), (self.across, self.nodes_px.swapaxes(0, 1)))
        ):
            for end, outward in ((0, nodes[0] - nodes[-1]), (-1, nodes[-1] - nodes[0])):
                beyond = np.array([line.path_px[end] for line in family]) - nodes[end]
                reaches[end, axis] = np.median((beyond * unit(outward)).sum(axis=1)) / self.cell_px[1 - axis]
        return reaches

    def without(self, end: int, axis: int) -> "Lattice":
        """Less one of its outer lines."""
        kept = slice(None, -1) if end else slice(1, None)
        rows, columns = (slice(None), kept) if axis else (kept, slice(None))
        return Lattice(self.across[rows], self.down[columns], self.nodes_px[rows, columns])

    def mapped(self, homography: Array) -> "Lattice":
        across, down = (
            [replace(line, path_px=projected(line.path_px, homography)) for line in family]
            for family in (self.across, self.down)
        )
        return Lattice(across, down, projected(self.nodes_px, homography))


def _usual(gaps: Array) -> float:
    return float(np.sort(gaps)[len(gaps) // 2])


def _gaps(nodes_px: Array) -> Array:
    """Between each line of the first axis and the next."""
    gaps: Array = np.linalg.norm(np.diff(nodes_px, axis=0), axis=2).mean(axis=1)
    return gaps


def _extended(line: Line, share: float) -> object:
    path, third = line.path_px, len(line.path_px) // 3
    before, beyond = share * line.length_px * unit(path[[0, -1]] - path[[third, -third]])
    return shapely.linestrings(np.vstack([path[0] + before, path[:-1:5], path[-1], path[-1] + beyond]))


def _meetings(across: list[Line], down: list[Line], share: float) -> Array:
    """Where each pair meets once both are extended, or NaN."""
    first, second = (np.array([_extended(line, share) for line in family]) for family in (across, down))
    points, pairs = shapely.get_coordinates(shapely.intersection(first[:, None], second).ravel(), return_index=True)
    nodes = np.full((len(across) * len(down), 2), np.nan)
    nodes[pairs] = points
    return nodes.reshape(len(across), len(down), 2)


def _of_usual_length(lines: list[Line], members: Array) -> Array:
    lengths = np.array([lines[i].length_px for i in members])
    # Weighted by length, so that a crowd of short strokes does not set the standard; never the longest alone.
    ordered = np.sort(lengths)
    usual = ordered[min(int(np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)), len(ordered) - 2)]
    longest = USUAL_LENGTH[1] * usual if (lengths > USUAL_LENGTH[0] * usual).sum() > 2 else np.inf
    kept: Array = members[(lengths > USUAL_LENGTH[0] * usual) & (lengths < longest)]
    return kept


def _all_crossing(meets: Array, rows: Array, columns: Array, least: float) -> tuple[Array, Array]:
    """Drops the line that meets fewest of the other family, until all meet enough."""
    while len(rows) and len(columns):
        among = meets[np.ix_(rows, columns)]
        of_rows, of_columns = among.mean(axis=1), among.mean(axis=0)
        if min(of_rows.min(), of_columns.min()) >= least:
            break
        if of_rows.min() < of_columns.min():
            rows = np.delete(rows, of_rows.argmin())
        else:
            columns = np.delete(columns, of_columns.argmin())
    return rows, columns


def _evenly_spaced(lines: list[Line], nodes_px: Array, axis: int) -> list[int] | None:
    """The family in order, less any line that was drawn twice or does not belong."""
    order = np.argsort(nodes_px[..., axis].mean(axis=1)).tolist()
    while True:
        gaps = _gaps(nodes_px[order])
        narrowest = int(gaps.argmin())
        if gaps[narrowest] >= NARROWEST_GAP * _usual(gaps):
            return list(order) if _usual(gaps) > SMALLEST_CELL_PX else None
        pair = order[narrowest : narrowest + 2]
        order.remove(min(pair, key=lambda i: lines[i].firmness * lines[i].length_px))


def _without_strangers(lattice: Lattice) -> Lattice:
    for end, axis in np.ndindex(2, 2):
        family = (lattice.across, lattice.down)[axis]
        is_faint = family[-end].darkness < FAINTEST_OUTER_LINE * np.median([line.darkness for line in family])
        if len(family) > 2 and (is_faint or lattice.overhangs[end, axis] < -UNREACHED_CELLS):
            return _without_strangers(lattice.without(end, axis))
    return lattice


def _lattice_of(across: list[Line], down: list[Line]) -> Lattice | None:
    nodes = _meetings(across, down, 1.5)
    if np.isnan(nodes).any():
        return None
    rows, columns = _evenly_spaced(across, nodes, 1), _evenly_spaced(down, nodes.swapaxes(0, 1), 0)
    if rows is None or columns is None:
        return None
    return _without_strangers(
        Lattice([across[i] for i in rows], [down[i] for i in columns], nodes[np.ix_(rows, columns)])
    )


def _parted_at_break(line: Line, ends_px: Array) -> tuple[Line, Line] | None:
    start, stop = np.linalg.norm(line.path_px - ends_px[:, None], axis=2).argmin(axis=1)
    broken = start + np.flatnonzero(line.chances[start:stop] < BROKEN_LINE)
    if len(broken) < 2 or broken[0] < 2 or broken[-1] > len(line.chances) - 3:
        return None
    return line.part(slice(broken[0])), line.part(slice(broken[-1], None))


def _separate_boards(lattice: Lattice) -> list[Lattice]:
    """Boards drawn side by side have lines that continue each other."""
    for axis, nodes in enumerate((lattice.nodes_px, lattice.nodes_px.swapaxes(0, 1))):
        family, crossing = (lattice.down, lattice.across) if axis else (lattice.across, lattice.down)
        gaps = _gaps(nodes)
        for cut in range(2, len(family) - 1):
            if gaps[cut - 1] < GAP_BETWEEN_BOARDS * _usual(gaps):
                continue
            halves = [_parted_at_break(line, nodes[cut - 1 : cut + 1, i]) for i, line in enumerate(crossing)]
            if not all(halves):
                continue
            boards = []
            for side, kept in enumerate((slice(cut), slice(cut, None))):
                own = [half[side] for half in halves if half]
                if axis:
                    boards += _separate_boards(Lattice(own, family[kept], lattice.nodes_px[:, kept]))
                else:
                    boards += _separate_boards(Lattice(family[kept], own, lattice.nodes_px[kept]))
            return boards
    return [lattice]


def _connected_groups(links: Array) -> Array:
    """For each line, the first of those that it is linked to, directly or through others."""
    links, groups = links | links.T, np.arange(len(links))
    while ((spread := np.where(links, groups, groups[:, None]).min(axis=1)) != groups).any():
        groups = spread
    return groups


def lattices_among(across: list[Line], down: list[Line]) -> Iterator[Lattice]:
    if min(len(across), len(down)) < 2:
        return
    meets = ~np.isnan(_meetings(across, down, SHORTFALL)[..., 0])
    links = np.zeros((len(across) + len(down),) * 2, bool)
    links[: len(across), len(across) :] = meets & (meets.sum(axis=0) > 1) & (meets.sum(axis=1) > 1)[:, None]
    groups = _connected_groups(links)
    for group in np.unique(groups):
        rows, columns = (np.flatnonzero(part == group) for part in np.split(groups, [len(across)]))
        if min(len(rows), len(columns)) < 2:
            continue
        rows, columns = _of_usual_length(across, rows), _of_usual_length(down, columns)
        rows, columns = _all_crossing(meets, rows, columns, LEAST_CROSSED)
        if min(len(rows), len(columns)) >= 2 and (
            lattice := _lattice_of([across[i] for i in rows], [down[i] for i in columns])
        ):
            yield from _separate_boards(lattice)
