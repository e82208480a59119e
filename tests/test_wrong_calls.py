"""A wrong call or a hostile file gets a clear error at once."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import referee as package
from referee.batch.names import read_names
from tests import samples


@pytest.mark.parametrize(
    "rule",
    [{"max_dash_mm": -5}, {"sides": 9}, {"sliver_mm": float("nan")}, {"sides_by": "color"}, {"take_turns": "no"}],
)
def test_a_house_rule_that_cannot_be(rule):
    with pytest.raises(package.BadRequest, match=next(iter(rule))):
        package.HouseRules(**rule)


def test_house_rules_take_any_kind_of_number_or_sequence():
    assert package.HouseRules(max_dash_mm=np.float32(9), sliver_mm=1, turn_order=["a", "b"]).max_dash_mm == 9


@pytest.mark.parametrize("game", [[], None, 7, [None]])
def test_nothing_to_score(game):
    with pytest.raises(package.BadRequest):
        package.score(game)


@pytest.mark.parametrize("paper", ["[2970, 2100]", "[0, 0]", "[" * 5000])
def test_settings_with_no_real_paper(referee, paper):
    Path("0.jpg").write_bytes(samples.photos("webcam")[0].read_bytes())
    Path("settings.json").write_text(f'{{"paper_mm": {paper}}}')
    ran = referee("score", ".")
    assert ran.code == 2 and "settings.json: the file is damaged" in ran.err


@pytest.mark.parametrize(
    "text",
    ["a = " + "[" * 1900 + "]" * 1900, "a = " + "[" * 5000, "sides = " + "9" * 5000, "a." * 20_000 + "a = 1"],
    ids=["nested", "nested further", "long number", "dotted key"],
)
def test_a_rules_file_that_would_stall_the_parser(referee, text):
    Path("rules.toml").write_text(text)
    ran = referee("rules", "--rules", "rules.toml")
    assert ran.code == 2 and "rules.toml: this is no file of house rules" in ran.err


def test_one_cause_is_reported_once(tmp_path):
    (path := tmp_path / "names.csv").write_text("game,side,player\n" + "".join(f"g{n},open,P\n" for n in range(1000)))
    warnings = read_names(path).unused(set())
    assert len(warnings) == 6 and "995 more rows" in warnings[-1]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
def test_output_to_a_full_disk():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "referee", "rules"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (1, "Error: the output cannot be written: No space left on device.\n")
