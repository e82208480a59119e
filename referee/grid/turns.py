"""What was played between two boards, and whether it was allowed."""

from dataclasses import dataclass, replace

from referee.grid import rules
from referee.grid.board import CRATER, FREE, SIDES, Board, Cell, Side, enemy_of
from referee.grid.rules import Action, Capture, Kind, Move, Shell

MOST_CHANGES_IN_A_TURN = 3  # the cell left, the cell reached and the capture
MOST_CHANGES_LISTED = 6
SYMBOL_NAMES = {FREE: "empty", CRATER: "a crater", "X": "X", "O": "O"}


@dataclass(frozen=True)
class TurnCall:
    reason: str
    legal: bool | None  # None if it cannot be told
    side: Side | None = None  # who acted last
    action: Kind | None = None
    turns: int = 1


def changed_cells(before: Board, now: Board) -> list[Cell]:
    return [cell for cell in before if before[cell] != now[cell]]


def _attempt(before: Board, now: Board, side: Side) -> Action | None:
    """The one action of this side, legal or not, that makes exactly these changes."""
    changes = changed_cells(before, now)
    hit = [cell for cell in changes if before[cell] == enemy_of(side)]
    attempts: list[Action] = [Shell(cell) for cell in hit]
    for start in (cell for cell in changes if before[cell] == side and now[cell] == FREE):
        for end in (cell for cell in changes if now[cell] == side):
            attempts.append(Move(start, end))
            attempts += [Move(start, end, Capture(cell, fate)) for cell in hit if cell != end for fate in rules.FATES]
    return next((action for action in attempts if rules.after(before, side, action) == now), None)


def _one_turn(before: Board, now: Board, due: Side | None) -> TurnCall | None:
    if len(changed_cells(before, now)) > MOST_CHANGES_IN_A_TURN:
        return None
    for side in SIDES:
        if action := _attempt(before, now, side):
            told, broken = rules.described(before, side, action), rules.objection(before, side, action)
            if due and side != rules.side_to_act(before, due):
                broken = f"It was {due}'s turn. {broken or ''}".strip()
            elif due and side != due:
                told = f"{due} cannot act and passes. {told}"
            return TurnCall(f"{told} {broken}" if broken else told, not broken, side, action.kind)
    return None


def _two_turns(before: Board, now: Board, due: Side | None) -> TurnCall | None:
    """Two legal turns, as when a photo was forgotten."""
    if len(changed_cells(before, now)) > 2 * MOST_CHANGES_IN_A_TURN:
        return None
    for side in (rules.side_to_act(before, due),) if due else SIDES:
        for action in rules.legal_actions(before, side):
            between = rules.after(before, side, action)
            if (second := _one_turn(between, now, enemy_of(side))) and second.legal:
                reason = f"Two turns. {rules.described(before, side, action)} {second.reason}"
                return replace(second, reason=reason, turns=2)
    return None


def _broken_rule(before: Board, now: Board) -> str:
    changes = [(before[cell], now[cell]) for cell in changed_cells(before, now)]
    if any(old == CRATER for old, _ in changes):
        return "A crater stays for the whole game."
    if len(now.holding(FREE)) < len(before.holding(FREE)):
        return "Neither a tank nor a crater may appear from nowhere."
    if len(now.holding(FREE)) > len(before.holding(FREE)):
        return "A tank cannot vanish: one that is destroyed leaves a crater."
    if len(changes) == 1:
        return "A tank is commandeered only by moving beside it."
    return "A turn is one shell, or one move with at most one capture."


def _listed_changes(before: Board, now: Board) -> str:
    cells = changed_cells(before, now)
    if len(cells) > MOST_CHANGES_LISTED:
        return f"{len(cells)} cells have changed."
    listed = (f"{cell} was {SYMBOL_NAMES[before[cell]]} and is {SYMBOL_NAMES[now[cell]]}" for cell in cells)
    return f"Changes: {'; '.join(listed)}."


def rule_on(before: Board, now: Board, due: Side | None, unseen_photos: int = 0) -> TurnCall:
    """The boards lie the same way up. `due` is None while either side may play."""
    if before == now:
        return TurnCall("Nothing has changed.", True, turns=0)
    single = _one_turn(before, now, due)
    if ending := rules.outcome_of(before):
        late = single or TurnCall(_listed_changes(before, now), False)
        return replace(late, legal=False, reason=f"The game was already over. {ending} {late.reason}")
    if single and (single.legal or not unseen_photos):
        return single
    if double := _two_turns(before, now, due):
        return double
    if unseen_photos:
        return TurnCall(f"The turns since the last readable photo cannot be told. {_listed_changes(before, now)}", None)
    return TurnCall(f"{_broken_rule(before, now)} {_listed_changes(before, now)}", False)
