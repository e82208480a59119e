"""What a lens profile is worth on simulated wide-angle webcams: whole games, read without it and with it.

uv run python -m calibration.lens
"""

import argparse

import numpy as np

from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import Snapshot, Studio
from calibration.simulator.play import Game, Turn
from calibration.simulator.wide_angle import WideWebcam
from referee.match import Match
from referee.model.lens import Lens
from referee.model.record import Photo
from referee.setup.board import sighting_in
from referee.setup.fit import fit_lens
from referee.vision.framing import Hints

STREAM = 12
WEBCAMS = ((90.0, 0.8), (115.0, 0.5))  # degrees from corner to corner, and how near a pinhole
SAME_MARK_MM = 4.0


def _errors_mm(photo: Photo, turn: Turn, taken: Snapshot) -> tuple[list[float], list[float]]:
    """Of the distance between each two tanks, and of each dash's length."""
    if photo.page is None or not photo.tanks:
        return [], []
    true_mm, read_mm = np.array([t.mark.centre_mm for t in turn.tanks]), np.array([t.at_mm for t in photo.tanks])
    apart = np.linalg.norm(photo.page.warp.to_mm(taken.view.to_px(true_mm))[:, None] - read_mm, axis=2)
    found = apart.min(axis=1) < SAME_MARK_MM
    spans = [np.linalg.norm(at[:, None] - at, axis=2) for at in (true_mm[found], read_mm[apart.argmin(axis=1)[found]])]
    read = {move.tank: move.dashes_mm for played in photo.turns for move in played.moves}
    dashes: list[float] = []
    for move in turn.moves:
        if len(lengths := read.get(photo.tanks[apart[move.tank].argmin()].id, [])) == len(move.dashes_mm):
            dashes += np.subtract(lengths, move.dashes_mm).tolist()
    return (spans[1] - spans[0])[np.triu_indices(found.sum(), 1)].tolist(), dashes


def report(games: list[tuple[Game, list[Snapshot]]], lens: Lens | None) -> str:
    spans, dashes, verdicts, edges = list[float](), list[float](), list[bool](), 0
    for game, snapshots in games:
        match = Match(Hints(lens=lens))
        for taken in snapshots:
            match.add(taken.pixels)
        photos = match.record().photos
        edges += bool(photos[0].page and photos[0].page.edges_found)
        for photo, turn, taken in zip(photos, game.turns, snapshots, strict=True):
            for errors, more in zip((spans, dashes), _errors_mm(photo, turn, taken), strict=True):
                errors += more
            if turn.shot:
                verdicts.append([played.shot.verdict for played in photo.turns if played.shot] == [turn.shot.verdict])
    span_mm, dash_mm = (np.median(np.abs(errors)) if errors else np.nan for errors in (spans, dashes))
    return (
        f"edges found on {edges} of {len(games)} maps; median error {span_mm:.2f} mm between tanks,"
        f" {dash_mm:.2f} mm in {len(dashes)} dashes; {sum(verdicts)} of {len(verdicts)} verdicts right"
    )


def measure(degrees: float, k: float, count: int) -> None:
    rng = np.random.default_rng([STREAM, round(degrees)])
    camera = WideWebcam(rng, degrees=degrees, k=k)
    fitted = fit_lens([seen for taken in camera.board_photos() if (seen := sighting_in(taken.pixels, "board"))])
    print(f"{degrees:g} degrees. On the board: {fitted.before_mm:.2f} mm without, {fitted.after_mm:.2f} mm with.")
    games = []
    for game in (Game(rng, turns=6, untidy=0) for _ in range(count)):
        studio, snapshots = Studio(rng, game.size_mm, Stationery(), camera.device), []
        for turn in game.turns:
            studio.page.add(turn.marks)
            snapshots.append(studio.snap(camera.view(game.size_mm)))
        games.append((game, snapshots))
    print(f"  without: {report(games, None)}\n  with:    {report(games, fitted.lens)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=2)
    for webcam in WEBCAMS:
        measure(*webcam, parser.parse_args().games)
