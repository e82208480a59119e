"""However a photo comes in, the place where it was taken is not stored."""

from pathlib import Path

from tests.web.asking import done, shots, verdicts
from tests.web.organising import Organiser

GAME = Path(__file__).parent.parent / "released" / "8a2a502" / "desk" / "Round 1" / "Table 1"
PHOTOS = [path.read_bytes() for path in sorted(GAME.glob("*.jpg"))]


def names_a_place(folder):
    assert all(b"SECRET" in photo for photo in PHOTOS)
    return [path for path in folder.rglob("*") if path.is_file() and b"SECRET" in path.read_bytes()]


def test_at_a_table_and_to_settle_a_shot(connect, tmp_path):
    client = connect(tmp_path)
    for photo in PHOTOS:
        done(client.post("/api/photo", content=photo))
    picture = client.post("/api/settle", content=PHOTOS[1]).json()["picture"]
    assert not names_a_place(tmp_path)
    again = connect(tmp_path)
    assert verdicts(again) == ["disabled"] and shots(again) == shots(client)
    assert again.get(f"/api/settle/{picture}").json()["picture"] == picture


def test_a_game_that_is_dropped_on_the_desk_keeps_its_corrections_and_names(tmp_path):
    client = Organiser(tmp_path)
    files = [(path.name, path.read_bytes()) for path in GAME.iterdir()]
    assert client.drop([*files, ("000.xmp", b"SECRET"), ("way.gpx", b"SECRET")]) == ["way.gpx"]
    (game,) = client.now["games"]
    record = client.get(f"/api/games/{game['id']}/record").json()
    assert record["photos"][1]["turns"][0]["shot"]["verdict"] == "blocked" and "Łucja" in game["score"]
    assert not names_a_place(tmp_path)
    assert {path.name for path in (tmp_path / "Added 1").iterdir()} == {name for name, _ in files}
