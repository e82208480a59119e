"""The state of play."""

from dataclasses import dataclass, field, replace
from typing import Literal

from referee.model.doubts import Doubt
from referee.model.record import Side, TankState
from referee.model.shapes import Circle, Rock


@dataclass(frozen=True)
class Call:
    """The last ruling on a tank, which the players may yet confirm or contradict."""

    was: TankState
    possible: frozenset[TankState]  # every state that a plausible reading leaves it in
    confirmed: bool = False
    by_person: bool = False

    @property
    def sure(self) -> bool:
        return len(self.possible) == 1


@dataclass(frozen=True)
class Tank:
    id: str
    side: str
    circle: Circle
    state: TankState = "alive"
    redrawn: bool = True  # false if it stands at the end of its trail with no circle
    call: Call | None = None
    decided_by: Literal["referee", "players", "person"] = "referee"
    doubts: tuple[Doubt, ...] = ()  # about how the first photo shows it
    # A person's word on it here, which beats a scribble or smoke. Once one has been drawn, a later shot lifts it.
    word: Literal["unanswered", "answered"] | None = None

    @property
    def awaits_the_players(self) -> bool:
        """Whether an unsure call on it has had no answer yet."""
        return self.call is not None and not self.call.confirmed and not self.call.sure

    @property
    def may_be_wrecked_or_not(self) -> bool:
        return self.call is not None and self.awaits_the_players and "destroyed" in self.call.possible


@dataclass
class TurnSoFar:
    number: int
    side: str | None
    fired: bool = False
    dashes: dict[str, int] = field(default_factory=dict)
    is_plain: bool = True  # that it was this side's, and that nothing since has gone unseen


@dataclass
class Position:
    sides: list[Side] = field(default_factory=list)
    rocks: dict[str, Rock] = field(default_factory=dict)
    tanks: dict[str, Tank] = field(default_factory=dict)
    vacated: list[Circle] = field(default_factory=list)
    turn: TurnSoFar | None = None
    order: list[str] = field(default_factory=list)  # the sides, as the house rules list them or they first played
    joined_late: bool = False  # play had begun before the first photo
    turns_span_photos: bool = False

    def copy(self) -> "Position":
        turn = self.turn and replace(self.turn, dashes=dict(self.turn.dashes))
        return replace(self, tanks=dict(self.tanks), vacated=list(self.vacated), order=list(self.order), turn=turn)

    def update(self, tank: Tank) -> Tank:
        self.tanks[tank.id] = tank
        return tank

    @property
    def standing(self) -> list[Tank]:
        return [tank for tank in self.tanks.values() if tank.state != "destroyed"]

    @property
    def sides_left(self) -> set[str]:
        return {tank.side for tank in self.standing}

    @property
    def is_game(self) -> bool:
        return len({tank.side for tank in self.tanks.values()}) >= 2

    def _next_among(self, playing: set[str]) -> list[str]:
        left = [side.id for side in self.sides if side.id in playing]
        if self.turn is None:
            return [side for side in self.order if side in left and not self.joined_late][:1] or left
        if self.turn.side not in self.order:
            return left
        place = self.order.index(self.turn.side)
        later, earlier = (
            [side for side in part if side in left] for part in (self.order[place + 1 :], self.order[:place])
        )
        return later[:1] or [side for side in left if side not in self.order] or earlier[:1]

    def may_follow(self) -> list[str]:
        """The sides whose turn may come next. A side with no tank left is passed over."""
        return self._next_among(self.sides_left)

    def is_in_turn(self, side: str) -> bool:
        """The players may see a call on a side's last tank otherwise, and so let it play, or pass it over.

        Nor need anyone wait for a third side that has yet to play: it may be scenery.
        """
        surely_left = {tank.side for tank in self.standing if not tank.may_be_wrecked_or_not}
        surely_left &= set(self.order) if len(self.order) > 1 else surely_left
        playing = (
            {side} if any(t.side == side and t.call and not t.call.confirmed for t in self.tanks.values()) else set()
        )
        due = self._next_among(surely_left | playing | (self.sides_left & {side}))
        return not due or side in due or not self.may_follow()
