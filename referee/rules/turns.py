"""Playing one photo's moves and shots onto the position, in a legal order if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from referee.interpret.actions import Moving
from referee.interpret.origins import Firing
from referee.model.house_rules import HouseRules
from referee.model.record import Flag, Shot, TankState, Turn, points
from referee.model.shapes import Reading, Stroke
from referee.rules import damage
from referee.rules.corrections import PhotoCorrections
from referee.rules.fouls import Ruler, move_record, path_of, trail_flags
from referee.rules.position import Call, Position, Tank, TurnSoFar
from referee.rules.shot import (
    NEAR_MISS_MM,
    Effect,
    Ruling,
    doubts_of_the_page,
    doubts_on_the_way,
    meetings_of,
    rule_on,
    shot_record,
)


@dataclass(frozen=True)
class Setting:
    """All that a photo's rulings depend on, besides the position."""

    reading: Reading
    rules: HouseRules
    ruler: Ruler
    corrections: PhotoCorrections
    close_ups: Sequence[tuple[Stroke, Reading]]  # latest first


def _state_after(tank: Tank, effect: Effect) -> TankState:
    return next((hit.result for hit in effect.hits if hit.tank == tank.id), tank.state)


def origin_flags(firing: Firing, shooter: Tank | None, rules: HouseRules) -> list[Flag]:
    spare = firing.gap_mm - rules.max_origin_mm - firing.stroke.ends[0].error_mm
    if spare > 0:
        message = (
            f"The shot starts {firing.gap_mm:.1f} mm from {shooter.id}"
            if shooter
            else "The shot starts far from any tank"
        )
        message += f"; the limit is {rules.max_origin_mm:g} mm."
    elif firing.origin is not None and (shooter is None or shooter.state == "destroyed"):
        message = (
            f"The shot starts at {shooter.id}, a wreck."
            if shooter
            else "The shot starts at a circle that its tank had left."
        )
    else:
        return []
    at = points(firing.stroke.path_mm[:1])
    return [
        Flag(
            kind="bad_origin", tank=shooter.id if shooter else None, sure=not 0 < spare < 1, message=message, path_mm=at
        )
    ]


