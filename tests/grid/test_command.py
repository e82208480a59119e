import json

import cv2
import pytest
from PIL import Image
from typer.testing import CliRunner

from referee.cli import app_for
from referee.grid.board import Board
from referee.model.errors import BadRequest
from tests.grid.drawn import drawn_board

GAME = [Board.of(text) for text in ("X..X .... ...O", "X... ...X ...X")]


def check(*words):
    return CliRunner().invoke(app_for(), ["grid", "check", *map(str, words)])


def test_a_folder_with_a_broken_photo_is_ruled_on_to_its_winner_and_drawn(tmp_path):
    cv2.imwrite(str(tmp_path / "turn 8.png"), drawn_board(GAME[0]))
    (tmp_path / "turn 9.jpg").write_bytes(b"not a photo")
    cv2.imwrite(str(tmp_path / "turn 10.png"), drawn_board(GAME[1].turned(2)))
    run = check(tmp_path, "--json", "--out", tmp_path / "out")
    record = json.loads(run.stdout)
    first, broken, last = record["photos"]
    assert run.exit_code == 1
    assert (record["format"], record["game"]) == (1, "grid")
    assert record["outcome"] == {"winner": "X", "reason": "last_side"}
    assert (first["board"], first["action"]) == (list(GAME[0].rows), None)
    assert broken["board"] is None
    assert f"turn 9.jpg: {broken['problem']}" in run.stderr
    assert (last["board"], last["action"], last["legal"]) == (list(GAME[1].rows), "commandeer", True)
    assert last["reason"] == "X moves from d1 to d2 and commandeers d3."
    sizes = [cv2.imread(str(path)).shape for path in sorted((tmp_path / "out" / "boards").glob("*.jpg"))]
    assert len(sizes) == 2
    assert min(min(size[:2]) for size in sizes) > 500


def test_a_pdf_is_a_game_and_a_foul_is_no_failure(tmp_path):
    first, second = (Image.fromarray(drawn_board(board)) for board in (GAME[0], Board.of("...X .... .X.O")))
    first.save(tmp_path / "game.pdf", save_all=True, append_images=[second], resolution=150)
    run = check(tmp_path / "game.pdf")
    assert run.exit_code == 0
    assert "   1 X . . X" in run.stdout
    assert "ILLEGAL. X moves from a1 to b3. A tank moves 1 or 2 cells" in run.stdout


@pytest.mark.parametrize(("name", "why"), [("absent.jpg", "no such file"), (".", "no photos")])
def test_a_wrong_call(tmp_path, name, why):
    error = check(tmp_path / name).exception
    assert isinstance(error, BadRequest)
    assert why in str(error)
