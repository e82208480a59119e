"""A game on the screen, as a value: each turn makes a new one."""

from random import Random
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from referee.grid import opponent, rules
from referee.grid.board import Board, Side, enemy_of
from referee.grid.opponent import Strength
from referee.grid.rules import Action, Outcome
from referee.model.errors import BadRequest


class Computer(Struct, frozen=True):
    side: Side
    strength: Strength


class Turn(Struct, frozen=True):
    side: Side
    said: str
    board: Board  # after it


class ScreenGame(Struct, frozen=True, tag="screen", tag_field="kind"):
    start: Board
    first: Side
    computer: Computer | None = None
    seed: int = 0  # of the computer's choices
    turns: tuple[Turn, ...] = ()
    given_up: Outcome | None = None  # by resigning, or by agreeing a draw

    @property
    def boards(self) -> list[Board]:
        return [self.start, *(turn.board for turn in self.turns)]

    @property
    def board(self) -> Board:
        return self.turns[-1].board if self.turns else self.start

    @property
    def outcome(self) -> Outcome | None:
        return self.given_up or rules.outcome_of(self.board)

    @property
    def due(self) -> Side:
        """Whose turn it is, unless that side must pass."""
        return enemy_of(self.turns[-1].side) if self.turns else self.first

    @property
    def to_play(self) -> Side | None:
        return None if self.outcome else rules.side_to_act(self.board, self.due)

    @property
    def is_computers_turn(self) -> bool:
        return self.computer is not None and self.computer.side == self.to_play

    @property
    def can_undo(self) -> bool:
        return self.given_up is not None or self._last_turn_of_a_person is not None

    @property
    def _last_turn_of_a_person(self) -> int | None:
        computers = self.computer.side if self.computer else None
        return max((place for place, turn in enumerate(self.turns) if turn.side != computers), default=None)

    def _person_to_play(self) -> Side:
        if self.to_play is None:
            raise BadRequest("The game is over.")
        if self.is_computers_turn:
            raise BadRequest("It is the computer's turn.")
        return self.to_play

    def _after(self, side: Side, action: Action) -> Self:
        turn = Turn(side, rules.described(self.board, side, action), rules.after(self.board, side, action))
        return replace(self, turns=(*self.turns, turn))

    def played(self, action: Action) -> Self:
        side = self._person_to_play()
        if objection := rules.objection(self.board, side, action):
            raise BadRequest(objection)
        return self._after(side, action)

    def answered(self) -> Self:
        """After the computer's turn, if it is that."""
        if self.computer is None or not self.is_computers_turn:
            return self
        side, chance = self.computer.side, Random(f"{self.seed} {len(self.turns)}")
        return self._after(side, opponent.choose(self.boards, side, self.computer.strength, chance))

    def undone(self) -> Self:
        """Back to before what a person last did, so the computer's answer goes too."""
        if self.given_up:
            return replace(self, given_up=None)
        if self._last_turn_of_a_person is None:
            raise BadRequest("There is nothing to undo.")
        return replace(self, turns=self.turns[: self._last_turn_of_a_person])

    def resigned(self) -> Self:
        return replace(self, given_up=Outcome(enemy_of(self._person_to_play()), "resigned"))

    def drawn(self) -> Self:
        self._person_to_play()
        if self.computer and not opponent.accepts_a_draw(self.board, self.computer.side):
            raise BadRequest("The computer has more tanks than you, and wants to play on.")
        return replace(self, given_up=Outcome(None, "agreed"))
