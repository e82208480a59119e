"""`score --out`, run again and again on a folder that changes."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from referee.io import cache_folder
from referee.sorting.split import Arranged
from tests.batch.games import final_sheet, open_wins
from tests.shapes import WIDE, filled_fires, open_fires, opposed


@pytest.fixture
def score(referee, shoebox, tmp_path):
    shoebox.add("a", *open_wins())
    shoebox.add("b", *open_wins())
    return lambda *more: referee("score", shoebox.root, "--out", tmp_path / "out", "--jobs", 1, *more)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_new_games_get_rows_in_the_files_own_style_and_the_names_stay(score, shoebox, tmp_path, encoding):
    typed = "Player;Class;Side;Game\r\nZoë Müller;4b;open;a\r\n;4b;filled;a\r\nRenée;4c;open;b\r\nAndré;;filled;b"
    (names := tmp_path / "out" / "players.csv").parent.mkdir()
    names.write_bytes(typed.encode(encoding))
    shoebox.add("c", *open_wins())
    for _ in range(2):
        score(*["--names-encoding", encoding] * (encoding == "cp1252"))
        assert names.read_bytes() == f"{typed}\r\n;;open;c\r\n;;filled;c\r\n".encode(encoding)


def test_a_game_keeps_its_players_when_a_second_sheet_joins_it_or_it_is_moved(referee, shoebox, tmp_path, monkeypatch):
    def players():
        ran = referee("score", shoebox.root, "--out", tmp_path / "out", "--jobs", 1, "--json")
        return {game["name"]: game["sides"][0]["name"] for game in map(json.loads, ran.out.splitlines())}

    first, second = (shoebox.add(name, *final_sheet()) for name in "ab")
    (first / "0.jpg").rename(shoebox.root / "one.jpg")
    later = (second / "0.jpg").rename(tmp_path / "two.jpg")
    assert players() == {"box": "Open"}
    (names := tmp_path / "out" / "players.csv").write_text("game,side,player\nbox,open,Ann\nbox,filled,Bo\n")
    later.rename(shoebox.root / "two.jpg")
    monkeypatch.setattr("referee.reading.reader.read_while_ink_grows", lambda _: False)
    monkeypatch.setattr("referee.reading.reader.ink_map_or_none", lambda *_: True)
    monkeypatch.setattr("referee.sorting.split.games_among", lambda maps, _: [Arranged([n]) for n in range(len(maps))])
    for _ in range(2):
        assert players() == {"box (one)": "Ann", "box (two)": "Open"}
    assert "(one)" not in names.read_text() and "(two)" in names.read_text()
    shutil.copy(shoebox.root / "one.jpg", second)
    assert players()["b"] == "Open"
    (shoebox.root / "one.jpg").unlink()
    assert players() == {"box": "Open", "b": "Ann"}


def test_a_new_game_under_an_old_name_does_not_get_the_old_players(score, shoebox, tmp_path):
    score()
    (tmp_path / "out" / "players.csv").write_text("game,side,player\na,open,Ann\na,filled,Bo\n")
    (shoebox.root / "a").rename(shoebox.root / "last week")
    shoebox.add("c", *open_wins()).rename(shoebox.root / "a")
    assert re.findall(r"(.*): Ann wins", score().out) == ["last week"]


def test_stale_reports_go_and_nothing_of_the_users_does(score, shoebox, tmp_path):
    shoebox.add("c", *open_wins())
    score()
    (next(tmp_path.glob("out/games/b-*")) / "notes.txt").write_text("mine")
    (tmp_path / "out" / "report.html").write_text("mine")
    shutil.rmtree(shoebox.root / "b")
    shutil.move(shoebox.root / "c", shoebox.root / "d")
    score()
    assert sorted(path.parent.name[0] for path in tmp_path.glob("out/games/*/report.html")) == ["a", "d"]
    assert [path.name for path in tmp_path.glob("out/games/[bc]-*/*")] == ["notes.txt"]
    assert (tmp_path / "out" / "report.html").read_text() == "mine"


def test_no_page_holds_a_private_path_and_the_counts_add_up(score, shoebox, tmp_path):
    (shoebox.add("c", *open_wins()) / "corrections.json").write_text("{")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "players.csv").write_text("game,side,player\na,open,Zoë\na,filled,zoë\ngone,open,X\n", "utf-8")
    assert "3 games: 2 finished, 0 unfinished, 1 not read" in score().out
    index = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "players.csv in the folder “out”" in index and "Two sides are called Zoë" in index and "line 4" in index
    assert not [path for path in tmp_path.glob("out/**/*.*") if tmp_path.name.encode() in path.read_bytes()]


def test_the_printed_command_carries_the_house_rules_and_runs_where_it_says(score, referee, tmp_path):
    score("--max-dash", "1/4in", "--no-friendly-fire", "--paper", "A4")
    page = html.unescape(next(tmp_path.glob("out/games/a-*/report.html")).read_text("utf-8"))
    assert "The longest dash: 6.35 mm. A shot hits its own side's tanks too: no." in page
    assert "holds “<bdi>box</bdi>”" in page
    words = shlex.split(re.search("<code>referee (.*)</code>", page)[1])
    assert {"--paper=A4", "--max-dash=6.35", "--no-friendly-fire"} < set(words) and referee(*words).code == 0
    assert json.loads(score("--json").out.splitlines()[0])["corrections"]
    assert "href=" not in re.sub('href="(#|data:)', "", page)


def test_each_card_sits_under_its_own_turn(score, shoebox, tmp_path):
    shoebox.add("c", opposed(), [open_fires(), filled_fires(WIDE)])
    score()
    page = next(tmp_path.glob("out/games/c-*/report.html")).read_text("utf-8")
    card = '<img class="card"'
    assert re.findall(rf"<h2>Turn \d|{card}", page) == ["<h2>Turn 1", card, "<h2>Turn 2", card]


def test_a_table_that_is_open_in_excel_is_named_and_the_rest_are_written(score, shoebox, tmp_path, monkeypatch):
    def as_on_windows(path, target):
        if target.name in ("games.csv", "players.csv"):
            raise PermissionError(13, "Access is denied", str(path), 5, str(target))
        return replace(path, target)

    score()
    shoebox.add("c", *open_wins())
    (names := tmp_path / "out" / "players.csv").write_text("game,side,player\na,open,Player 1\na,filled,Player 2\n")
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("referee.io.moving.sleep", lambda _: None)
    ran = score()
    assert ran.code == 1 and len(re.findall(r"(games|players)\.csv: .*Excel, close it", ran.err)) == 2
    assert "Player 1" in names.with_name("standings.csv").read_text(encoding="utf-8")
    assert not [*names.parent.glob(".*.partial")]


def test_the_cache_keeps_nothing_of_a_deleted_game(score, referee, shoebox):
    score()
    shutil.rmtree(shoebox.root / "b")
    referee("rules")
    assert len([*cache_folder.folder().iterdir()]) == 1
    shoebox.add("c", *open_wins())
    shoebox.read.clear()
    assert score().code == 0 and len(shoebox.read) == len(open_wins())
