"""A club on one laptop: its list, its rounds and its standings."""
# ruff: noqa: RUF001

import os
import shutil
from datetime import date, timedelta

import pytest
from PIL import ExifTags, Image

from referee.io.folders import folded
from referee.io.source import as_source
from referee.web.asking import Question
from referee.web.desk import pasted, players
from tests.batch.games import open_wins
from tests.web.organising import Organiser


@pytest.fixture
def client(shoebox):
    """Ada beat Zed in a game that was brought in, and the first round is paired."""
    shoebox.add("a", *open_wins())
    shoebox.add("b", *open_wins())
    client = Organiser(shoebox.root)
    client.name("a", "Ada", "Zed")
    client.do("players", text="Ada\nBo\nCy\nDi\nEd")
    client.do("pair", after=0)
    return client


def seats(client):
    return [table["players"] for table in client.now["tables"]]


def answering(client, route, choice, **said):
    question = client.ask(route, **said).json()
    assert choice in question["choices"]
    return client.do(route, **said, answers={question["error"]: choice})


def test_everyone_listed_is_shown_and_a_bye_scores_once_its_round_has_a_result(client, same_as_score):
    nothing = {"Ada": 1, "Zed": 0, "Bo": 0, "Cy": 0, "Di": 0, "Ed": 0}
    assert client.points() == nothing and client.now["bye"] == "Ada"
    client.do("result", round=1, table=1, drawn=True)
    assert client.points() == nothing | {"Ada": 2} | dict.fromkeys(seats(client)[0], 0.5)
    assert same_as_score(client)["Ada"] == "2"
    client.do("result", round=1, table=1)
    assert client.points() == nothing


def test_a_club_with_no_photo_at_all_is_scored(tmp_path, same_as_score):
    client = Organiser(tmp_path / "club")
    client.do("players", text="Ann, Bo")
    client.do("pair", after=0)
    client.do("result", round=1, table=1, winner="Bo")
    assert same_as_score(client) == {"Bo": "1", "Ann": "0"}


def test_an_earlier_rounds_result_can_be_changed_and_undone(client):
    first, second = seats(client)[0]
    client.do("result", round=1, table=1, winner=first)
    client.do("pair", after=1)
    client.do("result", round=1, table=1, winner=second)
    assert (client.points()[first], client.points()[second]) == (0, 1)
    client.do("undo")
    assert Organiser(client.desk.folder).points()[first] == 1 and client.now["round"] == 2
    for wrong in ({"round": 3, "table": 1}, {"round": 1, "table": 0}, {"round": 1, "table": 1, "winner": "Zed"}):
        assert client.ask("result", **wrong).status_code == 400


def test_cancelling_the_second_round_leaves_the_first_closed(client):
    client.do("result", round=1, table=1, drawn=True)
    before = client.points()
    client.do("pair", after=1)
    client.do("result", round=2, table=1, drawn=True)
    client.do("cancel", round=2)
    assert client.points() == before and client.get("/table/1/api/state").status_code == 404
    assert client.ask("cancel", round=1).status_code == 400
    assert client.do("pair", after=1) == "Round 2 is paired." and client.points() == before


def test_today_leaves_out_earlier_weeks_even_in_a_copy_of_the_folder(shoebox, monkeypatch, tmp_path):
    class LastWeek(date):
        today = classmethod(lambda _: date(2020, 1, 1))

    monkeypatch.setattr("referee.web.game.read_ahead", shoebox.see)
    for game in ("a", "Round 1/Table 2"):
        for photo in shoebox.add(game, *open_wins()).iterdir():
            os.utime(photo, (1e9, 1e9))
    last, taken = shoebox.add("b", *open_wins()) / "3.jpg", Image.Exif()
    reading = shoebox.known[as_source(last).id()]
    taken.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2020:01:01 12:00:00"
    Image.new("RGB", (32, 32)).save(last, exif=taken)
    shoebox.known[as_source(last).id()] = reading
    client = Organiser(shoebox.root)
    for game in "ab":
        client.name(game, "Ada", "Zed")
    client.do("players", text="Ada\nBo\nCy\nDi\nEd")
    client.do("pair", after=0)
    with monkeypatch.context() as patch:
        patch.setattr("referee.web.desk.rounds.date", LastWeek)
        client.do("result", round=1, table=1, drawn=True)
    client.do("pair", after=1)
    client.do("result", round=2, table=1, winner=(winner := seats(client)[0][0]))
    copy = Organiser(shutil.copytree(shoebox.root, tmp_path / "copy", copy_function=shutil.copyfile))
    today = copy.points("standings_today")
    assert [game["status"] for game in copy.now["games"]] == ["won"] * 3
    assert today == dict.fromkeys(client.now["players"], 0) | {winner: 1, client.now["bye"]: 1}


