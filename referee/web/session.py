"""The table: one game, one camera and the watcher between them, shared by every browser that looks on."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace as changed

from referee.io.anonymous import without_metadata
from referee.model.errors import BadRequest, UnusablePhoto
from referee.vision.compare import ANOTHER_SHEET, COVERED
from referee.vision.framing import Hints
from referee.watching.follow import Trial
from referee.watching.frames import Frame
from referee.watching.watcher import Moment, Watcher
from referee.web import crowding
from referee.web.fingerprint import key_of
from referee.web.game import GivenRules, LiveGame
from referee.web.shelf import Shelf, home_of
from referee.web.snapshot import Snapshot
from referee.web.vetting import QUESTIONS
from referee.web.view import GameView, game_view

CAMERA_LOST_S = 5.0  # with no frame
NOTHING_NEW = "Nothing new on the page."
FRESH_SHEET = "That is a fresh sheet. Start a new game on it?"
log = logging.getLogger(__name__)


class OtherCamera(Exception):
    """Another camera has taken over."""


class CameraInUse(Struct, frozen=True):
    id: str
    name: str
    on: bool


class Seat(Struct, frozen=True):
    """A table's place at a desk."""

    title: str
    note: str
    is_ended: bool  # by the organiser


class TableState(Struct, frozen=True, kw_only=True):
    run: str
    loaded: bool
    fresh_sheet: bool
    busy: str | None
    status: str
    problem: str | None
    question: str | None  # about a picture that waits for a yes or a no
    camera: CameraInUse | None
    outline: list[list[float]] | None
    game: GameView | None  # left out for a page that has it
    table: Seat | None = None
    folder_problem: str | None = None
    key: str = ""


