"""Pictures that can be read, but that a live game should not take, or not without asking."""

from pathlib import Path

from referee.match import Match
from referee.setup.check import call_error_mm
from referee.sorting.order import has_lost_ink
from referee.vision.see import Sight
from referee.watching.follow import Trial

LAST_GAMES_SHEET = "That is the sheet of the game that has ended. Draw a new map on a fresh sheet."
EARLIER_PHOTO = "That photo is from an earlier turn. Take a new one of the sheet as it is now."
OTHER_MAP = "That is another sheet. Play on it instead?"
PLAYED_SHEET = "That sheet has been played on. Is it this round's game?"
QUESTIONS = OTHER_MAP, PLAYED_SHEET
CLEARLY_WORSE = 1.15  # times the error of a call; copies of one picture differ by a few hundredths


def refusing(trial: Trial, problem: str) -> Trial:
    (refused := trial.match.branch(empty=True)).add_problem(trial.match.sources[-1], problem)
    return Trial("refused", refused)


def is_sheet_of(photo: Path, trial: Trial) -> bool:
    """A second copy of the same printed map is not: it has no shots on it."""
    if not trial.reading.marks.strokes:
        return False
    last = trial.match.branch(empty=True)
    return not last.add(photo).problem and not last.add(trial.match.sources[-1]).problem


def is_from_earlier(trial: Trial, game: Match) -> bool:
    """One that shows new play is never taken for that, since refusing it would lose a turn."""
    if any(seen.photo_id == trial.reading.photo_id for seen in game.readings[:-1]):
        return True
    shows_play, seen = any(ink.kind in ("shot", "dash") for ink in trial.reading.new_ink), trial.comparison
    if shows_play or not seen or not game.sheet or seen.is_repeat or seen.is_close_up:
        return False
    return has_lost_ink(game.sheet, None, seen.flat, seen.layers)


def unless_a_worse_copy(trial: Trial, game: Match) -> Trial:
    """Of the map. That adds nothing, and the sharper picture stays."""
    if not (on_old := trial.on_old_map) or on_old.new_ink:
        return trial
    old_mm, new_mm = (call_error_mm(reading.marks) for reading in (game.readings[0], trial.reading))
    if old_mm is None or new_mm is None or new_mm < CLEARLY_WORSE * old_mm:
        return trial
    (kept := game.branch()).keep(Sight(trial.match.sources[-1], on_old, game.sheet))
    return Trial("nothing", kept)
