"""How often today's referee, unaided, agrees with the people who played the games that `referee pack` has packed.

uv run python -m calibration.agreement GAME.zip...

A call that they overruled is their word. One that they left standing is taken as accepted, which flatters the referee.
"""

import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import shapely

import referee
from referee.io import store
from referee.model.record import Photo, Record, Shot

SAME_STROKE_MM = 2.0


def _records(path: Path) -> tuple[Record, Record]:
    """The game as the people left it, and as it is scored without their corrections."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                theirs = msgspec.json.decode(archive.read(store.RECORD), type=Record)
                archive.extractall(folder, [store.SETTINGS, *(photo.file for photo in theirs.photos)])
        except (OSError, KeyError, zipfile.BadZipFile, msgspec.DecodeError) as error:
            raise referee.BadRequest(f"{path}: this is not a game from `referee pack` ({error}).") from None
        return theirs, referee.score(folder)


def _pairs(theirs: Photo, ours: Photo) -> Iterator[tuple[Shot | None, Shot | None]]:
    """Each stroke that either takes for a shot. Pixels are compared, as the two may frame the page differently."""
    left = [turn.shot for turn in ours.turns if turn.shot]
    for said in (turn.shot for turn in theirs.turns if turn.shot):
        assert theirs.page is not None
        line = shapely.LineString(said.path_px)
        reach_px = SAME_STROKE_MM * theirs.page.warp.px_per_mm()
        places = [line.interpolate(share, normalized=True) for share in (0.1, 0.3, 0.5)]
        apart = [float(shapely.distance(shapely.LineString(shot.path_px), places).mean()) for shot in left]
        yield said, left.pop(apart.index(min(apart))) if apart and min(apart) < reach_px else None
    yield from ((None, shot) for shot in left)


def _tally(theirs: Record, ours: Record) -> Counter[str]:
    tally = Counter({"games": 1})
    for their_photo, our_photo in zip(theirs.photos, ours.photos, strict=True):
        for said, called in _pairs(their_photo, our_photo):
            agrees = said is not None and called is not None and said.verdict == called.verdict
            by_a_person = said is not None and said.decided_by == "person"
            tally.update(shots=1, agreed=agrees, overruled=by_a_person, overruled_agreed=by_a_person and agrees)
            tally.update(sure_against=not agrees and called is not None and called.sure, lost=called is None)
        raised = Counter(flag.kind for turn in our_photo.turns for flag in turn.flags)
        stood = Counter(flag.kind for turn in their_photo.turns for flag in turn.flags)
        tally.update(flags=raised.total(), flags_stood=(raised & stood).total())
    if theirs.outcome:
        tally.update(ended=1, same_winner=ours.outcome is not None and ours.outcome.winner == theirs.outcome.winner)
    return tally


def agreement(paths: Sequence[Path]) -> str:
    """A report of a few lines on these packed games, or on all the zips in these folders."""
    zips = [one for path in paths for one in (sorted(path.rglob("*.zip")) if path.is_dir() else [path])]
    n = sum((_tally(*_records(path)) for path in zips), Counter[str]())
    return "\n".join(
        [
            f"Packed games: {n['games']}",
            f"  shots called as the people left them: {n['agreed']} of {n['shots']}",
            f"  of those that a person ruled on: {n['overruled_agreed']} of {n['overruled']}",
            f"  called otherwise while sure: {n['sure_against']}; not found: {n['lost']}",
            f"  flags that the people let stand: {n['flags_stood']} of {n['flags']}",
            f"  same winner: {n['same_winner']} of {n['ended']}",
        ]
    )


if __name__ == "__main__":
    print(agreement([*map(Path, sys.argv[1:])]))
