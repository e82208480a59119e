"""A live game at a desk's table, where the organiser's word beats the players'."""

import math

from msgspec.structs import replace as changed

from referee.io import store
from referee.io.desk_file import Pairing
from referee.io.store import Step
from referee.model.correcting import REACH_MM
from referee.model.errors import BadRequest
from referee.model.record import Correction, Record
from referee.report.corrections import told
from referee.watching.follow import Trial
from referee.watching.watcher import Moment
from referee.web import vetting
from referee.web.game import LiveGame

ENDED = "The organiser has ended this game. Only the desk can change it."
DECIDED = "The organiser has decided that. Only the desk can change it."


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

    def _latest_step(self, record: Record) -> Step | None:
        step = super()._latest_step(record)
        is_organisers = step and step.kind == "correction" and not step.corrections[0].at_table
        return None if self.is_ended or is_organisers else step

    def _reverse(self, step: Step) -> str:
        self._check_open()
        if step.kind == "correction" and not step.corrections[0].at_table:
            raise BadRequest(DECIDED)
        return super()._reverse(step)

    def _repeat(self, step: Step) -> None:
        self._check_open()
        super()._repeat(step)

    def swap_names(self) -> None:
        if self.now.record.outcome:
            raise BadRequest("The game is over. Ask the organiser to swap the names.")
        names = self.settings.side_names
        sides = [side.id for side in self.now.record.sides if side.id in names]
        self.change_settings(side_names=names | dict(zip(sides, [names[s] for s in reversed(sides)], strict=True)))

    def withdraw(self, photo_id: str) -> None:
        """The organiser takes back the latest picture, even if it is the only one."""
        if not (readings := self.now.readings) or readings[-1].photo_id != photo_id:
            return
        if len(readings) == 1 and self._notes.earlier_maps:
            LiveGame._reverse(self, self._notes.earlier_maps[-1])
        else:
            store.take_back(self.folder / readings[-1].file)
            self.read_folder()
        self._note(undone=())
        self._publish()
