"""One game: its photos, what was read in each, and the ruling on them all."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from referee.io.source import PhotoLike, Source, as_source
from referee.model.house_rules import HouseRules
from referee.model.record import Correction, Record
from referee.model.shapes import Reading
from referee.vision.framing import Hints
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.see import Sight, refused, see
from referee.vision.sheet import Sheet

StageViewer = Callable[[Flat, Layers], None]  # shown each photo's flat page, and what the network said of it


class Match:
    """Each photo is read once, as it is added; `record` rules on them all afresh, without their pixels."""

    def __init__(self, hints: Hints | None = None, *, name: str = "", stage_viewer: StageViewer | None = None) -> None:
        self.hints, self.name, self._stage_viewer = hints or Hints(), name, stage_viewer
        self._sources: list[Source] = []
        self._readings: list[Reading] = []
        self._sheet: Sheet | None = None

    @property
    def sources(self) -> Sequence[Source]:
        return self._sources

    @property
    def readings(self) -> Sequence[Reading]:
        return self._readings

    @property
    def sheet(self) -> Sheet | None:
        """What has been seen so far; None until a photo has been read."""
        return self._sheet

    def add(self, photo: PhotoLike, *, lenient: bool = False, close_up: bool = False) -> Reading:
        """The reading of the next photo. One that cannot be used gets a `problem`, and changes nothing.

        A `lenient` first photo is read even if it is too poor to rule from. A `close_up` only measures earlier
        shots again; a photo of a small part of the sheet with no new play in it is taken for one unasked.
        """
        return self.keep(see(as_source(photo, len(self._sources)), self._sheet, self.hints, lenient, close_up))

    def add_problem(self, source: Source, problem: str) -> Reading:
        """The reading of a photo that is listed with the game but cannot be read."""
        return self.keep(refused(source, problem, self._sheet))

    def keep(self, sight: Sight) -> Reading:
        """The reading of a photo that has already been seen, against this game's latest sheet."""
        if self._stage_viewer and sight.comparison:
            self._stage_viewer(sight.comparison.flat, sight.comparison.layers)
        self._sources.append(sight.source)
        self._readings.append(sight.reading)
        self._sheet = sight.sheet
        return sight.reading

    def move_last(self, source: Source) -> None:
        """The latest photo is from now on found at `source`, and goes by its name."""
        self._sources[-1] = source
        if self._readings[-1].file != source.name:  # or all that is known of the reading would be worked out again
            self._readings[-1] = replace(self._readings[-1], file=source.name)

    def branch(self, empty: bool = False) -> Self:
        """A copy to try a photo on; if `empty`, with no photos yet. Sheets and readings never change."""
        other = copy.copy(self)
        other._sources, other._readings = ([], []) if empty else (list(self._sources), list(self._readings))
        other._sheet = None if empty else self._sheet
        return other

    def adopt(self, branch: Self) -> None:
        """From now on this match has that branch's photos."""
        self._sources, self._readings, self._sheet = list(branch._sources), list(branch._readings), branch._sheet

    def record(
        self,
        house_rules: HouseRules | None = None,
        corrections: Sequence[Correction] = (),
        side_names: Mapping[str, str] | None = None,
    ) -> Record:
        from referee.replay import replay  # reading the photos need not wait for it

        record = replay(self.readings, corrections, house_rules, side_names)
        record.name = self.name
        return record
