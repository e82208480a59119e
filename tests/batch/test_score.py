import csv
import json
from pathlib import Path

import jsonschema
import pytest

import referee as api
from referee.io import store
from referee.io.source import as_source
from referee.model.house_rules import HouseRules
from tests.batch.games import final_sheet, open_wins, unsure_and_unfinished

ALONE = ("--jobs", 1)  # the shoebox's readings exist only in this process
SCHEMA = Path(__file__).parents[2] / "docs" / "record.schema.json"


def records(ran):
    return {record["name"]: record for record in map(json.loads, ran.out.splitlines())}


def rows(path, delimiter=","):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    return [*csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter)]


def test_one_game_is_read_once_with_no_workers_and_writes_nothing(referee, shoebox, tmp_path, monkeypatch):
    folder = shoebox.add("a", *open_wins())
    monkeypatch.delattr("referee.runtime.workers.Workers.map")
    before = sorted(tmp_path.rglob("*"))
    ran = referee("score", folder)
    assert ran.code == 0 and "4 photos, in the order of their names." in ran.out and "Open wins" in ran.out
    assert shoebox.read == ["0.jpg", "1.jpg", "2.jpg", "3.jpg"] and sorted(tmp_path.rglob("*")) == before


def test_a_batch_survives_a_bad_photo_a_bad_game_and_a_fault(referee, shoebox):
    for name in "abcd":
        shoebox.add(name, *open_wins())
    (shoebox.root / "a" / "1b.jpg").write_bytes(b"")
    (shoebox.root / "b" / "corrections.json").write_text("{")
    shoebox.known[as_source(shoebox.root / "c" / "2.jpg").id()] = ZeroDivisionError("oops")
    ran = referee("score", shoebox.root, "--json", *ALONE)
    games = records(ran)
    assert ran.code == 1 and "a: 1b.jpg: The file is empty" in ran.err
    assert [game["outcome"] and game["outcome"]["winner"] for game in games.values()] == ["open", None, "open", "open"]
    assert "corrections.json" in games["b"]["photos"][0]["problem"]
    assert "ZeroDivisionError" in games["c"]["photos"][2]["problem"]


def test_after_ctrl_c_only_unfinished_or_changed_games_are_read(referee, shoebox):
    for name in "abc":
        shoebox.add(name, *open_wins())
    stopper = as_source(shoebox.root / "c" / "1.jpg").id()
    reading, shoebox.known[stopper] = shoebox.known[stopper], KeyboardInterrupt()
    ran = referee("score", shoebox.root, *ALONE)
    assert ran.code == 130 and "same command again" in ran.err

    def photos_read(*more):
        shoebox.read.clear()
        assert len(records(referee("score", shoebox.root, "--json", *ALONE, *more))) == 3
        return len(shoebox.read)

    shoebox.known[stopper] = reading
    assert (photos_read(), photos_read("--max-dashes", 2)) == (4, 0)
    (shoebox.root / "a" / "3.jpg").unlink()
    assert (photos_read(), photos_read("--fresh")) == (3, 11)


def test_one_game_is_read_once_too(referee, shoebox):
    game = shoebox.add("a", *open_wins())
    first = referee("score", game, "--json", *ALONE).record
    assert referee("score", game, "--json", *ALONE).record == first and len(shoebox.read) == 4
    assert referee("score", game, "--json", "--fresh", *ALONE).record == first and len(shoebox.read) == 8


def test_the_template_filled_in_gives_standings(referee, shoebox, tmp_path):
    shoebox.add("007", *open_wins())
    shoebox.add("=1+1", *unsure_and_unfinished())
    shoebox.add("last", *final_sheet())
    out = shoebox.root / "results"
    assert referee("score", shoebox.root, "--out", out, "--csv", "comma", *ALONE).code == 0
    assert [(row["game"], row["side"]) for row in rows(out / "players.csv")][1:3] == [
        ("'007", "filled"),
        ("'=1+1", "open"),
    ]
    filled_in = "game;side;player\n7;open;Zoë\n7;filled;<b>@x\n'=1+1;open;zoë\n'=1+1;Filled;+2\n"
    filled_in += "last;open;<b>@x\nlast;filled;Zoë\ngone;open;Player 9\n"
    (out / "players.csv").write_text(filled_in, "utf-16")
    ran = referee("score", shoebox.root, "--out", out, *ALONE)
    assert ran.code == 0 and "3 games: 2 finished, 1 unfinished; 1 read from the final sheet only" in ran.out
    assert "line 8: no game 'gone'" in ran.err and (out / "players.csv").read_text("utf-16") == filled_in
    table = [(r["player"], r["won"], r["lost"], r["unfinished"]) for r in rows(out / "standings.csv", ";")]
    assert table == [("Zoë", "2", "0", "1"), ("'+2", "0", "0", "1"), ("<b>@x", "0", "2", "0")]
    assert next((g["result"], g["hits_1"], g["shots_2"]) for g in rows(out / "games.csv", ";")) == ("won", "2", "1")
    unsure = rows(out / "shots.csv", ";")[3]
    assert (unsure["game"], unsure["sure"], unsure["margin_mm"]) == ("'=1+1", "no", "0,02")
    index = (out / "index.html").read_text("utf-8")
    assert "zoë (2), +2 (2)" in index and "tank 1 is probably disabled" in index
    for path in (path for path in out.rglob("*") if path.is_file()):
        assert b"SECRET" not in path.read_bytes() and (path.suffix != ".html" or b"<b>@x" not in path.read_bytes())
    assert len([*out.glob("games/*/cards/*-shot.jpg")]) == 4


def test_what_is_kept_with_a_game_is_used_and_flags_go_over_it(referee, shoebox):
    folder = shoebox.add("a", *open_wins())
    store.write_settings(folder, store.Settings(side_names={"open": "Blue"}, house_rules=HouseRules(max_dashes=3)))
    game = records(referee("score", folder, "--json", "--max-dash", 9))["a"]
    assert (game["sides"][0]["name"], game["house_rules"]["max_dashes"]) == ("Blue", 3)
    assert game["house_rules"]["max_dash_mm"] == 9


@pytest.mark.parametrize("wrong", [("gone",), ("box", "--close-up", "box/a/0.jpg"), ("box", "--names", "gone.csv")])
def test_a_wrong_call(referee, shoebox, wrong):
    shoebox.add("a", *open_wins())
    shoebox.add("b", *open_wins())
    assert (referee("score", *wrong).code, shoebox.read) == (2, [])


def test_the_api(shoebox):
    assert api.score(shoebox.add("a", *open_wins())).outcome.winner == "open"
    shoebox.add("b", *final_sheet())
    assert [record.outcome.winner for record in api.score_all(shoebox.root)] == ["open", "filled"]
    with pytest.raises(api.BadRequest, match="2 games"):
        api.score(shoebox.root)


def test_records_follow_the_published_schema(referee, shoebox):
    printed = referee("schema").out
    assert printed == SCHEMA.read_text("utf-8"), "Run: referee schema > docs/record.schema.json"
    (shoebox.add("a", *unsure_and_unfinished()) / "broken.jpg").write_bytes(b"")
    validator = jsonschema.Draft202012Validator(json.loads(printed))
    record = records(referee("score", shoebox.root, "--json"))["a"]
    validator.validate(record)
    record["photos"][1]["turns"][0]["shot"]["verdict"] = "scratched"
    assert not validator.is_valid(record) and not validator.is_valid({})