class Session:
    """Changes take turns. Looking never waits for them."""

    kind_of_game = LiveGame

    def __init__(self, folder: Path, hints: Hints, rules: GivenRules, new: bool = False) -> None:
        self.shelf, self._hints = Shelf(home_of(folder)), hints
        resumed = None if new else folder.resolve() if self.shelf.home != folder else self.shelf.in_play()
        self.game = self.kind_of_game(resumed or self.shelf.next_game(), hints, rules)
        if new:
            self.shelf.put_in_play(self.game.folder)
        self.run = secrets.token_hex(4)  # tells a page that the server has started again
        self.is_closed = False
        self.last_frame: Frame | None = None
        self._changing, self._watcher = threading.RLock(), Watcher()
        self._shown = self.game.now, game_view(self.game.now)
        self.is_resumed = self._watcher_knows = False
        self._busy: str | None = "Starting"
        self._problem: str | None = None
        self._fresh_sheet: bytes | None = None  # seen since the game ended
        self._asked: tuple[str, bytes] | None = None  # a question, and the picture that it is about
        self._camera: tuple[str, str] | None = None  # its id and its name
        self._camera_seen_s, self._frames_in_hand = -float("inf"), 0

    def _progress(self, doing: str, done: float, total: float) -> None:
        self._busy = f"{doing}: photo {done:.0f} of {total:.0f}"

    def resume(self) -> None:
        with self._changing:
            if not self.is_resumed:
                try:
                    with crowding.reading:
                        self.game.read_folder(self._progress)
                    self._watch_afresh()
                finally:
                    self._show()
                self.is_resumed = True  # last, or a page would take the empty game for the loaded one

    def close(self) -> None:
        self.is_closed = True

    @property
    def is_behind(self) -> bool:
        return self.is_resumed and self.game.is_behind

    def caught_up(self) -> Snapshot:
        """With what `referee correct` has stored; but if a change is under way, as the game stands."""
        if self.is_behind and self._changing.acquire(blocking=False):
            try:
                with suppress(BadRequest), self._change():  # a damaged file is named at the next tap
                    pass
            finally:
                self._changing.release()
        return self.game.now

    def _show(self) -> None:
        if self._shown[0] is not self.game.now:
            self._shown = self.game.now, game_view(self.game.now)
        self._watcher.follows_the_camera, self._busy = self.game.now.is_setting_up, None

    @contextmanager
    def _change(self, doing: str | None = None) -> Iterator[None]:
        with self._changing:
            self.game.place.check()
            self.resume()
            self._busy = doing
            try:
                self.game.catch_up()
                yield
            finally:
                self._show()

    def _watch_afresh(self) -> None:
        self._watcher, self._problem, self._fresh_sheet, self._watcher_knows = Watcher(), None, None, False
        self._asked = None

    def _tell_the_watcher(self) -> None:
        """What the page looks like. It waits for the first frame, since a table that only sends photos has no need."""
        game, self._watcher_knows = self.game.now, True
        if game.latest is not None and (page := game.readings[game.latest].page):
            picture = game.match.sources[game.latest].load()
            self._watcher.know(picture.pixels, page.warp.corners_px / picture.reduction, page.warp.size_mm)

    @property
    def has_camera(self) -> bool:
        return self._frames_in_hand > 0 or time.monotonic() - self._camera_seen_s < CAMERA_LOST_S

    def state(self) -> TableState:
        watcher, has_camera, asked = self._watcher, self.has_camera, self._asked
        status = watcher.status if has_camera else "no_camera"
        outline = watcher.quad if status not in ("no_camera", "no_page") else None
        return TableState(
            run=self.run,
            loaded=self.is_resumed,
            fresh_sheet=self._fresh_sheet is not None and self._shown[0].record.outcome is not None,
            busy=self._busy,
            status=status,
            problem=self._problem if status == "unreadable" else None,
            question=asked[0] if asked else None,
            camera=CameraInUse(*self._camera, has_camera) if self._camera else None,
            outline=None if outline is None else outline.round(2).tolist(),
            game=self._shown[1],
        )

    async def shown(self, known_game: str) -> TableState:
        game = (state := self.state()).game
        state = changed(state, folder_problem=self.game.place.problem, game=None)
        key = key_of(state, game_key := game and game.key)
        return changed(state, key=key, game=None if game_key == known_game else game)

    def use_camera(self, camera_id: str, name: str) -> None:
        self._camera, self._camera_seen_s = (camera_id, name), time.monotonic()

    def put_camera_away(self, camera_id: str) -> None:
        """On purpose, so that no page raises the alarm."""
        if self._camera and (self._camera[0] == camera_id or not self.has_camera):
            self._camera, self._camera_seen_s = None, -float("inf")

    def see(self, camera_id: str, frame: Frame) -> None:
        if self._camera is None or self._camera[0] != camera_id:
            raise OtherCamera
        self.last_frame = frame
        self._frames_in_hand += 1
        try:
            with self._change():
                if not self._watcher_knows:
                    self._tell_the_watcher()
                self.game.get_ready()  # a frame after the call, which has had the cores to itself
                if not self._watcher.wants(frame.time_s):
                    return
                if moment := self._watcher.see(frame):
                    self._rule(moment)
                elif hunch := self._watcher.hunch():
                    self.game.foresee(hunch)
        finally:
            self._frames_in_hand, self._camera_seen_s = max(0, self._frames_in_hand - 1), time.monotonic()

    def _offer(self, content: bytes, moment: Moment | None = None, is_meant: bool = False) -> Trial:
        with crowding.reading:
            trial = self.game.offer(content, moment, is_meant=is_meant)
        self._asked = (problem, content) if (problem := trial.reading.problem) and problem in QUESTIONS else None
        if trial.is_kept:
            self._show()  # before all that the players need not wait for
        if not trial.reading.problem:
            self._fresh_sheet = None
        elif self.game.now.record.outcome and self.game.is_fresh_map(content):
            self._fresh_sheet = content
        return trial

    def _rule(self, moment: Moment) -> Trial | None:
        self._busy = "Reading the page"
        try:
            moment = self.game.chosen(moment)
            trial = self._offer(moment.frame.jpeg, moment)
        except BadRequest as error:  # a full disk, say: the ink stays on the page, and is tried again
            self._problem = str(error)
        except Exception:
            log.exception("A picture could not be read.")
            self._problem = "The referee failed on this picture, and will try another."
        else:
            self._show()
            self._problem = FRESH_SHEET if self._fresh_sheet else trial.reading.problem
            trial.tell(self._watcher, moment)
            return trial
        self._watcher.refused()
        return None

    @staticmethod
    def _said_of(trial: Trial) -> str:
        if trial.reading.problem in QUESTIONS:
            return ""
        if trial.reading.problem:
            raise UnusablePhoto(trial.reading.problem)
        if trial.reading.close_up:
            return "The close-up is used." if trial.is_kept else "That close-up shows no unsure call."
        if trial.kind == "added" and not trial.reading.marks.strokes and not trial.reading.marks.dashes:
            return "New ink, but no move and no shot."
        return {"map": "The map is read.", "nothing": NOTHING_NEW}.get(trial.kind, "")

    def rule_now(self) -> str:
        with self._change():
            if not self.has_camera or not (moment := self._watcher.now()):
                raise BadRequest("No camera is on. Turn one on, or send a photo.")
            if not (trial := self._rule(moment)):
                raise BadRequest(self._problem)
            return self._said_of(trial)

    def add_photo(self, content: bytes, is_meant: bool = False) -> str:
        with self._change("Reading the photo"):
            trial = self._offer(content := without_metadata(content), is_meant=is_meant)
            self._show()
            self.game.get_ready()
            if trial.kind == "map":
                self._watch_afresh()
            elif self._fresh_sheet is content:
                return FRESH_SHEET
            elif trial.reading.problem == COVERED and self.game.is_fresh_map(content):
                raise UnusablePhoto(ANOTHER_SHEET)  # nothing covers it when it is read alone
            return self._said_of(trial)

    def answer(self, is_yes: bool) -> str:
        """The question that the state holds."""
        with self._change():
            asked, self._asked = self._asked, None
            return self.add_photo(asked[1], is_meant=True) if asked and is_yes else ""

    def act(self, action: Callable[[LiveGame], str | None]) -> str:
        with self._change():
            first = self.game.now.readings[:1]
            said = action(self.game) or ""
            if self.game.now.readings and not self.game.now.is_setting_up:
                self._asked = None
            if [r.photo_id for r in first] != [r.photo_id for r in self.game.now.readings[:1]]:
                self._watch_afresh()
            return said

    def new_game(self) -> str:
        """With the last game's names and house rules; and on the fresh sheet, if one has been seen."""
        with self._change():
            ended, fresh_sheet = self.game, self._fresh_sheet if self.game.now.record.outcome else None
            if ended.now.readings:
                self.game = LiveGame(self.shelf.next_game(), self._hints, {}, ended.settings)
                if ended.now.record.outcome:
                    self.game.follow(ended.folder, ended.now.record)
                self.shelf.put_in_play(self.game.folder)
            if fresh_sheet:
                self.game.offer(fresh_sheet)
            self._watch_afresh()
            return ""

    def reopen(self, name: str) -> str:
        with self._change("Opening the game"):
            game = LiveGame(self.shelf.called(name), Hints(), {})
            game.read_folder(self._progress)
            self.shelf.put_in_play(game.folder)
            self.game = game
            self._watch_afresh()
            return ""
