"""Seeded cases: a game with a photo a turn, a range of 48 close calls in two photos, or a finished sheet in one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import cv2
import numpy as np

from calibration.measure.traits import TRAITS, Trait
from calibration.simulator import camera
from calibration.simulator.answers import answer, margin_mm
from calibration.simulator.chance import Rng, pick
from calibration.simulator.firing_range import firing_range
from calibration.simulator.ink import Mark, Pen, random_pen
from calibration.simulator.manner import Manner
from calibration.simulator.paper import any_paper_colour, random_stationery, showing_through, with_binding
from calibration.simulator.photograph import CAMERAS, Studio
from calibration.simulator.play import A4_MM, Game, Turn
from calibration.simulator.real_ink import RealInk, real_ink
from calibration.simulator.real_pages import bare_sheet
from calibration.simulator.table import tabletop
from referee.model.curves import Array

STREAM = 7  # training has 1 to 3
Kind = Literal["game", "range", "sheet"]
KINDS: tuple[Kind, ...] = get_args(Kind)
DEVICES = {
    "game": ["webcam", "webcam", "chat"],
    "range": ["720p", "webcam", "webcam", "chat"],
    "sheet": ["webcam", "chat", "chat"],
}
THINNEST_HOLE = 4.5  # a tank this many pen widths across still shows paper inside


@dataclass(frozen=True)
class TrueShot:
    path_mm: Array
    shooter_mm: Array
    verdict: str
    hits_mm: list[Array]
    margin_mm: float
    targets_mm: list[Array]  # all the tanks that it could have hit


@dataclass(frozen=True)
class Step:
    """One photo, and what it adds."""

    jpeg: bytes
    view: camera.View
    marks: list[Mark]
    shots: list[TrueShot]
    moves: list[tuple[Array, int]]  # where each tank went, and by how many dashes
    flags: set[str]
    tanks: list[tuple[str, str, Array]]  # side, state and place

    @property
    def pixels(self) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))


@dataclass(frozen=True)
class Case:
    kind: Kind
    seed: int
    trait: str
    steps: list[Step]


def _pens(rng: Rng, trait: Trait) -> tuple[Pen, Pen]:
    def one() -> Pen:
        if trait.pen_mm:
            pen = replace(random_pen(rng, "felt"), width_mm=rng.uniform(*trait.pen_mm), grain=trait.grain)
        else:
            pen = random_pen(rng)
        return replace(pen, width_mm=min(pen.width_mm, trait.manner.tank_mm[0] / THINNEST_HOLE * 1.3))

    first = one()
    return first, first if rng.random() < 0.4 else one()


def _studio(rng: Rng, trait: Trait, size_mm: tuple[float, float], device: str, real: RealInk) -> Studio:
    studio = Studio(rng, size_mm, random_stationery(rng), device, trait.look)
    page = studio.page
    if trait.paper == "coloured":
        page.image *= min((any_paper_colour(rng) for _ in range(4)), key=np.min)
    elif trait.paper == "bound":
        start_px = np.array([7.0, 0]) * page.canvas.px_per_mm
        page.image = with_binding(rng, page.image, start_px, np.pi / 2, page.canvas.px_per_mm)
    elif trait.paper == "real" and real.pages:
        page.image = bare_sheet(pick(rng, real.pages), page.canvas.shape)
    elif trait.paper == "pile":
        studio.pile_seed = int(rng.integers(2**30))
    elif trait.paper == "used":
        back = Game(rng, 10, size_mm=size_mm)
        marks = [mark for turn in back.turns for mark in turn.marks]
        page.image *= showing_through(rng, page.canvas, marks, rng.uniform(0.12, 0.25))
    elif trait.paper == "on white":
        studio.top = tabletop(rng, studio.top.shape[:2], np.full(3, rng.uniform(0.88, 0.98)))
    studio.has_hard_shadows = trait.camera == "sunlit"
    if trait.camera == "dim":
        studio.optics = replace(studio.optics, noise=0.03, blur_px=1.2)
    return studio


def _photo(rng: Rng, studio: Studio, trait: Trait, view: camera.View | None, is_map: bool) -> tuple[bytes, camera.View]:
    is_left = not is_map and rng.random() < trait.pen_left_share
    snapshot = studio.snap(view, pen_mm=np.array([pick(rng, [4, 206]), rng.uniform(60, 220)]) if is_left else None)
    return cv2.imencode(".jpg", snapshot.pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes(), snapshot.view


def _true_shots(turn: Turn, rocks: list[Mark]) -> list[TrueShot]:
    if (shot := turn.shot) is None:
        return []
    hits = [turn.tanks[i].mark.centre_mm for i, _ in shot.hits]
    margin = margin_mm(shot.stroke, shot.targets, rocks)
    shooter, targets = turn.tanks[shot.shooter].mark.centre_mm, [tank.centre_mm for tank in shot.targets]
    return [TrueShot(shot.stroke.path_mm, shooter, shot.verdict, hits, margin, targets)]


def _range(rng: Rng, pens: tuple[Pen, Pen], manner: Manner) -> list[tuple[Turn, list[TrueShot]]]:
    duels, shots = firing_range(rng, pens, manner), []
    tanks = [tank for duel in duels for tank in (duel.shooter, duel.target)]
    for duel in duels:
        line = duel.shot.lines[0]
        near = [tank for tank in tanks if tank is not duel.shooter and tank.body.dwithin(line.shape, 3)]
        ruling = answer(line, near, [])
        targets, margin = [tank.centre_mm for tank in near], margin_mm(line, near, [])
        hits = [targets[i] for i, _ in ruling.hits]
        shots.append(TrueShot(line.path_mm, duel.shooter.centre_mm, ruling.verdict, hits, margin, targets))
    return [(Turn(None, tanks), []), (Turn(None, [duel.shot for duel in duels]), shots)]


def rendered(kind: Kind, seed: int, real_ink_folder: Path | None) -> Case:
    """The real ink is that of writers whom training never sees."""
    rng, name = np.random.default_rng([STREAM, KINDS.index(kind), seed]), list(TRAITS)[seed % len(TRAITS)]
    trait, size_mm = TRAITS[name], A4_MM
    real = real_ink(real_ink_folder if trait.manner.real_share or trait.manner.writing_share else None, True)
    manner, pens = replace(trait.manner, real=real), _pens(rng, trait)
    if kind == "game":
        game = Game(rng, 16, pens=pens, manner=manner)
        turns, size_mm = [(turn, _true_shots(turn, game.rocks)) for turn in game.turns], game.size_mm
    elif kind == "sheet":
        game = Game(rng, int(rng.integers(8, 21)), pens=pens, manner=manner)
        marks = [mark for turn in game.turns for mark in turn.marks] + game.last_touches()
        disputed = [shot for shot in _true_shots(game.turns[-1], game.rocks) if shot.verdict != "destroyed"]
        turns, size_mm = [(Turn(None, marks, tanks=game.turns[-1].tanks), disputed)], game.size_mm
    else:
        turns = _range(rng, pens, manner)
    device = pick(rng, DEVICES[kind])
    studio, steps = _studio(rng, trait, size_mm, device, real), list[Step]()
    view = camera.random_view(rng, CAMERAS[device], size_mm, 0.92, 0.9) if trait.camera == "low" else None
    for turn, shots in turns:
        marks = studio.draw(turn.marks)
        moves = [(turn.tanks[move.tank].mark.centre_mm, len(move.dashes_mm)) for move in turn.moves]
        tanks = [(tank.side, tank.state, tank.mark.centre_mm) for tank in turn.tanks]
        steps.append(Step(*_photo(rng, studio, trait, view, not steps), marks, shots, moves, turn.flags, tanks))
    return Case(kind, seed, name, steps)
