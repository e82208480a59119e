"""A game that is zipped is the same game: its corrections, names and house rules go with it."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import referee as package
from referee.io import store
from referee.io.desk_file import Arranged, DeskFile, Pairing, Round, write_desk
from referee.model.house_rules import HouseRules
from tests.batch.games import open_wins

RELEASED = Path(__file__).parents[1] / "released" / "6c2efda"


def zipped(folder, name="game.zip", whole=True, slash="/"):
    with zipfile.ZipFile(name, "w") as archive:
        for path in (path for path in folder.rglob("*") if path.is_file()):
            archive.writestr(slash.join(path.relative_to(folder.parent if whole else folder).parts), path.read_bytes())
    return Path(name)


@pytest.fixture
def told(referee):
    """For each game: a name, a house rule, the number of corrections, and the outcome."""

    def of(path):
        records = map(json.loads, referee("score", path, "--json", "--jobs", 1).out.splitlines())
        return [
            (r["sides"][0]["name"], r["house_rules"]["max_dash_mm"], len(r["corrections"]), r["outcome"])
            for r in sorted(records, key=lambda record: record["name"])
        ]

    return of


@pytest.fixture
def game(referee, shoebox):
    folder = shoebox.add("a", *open_wins())
    store.write_settings(folder, store.Settings(side_names={"open": "Zoë"}, house_rules=HouseRules(max_dash_mm=7)))
    referee("correct", folder, "--turn", 3, "--verdict", "missed")
    return folder


@pytest.mark.parametrize("how", [{}, {"whole": False}, {"slash": "\\"}])
def test_one_game(game, told, how):
    assert told(zipped(game, **how)) == told(game) == [("Zoë", 7, 1, None)]


def test_each_game_of_a_zip_and_of_a_zip_in_it_keeps_its_own(referee, game, shoebox, told):
    other = shoebox.add("b", *open_wins())
    inner = zipped(other, shoebox.root / "b.zip")
    shutil.rmtree(other)
    referee("correct", inner, "--winner", "draw")
    shoebox.add("c", *open_wins())
    assert told(zipped(shoebox.root)) == told(shoebox.root)
    assert [corrections for _, _, corrections, _ in told("game.zip")] == [1, 1, 0]


def test_what_lies_beside_a_zip_counts_over_what_is_in_it(referee, game, told):
    store.write_settings(path := zipped(game), store.Settings(house_rules=HouseRules(max_dash_mm=9)))
    referee("correct", path, "--turn", 3, "--verdict", "destroyed")
    ((name, max_dash_mm, _, outcome),) = told(path)
    assert (name, max_dash_mm, outcome["winner"]) == ("Zoë", 9, "open")


def test_a_zipped_correction_is_taken_back_and_given_again_and_the_zip_is_unchanged(referee, game, told):
    content = (path := zipped(game)).read_bytes()
    for _ in range(2):
        assert "Took back" in referee("correct", path, "--undo").out
        assert told(path)[0][2:] == (0, {"winner": "open", "reason": "last_side", "sure": True})
        referee("correct", path, "--turn", 3, "--verdict", "missed")
        assert told(path) == told(game)
    assert path.read_bytes() == content


def test_a_damaged_file_in_a_zip_is_named(referee, game):
    (game / store.CORRECTIONS).write_text("{")
    assert "game.zip/a/corrections.json: the file is damaged" in referee("score", zipped(game)).err


def test_a_zipped_desk_gives_the_standings_of_its_folder(referee, shoebox, told):
    for name in ("Zoë", "b"):
        store.write_settings(shoebox.add(name, *open_wins()), store.Settings(side_names={"open": name, "filled": "X"}))
    desk = DeskFile(
        house_rules=HouseRules(max_dash_mm=9),
        rounds=(Round((Pairing(("Cy", "Di"), drawn=True),), bye="Eve"),),
        arranged=(Arranged("early", ("b/0.jpg", "b/1.jpg")),),
        left_out=("b/2.jpg", "b/3.jpg", "Zoë/3.jpg"),
    )
    write_desk(shoebox.root, desk)
    assert told(path := zipped(shoebox.root)) == told(shoebox.root)
    assert [(rule, outcome) for _, rule, _, outcome in told(path)] == [(9, None), (9, None)]
    assert "Eve" in referee("score", path, "--jobs", 1).out


def test_a_released_live_game_and_film(tmp_path):
    film, game = sorted(package.score_all(zipped(RELEASED, tmp_path / "old.zip")), key=lambda record: record.name)
    assert (game.side_name("open"), game.house_rules.max_dash_mm, len(game.corrections)) == ("Zoë", 7.5, 2)
    assert (game.shots[0].verdict, game.shots[0].decided_by) == ("missed", "person")
    assert (film.shots[0].verdict, film.shots[0].decided_by) == ("blocked", "person")
