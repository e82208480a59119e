"""Uses the `referee` on the path as people do: on photos, a film and a stored game, and for two rounds at the desk."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

PROJECT = Path(__file__).resolve().parent.parent
SAMPLES, STORED = PROJECT / "sample_scans", PROJECT / "tests" / "released" / "6c2efda"
PATIENCE_S = 120


def shots_in(game: Path) -> list[tuple[str, str]]:
    """Each shot's verdict, and who decided it."""
    command = ["referee", "score", str(game), "--json", "--out", f"out-{game.name}"]
    record = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    shots = (turn["shot"] for photo in record["photos"] for turn in photo["turns"])
    return [(shot["verdict"], shot["decided_by"]) for shot in shots if shot]


def score() -> None:
    turns = json.loads((SAMPLES / "answers.json").read_bytes())["webcam"]["turns"]
    assert shots_in(SAMPLES / "webcam") == [(turn["verdict"], "referee") for turn in turns if turn["verdict"]]
    assert shots_in(STORED / "film.mp4")[0] == ("blocked", "person")
    assert shots_in(STORED / "game-001")[0] == ("missed", "person")


def ask(port: int, route: str, body: bytes | None = None) -> Any:
    with urlopen(Request(f"http://127.0.0.1:{port}{route}", body), timeout=PATIENCE_S) as answer:
        return json.load(answer)


def desk_once_idle(port: int) -> Any:
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        with suppress(OSError):  # it is still starting
            if not (state := ask(port, "/api/state"))["busy"]:
                return state
        time.sleep(0.2)
    raise TimeoutError("The desk did not start, or is still reading.")


def play_two_rounds(port: int) -> None:
    desk_once_idle(port)
    ask(port, "/api/players", b'{"text": "Ann\\nBen", "system": "round_robin"}')
    ask(port, "/api/pair", b'{"after": 0}')
    for photo in sorted((SAMPLES / "webcam").glob("*.jpg")):
        ask(port, "/table/1/api/photo", photo.read_bytes())
    assert ask(port, "/api/pair", b'{"after": 1}')["said"] == "Round 2 is paired."
    assert {game["name"] for game in desk_once_idle(port)["games"]} == {"last week", "Round 1/Table 1"}


def run_a_desk() -> None:
    shutil.copytree(STORED / "game-001", "club/last week")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(["referee", "desk", "club", "--no-open", "--port", str(port)]) as desk:
        try:
            play_two_rounds(port)
        finally:
            desk.terminate()


if __name__ == "__main__":
    score()
    run_a_desk()
    print("The installed referee scored photos, a film and a stored game, and paired two rounds.")
