"""A paper game, from its photos to its record."""

from collections.abc import Iterable
from dataclasses import dataclass

from referee.grid.picture import Evidence
from referee.grid.reader.read import read_board
from referee.grid.record import GridRecord
from referee.grid.replay import RuledBoard, Seen, record_of, steps_of
from referee.io.source import PhotoLike, as_source
from referee.model.errors import UnusablePhoto


@dataclass(frozen=True)
class Checked:
    record: GridRecord
    steps: list[RuledBoard | str]
    evidence: list[Evidence | None]


def check(photos: Iterable[PhotoLike], name: str = "", keep_evidence: bool = False) -> Checked:
    """The photos are in playing order. Only one is held at a time."""
    files, sightings, evidence = [], list[Seen | str](), list[Evidence | None]()
    for number, photo in enumerate(photos):
        source = as_source(photo, number)
        files.append(source.name)
        try:
            reading = read_board(source)
        except UnusablePhoto as problem:
            sightings.append(str(problem))
            evidence.append(None)
        else:
            sightings.append(Seen(reading.board, reading.alternatives))
            evidence.append(Evidence.of(reading) if keep_evidence else None)
    steps = steps_of(sightings)
    return Checked(record_of(files, steps, name), steps, evidence)
