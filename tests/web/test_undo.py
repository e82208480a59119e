"""The one Undo of the table and the desk: it outlasts a restart, and never acts on what has changed since."""

import json
import shutil

import msgspec
import pytest

from referee.io import store
from referee.web.desk.edits import EDITS
from referee.web.game import STEPS
from tests.batch.games import open_wins
from tests.web.asking import done, game_of, overrule, shots
from tests.web.organising import Organiser


@pytest.fixture
def client(shoebox):
    shoebox.add("a", *open_wins())
    return Organiser(shoebox.root)


def test_every_kind_of_step_at_the_desk_is_undone_and_redone_after_a_restart_and_a_move(client, tmp_path):
    def seen(client):
        return client.results(), client.points(), client.now["tables"], client.now["left_out"]

    client.do("players", text="Ann\nBo")
    client.do("pair", after=0)
    steps = [
        ("name", "a", {"side": "open", "name": "Cy"}),
        ("end-game", "a", {"winner": "filled"}),
        ("move", "a", {"photos": ["a/3.jpg"], "to": "out"}),
        ("result", None, {"round": 1, "table": 1, "winner": "Bo"}),
        ("rename", None, {"player": "Bo", "text": "Bob"}),
        ("cancel", None, {"round": 1}),
    ]
    states = [seen(client)]
    for route, game, said in steps:
        client.do(route, game, **said)
        states.append(seen(client))
    folder = client.desk.folder.rename(tmp_path / "moved")
    for way, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            (client := Organiser(folder)).do(way)
            assert seen(client) == state


def test_a_step_whose_game_has_gone_is_dropped_and_the_earlier_ones_can_still_be_undone(client):
    client.do("players", text="Ann\nBo")
    client.do("end-game", "a", winner="filled")
    shutil.rmtree(client.desk.folder / "a")
    assert "too late" in client.ask("undo").json()["error"]
    client.do("undo")
    assert client.now["players"] == []


def test_steps_that_missed_a_later_change_do_not_write_over_it(client):
    client.do("players", text="Ann\nBo")
    stale = (client.desk.folder / EDITS).read_bytes()
    client.do("players", text="Ann\nBo\nCy")
    (client.desk.folder / EDITS).write_bytes(stale)  # as a crash between the two files leaves them
    client = Organiser(client.desk.folder)
    assert client.ask("undo").status_code == 400
    assert client.now["players"] == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize("content", ["{", '{"done": [7]}'])
def test_a_damaged_file_of_steps_costs_only_the_steps(client, content):
    client.do("end-game", "a", winner="filled")
    (client.desk.folder / EDITS).write_text(content)
    client = Organiser(client.desk.folder)
    assert client.results() == {"a": "Filled wins"}
    assert client.now["steps"]["undo"] is None


def test_steps_in_a_folder_that_was_handed_on_write_nothing_outside_it(client, tmp_path):
    step = {"label": "", "changes": [{"type": "NotePhotos", "home": "..", "before": {}, "after": {}}]}
    (client.desk.folder / EDITS).write_text(json.dumps({"done": [step]}))
    assert "too late" in Organiser(client.desk.folder).ask("undo").json()["error"]
    assert not (tmp_path / store.SETTINGS).exists()


def test_a_tables_steps_from_an_earlier_release_keep_their_order(shoebox, connect, monkeypatch):
    monkeypatch.setattr("referee.web.game.read_ahead", shoebox.see)
    store.write_live_notes(game := shoebox.add("game-001", *open_wins()[:3]), store.LiveNotes())
    client = connect(shoebox.root)
    for shot, verdict in zip(shots(client), ("missed", "blocked"), strict=True):
        overrule(client, shot, verdict)
    first, second = store.read_corrections(game)
    undone = {"kind": "correction", "label": "“Turn 2: Blocked”", "corrections": [second]}
    store.write_corrections(game, [first])
    (game / STEPS).unlink()
    notes = {"format": 1, "started": True, "photos_before_correction": [2], "undone": [undone]}
    (game / store.LIVE).write_bytes(msgspec.json.encode(notes))
    connect(shoebox.root)
    done((client := connect(shoebox.root)).post("/api/redo"))
    named = []
    while label := game_of(client)["steps"]["undo"]:
        named.append(label)
        done(client.post("/api/undo"))
    assert named == ["“Turn 2: Blocked”", "turn 2", "“Turn 1: Missed”", "turn 1", "the start of the game"]
