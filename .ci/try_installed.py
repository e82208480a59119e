"""Uses the `referee` on the path as people do: on photos, a film and a stored game, and from the home page."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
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
    try:
        with urlopen(Request(f"http://127.0.0.1:{port}{route}", body), timeout=PATIENCE_S) as answer:
            return json.load(answer)
    except HTTPError as refusal:
        # A quick computer reads photos faster than the server lets one client send them.
        if refusal.code != HTTPStatus.TOO_MANY_REQUESTS:
            raise
        time.sleep(int(refusal.headers["retry-after"]))
        return ask(port, route, body)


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


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def visit_the_home_page() -> None:
    with subprocess.Popen(["referee", "--no-open", "--port", str(port := free_port())], stdout=subprocess.PIPE) as home:
        try:
            assert home.stdout and b"is at" in home.stdout.readline()
            assert ask(port, "/play/api/state")["game"] and ask(port, "/club/api/state")["name"] == "Club"
            assert ask(port, "/tank/api/lobby")["boards"]
            ask(port, "/api/quit", b"{}")
            assert home.wait(PATIENCE_S) == 0
        finally:
            home.kill()


def run_a_desk() -> None:
    shutil.copytree(STORED / "game-001", "club/last week")
    port = free_port()
    with subprocess.Popen(["referee", "desk", "club", "--no-open", "--port", str(port)]) as desk:
        try:
            play_two_rounds(port)
        finally:
            desk.terminate()


if __name__ == "__main__":
    score()
    run_a_desk()
    visit_the_home_page()
    print("The installed referee scored photos, a film and a stored game, paired two rounds and served its home page.")
