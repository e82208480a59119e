"""Playing one photo's moves and shots onto the position, in a legal order if there is one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, permutations, product

from referee.model.doubts import Cause, Doubt, Why
from referee.model.play import Firing, Moving, Step
from referee.model.record import Flag, Turn, points
from referee.rules import damage
from referee.rules.fouls import move_flags, origin_flags
from referee.rules.position import Position, Tank, TurnSoFar
from referee.rules.recording import move_record
from referee.rules.shot import Setting, fire

MOST_REORDERED = 4  # shots in one photo


@dataclass
class _Order:
    """One order of play, tried on a copy of the position."""

    position: Position
    setting: Setting
    moves: list[Moving]
    firings: list[Firing]
    turns: list[Turn] = field(default_factory=list)
    surprises: int = 0  # what speaks against this order, besides its flags
    acts: Counter[str | None] = field(default_factory=Counter)  # each side's moves and shots in the photo

    def _side_of(self, action: Moving | Firing) -> str | None:
        return action.side if isinstance(action, Firing) else self.position.tanks[action.tank].side

    @property
    def waiting(self) -> list[str | None]:
        """The sides with marks still to play."""
        actions: list[Moving | Firing] = [*self.moves, *self.firings]
        return list(dict.fromkeys(map(self._side_of, actions)))

    @property
    def cost(self) -> int:
        return self.surprises + sum(len(turn.flags) for turn in self.turns)

    def play_all(self, first: str | None) -> "_Order":
        self.acts = Counter([*map(self._side_of, self.moves), *map(self._side_of, self.firings)])
        self._play_turn(first)
        while self.waiting:
            self._play_turn(next((s for s in self.position.may_follow() if s in self.waiting), self.waiting[0]))
        return self

    def _objection(self, side: str, has_moved: bool) -> tuple[Cause, str | None] | None:
        """Why this side may not begin a turn now, and whose turn it is."""
        position, rules, current = self.position, self.setting.rules, self.position.turn
        if not rules.take_turns:
            return None
        if current and current.side and not current.fired and not rules.firing_optional:
            return Cause.BEFORE_THEIR_SHOT, current.side
        if position.is_in_turn(side):
            return None
        if current is None or current.side != side:
            return Cause.IN_THEIR_TURN, position.may_follow()[0]
        return Cause.MOVED_AFTER_SHOT if has_moved else Cause.FIRED_TWICE, None

    def _turns_of(self, side: str) -> int:
        return sum(turn.side == side for turn in self.turns)

    def _open_turn(self, side: str | None, moves: Sequence[Moving], firing: Firing | None) -> Turn:
        position, current, due = self.position, self.position.turn, self.position.may_follow()
        is_plain = firing.is_plain if firing else any(move.is_plain for move in moves)
        if side is None:  # fired from out of frame: by whoever has moved, or is due
            side = current.side if current and not current.fired else due[0] if len(due) == 1 else None
        if current and current.side == side and not current.fired:
            position.turns_span_photos |= not self.turns
            current.is_plain &= is_plain
            self.turns = self.turns or [Turn(number=current.number, side=side)]
            return self.turns[-1]
        self.turns.append(turn := Turn(number=current.number + 1 if current else 1, side=side))
        if side is not None and (objection := self._objection(side, bool(moves))):
            at = firing.stroke.path_mm[:1] if firing and not moves else moves[0].trail.start.centre_mm[None]
            flag = Flag(
                kind="out_of_turn", tank=None, sure=True, cause=objection[0], other=objection[1], path_mm=points(at)
            )
            # The others' marks in this photo may be a turn each, and this side's may have come between them.
            may_alternate = objection[1] is None and self.acts.total() - self.acts[side] >= self._turns_of(side)
            is_proven = is_plain and (current is None or current.is_plain) and not may_alternate
            turn.flags += [flag] * is_proven
            self.surprises += not is_proven
        position.turn = TurnSoFar(turn.number, side, is_plain=is_plain)
        if side is not None and side not in position.order:
            position.order.append(side)
        return turn

    def _play_turn(self, side: str | None) -> None:
        firings = [firing for firing in self.firings if self._side_of(firing) == side]
        moves = [move for move in self.moves if self._side_of(move) == side]
        # Each tank's first move only; and a tank that fires from where it stands moves afterwards.
        held = [m for m in moves if any(f.origin is m.trail.start and f.tank for f in firings)]
        now = [m for m in moves if m not in held and m is next(other for other in moves if other.tank == m.tank)]
        ahead = [move.trail.end for move in moves if move not in now]
        firing = next((firing for firing in firings if firing.origin not in ahead or firing.tank is None), None)
        again = (m for m in moves if m not in held and any(m.trail.start is first.trail.end for first in now))
        if self.acts.total() == self.acts[side] and any(again):  # no other side came between, so it may be one move
            firing = None
        turn = self._open_turn(side, now, firing)
        for move in now:
            self.moves.remove(move)
            self._move(move, turn)
        if self.position.turn and any(not m.is_plain and m.tank == later.tank for m in now for later in self.moves):
            self.position.turn.is_plain = False  # that tank's first move may be an earlier turn's, seen late
        if firing:
            self.firings.remove(firing)
            self._fire(firing, turn)

    def _use(self, tank_id: str, turn: Turn, is_plain: bool, moving: bool) -> Tank:
        before, rules = self.position.tanks[tank_id], self.setting.rules
        if rules.follow_players:
            turn.flags += list(damage.used(before, self.position, moving or rules.any_touch_destroys)) * is_plain
        self.surprises += before.state != self.position.tanks[tank_id].state
        return self.position.tanks[tank_id]

    def _move(self, move: Moving, turn: Turn) -> None:
        position, setting = self.position, self.setting
        assert position.turn is not None
        tank = self._use(move.tank, turn, move.is_plain, moving=True)
        earlier = position.turn.dashes.get(tank.id, 0)
        turn.flags += move_flags(move, tank, earlier, position, setting.rules, setting.ruler)
        turn.moves.append(move_record(move))
        position.turn.dashes[tank.id] = earlier + move.fewest_dashes
        position.vacated += [tank.circle] * tank.redrawn
        call = None if tank.state == "alive" else tank.call  # no later mark answers a shot at its old place
        position.update(replace(tank, circle=move.trail.end, redrawn=move.redrawn, call=call, word=None))

    def _fire(self, firing: Firing, turn: Turn) -> None:
        assert self.position.turn is not None
        shooter = self._use(firing.tank, turn, firing.is_plain, moving=False) if firing.tank else None
        turn.flags += origin_flags(firing, shooter, self.setting.rules)
        turn.shot = fire(firing, self.position, self.setting)
        self.position.turn.fired = True


def _orders_of(firings: Sequence[Firing]) -> list[Sequence[Firing]]:
    """Each order of each side's shots, the given one first."""
    if not 2 < len(firings) <= MOST_REORDERED:
        return [firings]
    sides = dict.fromkeys(firing.side for firing in firings)
    orders = product(*(permutations(firing for firing in firings if firing.side == side) for side in sides))
    return [list(chain(*order)) for order in orders]


