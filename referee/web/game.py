"""One game in its folder. Each change is on disk before it is shown, so the folder is always the game."""

import os
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from referee.io import store
from referee.io.files import File
from referee.io.folders import photos_in
from referee.io.formats import is_pdf, opened
from referee.io.in_use import Place
from referee.io.rules_file import rules_with
from referee.io.source import Source, as_source
from referee.match import Match
from referee.model.errors import BadRequest
from referee.model.progress import Progress, silently
from referee.model.record import Correction, Record, points
from referee.reading import bookmark
from referee.reading.ahead import read_ahead
from referee.report.corrections import effect_of
from referee.setup.check import SetUp, check_setup
from referee.vision.framing import Hints
from referee.watching.follow import Trial, trial_of, tried
from referee.watching.watcher import Moment
from referee.web import vetting
from referee.web.foresight import Foresight, is_plain
from referee.web.snapshot import Snapshot
from referee.web.table_steps import TableEvent, correction_step, earlier_steps, in_line, on_a_new_map, worded
from referee.web.undoing import NO_STEPS, History, Offer, Seen

GivenRules = Mapping[str, Any]  # by field of HouseRules

QUICK_UNDOS = 3  # each holds the sheet's pictures, some 30 MB; further back, the photos are read again
MAP_STEM, STEPS = "000", ".undo.json"
SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}


def suffix_for(content: bytes) -> str:
    """From the content: the name that a photo arrives with is never used."""
    kind = "PDF" if is_pdf(content) else str(opened(content).format)
    return SUFFIXES.get(kind, f".{kind.lower()}")


def picture_of(content: bytes) -> Source:
    return Source("the picture", lambda: content)