@dataclass
class Playing:
    """One order of play, tried on a copy of the position."""

    position: Position
    setting: Setting
    moves: list[Moving]
    firings: list[Firing]
    turns: list[Turn] = field(default_factory=list)
    surprises: int = 0  # what speaks against this order

    def _side_of(self, action: Moving | Firing) -> str | None:
        if action.tank is not None:
            return self.position.tanks[action.tank].side
        style = action.origin.style if isinstance(action, Firing) and action.origin else None
        alike = [side.id for side in self.position.sides if side.style == style]
        return alike[0] if len(alike) == 1 else None

    @property
    def waiting(self) -> list[str | None]:
        """The sides with marks still to play."""
        actions: list[Moving | Firing] = [*self.moves, *self.firings]
        return list(dict.fromkeys(map(self._side_of, actions)))

    @property
    def cost(self) -> int:
        return self.surprises + sum(len(turn.flags) for turn in self.turns)

    def play_all(self, first: str | None) -> "Playing":
        self._play_turn(first)
        while self.waiting:
            self._play_turn(
                next((side for side in self.position.may_follow() if side in self.waiting), self.waiting[0])
            )
        return self

    def _open_turn(self, side: str | None, has_moved: bool) -> Turn:
        position, current, due = self.position, self.position.turn, self.position.may_follow()
        if side is None:  # fired from out of frame: by whoever has moved, or is due
            side = current.side if current and not current.fired else due[0] if len(due) == 1 else None
        if current and current.side == side and not current.fired:
            position.turns_span_photos |= not self.turns
            return self.turns[-1] if self.turns else self._listed(Turn(number=current.number, side=side))
        turn = self._listed(Turn(number=current.number + 1 if current else 1, side=side))
        if side is not None and (message := self._objection(side, has_moved)):
            marks = [m.trail.start.centre_mm for m in self.moves if m.trail.start and self._side_of(m) == side]
            at = (marks or [firing.stroke.path_mm[0] for firing in self.firings])[0]
            turn.flags.append(Flag(kind="out_of_turn", tank=None, sure=True, message=message, path_mm=points(at[None])))
        position.turn = TurnSoFar(turn.number, side)
        if side is not None and side not in position.order:
            position.order.append(side)
        return turn

    def _objection(self, side: str, has_moved: bool) -> str | None:
        """Why this side may not begin a turn now."""
        position, rules, current = self.position, self.setting.rules, self.position.turn
        name = position.name_of(side)
        if not rules.take_turns:
            return None
        if current and current.side and not current.fired and not rules.firing_optional:
            return f"{name} played before {position.name_of(current.side)} had fired."
        if position.is_in_turn(side):
            return None
        if current is None or current.side != side:
            return f"{name} played in {position.name_of(position.may_follow()[0])}'s turn."
        return f"{name} moved after its shot." if has_moved else f"{name} fired twice."

    def _listed(self, turn: Turn) -> Turn:
        self.turns.append(turn)
        return turn

    def _play_turn(self, side: str | None) -> None:
        firings = [firing for firing in self.firings if self._side_of(firing) == side]
        moves = [move for move in self.moves if self._side_of(move) == side]
        # Each tank's first move only; and a tank that fires from where it stands moves afterwards.
        due = [m for m in moves if m is next(other for other in moves if other.tank == m.tank)]
        now = [move for move in due if all(firing.origin is not move.trail.start for firing in firings)]
        ahead = [move.to for move in moves if move not in now]
        firing = next((firing for firing in firings if firing.origin not in ahead), None)
        turn = self._open_turn(side, bool(now))
        for move in now:
            self.moves.remove(move)
            self._move(move, turn)
        if firing:
            self.firings.remove(firing)
            self._fire(firing, turn)

    def _use(self, tank_id: str, turn: Turn, moving: bool) -> Tank:
        before = self.position.tanks[tank_id]
        if self.setting.rules.follow_players:
            turn.flags += damage.used(before, self.position, moving or self.setting.rules.any_touch_destroys)
        self.surprises += before.state != self.position.tanks[tank_id].state
        return self.position.tanks[tank_id]

    def _move(self, move: Moving, turn: Turn) -> None:
        position, setting, trail = self.position, self.setting, move.trail
        assert position.turn is not None
        tank = self._use(move.tank, turn, moving=True)
        if tank.state != "alive":
            message = f"{tank.id} is {tank.state} and cannot move."
            turn.flags.append(
                Flag(kind="disabled_tank_moved", tank=tank.id, sure=True, message=message, path_mm=path_of(trail))
            )
        earlier = position.turn.dashes.get(tank.id, 0)
        turn.flags += trail_flags(tank.id, trail, earlier, position, setting.rules, setting.ruler)
        position.turn.dashes[tank.id] = earlier + len(trail.dashes)
        turn.moves.append(move_record(tank.id, trail, setting.ruler))
        position.vacated += [tank.circle] * tank.redrawn
        position.doubtful += (tank.circle,) * (tank.redrawn and not move.redrawn)
        call = None if tank.state == "alive" else tank.call  # no later mark answers a shot at its old place
        position.update(replace(tank, circle=move.to, redrawn=move.redrawn, other_end=None, call=call))

    def _fire(self, firing: Firing, turn: Turn) -> None:
        position, setting = self.position, self.setting
        assert position.turn is not None
        shooter = self._use(firing.tank, turn, moving=False) if firing.tank else None
        if shooter and shooter.other_end is not None and shooter.other_end is firing.origin:
            position.vacated[position.vacated.index(shooter.other_end)] = shooter.circle
            shooter = position.update(replace(shooter, circle=shooter.other_end, other_end=None))
        flags = origin_flags(firing, shooter, setting.rules)
        turn.flags += flags
        doubts = [doubt for doubt in (firing.doubt, flags and "it is not clear what fired it") if doubt]
        turn.shot, ruling = self._ruled(firing.stroke, shooter, doubts)
        effects = [ruling.effect, *(rival.effect for rival in ruling.plausible_rivals)]
        effects += [Effect("missed", ())] * bool(ruling.doubts)
        if overruled := setting.corrections.overruled(ruling, setting.reading.marks.strokes):
            effects = [overruled]
            _overrule(turn.shot, overruled)
        for meeting in ruling.meetings:
            if meeting.is_tank:
                tank = position.tanks[meeting.target]
                possible = frozenset(_state_after(tank, effect) for effect in effects)
                pending = tank.call is not None and not tank.call.confirmed and not tank.call.sure
                near = meeting.contact.distance_mm < NEAR_MISS_MM and not pending and tank.state != "destroyed"
                if possible != {tank.state} or near or any(hit.tank == tank.id for hit in effects[0].hits):
                    state = _state_after(tank, effects[0])
                    decided_by = "person" if overruled else "referee" if state != tank.state else tank.decided_by
                    position.update(replace(tank, state=state, call=Call(tank.state, possible), decided_by=decided_by))
        position.turn.fired = True

    def _ruled(self, stroke: Stroke, shooter: Tank | None, doubts: Sequence[str]) -> tuple[Shot, Ruling]:
        reading, rules = self.setting.reading, self.setting.rules
        assert reading.page is not None
        doubts = [*doubts, *doubts_on_the_way(stroke, self.position, rules)]
        doubts += doubts_of_the_page(reading.page, self.position)
        ruling = rule_on(stroke, meetings_of(stroke, shooter, self.position, rules), rules, doubts)
        shot = shot_record(ruling, shooter, reading.page.warp, reading.photo_id)
        in_doubt = ruling.decisive.contact.outline.id if ruling.decisive and not ruling.sure else None
        for closer, close_up in self.setting.close_ups:
            if in_doubt is None or closer.id != stroke.id or closer.nearby.get(in_doubt) is stroke.nearby.get(in_doubt):
                continue
            assert close_up.page is not None
            if stroke.line.project(closer.line.interpolate(0)) > stroke.length_mm / 2:
                closer = closer.reversed()
            ruling = rule_on(closer, meetings_of(closer, shooter, self.position, rules), rules, doubts)
            path_px, shot = shot.path_px, shot_record(ruling, shooter, close_up.page.warp, close_up.photo_id)
            shot.path_px, shot.decided_by = path_px, "close_up"
            break
        return shot, ruling


