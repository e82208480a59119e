"""A game at one time, which is all that pages are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.match import Match
from referee.model.correcting import Correcting
from referee.model.record import Record
from referee.model.shapes import Reading
from referee.setup.check import SetUp
from referee.web.undoing import NO_STEPS, Offer


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes, so it can be shown while the next photo is being read."""

    record: Record
    match: Match  # a branch that nothing adds to
    is_setting_up: bool = False
    check: SetUp | None = None
    steps: Offer = NO_STEPS

    @property
    def readings(self) -> Sequence[Reading]:
        return self.match.readings

    @property
    def latest(self) -> int | None:
        """Which photo last showed the whole page."""
        return max((i for i, seen in enumerate(self.readings) if seen.page and not seen.close_up), default=None)

    @property
    def correcting(self) -> Correcting:
        return Correcting(self.record, self.readings)
