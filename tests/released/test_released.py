"""What users of a released commit rely on. That commit wrote the files in its folder: never make them anew."""

import inspect
import json
import shutil
from operator import attrgetter
from pathlib import Path

import pytest
import typer

import referee as package
from referee.cli import app_for
from referee.io import profiles, store
from tests import samples

RELEASE = Path(__file__).parent / "6c2efda"
OFFERED = json.loads((RELEASE / "offered.json").read_text())


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "stored")


def decided(record):
    """What the people at the table said."""
    first = next(turn["shot"] for photo in record["photos"] for turn in photo["turns"] if turn["shot"])
    wrecks = [tank["side"] for tank in record["photos"][-1]["tanks"] if tank["decided_by"] == "person"]
    return (
        [photo["id"] for photo in record["photos"]],
        {side["id"]: side["name"] for side in record["sides"]},
        (record["house_rules"]["max_dash_mm"], record["house_rules"]["friendly_fire"]),
        (first["verdict"], first["decided_by"], "open" in wrecks, record["unmatched_corrections"]),
    )


def test_a_live_game_opens_whole_and_is_left_unchanged(referee, stored):
    game = stored / "game-001"
    files = {path: path.read_bytes() for path in game.iterdir()}
    then = decided(json.loads(files[game / "record.json"]))
    assert then[1:] == ({"open": "Zoë", "filled": "Player 2"}, (7.5, False), ("missed", "person", True, []))
    assert decided(referee("score", game, "--json").record) == then
    assert decided(json.loads(package.score(game).to_json())) == then
    assert not store.read_live_notes(game).started
    assert {path: path.read_bytes() for path in game.iterdir()} == files


def test_a_correction_of_a_film_holds_though_other_frames_are_chosen(stored):
    record = package.score(stored / "film.mp4")
    assert [(shot.verdict, shot.decided_by) for shot in record.shots][:1] == [("blocked", "person")]
    assert record.unmatched_corrections == []


def test_house_rules_a_profile_and_names(referee, stored):
    given = ("--rules", stored / "house.toml", "--profile", stored / "profile.json", "--names", stored / "players.csv")
    record = referee("score", stored / "game-001", "--json", *given).record
    assert (record["house_rules"]["max_dash_mm"], record["house_rules"]["turn_order"]) == (6.35, ["blue", "black"])
    assert sorted(side["name"] for side in record["sides"]) == ["Player 2", "Łucja"]
    assert record["photos"][0]["page"]["lens"]["k1"] == profiles.load(str(stored / "profile.json")).lens.k1 == -0.01


@pytest.mark.parametrize(("words", "flags"), OFFERED["flags"].items(), ids=OFFERED["flags"])
def test_every_flag_is_still_taken(words, flags):
    command = typer.main.get_command(app_for())
    for word in words.split():
        command = command.commands[word]
    assert set(flags.split()) <= {flag for given in command.params for flag in (*given.opts, *given.secondary_opts)}


@pytest.mark.parametrize(("name", "then"), OFFERED["calls"].items(), ids=OFFERED["calls"])
def test_every_call_still_binds(name, then):
    signature, placed = inspect.signature(attrgetter(name)(package)), then["by_place"].split()
    assert [*signature.parameters][: len(placed)] == placed
    signature.bind(*placed, **dict.fromkeys(then["by_name"].split()))


def test_every_function_runs_with_its_arguments():
    before, after = samples.photos("webcam")[:2]
    verdict, rules = samples.ANSWERS["webcam"]["turns"][0]["verdict"], package.HouseRules(max_dash_mm=20)
    page = package.scan(before, paper="A4").photos[0].page
    known = {"paper": "A4", "corners": page.corners_px}
    judged = package.judge(before, after, house_rules=rules, **known)
    assert (judged.all_read, judged.shots[0].verdict, judged.house_rules) == (True, verdict, rules)
    at = judged.shots[0].path_px[len(judged.shots[0].path_px) // 2]
    assert len(package.judge(after, at=at).shots) == len(package.judge(after, shot=1).shots) == 1
    word = package.Correction(photo=judged.photos[1].id, kind="verdict", at_px=at, value="blocked")
    assert package.score([before, after], corrections=[word], house_rules=rules, **known).shots[0].verdict == "blocked"
    assert package.read([before, after], **known).record(rules, [], {"open": "Zoë"}).side_name("open") == "Zoë"
    (only,) = package.score_all(before, after, paper="A4", house_rules=rules, jobs=1)
    assert only.shots[0].verdict == verdict
    match = package.Match(name="game")
    assert not match.add(before, lenient=True).problem and match.add(before, close_up=True).close_up
    assert not match.add(after).problem and match.record().name == "game"
