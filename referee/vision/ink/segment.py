"""Asks the marks network what each pixel of a flat page is."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import cv2
import numpy as np

from referee.model.curves import Array
from referee.runtime import cores, networks
from referee.vision.ink.changes import marked_cells
from referee.vision.ink.layers import Layer
from referee.vision.ink.objects import DASH, PLANES, STEP_PX, TANK, middles_mm
from referee.vision.ink.regions import CELL_PX, Region, cells_of, regions_over
from referee.vision.page.light import LOG_LEVELS, PX_PER_MM

CONTEXT_PX, WHOLE_PAGE_CONTEXT_PX = 16, 32  # shown to the network round each region
RETOUCHED_CONTEXT_PX = 48
ROUND_MARKS_CELLS = 2
FOLLOW_CELLS = 3  # read this much further, where new ink or a hand runs out of what was read
MOST_ROUNDS = 8
NEGLIGIBLE = 0.03  # a chance
SHOT_MM = 60.0  # of fired line


class _Said:
    """What the network said of one region."""

    def __init__(self, region: Region, logits: Array, described: Array) -> None:
        rows, columns = (slice(span.start // 2, -(-span.stop // 2)) for span in region.own_within_shown)
        quarters = logits.reshape(len(Layer), 4, *logits.shape[1:])[..., rows, columns]
        self.region, self.peaks = region, networks.chances(quarters.max(axis=(1, 2, 3))).tolist()
        self._logits = {layer: quarters[layer].copy() for layer in Layer if self.peaks[layer] > NEGLIGIBLE}
        rows, columns = (slice(span.start // STEP_PX, span.stop // STEP_PX) for span in region.own_within_shown)
        cells = described[:, rows, columns]
        rows_at, columns_at = np.nonzero(networks.chances(np.maximum(cells[TANK], cells[DASH])) > NEGLIGIBLE)
        corner = np.array([region.own[1].start, region.own[0].start]) // STEP_PX
        self.cells, self.descriptions = np.column_stack([columns_at, rows_at]) + corner, cells[:, rows_at, columns_at].T

    def __getitem__(self, layer: Layer) -> Array:
        rows, columns = (span.stop - span.start for span in self.region.own)
        return networks.chances(networks.unpacked(self._logits[layer])[:rows, :columns])


@lru_cache(maxsize=2)
def _blank(shape: tuple[int, ...]) -> Array:
    blank = np.zeros(shape, np.float32)
    blank.flags.writeable = False
    return blank


class Layers:
    """`layers[Layer.SHOT]` is the chance, per pixel, of being on a new shot. Where nothing was read, nothing is new."""

    def __init__(self, now: Array, before: Array | None, old_ink: Array | None = None) -> None:
        self._pictures, self._old_ink = [now] if before is None else [now, before], old_ink
        self._shape = now.shape[:2]
        self._said: list[_Said] = []
        self._layers: dict[Layer, Array] = {}
        self._comparable: Array | None = None

    @property
    def has_history(self) -> bool:
        return len(self._pictures) > 1

    def __getstate__(self) -> dict[str, object]:
        """Whole layers are quicker to make again than to copy."""
        return {**vars(self), "_layers": {}}

    def _asked(self, network: networks.Network, region: Region) -> _Said:
        planes = np.zeros((6, *(span.stop - span.start for span in region.shown)), np.float32)
        for i, plane in enumerate(plane for picture in self._pictures for plane in cv2.split(picture[region.shown])):
            planes[i, : plane.shape[0], : plane.shape[1]] = cv2.LUT(plane, LOG_LEVELS)
        return _Said(region, *network(planes))

    def read(self, regions: Sequence[Region], network: networks.Network | None = None) -> None:
        for said in cores.side_by_side(partial(self._asked, network or networks.loaded("marks")), regions):
            self._said.append(said)
            for layer, chances in self._layers.items():
                self._paste(said, layer, chances)

    def with_other_picture(self, now: Array, cells: Array) -> "Layers":
        """These layers, but read again in `cells` from a retouched picture."""
        other = Layers(now, self._pictures[1] if self._pictures[1:] else None, self._old_ink)
        other._said, other._comparable = list(self._said), self._comparable
        other.read(regions_over(cells, now.shape, RETOUCHED_CONTEXT_PX))
        return other

    def limit_new_to(self, comparable: Array) -> None:
        """Ink is new only where bare paper was seen before."""
        self._comparable = comparable
        vars(self).pop("descriptions", None)
        for layer in self._layers.keys() - {Layer.INK, Layer.HIDDEN}:
            for said in self._said:
                self._layers[layer][said.region.own] *= comparable[said.region.own]

    @cached_property
    def was_blank(self) -> Array:
        blank: Array = np.ones(self._shape, bool) if self._comparable is None else self._comparable
        return blank if self._old_ink is None else blank & ~self._old_ink

    @cached_property
    def descriptions(self) -> tuple[Array, Array]:
        """The middle of each cell that may speak for a new tank or dash, and all that it says (see objects.py)."""
        cells, said = np.zeros((0, 2), int), np.zeros((0, PLANES), np.float32)
        for part in self._said:  # a region that is read again overrules what was said of it
            low, high = np.array([(span.start, span.stop) for span in part.region.own[::-1]]).T // STEP_PX
            stands = ((cells < low) | (cells >= high)).any(axis=1)
            cells, said = np.vstack([cells[stands], part.cells]), np.vstack([said[stands], part.descriptions])
        if self._comparable is not None:
            is_new = self._comparable[tuple(cells.T[::-1] * STEP_PX)]
            cells, said = cells[is_new], said[is_new]
        return middles_mm(cells), said

    def has_any(self, layer: Layer, chance: float) -> bool:
        """False only if nothing read is this likely, which most layers of most photos are not."""
        return any(said.peaks[layer] > chance for said in self._said)

    def __getitem__(self, layer: Layer) -> Array:
        if layer not in self._layers:
            is_old = layer == Layer.INK and self._old_ink is not None
            if not is_old and not self.has_any(layer, NEGLIGIBLE):
                return _blank(self._shape)
            chances = np.array(self._old_ink, np.float32) if is_old else np.zeros(self._shape, np.float32)
            for said in self._said:
                self._paste(said, layer, chances)
            self._layers[layer] = chances
        return self._layers[layer]

    def _paste(self, said: _Said, layer: Layer, chances: Array) -> None:
        own = said.region.own
        chances[own] = said[layer] if said.peaks[layer] > NEGLIGIBLE else 0
        if self._comparable is not None and layer not in (Layer.INK, Layer.HIDDEN):
            chances[own] *= self._comparable[own]


def segment_round(page: Array, cells: Array) -> Layers:
    """A levelled flat page with no history, round these cells: everything there is new."""
    layers = Layers(page, None)
    layers.read(regions_over(dilated_cells(cells, ROUND_MARKS_CELLS), page.shape, WHOLE_PAGE_CONTEXT_PX))
    return layers


def segment(page: Array) -> Layers:
    """The whole of such a page. Plain, bare paper is not read."""
    return segment_round(page, marked_cells(page))


def shots_in(chances: Array) -> float:
    """About how many, going by the network's line, which is two pixels wide."""
    return int(np.count_nonzero(chances > 0.5)) / (2 * SHOT_MM * PX_PER_MM)


def dilated_cells(cells: Array, by: int) -> Array:
    wider: Array = cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)) > 0
    return wider


def segment_changes(now: Array, before: Array, old_ink: Array, changed: Array) -> Layers:
    """Reads round the `changed` cells, and follows whatever leads out of them, such as a shot's faint tail."""
    layers, done = Layers(now, before, old_ink), np.zeros_like(changed)
    wanted = changed
    for _ in range(MOST_ROUNDS):
        layers.read(regions := regions_over(wanted, now.shape, CONTEXT_PX))
        for region in regions:
            done[tuple(slice(span.start // CELL_PX, -(-span.stop // CELL_PX)) for span in region.own)] = True
        new = (layers[Layer.NEW_INK] > 0.5) | (layers[Layer.SHOT] > 0.3) | (layers[Layer.HIDDEN] > 0.5)
        loose_ends = cells_of(cv2.dilate(new.view(np.uint8), np.ones((7, 7), np.uint8)) > 0) & ~done
        if not loose_ends.any():
            break
        wanted = dilated_cells(loose_ends, FOLLOW_CELLS) & ~done
    return layers