def played(position: Position, step: Step, setting: Setting) -> tuple[Position, list[Turn]]:
    """The position after these marks, and their turns. Each side is tried first; the fewest fouls win."""
    current, moves = position.turn, list(step.moves)
    if current and step.may_lack_a_turn:
        current.is_plain = False
    for move in step.moves:  # drawing a tank at last, at the end of an earlier photo's trail, is no move
        if (
            not move.trail.dashes
            and (tank := position.tanks[move.tank]).circle is move.trail.start
            and not tank.redrawn
        ):
            position.update(replace(tank, circle=move.trail.end, redrawn=True))
            moves.remove(move)

    def attempt(firings: Sequence[Firing]) -> _Order:
        return _Order(position.copy(), setting, list(moves), list(firings))

    if not (sides := attempt(step.firings).waiting):
        return position, []
    unfinished = current.side if current and not current.fired else None
    # A side that moved and did not fire has most likely ended its turn, unless this game's photos often split one, or
    # all that it does now is fire.
    goes_on = position.turns_span_photos or all(position.tanks[move.tank].side != unfinished for move in moves)
    likely = [*([unfinished] if goes_on else []), *position.may_follow(), unfinished, *sides]
    orders = _orders_of(step.firings)
    attempts = [attempt(order).play_all(side) for side in sorted(sides, key=likely.index) for order in orders]
    best = min(attempts, key=lambda tried: tried.cost)
    if not (was_known := current is not None and current.is_plain):
        _doubt_order(best, attempts)
    # Another side may have played last: if its marks will make two turns, or nothing says who went first.
    others = (count for side, count in best.acts.items() if side != best.turns[-1].side)
    if best.position.turn and (step.may_lack_a_turn or any(count > 1 or not was_known for count in others)):
        best.position.turn.is_plain = False
    return best.position, best.turns


def _doubt_order(best: _Order, attempts: list[_Order]) -> None:
    """Where nothing plainly says whose turn it was, a call that depends on it is unsure."""
    tied = [tried for tried in attempts if tried.cost == best.cost]
    for tank in list(best.position.tanks.values()):  # so that the players may go on either way, and not be accused
        states = frozenset(tried.position.tanks[tank.id].state for tried in tied)
        if tank.call and not tank.call.confirmed and not tank.call.by_person and len(states) > 1:
            best.position.update(replace(tank, call=replace(tank.call, possible=tank.call.possible | states)))
    others = [turn.shot for tried in tied for turn in tried.turns if turn.shot]
    for shot in (turn.shot for turn in best.turns if turn.shot):
        if shot.decided_by != "person" and any(o.path_mm == shot.path_mm and o.hits != shot.hits for o in others):
            shot.sure, shot.needs_look, shot.possible = False, True, []
            shot.chance = shot.chance and round(shot.chance / 2, 4)
            shot.doubts.append(Doubt(Why.ORDER_OF_PLAY))