class LiveGame:
    def __init__(self, folder: Path, hints: Hints, rules: GivenRules, last: store.Settings | None = None) -> None:
        """What is given here overrides what the folder holds, or what a new game takes over from the `last`."""
        self.folder, kept = folder, changed(last, corners_px=None, day=None) if last else store.read_settings(folder)
        store.make_folder(folder)
        photos = photos_in(folder)
        self.settings = changed(
            kept,
            house_rules=rules_with(rules, kept.house_rules),
            paper_mm=hints.paper_mm or kept.paper_mm,
            corners_px=hints.corners_px or kept.corners_px,
            lens=hints.lens or kept.lens,
            in_order=True,
            day=kept.day or (date.fromtimestamp(photos[-1].stat().st_mtime) if photos else None),
        )
        self._notes, self._corrections = store.read_live_notes(folder), store.read_corrections(folder)
        hints = replace(
            hints, paper_mm=self.settings.paper_mm, corners_px=self.settings.corners_px, lens=self.settings.lens
        )
        self._match = Match(hints, name=folder.name)
        self._earlier: deque[Match] = deque(maxlen=QUICK_UNDOS)
        self._check: SetUp | None = None
        self._foresight, self._is_unready = Foresight(), False
        self._stamp = store.corrections_stamp(folder)
        self.place, self._history = Place(folder), History(folder / STEPS, TableEvent, self._reverse, self._repeat)
        if earlier := earlier_steps(folder, self._corrections):
            self._history.become(*earlier)
        store.write_settings(folder, self.settings)
        store.write_live_notes(folder, self._notes)
        self.now = self._snapshot()

    def limit_quick_undos(self, most: int) -> None:
        self._earlier = deque(self._earlier, most)

    def read_folder(self, progress: Progress = silently) -> None:
        match, photos = self._match.branch(empty=True), [as_source(path) for path in photos_in(self.folder)]
        bookmark.go_to_mark(self.folder, match, photos)
        for _ in read_ahead(match, photos[len(match.readings) :]):
            progress("Resuming", len(match.readings), len(photos))
        self._match, self._check = match, None
        self._earlier.clear()
        self._publish()

    def _ruled(self, corrections: list[Correction]) -> Record:
        return self._match.record(self.settings.house_rules, corrections, self.settings.side_names)

    def _snapshot(self, record: Record | None = None) -> Snapshot:
        record, match = record or self._ruled(self._corrections), self._match
        is_setting_up = not record.turns and not self._notes.started and not record.outcome
        if is_setting_up and self._check is None and match.readings:
            self._check = check_setup(match.sources[0], match.hints, match.readings[0])
        steps = self._offer(record) if match.readings else NO_STEPS
        return Snapshot(record, match.branch(), is_setting_up, self._check if is_setting_up else None, steps)

    def _publish(self, record: Record | None = None) -> None:
        self.now = self._snapshot(record)
        if self._match.readings:
            with store.if_there_is_room():
                store.write_record(self.folder, self.now.record)

    def _offer(self, record: Record) -> Offer:
        """Anything new in the game, whoever stored it, becomes a step and ends what Redo offered."""
        done, has_gained = in_line(self._history.done, record, self._corrections, self._notes.started)
        self._history.become(done, () if has_gained else self._history.undone)
        return self._history.offer

    def _note(self, **changes: Any) -> None:
        store.write_live_notes(self.folder, notes := changed(self._notes, **changes))
        self._notes = notes

    def _write_corrections(self, corrections: list[Correction]) -> None:
        store.write_corrections(self.folder, corrections)
        self._corrections, self._stamp = corrections, store.corrections_stamp(self.folder)

    @property
    def is_behind(self) -> bool:
        """Whether something else, such as `referee correct`, has changed the corrections."""
        return store.corrections_stamp(self.folder) != self._stamp

    def catch_up(self) -> None:
        if self.is_behind:
            self.read_again()

    def read_again(self) -> None:
        """The settings and the corrections, which something else has changed."""
        stamp, self.settings = store.corrections_stamp(self.folder), store.read_settings(self.folder)
        self._corrections, self._stamp = store.read_corrections(self.folder), stamp
        self._publish()

    def _question_about(self, new_map: Trial) -> str | None:
        return vetting.OTHER_MAP if len(self.now.record.sides) > 1 and not new_map.on_old_map else None

    def _vetted(self, trial: Trial, is_sent: bool, is_meant: bool) -> Trial:
        """A camera shows the sheet as it is now, but a photo that `is_sent` may be an old one."""
        if trial.kind != "map":
            is_earlier = is_sent and trial.kind != "refused" and vetting.is_from_earlier(trial, self._match)
            return vetting.refusing(trial, vetting.EARLIER_PHOTO) if is_earlier else trial
        if self._notes.last_sheet and vetting.is_sheet_of(self.folder.parent / self._notes.last_sheet, trial):
            return vetting.refusing(trial, vetting.LAST_GAMES_SHEET)
        if not is_meant and (question := self._question_about(trial)):
            return vetting.refusing(trial, question)
        return vetting.unless_a_worse_copy(trial, self._match) if is_sent else trial

    def _next_name(self, content: bytes) -> str:
        stems = [Path(reading.file).stem for reading in self._match.readings]
        number = max([len(stems) - 1, *(int(stem) for stem in stems if stem.isdecimal())]) + 1
        return f"{number:03}{suffix_for(content)}"

    def foresee(self, hunch: Moment) -> None:
        """Begins to read a frame that a moment may soon bear out. Nothing shows of it until then."""
        if self._match.readings and not self.now.is_setting_up:
            jpeg = hunch.frame.jpeg
            self._foresight.begin(hunch, Source(self._next_name(jpeg), lambda: jpeg), self._match)

    def _foreseen(self, hunch: Moment) -> Trial | None:
        """None unless it has been read ahead."""
        if (sight := self._foresight.sight_of(hunch, self._match)) is None:
            return None
        return trial_of(self._match, sight, hunch.change, self.settings.house_rules, self._corrections)

    def chosen(self, moment: Moment) -> Moment:
        """Its hunch in its stead, if that has been read ahead and its calls are plain."""
        if not (moment.hunch and (trial := self._foreseen(moment.hunch)) and trial.kind == "added"):
            return moment
        record = trial.match.record(self.settings.house_rules, self._corrections)
        return moment.hunch if is_plain(record.photos[-1]) else moment

    def offer(
        self, content: bytes, moment: Moment | None = None, redoing: bool = False, is_meant: bool = False
    ) -> Trial:
        """Keeps the picture if it adds to the game. The ruling is on the very bytes kept.

        A map that is in doubt is refused with one of `vetting.QUESTIONS`, until a person says that it `is_meant`.
        """
        has_begun = bool(self._match.readings) and not self.now.is_setting_up
        rules, trial = self.settings.house_rules, self._foreseen(moment) if moment else None
        self._foresight.forget()
        trial = trial or tried(self._match, picture_of(content), moment, rules, self._corrections, has_begun)
        if not (trial := self._vetted(trial, moment is None and not redoing, is_meant)).is_kept:
            return trial
        if trial.kind == "map":
            path = self._replace_map(content, trial, is_retaken=moment is not None)
        else:
            store.write_file(path := self.folder / self._next_name(content), content)
            self._earlier.append(self._match)
        trial.match.move_last(as_source(path))
        self._match, self._is_unready = trial.match, True
        if not redoing and self.settings.day != date.today():
            self.settings = changed(self.settings, day=date.today())
            with store.if_there_is_room():
                store.write_settings(self.folder, self.settings)
        self._publish()
        return trial

    def get_ready(self) -> None:
        """What can be done between a call and the next picture."""
        if self._is_unready and (sheet := self._match.sheet):
            self._is_unready = False
            bookmark.mark(self.folder, self._match)
            sheet.anchor.get_ready()

    def is_fresh_map(self, content: bytes) -> bool:
        """Whether a new game could begin on this picture. It has too few shots to be this game's sheet."""
        reading = (fresh := self._match.branch(empty=True)).add(picture_of(content))
        record = fresh.record(self.settings.house_rules)
        is_unplayed = not record.final_sheet_only or len(reading.marks.strokes) <= len(self.now.record.shots) // 3
        return not reading.problem and is_unplayed and len(record.sides) > 1

    def follow(self, folder: Path, ended: Record) -> None:
        """The sheet of the game in that folder is probably still on the table."""
        if shown := [photo.file for photo in ended.photos if photo.page and photo.role != "close_up"]:
            last_sheet = Path(os.path.relpath(folder / shown[-1], self.folder.parent)).as_posix()
            self._notes = changed(self._notes, last_sheet=last_sheet)
            with store.if_there_is_room():
                self._note()

    def _write_map(self, content: bytes) -> Path:
        store.write_file(path := self.folder / f"{MAP_STEM}{suffix_for(content)}", content)
        for photo in photos_in(self.folder):
            if photo != path:
                store.take_back(photo)
        return path

    def _map_set_aside(self) -> TableEvent:
        readings = self._match.readings
        kept = store.copy_aside(self.folder / readings[self.now.latest or 0].file)
        return TableEvent("map", "the change of map", kept, tuple(self._corrections))

    def _replace_map(self, content: bytes, trial: Trial, is_retaken: bool) -> Path:
        """The players' fixes move to the new picture. Both sets are on disk while the pictures change places."""
        warps = {reading.photo_id: reading.page.warp for reading in self._match.readings if reading.page}
        moved, new = [], trial.on_old_map
        for fix in self._corrections:
            if new and new.page and fix.photo in warps:
                places_mm = warps[fix.photo].to_mm(np.array([fix.at_px, *fix.others_px]))
                at_px, *others = points(new.page.warp.to_px(places_mm))
                moved.append(changed(fix, photo=new.photo_id, at_px=at_px, others_px=tuple(others)))
        # A camera takes the map again at every mark, and each picture holds all that the last did.
        is_a_step = warps and not (is_retaken and (new or len(self.now.record.sides) < 2))
        done = [*self._history.done, self._map_set_aside()] if is_a_step else self._history.done
        if moved:
            store.write_corrections(self.folder, self._corrections + moved)
        path, self._corrections = self._write_map(content), moved
        with store.if_there_is_room():
            self._write_corrections(moved)
        self._history.become(on_a_new_map(done, moved))
        self._earlier.clear()
        self._check = None
        return path

    def _swap_map(self, step: TableEvent) -> TableEvent:
        """Puts back that map, and gives the one that makes way."""
        replaced = self._map_set_aside()
        self._write_map(File(store.aside(self.folder, step.file)).read())
        self._write_corrections(list(step.corrections))
        self._history.become(on_a_new_map(self._history.done, step.corrections), self._history.undone)
        self.read_folder()
        return replaced

    def correct(self, correction: Correction) -> str:
        """Says so if it changes nothing."""
        before, corrections = self.now.record, [*(one for one in self._corrections if one != correction), correction]
        after = self._ruled(corrections)
        said = effect_of(correction, before, after)
        self._write_corrections(corrections)
        self._history.become(
            step for step in self._history.done if step.kind == "map" or correction not in step.corrections
        )
        self._publish(after)
        return said

    def take_back(self, correction: Correction) -> str:
        said = self._history.take_back(worded(correction_step(correction), self.now.record))
        self._publish()
        return said

    def undo(self, seen: Seen) -> str:
        said = self._history.undo(seen)
        self._publish()
        return said + " Its ink will be read again with the next picture." * (self._history.undone[-1].kind == "photo")

    def redo(self, seen: Seen) -> str:
        said = self._history.redo(seen)
        self._publish()
        return said

    def _reverse(self, step: TableEvent) -> TableEvent:
        if step.kind == "map":
            return self._swap_map(step)
        if step.kind == "correction":
            self._write_corrections([one for one in self._corrections if one not in step.corrections])
        elif step.kind == "start":
            self._note(started=False)
        else:
            step = changed(step, file=store.take_back(self.folder / step.file))
            if self._earlier:
                self._match = self._earlier.pop()
            else:
                self.read_folder()
        return step

    def _repeat(self, step: TableEvent) -> TableEvent:
        if step.kind == "map":
            return self._swap_map(step)
        if step.kind == "photo":
            self.offer(File(store.aside(self.folder, step.file)).read(), redoing=True)
        elif step.kind == "start":
            self._note(started=True)
        else:
            self._write_corrections([*self._corrections, *step.corrections])
        return step

    def start(self) -> None:
        if len(self.now.record.sides) < 2:
            raise BadRequest("A game needs tanks on two sides.")
        if not self._notes.started:
            self._note(started=True)
            self._publish()

    def change_settings(self, **changes: Any) -> None:
        store.write_settings(self.folder, settings := changed(self.settings, **changes))
        self.settings = settings
        self._publish()

    def name_side(self, side: str, name: str) -> None:
        if all(known.id != side for known in self.now.record.sides):
            raise BadRequest("There is no such side.")
        names = self.settings.side_names | {side: name}
        self.change_settings(side_names={key: value for key, value in names.items() if value})