def test_a_sheet_of_a_table_that_has_its_result_counts_once_unless_it_is_another_game(client, same_as_score):
    first, second = seats(client)[0]
    client.do("result", round=1, table=1, winner=first)
    client.name("b", second, first)
    assert (client.points()[first], client.points()[second], client.kinds()) == (1, 0, ["repeat"])
    client.do("accept", "b", key=client.now["queue"][0]["key"])
    assert (same_as_score(client)[second], client.kinds()) == ("0", [])
    client.do("undo")
    client.do("count-apart", "b")
    assert (same_as_score(client)[second], client.points()[first], client.kinds()) == ("1", 1, [])


@pytest.mark.parametrize(("days_ago", "points"), [(-1, 2), (6, 1), (7, 2)])
def test_only_a_sheet_from_the_same_week_is_taken_for_a_tables(client, monkeypatch, days_ago, points):
    class Then(date):
        today = classmethod(lambda _: date.today() - timedelta(days_ago))

    monkeypatch.setattr("referee.web.desk.rounds.date", Then)
    first, second = seats(client)[0]
    client.do("result", round=1, table=1, winner=first)
    client.name("b", first, second)
    assert client.points()[first] == points


def test_the_clock_runs_through_a_restart_pauses_and_is_set_back_for_the_next_round(client, monkeypatch):
    monkeypatch.setattr("referee.web.desk.rounds.time", lambda: 1000)
    client.do("clock", minutes=10, run=True)
    assert Organiser(client.desk.folder).now["clock"]["ends_at_s"] == 1600
    monkeypatch.setattr("referee.web.desk.rounds.time", lambda: 1100)
    client.do("clock", minutes=10, run=False)
    assert client.now["clock"] == {"minutes": 10, "ends_at_s": None, "left_s": 500}
    client.do("pair", after=1)
    assert client.now["clock"] == {"minutes": 10, "ends_at_s": None, "left_s": None}


def test_a_name_that_is_corrected_in_the_list_keeps_its_points_and_its_opponents(client, same_as_score):
    client.do("result", round=1, table=1, winner=seats(client)[0][0])
    met = [{*seat} for seat in seats(client)]
    answering(client, "players", players.SAME, text="Ada K\nBo\nCy\nDi\nEd")
    assert same_as_score(client)["Ada K"] == "2" and "Ada" not in client.now["names"]
    client.do("pair", after=1)
    assert client.now["bye"] != "Ada K" and not any({*seat} in met for seat in seats(client))
    answering(client, "players", players.OTHER, text="Adam\nBo\nCy\nDi\nEd")
    assert (client.points()["Ada K"], client.points()["Adam"]) == (2, 0)


def test_two_players_are_merged_unless_they_have_met(client, same_as_score):
    client.name("b", "Ada K", "Zed")
    answering(client, "rename", "Merge the two", player="Ada K", text="ada")
    assert same_as_score(client)["Ada"] == "2"
    client.do("undo")
    assert (client.points()["Ada"], client.points()["Ada K"]) == (1, 1)
    assert "against each other" in client.ask("rename", player="Zed", text="Ada").json()["error"]
    client.do("rename", player=seats(client)[0][0], text="Flo")
    assert client.get("/table/1/api/state").json()["table"]["note"].startswith("Flo draws open")


@pytest.mark.parametrize(
    "text",
    [
        "Ann, Bob, Cy",
        "Players: Ann, Bob and Cy",
        "Ann; Bob; Cy;",
        "Ann,\nBob,\nCy",
        "1. Ann\r\n2) Bob\r\n\r\n3.Cy",
        "1 Ann\n2 Bob\n3 Cy",
        "Name\n• Ann\n- Bob\n* Cy",
        "Tuesday club:\n\ufeffAnn\u200b\n\u202aBob\u202c\nC\u00ady\u200e\u00a0",
        "No.\tFirst name\n1\tAnn\n2\tBob\n3\tCy",
        "no,name\n1,Ann\n2,Bob\n3,Cy",
        "Ann\tBob\tCy",
    ],
)
def test_a_list_is_read_as_people_paste_it(text):
    assert pasted.names_in(text, (), {}) == ["Ann", "Bob", "Cy"]


def test_what_only_looks_like_a_list_stays_as_typed():
    names = ["50 Cent", "Ann and Bob", "-Zed-", "3.14", "7", "Name", "مه\u200cرو", "Smith, Ann", 'Bo "B"']
    assert pasted.names_in("\n".join(names), {"smith, ann"}, {}) == names


@pytest.mark.parametrize(("choice", "count"), [(pasted.ONE, 2), (pasted.TWO, 4)])
def test_one_comma_on_each_line_is_asked_about_once(choice, count):
    with pytest.raises(Question) as asked:
        pasted.names_in(text := "Smith, Ann\nJones, Bob", (), {})
    assert len(pasted.names_in(text, (), {str(asked.value): choice})) == count


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("IŞIL", "Işıl", True),
        ("İpek", "ipek", True),
        ("ΝΙΚΟΣ", "Νίκος", True),
        ("Ann\u200b", "ann", True),
        ("Zoë", "Zoe", False),
    ],
)
def test_capitals_make_no_other_player(one, other, is_same):
    assert (folded(one) == folded(other)) == is_same
