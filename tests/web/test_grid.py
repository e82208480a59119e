import io

import pytest
from PIL import Image
from PIL.ExifTags import Base
from starlette.testclient import TestClient

from referee.grid.board import OPENING, Board
from referee.web.grid.app import grid_app
from tests.grid.drawn import drawn_board


class Player:
    """Each request goes to a server that has just started, so nothing can depend on what one remembers."""

    def __init__(self, folder, kind="screen", **wanted):
        self.folder = folder
        self.number = self.client.post(f"/api/new-on-{kind}", json=wanted).json()["number"]

    @property
    def client(self):
        return TestClient(grid_app(self.folder))

    @property
    def view(self):
        return self.client.get(f"/api/state?game={self.number}").json()["view"]

    def post(self, action, key=None, content=None, **body):
        address = f"/api/{action}?game={self.number}&key={key or self.view['key']}"
        return self.client.post(address, **({"content": content} if content else {"json": body}))


def photo_of(rows):
    tags = Image.Exif()
    tags[Base.Artist] = "Who took it"
    Image.fromarray(drawn_board(Board.of(rows))).save(saved := io.BytesIO(), "JPEG", exif=tags, quality=92)
    return saved.getvalue()


def test_the_computer_answers_and_undo_takes_back_both_turns(tmp_path):
    player = Player(tmp_path / "new", board="Classic", first="O", computer={"side": "X", "strength": "medium"})
    key = player.view["key"]
    assert player.post("play", kind="move", start=[7, 1], end=[5, 1]).json()["view"]["options"] == []
    assert "just changed" in player.post("undo", key).json()["error"]
    assert "computer's turn" in player.post("play", kind="move", start=[0, 1], end=[1, 1]).json()["error"]
    for _ in range(2):
        assert [line["side"] for line in player.post("answer").json()["view"]["history"]] == ["O", "X"]
    view = player.post("undo").json()["view"]
    assert (tuple(view["board"]), view["to_play"], view["can_undo"]) == (OPENING.rows, "O", False)


@pytest.mark.parametrize(
    ("option", "why"),
    [
        ({"kind": "move", "start": [0, 1], "end": [3, 1]}, "1 or 2 cells"),
        ({"kind": "move", "start": [0, 1], "end": [-1, 1]}, "off the board"),
        ({"kind": "shell", "target": [7, 1]}, "exactly 2"),
        ({"kind": "destroy", "start": [0, 1], "end": [1, 1]}, "neither"),
        ({"kind": "fly"}, "makes no sense"),
    ],
)
def test_an_illegal_turn_is_refused(tmp_path, option, why):
    player = Player(tmp_path, board="Classic", first="X")
    assert why in player.post("play", **option).json()["error"]
    assert player.view["history"] == []


def test_a_new_game_leaves_the_last_one_and_a_damaged_one_harms_no_other(tmp_path):
    first, second = (Player(tmp_path, board=board, first="X") for board in ("Classic", "Small"))
    assert first.post("resign").json()["view"]["outcome"] == {"winner": "O", "reason": "resigned"}
    assert first.post("undo").json()["view"]["to_play"] == "X"
    (tmp_path / "game-002" / "game.json").write_text('{"game": {"kind": "screen", "start": {"rows": ["X"]}}}')
    standings = {game["number"]: game["standing"] for game in first.client.get("/api/lobby").json()["games"]}
    assert standings == {1: "Tanks left: X 6, O 6.", 2: "It cannot be opened."}
    assert "game.json: the file is damaged" in second.client.get("/api/state?game=2").json()["error"]
    assert first.client.get("/api/state?game=9").status_code == 400


def test_a_paper_game_is_ruled_as_the_command_rules_it_and_goes_on_on_the_screen(tmp_path, referee):
    player = Player(tmp_path / "games", "paper")
    assert player.post("photo", content=b"no picture").status_code == 422
    for rows in ("X..X .... .... O..O", "X... ...X .... O..O", "X... ...X .... O..O", "XO.. ...X .... ...O"):
        photos = player.post("photo", content=photo_of(rows)).json()["view"]["photos"]
    assert [photo["mood"] for photo in photos] == ["start", "legal", "illegal"]
    folder = tmp_path / "games" / "game-001"
    ruled = referee("grid", "check", folder, "--json").record["photos"]
    assert [photo["text"] for photo in photos] == [photo["reason"] for photo in ruled]
    assert not any(b"Who took it" in path.read_bytes() for path in folder.rglob("*.jpg"))
    assert Image.open(io.BytesIO(player.client.get(f"/api/picture/1/{photos[1]['picture']}").content)).size == (
        800,
        800,
    )

    player.post("undo")
    assert (len([*folder.glob("*.jpg")]), len([*folder.glob(".taken-back/*")])) == (2, 1)
    player.post("fix", photo=1, cell=[2, 1], symbol="*")
    assert "no such cell" in player.post("fix", photo=1, cell=[4, 0], symbol="X").json()["error"]
    assert Player(player.folder, board=player.number, first="O").view["board"] == ["X...", "...X", ".*..", "O..O"]
