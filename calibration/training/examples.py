"""Fresh examples for the networks, a round's worth at a time. The same seed gives the same examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, product, repeat
from pathlib import Path
from typing import get_args

import numpy as np

from calibration.simulator import doodles, figures, handwriting
from calibration.simulator.board_scenes import Scene
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Mark, any_pen
from calibration.simulator.lettering import paragraph
from calibration.simulator.manner import Manner, any_manner, pens_for
from calibration.simulator.play import Game
from calibration.simulator.real_ink import real_ink
from calibration.simulator.scenery import photos_in
from calibration.simulator.skirmish import EXTENT_MM, skirmish
from calibration.training.busy_ground import overdrawn, village, volley
from calibration.training.dash_examples import dash_examples, unevenly_pressed
from calibration.training.gauge_examples import gauge_examples
from calibration.training.mark_examples import mark_example
from calibration.training.open_ground import Drawing, crossing, home_row, rocky_ground, slow_lines, trails
from calibration.training.page_examples import page_example
from calibration.training.portrait_examples import Example, Subject, real_portrait, window_portraits
from calibration.training.windows import Extras, Window, window_on
from referee.grid.reader.planes import shown
from referee.model.curves import Array, heading, rotated

TRAINING_STREAM, VALIDATION_STREAM, UNSEEN_LOOKS_STREAM = 1, 2, 3  # higher ones measure the referee
PER_ROUND = {"marks": 48, "gauge": 160, "page": 20, "board": 24, "dash": 256, "portrait": 288, "cross": 288}
UNUSUAL_FIGURES: list[figures.Figure] = [*get_args(figures.Figure), "picture", "stencil", "circle"]
REAL_SUBJECTS: list[Subject] = ["proposed", "proposed", "letter", "letter", "drawn", "drawn", "drawn"]
Examples = dict[str, tuple[Array, ...]]  # inputs and then answers, channels last


@dataclass(frozen=True)
class Sources:
    real_ink: Path | None = None  # in hdBPMN's layout
    scenery: Path | None = None  # photos with no paper in them

    def loaded(self, stream: int) -> Extras:
        real = real_ink(self.real_ink, stream != TRAINING_STREAM)
        return Extras(real, photos_in(self.scenery), stream == UNSEEN_LOOKS_STREAM)


def _zoom(rng: Rng) -> float:
    return pick(rng, [1.0, rng.uniform(0.9, 1.1), log_uniform(rng, 0.7, 1.5)])


def _game_windows(rng: Rng, game: Game, extras: Extras, count: int) -> list[Window]:
    @cache
    def turned(mark: Mark, angle: float) -> Mark:
        """Shots mostly run along the page, but the networks must know them at every angle."""
        return replace(mark, lines=[replace(line, path_mm=rotated(line.path_mm, angle)) for line in mark.lines])

    windows, last = [], len(game.turns)
    for angle in [any_angle(rng), rng.normal(0, 0.1)] * (count // 2):
        stop = int(rng.integers(1, last + 1))
        start, stop = pick(
            rng, [(0, 1), (0, stop), (0, last), (0, last), (max(0, stop - 2), stop)] + [(stop - 1, stop)] * 5
        )
        old, new = (
            [turned(mark, angle) for turn in turns for mark in turn.marks]
            for turns in (game.turns[:start], game.turns[start:stop])
        )
        kinds = sorted({mark.kind for mark in new or old})
        kind = pick(rng, kinds + [kind for kind in kinds if kind in ("shot", "dash", "scribble")])
        subject = pick(rng, [mark for mark in new or old if mark.kind == kind]).points_mm
        centre = subject[pick(rng, [0, -1, int(rng.integers(len(subject)))])] + rng.uniform(-16, 16, 2)
        if old and rng.random() < 0.08:
            old, new = old + new, []
        windows.append(window_on(rng, old, new, centre, _zoom(rng), extras))
    return windows


def _joined_circles(rng: Rng, manner: Manner) -> list[Mark]:
    """Circles joined by lines that curve, waver and do not fade."""
    pen, size_mm = pens_for(rng, manner)[0], manner.tank_mm[0]
    places = np.array(list(product([15, 45, 75], repeat=2))) + rng.uniform(-7, 7, (9, 2))
    marks = [manner.tank(rng, pen, at, size_mm, pick(rng, [None, None, "zigzag"]), 1.0) for at in places]
    for start, end in (rng.permutation(places)[:2] for _ in range(5)):
        share = np.linspace(0, 1, 60)[:, None]
        path = (
            start + (end - start) * share + rotated(end - start, np.pi / 2) * rng.normal(0, 0.6) * share * (1 - share)
        )
        path = path[np.minimum(np.hypot(*(path - start).T), np.hypot(*(path - end).T)) > size_mm / 2]
        if len(path) > 8:
            marks.append(doodles.ruled_line(rng, pen, path))
    return marks


def _other_window(rng: Rng, extras: Extras) -> Window:
    """A sheet that is no game."""
    manner = any_manner(rng, extras.real)
    marks = _joined_circles(rng, manner) if rng.random() < 0.25 else doodles.other_sheet(rng, 90)
    for _ in range(pick(rng, [0, 2, 6])):
        word = manner.word(rng, any_pen(rng, 1.2), rng.uniform(10, 70, 2), any_angle(rng))
        marks.insert(rng.integers(len(marks) + 1), word)
    for _ in range(pick(rng, [0, 2, 5])):
        marks += doodles.arrow(rng, any_pen(rng, 0.9), rng.uniform(20, 70, 2))
    for _ in range(pick(rng, [0, 0, 1, 3])):
        marks += doodles.tree(rng, pen := any_pen(rng, 1.2), rng.uniform(15, 75, 2))
        marks.append(doodles.grass(rng, pen, rng.uniform(15, 75, 2)))
    if rng.random() < 0.3:
        marks = marks[:4] + doodles.river(rng, any_pen(rng, 1.2), rng.uniform(30, 60, 2))
    if rng.random() < 0.25:
        marks = paragraph(rng, rng.uniform(5, 50, 2), pick(rng, [0, any_angle(rng)]), 4) + marks
    split = pick(rng, [0, 0, len(marks), int(rng.integers(len(marks) + 1)), max(0, len(marks) - 4)])
    return window_on(rng, marks[:split], marks[split:], rng.uniform(25, 65, 2), log_uniform(rng, 0.7, 2.2), extras)


def _tanks_window(rng: Rng, extras: Extras) -> Window:
    """Many tanks, and shots that graze them."""
    manner = any_manner(rng, extras.real)
    pens, size_mm, tanks, shots = pens_for(rng, manner), manner.tank_mm[0], [], []
    shapes: list[figures.Figure] = [pick(rng, UNUSUAL_FIGURES), pick(rng, UNUSUAL_FIGURES), "circle"]
    size_mm = max(size_mm, rng.uniform(7, 14) * ("picture" in shapes))
    for at_mm in product(np.arange(-21, 22, max(13, 1.6 * size_mm)), repeat=2):
        fill = pick(rng, [None, None, None, "loops", *handwriting.FILLS[1:]])
        figure = pick(rng, shapes)
        own = replace(manner, figure=(figure, figure), filling=pick(rng, [None, *figures.FILLINGS]))
        tanks.append(own.tank(rng, pens[fill is None], at_mm + rng.normal(0, 1, 2), size_mm, fill, 0.8))
    for _ in range(rng.integers(5)):
        shot, angle = manner.flick(rng, pick(rng, pens), rng.uniform(30, 90)), any_angle(rng)
        path = rotated(shot.lines[0].path_mm, angle)
        beside = pick(rng, tanks).centre_mm + heading(angle + np.pi / 2) * rng.normal(size_mm / 2, 0.5)
        shot.lines[0].path_mm = path + beside - path[rng.integers(len(path))]
        shots.append(shot)
    old = pick(rng, [[], [], tanks[:-2], tanks if shots else []])  # a tank that is drawn in play has no new neighbours
    return window_on(rng, old, tanks[len(old) :] + shots, np.zeros(2), _zoom(rng), extras)


def _skirmish_window(rng: Rng, extras: Extras) -> Window:
    return window_on(rng, *skirmish(rng, any_manner(rng, extras.real)), np.full(2, EXTENT_MM / 2), _zoom(rng), extras)


def _open_window(draw: Callable[[Rng, Manner], Drawing], rng: Rng, extras: Extras) -> Window:
    old, new = draw(rng, any_manner(rng, extras.real))
    if rng.random() < 0.08:  # on a worksheet
        (old or new)[:0] = paragraph(rng, rng.uniform(-45, (-25, 0)), 0, 16, largest_mm=5.5)
    return window_on(rng, old, new, np.zeros(2), _zoom(rng), extras)


def _bare_window(rng: Rng, extras: Extras) -> Window:
    """Most of a map is bare. Never shown that, a network takes paper with no ink near for the table."""
    return window_on(rng, [], [], np.zeros(2), _zoom(rng), extras)


def _real_window(rng: Rng, extras: Extras) -> Window:
    """A real page, as it is or with a few marks added."""
    if not extras.real.pages:
        return _other_window(rng, extras)
    marks = (
        [mark for marks in skirmish(rng, any_manner(rng, extras.real)) for mark in marks] if rng.random() < 0.25 else []
    )
    return window_on(rng, [], marks[:: pick(rng, [2, 4])], np.full(2, EXTENT_MM / 2), 1.0, extras, written_on=True)


WINDOWS: dict[Callable[[Rng, Extras], Window], int] = {  # in a round, besides those on a whole game
    _real_window: 10,
    _skirmish_window: 6,
    _other_window: 3,
    _tanks_window: 2,
    partial(_open_window, home_row): 3,
    partial(_open_window, rocky_ground): 2,
    partial(_open_window, village): 3,
    partial(_open_window, overdrawn): 3,
    partial(_open_window, crossing): 3,
    partial(_open_window, volley): 1,
    partial(_open_window, trails): 3,
    partial(_open_window, slow_lines): 2,
    _bare_window: 3,
}


def _windows(rng: Rng, game: Game, extras: Extras) -> list[Window]:
    windows = _game_windows(rng, game, extras, PER_ROUND["marks"] - sum(WINDOWS.values()))
    return windows + [make(rng, extras) for make, count in WINDOWS.items() for _ in range(count)]


def _dash_strips(rng: Rng, extras: Extras) -> Iterator[tuple[Array, Array]]:
    while True:
        manner = replace(any_manner(rng, extras.real), dotted=False)
        draw, centre_mm = pick(rng, [(trails, 0.0), (trails, 0.0), (skirmish, EXTENT_MM / 2)])
        roughness = pick(rng, [0, rng.uniform(0.05, 0.3)])
        old, new = ([unevenly_pressed(rng, mark, roughness) for mark in marks] for marks in draw(rng, manner))
        yield from dash_examples(rng, window_on(rng, old, new, np.full(2, centre_mm), _zoom(rng), extras))


def _portraits(rng: Rng, game: Game, extras: Extras) -> Iterator[Example]:
    """Most are of real pages, as they are or drawn on."""
    makers: list[Callable[[Rng, Extras], Window]] = [_tanks_window, *[_skirmish_window] * 3]
    makers += [_other_window, partial(_open_window, home_row)] * 2
    while True:
        for window in [pick(rng, makers)(rng, extras)] if rng.random() < 0.7 else _game_windows(rng, game, extras, 2):
            for example in islice(window_portraits(rng, window), 10):
                yield example
                for subject in rng.permutation(REAL_SUBJECTS)[:3] if extras.real.pages else ():
                    yield next(filter(None, (real_portrait(rng, extras.real, subject) for _ in repeat(0))))


def examples_of(sources: Sources, stream: int, seed: int, number: int, names: Sequence[str]) -> Examples:
    """PER_ROUND for each network named. Validation takes its real ink from writers that training never sees."""
    rng, extras = np.random.default_rng([stream, seed, number]), sources.loaded(stream)
    manner = any_manner(rng, extras.real)
    game = Game(rng, int(rng.integers(6, 26)), 5, rng.uniform(0.05, 0.35), pens_for(rng, manner), manner=manner)
    windows = _windows(rng, game, extras) if {"marks", "gauge"} & set(names) else []
    marks = [mark for turn in game.turns for mark in turn.marks]

    def strips() -> list[tuple[Array, Array]]:
        every = [example for window in windows for example in gauge_examples(rng, window)]
        return [every[i] for i in np.resize(rng.permutation(len(every)), PER_ROUND["gauge"])]

    boards = (Scene(rng, extras.real.pages).rendered() for _ in range(PER_ROUND["board"]))
    makers: dict[str, Callable[[], Sequence[tuple[Array, ...]]]] = {
        "marks": lambda: [mark_example(window) for window in windows],
        "gauge": strips,
        "page": lambda: [page_example(rng, marks, extras) for _ in range(PER_ROUND["page"])],
        "board": lambda: [(shown(picture).astype(np.float16), answers) for picture, answers in boards],
        "dash": lambda: list(islice(_dash_strips(rng, extras), PER_ROUND["dash"])),
        "portrait": lambda: list(islice(_portraits(rng, game, extras), PER_ROUND["portrait"])),
        "cross": lambda: list(islice(_portraits(rng, game, extras), PER_ROUND["cross"])),
    }
    return {name: tuple(map(np.stack, zip(*makers[name](), strict=True))) for name in names}