def _overrule(shot: Shot, effect: Effect) -> None:
    shot.reason = f"A person ruled it {effect.verdict}. The referee had said {shot.verdict}: {shot.reason}"
    shot.runner_up = shot.verdict if shot.verdict != effect.verdict else shot.runner_up
    shot.verdict, shot.hits, shot.sure, shot.needs_look = effect.verdict, list(effect.hits), True, False
    shot.decided_by = "person"


def played(
    position: Position, setting: Setting, moves: list[Moving], firings: list[Firing]
) -> tuple[Position, list[Turn]]:
    """Tries each side first, and keeps the order with the fewest fouls."""

    def attempt() -> Playing:
        return Playing(position.copy(), setting, list(moves), list(firings))

    sides = attempt().waiting
    if not sides:
        return position, []
    current = position.turn
    unfinished = current.side if current and not current.fired else None
    # A side that moved and did not fire has most likely ended its turn, unless this game's photos often split one.
    likely = [*([unfinished] if position.turns_span_photos else []), *position.may_follow(), unfinished, *sides]
    attempts = [attempt().play_all(side) for side in sorted(sides, key=likely.index)]
    best = min(attempts, key=lambda tried: tried.cost)
    if current is None and len(attempts) > 1:
        _doubt_order(best, attempts)
    return best.position, best.turns


def _doubt_order(best: Playing, attempts: list[Playing]) -> None:
    """With no history, nothing says who went first; a call that depends on it is unsure."""
    others = [turn.shot for tried in attempts if tried.cost == best.cost for turn in tried.turns if turn.shot]
    for shot in (turn.shot for turn in best.turns if turn.shot):
        if shot.decided_by != "person" and any(o.path_mm == shot.path_mm and o.hits != shot.hits for o in others):
            shot.sure, shot.needs_look = False, True
            shot.reason += " Unsure: it depends on which side played first."
