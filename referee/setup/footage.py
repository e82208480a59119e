"""Sightings of the board, from photos or a film."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from referee.io.files import File
from referee.io.film import NOT_A_VIDEO, opened_film
from referee.io.folders import photos_in
from referee.io.kinds import kind_of
from referee.io.source import as_source
from referee.model.errors import BadRequest, UnusablePhoto
from referee.setup.board import Sighting, sighting_in

FILM_STEP_S = 0.25
MOST_FROM_A_FILM = 30
NEW_PLACE = 0.03  # of the frame's length; the board must move this far to tell anything new


def is_video(path: Path) -> bool:
    return kind_of(path.name, File(path)) == "film"


def files_in(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := photos_in(path) or sorted(filter(is_video, path.iterdir())) if path.is_dir() else [path]):
            raise BadRequest(f"{path}: there are no photos in this folder.")
        files += found
    return files


def _frames(path: Path) -> Iterator[Sighting | None]:
    due_s = 0.0
    with opened_film(File(path)) as film:
        for frame in film.frames():
            if frame.time_s >= due_s:
                due_s = frame.time_s + 0.99 * FILM_STEP_S
                yield sighting_in(frame.pixels(), f"{path.name} at {frame.time_s:.1f} s")


def _spread_out(sightings: list[Sighting]) -> list[Sighting]:
    """Each is the furthest from those before it, so that a long pause in one place counts once."""
    boxes = np.array([[*s.points_px.min(axis=0), *s.points_px.max(axis=0)] for s in sightings])
    boxes /= max(sightings[0].size_px)
    chosen = [int(np.argmax([len(seen.points_px) for seen in sightings]))]
    while len(chosen) < MOST_FROM_A_FILM:
        novelty = np.abs(boxes[:, None] - boxes[chosen]).max(axis=2).min(axis=1)
        if novelty.max() < NEW_PLACE:
            break
        chosen.append(int(novelty.argmax()))
    return [sightings[i] for i in sorted(chosen)]


def sightings_in(path: Path) -> list[Sighting]:
    """None if the board does not show. Raises UnusablePhoto if the file cannot be read."""
    if not is_video(path):
        picture = (source := as_source(path)).load()
        return [seen] if (seen := sighting_in(picture.pixels, source.name, picture.reduction)) else []
    if not (frames := list(_frames(path))):
        raise UnusablePhoto(NOT_A_VIDEO)
    return _spread_out(found) if (found := [seen for seen in frames if seen]) else []
