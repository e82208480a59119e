"""Renders sample_scans/: two games and a dispute, each with its right answers.

uv run python -m calibration.samples
"""

import json
from collections.abc import Callable
from itertools import combinations, count, cycle
from pathlib import Path

import cv2
import numpy as np

from calibration.simulator.answers import margin_mm
from calibration.simulator.ink import random_pen
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import Studio
from calibration.simulator.play import Game, Turn
from referee.model.curves import Array

FOLDER = Path(__file__).parent.parent / "sample_scans"
STREAM = 4  # apart from training and from the measurements
CLEAR_MM, GAP_MM, SCRIBBLE_MM = 0.25, 0.6, 7.0
TANK_MM = (6.0, 8.0)
ROCKS = 4
Pens = list[tuple[str, str]]  # each side's kind and colour


def _margin_mm(game: Game, turn: Turn) -> float:
    return margin_mm(turn.shot.stroke, turn.shot.targets, game.rocks) if turn.shot else np.inf


def _first_game(pens: Pens, turns: int, tanks: int, wanted: Callable[[Game], bool]) -> Game:
    """The first simulated game with the story wanted and no hairline call."""

    def played(seed: int, turns_played: int) -> Game:
        rng = np.random.default_rng([STREAM, turns, seed])
        return Game(rng, turns_played, tanks, 0.05, (random_pen(rng, *pens[0]), random_pen(rng, *pens[1])))

    for seed in count():
        if not TANK_MM[0] < 2 * np.sqrt(played(seed, 0).turns[0].tanks[0].mark.body.area / np.pi) < TANK_MM[1]:
            continue
        game = played(seed, turns)
        if wanted(game) and all(_is_clear(game, turn) for turn in game.turns):
            break
    return game


def _is_clear(game: Game, turn: Turn) -> bool:
    return all(tank.redrawn for tank in turn.tanks) and _margin_mm(game, turn) >= CLEAR_MM


def _has_plain_dashes(turn: Turn) -> bool:
    """One tank's at most. None runs into another, or lies under a tank or a scribble."""
    dashes = [mark.lines[0].shape for mark in turn.marks if mark.kind == "dash"]
    covers = (tank.mark.body.buffer(SCRIBBLE_MM * (tank.state == "destroyed")) for tank in turn.tanks)
    is_hidden = any(cover.contains(dash.centroid) for cover in covers for dash in dashes)
    return (
        len(turn.moves) < 2
        and not is_hidden
        and all(first.distance(second) > GAP_MM for first, second in combinations(dashes, 2))
    )


def _has_verdict(turn: Turn, verdict: str) -> bool:
    """On one enemy at most, and photographed before anyone scribbles."""
    if turn.shot is None or turn.shot.verdict != verdict or turn.marks[-1].kind == "scribble":
        return False
    sides_hit = [turn.tanks[i].side for i, _ in turn.shot.hits]
    return len(sides_hit) < 2 and turn.side not in sides_hit


def _scripted(pens: Pens, verdicts: list[str], cheating_turn: int | None = None) -> Game:
    """Five a side. Each turn is played again until it has its verdict, and no foul but the one long dash."""
    game = _first_game(pens, 0, 5, lambda game: len(game.rocks) == ROCKS)
    for number, (side, verdict) in enumerate(zip(cycle(["open", "filled"]), verdicts, strict=False), 1):
        for seed in count():
            turn = (tried := game.with_turn(side, np.random.default_rng([STREAM, number, seed]))).turns[-1]
            fouls = {"long_dash"} if number == cheating_turn else set()
            if (
                _has_verdict(turn, verdict)
                and turn.flags == fouls
                and _has_plain_dashes(turn)
                and _is_clear(tried, turn)
            ):
                break
        game = tried
    return game


def _save(pixels: Array, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes())


def _answer(game: Game, turn: Turn) -> dict[str, object]:
    return {
        "side": turn.side,
        "verdict": turn.shot and turn.shot.verdict,
        "margin_mm": turn.shot and round(_margin_mm(game, turn), 2),
        "dashes_mm": [np.round(move.dashes_mm, 1).tolist() for move in turn.moves],
        "flags": sorted(turn.flags),
    }


def write_game(name: str, game: Game, stationery: Stationery, device: str, finished: str = "") -> dict[str, object]:
    studio = Studio(np.random.default_rng([STREAM, len(name)]), game.size_mm, stationery, device)
    for number, turn in enumerate(game.turns):
        studio.page.add(turn.marks)
        _save(studio.snap().pixels, FOLDER / name / f"{number:02}.jpg")
    if finished:
        studio.page.add(game.last_touches())
        _save(studio.snap().pixels, FOLDER / finished)
    return {"winner": game.winner, "turns": [_answer(game, turn) for turn in game.turns[1:]]}


def write_dispute(game: Game) -> dict[str, object]:
    studio = Studio(np.random.default_rng(STREAM), game.size_mm, Stationery("squared"), "chat")
    last = game.turns[-1]
    assert last.shot is not None
    shown = [mark for mark in last.marks if mark.kind not in ("smoke", "scribble")]
    studio.page.add([mark for turn in game.turns[:-1] for mark in turn.marks] + shown)
    snapshot, path = studio.snap(), last.shot.stroke.path_mm
    _save(snapshot.pixels, FOLDER / "dispute.jpg")
    return _answer(game, last) | {"at_px": np.rint(snapshot.view.to_px(path[len(path) // 2])[0]).astype(int).tolist()}


def _ends_in_a_graze(game: Game) -> bool:
    shot = game.turns[-1].shot
    return (
        shot is not None
        and shot.verdict == "disabled"
        and "disabled" not in {t.shot and t.shot.verdict for t in game.turns[:-1]}
    )


if __name__ == "__main__":
    kill = "destroyed"
    webcam = _scripted(
        [("ballpoint", "blue"), ("gel", "black")],
        ["missed", "disabled", kill, kill, kill, "blocked", kill, kill, kill, "missed", kill],
        cheating_turn=6,
    )
    phone = _scripted([("pencil", "")] * 2, ["blocked", kill, kill, kill, "disabled", kill, "missed", kill, kill, kill])
    answers = {
        "webcam": write_game("webcam", webcam, Stationery(), "webcam", "finished.jpg"),
        "phone": write_game("phone", phone, Stationery("ruled", 8.0), "chat"),
        "dispute.jpg": write_dispute(_first_game([("felt", "green"), ("felt", "red")], 5, 4, _ends_in_a_graze)),
    }
    (FOLDER / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
