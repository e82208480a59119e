"""A live game at a desk's table, where the organiser's word beats the players'."""

import math

from msgspec.structs import replace as changed

from referee.io import store
from referee.io.desk_file import Pairing
from referee.model.correcting import REACH_MM
from referee.model.errors import BadRequest
from referee.model.record import Correction, Record
from referee.report.corrections import told
from referee.watching.follow import Trial
from referee.watching.watcher import Moment
from referee.web import vetting
from referee.web.game import MAP_STEM, LiveGame
from referee.web.table_steps import TableEvent
from referee.web.undoing import Offer

ENDED = "The organiser has ended this game. Only the desk can change it."
DECIDED = "The organiser has decided that. Only the desk can change it."
ASK_TO_SWAP = "Only the organiser can swap the names now."


def _tanks_meant(record: Record, word: Correction) -> set[str]:
    """The tank that was fixed; or those that an overruled shot met."""
    said = told(record, word)
    if word.kind == "verdict":
        shots = [turn.shot for turn in record.turns if turn.shot and turn.number == said.turn]
        met = {contact.target for shot in shots for contact in shot.contacts}
        return met | {hit.tank for shot in shots for hit in shot.hits}
    if word.kind != "tank" or said.step is None or said.at_mm is None:
        return set()
    return {tank.id for tank in record.photos[said.step].tanks if math.dist(tank.at_mm, said.at_mm) < REACH_MM}


def _contradicts(record: Record, word: Correction, organisers: Correction) -> bool:
    """A later shot at the same tank is another matter."""
    if word.kind == "verdict":
        turn = told(record, changed(word, value="missed")).turn  # "no shot" has no turn of its own
        return organisers.kind == "verdict" and turn == told(record, organisers).turn
    return bool(_tanks_meant(record, word) & _tanks_meant(record, organisers))


class SeatedGame(LiveGame):
    """The desk writes its own corrections into the folder. All that come through here are the players'."""

    pairing: Pairing | None = None
    follows_a_round = False  # whose photos may still arrive

    @property
    def _organisers(self) -> list[Correction]:
        return [word for word in self._corrections if not word.at_table]

    @property
    def is_ended(self) -> bool:
        """By the organiser."""
        has_result = self.pairing is not None and self.pairing.has_result
        return has_result or any(word.kind == "ending" for word in self._organisers)

    def _check_open(self) -> None:
        if self.is_ended:
            raise BadRequest(ENDED)

    def _question_about(self, new_map: Trial) -> str | None:
        if self.follows_a_round and not new_map.on_old_map and new_map.match.record().final_sheet_only:
            return vetting.PLAYED_SHEET
        return super()._question_about(new_map)

    def offer(
        self, content: bytes, moment: Moment | None = None, redoing: bool = False, is_meant: bool = False
    ) -> Trial:
        self._check_open()
        if self.pairing and not self.now.readings:  # a rename, or a pairing that failed half way, leaves other names
            self.change_settings(side_names=dict(zip(("open", "filled"), self.pairing.players, strict=True)))
        return super().offer(content, moment, redoing, is_meant)

    def correct(self, correction: Correction) -> str:
        self._check_open()
        if any(_contradicts(self.now.record, correction, word) for word in self._organisers):
            raise BadRequest(DECIDED)
        return super().correct(changed(correction, at_table=True))

    @staticmethod
    def _is_organisers(step: TableEvent) -> bool:
        return step.kind == "correction" and not step.corrections[0].at_table

    def _offer(self, record: Record) -> Offer:
        offer = super()._offer(record)
        is_barred = self.is_ended or any(map(self._is_organisers, self._history.done[-1:]))
        return changed(offer, undo=None) if is_barred else offer

    def _reverse(self, step: TableEvent) -> TableEvent:
        self._check_open()
        if self._is_organisers(step):
            raise BadRequest(DECIDED)
        return super()._reverse(step)

    def _repeat(self, step: TableEvent) -> TableEvent:
        self._check_open()
        return super()._repeat(step)

    @property
    def has_been_played(self) -> bool:
        """Even if every turn has been undone."""
        undone = (photo for photo in store.taken_back(self.folder) if not photo.name.startswith(MAP_STEM))
        return bool(self.now.record.turns or self.now.record.final_sheet_only or any(undone))

    def swap_names(self) -> None:
        self._check_open()
        if self.now.record.outcome or self._organisers:
            raise BadRequest(ASK_TO_SWAP)
        names = self.settings.side_names
        sides = [side.id for side in self.now.record.sides if side.id in names]
        self.change_settings(side_names=names | dict(zip(sides, [names[s] for s in reversed(sides)], strict=True)))

    def withdraw(self, photo_id: str) -> None:
        """The organiser takes back the latest picture, even if it is the only one."""
        if not (readings := self.now.readings) or readings[-1].photo_id != photo_id:
            return
        maps = [step for step in self._history.done if step.kind == "map"]
        if len(readings) == 1 and maps:
            self._swap_map(maps[-1])
            self._history.become(step for step in self._history.done if step != maps[-1])
        else:
            store.take_back(self.folder / readings[-1].file)
            self._history.become(self._history.done)
            self.read_folder()
        self._publish()
