import html
import json
import re
import shlex
import shutil

import pytest

from referee.io import store
from tests.batch.games import open_wins, unsure_and_unfinished
from tests.shapes import filled_fires, open_fires, opposed


def scored(referee, path):
    return json.loads(referee("score", path, "--json").out)


def turns(record):
    return [turn for photo in record["photos"] for turn in photo["turns"]]


def test_a_verdict_survives_scoring_again_and_renaming_and_can_be_undone(referee, shoebox):
    folder = shoebox.add("a", *open_wins())
    ran = referee("correct", folder, "--turn", 3, "--verdict", "missed")
    assert ran.code == 0 and "MISSED (by a person)" in ran.out and "not over" in ran.out
    (folder / "3.jpg").rename(folder / "99.jpg")
    record = scored(referee, folder)
    shot = turns(record)[2]["shot"]
    assert (shot["verdict"], shot["decided_by"], record["outcome"]) == ("missed", "person", None)
    assert referee("correct", folder, "--undo").code == 0
    assert scored(referee, folder)["outcome"]["winner"] == "open"


def test_only_the_shot_meant_is_changed(referee, shoebox):
    folder = shoebox.add("a", opposed(), [open_fires(), filled_fires()])
    referee("correct", folder, "--turn", 2, "--verdict", "disabled", "--tank", "o2")
    assert [turn["shot"]["verdict"] for turn in turns(scored(referee, folder))] == ["destroyed", "disabled"]


def test_corrections_are_listed_and_each_can_be_taken_back_by_itself(referee, shoebox):
    folder = shoebox.add("a", *open_wins())
    assert "changes nothing" in referee("correct", folder, "--turn", 1, "--verdict", "destroyed").out
    referee("correct", folder, "--turn", 3, "--verdict", "none")
    assert "A draw" in referee("correct", folder, "--winner", "draw").out
    assert "2. It was no shot.\n3. It is a draw." in referee("correct", folder, "--list").out
    assert "Took back: It was no shot." in referee("correct", folder, "--take-back", 2).out
    record = scored(referee, folder)
    assert len(turns(record)) == 3 and record["outcome"] == {"winner": None, "reason": "named", "sure": True}


def test_a_flag_and_a_tank(referee, shoebox):
    folder = shoebox.add("a", *unsure_and_unfinished())
    assert referee("correct", folder, "--turn", 1, "--dismiss", "long dash").code == 0
    assert referee("correct", folder, "--tank", "F2", "--state", "destroyed").code == 0
    record = scored(referee, folder)
    assert turns(record)[0]["flags"] == [] and record["photos"][-1]["tanks"][-1]["state"] == "destroyed"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--turn 9 --verdict missed", "its last is 3"),
        ("--verdict missed", "which turn"),
        ("--turn 1", "Give one of"),
        ("--turn 1 --verdict disabled --tank Z9", "no tank 'Z9'"),
        ("--turn 1 --verdict disabled --tank O1", "Nothing was changed"),
        ("--winner purple", "The sides: open"),
        ("--take-back 2", "no correction 2"),
        ("--turn 1 --dismiss long_dash", "Its flags: none"),
        ("--undo", "no correction"),
    ],
)
def test_a_correction_that_means_nothing_is_not_stored(referee, shoebox, words, cause):
    folder = shoebox.add("a", *open_wins())
    ran = referee("correct", folder, *words.split())
    assert ran.code == 2 and cause in ran.err and store.read_corrections(folder) == []


def test_the_command_in_a_report_corrects_one_game_of_a_zip(referee, shoebox, tmp_path):
    shoebox.add("a", *open_wins())
    shoebox.add("it's b", *unsure_and_unfinished())
    shutil.make_archive("class", "zip", shoebox.root)
    assert "--game" in referee("correct", "class.zip", "--turn", 1, "--verdict", "missed").err
    referee("score", "class.zip", "--out", "out", "--jobs", 1)
    page = next(tmp_path.glob("out/games/it-s-b-*/report.html")).read_text("utf-8")
    assert referee(*shlex.split(html.unescape(re.search("<code>referee (.*)</code>", page)[1]))).code == 0
    games = [json.loads(line) for line in referee("score", "class.zip", "--json", "--jobs", 1).out.splitlines()]
    assert [turns(game)[0]["shot"]["decided_by"] for game in games] == ["referee", "person"]
    assert [game["unmatched_corrections"] for game in games] == [[], []]
