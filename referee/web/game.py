"""One game in its folder. Each change is on disk before it is shown, so the folder is always the game."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from referee.io import store
from referee.io.folders import photos_in
from referee.io.formats import is_pdf, opened
from referee.io.rules_file import rules_with
from referee.io.source import Source, as_source
from referee.match import Match
from referee.model.errors import BadRequest
from referee.model.progress import Progress, silently
from referee.model.record import Correction, Record, point
from referee.model.shapes import Reading
from referee.reading.ahead import read_ahead
from referee.setup.check import SetUp, check_setup
from referee.vision.framing import Hints
from referee.watching.follow import Trial, tried
from referee.watching.watcher import Moment

GivenRules = Mapping[str, Any]  # by field of HouseRules

QUICK_UNDOS = 3  # each holds the sheet's pictures; further back, the photos are read again
SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The game at one time. It never changes, so pages are drawn from it while the next photo is being read."""

    record: Record
    readings: tuple[Reading, ...]
    sources: tuple[Source, ...]
    is_setting_up: bool
    can_undo: bool
    check: SetUp | None

    @property
    def latest(self) -> int | None:
        """Which photo last showed the whole page."""
        return max((i for i, seen in enumerate(self.readings) if seen.page and not seen.close_up), default=None)


def _numbered(home: Path) -> dict[int, Path]:
    found = ((re.fullmatch(r"game-(\d+)", path.name), path) for path in home.iterdir())
    return {int(name[1]): path for name, path in found if name}


def latest_game(home: Path) -> Path | None:
    games = [path for _, path in sorted(_numbered(home).items()) if (path / store.LIVE).exists()]
    return games[-1] if games else None


def next_game(home: Path) -> Path:
    return home / f"game-{max(_numbered(home), default=0) + 1:03}"


def _suffix(content: bytes) -> str:
    """From the content: the name that a photo arrives with is never used."""
    kind = "PDF" if is_pdf(content) else str(opened(content).format)
    return SUFFIXES.get(kind, f".{kind.lower()}")


class LiveGame:
    def __init__(self, folder: Path, hints: Hints, rules: GivenRules, last: store.Settings | None = None) -> None:
        """What is given here overrides what the folder holds, or what a new game takes over from the `last`."""
        self.folder, kept = folder, changed(last, corners_px=None) if last else store.read_settings(folder)
        self.settings = changed(
            kept,
            house_rules=rules_with(rules, kept.house_rules),
            paper_mm=hints.paper_mm or kept.paper_mm,
            corners_px=hints.corners_px or kept.corners_px,
            lens=hints.lens or kept.lens,
            in_order=True,
        )
        self._notes, self._corrections = store.read_live_notes(folder), store.read_corrections(folder)
        hints = replace(
            hints, paper_mm=self.settings.paper_mm, corners_px=self.settings.corners_px, lens=self.settings.lens
        )
        self._match = Match(hints, name=folder.name)
        self._earlier: deque[Match] = deque(maxlen=QUICK_UNDOS)
        self._check: SetUp | None = None
        store.write_settings(folder, self.settings)
        store.write_live_notes(folder, self._notes)
        self.now = self._snapshot()

    def read_folder(self, progress: Progress = silently) -> None:
        match, photos = self._match.branch(empty=True), photos_in(self.folder)
        for done, _ in enumerate(read_ahead(match, photos), 1):
            progress("Resuming", done, len(photos))
        self._match = match
        self._earlier.clear()
        self._publish()

    def _ruled(self, corrections: list[Correction]) -> Record:
        return self._match.record(self.settings.house_rules, corrections, self.settings.side_names)

    def _snapshot(self) -> Snapshot:
        record, match = self._ruled(self._corrections), self._match
        is_setting_up = not record.turns and not self._notes.started
        if is_setting_up and self._check is None and match.readings:
            self._check = check_setup(match.sources[0], match.hints, match.readings[0])
        can_undo = bool(self._corrections) or len(match.readings) > 1 or self._notes.started
        check = self._check if is_setting_up else None
        return Snapshot(record, tuple(match.readings), tuple(match.sources), is_setting_up, can_undo, check)

    def _publish(self) -> None:
        self._corrections = store.read_corrections(self.folder)  # `referee correct` may have added one
        self.now = self._snapshot()
        if self._match.readings:
            store.write_record(self.folder, self.now.record)

    def offer(self, content: bytes, moment: Moment | None = None) -> Trial:
        """Keeps the picture if it adds to the game. The ruling is on these very bytes."""
        source = Source("the picture", lambda: content)
        trial = tried(
            self._match, source, moment, self.settings.house_rules, self._corrections, bool(self.now.record.turns)
        )
        if not trial.is_kept:
            return trial
        old = [self.folder / reading.file for reading in self._match.readings]
        if trial.kind == "map":
            path = self.folder / f"000{_suffix(content)}"
            self._replace_map(path, content, old, trial)
        else:
            numbers = [int(photo.stem) for photo in old if photo.stem.isdecimal()]
            path = self.folder / f"{max([len(old) - 1, *numbers]) + 1:03}{_suffix(content)}"
            store.write_atomically(path, content)
            self._earlier.append(self._match)
        trial.match.move_last(as_source(path))
        self._match = trial.match
        self._publish()
        return trial

    def _replace_map(self, path: Path, content: bytes, old: list[Path], trial: Trial) -> None:
        """The players' fixes move to the new picture. Both sets are on disk while the pictures change places."""
        warps = {reading.photo_id: reading.page.warp for reading in self._match.readings if reading.page}
        moved, new = [], trial.on_old_map
        for fix in self._corrections:
            if new and new.page and fix.photo in warps:
                at_px = new.page.warp.to_px(warps[fix.photo].to_mm(np.array(fix.at_px)))
                moved.append(changed(fix, photo=new.photo_id, at_px=point(at_px)))
        if moved:
            store.write_corrections(self.folder, self._corrections + moved)
        store.write_atomically(path, content)
        for photo in old:
            if photo != path:
                store.take_back(photo)
        self._write_corrections(moved, [1] * len(moved))
        self._earlier.clear()
        self._check = None

    def _write_corrections(self, corrections: list[Correction], photos_before: list[int]) -> None:
        store.write_corrections(self.folder, corrections)
        self._write_notes(changed(self._notes, photos_before_correction=tuple(photos_before)))

    def _write_notes(self, notes: store.LiveNotes) -> None:
        store.write_live_notes(self.folder, notes)
        self._notes = notes

    def _corrections_so_far(self) -> tuple[list[Correction], list[int]]:
        corrections = store.read_corrections(self.folder)
        counts = [*self._notes.photos_before_correction, *[len(self._match.readings)] * len(corrections)]
        return corrections, counts[: len(corrections)]

    def correct(self, correction: Correction) -> None:
        corrections, counts = self._corrections_so_far()
        if correction in self._ruled([*corrections, correction]).unmatched_corrections:
            raise BadRequest("That matches nothing on the page as it now stands.")
        self._write_corrections([*corrections, correction], [*counts, len(self._match.readings)])
        self._publish()

    def undo(self) -> str:
        """Takes back the last correction or photo, and says which."""
        (corrections, counts), readings = self._corrections_so_far(), self._match.readings
        if corrections and (counts[-1] >= len(readings) or len(readings) < 2):
            self._write_corrections(corrections[:-1], counts[:-1])
            said = "The last correction is taken back."
        elif len(readings) > 1:
            store.take_back(self.folder / readings[-1].file)
            if self._earlier:
                self._match = self._earlier.pop()
            else:
                self.read_folder()
            said = "The last picture is taken back. Its ink will be read again with the next."
        elif self._notes.started:
            self._write_notes(changed(self._notes, started=False))
            said = "Back to setting up."
        else:
            raise BadRequest("There is nothing to undo.")
        self._publish()
        return said

    def start(self) -> None:
        if len(self.now.record.sides) < 2:
            raise BadRequest("A game needs tanks on two sides.")
        self._write_notes(changed(self._notes, started=True))
        self._publish()

    def name_side(self, side: str, name: str) -> None:
        if all(known.id != side for known in self.now.record.sides):
            raise BadRequest("There is no such side.")
        name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())
        names = {key: value for key, value in (self.settings.side_names | {side: name}).items() if value}
        store.write_settings(self.folder, settings := changed(self.settings, side_names=names))
        self.settings = settings
        self._publish()
